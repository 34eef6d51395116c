package io.shoveler.engine.state;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.shoveler.core.Position;
import io.shoveler.core.change.RecordFormat;

/**
 * What one partition has delivered for a table, which tells a replayed change from a new one. It is
 * updated in place for each change, and stored as part of {@link TableProgress}.
 */
final class PartitionProgress {
  /** The highest position that the partition has delivered. */
  @JsonProperty("position")
  private Position position;

  /** The highest offset received since that position. */
  @JsonProperty("offset")
  private long offset;

  /** The number of changes at that position. In stock Debezium, the rows of one COPY share one. */
  @JsonProperty("ties")
  private int tieCount;

  /** How many of those changes a replay in progress has yet to redeliver. */
  @JsonProperty("replayed")
  private int pendingReplayCount;

  @JsonCreator
  PartitionProgress(
      @JsonProperty("position") Position position,
      @JsonProperty("offset") long offset,
      @JsonProperty("ties") int tieCount,
      @JsonProperty("replayed") int pendingReplayCount) {
    this.position = position;
    this.offset = offset;
    this.tieCount = tieCount;
    this.pendingReplayCount = pendingReplayCount;
  }

  Position getPosition() {
    return position;
  }

  /** Records a change, and returns whether the partition has not delivered it before. */
  boolean recordDelivery(Position changePosition, long changeOffset, RecordFormat recordFormat) {
    if (changePosition.isAfter(position)) {
      position = changePosition;
      offset = changeOffset;
      tieCount = 1;
      pendingReplayCount = 0;
      return true;
    }
    // The record is a redelivery, as after an offset reset.
    if (recordFormat.hasUniquePositions() || changeOffset <= offset) {
      return false;
    }
    offset = changeOffset;
    if (recordFormat.isCommitOrdered() && position.isAfter(changePosition)) {
      // The producer has restarted from an earlier position, and will repeat the ties too.
      pendingReplayCount = tieCount;
      return false;
    }
    if (pendingReplayCount > 0) {
      pendingReplayCount--;
      return false;
    }
    tieCount++;
    return true;
  }
}
