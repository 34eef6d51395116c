package io.shoveler.source.ducklake;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.debezium.config.Configuration;
import io.debezium.connector.postgresql.PostgresConnectorConfig;
import io.shoveler.connect.config.LakeAccessConfig;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.Sql;
import io.shoveler.core.db.DatabaseException;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.SqlState;
import io.shoveler.ducklake.catalog.DataPaths;
import io.shoveler.ducklake.catalog.DuckLakeCatalog;
import io.shoveler.ducklake.catalog.LakeTable;
import io.shoveler.ducklake.feed.ChangeFeed;
import io.shoveler.ducklake.settings.LakeSettings;
import io.shoveler.ducklake.store.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigValue;

/**
 * Validates the configuration of the DuckLake source against the lake, without modifying anything.
 */
public final class LakeSourceConfigValidator {
  /**
   * Unknown keys with these prefixes are rejected, because ignoring one would hide a misspelling or
   * leave a column unmasked.
   */
  private static final Pattern RESERVED_KEY_PATTERN =
      Pattern.compile("(connection|ducklake|table|column|snapshot|database)\\..*");

  private final Map<String, String> userSettings;
  private final Map<String, ConfigValue> configValues;

  private LakeSourceConfigValidator(Map<String, String> userSettings) {
    this.userSettings = userSettings;
    this.configValues = new LinkedHashMap<>(LakeSourceConfig.DEFINITION.validateAll(userSettings));
  }

  public static Config validateSettings(Map<String, String> userSettings) {
    LakeSourceConfigValidator validator = new LakeSourceConfigValidator(userSettings);
    validator.checkKeys();
    if (validator.hasNoErrors()) {
      validator.checkLake(new LakeSourceConfig(userSettings));
    }
    return new Config(List.copyOf(validator.configValues.values()));
  }

  private void checkKeys() {
    for (String key : Sets.difference(userSettings.keySet(), LakeSourceConfig.DEFINITION.names())) {
      if (RESERVED_KEY_PATTERN.matcher(key).matches()
          && !LakeSourceConfig.ID_COLUMNS_PATTERN.matcher(key).matches()) {
        addError(
            key,
            "This connector has no setting "
                + key
                + ". Remove it, or see docs/lake-source.md for the supported keys.");
      }
    }
    Configuration.from(Maps.filterValues(userSettings, Objects::nonNull))
        .validate(
            io.debezium.config.Field.setOf(
                PostgresConnectorConfig.TOPIC_PREFIX,
                PostgresConnectorConfig.TABLE_INCLUDE_LIST,
                PostgresConnectorConfig.TABLE_EXCLUDE_LIST))
        .forEach((key, value) -> value.errorMessages().forEach(message -> addError(key, message)));
  }

  private void checkLake(LakeSourceConfig config) {
    LakeSettings settings = config.getLakeSettings();
    LakeAccessConfig.validateSettings(settings, this::addError);
    runCheck(
        LakeSourceConfig.URL,
        () -> {
          try (PostgresConnection database = config.getDatabaseSettings().connect()) {
            if (!ChangeFeed.hasLake(database, settings.metadataSchema())) {
              addError(
                  LakeAccessConfig.METADATA_SCHEMA,
                  "There is no lake in schema "
                      + Sql.quoteIdentifier(settings.metadataSchema())
                      + ". Specify the METADATA_SCHEMA that DuckDB uses to attach the lake.");
            } else if (hasNoErrors()) {
              runCheck(LakeAccessConfig.DATA_PATH, () -> checkFiles(database, settings));
            }
          }
        });
    if (hasNoErrors()) {
      runCheck(LakeSourceConfig.URL, () -> checkTables(config));
    }
  }

  private static void checkFiles(PostgresConnection database, LakeSettings settings) {
    DuckLakeCatalog catalog = DuckLakeCatalog.openForReading(database, settings);
    String dataPath = catalog.getDataPath();
    if (dataPath.startsWith(DataPaths.S3_SCHEME)) {
      FileStore.checkDataPath(dataPath, settings.s3());
    } else if (!Files.isReadable(Path.of(dataPath))
        && database.hasRows(catalog.qualifySql("SELECT FROM lake.ducklake_data_file LIMIT 1"))) {
      throw new ShovelerException(
          "The lake's files are in "
              + dataPath
              + ", which this worker cannot read. Mount the directory at that path.");
    }
  }

  private void checkTables(LakeSourceConfig config) {
    Set<String> unmatchedKeys =
        new TreeSet<>(
            Sets.filter(
                userSettings.keySet(),
                LakeSourceConfig.ID_COLUMNS_PATTERN.asMatchPredicate()::test));
    try (ChangeFeed feed =
        ChangeFeed.open(config.getDatabaseSettings(), config.getLakeSettings())) {
      for (LakeTable.LakeTableEntry entry : feed.listTables()) {
        if (config.getEventConfig().isTableIncluded(entry.name())) {
          config
              .findIdColumnsKey(entry.name())
              .ifPresent(key -> {
                unmatchedKeys.remove(key);
                runCheck(key, () -> config.resolveKeyColumnIds(feed.getTable(entry.id())));
              });
          runCheck(LakeSourceConfig.TABLE_INCLUDE_LIST, () -> feed.checkReadable(entry.id()));
        }
      }
    }
    unmatchedKeys.forEach(key ->
        addError(
            key,
            "No captured table has this name. Use the table's name in the lake, such as main.orders."));
  }

  private void runCheck(String key, Runnable check) {
    try {
      check.run();
    } catch (DatabaseException e) {
      boolean isRoleError =
          e.hasSqlState(SqlState.INVALID_AUTHORIZATION_CLASS, SqlState.INSUFFICIENT_PRIVILEGE);
      addError(
          e.hasSqlState(SqlState.INVALID_PASSWORD)
              ? LakeSourceConfig.PASSWORD
              : isRoleError ? LakeSourceConfig.USERNAME : LakeSourceConfig.URL,
          "Cannot read the lake's catalog: " + e.getMessage());
    } catch (ShovelerException e) {
      addError(key, e.getMessage());
    }
  }

  private void addError(String key, String message) {
    configValues.computeIfAbsent(key, ConfigValue::new).addErrorMessage(message);
  }

  private boolean hasNoErrors() {
    return configValues.values().stream().allMatch(value -> value.errorMessages().isEmpty());
  }
}
