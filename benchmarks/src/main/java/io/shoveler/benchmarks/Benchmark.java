package io.shoveler.benchmarks;

import com.google.errorprone.annotations.FormatMethod;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.stack.LocalPostgres;
import io.shoveler.stack.Poller;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * The base class of a benchmark that compares Shoveler with a baseline. A subclass declares its
 * name with {@link Command}, and may add options.
 */
abstract class Benchmark implements Callable<Integer> {
  /** On two cores, the JIT compiler needs about this long to compile the sink's code. */
  protected static final int WARM_UP_SECONDS = 20;

  @Option(names = "--size", description = "Scale factor for the workload, such as 0.1.")
  private double size = 1;

  /**
   * Runs Shoveler and the baseline, verifies and prints their results, and returns the headline
   * ratio.
   */
  protected abstract double measureRatio() throws Exception;

  @Override
  public final Integer call() throws Exception {
    double ratio = measureRatio();
    printLine("%s ratio %.2f", getClass().getAnnotation(Command.class).name(), ratio);
    return 0;
  }

  /** Returns {@code fullCount} scaled by {@code --size}, and at least 1. */
  protected final int scaleCount(int fullCount) {
    return Math.max(1, Math.toIntExact(Math.round(fullCount * size)));
  }

  /** Starts a Postgres server with the default benchmark settings. */
  static LocalPostgres startPostgres() {
    return LocalPostgres.start(Map.of("shared_buffers", "1GB"));
  }

  static PostgresConnection openDatabase(String url) {
    return new DatabaseSettings(url, null, null).connect();
  }

  @FormatMethod
  static void printLine(String format, Object... arguments) {
    System.out.println(String.format(format, arguments));
  }

  static double getSecondsSince(long startNanos) {
    return (System.nanoTime() - startNanos) / 1e9;
  }

  /**
   * Throws if {@code actual} differs from {@code expected}, because a measurement is valid only if
   * the result is correct.
   */
  static void requireEqual(String description, Object expected, Object actual) {
    if (!expected.equals(actual)) {
      throw new IllegalStateException(description + ": expected " + expected + ", found " + actual);
    }
  }

  /**
   * Waits for {@code condition} during a measurement. A status request uses the worker's CPU, so
   * only one in 20 polls runs {@code failureCheck}.
   */
  static void awaitMeasuredCondition(
      String description, Runnable failureCheck, BooleanSupplier condition) {
    Poller.DEFAULT
        .withTimeout(Duration.ofMinutes(20))
        .withFailureCheck(failureCheck, 20)
        .waitUntil(description, condition);
  }
}
