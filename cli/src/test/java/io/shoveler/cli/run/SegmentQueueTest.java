package io.shoveler.cli.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Ticker;
import io.shoveler.sink.config.BatchLimits;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Tests when {@link SegmentQueue} releases segments, and where it cuts them. */
final class SegmentQueueTest {
  private static final long MAX_BYTES = 100;

  private final long nowNanos = Ticker.systemTicker().read();
  private final long tomorrowNanos = nowNanos + Duration.ofDays(1).toNanos();
  private long segmentCount;

  @Test
  void countsFilteredTransactionsTowardCapacity() throws InterruptedException {
    SegmentQueue queue = createQueue(2);

    queue.addAll(List.of(createSegment(0, true)));
    assertThat(queue.takeCompleteTransactions(tomorrowNanos, nowNanos)).isEmpty();
    queue.addAll(List.of(createSegment(0, true)));
    assertThat(queue.takeCompleteTransactions(tomorrowNanos, nowNanos)).hasSize(2);
  }

  @Test
  void retainsIncompleteTransaction() throws InterruptedException {
    SegmentQueue queue = createQueue(10);
    List<TransactionSegment> segments =
        List.of(
            createSegment(1, true),
            createSegment(1, false),
            createSegment(1, true),
            createSegment(1, false));
    queue.addAll(segments);

    assertThat(queue.takeCompleteTransactions(nowNanos, nowNanos))
        .isEqualTo(segments.subList(0, 3));
    assertThat(queue.takeCompleteTransactions(nowNanos, nowNanos)).isEmpty();
  }

  @Test
  void streamsLargeTransactionUpToItsEnd() throws InterruptedException {
    SegmentQueue queue = createQueue(10);
    TransactionSegment firstSegment = createSegment(MAX_BYTES, false);
    TransactionSegment lastSegment = createSegment(1, true);
    TransactionSegment nextTransaction = createSegment(1, true);

    queue.addAll(List.of(firstSegment));
    assertThat(queue.takeCompleteTransactions(tomorrowNanos, nowNanos))
        .containsExactly(firstSegment);
    queue.addAll(List.of(lastSegment, nextTransaction));
    assertThat(queue.takeNextSegments()).containsExactly(lastSegment);
    assertThat(queue.takeCompleteTransactions(nowNanos, nowNanos)).containsExactly(nextTransaction);
  }

  @Test
  void throwsFailureAfterCompleteTransactions() throws InterruptedException {
    SegmentQueue queue = createQueue(10);
    TransactionSegment completeTransaction = createSegment(1, true);
    RuntimeException failure = new IllegalStateException("connection lost");
    queue.addAll(List.of(completeTransaction, createSegment(1, false)));
    queue.recordFailure(failure);

    assertThat(queue.takeCompleteTransactions(tomorrowNanos, nowNanos)).isEmpty();
    assertThat(queue.takeCompleteTransactions(nowNanos, nowNanos))
        .containsExactly(completeTransaction);
    assertThatThrownBy(() -> queue.takeCompleteTransactions(nowNanos, nowNanos)).isSameAs(failure);
    assertThatThrownBy(queue::takeNextSegments).isSameAs(failure);
  }

  private static SegmentQueue createQueue(int maxRecords) {
    return new SegmentQueue(
        new BatchLimits(maxRecords, MAX_BYTES, Duration.ZERO), Ticker.systemTicker());
  }

  private TransactionSegment createSegment(long sizeBytes, boolean endsTransaction) {
    return new TransactionSegment(
        List.of(), sizeBytes, endsTransaction ? Map.of() : null, ++segmentCount);
  }
}
