package io.shoveler.core.concurrent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.failsafe.Execution;
import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.TransientException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

final class RetryPoliciesTest {
  private static final Duration MIN_DELAY = Duration.ofMillis(1);

  private final TransientException conflict = new TransientException("conflict");
  private final AtomicInteger callCount = new AtomicInteger();
  private final List<Integer> reportedAttempts = new ArrayList<>();

  @Test
  void limitsAttempts() {
    assertThat(listDelaysMillis(RetryPolicies.ofImmediate(3, RetryPolicies::isRetriable), conflict))
        .containsExactly(0L, 0L);
    assertThat(listDelaysMillis(RetryPolicies.INTERACTIVE, conflict)).hasSize(9).containsOnly(100L);
    assertThat(
            listDelaysMillis(
                RetryPolicies.ofFixedDelay(Duration.ofSeconds(2), 2, _ -> true), conflict))
        .containsExactly(2000L, 2000L);
    assertThat(listDelaysMillis(RetryPolicies.ofFixedDelay(Duration.ZERO, -5, _ -> true), conflict))
        .hasSize(20);
  }

  @Test
  void doesNotRetryOtherErrors() {
    assertThat(listDelaysMillis(RetryPolicies.INTERACTIVE, new ShovelerException("invalid")))
        .isEmpty();
    assertThat(listDelaysMillis(RetryPolicies.INTERACTIVE, new IllegalStateException())).isEmpty();
  }

  @Test
  void doublesBackoffUpToLimit() {
    List<Long> delaysMillis =
        listDelaysMillis(
            RetryPolicies.ofBackoff(Duration.ofMillis(100), _ -> true, (_, _) -> {}), conflict);
    assertThat(delaysMillis).hasSize(20);
    assertThat(delaysMillis.getFirst()).isBetween(69L, 130L);
    assertThat(delaysMillis.get(2)).isBetween(279L, 520L);
    assertThat(delaysMillis.getLast()).isBetween(3499L, 6500L);
  }

  @Test
  void reportsFailedAttemptsAndRetriesFalse() {
    Failsafe.with(RetryPolicies.ofBackoff(MIN_DELAY, _ -> true, this::recordAttempt))
        .run(this::failTwice);
    assertThat(reportedAttempts).containsExactly(1, 2);
    Failsafe.with(RetryPolicies.ofBackoffUntilTrue(MIN_DELAY, RetryPolicies::isRetriable))
        .get(() -> callCount.incrementAndGet() == 5);
    assertThat(callCount).hasValue(5);
  }

  @Test
  void reconnectsUntilTaskReturns() throws InterruptedException {
    RetryPolicies.runWithReconnect(
        Duration.ZERO, RetryPolicies::isRetriable, this::recordAttempt, this::failTwice);
    assertThat(reportedAttempts).containsExactly(1, 2);
  }

  @Test
  void stopsReconnectingOnInterruptOrListenerFailure() {
    assertThatThrownBy(() ->
            RetryPolicies.runWithReconnect(
                Duration.ofMinutes(1),
                RetryPolicies::isRetriable,
                (_, _) -> Thread.currentThread().interrupt(),
                this::failTwice))
        .isInstanceOf(InterruptedException.class);
    assertThat(Thread.interrupted()).isFalse();
    assertThatThrownBy(() ->
            RetryPolicies.runWithReconnect(
                Duration.ofMinutes(1),
                RetryPolicies::isRetriable,
                (_, _) -> {
                  throw new CancellationException();
                },
                this::failTwice))
        .isInstanceOf(CancellationException.class);
  }

  @Test
  void pollsUntilTrueOrTimeout() {
    assertThat(
            RetryPolicies.pollUntil(
                () -> callCount.incrementAndGet() == 3, MIN_DELAY, Duration.ofMinutes(1)))
        .isTrue();
    assertThat(RetryPolicies.pollUntil(() -> false, MIN_DELAY, Duration.ofMillis(3))).isFalse();
  }

  private void failTwice() {
    if (callCount.incrementAndGet() <= 2) {
      throw conflict;
    }
  }

  private void recordAttempt(int attemptCount, Throwable error) {
    assertThat(error).isSameAs(conflict);
    reportedAttempts.add(attemptCount);
  }

  /** Returns the delays before the first 20 retries of {@code error}, without waiting for them. */
  private static List<Long> listDelaysMillis(RetryPolicy<Object> policy, RuntimeException error) {
    List<Long> delaysMillis = new ArrayList<>();
    Execution<Object> execution = Execution.of(policy);
    execution.recordException(error);
    while (!execution.isComplete() && delaysMillis.size() < 20) {
      delaysMillis.add(execution.getDelay().toMillis());
      execution.recordException(error);
    }
    return delaysMillis;
  }
}
