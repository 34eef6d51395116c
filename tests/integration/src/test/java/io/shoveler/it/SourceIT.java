package io.shoveler.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shoveler.core.Position;
import io.shoveler.core.db.DatabaseException;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.stack.ConnectClient;
import io.shoveler.stack.LocalPostgres;
import io.shoveler.stack.Poller;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Tests the Postgres source's config validation, column masking, replication slot handling and
 * epochs.
 */
final class SourceIT {
  private final ConnectClient connect = SharedStack.getConnectClient();

  private static List<Position> readPositions(String topic) {
    return TestTopicReader.readJsonValues(topic).stream()
        .map(value -> Position.parse(value.at("/payload/source/position").asText()))
        .toList();
  }

  @Test
  void suggestsSqlFixForEachValidationError() {
    try (PipelineFixture pipeline = new PipelineFixture()) {
      pipeline.executeOnSource(
          "CREATE ROLE reader LOGIN; CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE loose (n int); INSERT INTO t VALUES (1); INSERT INTO loose VALUES (1)");
      Map<String, String> settings =
          pipeline.buildSourceSettings("name", pipeline.getSourceName(), "database.user", "reader");

      Map<String, List<String>> validationErrors = connect.validateConfig(settings);
      assertThat(validationErrors).containsOnlyKeys("database.user", "table.include.list");
      assertThat(validationErrors.get("table.include.list"))
          .singleElement()
          .asString()
          .endsWith("ALTER TABLE \"public\".\"loose\" REPLICA IDENTITY FULL;");
      assertThat(
              connect.validateConfig(
                  PipelineFixture.withOverrides(
                      settings,
                      "publication.autocreate.mode",
                      "all_tables",
                      "table.include.list",
                      "public.t")))
          .containsKey("publication.autocreate.mode");
      for (; !validationErrors.isEmpty(); validationErrors = connect.validateConfig(settings)) {
        pipeline.executeOnSource(
            validationErrors
                .values()
                .iterator()
                .next()
                .getFirst()
                .replaceFirst(".*[Rr]un[a-z ]*: ", ""));
      }
      pipeline
          .startConnector(pipeline.getSourceName(), settings)
          .startSinks()
          .awaitTablesEqual("t", "loose")
          .executeOnSource("UPDATE loose SET n = 2")
          .awaitTablesEqual("loose");

      assertThat(
              connect
                  .validateConfig(
                      PipelineFixture.withOverrides(settings, "database.dbname", "postgres"))
                  .get("slot.name"))
          .singleElement()
          .asString()
          .contains("pg_drop_replication_slot");
      assertThat(
              connect.validateConfig(
                  PipelineFixture.withOverrides(settings, "database.dbname", "nowhere")))
          .containsOnlyKeys("database.dbname");
      assertThat(
              connect.validateConfig(
                  PipelineFixture.withOverrides(settings, "plugin.name", "decoderbufs")))
          .containsOnlyKeys("plugin.name");
      assertThat(
              connect.validateConfig(
                  PipelineFixture.withOverrides(settings, "table.include.list", "(")))
          .containsOnlyKeys("table.include.list");
    }
    try (LocalPostgres server = LocalPostgres.start(Map.of("wal_level", "replica"));
        PipelineFixture pipeline = new PipelineFixture(server)) {
      assertThat(
              connect
                  .validateConfig(pipeline.buildSourceSettings("name", "x"))
                  .get("database.hostname"))
          .singleElement()
          .asString()
          .contains("ALTER SYSTEM SET wal_level = logical");
    }
  }

  @Test
  void hidesMaskedAndExcludedValues() throws IOException {
    try (PipelineFixture pipeline = new PipelineFixture()) {
      pipeline.executeOnSource(
          "CREATE TABLE t (id int PRIMARY KEY, dropped text, starred text, hashed text, pin bigint, cut text); ALTER TABLE t REPLICA IDENTITY FULL",
          "CREATE TABLE by_secret (hashed text PRIMARY KEY); ALTER TABLE by_secret REPLICA IDENTITY FULL",
          "INSERT INTO t VALUES (1, 'hush1', 'hush2', 'hush3', 9876543210987, 'ab-hush4'); INSERT INTO by_secret SELECT 'hush' || generate_series(1, 9)");
      pipeline
          .startSource(
              "column.exclude.list",
              "public.t.dropped,public.t.late_dropped",
              "column.mask.with.3.chars",
              "public.t.(starred|pin|late_starred)",
              "column.mask.hash.v2.SHA-256.with.salt.pepper",
              "public.*.hashed",
              "column.truncate.to.2.chars",
              "public.t.(cut|starred)",
              "incremental.snapshot.chunk.size",
              "2")
          .startSinks("history.tables", ".*")
          .awaitRows("SELECT id FROM public.t", "1");
      pipeline
          .executeOnSource(
              "INSERT INTO t VALUES (2, 'hush5', 'hush6', 'hush7', 9876543210987, 'cd-hush8')",
              "UPDATE t SET id = 3 WHERE id = 1",
              "ALTER TABLE t ADD late_dropped text DEFAULT 'hush9', ADD late_starred text DEFAULT 'hush10'",
              "DELETE FROM t WHERE id = 2",
              "DELETE FROM by_secret WHERE hashed > 'hush2'")
          .awaitRows(
              "SELECT id, starred, length(hashed), pin, cut, late_starred FROM public.t",
              "3|***|64|***|ab|***");
      pipeline.awaitRows("SELECT count(*) FROM public.by_secret", "2");

      List<String> exposedOutputs =
          new ArrayList<>(List.of(Files.readString(SharedStack.getWorker().getLogFile())));
      for (String table : List.of("t", "by_secret")) {
        TestTopicReader.readRecords(pipeline.getTopicName(table))
            .forEach(record -> {
              Stream.of(record.key(), record.value())
                  .filter(Objects::nonNull)
                  .forEach(bytes -> exposedOutputs.add(new String(bytes, UTF_8)));
              record
                  .headers()
                  .forEach(header -> exposedOutputs.add(new String(header.value(), UTF_8)));
            });
        pipeline
            .getTargetTypes()
            .forEach(targetType ->
                exposedOutputs.addAll(
                    pipeline.queryTarget(
                        targetType, "SELECT * FROM public." + table + "_history")));
      }
      assertThat(exposedOutputs)
          .noneMatch(text -> text.contains("hush") || text.contains("9876543210987"));
    }
  }

  @Test
  void advancesSlotWhileCapturedTablesAreIdle() {
    try (PipelineFixture pipeline = new PipelineFixture();
        PostgresConnection otherDatabase =
            PipelineFixture.openConnection(SharedStack.getPostgres().createDatabase())) {
      pipeline
          .executeOnSource("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)")
          .startSource("table.include.list", "public.t", "heartbeat.interval.ms", "300")
          .startSinks()
          .awaitTablesEqual("t");
      TargetDatabase lake = pipeline.getTarget(TargetType.LAKE);
      List<String> snapshots = lake.queryPostgres("SELECT max(snapshot_id) FROM ducklake_snapshot");
      for (PostgresConnection database : List.of(pipeline.source, otherDatabase)) {
        database.execute(
            "CREATE TABLE other AS SELECT repeat(md5(n::text), 30) FROM generate_series(1, 200000) n");
        String writtenLsn =
            database
                .queryFirst("SELECT pg_current_wal_lsn()::text", row -> row.getString(1))
                .orElseThrow();
        pipeline.waitUntilAsserted(() ->
            assertThat(
                    pipeline.source.hasRows(
                        "SELECT FROM pg_replication_slots WHERE database = current_database() AND confirmed_flush_lsn >= ?::pg_lsn",
                        writtenLsn))
                .isTrue());
        database.execute("DROP TABLE other");
      }
      assertThat(lake.queryPostgres("SELECT max(snapshot_id) FROM ducklake_snapshot"))
          .isEqualTo(snapshots);
    }
  }

  @Test
  void purgesRowsAfterSlotLossAndKeepsEpochOnReset() {
    try (PipelineFixture pipeline = new PipelineFixture()) {
      pipeline
          .executeOnSource(
              "CREATE TABLE t (id int PRIMARY KEY, v int); CREATE TABLE bag (n int); ALTER TABLE bag REPLICA IDENTITY FULL; CREATE TABLE emptied (id int PRIMARY KEY)",
              "INSERT INTO t SELECT generate_series(1, 100); INSERT INTO bag VALUES (1), (1), (1), (2); INSERT INTO emptied VALUES (1)")
          .startSource("incremental.snapshot.chunk.size", "10")
          .startSinks("history.tables", "t,bag")
          .awaitTablesEqual("t", "bag", "emptied");

      connect.stopConnector(pipeline.getSourceName());
      Poller.DEFAULT.retryAction(
          () ->
              pipeline.executeOnSource(
                  "SELECT pg_drop_replication_slot('shoveler_" + pipeline.name + "')"),
          DatabaseException.class::isInstance);
      pipeline.executeOnSource(
          "DELETE FROM t WHERE id % 10 = 0; UPDATE t SET v = 1 WHERE id = 1; DELETE FROM bag WHERE ctid = '(0,1)'; DELETE FROM emptied");
      connect.resumeConnector(pipeline.getSourceName());
      pipeline.awaitTablesEqual("t", "bag", "emptied");
      pipeline.awaitRows(
          "SELECT count(*), count(*) FILTER (WHERE _is_current) FROM public.t_history", "101|90");
      pipeline.awaitRows(
          "SELECT count(*), count(*) FILTER (WHERE _is_current) FROM public.bag_history", "4|3");

      connect.stopConnector(pipeline.getSourceName());
      connect.resetOffsets(pipeline.getSourceName());
      pipeline.executeOnSource("UPDATE t SET v = 2 WHERE id = 2");
      connect.resumeConnector(pipeline.getSourceName());
      pipeline.awaitTablesEqual("t");
      assertThat(readPositions(pipeline.getTopicName("t")).stream().map(Position::epoch).distinct())
          .hasSize(1);
    }
  }

  @Test
  void startsNewEpochOnClusterWithLowerLsns() {
    // The source switches to the older cluster, so the epoch increase cannot come from the initdb
    // time.
    try (LocalPostgres olderServer = LocalPostgres.start();
        LocalPostgres newerServer = LocalPostgres.start();
        PipelineFixture pipeline = new PipelineFixture(newerServer);
        PostgresConnection restoredDatabase =
            PipelineFixture.openConnection(olderServer.createDatabase(pipeline.name))) {
      pipeline
          .executeOnSource(
              "SELECT pg_switch_wal()",
              "CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t VALUES (1, 'a'), (2, 'gone')")
          .startSource()
          .startSinks()
          .awaitTablesEqual("t");
      pipeline.waitUntilAsserted(() ->
          assertThat(connect.getOffsets(pipeline.getSourceName()).toString()).contains("epoch"));

      restoredDatabase.executeVerbatim(
          "CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t VALUES (1, 'b')");
      pipeline
          .startSource("database.port", Integer.toString(olderServer.getPort()))
          .awaitRows("SELECT id, v FROM public.t", "1|b");

      connect.stopConnector(pipeline.getSourceName());
      connect.resetOffsets(pipeline.getSourceName());
      connect.resumeConnector(pipeline.getSourceName());
      restoredDatabase.execute("UPDATE t SET v = 'c'");
      pipeline.awaitRows("SELECT id, v FROM public.t", "1|c");
    }
  }

  @Test
  void flagsLargeTableForManualResync() {
    try (PipelineFixture pipeline = new PipelineFixture()) {
      pipeline
          .executeOnSource(
              "CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE signals (id text PRIMARY KEY, type text, data text); INSERT INTO t SELECT generate_series(1, 20)")
          .startSource("snapshot.auto.max.bytes", "1", "signal.data.collection", "public.signals")
          .startSinks()
          .awaitTablesEqual("t")
          .executeOnSource("ALTER TABLE t ADD r float8 DEFAULT random()");
      pipeline.awaitRows(
          TargetType.POSTGRES,
          "SELECT state, reason FROM shoveler.tables",
          "needs resync|column \"r\" was added with values that are not in the WAL");

      pipeline
          .executeOnSource(
              "INSERT INTO signals VALUES ('1', 'execute-snapshot', '{\"data-collections\": [\"public.t\"]}')")
          .awaitTablesEqual("t");
      pipeline.awaitRows(TargetType.POSTGRES, "SELECT state FROM shoveler.tables", "streaming");
    }
  }

  @Test
  void includesOpenTransactionInAddedTableSnapshot() {
    try (PipelineFixture pipeline = new PipelineFixture();
        PostgresConnection longTransaction = pipeline.openSource()) {
      pipeline
          .executeOnSource(
              "CREATE TABLE a (id int PRIMARY KEY); CREATE TABLE b (id int PRIMARY KEY); INSERT INTO b VALUES (1)")
          .startSource("table.include.list", "public.a")
          .startSinks()
          .awaitTablesEqual("a");
      longTransaction.executeVerbatim("BEGIN; INSERT INTO b VALUES (2)");
      pipeline.startSource("table.include.list", "public.a,public.b");
      pipeline.waitUntilAsserted(() ->
          assertThat(
                  pipeline.source.hasRows(
                      "SELECT FROM pg_publication_tables WHERE tablename = 'b'"))
              .isTrue());
      pipeline.executeOnSource("INSERT INTO a VALUES (1)").awaitTablesEqual("a");
      longTransaction.execute("COMMIT");
      pipeline.awaitTablesEqual("b");
    }
  }

  @Test
  void supportsDebeziumJdbcSink() {
    try (PipelineFixture pipeline = new PipelineFixture()) {
      pipeline
          .executeOnSource(
              "CREATE TABLE t (id int PRIMARY KEY, n numeric(10,2), at timestamptz); CREATE TABLE empty (id int PRIMARY KEY); INSERT INTO t SELECT n, n / 4.0, now() FROM generate_series(1, 5) n")
          .startSource()
          .startConnector(
              pipeline.name + "-jdbc",
              PipelineFixture.withOverrides(
                  pipeline.buildSinkSettings(TargetType.POSTGRES),
                  "connector.class",
                  "io.debezium.connector.jdbc.JdbcSinkConnector",
                  "key.converter",
                  PipelineFixture.KAFKA_JSON_CONVERTER,
                  "value.converter",
                  PipelineFixture.KAFKA_JSON_CONVERTER,
                  "connection.password",
                  "unused",
                  "tasks.max",
                  "1",
                  "insert.mode",
                  "upsert",
                  "primary.key.mode",
                  "record_key",
                  "delete.enabled",
                  "true",
                  "schema.evolution",
                  "basic",
                  "collection.name.format",
                  "${source.table}"));
      pipeline.awaitRows(TargetType.POSTGRES, "SELECT count(*) FROM t", "5");
      pipeline.executeOnSource(
          "DELETE FROM t WHERE id > 2",
          "UPDATE t SET id = 9 WHERE id = 2",
          "SELECT pg_logical_emit_message(true, 'shoveler.copy', '*')",
          "INSERT INTO t VALUES (10, 1)");
      pipeline.awaitRows(
          TargetType.POSTGRES, "SELECT id, n FROM t ORDER BY id", "1|0.25", "9|0.50", "10|1.00");
    }
  }

  /**
   * Some inserts commit between the first chunk's MVCC snapshot and its WAL marker, with keys below
   * the chunk's last key.
   */
  @Test
  void keepsRowsInsertedAtSnapshotStart() {
    try (PipelineFixture pipeline = new PipelineFixture()) {
      pipeline.executeOnSource(
          "CREATE TABLE t (id int PRIMARY KEY); CREATE SEQUENCE ids; INSERT INTO t VALUES (0)");
      try (LoadGenerator load =
          new LoadGenerator(
              pipeline,
              1,
              2,
              Duration.ofMillis(1),
              _ -> "INSERT INTO t VALUES (-nextval('ids'))")) {
        load.awaitTransactions(10);
        pipeline.startSinks().startSource().awaitRows("SELECT id FROM public.t WHERE id = 0", "0");
      }
      pipeline.awaitTablesEqual("t");
    }
  }
}
