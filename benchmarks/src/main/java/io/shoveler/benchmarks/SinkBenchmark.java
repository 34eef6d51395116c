package io.shoveler.benchmarks;

import com.google.common.math.Quantiles;
import io.shoveler.stack.LocalKafka;
import io.shoveler.stack.LocalStack;
import io.shoveler.stack.ProjectPaths;
import io.shoveler.stack.WorkerOptions;
import io.shoveler.transforms.FastJsonConverter;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.connect.json.JsonConverter;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Measures the catch-up throughput of a Shoveler sink and the tuned Debezium JDBC sink, on the same
 * topic and worker.
 */
abstract class SinkBenchmark extends Benchmark {
  private static final int INSERTS = 300_000;
  private static final int HISTORY_PAIRS = 5;

  @Option(names = "--shape", description = "The source table type: ${COMPLETION-CANDIDATES}.")
  private SourceTableType tableType = SourceTableType.ORDERS;

  @Option(
      names = "--headline-only",
      description = "Skip the measurements with the two converters swapped.")
  private boolean headlineOnly;

  @Option(names = "--history", description = "Also measure with history enabled.")
  private boolean measureHistory;

  @Option(
      names = "--jfr",
      description =
          "Write a JFR recording of Shoveler's last timed run in the worker to this file.")
  private @Nullable Path recording;

  private final BenchmarkSinkType shovelerSink;

  private SinkBenchmark(BenchmarkSinkType shovelerSink) {
    this.shovelerSink = shovelerSink;
  }

  @Command(name = "sink-postgres", description = "Catch-up throughput from a topic into Postgres.")
  static final class PostgresSinkBenchmark extends SinkBenchmark {
    PostgresSinkBenchmark() {
      super(BenchmarkSinkType.POSTGRES);
    }
  }

  @Command(name = "sink-lake", description = "Catch-up throughput from a topic into DuckLake.")
  static final class LakeSinkBenchmark extends SinkBenchmark {
    LakeSinkBenchmark() {
      super(BenchmarkSinkType.LAKE);
    }
  }

  @Override
  protected double measureRatio() {
    WorkerOptions workerOptions =
        WorkerOptions.DEFAULT
            .withPlugin(ProjectPaths.getPluginArchive())
            .withPlugin(ProjectPaths.getDebeziumJdbcSinkPlugin());
    try (var stack = LocalStack.start(Benchmark::startPostgres, LocalKafka::start, workerOptions)) {
      var topic =
          new PreloadedTopic(stack, tableType, scaleCount(INSERTS / tableType.changeCountDivisor));
      printLine("%,d changes of table type %s, one partition", topic.getChangeCount(), tableType);
      double shovelerRate =
          measureAfterWarmUp(
              stack, topic, shovelerSink, FastJsonConverter.class, Map.of(), recording);
      if (measureHistory) {
        compareHistory(stack, topic);
      }
      double baselineRate =
          measureAfterWarmUp(
              stack, topic, BenchmarkSinkType.DEBEZIUM_JDBC, JsonConverter.class, Map.of(), null);
      if (!headlineOnly) {
        measureAfterWarmUp(stack, topic, shovelerSink, JsonConverter.class, Map.of(), null);
        measureAfterWarmUp(
            stack, topic, BenchmarkSinkType.DEBEZIUM_JDBC, FastJsonConverter.class, Map.of(), null);
      }
      return shovelerRate / baselineRate;
    }
  }

  /**
   * Alternates runs with and without history, because machine speed drifts by more than the
   * difference being measured.
   */
  private void compareHistory(LocalStack stack, PreloadedTopic topic) {
    Map<String, String> historySettings = Map.of("history.tables", ".*");
    printLine("With history:");
    measureAfterWarmUp(
        stack, topic, shovelerSink, FastJsonConverter.class, historySettings, recording);
    double[] ratios = new double[HISTORY_PAIRS];
    for (int i = 0; i < ratios.length; i++) {
      double rateWithoutHistory =
          topic.measureCatchUpRate(shovelerSink, FastJsonConverter.class, Map.of());
      double rateWithHistory =
          topic.measureCatchUpRate(shovelerSink, FastJsonConverter.class, historySettings);
      ratios[i] = rateWithHistory / rateWithoutHistory;
      printLine(
          "%,8.0f changes/s with history, %,8.0f without: %.2f",
          rateWithHistory, rateWithoutHistory, ratios[i]);
    }
    printLine(
        "Median rate with history, relative to the rate without: %.2f",
        Quantiles.median().compute(ratios));
  }

  /**
   * Returns the changes per second after a warm-up. All sinks have the same minimum warm-up time,
   * so a fast sink consumes the topic several times.
   */
  private double measureAfterWarmUp(
      LocalStack stack,
      PreloadedTopic topic,
      BenchmarkSinkType sinkType,
      Class<?> converter,
      Map<String, String> settings,
      @Nullable Path recording) {
    // The warm-up is recorded too, because a JVM's first recording discards its compiled code.
    Supplier<Double> catchUp =
        () ->
            WorkerProfiler.runWithRecording(
                stack.connect(),
                recording,
                () -> topic.measureCatchUpRate(sinkType, converter, settings));
    double firstRate = catchUp.get();
    double warmUpSeconds = topic.getChangeCount() / firstRate;
    while (warmUpSeconds < scaleCount(WARM_UP_SECONDS)) {
      warmUpSeconds += topic.getChangeCount() / catchUp.get();
    }
    double rate = catchUp.get();
    printLine(
        "%-21s %-18s %,8.0f changes/s (first run %,.0f)",
        sinkType.title, converter.getSimpleName(), rate, firstRate);
    return rate;
  }
}
