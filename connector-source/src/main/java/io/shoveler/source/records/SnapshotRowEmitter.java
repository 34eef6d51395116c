package io.shoveler.source.records;

import static java.util.Objects.requireNonNullElse;

import io.shoveler.core.Position;
import io.shoveler.core.change.SnapshotInfo;
import io.shoveler.source.postgres.wal.TextTuple;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Emits the rows of a table snapshot at consecutive positions after a marker's position. */
public final class SnapshotRowEmitter {
  private final ChangeRecordFactory recordFactory;
  private final EventMetadata markerMetadata;
  private final Position startPosition;
  private final SnapshotInfo snapshotInfo;
  private final SnapshotAckTracker.TableAckState ackState;
  private Position position;

  /**
   * @param startPosition the start position of the snapshot, or null if this is its first marker
   */
  public SnapshotRowEmitter(
      ChangeRecordFactory recordFactory,
      EventMetadata markerMetadata,
      @Nullable Position startPosition,
      SnapshotAckTracker.TableAckState ackState) {
    this.recordFactory = recordFactory;
    this.markerMetadata = markerMetadata;
    this.ackState = ackState;
    this.startPosition = requireNonNullElse(startPosition, markerMetadata.position());
    snapshotInfo = new SnapshotInfo(this.startPosition, null);
    position = markerMetadata.position();
  }

  public Position getStartPosition() {
    return startPosition;
  }

  public Position getPosition() {
    return position;
  }

  public void emitRow(TextTuple row, Map<String, ?> offset, Consumer<SourceRecord> output) {
    output.accept(
        ackState.trackRecord(
            recordFactory.buildReadRecord(row, nextEventMetadata(offset), snapshotInfo), position));
  }

  /**
   * Ends the snapshot with {@code lastRow}, or with a truncate event if the table is empty.
   *
   * @return false, without emitting anything, until Kafka has acknowledged all other rows
   */
  public boolean tryEmitEnd(
      @Nullable TextTuple lastRow, Map<String, ?> offset, Consumer<SourceRecord> output) {
    if (!ackState.isFullyAcknowledged()) {
      return false;
    }
    if (lastRow == null) {
      recordFactory.emitTruncate(nextEventMetadata(offset), output);
    } else {
      output.accept(
          recordFactory.buildReadRecord(
              lastRow,
              nextEventMetadata(offset),
              new SnapshotInfo(startPosition, ackState.getEndPositions())));
    }
    return true;
  }

  private EventMetadata nextEventMetadata(Map<String, ?> offset) {
    position = position.nextOrdinal();
    return markerMetadata.withPosition(position).withOffset(offset);
  }
}
