package io.shoveler.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.shoveler.core.TableName;
import io.shoveler.stack.Poller;
import io.shoveler.stack.TempDirectory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tests {@code shoveler run}, which replicates without Kafka. */
final class RunIT {
  private static final String BALANCE_QUERY =
      "SELECT (SELECT sum(n) FROM public.a) + (SELECT sum(n) FROM public.b) + (SELECT coalesce(sum(n), 0) FROM public.bag)";

  /**
   * Returns a transaction that keeps the sum over the three tables at zero. Some transactions are
   * much larger than a batch.
   */
  private static String generateTransferSql(Random random) {
    int rowCount = random.nextInt(10) == 0 ? 1000 : 1;
    return "UPDATE a SET n = n + 2 WHERE id <= %1$d; UPDATE b SET n = n - 1 WHERE id <= %1$d; INSERT INTO bag VALUES (-%1$d)"
        .formatted(rowCount);
  }

  @ParameterizedTest
  @EnumSource
  void keepsTransactionsAtomicAcrossFailover(TargetType targetType) {
    PrometheusExporter exporter = new PrometheusExporter();
    try (PipelineFixture pipeline = new PipelineFixture();
        CliDriver cli =
            new CliDriver(
                pipeline.buildSourceSettings(
                    "max.batch.size", "100", "heartbeat.interval.ms", "500"),
                pipeline.buildSinkSettings(
                    targetType,
                    "batch.max.records",
                    "200",
                    "history.tables",
                    "a",
                    "stream.table.total.query",
                    "SELECT count(*) FROM idle"))) {
      TargetDatabase target = pipeline.getTarget(targetType);
      pipeline.executeOnSource(
          "CREATE TABLE a (id int PRIMARY KEY, n int); CREATE TABLE b (id int PRIMARY KEY, n int); CREATE TABLE bag (n int); ALTER TABLE bag REPLICA IDENTITY FULL",
          "INSERT INTO a SELECT generate_series(1, 1000), 0; INSERT INTO b SELECT generate_series(1, 1000), 0",
          "CREATE TABLE idle (id int PRIMARY KEY); INSERT INTO idle VALUES (1), (2), (3)");
      try (CliDriver.CliProcess activeProcess = cli.startRunCommand().awaitStart();
          CliDriver.CliProcess standbyProcess = cli.startRunCommand(exporter.getJvmOption())) {
        cli.runExpectingSuccess("verify");
        standbyProcess.awaitLogMessage("Standing by");
        try (LoadGenerator _ =
            new LoadGenerator(pipeline, 3, 1, Duration.ofMillis(30), RunIT::generateTransferSql)) {
          monitorBalance(pipeline, target, standbyProcess.getPoller());
          assertThat(standbyProcess.readLog()).doesNotContain("WARN", "Running ");
          activeProcess.close();
          monitorBalance(pipeline, target, standbyProcess.getPoller());
          target.queryPostgres(
              "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname IN (current_database()) AND pid <> pg_backend_pid() AND query ~ 'shoveler\\.|COMMIT'");
          monitorBalance(pipeline, target, standbyProcess.getPoller());
        }
        // The schema changes occur late in a transaction that exceeds the batch limit.
        pipeline.executeOnSource(
            "UPDATE a SET n = n + 1; ALTER TABLE b ADD note text DEFAULT 'x'; UPDATE b SET n = n - 1; CREATE TABLE late (id int PRIMARY KEY); INSERT INTO late VALUES (1)");
        pipeline.waitUntilAsserted(() -> {
          assertZeroBalance(target);
          assertThat(target.queryRows("SELECT id FROM public.late")).containsExactly("1");
        });
        assertThat(cli.runExpectingSuccess("verify")).contains("public.bag", "public.late");
        Stream.of("a", "b", "bag")
            .forEach(
                table -> pipeline.awaitTablesEqual(targetType, new TableName("public", table)));
        assertThat(target.queryRows("SELECT count(*) FROM public.a_history WHERE id = 1"))
            .containsExactly(
                pipeline
                    .source
                    .queryFirst("SELECT count(*) + 2 FROM bag", row -> row.getString(1))
                    .orElseThrow());
        if (targetType == TargetType.LAKE) {
          // Only a lake target exports every metric.
          pipeline.waitUntilAsserted(() ->
              exporter.assertMetricsDocumented(
                  "shoveler_table_changes_total{connector=\"sink\",table=\"public.idle\"} 3.0",
                  "shoveler_table_inlined_rows{connector=\"sink\",table=\"public.idle\"} 3.0",
                  "shoveler_slot_active{connector=\"source\"} 1.0"));
        }
        standbyProcess.process.destroy();
        assertThat(standbyProcess.process.onExit().join().exitValue()).isEqualTo(143);
        assertThat(standbyProcess.readLog())
            .doesNotContain("\tat ", "Starting snapshot of table public.a");
      }
    }
  }

  /** Checks the target's balance continuously until 10 more transactions have been applied. */
  private static void monitorBalance(
      PipelineFixture pipeline, TargetDatabase target, Poller poller) {
    long expectedCount =
        10
            + pipeline
                .source
                .queryFirst("SELECT count(*) FROM bag", row -> row.getLong(1))
                .orElseThrow();
    poller.waitUntil(
        "more transactions",
        () -> {
          assertZeroBalance(target);
          return Long.parseLong(target.queryRows("SELECT count(*) FROM public.bag").getFirst());
        },
        count -> count >= expectedCount);
  }

  private static void assertZeroBalance(TargetDatabase target) {
    List<String> balance = target.queryRows(BALANCE_QUERY);
    if (!balance.equals(List.of("0"))) {
      throw new IllegalStateException(
          "Part of a transaction was visible: the balance is " + balance);
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void retriesUnusableTempDirectoryAndLeaksNoLibrary() throws IOException {
    try (PipelineFixture pipeline = new PipelineFixture();
        TempDirectory tempDirectory = TempDirectory.create("temporary");
        CliDriver cli =
            CliDriver.of(
                pipeline,
                TargetType.LAKE,
                "ducklake.scratch.folder",
                tempDirectory.path().toString())) {
      Path jvmTempPath = Files.createFile(tempDirectory.path().resolve("tmp"));
      pipeline.executeOnSource("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)");
      try (CliDriver.CliProcess runProcess =
          cli.startRunCommand("-Djava.io.tmpdir=" + jvmTempPath)) {
        runProcess.awaitLogMessage("DuckDB is unpacked there");
        Files.delete(jvmTempPath);
        pipeline.awaitTablesEqual(TargetType.LAKE, new TableName("public", "t"));
      }
      assertThat(jvmTempPath).isDirectoryNotContaining("glob:**libduckdb*");
    }
  }

  @Test
  void appliesTransformsAndStopsAtInvalidChange() {
    try (PipelineFixture pipeline = new PipelineFixture();
        CliDriver cli =
            new CliDriver(
                pipeline.buildSourceSettings(
                    "transforms", "route",
                    "transforms.route.type", "org.apache.kafka.connect.transforms.RegexRouter",
                    "transforms.route.regex", ".*\\.public\\.(.*)",
                    "transforms.route.replacement", pipeline.name + ".$1"),
                pipeline.buildSinkSettings(
                    TargetType.POSTGRES,
                    "table.name.format",
                    "${topic}",
                    "table.t.column-types",
                    "n:smallint, doc:jsonb",
                    "transforms",
                    "drop",
                    "transforms.drop.type",
                    "Filter",
                    "transforms.drop.predicate",
                    "private",
                    "predicates",
                    "private",
                    "predicates.private.type",
                    "TopicNameMatches",
                    "predicates.private.pattern",
                    ".*secrets"))) {
      pipeline.executeOnSource(
          "CREATE TABLE t (id int PRIMARY KEY, n int, doc text); CREATE TABLE secrets (id int PRIMARY KEY)",
          "INSERT INTO t VALUES (1, 1, '{\"b\":1,   \"a\":2}'); INSERT INTO secrets VALUES (1)");
      try (CliDriver.CliProcess runProcess = cli.startRunCommand().awaitStart()) {
        assertThat(cli.runExpectingSuccess("verify"))
            .contains("public.t: 1 rows, equal")
            .doesNotContain("secrets");
        pipeline.executeOnSource(
            "INSERT INTO t VALUES (2, 2)", "INSERT INTO t VALUES (3, 3), (4, 987654)");
        assertThat(runProcess.process.onExit().join().exitValue()).isEqualTo(1);
        assertThat(runProcess.readLog())
            .contains(pipeline.name + ".t", "column \"n\"", "column-types")
            .doesNotContain("987654", "\tat ");
      }
      assertThat(
              pipeline.queryTarget(
                  TargetType.POSTGRES, "SELECT id FROM \"" + pipeline.name + ".t\" ORDER BY id"))
          .containsExactly("1", "2");
    }
  }
}
