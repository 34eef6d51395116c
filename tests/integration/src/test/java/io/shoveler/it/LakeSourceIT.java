package io.shoveler.it;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.shoveler.core.Json;
import io.shoveler.stack.ProjectPaths;
import io.shoveler.stack.oracle.DuckDbClient;
import io.shoveler.stack.oracle.ReferenceDuckDb;
import io.shoveler.stack.oracle.RequiresOracle;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests that the lake source and the Postgres sink replicate a lake that DuckDB writes. */
@RequiresOracle
class LakeSourceIT {
  private static final String SOURCE_CONNECTOR_CLASS = "io.shoveler.source.DuckLakeSourceConnector";

  @TempDir Path dataDirectory;

  private PipelineFixture pipeline;
  private String catalogUrl;
  private DuckDbClient duckDb;

  @BeforeEach
  void setUp() {
    catalogUrl = SharedStack.getPostgres().createDatabase();
    duckDb = ReferenceDuckDb.attachLake(catalogUrl, dataDirectory);
    pipeline = new PipelineFixture();
  }

  @AfterEach
  void tearDown() {
    if (pipeline != null) {
      duckDb.close();
      pipeline.close();
    }
  }

  @Test
  void replicatesLakeToPostgres() {
    duckDb.executeStatements(
        "CREATE TABLE orders AS SELECT i AS id, 'note ' || i AS note, (i / 4)::decimal(9, 2) AS amount FROM range(2000) r (i)",
        "CREATE TABLE tags (tag varchar, n utinyint)",
        "INSERT INTO tags VALUES ('a', 200), ('a', 200), (NULL, NULL)",
        """
        CREATE TABLE odd AS SELECT 18446744073709551615::ubigint AS u, '-0'::double AS z, 'infinity'::timestamptz AS t,
          '0044-03-15 (BC)'::date AS d, '14 months 3 days 4.5 seconds'::interval AS i, ['a,b', NULL] AS l, {'x': 1} AS s\
        """);
    pipeline.startConnector(
        pipeline.getSourceName(), buildSourceSettings("table.orders.id-columns", "id"));
    pipeline.startConnector(
        pipeline.getSinkName(TargetType.POSTGRES),
        pipeline.buildSinkSettings(
            TargetType.POSTGRES, "topics.regex", pipeline.name + "\\.main\\..*", "tasks.max", "1"));
    awaitTableEqual("orders", "id, note, amount");
    awaitTableEqual("tags", "tag, n");
    pipeline.awaitRows(
        TargetType.POSTGRES,
        "SELECT ROW(u, z, t, d, i, l, s)::text FROM main.odd",
        "(18446744073709551615,-0,infinity,\"0044-03-15 BC\",\"1 year 2 mons 3 days 00:00:04.5\",\"{\"\"a,b\"\",NULL}\",\"{'x': 1}\")");

    duckDb.executeStatements(
        "UPDATE orders SET note = 'changed' WHERE id = 7",
        "UPDATE orders SET id = 1999 - id WHERE id % 50 IN (0, 49)",
        "DELETE FROM orders WHERE id % 3 = 0",
        "DELETE FROM tags WHERE rowid = 0",
        "ALTER TABLE tags ADD COLUMN weight decimal DEFAULT 1.0",
        "ALTER TABLE orders RENAME note TO remark",
        "INSERT INTO orders VALUES (-1, 'inlined', NULL)",
        "CALL ducklake_flush_inlined_data('lake')",
        "CALL ducklake_rewrite_data_files('lake', delete_threshold => 0.1)");
    awaitTableEqual("orders", "id, remark, amount");
    awaitTableEqual("tags", "tag, n, weight");
    JsonNode update =
        TestTopicReader.readJsonValues(pipeline.name + ".main.orders").stream()
            .map(value -> value.get("payload"))
            .filter(event -> event.at("/after/note").asText().equals("changed"))
            .findFirst()
            .orElseThrow();
    assertThat(
            Stream.of("/op", "/before/note", "/source/connector")
                .map(path -> update.at(path).asText()))
        .containsExactly("u", "note 7", "ducklake");

    SharedStack.getConnectClient().stopConnector(pipeline.getSourceName());
    duckDb.executeStatements(
        "DELETE FROM orders WHERE id > 1000",
        "CREATE OR REPLACE TABLE tags AS SELECT 'new' AS tag",
        "CALL ducklake_expire_snapshots('lake', older_than => now())",
        "CALL ducklake_cleanup_old_files('lake', cleanup_all => true)");
    SharedStack.getConnectClient().resumeConnector(pipeline.getSourceName());
    awaitTableEqual("orders", "id, remark, amount");
    awaitTableEqual("tags", "tag");
  }

  @Test
  void reportsInvalidSettingOnItsKey() {
    duckDb.executeStatements("CREATE TABLE t (id int)");
    assertThat(SharedStack.getConnectClient().validateConfig(buildSourceSettings())).isEmpty();
    for (List<String> invalidCase :
        List.of(
            List.of("table.t.id-columns", "key", "no column \"key\""),
            List.of("table.u.id-columns", "id", "No captured table"),
            List.of("ducklake.metadata.schema", "elsewhere", "no lake"),
            List.of("ducklake.data.path", "/elsewhere", "keeps its files in"),
            List.of("column.exclude.list", "main.t.id", "no setting"),
            List.of("table.include.list", "(", "regular expression"),
            List.of("topic.prefix", "a b", "invalid format"),
            List.of(
                "connection.url",
                SharedStack.getPostgres().getJdbcUrl("absent"),
                "does not exist"))) {
      Map<String, List<String>> validationErrors =
          SharedStack.getConnectClient()
              .validateConfig(buildSourceSettings(invalidCase.get(0), invalidCase.get(1)));
      assertThat(validationErrors).containsOnlyKeys(invalidCase.get(0));
      assertThat(validationErrors.toString()).contains(invalidCase.get(2));
    }
  }

  private Map<String, String> buildSourceSettings(String... overrides) {
    Map<String, String> example = new HashMap<>();
    try {
      Json.deserialize(
              Files.readString(ProjectPaths.getConfigExample("lake-source.json")), JsonNode.class)
          .get("config")
          .forEachEntry((key, value) -> example.put(key, value.asText()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    assertThat(example).containsEntry("connector.class", SOURCE_CONNECTOR_CLASS);
    example.remove("connection.password");
    return PipelineFixture.withOverrides(
        PipelineFixture.withOverrides(
            example,
            "name",
            pipeline.getSourceName(),
            "connection.url",
            catalogUrl,
            "topic.prefix",
            pipeline.name,
            "topic.creation.default.partitions",
            "3",
            "topic.creation.default.replication.factor",
            "1"),
        overrides);
  }

  private void awaitTableEqual(String table, String columns) {
    String query = "SELECT " + columns + " FROM main." + table;
    List<String> expected =
        duckDb.queryRows(query).stream()
            .map(row -> row.stream().map(String::valueOf).collect(joining("|")))
            .sorted()
            .toList();
    pipeline.waitUntilAsserted(() ->
        assertThat(pipeline.queryTarget(TargetType.POSTGRES, query).stream().sorted())
            .isEqualTo(expected));
  }
}
