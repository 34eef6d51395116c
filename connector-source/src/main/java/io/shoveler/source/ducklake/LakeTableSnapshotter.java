package io.shoveler.source.ducklake;

import static java.util.Objects.requireNonNull;

import io.shoveler.core.TableName;
import io.shoveler.ducklake.feed.SnapshotRowScan;
import io.shoveler.source.postgres.wal.TextTuple;
import io.shoveler.source.records.SnapshotAckTracker;
import io.shoveler.source.records.SnapshotRowEmitter;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Emits all rows of a table as of one lake snapshot. After a restart, it resumes from the last
 * checkpoint.
 */
final class LakeTableSnapshotter {
  private static final int CHECKPOINT_INTERVAL_ROWS = 50_000;
  private static final Duration ACK_POLL_INTERVAL = Duration.ofMillis(2);

  private final LakeChangeReader.LakeReaderContext context;
  private final RecordQueue recordQueue;
  private final LakeOffsetTracker offsetTracker;
  private final TableName tableName;
  private final LakeOffset.LakeTableOffset tableOffset;
  private final LakeOffset.LakeTableSnapshotProgress initialProgress;
  private final LakeEventSchema eventSchema;
  private final SnapshotAckTracker.TableAckState ackState;
  private final SnapshotRowEmitter rowEmitter;

  // The last row marks the end of the table snapshot, so each row is buffered until the next one is
  // read.
  private @Nullable TextTuple pendingRow;
  private long rowCount;

  LakeTableSnapshotter(
      LakeChangeReader.LakeReaderContext context,
      TableName tableName,
      LakeOffset.LakeTableOffset tableOffset,
      LakeEventSchema eventSchema) {
    this.context = context;
    this.recordQueue = context.recordQueue();
    this.offsetTracker = context.offsetTracker();
    this.tableName = tableName;
    this.tableOffset = tableOffset;
    this.initialProgress = requireNonNull(tableOffset.snapshotProgress());
    this.eventSchema = eventSchema;
    this.ackState = context.ackTracker().createTableState(initialProgress.endPositions());
    this.rowEmitter =
        new SnapshotRowEmitter(
            eventSchema.getRecordFactory(),
            LakeEventSchema.buildEventMetadata(
                initialProgress.lastPosition(),
                tableOffset.feedOffset(),
                offsetTracker.getOffsetMap()),
            initialProgress.startPosition(),
            ackState);
  }

  void emitRows(SnapshotRowScan rows) {
    context.renewLease().run();
    rows.forEachRow(initialProgress.cursor(), this::handleRow);
    awaitAcknowledgements();
    rowEmitter.tryEmitEnd(pendingRow, offsetTracker.getOffsetMap(), recordQueue::add);
    offsetTracker.advanceTable(tableName, tableOffset.withPosition(tableOffset.feedOffset(), null));
  }

  private void handleRow(
      long lakeRowId, @Nullable Object[] values, SnapshotRowScan.RowScanCursor cursor) {
    recordQueue.reserveCapacity(values);
    if (pendingRow != null) {
      rowEmitter.emitRow(pendingRow, offsetTracker.getOffsetMap(), recordQueue::add);
    }
    pendingRow = eventSchema.toTuple(lakeRowId, values);
    if (++rowCount % CHECKPOINT_INTERVAL_ROWS == 0) {
      // Only the acknowledgements identify the partitions of the rows emitted so far.
      awaitAcknowledgements();
      offsetTracker.advanceTable(
          tableName,
          tableOffset.withPosition(
              tableOffset.feedOffset(),
              new LakeOffset.LakeTableSnapshotProgress(
                  initialProgress.startPosition(),
                  rowEmitter.getPosition(),
                  cursor,
                  ackState.getEndPositions())));
      context.renewLease().run();
    }
  }

  private void awaitAcknowledgements() {
    recordQueue.flush();
    while (!ackState.isFullyAcknowledged()) {
      LockSupport.parkNanos(ACK_POLL_INTERVAL.toNanos());
      if (Thread.interrupted()) {
        throw new CancellationException();
      }
    }
  }
}
