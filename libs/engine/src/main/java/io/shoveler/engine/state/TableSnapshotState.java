package io.shoveler.engine.state;

import io.shoveler.core.Position;
import org.jspecify.annotations.Nullable;

/**
 * The state of a table's snapshot, as the sink sees it. Transitions are pure, and allocate only
 * when the state changes.
 *
 * <pre>
 * IDLE --snapshot row--> READING --last row--> AwaitingPurge --purge--> IDLE
 * </pre>
 */
sealed interface TableSnapshotState {
  /** The states without a pending purge. */
  enum NoPendingPurge implements TableSnapshotState {
    IDLE,
    /** The newest change was produced during a snapshot. */
    READING
  }

  /**
   * The snapshot's last row has arrived, but other partitions may still hold some of its rows.
   *
   * @param inProgress false if a change from after the snapshot arrived before the last row, and no
   *     newer change has arrived since
   */
  record AwaitingPurge(PendingPurge purge, boolean inProgress) implements TableSnapshotState {}

  static TableSnapshotState of(@Nullable PendingPurge purge, boolean inProgress) {
    if (purge != null) {
      return new AwaitingPurge(purge, inProgress);
    }
    return inProgress ? NoPendingPurge.READING : NoPendingPurge.IDLE;
  }

  /** Returns whether {@code shoveler.tables} reports the state {@code copying}. */
  default boolean isInProgress() {
    return switch (this) {
      case NoPendingPurge state -> state == NoPendingPurge.READING;
      case AwaitingPurge state -> state.inProgress();
    };
  }

  default @Nullable PendingPurge getPendingPurge() {
    return this instanceof AwaitingPurge state ? state.purge() : null;
  }

  /** Returns the state after the table's newest change. A pending purge outlasts any change. */
  default TableSnapshotState afterNewestChange(boolean duringSnapshot) {
    return switch (this) {
      case NoPendingPurge _ -> of(null, duringSnapshot);
      case AwaitingPurge state -> state.inProgress() ? state : of(state.purge(), true);
    };
  }

  default TableSnapshotState afterTruncate() {
    return afterNewestChange(false);
  }

  /**
   * Returns the state after a snapshot's last row. Its {@code purge} is discarded if the low-water
   * mark or the pending purge of a later snapshot supersedes it.
   */
  default TableSnapshotState afterLastRow(PendingPurge purge, Position lowWaterMark) {
    boolean superseded =
        !purge.snapshotStart().isAfter(lowWaterMark)
            || (this instanceof AwaitingPurge state
                && state.purge().snapshotStart().isAfter(purge.snapshotStart()));
    return superseded ? afterNewestChange(false) : new AwaitingPurge(purge, isInProgress());
  }

  default TableSnapshotState afterPurge() {
    return NoPendingPurge.IDLE;
  }
}
