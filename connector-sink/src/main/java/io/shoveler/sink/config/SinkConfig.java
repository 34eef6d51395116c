package io.shoveler.sink.config;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import io.shoveler.connect.events.DecodeOptions;
import io.shoveler.connect.events.EventFormat;
import io.shoveler.core.TableName;
import io.shoveler.core.change.SourceTableId;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.engine.apply.EngineSettings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.Range;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.types.Password;
import org.jspecify.annotations.Nullable;

/** The settings common to both sink connectors. */
public final class SinkConfig extends AbstractConfig {
  public static final String URL = "connection.url";
  public static final String USERNAME = "connection.username";
  public static final String PASSWORD = "connection.password";
  static final String TABLE_NAME_FORMAT = "table.name.format";
  private static final String MAX_RECORDS = "batch.max.records";
  private static final String MAX_BYTES = "batch.max.bytes";
  private static final String COMMIT_INTERVAL = "commit.interval.ms";
  private static final String HISTORY_TABLES = "history.tables";
  private static final String HISTORY_RETENTION = "history.retention.ms";
  private static final String PARK_TABLES = "park.tables";
  private static final String FIRST_RECORD_REQUIRED = "first.record.required";
  private static final String TOAST_PLACEHOLDER = "unavailable.value.placeholder";

  private final TableNameFormat tableNameFormat;
  private final TableOverrides overrides;

  public SinkConfig(ConfigDef configDef, Map<String, String> settings) {
    super(configDef, settings, false);
    TableOverrides.validateSettings(settings).values().stream()
        .findFirst()
        .ifPresent(error -> {
          throw new ConfigException(error);
        });
    tableNameFormat = new TableNameFormat(getString(TABLE_NAME_FORMAT));
    overrides = new TableOverrides(settings);
  }

  public static ConfigDef createConfigDef(long defaultCommitIntervalMs) {
    return new ConfigDef()
        .define(
            URL,
            ConfigDef.Type.PASSWORD,
            ConfigDef.NO_DEFAULT_VALUE,
            Importance.HIGH,
            "JDBC URL of the target database, or of the DuckLake catalog database.")
        .define(
            USERNAME, ConfigDef.Type.STRING, null, Importance.HIGH, "Postgres role to connect as.")
        .define(
            PASSWORD,
            ConfigDef.Type.PASSWORD,
            null,
            Importance.HIGH,
            "Password of the role in connection.username.")
        .define(
            TABLE_NAME_FORMAT,
            ConfigDef.Type.STRING,
            "${schema}.${table}",
            createValidator(value -> new TableNameFormat(requireNonNullElse((String) value, ""))),
            Importance.MEDIUM,
            "Format of target table names, with the placeholders ${schema}, ${table}, ${database} and ${topic}. If it has no dot, the schema is public.")
        .define(
            MAX_RECORDS,
            ConfigDef.Type.INT,
            50_000,
            Range.atLeast(1),
            Importance.LOW,
            "Maximum number of records in one commit.")
        .define(
            MAX_BYTES,
            ConfigDef.Type.LONG,
            48L << 20,
            Range.atLeast(1),
            Importance.LOW,
            "Approximate maximum heap size in bytes of the records in one commit. A task holds up to two such batches.")
        .define(
            COMMIT_INTERVAL,
            ConfigDef.Type.LONG,
            defaultCommitIntervalMs,
            Range.between(0, Duration.ofDays(1).toMillis()),
            Importance.MEDIUM,
            "Minimum time in milliseconds between commits of batches that are not full. Above 20,000 records per second, it increases up to four times this value or 100 ms, whichever is greater.")
        .define(
            HISTORY_TABLES,
            ConfigDef.Type.LIST,
            "",
            createValidator(
                value -> compilePatterns(requireNonNullElse((List<?>) value, List.of()))),
            Importance.MEDIUM,
            "Regular expressions for the tables that have a history table. Each must match the entire table name, with or without its schema.")
        .define(
            HISTORY_RETENTION,
            ConfigDef.Type.LONG,
            -1,
            Range.between(-1, Duration.ofDays(365_000).toMillis()),
            Importance.LOW,
            "Time in milliseconds that a closed row version is retained in a history table, or -1 for unlimited retention.")
        .define(
            PARK_TABLES,
            ConfigDef.Type.LIST,
            "",
            createValidator(
                value -> compilePatterns(requireNonNullElse((List<?>) value, List.of()))),
            Importance.MEDIUM,
            "Regular expressions for the tables whose partition is parked (paused) on a record that cannot be applied, instead of failing the task.")
        .define(
            FIRST_RECORD_REQUIRED,
            ConfigDef.Type.BOOLEAN,
            true,
            Importance.LOW,
            "Whether to stop when the first records of a topic from a Shoveler source were deleted before they were consumed. Set it to false for compacted topics, or if a transform filters records.")
        .define(
            TOAST_PLACEHOLDER,
            ConfigDef.Type.STRING,
            EventFormat.DEFAULT_PLACEHOLDER,
            new ConfigDef.NonEmptyString(),
            Importance.LOW,
            "Placeholder for unchanged TOAST values. It must match unavailable.value.placeholder on the Debezium source connector.");
  }

  public DatabaseSettings getDatabaseSettings() {
    Password password = getPassword(PASSWORD);
    return new DatabaseSettings(
        getPassword(URL).value(), getString(USERNAME), password == null ? null : password.value());
  }

  public String getConnectorName() {
    return getConnectSetting("name");
  }

  public EngineSettings getEngineSettings() {
    BiPredicate<SourceTableId, TableName> historyFilter = createTableFilter(HISTORY_TABLES);
    long retentionMillis = getLong(HISTORY_RETENTION);
    return new EngineSettings(
        getConnectorName(),
        getDatabaseSettings(),
        tableNameFormat::formatTableName,
        (tableId, targetTable) ->
            overrides.getTableSettings(
                tableId, targetTable, historyFilter.test(tableId, targetTable)),
        retentionMillis < 0 ? null : Duration.ofMillis(retentionMillis));
  }

  public DecodeOptions getDecodeOptions() {
    return new DecodeOptions(
        getString(TOAST_PLACEHOLDER),
        getConnectSetting("value.converter.replace.null.with.default").equalsIgnoreCase("false"),
        (tableId, topic) ->
            overrides.getDecodeOptions(tableId, tableNameFormat.formatTableName(tableId, topic)));
  }

  public BiPredicate<SourceTableId, TableName> getParkableTables() {
    return createTableFilter(PARK_TABLES);
  }

  /** Returns a predicate for the topics that Connect subscribes the tasks to. */
  public Predicate<String> getTopicFilter() {
    return getConnectSetting("topics.regex").isEmpty()
        ? Set.copyOf(Splitter.on(',').trimResults().splitToList(getConnectSetting("topics")))
            ::contains
        : Pattern.compile(getConnectSetting("topics.regex")).asMatchPredicate();
  }

  public BatchLimits getBatchLimits() {
    return new BatchLimits(
        getInt(MAX_RECORDS), getLong(MAX_BYTES), Duration.ofMillis(getLong(COMMIT_INTERVAL)));
  }

  public boolean isFirstRecordRequired() {
    return getBoolean(FIRST_RECORD_REQUIRED);
  }

  public boolean toleratesErrors() {
    return getConnectSetting("errors.tolerance").equalsIgnoreCase("all");
  }

  private BiPredicate<SourceTableId, TableName> createTableFilter(String key) {
    List<Pattern> patterns = compilePatterns(getList(key));
    return (tableId, targetTable) ->
        TableOverrides.getCandidateNames(tableId, targetTable).stream()
            .anyMatch(
                name -> patterns.stream().anyMatch(pattern -> pattern.matcher(name).matches()));
  }

  /** Returns the value of a Connect framework setting, or an empty string if it is not set. */
  private String getConnectSetting(String key) {
    return Objects.toString(originals().get(key), "").strip();
  }

  private static List<Pattern> compilePatterns(List<?> expressions) {
    return expressions.stream().map(expression -> Pattern.compile(expression.toString())).toList();
  }

  private static ConfigDef.Validator createValidator(Consumer<@Nullable Object> parser) {
    return (key, value) -> {
      try {
        parser.accept(value);
      } catch (IllegalArgumentException e) {
        throw new ConfigException(key, value, e.getMessage());
      }
    };
  }
}
