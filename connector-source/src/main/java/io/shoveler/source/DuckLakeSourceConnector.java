package io.shoveler.source;

import io.shoveler.core.ShovelerVersion;
import io.shoveler.source.ducklake.LakeOffset;
import io.shoveler.source.ducklake.LakeSourceConfig;
import io.shoveler.source.ducklake.LakeSourceConfigValidator;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.Config;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.source.SourceConnector;
import org.jspecify.annotations.Nullable;

/**
 * Source connector that captures the tables of a DuckLake, from any writer, as Debezium change
 * events.
 */
public final class DuckLakeSourceConnector extends SourceConnector {
  private Map<String, String> settings = Map.of();

  @Override
  public String version() {
    return ShovelerVersion.getVersion();
  }

  @Override
  public void start(Map<String, String> settings) {
    this.settings = settings;
  }

  @Override
  public Class<? extends Task> taskClass() {
    return DuckLakeSourceTask.class;
  }

  /**
   * Returns one task configuration, since one task reads all tables. For parallelism, split the
   * tables between connectors.
   */
  @Override
  public List<Map<String, String>> taskConfigs(int maxTasks) {
    return List.of(settings);
  }

  @Override
  public void stop() {}

  @Override
  public ConfigDef config() {
    return LakeSourceConfig.DEFINITION;
  }

  @Override
  public Config validate(Map<String, String> connectorSettings) {
    return LakeSourceConfigValidator.validateSettings(connectorSettings);
  }

  @Override
  public boolean alterOffsets(
      Map<String, String> connectorSettings,
      Map<Map<String, ?>, @Nullable Map<String, ?>> offsets) {
    if (offsets.values().stream()
        .anyMatch(offset -> offset != null && LakeOffset.from(offset) == null)) {
      throw new ConnectException(
          "Invalid offset for the DuckLake source connector. Reset the offset, or set it to one that this connector stored earlier.");
    }
    return true;
  }
}
