package io.shoveler.ducklake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.shoveler.core.Json;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.TableName;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.catalog.DuckLakeCatalog;
import io.shoveler.ducklake.feed.ChangeFeed;
import io.shoveler.ducklake.feed.FeedOffset;
import io.shoveler.ducklake.feed.SnapshotLog;
import io.shoveler.ducklake.parquet.DuckDbSession;
import io.shoveler.ducklake.parquet.EmbeddedDuckDb;
import io.shoveler.ducklake.settings.LakeSettings;
import io.shoveler.ducklake.store.LocalFileStore;
import io.shoveler.stack.JdbcSession;
import io.shoveler.stack.oracle.DuckDbClient;
import io.shoveler.stack.oracle.DuckLakeSql;
import io.shoveler.stack.oracle.ReferenceDuckDb;
import io.shoveler.stack.oracle.RequiresOracle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests Shoveler's scan and catalog against a lake that DuckDB wrote. */
class ReferenceLakeTest {
  private static final Path FIXTURE_DIRECTORY =
      Path.of("src/test/resources/reference-lake").toAbsolutePath();
  private static final LakeSettings SETTINGS = LakeSettings.of("public", null);

  private static DatabaseSettings catalog;
  @AutoClose private static Connection embeddedConnection;

  @BeforeAll
  static void loadFixture() throws Exception {
    embeddedConnection = DriverManager.getConnection("jdbc:duckdb:");
    catalog = LakeTestServers.createDatabase();
    try (PostgresConnection database = catalog.connect()) {
      database.executeVerbatim(
          Files.readString(FIXTURE_DIRECTORY.resolve("catalog.sql"))
              .replace("@DATA_PATH@", FIXTURE_DIRECTORY + "/data/"));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3, 100})
  void matchesDifferencesBetweenSnapshots(int stride) throws Exception {
    Map<Long, List<JsonNode>> entriesByTable =
        readJsonLines("index.jsonl").stream()
            .collect(Collectors.groupingBy(entry -> entry.get("table_id").asLong()));
    assertThat(entriesByTable).hasSize(7);
    try (ChangeFeed feed = ChangeFeed.open(catalog, SETTINGS);
        PostgresConnection database = catalog.connect()) {
      SnapshotLog log = feed.readSnapshotLog(0);
      long snapshotTimeMicros =
          database
              .queryFirst(
                  "SELECT extract(epoch FROM min(snapshot_time)) * 1000000 FROM ducklake_snapshot",
                  row -> row.getLong(1))
              .orElseThrow();
      for (List<JsonNode> entries : entriesByTable.values()) {
        FeedReplica replica =
            new FeedReplica(
                feed,
                entries.getFirst().get("table_id").asLong(),
                new FeedOffset(0, snapshotTimeMicros, 0, 0, false, false));
        for (List<JsonNode> step : Lists.partition(entries, stride)) {
          JsonNode entry = Iterables.getLast(step);
          long snapshotId = entry.get("snapshot_id").asLong();
          replica.advanceTo(log, snapshotId);
          replica.assertRowsEqual(
              readExpectedRows(entry), entry.get("table") + " at " + snapshotId);
        }
      }
    }
  }

  @Test
  void reportsQueryFailureAfterFirstRows(@TempDir Path tempDirectory) {
    String query =
        "SELECT CASE WHEN i = 4000000 THEN error('damaged') ELSE i END FROM range(5000000) r (i)";
    try (EmbeddedDuckDb duckDb = new EmbeddedDuckDb(tempDirectory, SETTINGS.resources());
        DuckDbSession session = duckDb.openSession(new LocalFileStore())) {
      assertThatThrownBy(() -> session.queryRows(query, _ -> {}))
          .isInstanceOf(ShovelerException.class);
      assertThatThrownBy(() -> session.queryChunks(query, _ -> {}))
          .isInstanceOf(ShovelerException.class);
      List<Long> rows = new ArrayList<>();
      session.queryRows("SELECT 7", row -> rows.add(row.getLong(1)));
      assertThat(rows).containsExactly(7L);
    }
  }

  /** Returns the expected rows of {@code entry}, each as its row id followed by its values. */
  private static List<List<String>> readExpectedRows(JsonNode entry) throws IOException {
    return readJsonLines(entry.get("file").asText() + ".rows.jsonl").stream()
        .filter(line -> line.get("snapshot_id").equals(entry.get("snapshot_id")))
        .map(line ->
            Stream.concat(
                    Stream.of(line.get("rowid").asText()),
                    line.get("row")
                        .propertyStream()
                        .map(cell ->
                            reformatNestedValue(
                                cell.getValue().textValue(),
                                entry.get("columns").get(cell.getKey()).asText())))
                .toList())
        .toList();
  }

  /**
   * Returns the embedded DuckDB's text for a value that DuckDB 1.5 formatted as {@code text}. Since
   * 2.0, DuckDB quotes a string that contains a backslash inside a list, struct or map.
   */
  private static String reformatNestedValue(String text, String type) {
    if (text == null || !text.contains("\\") || !type.matches("(STRUCT|MAP)\\(.*|.*\\[]")) {
      return text;
    }
    return new JdbcSession(embeddedConnection)
        .queryLines("SELECT '%s'::%s::varchar".formatted(text.replace("'", "''"), type))
        .getFirst();
  }

  @Test
  void matchesDuckDbForEveryTableAndSnapshot() throws Exception {
    List<JsonNode> index = readJsonLines("index.jsonl");
    assertThat(index).hasSizeGreaterThan(50);
    // The feed stays open so that the readers below share one DuckDB instance.
    ChangeFeed sharedFeed = ChangeFeed.open(catalog, SETTINGS);
    try (sharedFeed) {
      for (JsonNode entry : index) {
        long snapshotId = entry.get("snapshot_id").asLong();
        TableName table = new TableName(entry.get("schema").asText(), entry.get("table").asText());
        List<List<String>> expected =
            Lists.transform(readExpectedRows(entry), row -> row.subList(1, row.size()));
        try (LakeReader reader = LakeReader.open(catalog, SETTINGS, snapshotId, table::equals)) {
          assertThat(
                  new JdbcSession(reader.getConnection())
                      .queryRows("SELECT COLUMNS(*)::varchar FROM " + table.toSql()))
              .as("%s at %s", table, snapshotId)
              .containsExactlyInAnyOrderElementsOf(expected);
          assertThat(
                  new JdbcSession(reader.getConnection())
                      .queryRows(
                          "SELECT column_name, column_type FROM (DESCRIBE " + table.toSql() + ")"))
              .isEqualTo(
                  entry
                      .get("columns")
                      .propertyStream()
                      .map(column -> List.of(column.getKey(), column.getValue().asText()))
                      .toList());
        }
      }
    }
  }

  @Test
  void createsCatalogWithSameSchemaAsDuckDb(@TempDir Path tempDirectory) {
    String columnsSql =
        """
        SELECT concat_ws(' ', table_name, column_name, data_type, is_nullable) FROM information_schema.columns
        WHERE table_schema = ? AND table_name ~ '^ducklake_' AND table_name !~ '\\d$' ORDER BY table_name, ordinal_position\
        """;
    try (PostgresConnection database = catalog.connect()) {
      DuckLakeCatalog.openForWriting(
          database, LakeSettings.of("our \"new\" lake.$$", tempDirectory.toString()));
      assertThat(database.queryRows(columnsSql, row -> row.getString(1), "our \"new\" lake.$$"))
          .isNotEmpty()
          .isEqualTo(database.queryRows(columnsSql, row -> row.getString(1), "public"));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "version,1.1-dev1,format 1.1-dev1",
    "version,1.1,'format 1.1, but Shoveler supports only 1.0'",
    "encrypted,true,is encrypted",
    "write_deletion_vectors,true,deletion vectors",
    "shoveler_format,2,newer Shoveler"
  })
  void rejectsUnsupportedLake(
      String key, String value, String expectedMessage, @TempDir Path tempDirectory) {
    LakeSettings settings = LakeSettings.of(key + value, tempDirectory.toString());
    try (PostgresConnection database = catalog.connect()) {
      DuckLakeCatalog createdCatalog = DuckLakeCatalog.openForWriting(database, settings);
      database.execute(
          createdCatalog.qualifySql("DELETE FROM lake.ducklake_metadata WHERE key = ?"), key);
      database.execute(
          createdCatalog.qualifySql("INSERT INTO lake.ducklake_metadata VALUES (?, ?)"),
          key,
          value);
      assertThatThrownBy(() -> DuckLakeCatalog.openForWriting(database, settings))
          .hasMessageContaining(expectedMessage);
    }
  }

  @RequiresOracle
  @Test
  void rejectsNewerFormatCreatedByDuckDb(@TempDir Path tempDirectory) {
    DatabaseSettings newerCatalog = LakeTestServers.createDatabase();
    try (DuckDbClient duckDb = ReferenceDuckDb.attachLake(newerCatalog.url(), tempDirectory)) {
      assumeFalse(duckDb.queryMajorVersion() < 2, "DuckDB 1.x cannot write format 1.1");
    }
    try (DuckDbClient duckDb =
        ReferenceDuckDb.attachLake(
            newerCatalog.url(),
            "newer",
            DuckLakeSql.buildDataPathOption(tempDirectory),
            "DUCKLAKE_VERSION '1.1'")) {
      duckDb.executeStatements("CREATE TABLE t AS SELECT 1 AS n");
    }
    LakeSettings settings = LakeSettings.of("newer", null);
    String expectedMessage = "has DuckLake format 1.1, but Shoveler supports only 1.0";
    try (PostgresConnection database = newerCatalog.connect()) {
      assertThatThrownBy(() -> DuckLakeCatalog.openForWriting(database, settings))
          .hasMessageContainingAll("newer", expectedMessage);
    }
    assertThatThrownBy(() -> LakeReader.open(newerCatalog, settings))
        .hasMessageContaining(expectedMessage);
    assertThatThrownBy(() -> ChangeFeed.open(newerCatalog, settings))
        .hasMessageContaining(expectedMessage);
  }

  private static List<JsonNode> readJsonLines(String fileName) throws IOException {
    return Files.readAllLines(FIXTURE_DIRECTORY.resolve("expected").resolve(fileName)).stream()
        .map(line -> Json.deserialize(line, JsonNode.class))
        .toList();
  }
}
