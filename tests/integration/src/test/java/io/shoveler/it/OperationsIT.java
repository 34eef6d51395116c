package io.shoveler.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.shoveler.cli.config.ExampleConfigs;
import io.shoveler.cli.pipeline.ConnectorResolver;
import io.shoveler.core.Position;
import io.shoveler.core.TableName;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.engine.apply.LockedTable;
import io.shoveler.engine.state.MirroredTableState;
import io.shoveler.engine.state.TableStateStore;
import io.shoveler.engine.target.MirrorRow;
import io.shoveler.engine.target.Target;
import io.shoveler.sink.SinkComponentFactory;
import io.shoveler.stack.Poller;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the operational CLI commands against connectors that run on a worker. */
final class OperationsIT {
  private static final String AGGREGATE_QUERY = "SELECT sum(n) AS total FROM t";

  private static final String TARGET_OBJECTS_QUERY =
      """
      SELECT name FROM (SELECT nspname FROM pg_namespace UNION SELECT relname FROM pg_class
        UNION SELECT proname FROM pg_proc UNION SELECT 'shoveler ' || tgname FROM pg_trigger WHERE NOT tgisinternal) o(name)
      WHERE name ~ 'shoveler'\
      """;

  private static final String SOURCE_OBJECTS_QUERY =
      "SELECT FROM pg_publication UNION ALL SELECT FROM pg_replication_slots WHERE database = current_database()";

  private static String[] withHeartbeatTopic(PipelineFixture pipeline, String... extraSettings) {
    return Stream.concat(
            Stream.of(
                "topics.regex", pipeline.name + "\\..*|__debezium-heartbeat\\." + pipeline.name),
            Stream.of(extraSettings))
        .toArray(String[]::new);
  }

  @Test
  void checksReadOnlyAndKeepsTablesOnTeardown() {
    try (PipelineFixture pipeline = new PipelineFixture()) {
      pipeline.executeOnSource(
          "CREATE TABLE t (id int PRIMARY KEY, n numeric(8,2), j jsonb); INSERT INTO t VALUES (1, 2, '{}')");
      String[] settings = {
        "stream.table.totals.query",
        AGGREGATE_QUERY,
        "stream.table.twice.query",
        "SELECT 2 * total AS n FROM totals"
      };
      for (TargetType targetType : pipeline.getTargetTypes()) {
        try (CliDriver cli = CliDriver.of(pipeline, targetType, settings)) {
          assertThat(cli.runExpectingSuccess("check"))
              .contains("public.t -> public.t (new", "also reads topic __debezium-heartbeat.")
              .containsPattern(targetType == TargetType.LAKE ? "n +decimal\\(8,2\\)" : "j +jsonb");
        }
        assertThat(pipeline.getTarget(targetType).queryPostgres(TARGET_OBJECTS_QUERY)).isEmpty();
        try (CliDriver cli =
            CliDriver.of(pipeline, targetType, "histroy.tables", "t", "task.max", "2")) {
          CliResult checkResult = cli.runCommand("check");
          assertThat(checkResult.exitCode()).isEqualTo(1);
          assertThat(checkResult.errors())
              .contains("Did you mean history.tables?", "Did you mean tasks.max?");
        }
      }
      assertThat(
              SharedStack.getConnectClient()
                  .validateConfig(
                      pipeline.buildSourceSettings("name", "x", "table.inlcude.list", "t")))
          .hasEntrySatisfying(
              "table.inlcude.list",
              errors -> assertThat(errors.getFirst()).endsWith("table.include.list?"));
      assertThat(pipeline.source.hasRows(SOURCE_OBJECTS_QUERY)).isFalse();

      pipeline.startSource().startSinks(settings).awaitTablesEqual("t");
      for (TargetType targetType : pipeline.getTargetTypes()) {
        Map<String, String> secondSinkSettings = buildSecondSinkSettings(pipeline, targetType);
        pipeline
            .startConnector(secondSinkSettings.get("name"), secondSinkSettings)
            .waitUntilAsserted(() ->
                assertThat(pipeline.getTarget(targetType).queryPostgres("SELECT id FROM twin.t"))
                    .containsExactly("1"));
        SharedStack.getConnectClient().stopConnector(secondSinkSettings.get("name"));
        pipeline.waitUntilAsserted(() ->
            assertThat(
                    pipeline
                        .getTarget(targetType)
                        .queryPostgres("SELECT status FROM shoveler.stream_tables"))
                .containsExactly("ACTIVE", "ACTIVE"));
        SharedStack.getConnectClient().stopConnector(pipeline.getSinkName(targetType));
      }
      SharedStack.getConnectClient().stopConnector(pipeline.getSourceName());
      for (TargetType targetType : pipeline.getTargetTypes()) {
        try (CliDriver cli = CliDriver.of(pipeline, targetType, settings);
            CliDriver secondSinkCli =
                new CliDriver(Map.of(), buildSecondSinkSettings(pipeline, targetType));
            PostgresConnection target = pipeline.getTarget(targetType).openConnection()) {
          assertThat(cli.getStatus().get("tables"))
              .map(table -> table.get("table").asText())
              .containsExactly("public.t");
          target.executeVerbatim(cli.runExpectingSuccess("teardown", "--only", "target"));
          assertThat(
                  pipeline
                      .getTarget(targetType)
                      .queryPostgres(
                          "SELECT table_schema FROM shoveler.tables UNION SELECT connector FROM shoveler.offsets"))
              .containsExactlyInAnyOrder("twin", pipeline.getSinkName(targetType) + "-twin");
          target.executeVerbatim(
              CliResult.runInProcess("teardown", secondSinkCli.sinkFile.toString()).output());
          pipeline.waitUntilAsserted(() ->
              pipeline.executeOnSource(cli.runExpectingSuccess("teardown", "--only", "source")));
          target.execute("UPDATE totals SET total = 7");
        }
        assertThat(pipeline.getTarget(targetType).queryPostgres(TARGET_OBJECTS_QUERY)).isEmpty();
        assertThat(pipeline.getTarget(targetType).queryPostgres("SELECT n FROM twice"))
            .containsExactly("4.00");
      }
      assertThat(pipeline.source.hasRows(SOURCE_OBJECTS_QUERY)).isFalse();
      pipeline.awaitTablesEqual("t");
    }
  }

  /**
   * Returns the settings of a second Postgres sink that writes the same topics to the database of
   * the {@code sharedTargetType} sink.
   */
  private static Map<String, String> buildSecondSinkSettings(
      PipelineFixture pipeline, TargetType sharedTargetType) {
    return pipeline.buildSinkSettings(
        TargetType.POSTGRES,
        "name",
        pipeline.getSinkName(sharedTargetType) + "-twin",
        "tasks.max",
        "1",
        "connection.url",
        pipeline.getTarget(sharedTargetType).url,
        "table.name.format",
        "twin.${table}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          check    | source | connector.class    | io.shoveler.source.DuckLakeSourceConnector | this argument requires io.shoveler.source.PostgresSourceConnector
          run      | source | connector.class    | io.debezium.connector.postgresql.PostgresConnector | this argument requires io.shoveler.source.PostgresSourceConnector
          teardown | source | topic.prefix       | '' | source: topic.prefix:
          verify   | source | table.include.list | (  | source: table.include.list:
          status   | sink   | topics.regex       | (  | "topics.regex" is not a regular expression
          """)
  void reportsInvalidSettingWithoutStackTrace(
      String command, String file, String key, String value, String message) {
    Map<String, Map<String, String>> files = new HashMap<>();
    files.put("source", ExampleConfigs.createSourceConfig(SharedStack.getPostgres(), "postgres"));
    files.put(
        "sink",
        ExampleConfigs.createPostgresSinkConfig(SharedStack.getPostgres().getJdbcUrl("postgres")));
    files.get(file).put(key, value);
    try (CliDriver cli = new CliDriver(files.get("source"), files.get("sink"))) {
      assertThat(cli.runCommand(command).errors()).startsWith("shoveler: ").contains(message);
    }
  }

  @Test
  void verifiesAndRepairsUnderLoad() {
    try (PipelineFixture pipeline = new PipelineFixture()) {
      String[] settings = {
        "history.tables",
        "t,bag,soft",
        "table.soft.delete-mode",
        "soft",
        "stream.table.totals.query",
        AGGREGATE_QUERY
      };
      pipeline
          .executeOnSource(
              "CREATE TABLE t (id int PRIMARY KEY, n int, note text); CREATE TABLE bag (n int); ALTER TABLE bag REPLICA IDENTITY FULL",
              "INSERT INTO t SELECT i, i, 'row' FROM generate_series(1, 3000) i; INSERT INTO bag SELECT i / 2 FROM generate_series(2, 301) i",
              "CREATE TABLE soft (id int PRIMARY KEY); INSERT INTO soft VALUES (1), (2), (3), (4)")
          .startSource()
          .startSinks(settings)
          .awaitTablesEqual("t", "bag");
      pipeline.awaitRows("SELECT count(*) FROM public.soft", "4");
      pipeline
          .executeOnSource("DELETE FROM soft WHERE id = 4")
          .awaitRows("SELECT count(_deleted_at) FROM public.soft", "1");
      try (LoadGenerator load =
          new LoadGenerator(
              pipeline, 7, 2, Duration.ofMillis(50), OperationsIT::generateRandomDml)) {
        for (TargetType targetType : pipeline.getTargetTypes()) {
          try (CliDriver cli = CliDriver.of(pipeline, targetType, settings)) {
            load.awaitTransactions(10);

            corruptTargetRows(pipeline.getTarget(targetType));

            String output = cli.runExpectingSuccess("verify", "--repair");
            assertThat(
                    output
                        .lines()
                        .filter(line -> line.startsWith(" "))
                        .map(line -> line.strip().replaceAll(" +", " ")))
                .containsExactlyInAnyOrder(
                    "differs id=1 n, note",
                    "missing id=2",
                    "extra id=-3",
                    "missing n=1",
                    "missing n=1",
                    "missing n=2",
                    "missing n=2",
                    "extra n=-2",
                    "extra n=-2",
                    "differs id=1 _deleted_at",
                    "missing id=2",
                    "extra id=-2",
                    "extra id=4");

            assertThat(output)
                .contains("1 missing, 1 extra, 1 differs; repaired", "No differences.");
          }
        }
      }
      pipeline.awaitTablesEqual("t", "bag");
      for (String table : List.of("t", "bag")) {
        String aggregateQuery = "SELECT count(*) || '|' || sum(n) FROM " + table;
        pipeline.awaitRows(
            "SELECT count(*), sum(n) FROM public." + table + "_history WHERE _is_current",
            pipeline.source.queryFirst(aggregateQuery, row -> row.getString(1)).orElseThrow());
      }
      pipeline.awaitRows("SELECT count(*) FROM public.t_history WHERE id IN (1, 2)", "2");
      pipeline.awaitRows(
          "SELECT id, (_deleted_at IS NOT NULL)::int FROM public.soft WHERE id > 0 OR _deleted_at IS NULL ORDER BY id",
          "1|0",
          "2|0",
          "3|0",
          "4|1");
      pipeline.awaitRows(
          "SELECT id, _is_current::int FROM public.soft_history ORDER BY id",
          "1|1",
          "2|1",
          "3|1",
          "4|0");
      awaitAggregates(pipeline);
    }
  }

  /**
   * Returns a random change that does not touch the rows that {@link #corruptTargetRows} corrupts.
   */
  private static String generateRandomDml(Random random) {
    int id = 10 + random.nextInt(3000);
    return switch (random.nextInt(5)) {
      case 0 -> "DELETE FROM t WHERE id BETWEEN %d AND %d".formatted(id, id + 5);
      case 1 ->
          "INSERT INTO t SELECT i, 1, 'new' FROM generate_series(%d, %d) i ON CONFLICT DO NOTHING"
              .formatted(id, id + 20);
      case 2 -> "UPDATE t SET id = id + 5000 WHERE id = " + id;
      case 3 ->
          "DELETE FROM bag WHERE n = %d; INSERT INTO bag VALUES (%d), (%d)"
              .formatted(10 + id % 50, 10 + id % 49, 10 + id % 49);
      default -> "UPDATE t SET n = n + 1 WHERE id BETWEEN %d AND %d".formatted(id, id + 30);
    };
  }

  /**
   * Modifies mirror rows without updating history or stream tables, as an external writer would.
   */
  private static void corruptTargetRows(TargetDatabase target) {
    Map<String, String> settings = target.buildSinkSettings(Map.of("name", "tamperer"));
    SinkComponentFactory sink = ConnectorResolver.createSinkComponents(settings);
    try (Target tables = sink.createTarget();
        PostgresConnection database = target.openConnection()) {
      for (MirroredTableState state : new TableStateStore(tables).listTables(database)) {
        try (var lockedTable =
            new LockedTable(sink.getEngineSettings().database(), tables, state)) {
          lockedTable.runInTransaction((_, context) -> {
            List<MirrorRow> rows = new ArrayList<>();
            context.table().scanRowsBelow(Position.MAX, rows::add);
            List<MirrorRow> rowsWithValueOne =
                rows.stream().filter(row -> row.values()[0].equals(1L)).toList();
            List<MirrorRow> rowsWithValueTwo =
                rows.stream().filter(row -> row.values()[0].equals(2L)).toList();
            if (context.mirrorSchema().deletedAtColumn() != null) {
              MirrorRow softDeletedRow =
                  rows.stream().filter(row -> row.values()[1] != null).findAny().orElseThrow();
              List<MirrorRow> corruptedRows =
                  List.of(
                      rowsWithValueOne.getFirst().withValue(1, 0L),
                      rowsWithValueTwo.getFirst().withValue(0, -2L),
                      softDeletedRow.withValue(1, null));
              context
                  .table()
                  .writeRows(
                      corruptedRows,
                      List.of(),
                      List.of(
                          rowsWithValueOne.getFirst(),
                          rowsWithValueTwo.getFirst(),
                          softDeletedRow));
            } else if (context.layout().keyIndexes().isEmpty()) {
              context
                  .table()
                  .writeRows(
                      List.of(),
                      rowsWithValueTwo.stream().map(row -> row.withValue(0, -2L)).toList(),
                      rowsWithValueOne);
            } else {
              Object[] values = {-3L, 5L, "alien"};
              MirrorRow extraRow =
                  new MirrorRow(
                      context.mirrorSchema().computeRowId(values),
                      rowsWithValueOne.getFirst().position(),
                      0,
                      values);
              context
                  .table()
                  .writeRows(
                      List.of(extraRow),
                      List.of(rowsWithValueOne.getFirst().withValue(1, 99L).withValue(2, null)),
                      rowsWithValueTwo);
            }
            return true;
          });
        }
      }
    }
  }

  private static void awaitAggregates(PipelineFixture pipeline) {
    String total =
        pipeline.source.queryFirst(AGGREGATE_QUERY, row -> row.getString(1)).orElseThrow();
    for (TargetType targetType : pipeline.getTargetTypes()) {
      pipeline.waitUntilAsserted(() ->
          assertThat(pipeline.getTarget(targetType).queryPostgres("SELECT total FROM totals"))
              .containsExactly(total));
    }
  }

  @Test
  void keepsTableReadableDuringResync() {
    try (PipelineFixture pipeline = new PipelineFixture()) {
      String[] settings = {"history.tables", "t", "stream.table.totals.query", AGGREGATE_QUERY};
      pipeline
          .executeOnSource(
              "CREATE TABLE t (id int PRIMARY KEY, n int, note text); CREATE TABLE bag (n int); ALTER TABLE bag REPLICA IDENTITY FULL",
              "INSERT INTO t SELECT i, i, 'row' FROM generate_series(1, 500) i; INSERT INTO bag VALUES (1), (2)")
          .startSource("incremental.snapshot.chunk.size", "50")
          .startSinks(settings)
          .awaitTablesEqual("t", "bag");
      awaitAggregates(pipeline);
      for (TargetType targetType : pipeline.getTargetTypes()) {
        TargetDatabase target = pipeline.getTarget(targetType);
        corruptTargetRows(target);
        try (CliDriver cli = CliDriver.of(pipeline, targetType, settings)) {
          assertThat(cli.runCommand("resync", "tt").errors()).contains("Did you mean t?");
          CompletableFuture<String> resyncFuture =
              CompletableFuture.supplyAsync(() -> cli.runExpectingSuccess("resync", "t"));
          pipeline
              .getPoller()
              .waitUntil(
                  "the resync",
                  () -> {
                    assertThat(
                            Integer.parseInt(
                                target.queryRows("SELECT count(*) FROM public.t").getFirst()))
                        .isBetween(500, 501);
                    return resyncFuture.isDone();
                  });
          assertThat(resyncFuture.join())
              .contains("Snapshot of public.t is complete.", "public.totals was recomputed");
          CliResult verifyResult = cli.runCommand("verify");
          assertThat(verifyResult.exitCode()).isEqualTo(1);
          assertThat(verifyResult.output())
              .contains("public.t: 500 rows, equal", "public.bag: 2 rows, 2 missing, 1 extra");
        }
      }
      pipeline.awaitRows(
          "SELECT count(*), count(*) FILTER (WHERE _is_current) FROM public.t_history", "500|500");
      awaitAggregates(pipeline);
    }
  }

  @Test
  void parksOnlyFailedTableAndReportsState() {
    try (PipelineFixture pipeline = new PipelineFixture();
        PostgresConnection target = pipeline.getTarget(TargetType.POSTGRES).openConnection()) {
      String[] settings = withHeartbeatTopic(pipeline, "park.tables", "t", "tasks.max", "1");
      String sink = pipeline.getSinkName(TargetType.POSTGRES);
      pipeline
          .executeOnSource(
              "CREATE TABLE t (id int PRIMARY KEY, n int); CREATE TABLE busy (id int PRIMARY KEY); CREATE TABLE idle (id int PRIMARY KEY)",
              "INSERT INTO t VALUES (1, 1); INSERT INTO idle VALUES (1)")
          .startSource("heartbeat.interval.ms", "200", "topic.creation.default.partitions", "1")
          .startConnector(sink, pipeline.buildSinkSettings(TargetType.POSTGRES, settings))
          .awaitRows(
              TargetType.POSTGRES, "SELECT count(complete_through) FROM shoveler.tables", "3");
      target.execute("ALTER TABLE t ADD CONSTRAINT small CHECK (n < 10)");
      pipeline.executeOnSource("INSERT INTO t VALUES (2, 2), (3, 30), (4, 4)");
      pipeline.awaitRows(
          TargetType.POSTGRES,
          "SELECT table_name FROM shoveler.tables WHERE state = 'parked'",
          "t");

      // Records that the source produced before its restart still count toward complete_through.
      SharedStack.getConnectClient().stopConnector(pipeline.getSourceName());
      SharedStack.getConnectClient().resumeConnector(pipeline.getSourceName());
      SharedStack.getConnectClient().restartConnector(sink);
      pipeline.executeOnSource("INSERT INTO busy VALUES (1)");
      String now =
          pipeline.source.queryFirst("SELECT now()::text", row -> row.getString(1)).orElseThrow();
      pipeline.awaitRows(
          TargetType.POSTGRES,
          "SELECT table_name, state, complete_through > '"
              + now
              + "' FROM shoveler.tables ORDER BY 1",
          "busy|streaming|t",
          "idle|streaming|t",
          "t|parked|f");
      assertThat(
              pipeline.queryTarget(
                  TargetType.POSTGRES, "SELECT max(id) FROM t UNION ALL SELECT id FROM busy"))
          .containsExactly("2", "1");

      try (CliDriver cli = CliDriver.of(pipeline, TargetType.POSTGRES, settings);
          CliDriver.CliProcess watchProcess = cli.startStatusWatch()) {
        assertThat(cli.getStatus().at("/stops/0/table").asText()).isEqualTo("public.t");
        assertThat(watchProcess.awaitLogMessage("public.t is parked.").readLog())
            .contains(": active, retaining ", "offset 2");
        assertThat(cli.runCommand("verify").output())
            .contains("public.t: not compared", "public.busy: 1 rows, equal");

        cli.runExpectingSuccess("resume", "t", "--skip");
        pipeline.awaitRows(TargetType.POSTGRES, "SELECT id FROM t ORDER BY id", "1", "2", "4");
        pipeline.executeOnSource("INSERT INTO t VALUES (5, 50)");
        pipeline.awaitRows(TargetType.POSTGRES, "SELECT last_offset FROM shoveler.stops", "4");
        target.execute("ALTER TABLE t DROP CONSTRAINT small");
        cli.runExpectingSuccess("resume");
        assertThat(cli.runExpectingSuccess("verify", "--repair"))
            .containsPattern("missing +id=3\n");
        assertThat(cli.runCommand("resume").errors()).contains("no table that is parked");
        pipeline.waitUntilAsserted(
            () -> assertThat(watchProcess.readLog()).containsPattern("public.t +streaming"));
      }
      pipeline.awaitTablesEqual(TargetType.POSTGRES, new TableName("public", "t"));
    }
  }

  @Test
  void reportsOversizedRecordAndRecovers() throws IOException {
    try (PipelineFixture pipeline = new PipelineFixture()) {
      String maxRequestSizeKey = "producer.override.max.request.size";
      pipeline
          .executeOnSource(
              "CREATE TABLE t (id int PRIMARY KEY, doc text); INSERT INTO t VALUES (1, 'small')")
          .startSource(maxRequestSizeKey, "1048576")
          .startSinks()
          .awaitTablesEqual("t")
          .executeOnSource("INSERT INTO t VALUES (42, repeat('hush', 500000)), (43, 'later')");
      String[] expectedFragments = {
        "public.t with key (id=42)", "column is \"doc\"", maxRequestSizeKey, "max.message.bytes"
      };
      assertThat(SharedStack.getConnectClient().awaitFailure(pipeline.getSourceName()))
          .contains(expectedFragments)
          .doesNotContain("hush");

      // Without the setting, only the producer knows its limit.
      SharedStack.getConnectClient()
          .putConfig(pipeline.getSourceName(), pipeline.buildSourceSettings());
      Poller.DEFAULT.waitUntil(
          "the producer to reject the record",
          () -> SharedStack.getConnectClient().getStatus(pipeline.getSourceName()).formatTraces(),
          trace -> trace.contains("RecordTooLargeException"));
      assertThat(
              Files.readString(SharedStack.getWorker().getLogFile())
                  .lines()
                  .filter(line -> line.contains("this is the cause")))
          .anySatisfy(line -> assertThat(line).contains(expectedFragments));

      SharedStack.getConnectClient()
          .putConfig(
              pipeline.getSourceName(), pipeline.buildSourceSettings(maxRequestSizeKey, "4300000"));
      SharedStack.getConnectClient().awaitRecovery(pipeline.getSourceName());
      pipeline.awaitTablesEqual("t");
    }
  }
}
