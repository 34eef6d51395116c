package io.shoveler.benchmarks;

import io.shoveler.stack.LocalKafka;
import io.shoveler.stack.LocalPostgres;
import io.shoveler.stack.LocalStack;
import io.shoveler.stack.ProjectPaths;
import io.shoveler.stack.WorkerOptions;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The base class of benchmarks that compare complete pipelines, from a source table through one
 * worker to a target.
 */
abstract class EndToEndBenchmark extends Benchmark {
  @Option(names = "--shape", description = "The source table type: ${COMPLETION-CANDIDATES}.")
  SourceTableType tableType = SourceTableType.ORDERS;

  @Option(
      names = "--only",
      split = ",",
      description = "Run only these sinks, for profiling: ${COMPLETION-CANDIDATES}.")
  private Set<BenchmarkSinkType> sinks = EnumSet.allOf(BenchmarkSinkType.class);

  @Option(
      names = "--source",
      paramLabel = "KEY=VALUE",
      description = "An additional setting for Shoveler's source connector.")
  private Map<String, String> sourceOverrides = new HashMap<>();

  @Option(
      names = "--sink",
      paramLabel = "KEY=VALUE",
      description = "An additional setting for Shoveler's sink connectors.")
  private Map<String, String> sinkOverrides = new HashMap<>();

  @Option(
      names = "--jfr",
      description = "Write a JFR recording of the worker's last run to this file.")
  private @Nullable Path recording;

  /**
   * Starts a stack whose worker has Shoveler's plugin and Debezium's source and JDBC sink plugins.
   */
  static LocalStack startStack(Supplier<LocalPostgres> postgresFactory) {
    return LocalStack.start(
        postgresFactory,
        LocalKafka::start,
        WorkerOptions.DEFAULT
            .withPlugin(ProjectPaths.getPluginArchive())
            .withPlugin(ProjectPaths.getDebeziumSourcePlugin())
            .withPlugin(ProjectPaths.getDebeziumJdbcSinkPlugin()));
  }

  /**
   * Returns the result of {@code measurement}, or NaN if {@code --only} excludes {@code sinkType}.
   */
  final double measureIfSelected(
      BenchmarkSinkType sinkType, ToDoubleFunction<BenchmarkSinkType> measurement) {
    return sinks.contains(sinkType) ? measurement.applyAsDouble(sinkType) : Double.NaN;
  }

  /**
   * Creates a pipeline to {@code sinkType} with the settings from the command line.
   *
   * @param baselineLingerMillis the {@code linger.ms} of Debezium's producer, whose throughput is
   *     higher with Kafka's default of 5
   */
  final BenchmarkPipeline createPipeline(
      LocalStack stack, BenchmarkSinkType sinkType, int baselineLingerMillis) {
    BenchmarkPipeline pipeline = new BenchmarkPipeline(stack, sinkType, tableType, 1);
    if (sinkType == BenchmarkSinkType.DEBEZIUM_JDBC) {
      pipeline.sourceOverrides.put(
          "producer.override.linger.ms", Integer.toString(baselineLingerMillis));
    } else {
      pipeline.sourceOverrides.putAll(sourceOverrides);
      pipeline.sinkOverrides.putAll(sinkOverrides);
    }
    return pipeline;
  }

  final <T> T runWithRecording(LocalStack stack, Supplier<T> action) {
    return WorkerProfiler.runWithRecording(stack.connect(), recording, action);
  }
}
