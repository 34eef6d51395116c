package io.shoveler.core.concurrent;

import static io.shoveler.core.concurrent.HandoffQueue.NO_TIMEOUT;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Ticker;
import io.shoveler.core.ShovelerException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
final class HandoffQueueTest {
  /** Each element is its own size in bytes. */
  private final HandoffQueue<Integer> queue =
      new HandoffQueue<>(10, Integer::longValue, 4, _ -> 1, Ticker.systemTicker());

  private final List<Integer> drained = new ArrayList<>();

  @Test
  void acceptsAnyElementUntilByteLimit() throws InterruptedException {
    assertThat(queue.offer(9, ZERO)).isTrue();
    assertThat(queue.offer(1000, ZERO)).isTrue();
    assertThat(queue.offer(1, ZERO)).isFalse();
    assertThat(queue.drainTo(drained, 1, ZERO)).isTrue();
    assertThat(queue.isFull()).isTrue();
    assertThat(queue.drainTo(drained, 5, ZERO)).isTrue();
    assertThat(queue.drainTo(drained, 5, ZERO)).isFalse();
    assertThat(drained).containsExactly(9, 1000);
    assertThat(queue.isFull()).isFalse();
  }

  @Test
  void endsBatchAtEitherLimit() {
    queue.addAll(List.of(1, 1, 1, 1, 5, 5, 9, 9, 2));
    assertThat(queue.drainBatch()).containsExactly(1, 1, 1, 1);
    assertThat(queue.drainBatch()).containsExactly(5, 5);
    assertThat(queue.drainBatch()).containsExactly(9, 9);
    assertThat(queue.drainBatch()).containsExactly(2);
    assertThat(queue.drainBatch()).isEmpty();
  }

  @Test
  void drainsThroughFirstMatch() {
    queue.addAll(List.of(1, 0, 2, 3));
    assertThat(queue.isFull()).isTrue();
    assertThat(queue.drainThrough(size -> size == 0)).containsExactly(1, 0);
    assertThat(queue.drainThrough(size -> size == 0)).containsExactly(2, 3);
    assertThat(queue.isEmpty()).isTrue();
  }

  @Test
  void releasesCapacityOfRemovedElements() throws Exception {
    queue.addAll(List.of(1, 20, 2));
    FutureTask<Boolean> producer = startBlocked(() -> queue.offer(3, NO_TIMEOUT));
    queue.removeIf(size -> size == 20);
    assertThat(producer.get()).isTrue();
    assertThat(queue.drainBatch()).containsExactly(1, 2, 3);
  }

  @Test
  void throwsFirstFailureAfterRemainingElements() throws InterruptedException {
    var failure = new IllegalStateException();
    queue.addAll(List.of(1));
    queue.recordFailure(failure);
    queue.recordFailure(new IllegalArgumentException());
    assertThat(queue.drainTo(drained, 5, NO_TIMEOUT)).isTrue();
    assertThatThrownBy(() -> queue.drainTo(drained, 5, NO_TIMEOUT)).isSameAs(failure);
    assertThatThrownBy(() -> queue.awaitCapacity(NO_TIMEOUT)).isSameAs(failure);
  }

  @Test
  void unblocksConsumerOnFailure() {
    FutureTask<Boolean> consumer = startBlocked(() -> queue.drainTo(drained, 1, NO_TIMEOUT));
    queue.recordFailure(new IOException("disk full"));
    assertThatThrownBy(consumer::get)
        .cause()
        .isInstanceOf(ShovelerException.class)
        .hasCauseInstanceOf(IOException.class);
  }

  @Test
  void cancelsProducerOnCloseAndKeepsElements() throws InterruptedException {
    queue.putAll(List.of(10));
    FutureTask<Boolean> producer = startBlocked(() -> queue.offer(1, NO_TIMEOUT));
    queue.close();
    assertThatThrownBy(producer::get).hasCauseInstanceOf(CancellationException.class);
    assertThat(queue.drainTo(drained, 5, NO_TIMEOUT)).isTrue();
    assertThat(queue.drainTo(drained, 5, NO_TIMEOUT)).isFalse();
    assertThat(drained).containsExactly(10);
  }

  @Test
  void measuresDelayAndTimeoutAcrossTickerOverflow() throws InterruptedException {
    long startNanos = Long.MAX_VALUE - 1;
    Ticker ticker =
        new Ticker() {
          private long nowNanos = startNanos;

          @Override
          public long read() {
            return nowNanos++;
          }
        };
    var timedQueue = new HandoffQueue<Integer>(10, Integer::longValue, ticker);
    assertThat(timedQueue.awaitReady(nowNanos -> startNanos + 3 - nowNanos, NO_TIMEOUT)).isTrue();
    assertThat(ticker.read()).isEqualTo(startNanos + 4);
    assertThat(timedQueue.awaitCondition(() -> false, Duration.ofNanos(2))).isFalse();
  }

  @Test
  void preservesOrderBetweenThreads() throws InterruptedException {
    List<Integer> expected = IntStream.range(0, 1000).map(i -> i % 13).boxed().toList();
    Thread.ofVirtual()
        .start(
            new FutureTask<>(() -> {
              try (queue) {
                for (int element : expected) {
                  queue.offer(element, NO_TIMEOUT);
                }
              }
              return true;
            }));
    while (queue.drainTo(drained, 3, NO_TIMEOUT)) {}
    assertThat(drained).isEqualTo(expected);
  }

  /** Starts {@code call} on a new thread, and returns once that thread waits. */
  private static FutureTask<Boolean> startBlocked(Callable<Boolean> call) {
    var task = new FutureTask<>(call);
    Thread thread = Thread.ofPlatform().daemon().start(task);
    while (thread.isAlive() && thread.getState() != Thread.State.TIMED_WAITING) {
      Thread.onSpinWait();
    }
    assertThat(task).isNotDone();
    return task;
  }
}
