package io.shoveler.benchmarks;

import static java.util.Objects.requireNonNull;

import com.google.common.math.Quantiles;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.stack.LocalPostgres;
import io.shoveler.stack.LocalStack;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;

/** Measures the end-to-end latency from a source commit to the target commit. */
@Command(
    name = "latency",
    description = "Latency from source commit to target commit, compared with Debezium.")
final class LatencyBenchmark extends EndToEndBenchmark {
  private static final int TRANSACTIONS_PER_SECOND = 100;
  private static final int TRANSACTIONS = 1_500;
  private static final int UNMEASURED_TRANSACTIONS = 300;
  private static final Map<String, String> IMMEDIATE_COMMIT_SETTINGS =
      Map.of("commit.interval.ms", "0");

  @Override
  protected double measureRatio() {
    // With commit timestamps, both times come from one clock, and no CPU is spent on polling for
    // rows.
    Map<String, String> postgresSettings =
        Map.of("shared_buffers", "1GB", "track_commit_timestamp", "on");
    try (LocalStack stack = startStack(() -> LocalPostgres.start(postgresSettings))) {
      double baselineMillis =
          measureIfSelected(
              BenchmarkSinkType.DEBEZIUM_JDBC,
              sinkType -> measureAfterWarmUp(stack, sinkType, Map.of()));
      double postgresMillis =
          measureIfSelected(
              BenchmarkSinkType.POSTGRES,
              sinkType -> measureAfterWarmUp(stack, sinkType, IMMEDIATE_COMMIT_SETTINGS));
      double lakeMillis =
          measureIfSelected(
              BenchmarkSinkType.LAKE,
              sinkType -> measureAfterWarmUp(stack, sinkType, IMMEDIATE_COMMIT_SETTINGS));
      measureIfSelected(
          BenchmarkSinkType.LAKE,
          sinkType -> measureMedianLatency(stack, sinkType, Map.of(), ", default interval"));
      return baselineMillis / Math.max(postgresMillis, lakeMillis);
    }
  }

  /**
   * Warms up with the same transactions at ten times the rate, and then returns the median latency
   * in milliseconds.
   */
  private double measureAfterWarmUp(
      LocalStack stack, BenchmarkSinkType sinkType, Map<String, String> settings) {
    try (BenchmarkPipeline pipeline = createPipeline(stack, sinkType, 0)) {
      runWorkload(
          stack,
          pipeline,
          settings,
          scaleCount(WARM_UP_SECONDS * 10 * TRANSACTIONS_PER_SECOND),
          10 * TRANSACTIONS_PER_SECOND);
    }
    return measureMedianLatency(stack, sinkType, settings, "");
  }

  private double measureMedianLatency(
      LocalStack stack,
      BenchmarkSinkType sinkType,
      Map<String, String> settings,
      String titleSuffix) {
    try (BenchmarkPipeline pipeline = createPipeline(stack, sinkType, 0)) {
      runWorkload(
          stack,
          pipeline,
          settings,
          UNMEASURED_TRANSACTIONS + scaleCount(TRANSACTIONS),
          TRANSACTIONS_PER_SECOND);
      // The row count is below the flush threshold, so all rows stay inlined.
      String table =
          sinkType != BenchmarkSinkType.LAKE
              ? "orders"
              : pipeline
                  .target
                  .queryFirst(
                      "SELECT table_name FROM ducklake_inlined_data_tables",
                      row -> row.getString(1))
                  .orElseThrow();
      List<Double> sourceCommitMillis = queryCommitTimesMillis(pipeline.source, "orders");
      List<Double> targetCommitMillis = queryCommitTimesMillis(pipeline.target, table);
      requireEqual("rows", sourceCommitMillis.size(), targetCommitMillis.size());
      Map<Integer, Double> percentiles =
          Quantiles.percentiles()
              .indexes(50, 99)
              .compute(
                  IntStream.range(0, targetCommitMillis.size())
                      .mapToDouble(i -> targetCommitMillis.get(i) - sourceCommitMillis.get(i))
                      .toArray());
      double medianMillis = requireNonNull(percentiles.get(50));
      printLine(
          "%-40s median %5.1f ms, p99 %5.1f ms",
          sinkType.title + titleSuffix, medianMillis, requireNonNull(percentiles.get(99)));
      return medianMillis;
    }
  }

  private void runWorkload(
      LocalStack stack,
      BenchmarkPipeline pipeline,
      Map<String, String> settings,
      int transactionCount,
      int transactionsPerSecond) {
    pipeline.sinkOverrides.putAll(settings);
    pipeline.startOnConnect();
    pipeline.awaitLastChange();
    runWithRecording(
        stack,
        () -> {
          long startNanos = System.nanoTime();
          for (int completedCount = 0; completedCount < transactionCount; completedCount++) {
            LockSupport.parkNanos(
                startNanos
                    + completedCount * 1_000_000_000L / transactionsPerSecond
                    - System.nanoTime());
            pipeline.workload.appendRows(1);
          }
          return transactionCount;
        });
    pipeline.awaitLastChange();
  }

  private static List<Double> queryCommitTimesMillis(PostgresConnection database, String table) {
    return database.queryRows(
        "SELECT extract(epoch FROM pg_xact_commit_timestamp(xmin)) * 1000 FROM "
            + table
            + " WHERE id > ? ORDER BY id",
        row -> row.getDouble(1),
        UNMEASURED_TRANSACTIONS);
  }
}
