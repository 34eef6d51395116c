package io.shoveler.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.shoveler.core.Json;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.ducklake.LakeReader;
import io.shoveler.ducklake.settings.LakeSettings;
import io.shoveler.it.InMemoryTopics.TopicRecord;
import io.shoveler.it.SourceTaskDriver.OffsetEntry;
import io.shoveler.source.DuckLakeSourceTask;
import io.shoveler.source.PostgresSourceTask;
import io.shoveler.stack.LocalPostgres;
import io.shoveler.stack.SinkTaskDriver;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.apache.kafka.common.TopicPartition;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** This build resumes from the targets, offsets and topic records that release 0.1.0 wrote. */
class ReleasedStateIT {
  private static final ReleaseFixtures FIXTURES = new ReleaseFixtures("0.1.0");
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  /** The query for each table that both targets have. */
  private static final Map<String, String> QUERIES =
      Map.of(
          "customers",
          "SELECT id, name, CASE WHEN _deleted_at IS NULL THEN 'live' ELSE 'deleted' END FROM public.customers ORDER BY id",
          "orders",
          "SELECT id, customer, amount FROM public.orders ORDER BY id",
          "orders_history",
          "SELECT id, amount, CASE WHEN _is_current AND _valid_to IS NULL THEN 'current' WHEN NOT _is_current AND _valid_to IS NOT NULL THEN 'closed' END FROM public.orders_history ORDER BY id, _position",
          "documents",
          "SELECT id, CASE body WHEN repeat('a', 2100) THEN 'a' WHEN repeat('b', 2100) THEN 'b' END FROM public.documents ORDER BY id",
          "page_views",
          "SELECT page FROM public.page_views ORDER BY page",
          "regions",
          "SELECT id, name FROM public.regions ORDER BY id",
          "products",
          "SELECT id, size, array_to_string(tags, '+'), added FROM public.products ORDER BY id",
          "totals",
          "SELECT name, order_count, total FROM public.totals ORDER BY name");

  private static final String INCOMPLETE_TABLES =
      "SELECT table_name, state, waiting_changes FROM shoveler.tables WHERE state <> 'streaming' OR waiting_changes > 0 ORDER BY 1";
  private static final String TOTALS_LOAD_COUNT =
      "SELECT count(*) FROM shoveler.refresh_history WHERE table_name = 'totals' AND mode = 'LOAD'";

  /** The rows that 0.1.0 left in both targets. */
  private static final String RESTORED_ROWS =
      """
      customers: 1 Ada live, 2 Bob live, 3 Cy deleted
      documents: 1 a
      orders: 2 1 21.00, 3 2 30.00, 4 2 40.00
      orders_history: 1 10.00 closed, 2 20.00 closed, 2 21.00 current, 3 30.00 current, 4 40.00 current
      page_views: cart, home, home, home
      products: 1 large t1 2026-01-02, 2 small t2 2026-01-03
      regions: 2 south
      totals: Ada 1 21.00, Bob 2 70.00, Cy 0 null
      """;

  /** The rows after the records that 0.1.0 produced but did not apply. */
  private static final String CAUGHT_UP_ROWS =
      """
      customers: 1 Ada live, 2 Bea live, 3 Cy deleted
      documents: 11 b, 12 a
      orders: 2 1 21.00, 3 2 30.00, 4 2 41.00
      orders_history: 1 10.00 closed, 2 20.00 closed, 2 21.00 current, 3 30.00 current, 4 40.00 closed, 4 41.00 current
      page_views: cart, home, home
      products: 1 large t1 2026-01-02, 2 small t2 2026-01-03
      regions: 1 north, 2 south
      totals: Ada 1 21.00, Bea 2 71.00, Cy 0 null
      """;

  /** Source changes after the upgrade. They change rows that 0.1.0 wrote. */
  private static final String NEW_CHANGES =
      """
      UPDATE orders SET customer = 1, amount = 31.00 WHERE id = 3;
      DELETE FROM orders WHERE id = 2;
      INSERT INTO customers VALUES (3, 'Cyd');
      UPDATE documents SET id = 13 WHERE id = 12;
      DELETE FROM page_views WHERE page = 'cart';
      UPDATE products SET size = 'small' WHERE id = 1;
      UPDATE regions SET name = 'east' WHERE id = 2
      """;

  /** The rows after the rest of the snapshot of {@code products}, and {@link #NEW_CHANGES}. */
  private static final String FINAL_ROWS =
      """
      customers: 1 Ada live, 2 Bea live, 3 Cyd live
      documents: 11 b, 13 a
      orders: 3 1 31.00, 4 2 41.00
      orders_history: 1 10.00 closed, 2 20.00 closed, 2 21.00 closed, 3 30.00 closed, 3 31.00 current, 4 40.00 closed, 4 41.00 current
      page_views: home, home
      products: 1 small t1 2026-01-02, 2 small t2 2026-01-03, 3 large t3 2026-01-04, 4 small t4 2026-01-05, 5 large t5 2026-01-06
      regions: 1 north, 2 east
      totals: Ada 1 31.00, Bea 1 41.00, Cyd 0 null
      """;

  private static LocalPostgres postgres;
  private static List<TopicRecord> releasedRecords;

  /** The records that this build's Postgres source appended to {@link #releasedRecords}. */
  private static List<TopicRecord> newRecords;

  private static InMemoryTopics topics;

  @TempDir Path dataDirectory;

  @BeforeAll
  static void resumePostgresSource() throws Exception {
    // Autovacuum would consume transaction ids, which restoreSource depends on.
    postgres = LocalPostgres.start(Map.of("autovacuum", "off", "fsync", "off"));
    String url = postgres.createDatabase("shop");
    FIXTURES.restoreSource(url);
    releasedRecords = FIXTURES.readTopicRecords();
    topics = new InMemoryTopics(releasedRecords, InstantSource.system());
    Map<String, String> config =
        FIXTURES.readConfig(
            "postgres-source",
            Map.of(
                "database.hostname",
                postgres.getHost(),
                "database.port",
                Integer.toString(postgres.getPort())));
    OffsetEntry offset = rebindToNewSlot(FIXTURES.readOffset("postgres-source"), url);
    try (var source = new SourceTaskDriver(new PostgresSourceTask(), config, offset, topics)) {
      source.pollUntil(record ->
          Json.deserializeCompressed((String) record.sourceOffset().get("copies"), JsonNode.class)
              .isEmpty());
      execute(url, NEW_CHANGES);
      source.pollUntil(record -> record.topic().equals("shop.public.regions"));
    }
    newRecords = topics.getRecords().stream().skip(releasedRecords.size()).toList();
  }

  @AfterAll
  static void stopPostgres() {
    postgres.close();
  }

  @Test
  void postgresSourceResumesOnlyThePendingSnapshotFromItsCursor() {
    assertThat(describeEvents(newRecords))
        .containsExactly(
            "products r null 3",
            "products r null 4",
            "products r null 5",
            "orders u null 3",
            "orders d 2 null",
            "customers c null 3",
            "documents d 12 null",
            "documents c null 13",
            "page_views d cart null",
            "products u null 1",
            "regions u null 2");
    assertThat(getSnapshotStarts(newRecords, "products"))
        .as("the start position of the snapshot of products")
        .isEqualTo(getSnapshotStarts(releasedRecords, "products"))
        .hasSize(1);
  }

  @Test
  void postgresSinkResumes() throws Exception {
    String url = postgres.createDatabase();
    FIXTURES.restorePostgresTarget(url);
    assertSinkResumes("postgres-sink", url, () -> readPostgresRows(url), () -> {});
  }

  @Test
  void lakeSinkResumes() throws Exception {
    String url = postgres.createDatabase();
    FIXTURES.restoreLake(url, dataDirectory);
    // This stream table reads the lake's change feed, so it is refreshed after the sink's commit.
    ThrowingRunnable assertVersionCounts =
        () ->
            assertThat(
                    queryPostgres(url, "SELECT id, version_count FROM version_counts ORDER BY id"))
                .containsExactly("1 1", "2 2", "3 2", "4 2");
    assertSinkResumes("lake-sink", url, () -> readLakeRows(url), assertVersionCounts);
  }

  @Test
  void lakeSourceResumesChangesAndThePendingSnapshot() throws Exception {
    String url = postgres.createDatabase();
    FIXTURES.restoreLake(url, dataDirectory);
    Map<String, String> config = FIXTURES.readConfig("lake-source", Map.of("connection.url", url));
    OffsetEntry offset = FIXTURES.readOffset("lake-source");
    var lakeTopics = new InMemoryTopics(List.of(), InstantSource.system());
    try (var source = new SourceTaskDriver(new DuckLakeSourceTask(), config, offset, lakeTopics)) {
      source.pollUntil(
          _ -> describeEvents(lakeTopics.getRecords()).contains("page_views c null home"));
    }
    assertThat(describeEvents(lakeTopics.getRecords()))
        .containsExactly(
            "orders u 2 2",
            "orders d 1 null",
            "orders c null 4",
            "page_views r null home",
            "page_views r null home",
            "page_views r null cart",
            "page_views c null home");
    JsonNode storedStart =
        Json.deserialize((String) offset.offset().get("lake"), JsonNode.class).findValue("start");
    assertThat(getSnapshotStarts(lakeTopics.getRecords(), "page_views"))
        .containsExactly(storedStart.asText());
  }

  /** Runs the sink on the restored {@code url}. It stops once {@code finalAssertion} passes. */
  private static void assertSinkResumes(
      String connectorName,
      String url,
      Callable<String> targetRows,
      ThrowingRunnable finalAssertion)
      throws Exception {
    assertThat(targetRows.call()).isEqualTo(RESTORED_ROWS);
    assertThat(queryPostgres(url, INCOMPLETE_TABLES))
        .containsExactly("documents streaming 1", "products copying 0", "regions copying 0");
    Map<String, String> config = FIXTURES.readConfig(connectorName, Map.of("connection.url", url));
    try (var sink = new SinkTaskDriver(config, topics.getPartitions())) {
      // The task seeks to the last applied record, to compare its timestamp with the stored one.
      assertThat(sink.getPositions())
          .containsEntry(new TopicPartition("shop.public.orders", 0), 2L)
          .containsEntry(new TopicPartition("shop.public.page_views", 0), 3L)
          .containsEntry(new TopicPartition("shop.public.regions", 1), 0L);
      topics.deliverRecords(sink, releasedRecords::contains);
      sink.reassignPartitions();
      assertThat(targetRows.call()).isEqualTo(CAUGHT_UP_ROWS);
      assertThat(queryPostgres(url, INCOMPLETE_TABLES)).containsExactly("products copying 0");

      execute(url, "DELETE FROM shoveler.offsets");
      sink.reassignPartitions();
      // These include the snapshot events of rows that were deleted later.
      topics.deliverRecords(sink, record -> record.offset() == 0);
      sink.reassignPartitions();
      assertThat(targetRows.call()).as("after a partial replay").isEqualTo(CAUGHT_UP_ROWS);
      topics.deliverRecords(sink, releasedRecords::contains);
      sink.reassignPartitions();
      assertThat(targetRows.call()).as("after a full replay").isEqualTo(CAUGHT_UP_ROWS);

      topics.deliverRecords(sink, _ -> true);
      sink.reassignPartitions();
      assertThat(targetRows.call()).isEqualTo(FINAL_ROWS);
      assertThat(queryPostgres(url, INCOMPLETE_TABLES)).isEmpty();
      assertThat(queryPostgres(url, TOTALS_LOAD_COUNT))
          .as("loads of totals, including the one by 0.1.0")
          .containsExactly("1");
      await().atMost(TIMEOUT).untilAsserted(finalAssertion);
    }
  }

  /**
   * A replication slot cannot be dumped. This creates one, and replaces the values in {@code
   * stored} that identify the old server and its WAL. The fields {@code format}, {@code tables},
   * {@code copies} and {@code sent} stay as the release wrote them.
   */
  private static OffsetEntry rebindToNewSlot(OffsetEntry stored, String url) throws SQLException {
    long lsn =
        queryLong(
            url,
            "SELECT lsn - '0/0' FROM pg_create_logical_replication_slot('shoveler_shop', 'pgoutput')");
    long systemId = queryLong(url, "SELECT system_identifier FROM pg_control_system()");
    // A server's lowest epoch derives from its initdb time and its timeline, which is 1.
    long serverEpoch = (systemId >>> 32 << 20) + (1 << 8);
    long epoch = Math.max(serverEpoch, (Long) stored.offset().get("epoch") + 1);
    Map<String, Object> offset = new HashMap<>(stored.offset());
    offset.replace("cluster", Long.toUnsignedString(systemId) + ":1");
    offset.replace("epoch", epoch);
    offset.replace("lsn", lsn);
    offset.replace("commit_lsn", 0L);
    offset.replace("commit_time", 0L);
    return new OffsetEntry(stored.partition(), offset);
  }

  /** Formats each change event as its table, operation, and the rows before and after. */
  private static List<String> describeEvents(List<TopicRecord> records) {
    List<String> events = new ArrayList<>();
    for (TopicRecord record : records) {
      JsonNode event = record.value().path("payload");
      if (event.has("op")) {
        events.add(
            String.join(
                " ",
                event.at("/source/table").asText(),
                event.get("op").asText(),
                describeRow(event.get("before")),
                describeRow(event.get("after"))));
      }
    }
    return events;
  }

  /** Returns the first column of {@code row}. */
  private static String describeRow(JsonNode row) {
    return row.isNull() ? "null" : row.elements().next().asText();
  }

  private static List<String> getSnapshotStarts(List<TopicRecord> records, String table) {
    return records.stream()
        .map(record -> record.value().path("payload"))
        .filter(event -> event.at("/source/table").asText().equals(table))
        .filter(event -> event.get("op").asText().equals("r"))
        .map(event -> Json.deserialize(event.at("/source/notes").asText(), JsonNode.class))
        .map(notes -> notes.requiredAt("/copy/start").asText())
        .distinct()
        .toList();
  }

  /** Returns one line for each table of {@link #QUERIES}, with all its rows. */
  private static String readRows(Connection target) throws SQLException {
    StringBuilder text = new StringBuilder();
    for (Map.Entry<String, String> query : new TreeMap<>(QUERIES).entrySet()) {
      text.append(query.getKey()).append(": ");
      text.append(String.join(", ", queryRows(target, query.getValue()))).append('\n');
    }
    return text.toString();
  }

  private static String readLakeRows(String catalogUrl) throws SQLException {
    var catalog = new DatabaseSettings(catalogUrl, LocalPostgres.USER, null);
    try (LakeReader lake = LakeReader.open(catalog, LakeSettings.of("public", null))) {
      return readRows(lake.getConnection());
    }
  }

  private static String readPostgresRows(String url) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url)) {
      return readRows(connection);
    }
  }

  private static List<String> queryPostgres(String url, String sql) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url)) {
      return queryRows(connection, sql);
    }
  }

  private static long queryLong(String url, String sql) throws SQLException {
    return Long.parseLong(queryPostgres(url, sql).getFirst());
  }

  /** Returns each row as its values, separated by spaces. */
  private static List<String> queryRows(Connection connection, String sql) throws SQLException {
    List<String> rows = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      while (result.next()) {
        StringJoiner row = new StringJoiner(" ");
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(result.getString(i));
        }
        rows.add(row.toString());
      }
    }
    return rows;
  }

  private static void execute(String url, String sql) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }
}
