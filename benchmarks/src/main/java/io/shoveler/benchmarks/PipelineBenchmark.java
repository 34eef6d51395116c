package io.shoveler.benchmarks;

import io.shoveler.stack.LocalStack;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Measures the end-to-end catch-up throughput for a backlog of small transactions. */
@Command(
    name = "pipeline",
    description = "A backlog of small transactions from source to target, compared with Debezium.")
final class PipelineBenchmark extends EndToEndBenchmark {
  private static final int TRANSACTIONS = 15_000;
  private static final int TIMED_SECONDS = 15;

  @Option(names = "--headline-only", description = "Skip the measurements without Kafka.")
  private boolean headlineOnly;

  @Override
  protected double measureRatio() {
    try (LocalStack stack = startStack(Benchmark::startPostgres)) {
      double baselineRate =
          measureIfSelected(
              BenchmarkSinkType.DEBEZIUM_JDBC, sinkType -> measureOnConnect(stack, sinkType));
      double lowestRate = Double.MAX_VALUE;
      for (BenchmarkSinkType shovelerSink :
          List.of(BenchmarkSinkType.POSTGRES, BenchmarkSinkType.LAKE)) {
        lowestRate =
            Math.min(
                lowestRate,
                measureIfSelected(shovelerSink, sinkType -> measureOnConnect(stack, sinkType)));
        if (!headlineOnly) {
          measureIfSelected(shovelerSink, sinkType -> measureWithoutKafka(stack, sinkType));
        }
      }
      return lowestRate / baselineRate;
    }
  }

  private double measureOnConnect(LocalStack stack, BenchmarkSinkType sinkType) {
    try (BenchmarkPipeline pipeline = createPipeline(stack, sinkType, 5)) {
      pipeline.startOnConnect();
      // The worker must JIT-compile both the source and the sink, so the warm-up is twice as long.
      return measureAfterWarmUp(
          sinkType.title,
          pipeline,
          2 * WARM_UP_SECONDS,
          catchUp -> runWithRecording(stack, catchUp));
    }
  }

  private double measureWithoutKafka(LocalStack stack, BenchmarkSinkType sinkType) {
    try (BenchmarkPipeline pipeline = createPipeline(stack, sinkType, 0)) {
      pipeline.startWithoutKafka();
      return measureAfterWarmUp(
          sinkType.title + ", no Kafka", pipeline, WARM_UP_SECONDS / 2, Supplier::get);
    }
  }

  /**
   * Returns the changes per second after a warm-up. Each backlog grows the table, so a faster
   * pipeline is measured on a larger table.
   */
  private double measureAfterWarmUp(
      String title,
      BenchmarkPipeline pipeline,
      int warmUpSeconds,
      Function<Supplier<Double>, Double> timedRunWrapper) {
    pipeline.awaitLastChange();
    measureRateFor(warmUpSeconds, pipeline, timedRunWrapper);
    double rate = measureRateFor(TIMED_SECONDS, pipeline, timedRunWrapper);
    printLine("%-32s %,8.0f changes/s", title, rate);
    return rate;
  }

  /**
   * Processes backlogs until they have taken {@code minSeconds} in total, and returns the overall
   * changes per second.
   */
  private double measureRateFor(
      int minSeconds,
      BenchmarkPipeline pipeline,
      Function<Supplier<Double>, Double> timedRunWrapper) {
    long changeCount = 0;
    double seconds = 0;
    while (seconds < scaleCount(minSeconds)) {
      long initialChangeCount = pipeline.workload.getChangeCount();
      double rate =
          pipeline.measureCatchUpRate(
              scaleCount(TRANSACTIONS / tableType.changeCountDivisor), timedRunWrapper);
      changeCount += pipeline.workload.getChangeCount() - initialChangeCount;
      seconds += (pipeline.workload.getChangeCount() - initialChangeCount) / rate;
    }
    return changeCount / seconds;
  }
}
