package io.shoveler.engine.state;

import io.shoveler.core.Position;
import org.jspecify.annotations.Nullable;

/**
 * The state of a table's repair by {@code shoveler resync}. Transitions are pure.
 *
 * @param request the operator's latest request
 * @param missedChanges whether changes were lost or out of order, and no resync has repaired the
 *     table yet. {@link PartitionFailureStore#recordMissedChanges} sets it in the stored JSON.
 */
record ResyncState(@Nullable ResyncRequest request, boolean missedChanges) {
  enum ResyncPhase {
    NOT_REQUESTED,
    /** Rows from before the request may remain. */
    PENDING,
    /** The low-water mark has reached the request, or the request has no recorded position. */
    COMPLETE
  }

  ResyncPhase getPhase(Position lowWaterMark) {
    if (request == null) {
      return ResyncPhase.NOT_REQUESTED;
    }
    return isRequestedAfter(lowWaterMark) ? ResyncPhase.PENDING : ResyncPhase.COMPLETE;
  }

  ResyncState withRequest(ResyncRequest newRequest) {
    return new ResyncState(newRequest, missedChanges);
  }

  /** Returns the state after a purge. The purge that completes a resync repairs the table. */
  ResyncState afterPurge(Position oldLowWaterMark, Position newLowWaterMark) {
    return getPhase(oldLowWaterMark) == ResyncPhase.PENDING
            && getPhase(newLowWaterMark) == ResyncPhase.COMPLETE
        ? new ResyncState(request, false)
        : this;
  }

  /** Returns whether a pending resync must replace the row at {@code rowPosition}. */
  boolean mustReplaceRow(Position rowPosition, Position lowWaterMark) {
    return missedChanges
        && getPhase(lowWaterMark) == ResyncPhase.PENDING
        && isRequestedAfter(rowPosition);
  }

  /** Returns whether a requested snapshot follows a change that may not announce it. */
  boolean followsChange(Position changePosition) {
    return request != null && request.position().isAfter(changePosition);
  }

  private boolean isRequestedAfter(Position position) {
    return request != null
        && request.requestPosition() != null
        && request.requestPosition().isAfter(position);
  }
}
