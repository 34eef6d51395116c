package io.shoveler.source.postgres;

import io.shoveler.source.postgres.offsets.SourceOffset;
import io.shoveler.source.postgres.snapshot.IncrementalSnapshotter;
import io.shoveler.source.postgres.wal.WalMessage;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * Interleaves the WAL stream, table snapshots and watermarks into batches of records for the
 * lifetime of one {@link ReplicationSession}. After a failure, a new instance resumes from the last
 * offset.
 */
public final class PostgresChangeReader implements AutoCloseable {
  private static final Duration IDLE_POLL_TIMEOUT = Duration.ofMillis(100);
  private static final Duration SHORT_POLL_TIMEOUT = Duration.ofMillis(1);
  private static final long MAX_BATCH_BYTES = 16 << 20;

  private final ReplicationSession session;
  private final StreamCursor cursor;
  private final IncrementalSnapshotter snapshotter;
  private final WalMessageDispatcher dispatcher;
  private final Deque<SourceRecord> pendingRecords = new ArrayDeque<>();

  private PostgresChangeReader(ReplicationSession session) {
    this.session = session;
    cursor = session.cursor;
    snapshotter = session.snapshotter;
    dispatcher = new WalMessageDispatcher(session, pendingRecords);
  }

  /**
   * Connects to the source and starts streaming after {@code storedOffset}.
   *
   * @param snapshotAllTables whether to snapshot every table regardless of the offset
   */
  public static PostgresChangeReader open(
      PostgresReaderContext context,
      @Nullable SourceOffset storedOffset,
      boolean snapshotAllTables) {
    return new PostgresChangeReader(
        ReplicationSession.open(context, storedOffset, snapshotAllTables));
  }

  /**
   * Returns the next batch as soon as it has records and no more messages are buffered, or after a
   * short timeout.
   *
   * @throws WalDivergedException if the WAL does not contain the stored offset's transaction
   */
  public List<SourceRecord> poll() throws InterruptedException {
    int maxBatchSize = session.context.config().getDebeziumConfig().getMaxBatchSize();
    if (pendingRecords.isEmpty()) {
      if (isWatermarkPending()) {
        emitWatermarks();
      } else {
        session.schemaPoller.pollIfDue();
        session.heartbeatWriter.writeIfDue();
        snapshotter.advanceSnapshot(cursor.getOffsetMap(), pendingRecords::add);
        readMessages(maxBatchSize);
      }
    }
    List<SourceRecord> batch = new ArrayList<>(Math.min(maxBatchSize, pendingRecords.size()));
    while (batch.size() < maxBatchSize && !pendingRecords.isEmpty()) {
      batch.add(pendingRecords.removeFirst());
    }
    session.context.producedOffsets().recordPending(batch.size());
    return batch;
  }

  /** Returns the current offset, or null while a transaction has been only partially polled. */
  public @Nullable Map<String, ?> getTransactionBoundaryOffset() {
    return !cursor.getState().isInTransaction() && pendingRecords.isEmpty()
        ? cursor.getOffsetMap()
        : null;
  }

  /**
   * Allows Postgres to recycle the WAL up to {@code storedOffset}, which Connect has stored.
   * Thread-safe.
   */
  public void confirmOffset(SourceOffset storedOffset) {
    if (storedOffset.epoch() == cursor.getEpoch()) {
      session.walStream.confirmLsn(storedOffset.endLsn());
    }
  }

  @Override
  public void close() {
    session.close();
  }

  private boolean isWatermarkPending() {
    return !cursor.getState().isInTransaction() && session.watermarkEmitter.isPending();
  }

  /** Emits the pending watermarks, or waits briefly for the acknowledgements that they require. */
  private void emitWatermarks() throws InterruptedException {
    if (!session.watermarkEmitter.tryEmit(
        watermark ->
            pendingRecords.add(
                session.controlRecordFactory.buildHeartbeat(cursor.getOffsetMap(), watermark)))) {
      Thread.sleep(SHORT_POLL_TIMEOUT);
    }
  }

  private void readMessages(int maxBatchSize) throws InterruptedException {
    long batchBytes = 0;
    // The message limit lets the task stop during a long transaction on tables that are not
    // captured.
    for (int messageCount = 0;
        messageCount < 4 * maxBatchSize
            && pendingRecords.size() < maxBatchSize
            && batchBytes < MAX_BATCH_BYTES
            && !snapshotter.blocksStream()
            && !isWatermarkPending();
        messageCount++) {
      WalMessage message = session.walStream.pollMessage(getPollTimeout(messageCount));
      if (message == null) {
        return;
      }
      batchBytes += dispatcher.dispatchMessage(message);
    }
    if (pendingRecords.isEmpty() && snapshotter.blocksStream() && !snapshotter.hasImmediateWork()) {
      // The table snapshot is waiting for acknowledgements.
      Thread.sleep(SHORT_POLL_TIMEOUT);
    }
  }

  /** Returns how long to wait for a message after {@code messageCount} messages of this batch. */
  private Duration getPollTimeout(int messageCount) {
    if (cursor.getState().isInTransaction()) {
      return SHORT_POLL_TIMEOUT;
    }
    boolean idle = messageCount == 0 && pendingRecords.isEmpty() && !snapshotter.hasImmediateWork();
    return idle ? IDLE_POLL_TIMEOUT : Duration.ZERO;
  }
}
