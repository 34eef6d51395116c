package io.shoveler.core.concurrent;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import dev.failsafe.RetryPolicyBuilder;
import io.shoveler.core.ShovelerException;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/**
 * The retry policies, for use with {@link Failsafe#with}. When a policy's attempts are exhausted,
 * the caller receives the last failure.
 */
public final class RetryPolicies {
  /** The delay before a long-running session reconnects. */
  public static final Duration RECONNECT_DELAY = Duration.ofSeconds(2);

  /** For a command that a user waits for: 10 attempts on retriable errors, 100 ms apart. */
  public static final RetryPolicy<Object> INTERACTIVE =
      newBuilder(RetryPolicies::isRetriable)
          .withMaxAttempts(10)
          .withDelay(Duration.ofMillis(100))
          .build();

  private static final int UNLIMITED = -1;
  private static final Duration MAX_BACKOFF = Duration.ofSeconds(5);
  private static final double BACKOFF_JITTER = 0.3;

  /** Receives each failure that is retried. */
  @FunctionalInterface
  public interface RetryListener {
    /**
     * @param attemptCount the number of attempts that have failed, starting at 1
     */
    void onRetry(int attemptCount, Throwable error);
  }

  /** A task that holds a connection until it completes, fails or is interrupted. */
  @FunctionalInterface
  public interface InterruptibleTask {
    void run() throws InterruptedException;
  }

  private RetryPolicies() {}

  /** Returns whether {@code error} is a {@link ShovelerException} that is retriable. */
  public static boolean isRetriable(Throwable error) {
    return error instanceof ShovelerException e && e.isRetriable();
  }

  /** Returns a policy without delay, for a lost optimistic commit or a lock wait that timed out. */
  public static RetryPolicy<Object> ofImmediate(int maxAttempts, Predicate<Throwable> isRetriable) {
    return newBuilder(isRetriable).withMaxAttempts(maxAttempts).build();
  }

  /**
   * Returns a policy with unlimited attempts, whose delay doubles from {@code initialDelay} to 5
   * seconds, with 30% jitter.
   *
   * @param listener called after each delay; Failsafe ignores its exceptions
   */
  public static RetryPolicy<Object> ofBackoff(
      Duration initialDelay, Predicate<Throwable> isRetriable, RetryListener listener) {
    return newBackoffBuilder(initialDelay, isRetriable)
        .onRetry(event -> listener.onRetry(event.getAttemptCount(), event.getLastException()))
        .build();
  }

  /** Returns a policy with the delays of {@link #ofBackoff} that also retries a false result. */
  public static RetryPolicy<Object> ofBackoffUntilTrue(
      Duration initialDelay, Predicate<Throwable> isRetriable) {
    return newBackoffBuilder(initialDelay, isRetriable).handleResult(false).build();
  }

  /**
   * Returns a policy with a fixed delay. A caller that must not block passes it to {@link
   * dev.failsafe.Execution#of}.
   *
   * @param maxRetries negative for no limit
   */
  public static RetryPolicy<Object> ofFixedDelay(
      Duration delay, int maxRetries, Predicate<Throwable> isRetriable) {
    RetryPolicyBuilder<Object> builder =
        newBuilder(isRetriable).withMaxRetries(Math.max(UNLIMITED, maxRetries));
    return (delay.isPositive() ? builder.withDelay(delay) : builder).build();
  }

  /**
   * Runs {@code task} until it returns, and restarts it {@code delay} after each retriable failure.
   *
   * @param listener called before each delay; its exceptions count as failures of the attempt
   */
  public static void runWithReconnect(
      Duration delay,
      Predicate<Throwable> isRetriable,
      RetryListener listener,
      InterruptibleTask task)
      throws InterruptedException {
    try {
      Failsafe.with(ofFixedDelay(delay, UNLIMITED, isRetriable))
          .run(context -> {
            try {
              task.run();
            } catch (RuntimeException e) {
              if (isRetriable.test(e)) {
                listener.onRetry(context.getAttemptCount() + 1, e);
              }
              throw e;
            }
          });
    } catch (FailsafeException e) {
      if (e.getCause() instanceof InterruptedException interruption) {
        // Failsafe sets the interrupt flag, which a thrown InterruptedException leaves clear.
        Thread.interrupted();
        throw interruption;
      }
      throw e;
    }
  }

  /**
   * Evaluates {@code condition} every {@code interval} until it is true, and returns false after
   * {@code timeout}. An exception counts as false, and is thrown only from the last evaluation.
   */
  public static boolean pollUntil(BooleanSupplier condition, Duration interval, Duration timeout) {
    return Failsafe.with(
            RetryPolicy.<Boolean>builder()
                .handleResult(false)
                .withDelay(interval)
                .withMaxRetries(UNLIMITED)
                .withMaxDuration(timeout)
                .build())
        .get(condition::getAsBoolean);
  }

  private static RetryPolicyBuilder<Object> newBackoffBuilder(
      Duration initialDelay, Predicate<Throwable> isRetriable) {
    return newBuilder(isRetriable)
        .withMaxRetries(UNLIMITED)
        .withBackoff(initialDelay, MAX_BACKOFF)
        .withJitter(BACKOFF_JITTER);
  }

  private static RetryPolicyBuilder<Object> newBuilder(Predicate<Throwable> isRetriable) {
    return RetryPolicy.builder().handleIf((Throwable error) -> isRetriable.test(error));
  }
}
