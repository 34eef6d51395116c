package io.shoveler.source.ducklake;

import com.google.common.base.Ticker;
import io.shoveler.core.concurrent.HandoffQueue;
import io.shoveler.ducklake.write.SortedFileWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * A bounded queue of record batches from the thread that reads the lake to Connect's task thread.
 */
final class RecordQueue {
  private static final int MAX_BATCH_RECORDS = 2048;
  private static final long MAX_BATCH_BYTES = 4 << 20;
  private static final int MAX_QUEUED_BATCHES = 2;

  private record RecordBatch(List<SourceRecord> records, long sizeBytes) {}

  private final HandoffQueue<RecordBatch> batches;
  private List<SourceRecord> currentBatch = new ArrayList<>();
  private long batchBytes;

  RecordQueue(Ticker ticker) {
    batches =
        new HandoffQueue<>(
            MAX_QUEUED_BATCHES * MAX_BATCH_BYTES,
            RecordBatch::sizeBytes,
            MAX_QUEUED_BATCHES,
            _ -> 1,
            ticker);
  }

  void add(SourceRecord record) {
    currentBatch.add(record);
  }

  /**
   * Flushes the batch if it is full. Call this before adding the records of {@code row}, so that
   * the last record always remains in the current batch.
   */
  void reserveCapacity(@Nullable Object[] row) {
    if (currentBatch.size() >= MAX_BATCH_RECORDS || batchBytes >= MAX_BATCH_BYTES) {
      flush();
    }
    batchBytes += SortedFileWriter.estimateSizeBytes(row);
  }

  /** Discards the records that have not been flushed. */
  void discardBatch() {
    currentBatch = new ArrayList<>();
    batchBytes = 0;
  }

  boolean isEmpty() {
    return currentBatch.isEmpty();
  }

  /** Replaces the offset of the last record with {@code offset}, and flushes the batch. */
  void flush(Map<String, ?> offset) {
    SourceRecord lastRecord = currentBatch.removeLast();
    currentBatch.add(
        new SourceRecord(
            lastRecord.sourcePartition(),
            offset,
            lastRecord.topic(),
            lastRecord.kafkaPartition(),
            lastRecord.keySchema(),
            lastRecord.key(),
            lastRecord.valueSchema(),
            lastRecord.value(),
            lastRecord.timestamp(),
            lastRecord.headers()));
    flush();
  }

  /**
   * Enqueues the current batch, blocking while the queue is full.
   *
   * @throws CancellationException if the task is stopped
   */
  void flush() {
    try {
      if (!currentBatch.isEmpty()) {
        batches.putAll(List.of(new RecordBatch(currentBatch, batchBytes)));
      }
    } catch (InterruptedException _) {
      throw new CancellationException();
    }
    discardBatch();
  }

  /** Makes {@link #poll} throw {@code failure} after it has returned the queued batches. */
  void recordFailure(RuntimeException failure) {
    batches.recordFailure(failure);
  }

  /** Returns the next batch, or null if none arrives within {@code timeout}. */
  @Nullable List<SourceRecord> poll(Duration timeout) throws InterruptedException {
    List<RecordBatch> drainedBatches = new ArrayList<>(1);
    return batches.drainTo(drainedBatches, 1, timeout) ? drainedBatches.getFirst().records() : null;
  }
}
