package io.shoveler.source.config;

import com.google.common.collect.Maps;
import io.debezium.config.Configuration;
import io.debezium.connector.postgresql.PostgresConnectorConfig;
import io.debezium.relational.TableId;
import io.shoveler.core.Sql;
import io.shoveler.core.TableName;
import io.shoveler.core.change.Operation;
import io.shoveler.core.change.SourceTableId;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigDef;

/**
 * Configuration of the Postgres source: Debezium's settings, with defaults chosen for safety and
 * throughput.
 */
public final class SourceConfig {
  public static final String SLOT_NAME = "slot.name";
  public static final String PUBLICATION_NAME = "publication.name";
  public static final String PUBLICATION_MODE = "publication.autocreate.mode";
  private static final String AUTO_SNAPSHOT_MAX_BYTES = "snapshot.auto.max.bytes";

  /** Determines whether and how the connector creates the publication and manages its tables. */
  public enum PublicationMode {
    FILTERED,
    ALL_TABLES,
    NO_TABLES,
    DISABLED
  }

  /** Determines when tables are snapshotted automatically. */
  public enum SnapshotMode {
    WHEN_NEEDED,
    ALWAYS,
    NEVER
  }

  private static final long DEFAULT_AUTO_SNAPSHOT_MAX_BYTES = 10L << 30;
  private static final Map<String, String> DEFAULTS =
      Map.ofEntries(
          Map.entry("plugin.name", "pgoutput"),
          Map.entry(PUBLICATION_MODE, "filtered"),
          Map.entry("publish.via.partition.root", "true"),
          Map.entry("skipped.operations", "none"),
          Map.entry("tombstones.on.delete", "false"),
          Map.entry("heartbeat.interval.ms", "10000"),
          Map.entry("max.batch.size", "500"),
          Map.entry("incremental.snapshot.chunk.size", "20000"),
          Map.entry("retriable.restart.connector.wait.ms", "2000"),
          Map.entry(AUTO_SNAPSHOT_MAX_BYTES, Long.toString(DEFAULT_AUTO_SNAPSHOT_MAX_BYTES)));

  /** Matches the keys that determine which values a table's events contain. */
  private static final Pattern VALUE_SETTINGS =
      Pattern.compile(
          "column\\.(include|exclude|mask|truncate)\\..*|field\\.name\\.adjustment\\.mode");

  private final Map<String, String> userSettings;
  private final Configuration settings;
  private final PostgresConnectorConfig debeziumConfig;

  public SourceConfig(Map<String, String> userSettings) {
    this.userSettings = userSettings;
    settings = Configuration.from(withDefaults(userSettings));
    debeziumConfig = new PostgresConnectorConfig(settings);
  }

  public static Map<String, String> withDefaults(Map<String, String> userSettings) {
    Map<String, String> mergedSettings = new HashMap<>(DEFAULTS);
    mergedSettings.put(SLOT_NAME, buildDefaultName(userSettings));
    mergedSettings.put(PUBLICATION_NAME, buildDefaultName(userSettings));
    mergedSettings.putAll(Maps.filterValues(userSettings, Objects::nonNull));
    // Debezium validates max.queue.size against max.batch.size, although only the latter is used
    // here.
    mergedSettings.putIfAbsent("max.queue.size", Integer.toString(Integer.MAX_VALUE));
    return mergedSettings;
  }

  /**
   * Passes each key that Debezium rejects to {@code reportError}, with the reason. Opens no
   * connection.
   */
  public static void validateSettings(
      Map<String, String> userSettings, BiConsumer<String, String> reportError) {
    Configuration.from(withDefaults(userSettings))
        .validate(PostgresConnectorConfig.ALL_FIELDS)
        .forEach((key, value) ->
            value.errorMessages().forEach(message -> reportError.accept(key, message)));
  }

  /** Returns Debezium's keys with Shoveler's defaults, plus {@code snapshot.auto.max.bytes}. */
  public static ConfigDef buildConfigDef() {
    ConfigDef definition = new ConfigDef();
    for (ConfigDef.ConfigKey key : PostgresConnectorConfig.configDef().configKeys().values()) {
      Object defaultValue =
          key.name.equals(SLOT_NAME) || key.name.equals(PUBLICATION_NAME)
              ? null
              : DEFAULTS.containsKey(key.name) ? DEFAULTS.get(key.name) : key.defaultValue;
      definition.define(
          key.name,
          key.type,
          defaultValue,
          null,
          key.importance,
          key.documentation,
          key.group,
          key.orderInGroup,
          key.width,
          key.displayName);
    }
    return definition.define(
        AUTO_SNAPSHOT_MAX_BYTES,
        ConfigDef.Type.LONG,
        DEFAULT_AUTO_SNAPSHOT_MAX_BYTES,
        ConfigDef.Range.atLeast(0),
        ConfigDef.Importance.MEDIUM,
        "Maximum size in bytes of a table that is re-snapshotted automatically after a change that the WAL stream does not contain. A larger table is flagged as needing a resync.");
  }

  /**
   * Returns the default name of the slot and the publication, which is derived from {@code
   * topic.prefix} so that each connector has its own.
   */
  private static String buildDefaultName(Map<String, String> userSettings) {
    String name =
        "shoveler_"
            + Objects.toString(userSettings.get("topic.prefix"), "")
                .toLowerCase(Locale.ROOT)
                .replaceAll("[^a-z0-9_]", "_");
    return name.substring(0, Math.min(name.length(), Sql.MAX_NAME_BYTES));
  }

  public PostgresConnectorConfig getDebeziumConfig() {
    return debeziumConfig;
  }

  /** Returns whether the user set {@code key}, as opposed to a default. */
  public boolean isExplicitlySet(String key) {
    return userSettings.get(key) != null;
  }

  /** Returns the stripped value of {@code key}, or an empty string if it is not set. */
  public String getString(String key) {
    return settings.getString(key, "").strip();
  }

  public boolean getBoolean(String key) {
    return settings.getBoolean(key, false);
  }

  public String getTopicPrefix() {
    return debeziumConfig.getLogicalName();
  }

  public PublicationMode getPublicationMode() {
    return PublicationMode.valueOf(getString(PUBLICATION_MODE).toUpperCase(Locale.ROOT));
  }

  /**
   * Returns whether the publication has the default name, and so is unlikely to have other
   * subscribers.
   */
  public boolean ownsPublication() {
    return debeziumConfig.publicationName().equals(buildDefaultName(userSettings));
  }

  public SnapshotMode getSnapshotMode() {
    return switch (getString("snapshot.mode").toLowerCase(Locale.ROOT)) {
      case "always" -> SnapshotMode.ALWAYS;
      case "no_data", "never" -> SnapshotMode.NEVER;
      default -> SnapshotMode.WHEN_NEEDED;
    };
  }

  public long getAutoSnapshotMaxBytes() {
    return settings.getLong(AUTO_SNAPSHOT_MAX_BYTES);
  }

  public SourceTableId toSourceTableId(TableName table) {
    return new SourceTableId(
        getTopicPrefix(), debeziumConfig.databaseName(), table.schema(), table.name());
  }

  public TableId toTableId(TableName table) {
    return new TableId(null, table.schema(), table.name());
  }

  public boolean isTableIncluded(TableName table) {
    return !isSignalTable(table)
        && debeziumConfig.getTableFilters().dataCollectionFilter().isIncluded(toTableId(table));
  }

  public boolean isSignalTable(TableName table) {
    return getString("signal.data.collection").equals(table.toString());
  }

  /** Returns whether {@code table} is snapshotted without an explicit request. */
  public boolean isAutoSnapshotEnabled(TableName table) {
    List<String> includePatterns = debeziumConfig.getDataCollectionsToBeSnapshotted();
    return getSnapshotMode() != SnapshotMode.NEVER
        && (includePatterns.isEmpty()
            || includePatterns.stream()
                .anyMatch(pattern ->
                    Pattern.compile(pattern, Pattern.CASE_INSENSITIVE)
                        .matcher(table.toString())
                        .matches()));
  }

  /** Returns the query that snapshots read instead of {@code table}, if one is configured. */
  public Optional<String> findSnapshotOverride(TableName table) {
    return Optional.ofNullable(
            debeziumConfig.getSnapshotSelectOverridesByTable().get(toTableId(table)))
        .map(sql -> sql.strip().replaceFirst(";$", ""));
  }

  public boolean isSkipped(Operation operation) {
    return debeziumConfig.getSkippedOperations().stream()
        .anyMatch(skipped -> skipped.code().equals(operation.getCode()));
  }

  /**
   * Returns a Debezium configuration whose only column value and type propagation settings are
   * those that {@code keyFilter} accepts.
   */
  public PostgresConnectorConfig filterColumnSettings(Predicate<String> keyFilter) {
    return new PostgresConnectorConfig(
        settings.filter(name ->
            keyFilter.test(name)
                || !(VALUE_SETTINGS.matcher(name).matches() || name.contains(".propagate."))));
  }

  /**
   * Opens a connection whose text representation of values is independent of the server's and the
   * JVM's settings.
   */
  public SourceDatabase openConnection(Map<String, String> properties) {
    return SourceDatabase.open(debeziumConfig, properties);
  }
}
