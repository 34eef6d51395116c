package io.shoveler.cli.demo;

import com.google.common.base.Ticker;
import io.shoveler.cli.config.SinkLakeFactory;
import io.shoveler.core.Json;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.LakeReader;
import io.shoveler.ducklake.LakeTableStatus;
import io.shoveler.stack.LocalStack;
import io.shoveler.stack.ProjectPaths;
import io.shoveler.stack.RowDigest;
import io.shoveler.stack.ShutdownRegistry;
import io.shoveler.stack.TempDirectory;
import io.shoveler.stack.WorkerOptions;
import io.shoveler.stack.oracle.DuckLakeSql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code shoveler demo}: runs a complete pipeline on local servers and verifies its targets. */
@Command(
    name = "demo",
    description =
        "Starts Postgres, Kafka and Connect, and mirrors a live marketplace into a lake and Postgres.")
public final class DemoCommand implements Callable<Integer> {
  private static final Duration REPORT_INTERVAL = Duration.ofSeconds(1);

  @Option(
      names = "--seconds",
      description = "Duration of the marketplace workload in seconds (default: ${DEFAULT-VALUE}).")
  private int seconds = 15;

  @Option(
      names = "--keep",
      description = "Afterwards, keep the servers and the workload running until Ctrl-C.")
  private boolean keepRunning;

  private final Ticker ticker = Ticker.systemTicker();

  @Override
  public Integer call() throws IOException {
    System.out.println("Starting Postgres, Kafka and a Connect worker ...");
    TempDirectory tempDirectory = TempDirectory.create("demo");
    ShutdownRegistry.registerResource(tempDirectory);
    // The workload is light, so the optimizing JIT compiler would only slow down startup.
    WorkerOptions workerOptions =
        WorkerOptions.DEFAULT
            .withPlugin(ProjectPaths.getPluginArchive())
            .withJvmOption("-XX:TieredStopAtLevel=1");
    try (var stack = LocalStack.start(workerOptions);
        var workload =
            new MarketplaceWorkload(
                DemoPipeline.openDatabase(
                    stack.postgres().createDatabase(MarketplaceWorkload.DATABASE)),
                ticker,
                InstantSource.system())) {
      DemoPipeline pipeline = DemoPipeline.of(stack, tempDirectory.path().resolve("lake"));
      for (Map<String, String> config : pipeline.getConnectorConfigs()) {
        System.out.printf(
            "POST config-examples/%s.json to %s%n",
            DemoPipeline.getConnectorName(config), stack.connect().getUri());
        pipeline.connectors().createConnector(DemoPipeline.getConnectorName(config), config);
      }
      printLiveMetrics(workload, pipeline);
      verifyTargets(workload, pipeline);
      printQueryExamples(pipeline, tempDirectory.path());
      if (keepRunning) {
        System.out.printf(
            "%nThe workload is still running. The worker's log is %s. Ctrl-C stops the servers and deletes their data.%n",
            stack.connect().getLogFile());
        runWorkloadUntilStopped(workload);
      } else {
        System.out.printf(
            "%nThe servers stop now. To try these commands, run ./shoveler demo --keep%n");
      }
    }
    return 0;
  }

  private void printLiveMetrics(MarketplaceWorkload workload, DemoPipeline pipeline) {
    try (var postgresMonitor =
            new TargetMonitor(
                DemoPipeline.openDatabase(
                    DemoPipeline.getConnectionUrl(pipeline.postgresSinkConfig())),
                ticker);
        var lakeMonitor =
            new TargetMonitor(
                DemoPipeline.openDatabase(DemoPipeline.getConnectionUrl(pipeline.lakeSinkConfig())),
                ticker)) {
      int tableCount = MarketplaceWorkload.QUERIES_BY_TABLE.size();
      pipeline.waitUntil(
          "the initial snapshot",
          () ->
              postgresMonitor.isSnapshotComplete(tableCount)
                  && lakeMonitor.isSnapshotComplete(tableCount));
      postgresMonitor.sampleChangeRate();
      lakeMonitor.sampleChangeRate();
      System.out.printf("%n%6s  %-21s  %s%n", "", "Postgres", "DuckLake");
      System.out.printf(
          "%6s  %8s %12s  %8s %12s %13s %14s%n",
          "second", "lag", "changes/s", "lag", "changes/s", "inlined rows", "Parquet files");
      for (int second = 1; second <= seconds; second++) {
        workload.runTransactions(REPORT_INTERVAL);
        System.out.printf(
            "%6d  %,5d ms %,12.0f  %,5d ms %,12.0f %,13d %,14d%n",
            second,
            postgresMonitor.queryLagMillis(workload.getLastCommitTime()),
            postgresMonitor.sampleChangeRate(),
            lakeMonitor.queryLagMillis(workload.getLastCommitTime()),
            lakeMonitor.sampleChangeRate(),
            lakeMonitor.sumLakeMetric(LakeTableStatus::inlinedRowCount),
            lakeMonitor.sumLakeMetric(LakeTableStatus::fileCount));
        pipeline.connectors().requireNotFailed();
      }
    }
  }

  private static void verifyTargets(MarketplaceWorkload workload, DemoPipeline pipeline) {
    System.out.println();
    try (PostgresConnection postgresTarget =
        DemoPipeline.openDatabase(DemoPipeline.getConnectionUrl(pipeline.postgresSinkConfig()))) {
      MarketplaceWorkload.QUERIES_BY_TABLE.forEach((table, query) -> {
        RowDigest sourceDigest = workload.computeDigest(query);
        pipeline.waitUntil(
            "Postgres to equal the source in " + table,
            () -> RowDigest.of(postgresTarget.getJdbcConnection(), query).equals(sourceDigest));
        pipeline.waitUntil(
            "the lake to equal the source in " + table,
            () -> computeLakeDigest(pipeline, query).equals(sourceDigest));
        System.out.printf(
            "%s: all %,d rows are equal in the source, Postgres and DuckLake%n",
            table, sourceDigest.rowCount());
      });
      RowDigest gpusInUseDigest = workload.computeDigest(MarketplaceWorkload.GPUS_IN_USE_SQL);
      pipeline.waitUntil(
          "the stream table to equal its query",
          () ->
              RowDigest.of(
                      postgresTarget.getJdbcConnection(),
                      "SELECT gpu, gpus, per_hour FROM gpus_in_use")
                  .equals(gpusInUseDigest));
      System.out.println("gpus_in_use, a stream table in Postgres, equals its query on the source");
      System.out.printf(
          "rentals_history in Postgres holds %,d versions%n",
          postgresTarget
              .queryFirst("SELECT count(*) FROM rentals_history", row -> row.getLong(1))
              .orElseThrow());
    }
  }

  private static RowDigest computeLakeDigest(DemoPipeline pipeline, String query) {
    try (LakeReader lakeReader = SinkLakeFactory.of(pipeline.lakeSinkConfig()).openReader()) {
      return RowDigest.of(lakeReader.getConnection(), query);
    }
  }

  private static void printQueryExamples(DemoPipeline pipeline, Path tempDirectory)
      throws IOException {
    Path sinkFile =
        Files.writeString(
            tempDirectory.resolve("lake-sink.json"), Json.serialize(pipeline.lakeSinkConfig()));
    System.out.printf(
        """

        Query the lake:
          ./shoveler sql '%s' 'SELECT status, count(*) FROM rentals GROUP BY 1'
        Or from DuckDB:
          %s;
          SELECT * FROM lake.public.rentals LIMIT 10;
        """,
        sinkFile,
        DuckLakeSql.buildAttachSql(
            DemoPipeline.getConnectionUrl(pipeline.lakeSinkConfig()), "public", "READ_ONLY"));
  }

  private static void runWorkloadUntilStopped(MarketplaceWorkload workload) {
    while (true) {
      workload.runTransactions(REPORT_INTERVAL);
    }
  }
}
