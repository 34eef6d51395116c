package io.shoveler.benchmarks;

import java.util.Locale;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/**
 * The entry point of the benchmarks. A new benchmark extends {@link Benchmark} and is listed here.
 */
@Command(
    name = "benchmarks/run",
    mixinStandardHelpOptions = true,
    showDefaultValues = true,
    scope = ScopeType.INHERIT,
    subcommands = {
      ConverterBenchmark.class,
      LakeCommitBenchmark.class,
      LakeFeedBenchmark.class,
      LakeReadBenchmark.class,
      LakeScaleBenchmark.class,
      LakeUpsertBenchmark.class,
      LatencyBenchmark.class,
      PipelineBenchmark.class,
      RowIdBenchmark.class,
      WorkloadVariantsBenchmark.class,
      SinkBenchmark.LakeSinkBenchmark.class,
      SinkBenchmark.PostgresSinkBenchmark.class,
      SnapshotBenchmark.class,
      StreamLatencyBenchmark.class,
      StreamTpchBenchmark.class,
    })
public final class Benchmarks {
  private Benchmarks() {}

  public static void main(String[] arguments) {
    Locale.setDefault(Locale.ROOT);
    System.exit(
        new CommandLine(new Benchmarks())
            .setCaseInsensitiveEnumValuesAllowed(true)
            .execute(arguments));
  }
}
