package io.shoveler.streams.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shoveler.core.TableName;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.Lake;
import io.shoveler.ducklake.settings.LakeSettings;
import io.shoveler.engine.state.StateSchema;
import io.shoveler.engine.target.ducklake.LakeTarget;
import io.shoveler.stack.JdbcSession;
import io.shoveler.stack.LocalPostgres;
import io.shoveler.stack.oracle.DuckDbClient;
import io.shoveler.stack.oracle.ReferenceDuckDb;
import io.shoveler.stack.oracle.RequiresOracle;
import io.shoveler.streams.StreamDefinition;
import io.shoveler.streams.StreamTableManager;
import io.shoveler.streams.compiler.RefreshMode;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests stream tables over lake tables that only DuckDB writes. */
@RequiresOracle
class ChangeFeedFollowerTest {
  private static final String PER_CATEGORY_QUERY =
      """
      SELECT c.category_id, c.category_name, count(e.event_id) AS events, sum(e.amount)::numeric(20, 2) AS amount
      FROM categories c LEFT JOIN raw_events e USING (category_id) GROUP BY 1, 2\
      """;

  private static LocalPostgres postgres;

  @TempDir Path dataDirectory;

  private DatabaseSettings catalog;
  private PostgresConnection database;
  private DuckDbClient duckDb;
  private MirrorInputProvider inputs;
  private StreamTableManager streams;

  @BeforeAll
  static void startPostgres() {
    postgres = LocalPostgres.start(Map.of("fsync", "off"));
  }

  @BeforeEach
  void setUp() {
    catalog = new DatabaseSettings(postgres.createDatabase(), null, null);
    database = catalog.connect();
    LakeSettings settings = LakeSettings.of("public", dataDirectory.toString());
    Lake.open(catalog, settings).close();
    duckDb = ReferenceDuckDb.attachLake(catalog.url(), dataDirectory);
    inputs = MirrorInputProvider.of(() -> new LakeTarget(catalog, settings));
    StateSchema.installOrMigrate(database);
    streams = new StreamTableManager(database, inputs);
  }

  @AfterEach
  void tearDown() {
    if (duckDb != null) {
      duckDb.close();
    }
    database.close();
  }

  @Test
  void matchesDuckDbJoinAfterEachChange() throws SQLException {
    queryDuckDb(
        """
        CREATE TABLE categories (category_id int, category_name varchar);
        INSERT INTO categories VALUES (1, 'books'), (2, 'games');
        CREATE TABLE raw_events AS
        SELECT i AS event_id, (i % 5)::int AS category_id, (i % 100 / 4)::decimal(9, 2) AS amount FROM range(30000) r (i)\
        """);
    StreamMaintenanceWorker worker =
        new StreamMaintenanceWorker(
            "serve",
            catalog,
            inputs,
            List.of(createDefinition("totals", PER_CATEGORY_QUERY, true)));
    try (worker) {
      await()
          .atMost(Duration.ofMinutes(1))
          .ignoreExceptions()
          .until(() -> getStatus("totals").equals("ACTIVE"));
      // DuckDB 1.5 reads table options when it attaches. A session that attached earlier would also
      // try to flush the published table, which is rejected.
      duckDb.close();
      duckDb = ReferenceDuckDb.attachLake(catalog.url(), dataDirectory);

      for (String step :
          List.of(
              "SELECT 1",
              "INSERT INTO categories VALUES (3, 'tools')",
              "INSERT INTO raw_events SELECT i, i % 4, 1.25 FROM range(30000, 55000) r (i)",
              "DELETE FROM raw_events WHERE event_id % 7 = 0",
              "DELETE FROM raw_events WHERE event_id = 1",
              "ALTER TABLE categories ADD COLUMN weight DECIMAL DEFAULT 1.0",
              "INSERT INTO categories VALUES (4, 'music', 2.5)",
              "UPDATE categories SET category_name = 'novels' WHERE category_id = 1",
              "INSERT INTO raw_events VALUES (-1, 4, 9.99)",
              "CALL ducklake_flush_inlined_data('lake')",
              "CALL ducklake_rewrite_data_files('lake', delete_threshold => 0.1)",
              "CALL ducklake_merge_adjacent_files('lake')",
              "DELETE FROM categories WHERE category_id = 2")) {
        queryDuckDb(step);
        List<String> expected = queryDuckDb(PER_CATEGORY_QUERY + " ORDER BY 1");
        String resultQuery =
            "SELECT category_id, category_name, events, amount FROM public.totals ORDER BY 1";
        await()
            .atMost(Duration.ofMinutes(1))
            .ignoreExceptions()
            .untilAsserted(() -> {
              assertThat(getStatus("totals")).isEqualTo("ACTIVE");
              assertThat(queryPostgres(resultQuery)).as(step).isEqualTo(expected);
            });
        // The published lake table is visible as soon as the refresh is.
        assertThat(queryDuckDb(resultQuery)).as(step).isEqualTo(expected);
      }
      assertThat(countFullLoads()).isOne();
      await()
          .untilAsserted(() ->
              assertThat(
                      queryPostgres(
                          "SELECT source_table, captured_by FROM shoveler.dependencies ORDER BY 1"))
                  .containsExactly(
                      "categories change feed (notify)", "raw_events change feed (notify)"));
    }
  }

  @Test
  void readsAllTypesFromInlinedRowsAndParquet() {
    String values =
        """
        (-128)::tinyint AS i8, 255::utinyint AS u8, 4294967295::uinteger AS u32, 18446744073709551615::ubigint AS u64,
        (-12345)::hugeint AS i128, '-0'::double AS zero, 'nan'::float AS nan, 1.50::decimal(38, 10) AS number,
        '\\x00\\xFF'::blob AS bytes, '{"a": [1]}'::json AS doc, '0044-03-15 (BC)'::date AS day,
        '2024-01-02 03:04:05.678'::timestamp_ms AS ms, '2024-01-02 03:04:05.123456789'::timestamp_ns AS ns,
        'infinity'::timestamptz AS never, '14 months 3 days 4.5 seconds'::interval AS span, '01:02:03+00'::timetz AS clock,
        ['a,b', NULL] AS tags, [1, 200]::utinyint[] AS bits, {'x': 1, 'y': 'z z'} AS pair, 7 AS xmin\
        """;
    queryDuckDb(
        "CALL lake.set_option('data_inlining_row_limit', 0); CREATE TABLE odd AS SELECT " + values);
    queryDuckDb(
        "CALL lake.set_option('data_inlining_row_limit', 10); CREATE TABLE t AS SELECT * EXCLUDE (xmin) FROM odd");
    String expected =
        "(-128,255,4294967295,18446744073709551615,-12345,-0,NaN,1.5000000000,\"\\\\x00ff\",\"{\"\"a\"\": [1]}\",\"0044-03-15 BC\","
            + "\"2024-01-02 03:04:05.678\",\"2024-01-02 03:04:05.123456789\",infinity,\"1 year 2 mons 3 days 00:00:04.5\",01:02:03+00,"
            + "\"{\"\"a,b\"\",NULL}\",\"{1,200}\",\"{'x': 1, 'y': z z}\"";
    createStreamTable("inlined", "SELECT * FROM t");
    createStreamTable("parquet", "SELECT * FROM main.odd");
    assertThat(queryPostgres("SELECT inlined::text FROM inlined"))
        .singleElement()
        .asString()
        .startsWith(expected + ",");
    assertThat(queryPostgres("SELECT parquet::text FROM parquet"))
        .singleElement()
        .asString()
        .startsWith(expected + ",7,");
    queryDuckDb("CALL ducklake_flush_inlined_data('lake'); DELETE FROM t");
    assertThat(refreshAndRead("inlined")).isEmpty();
    assertThat(countFullLoads()).isEqualTo(2);
  }

  @Test
  void handlesInputTableDdl() {
    createStreamTable("s", "SELECT a FROM t");
    assertThat(getStatus("s")).startsWith("WAITING");
    queryDuckDb("CREATE TABLE t (a int, b int); INSERT INTO t VALUES (1, 10), (1, 10)");
    assertThat(refreshAndRead("s")).containsExactly("1", "1");
    queryDuckDb("ALTER TABLE t RENAME a TO c; ALTER TABLE t DROP b; INSERT INTO t VALUES (2)");
    assertThat(refreshAndRead("s")).containsExactly("1", "1", "2");
    assertThat(countFullLoads()).isOne();

    queryDuckDb("ALTER TABLE t ALTER c TYPE bigint; INSERT INTO t VALUES (3000000000)");
    assertThat(refreshAndRead("s")).containsExactly("1", "1", "2", "3000000000");
    queryDuckDb("CREATE OR REPLACE TABLE t AS SELECT 4::bigint AS b, 5::bigint AS a");
    assertThat(refreshAndRead("s")).containsExactly("5");
    queryDuckDb("UPDATE t SET a = 6; CALL ducklake_expire_snapshots('lake', older_than => now())");
    assertThat(refreshAndRead("s")).containsExactly("6");
    queryDuckDb("ALTER TABLE t RENAME TO u");
    assertThat(refreshAndRead("s")).containsExactly("6");
    assertThat(getStatus("s")).startsWith("WAITING");
    queryDuckDb("INSERT INTO u VALUES (0, 7); ALTER TABLE u RENAME TO t");
    assertThat(refreshAndRead("s")).containsExactly("6", "7");

    streams.dropStream(new TableName("public", "s"));
    inputs.captureExternalChanges(database);
    assertThat(queryPostgres("SELECT name FROM shoveler_reader")).isEmpty();
  }

  @Tag("long")
  @Test
  void suspendsOnlyReadersOfRejectedValue() {
    queryDuckDb("CREATE TABLE t AS SELECT 1 AS n, 'a' AS v");
    createStreamTable("texts", "SELECT v FROM t");
    createStreamTable("numbers", "SELECT n FROM t");
    queryDuckDb("INSERT INTO t VALUES (2, 'b' || chr(0))");
    assertThat(refreshAndRead("numbers")).containsExactly("1", "2");
    assertThat(refreshAndRead("texts")).containsExactly("a");
    assertThat(getStatus("texts")).startsWith("SUSPENDED");
    queryDuckDb("DELETE FROM t WHERE n = 2; INSERT INTO t VALUES (3, 'c')");
    assertThat(refreshAndRead("texts")).containsExactly("a", "c");
  }

  @Tag("long")
  @Test
  void publishesAcrossDuplicatesSchemaChangeAndDrop() {
    queryDuckDb("CREATE TABLE t AS SELECT i AS id, i % 2 AS odd FROM range(6000) r (i)");
    TableName name = new TableName("public", "p");
    Function<String, List<String>> refreshAndQueryLake =
        query -> {
          streams.refreshStream(name, false);
          return queryDuckDb(query);
        };
    String countsQuery = "SELECT odd, count(*) FROM public.p GROUP BY 1 ORDER BY 1";
    streams.createOrAlter(createDefinition("p", "SELECT odd FROM t", true));
    assertThat(refreshAndQueryLake.apply(countsQuery)).containsExactly("0 3000", "1 3000");
    queryDuckDb("DELETE FROM t WHERE id < 3; INSERT INTO t VALUES (-1, 2)");
    assertThat(refreshAndQueryLake.apply(countsQuery)).containsExactly("0 2998", "1 2999", "2 1");

    streams.createOrAlter(
        createDefinition("p", "SELECT odd::text, max(id) AS top FROM t GROUP BY 1", true));
    String maxIdsQuery = "SELECT odd, top FROM public.p ORDER BY 1";
    assertThat(refreshAndQueryLake.apply(maxIdsQuery)).containsExactly("0 5998", "1 5999", "2 -1");
    streams.createOrAlter(createDefinition("p", streams.getDefinition(name).query(), false));
    queryDuckDb("DELETE FROM t WHERE odd = 2");
    assertThat(refreshAndQueryLake.apply(maxIdsQuery)).hasSize(3);
    streams.createOrAlter(createDefinition("p", streams.getDefinition(name).query(), true));
    assertThat(refreshAndQueryLake.apply(maxIdsQuery)).containsExactly("0 5998", "1 5999");

    queryDuckDb("DROP TABLE public.p; DELETE FROM t WHERE odd = 1");
    inputs.captureExternalChanges(database);
    assertThat(getStatus("p")).startsWith("SUSPENDED it cannot be published");
    assertThat(refreshAndQueryLake.apply(maxIdsQuery)).containsExactly("0 5998");
  }

  private void createStreamTable(String name, String query) {
    streams.createOrAlter(createDefinition(name, query, false));
    streams.refreshStream(new TableName("public", name), false);
  }

  /** Refreshes the stream table and returns its first column, sorted. */
  private List<String> refreshAndRead(String name) {
    streams.refreshStream(new TableName("public", name), false);
    return database.queryVerbatim("TABLE " + name, row -> row.getString(1)).stream()
        .sorted()
        .toList();
  }

  private String getStatus(String name) {
    return queryPostgres(
            "SELECT concat_ws(' ', status, error) FROM shoveler.stream_tables WHERE table_name = '"
                + name
                + "'")
        .getFirst();
  }

  private long countFullLoads() {
    return database
        .queryVerbatim(
            "SELECT count(*) FROM shoveler.refresh_history WHERE mode = 'LOAD'",
            row -> row.getLong(1))
        .getFirst();
  }

  private List<String> queryPostgres(String query) {
    return new JdbcSession(database.getJdbcConnection()).queryLines(query);
  }

  private List<String> queryDuckDb(String sql) {
    return duckDb.queryLines(sql);
  }

  private static StreamDefinition createDefinition(String name, String query, boolean publish) {
    return new StreamDefinition(
        new TableName("public", name), query, Duration.ZERO, RefreshMode.DIFFERENTIAL, publish);
  }
}
