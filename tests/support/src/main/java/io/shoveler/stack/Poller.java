package io.shoveler.stack;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.pollinterval.PollInterval;

/**
 * Waits for a condition that depends on another thread or process. Polls run on the calling thread,
 * and the first one runs immediately. An exception from a poll or from the failure check ends the
 * wait, and an expired timeout throws Awaitility's {@code ConditionTimeoutException}.
 */
public final class Poller {
  /** Throws {@link AssertionError} until the awaited state is reached. */
  public interface PolledAssertion {
    void run() throws Exception;
  }

  public static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(3);
  private static final Duration BASE_INTERVAL = Duration.ofMillis(50);

  /** Polls every 50 ms for up to {@link #DEFAULT_TIMEOUT}, without a failure check. */
  public static final Poller DEFAULT = new Poller(DEFAULT_TIMEOUT, BASE_INTERVAL, () -> {}, 1);

  private final Duration timeout;
  private final Duration maxInterval;
  private final Runnable failureCheck;
  private final int pollsPerCheck;

  private Poller(Duration timeout, Duration maxInterval, Runnable failureCheck, int pollsPerCheck) {
    this.timeout = timeout;
    this.maxInterval = maxInterval;
    this.failureCheck = failureCheck;
    this.pollsPerCheck = pollsPerCheck;
  }

  public Poller withTimeout(Duration newTimeout) {
    return new Poller(newTimeout, maxInterval, failureCheck, pollsPerCheck);
  }

  /** Lengthens the interval by 50 ms after each poll, up to {@code newMaxInterval}. */
  public Poller withBackoff(Duration newMaxInterval) {
    return new Poller(timeout, newMaxInterval, failureCheck, pollsPerCheck);
  }

  /** Runs {@code check} before each poll. It throws if the condition can no longer become true. */
  public Poller withFailureCheck(Runnable check) {
    return withFailureCheck(check, 1);
  }

  /** Runs {@code check} only before the last of every {@code pollCount} polls. */
  public Poller withFailureCheck(Runnable check, int pollCount) {
    return new Poller(timeout, maxInterval, check, pollCount);
  }

  public void waitUntil(String description, BooleanSupplier condition) {
    waitUntil(description, condition::getAsBoolean, Boolean::booleanValue);
  }

  /** Returns the first value of {@code probe} that satisfies {@code condition}. */
  public <T> T waitUntil(String description, Supplier<T> probe, Predicate<T> condition) {
    var pollCount = new AtomicInteger();
    return createConditionFactory()
        .alias(description)
        .until(
            () -> {
              runFailureCheck(pollCount.incrementAndGet());
              return probe.get();
            },
            condition);
  }

  public void waitUntilAsserted(PolledAssertion assertion) {
    var pollCount = new AtomicInteger();
    createConditionFactory()
        .untilAsserted(() -> {
          runFailureCheck(pollCount.incrementAndGet());
          assertion.run();
        });
  }

  /** Repeats {@code action} for as long as it throws an exception that is retriable. */
  public void retryAction(Runnable action, Predicate<Throwable> isRetriable) {
    waitUntilAsserted(() -> {
      try {
        action.run();
      } catch (RuntimeException e) {
        if (isRetriable.test(e)) {
          throw new AssertionError(e.toString(), e);
        }
        throw e;
      }
    });
  }

  private void runFailureCheck(int pollNumber) {
    if (pollNumber % pollsPerCheck == 0) {
      failureCheck.run();
    }
  }

  private ConditionFactory createConditionFactory() {
    PollInterval interval =
        (pollNumber, _) ->
            Duration.ofMillis(
                Math.min(maxInterval.toMillis(), BASE_INTERVAL.toMillis() * pollNumber));
    return Awaitility.await()
        // By default, Awaitility replaces the JVM's uncaught exception handler.
        .dontCatchUncaughtExceptions()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(interval)
        .atMost(timeout);
  }
}
