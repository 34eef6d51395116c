package io.shoveler.source.ducklake;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.shoveler.connect.config.LakeAccessConfig;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.Sql;
import io.shoveler.core.TableName;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.ducklake.catalog.LakeTable;
import io.shoveler.ducklake.feed.ChangeFeed;
import io.shoveler.ducklake.feed.CommitListener;
import io.shoveler.ducklake.settings.LakeSettings;
import io.shoveler.ducklake.types.LakeTableSchema;
import io.shoveler.source.config.SourceConfig;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Range;
import org.apache.kafka.common.config.types.Password;

/**
 * Configuration of the DuckLake source. The connection keys are the same as the sink's, and the
 * event keys are the same as Debezium's.
 */
public final class LakeSourceConfig extends AbstractConfig {
  static final String URL = "connection.url";
  static final String USERNAME = "connection.username";
  static final String PASSWORD = "connection.password";
  static final String TOPIC_PREFIX = "topic.prefix";
  static final String TABLE_INCLUDE_LIST = "table.include.list";
  static final String TABLE_EXCLUDE_LIST = "table.exclude.list";
  static final Pattern ID_COLUMNS_PATTERN = Pattern.compile("table\\.(.+)\\.id-columns");

  private static final String NOTIFY = "ducklake.notify";
  private static final String POLL_INTERVAL_MS = "poll.interval.ms";
  private static final String HEARTBEAT_INTERVAL_MS = "heartbeat.interval.ms";
  private static final String TOMBSTONES_ON_DELETE = "tombstones.on.delete";

  /**
   * Matches one name of a comma-separated list. A comma inside double quotes is part of the name.
   */
  private static final Pattern COLUMN_NAME_PATTERN =
      Pattern.compile("\\s*(?:\"((?:[^\"]|\"\")*)\"|([^,]*[^,\\s]))\\s*(?:,|$)");

  private static final ConfigDef CONNECTOR_KEYS =
      new ConfigDef()
          .define(
              URL,
              ConfigDef.Type.PASSWORD,
              Importance.HIGH,
              "JDBC URL of the lake's catalog database.")
          .define(
              USERNAME,
              ConfigDef.Type.STRING,
              null,
              Importance.HIGH,
              "Postgres role used to connect to the lake's catalog database.")
          .define(
              PASSWORD,
              ConfigDef.Type.PASSWORD,
              null,
              Importance.HIGH,
              "Password of the role in connection.username.")
          .define(
              TOPIC_PREFIX,
              ConfigDef.Type.STRING,
              Importance.HIGH,
              "Prefix of the topic names, which have the form <prefix>.<schema>.<table>.")
          .define(
              TABLE_INCLUDE_LIST,
              ConfigDef.Type.STRING,
              null,
              Importance.HIGH,
              "Comma-separated regular expressions that match the schema.table names of the tables to capture. By default, all tables are captured.")
          .define(
              TABLE_EXCLUDE_LIST,
              ConfigDef.Type.STRING,
              null,
              Importance.MEDIUM,
              "Comma-separated regular expressions that match the schema.table names of the tables to exclude from capture.")
          .define(
              NOTIFY,
              ConfigDef.Type.BOOLEAN,
              true,
              Importance.LOW,
              "Whether to install a trigger in the catalog that notifies the connector of each commit, if the role has the required privileges.")
          .define(
              POLL_INTERVAL_MS,
              ConfigDef.Type.LONG,
              CommitListener.DEFAULT_POLL_INTERVAL.toMillis(),
              Range.atLeast(1),
              Importance.LOW,
              "Interval in milliseconds between polls for new commits when commit notifications are disabled or unavailable.")
          .define(
              HEARTBEAT_INTERVAL_MS,
              ConfigDef.Type.LONG,
              10_000L,
              Range.atLeast(1),
              Importance.LOW,
              "Interval in milliseconds between heartbeats, which advance the offset past commits to tables that are not captured.")
          .define(
              TOMBSTONES_ON_DELETE,
              ConfigDef.Type.BOOLEAN,
              false,
              Importance.LOW,
              "Whether each delete event is followed by a tombstone (a record with a null value).");

  public static final ConfigDef DEFINITION =
      LakeAccessConfig.defineKeys(
          new ConfigDef(CONNECTOR_KEYS),
          "Location of the lake's data files. Required if the data path stored in the lake is relative.");

  private final Map<String, String> userSettings;
  private final SourceConfig eventConfig;

  public LakeSourceConfig(Map<String, String> userSettings) {
    super(DEFINITION, userSettings, false);
    this.userSettings = userSettings;
    Map<String, String> debeziumSettings =
        new HashMap<>(
            Maps.filterKeys(
                userSettings,
                Set.of(TOPIC_PREFIX, TABLE_INCLUDE_LIST, TABLE_EXCLUDE_LIST, TOMBSTONES_ON_DELETE)
                    ::contains));
    debeziumSettings.put(
        "database.dbname", DatabaseSettings.parseDatabaseName(getDatabaseSettings().url()));
    eventConfig = new SourceConfig(debeziumSettings);
  }

  public String getConnectorName() {
    return userSettings.getOrDefault("name", getString(TOPIC_PREFIX));
  }

  /**
   * Returns the configuration that determines the captured tables and the format of their events.
   */
  public SourceConfig getEventConfig() {
    return eventConfig;
  }

  DatabaseSettings getDatabaseSettings() {
    Password password = getPassword(PASSWORD);
    return new DatabaseSettings(
        getPassword(URL).value(), getString(USERNAME), password == null ? null : password.value());
  }

  LakeSettings getLakeSettings() {
    return LakeAccessConfig.readSettings(this);
  }

  CommitListener createCommitListener(ChangeFeed feed) {
    return feed.createCommitListener(
        getBoolean(NOTIFY), Duration.ofMillis(getLong(POLL_INTERVAL_MS)));
  }

  Duration getHeartbeatInterval() {
    return Duration.ofMillis(getLong(HEARTBEAT_INTERVAL_MS));
  }

  /**
   * Returns the {@code id-columns} key that is set for {@code table}, with or without its schema,
   * if any.
   */
  Optional<String> findIdColumnsKey(TableName table) {
    return Stream.of(table.toString(), table.name())
        .map(name -> "table." + name + ".id-columns")
        .filter(key -> userSettings.get(key) != null)
        .findFirst();
  }

  /**
   * Returns the ids of the current key columns of {@code table}; empty if the key is the lake's row
   * id.
   */
  List<Long> resolveKeyColumnIds(LakeTable table) {
    String configKey = findIdColumnsKey(table.name()).orElse(null);
    if (configKey == null) {
      return List.of();
    }
    LakeTableSchema schema = table.getCurrentSchema();
    return COLUMN_NAME_PATTERN
        .matcher(requireNonNull(userSettings.get(configKey)))
        .results()
        .map(
            match -> match.group(1) == null ? match.group(2) : match.group(1).replace("\"\"", "\""))
        .map(name -> {
          if (schema.indexOfColumn(name) < 0) {
            throw new ShovelerException(
                "Table %s has no column %s. Correct %s."
                    .formatted(table.name(), Sql.quoteIdentifier(name), configKey));
          }
          return schema.getColumn(name).id();
        })
        .distinct()
        .toList();
  }
}
