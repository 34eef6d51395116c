package io.shoveler.cli.run;

import com.google.common.base.Ticker;
import io.shoveler.core.concurrent.HandoffQueue;
import io.shoveler.sink.config.BatchLimits;
import java.time.Duration;
import java.util.List;

/**
 * Passes transaction segments from the reader thread to the committing thread, which takes them at
 * transaction boundaries.
 */
final class SegmentQueue {
  private final HandoffQueue<TransactionSegment> queue;
  private final Ticker ticker;

  /** Guarded by {@link #queue}. */
  private int completeTransactionCount;

  SegmentQueue(BatchLimits limits, Ticker ticker) {
    this.ticker = ticker;
    queue =
        new HandoffQueue<>(
            limits.maxBytes(),
            TransactionSegment::sizeBytes,
            limits.maxRecords(),
            // A transaction whose records were all filtered out also consumes capacity.
            segment -> Math.max(1, segment.decodedRecords().size()),
            ticker);
  }

  /** Waits until the queue has capacity, then adds {@code segments}. */
  void addAll(List<TransactionSegment> segments) throws InterruptedException {
    synchronized (queue) {
      queue.putAll(segments);
      for (TransactionSegment segment : segments) {
        completeTransactionCount += segment.endsTransaction() ? 1 : 0;
      }
    }
  }

  /**
   * Records the reader's failure. It is thrown only after all complete transactions have been
   * taken.
   */
  void recordFailure(Throwable cause) {
    queue.recordFailure(cause);
  }

  /**
   * Removes and returns all complete transactions, or the first segments of a transaction that
   * fills the queue by itself. Both parameters are values of the ticker.
   *
   * @param notBeforeNanos the earliest time to return segments, unless the queue becomes full first
   * @param deadlineNanos the time at which to return an empty list
   */
  List<TransactionSegment> takeCompleteTransactions(long notBeforeNanos, long deadlineNanos)
      throws InterruptedException {
    synchronized (queue) {
      boolean ready =
          queue.awaitReady(
              nowNanos -> getNanosUntilReady(notBeforeNanos - nowNanos),
              Duration.ofNanos(deadlineNanos - ticker.read()));
      return ready ? takeTransactions(Math.max(1, completeTransactionCount)) : List.of();
    }
  }

  /** Removes and returns further segments of the current transaction, at most up to its end. */
  List<TransactionSegment> takeNextSegments() throws InterruptedException {
    synchronized (queue) {
      queue.awaitReady(_ -> getNanosUntilReady(0), HandoffQueue.NO_TIMEOUT);
      return takeTransactions(1);
    }
  }

  /** Throws the reader's failure if there is nothing to take. */
  private long getNanosUntilReady(long commitDelayNanos) {
    if (queue.isFull()) {
      return 0;
    }
    if (completeTransactionCount > 0) {
      return commitDelayNanos;
    }
    queue.throwIfFailed();
    return HandoffQueue.NOT_READY;
  }

  private List<TransactionSegment> takeTransactions(int transactionCount) {
    int remainingCount = completeTransactionCount - transactionCount;
    return queue.drainThrough(
        segment -> segment.endsTransaction() && --completeTransactionCount == remainingCount);
  }
}
