package io.shoveler.source;

import com.google.common.collect.Sets;
import io.debezium.connector.postgresql.PostgresConnectorConfig;
import io.shoveler.connect.config.MisspelledKeyDetector;
import io.shoveler.connect.metrics.MetricsPublisher;
import io.shoveler.core.ShovelerVersion;
import io.shoveler.core.db.DatabaseException;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.SqlState;
import io.shoveler.source.config.SourceConfig;
import io.shoveler.source.config.SourceDatabase;
import io.shoveler.source.config.UnsupportedSettings;
import io.shoveler.source.postgres.catalog.PostgresCatalog;
import io.shoveler.source.postgres.catalog.SlotReport;
import io.shoveler.source.postgres.catalog.SourcePrerequisiteValidator;
import io.shoveler.source.postgres.offsets.SourceOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigValue;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.source.SourceConnector;
import org.jspecify.annotations.Nullable;

/**
 * Source connector that captures a Postgres database as Debezium change events, with positions and
 * exact values.
 */
public final class PostgresSourceConnector extends SourceConnector {
  private Map<String, String> settings = Map.of();
  private @Nullable MetricsPublisher gauges;

  @Override
  public String version() {
    return ShovelerVersion.getVersion();
  }

  @Override
  public void start(Map<String, String> settings) {
    this.settings = settings;
    SourceConfig config = new SourceConfig(settings);
    gauges =
        new MetricsPublisher(
            config.getString("name"),
            () -> config.openConnection(Map.of()).database(),
            database ->
                List.of(
                    SlotReport.readReport(database, config.getDebeziumConfig().slotName())
                        .toMetrics()));
  }

  @Override
  public Class<? extends Task> taskClass() {
    return PostgresSourceTask.class;
  }

  /** Returns one task configuration, since a replication slot allows only one consumer. */
  @Override
  public List<Map<String, String>> taskConfigs(int maxTasks) {
    return List.of(settings);
  }

  @Override
  public void stop() {
    if (gauges != null) {
      gauges.close();
    }
  }

  @Override
  public ConfigDef config() {
    return SourceConfig.buildConfigDef();
  }

  @Override
  public Config validate(Map<String, String> connectorSettings) {
    Map<String, ConfigValue> configValues =
        new LinkedHashMap<>(config().validateAll(connectorSettings));
    BiConsumer<String, String> reportError =
        (key, message) ->
            configValues.computeIfAbsent(key, ConfigValue::new).addErrorMessage(message);
    BooleanSupplier hasNoErrors =
        () -> configValues.values().stream().allMatch(value -> value.errorMessages().isEmpty());
    UnsupportedSettings.findErrors(connectorSettings).forEach(reportError);
    MisspelledKeyDetector.findMisspelledKeys(
            connectorSettings.keySet(),
            Sets.union(config().names(), PostgresConnectorConfig.ALL_FIELDS.allFieldNames()))
        .forEach(reportError);
    if (hasNoErrors.getAsBoolean()) {
      SourceConfig.validateSettings(connectorSettings, reportError);
    }
    if (hasNoErrors.getAsBoolean()) {
      validateSource(new SourceConfig(connectorSettings), reportError);
    }
    return new Config(List.copyOf(configValues.values()));
  }

  @Override
  public boolean alterOffsets(
      Map<String, String> connectorSettings,
      Map<Map<String, ?>, @Nullable Map<String, ?>> offsets) {
    if (offsets.values().stream()
        .anyMatch(offset -> offset != null && SourceOffset.from(offset) == null)) {
      throw new ConnectException(
          "Invalid offset for the Postgres source connector. Reset the offset, or set it to one that this connector stored earlier. The replication slot cannot be rewound.");
    }
    return true;
  }

  private static void validateSource(SourceConfig config, BiConsumer<String, String> reportError) {
    try {
      SourceDatabase source = config.openConnection(Map.of());
      try (PostgresConnection _ = source.database()) {
        new SourcePrerequisiteValidator(config, new PostgresCatalog(config, source), reportError)
            .checkAll();
      }
    } catch (DatabaseException e) {
      reportError.accept(findConfigKey(e), "Cannot access the source database: " + e.getMessage());
    }
  }

  /** Returns the key whose value is the likely cause of the connection {@code error}. */
  private static String findConfigKey(DatabaseException error) {
    if (error.hasSqlState(SqlState.INVALID_PASSWORD)) {
      return "database.password";
    }
    if (error.hasSqlState(SqlState.INVALID_AUTHORIZATION_SPECIFICATION)) {
      return "database.user";
    }
    return error.hasSqlState(SqlState.INVALID_CATALOG_NAME)
        ? "database.dbname"
        : "database.hostname";
  }
}
