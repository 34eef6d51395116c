package io.shoveler.benchmarks;

import io.shoveler.stack.LocalStack;
import java.util.function.ToDoubleFunction;
import picocli.CommandLine.Command;

/** Measures the end-to-end throughput of an initial table snapshot. */
@Command(
    name = "snapshot",
    description =
        "The initial snapshot of a 5M-row table from source to target, compared with Debezium.")
final class SnapshotBenchmark extends EndToEndBenchmark {
  private static final int ROW_COUNT = 5_000_000;

  @Override
  protected double measureRatio() {
    try (LocalStack stack = startStack(Benchmark::startPostgres)) {
      ToDoubleFunction<BenchmarkSinkType> measureRate =
          sinkType -> measureAfterWarmUp(stack, sinkType);
      double baselineRate = measureIfSelected(BenchmarkSinkType.DEBEZIUM_JDBC, measureRate);
      return Math.min(
              measureIfSelected(BenchmarkSinkType.POSTGRES, measureRate),
              measureIfSelected(BenchmarkSinkType.LAKE, measureRate))
          / baselineRate;
    }
  }

  private double measureAfterWarmUp(LocalStack stack, BenchmarkSinkType sinkType) {
    int rowCount = scaleCount(ROW_COUNT / tableType.changeCountDivisor);
    for (double warmUpSeconds = 0; warmUpSeconds < WARM_UP_SECONDS; ) {
      warmUpSeconds +=
          measureSnapshotSeconds(
              stack, sinkType, Math.min(rowCount, 500_000 / tableType.changeCountDivisor));
    }
    double rate = rowCount / measureSnapshotSeconds(stack, sinkType, rowCount);
    printLine("%-32s %,8.0f rows/s", sinkType.title, rate);
    return rate;
  }

  private double measureSnapshotSeconds(
      LocalStack stack, BenchmarkSinkType sinkType, int rowCount) {
    try (BenchmarkPipeline pipeline = createPipeline(stack, sinkType, 5)) {
      pipeline.workload.appendRows(rowCount);
      pipeline.source.execute("VACUUM ANALYZE");
      pipeline.source.execute("CHECKPOINT");
      return runWithRecording(
          stack,
          () -> {
            pipeline.startOnConnect();
            long startNanos = System.nanoTime();
            pipeline.awaitLastChange();
            return getSecondsSince(startNanos);
          });
    }
  }
}
