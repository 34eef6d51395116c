package io.shoveler.it;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ascii;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import io.shoveler.core.Json;
import io.shoveler.core.TableName;
import io.shoveler.core.db.DatabaseException;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.stack.ConnectorGroup;
import io.shoveler.stack.LocalPostgres;
import io.shoveler.stack.Poller;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Manages a source database and both sinks on the shared worker. Each sink has its own database.
 */
final class PipelineFixture implements AutoCloseable {
  static final String FAST_JSON_CONVERTER = "io.shoveler.transforms.FastJsonConverter";
  static final String KAFKA_JSON_CONVERTER = "org.apache.kafka.connect.json.JsonConverter";

  private static final AtomicInteger INSTANCE_COUNTER = new AtomicInteger();

  final String name = "p" + INSTANCE_COUNTER.incrementAndGet();
  final PostgresConnection source;
  private final LocalPostgres sourceServer;
  private final Map<TargetType, TargetDatabase> targets = new TreeMap<>();
  private final ConnectorGroup connectors = new ConnectorGroup(SharedStack.getConnectClient());

  private Poller poller = connectors.getPoller();

  PipelineFixture() {
    this(SharedStack.getPostgres());
  }

  PipelineFixture(LocalPostgres sourceServer) {
    this.sourceServer = sourceServer;
    source = openConnection(sourceServer.createDatabase(name));
    for (TargetType targetType : TargetType.values()) {
      targets.put(targetType, TargetDatabase.createEmpty(targetType));
    }
  }

  static PostgresConnection openConnection(String url) {
    PostgresConnection database = new DatabaseSettings(url, LocalPostgres.USER, null).connect();
    database.executeVerbatim("SET TimeZone = 'UTC'");
    return database;
  }

  static Map<String, String> withOverrides(Map<String, String> base, String... keysAndValues) {
    Map<String, String> settings = new HashMap<>(base);
    for (int i = 0; i < keysAndValues.length; i += 2) {
      settings.put(keysAndValues[i], keysAndValues[i + 1]);
    }
    return settings;
  }

  Map<String, String> buildSourceSettings(String... overrides) {
    return withOverrides(
        withOverrides(
            Map.of(
                "connector.class",
                "io.shoveler.source.PostgresSourceConnector",
                "database.hostname",
                sourceServer.getHost(),
                "database.port",
                Integer.toString(sourceServer.getPort()),
                "database.user",
                LocalPostgres.USER,
                "database.dbname",
                name,
                "topic.prefix",
                name,
                "key.converter",
                FAST_JSON_CONVERTER,
                "value.converter",
                FAST_JSON_CONVERTER,
                "topic.creation.default.partitions",
                "3",
                "topic.creation.default.replication.factor",
                "1"),
            "producer.override.compression.type",
            "lz4",
            "producer.override.batch.size",
            "500000"),
        overrides);
  }

  Map<String, String> buildSinkSettings(TargetType targetType, String... overrides) {
    Map<String, String> settings =
        Map.of(
            "topics.regex",
            name + "\\..*",
            "tasks.max",
            "2",
            "key.converter",
            FAST_JSON_CONVERTER,
            "value.converter",
            FAST_JSON_CONVERTER,
            "consumer.override.metadata.max.age.ms",
            "200",
            "consumer.override.heartbeat.interval.ms",
            "200",
            "consumer.override.session.timeout.ms",
            "6000");
    return withOverrides(getTarget(targetType).buildSinkSettings(settings), overrides);
  }

  /** Multiplies the wait timeout by five, for long-running tests. */
  PipelineFixture withExtendedTimeout() {
    poller = poller.withTimeout(Poller.DEFAULT_TIMEOUT.multipliedBy(5));
    return this;
  }

  PipelineFixture startSource(String... overrides) {
    return startConnector(getSourceName(), buildSourceSettings(overrides));
  }

  PipelineFixture startSinks(String... overrides) {
    getTargetTypes()
        .forEach(targetType ->
            startConnector(getSinkName(targetType), buildSinkSettings(targetType, overrides)));
    return this;
  }

  PipelineFixture startConnector(String connector, Map<String, String> settings) {
    putConnector(connector, settings);
    SharedStack.getConnectClient().awaitRunning(connector);
    return this;
  }

  /** Creates the connector or updates its settings. */
  void putConnector(String connector, Map<String, String> settings) {
    connectors.putConnector(connector, settings);
  }

  /** Returns a poller whose waits fail as soon as a connector of this pipeline has failed. */
  Poller getPoller() {
    return poller;
  }

  Set<TargetType> getTargetTypes() {
    return targets.keySet();
  }

  String getSourceName() {
    return name + "-source";
  }

  String getSinkName(TargetType targetType) {
    return name + "-" + targetType.name().toLowerCase(Locale.ROOT);
  }

  TargetDatabase getTarget(TargetType targetType) {
    return targets.get(targetType);
  }

  String getTopicName(String table) {
    return name + ".public." + table;
  }

  PostgresConnection openSource() {
    return openConnection(sourceServer.getJdbcUrl(name));
  }

  /** Executes each of {@code statements} on the source in its own transaction. */
  PipelineFixture executeOnSource(String... statements) {
    Stream.of(statements).forEach(source::executeVerbatim);
    return this;
  }

  List<String> queryTarget(TargetType targetType, String sql) {
    return getTarget(targetType).queryRows(sql);
  }

  void awaitRows(String sql, String... expected) {
    getTargetTypes().forEach(targetType -> awaitRows(targetType, sql, expected));
  }

  void awaitRows(TargetType targetType, String sql, String... expected) {
    waitUntilAsserted(() ->
        assertThat(queryTarget(targetType, sql))
            .as("%s: %s", targetType, sql)
            .containsExactly(expected));
  }

  /**
   * Waits until the columns and values of {@code tables} in schema {@code public} match the source
   * in both targets.
   */
  PipelineFixture awaitTablesEqual(String... tables) {
    for (String table : tables) {
      getTargetTypes()
          .forEach(targetType -> awaitTablesEqual(targetType, new TableName("public", table)));
    }
    return this;
  }

  void awaitTablesEqual(TargetType targetType, TableName table) {
    waitUntilAsserted(() -> {
      Map<String, String> columnTypes = new LinkedHashMap<>();
      source
          .newBatch()
          .addQuery(
              "SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = ?::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum",
              row -> columnTypes.put(row.getString(1), row.getString(2)),
              table.toSql())
          .execute();
      List<String> columns = List.copyOf(columnTypes.keySet());
      List<List<String>> targetRows =
          getTarget(targetType)
              .withSession(session -> targetType.readTableRows(session, table, columns));
      // Postgres is the test oracle: it casts the target's text back to the source column types.
      String casts =
          IntStream.range(0, columns.size())
              .mapToObj(i -> "(r->>" + i + ")::" + columnTypes.get(columns.get(i)))
              .collect(joining(", "));
      Multiset<String> actual =
          HashMultiset.create(
              source.queryRows(
                  "SELECT ROW(" + casts + ")::text FROM json_array_elements(?::json) r",
                  row -> row.getString(1),
                  Json.serialize(targetRows)));
      Multiset<String> expected =
          HashMultiset.create(
              source.queryVerbatim(
                  "SELECT ROW(t.*)::text FROM " + table.toSql() + " t", row -> row.getString(1)));
      assertThat(
              List.of(
                  sampleRows(Multisets.difference(expected, actual)),
                  sampleRows(Multisets.difference(actual, expected))))
          .as("missing and extra rows of %s in %s", table, targetType)
          .containsOnly(List.of());
    });
  }

  /**
   * Retries {@code assertion} until it passes or the timeout expires. Fails immediately if a
   * connector has failed.
   */
  void waitUntilAsserted(Poller.PolledAssertion assertion) {
    poller
        .withBackoff(Duration.ofSeconds(1))
        .waitUntilAsserted(() -> {
          try {
            assertion.run();
          } catch (DatabaseException e) {
            // A stale target value may no longer be valid for the source column's type.
            throw new AssertionError(e.getMessage(), e);
          }
        });
  }

  @Override
  public void close() {
    connectors.close();
    source.close();
    try (PostgresConnection database = openSource()) {
      Poller.DEFAULT.waitUntil(
          "the replication slots to be dropped",
          () -> {
            database.execute(
                "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE database = current_database() AND NOT active");
            return !database.hasRows(
                "SELECT FROM pg_replication_slots WHERE database = current_database()");
          });
    }
    targets.values().forEach(TargetDatabase::close);
  }

  private static List<String> sampleRows(Multiset<String> rows) {
    return rows.stream().sorted().limit(5).map(row -> Ascii.truncate(row, 1500, "...")).toList();
  }
}
