package io.shoveler.sink;

import com.google.common.base.Ticker;
import com.google.common.collect.Sets;
import io.shoveler.connect.config.MisspelledKeyDetector;
import io.shoveler.connect.metrics.MetricsPublisher;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.ShovelerVersion;
import io.shoveler.core.db.DatabaseException;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.SqlState;
import io.shoveler.engine.state.KafkaPartition;
import io.shoveler.engine.state.OffsetStore;
import io.shoveler.engine.state.StateSchema;
import io.shoveler.engine.state.StoredOffset;
import io.shoveler.engine.target.Target;
import io.shoveler.sink.config.SinkConfig;
import io.shoveler.sink.config.StreamTableSettings;
import io.shoveler.sink.config.TableOverrides;
import io.shoveler.sink.metrics.SinkMetrics;
import io.shoveler.streams.runtime.MirrorInputProvider;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigValue;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkConnector;
import org.jspecify.annotations.Nullable;

/**
 * The base class of both sink connectors. It configures tasks, validates settings and alters the
 * stored offsets.
 */
public abstract class ShovelerSinkConnector extends SinkConnector {
  /**
   * An unknown key with one of these prefixes is an error, because it cannot belong to Connect or a
   * converter.
   */
  private static final List<String> RESERVED_PREFIXES =
      List.of("connection.", "ducklake.", "batch.", "commit.", "history.");

  private Map<String, String> settings = Map.of();
  private @Nullable MetricsPublisher metricsPublisher;

  /**
   * Creates the target. This must be cheap, and the target must start nothing before the first
   * write.
   */
  abstract Target createTarget(SinkConfig config);

  /** Returns the mirror tables that the stream tables of this connector can read. */
  public MirrorInputProvider createStreamInputs(SinkConfig config) {
    return MirrorInputProvider.of(() -> createTarget(config));
  }

  /** Returns the schema of the DuckLake catalog, or null if the target is not a lake. */
  @Nullable String getLakeSchema(SinkConfig config) {
    return null;
  }

  public SinkComponentFactory createComponentFactory(Map<String, String> connectorSettings) {
    return new SinkComponentFactory(this, connectorSettings);
  }

  /**
   * Validates the target-specific settings. It is called after all keys have been parsed and the
   * database is reachable.
   */
  void validateTarget(
      SinkConfig config, PostgresConnection database, BiConsumer<String, String> errorReporter) {}

  @Override
  public String version() {
    return ShovelerVersion.getVersion();
  }

  @Override
  public void start(Map<String, String> settings) {
    this.settings = settings;
    SinkComponentFactory factory = createComponentFactory(settings);
    metricsPublisher =
        new MetricsPublisher(
            factory.getConnectorName(),
            factory::openConnection,
            new SinkMetrics(factory::readReport, Ticker.systemTicker())::readMetrics);
  }

  @Override
  public List<Map<String, String>> taskConfigs(int maxTasks) {
    return Collections.nCopies(maxTasks, settings);
  }

  @Override
  public void stop() {
    if (metricsPublisher != null) {
      metricsPublisher.close();
    }
  }

  @Override
  public Config validate(Map<String, String> connectorSettings) {
    Map<String, ConfigValue> values = new LinkedHashMap<>(config().validateAll(connectorSettings));
    BiConsumer<String, String> errorReporter =
        (key, message) -> values.computeIfAbsent(key, ConfigValue::new).addErrorMessage(message);
    TableOverrides.validateSettings(connectorSettings).forEach(errorReporter);
    new StreamTableSettings(connectorSettings).getErrors().forEach(errorReporter);
    Map<String, String> misspelledKeys =
        MisspelledKeyDetector.findMisspelledKeys(connectorSettings.keySet(), config().names());
    misspelledKeys.forEach(errorReporter);
    for (String key :
        Sets.difference(
            connectorSettings.keySet(), Sets.union(config().names(), misspelledKeys.keySet()))) {
      RESERVED_PREFIXES.stream()
          .filter(key::startsWith)
          .forEach(prefix ->
              errorReporter.accept(
                  key,
                  "This connector has no setting "
                      + key
                      + ". Valid settings with the same prefix are "
                      + config().names().stream()
                          .filter(name -> name.startsWith(prefix))
                          .sorted()
                          .toList()
                      + "."));
    }
    if (values.values().stream().allMatch(value -> value.errorMessages().isEmpty())) {
      validateDatabase(connectorSettings, errorReporter);
    }
    return new Config(List.copyOf(values.values()));
  }

  @Override
  public boolean alterOffsets(
      Map<String, String> connectorSettings, Map<TopicPartition, @Nullable Long> requestedOffsets) {
    SinkConfig config = new SinkConfig(config(), connectorSettings);
    try (PostgresConnection database = config.getDatabaseSettings().connect()) {
      if (!StateSchema.isInstalled(database)) {
        if (requestedOffsets.values().stream().anyMatch(Objects::nonNull)) {
          throw new ConnectException(
              "The connector has not run against this database yet. Resume it, stop it, and set the offsets then.");
        }
        return true;
      }
      StateSchema.installOrMigrate(database);
      OffsetStore offsetStore = new OffsetStore(config.getConnectorName());
      // The map is empty only for a reset of a connector that has no offsets in Kafka.
      if (requestedOffsets.isEmpty()) {
        offsetStore.deleteAllOffsets(database);
      }
      Map<KafkaPartition, StoredOffset> storedOffsets = new HashMap<>();
      requestedOffsets.forEach((partition, offset) ->
          storedOffsets.put(
              ShovelerSinkTask.toPartition(partition), new StoredOffset(offset, null)));
      offsetStore.overwriteOffsets(database, storedOffsets);
      return true;
    }
  }

  private void validateDatabase(
      Map<String, String> connectorSettings, BiConsumer<String, String> errorReporter) {
    SinkConfig config = new SinkConfig(config(), connectorSettings);
    try (PostgresConnection database = config.getDatabaseSettings().connect()) {
      if (!StateSchema.isInstalled(database)) {
        database
            .queryFirst(
                """
                SELECT format('GRANT CREATE ON DATABASE %I TO %I', current_database(), current_user)
                WHERE NOT has_database_privilege(current_database(), 'CREATE') AND to_regnamespace('shoveler') IS NULL\
                """,
                row -> row.getString(1))
            .ifPresent(grant ->
                errorReporter.accept(
                    SinkConfig.USERNAME,
                    "The role cannot create the schema shoveler. Run: " + grant + ";"));
      }
      validateTarget(config, database, errorReporter);
      new StreamTableSettings(connectorSettings)
          .validateQueries(database, () -> createStreamInputs(config), errorReporter);
    } catch (DatabaseException e) {
      String key =
          e.hasSqlState(SqlState.INVALID_PASSWORD)
              ? SinkConfig.PASSWORD
              : e.hasSqlState(SqlState.INVALID_AUTHORIZATION_CLASS)
                  ? SinkConfig.USERNAME
                  : SinkConfig.URL;
      errorReporter.accept(key, "Cannot use the database: " + e.getMessage());
    } catch (ShovelerException e) {
      errorReporter.accept(SinkConfig.URL, String.valueOf(e.getMessage()));
    }
  }
}
