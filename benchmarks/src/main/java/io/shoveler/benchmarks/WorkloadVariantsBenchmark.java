package io.shoveler.benchmarks;

import io.shoveler.stack.LocalStack;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Measures how throughput scales with backlog size. The ratio is the lowest, over all variants, of
 * a large backlog's rate relative to that of a backlog one tenth its size.
 */
@Command(
    name = "shapes",
    description = "Small and large backlogs of many workload variants, to find the slowest.")
final class WorkloadVariantsBenchmark extends Benchmark {
  private static final int TRANSACTIONS = 500;

  /** A workload that differs from that of the pipeline benchmark in one respect. */
  enum WorkloadVariant {
    PLAIN(SourceTableType.ORDERS),
    WIDE_ROWS(SourceTableType.WIDE),
    UUID_KEYS(SourceTableType.UUID_KEY),
    LARGE_VALUES(SourceTableType.LARGE),
    HOT_KEYS(SourceTableType.ORDERS),
    MANY_TABLES(SourceTableType.ORDERS),
    MANY_PARTITIONS(SourceTableType.ORDERS),
    MANY_PARTITIONS_LINGERING(SourceTableType.ORDERS),
    STOCK_CONVERTER(SourceTableType.ORDERS),
    HISTORY(SourceTableType.ORDERS),
    STREAM_TABLE(SourceTableType.ORDERS);

    final SourceTableType tableType;

    WorkloadVariant(SourceTableType tableType) {
      this.tableType = tableType;
    }
  }

  @Option(
      names = "--only",
      split = ",",
      description = "Run only these variants: ${COMPLETION-CANDIDATES}.")
  private Set<WorkloadVariant> variants = EnumSet.allOf(WorkloadVariant.class);

  @Option(
      names = "--without-kafka",
      description = "Run the pipeline in one process, as `shoveler run` does.")
  private boolean withoutKafka;

  @Option(
      names = "--jfr",
      description = "Write a JFR recording of the worker's last backlog to this file.")
  private @Nullable Path recording;

  @Override
  protected double measureRatio() {
    List<BenchmarkSinkType> sinkTypes = List.of(BenchmarkSinkType.POSTGRES, BenchmarkSinkType.LAKE);
    try (LocalStack stack = EndToEndBenchmark.startStack(Benchmark::startPostgres)) {
      for (BenchmarkSinkType sinkType : sinkTypes) {
        try (BenchmarkPipeline pipeline = startPipeline(stack, sinkType, WorkloadVariant.PLAIN)) {
          pipeline.measureCatchUpRate(scaleCount(30 * TRANSACTIONS), Supplier::get);
        }
      }
      double lowestRatio = Double.MAX_VALUE;
      for (WorkloadVariant variant : variants) {
        for (BenchmarkSinkType sinkType : sinkTypes) {
          lowestRatio = Math.min(lowestRatio, measureScalingRatio(stack, sinkType, variant));
        }
      }
      return lowestRatio;
    }
  }

  private double measureScalingRatio(
      LocalStack stack, BenchmarkSinkType sinkType, WorkloadVariant variant) {
    try (BenchmarkPipeline pipeline = startPipeline(stack, sinkType, variant)) {
      int transactionCount = scaleCount(TRANSACTIONS / variant.tableType.changeCountDivisor);
      double smallBacklogRate = pipeline.measureCatchUpRate(transactionCount, Supplier::get);
      double largeBacklogRate =
          pipeline.measureCatchUpRate(
              10 * transactionCount,
              catchUp -> WorkerProfiler.runWithRecording(stack.connect(), recording, catchUp));
      printLine(
          "%-25s %-21s %,7.0f changes/s, and %,7.0f with a 10x backlog",
          variant, sinkType.title, smallBacklogRate, largeBacklogRate);
      return largeBacklogRate / smallBacklogRate;
    }
  }

  private BenchmarkPipeline startPipeline(
      LocalStack stack, BenchmarkSinkType sinkType, WorkloadVariant variant) {
    BenchmarkPipeline pipeline =
        new BenchmarkPipeline(
            stack, sinkType, variant.tableType, variant == WorkloadVariant.MANY_TABLES ? 100 : 1);
    switch (variant) {
      case PLAIN, WIDE_ROWS, UUID_KEYS, LARGE_VALUES, MANY_TABLES -> {}
      case HOT_KEYS -> pipeline.workload.restrictUpdatesToKeysBelow(10);
      case MANY_PARTITIONS, MANY_PARTITIONS_LINGERING -> {
        if (variant == WorkloadVariant.MANY_PARTITIONS_LINGERING) {
          pipeline.sourceOverrides.put("producer.override.linger.ms", "50");
        }
        pipeline.partitionCount = 32;
        pipeline.sinkOverrides.put("tasks.max", "4");
      }
      case STOCK_CONVERTER ->
          List.of(pipeline.sourceOverrides, pipeline.sinkOverrides)
              .forEach(BenchmarkPipeline::useKafkaJsonConverter);
      case HISTORY -> pipeline.sinkOverrides.put("history.tables", "orders");
      case STREAM_TABLE ->
          pipeline.sinkOverrides.put(
              "stream.table.totals.query",
              "SELECT customer_id, count(*), sum(amount), max(created_at) FROM orders GROUP BY 1");
    }
    if (withoutKafka) {
      pipeline.startWithoutKafka();
    } else {
      pipeline.startOnConnect();
    }
    pipeline.awaitLastChange();
    return pipeline;
  }
}
