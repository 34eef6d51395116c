package io.shoveler.stack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.awaitility.core.ConditionTimeoutException;
import org.junit.jupiter.api.Test;

final class PollerTest {
  private final AtomicInteger pollCount = new AtomicInteger();

  @Test
  void runsFailureCheckBeforeEveryNthPoll() {
    List<Integer> pollCountsAtCheck = new ArrayList<>();
    Poller poller =
        Poller.DEFAULT.withFailureCheck(() -> pollCountsAtCheck.add(pollCount.get()), 2);

    assertThat(poller.waitUntil("five polls", pollCount::incrementAndGet, count -> count == 5))
        .isEqualTo(5);
    assertThat(pollCountsAtCheck).containsExactly(1, 3);
  }

  @Test
  void endsWaitWhenFailureCheckThrows() {
    var failure = new IllegalStateException("The task failed");
    Poller poller =
        Poller.DEFAULT.withFailureCheck(() -> {
          throw failure;
        });

    assertThatThrownBy(() -> poller.waitUntil("nothing", () -> false)).isSameAs(failure);
    assertThatThrownBy(() -> poller.waitUntilAsserted(pollCount::incrementAndGet))
        .isSameAs(failure);
    assertThat(pollCount).hasValue(0);
  }

  @Test
  void reportsDescriptionAndLastValueOnTimeout() {
    Poller poller = Poller.DEFAULT.withTimeout(Duration.ofMillis(500));

    assertThatThrownBy(() -> poller.waitUntil("the restart", () -> "PAUSED", "RUNNING"::equals))
        .isInstanceOf(ConditionTimeoutException.class)
        .hasMessageContainingAll("the restart", "PAUSED");
  }

  @Test
  void retriesOnlyRetriableExceptions() {
    Runnable action =
        () -> {
          throw pollCount.incrementAndGet() < 3
              ? new IllegalStateException()
              : new IllegalArgumentException();
        };

    assertThatThrownBy(
            () -> Poller.DEFAULT.retryAction(action, IllegalStateException.class::isInstance))
        .isInstanceOf(IllegalArgumentException.class);
    assertThat(pollCount).hasValue(3);
  }
}
