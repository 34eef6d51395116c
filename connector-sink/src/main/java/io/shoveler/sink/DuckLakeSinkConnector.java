package io.shoveler.sink;

import io.shoveler.core.db.PostgresConnection;
import io.shoveler.engine.target.Target;
import io.shoveler.engine.target.ducklake.LakeTarget;
import io.shoveler.sink.config.LakeSinkConfig;
import io.shoveler.sink.config.SinkConfig;
import java.util.function.BiConsumer;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;

/** The sink connector that replicates source tables to DuckLake tables. */
public final class DuckLakeSinkConnector extends ShovelerSinkConnector {
  @Override
  public ConfigDef config() {
    return LakeSinkConfig.CONFIG_DEF;
  }

  @Override
  public Class<? extends Task> taskClass() {
    return DuckLakeSinkTask.class;
  }

  @Override
  Target createTarget(SinkConfig config) {
    return new LakeTarget(
        config.getDatabaseSettings(), new LakeSinkConfig(config).getLakeSettings());
  }

  @Override
  String getLakeSchema(SinkConfig config) {
    return new LakeSinkConfig(config).getLakeSettings().metadataSchema();
  }

  @Override
  void validateTarget(
      SinkConfig config, PostgresConnection database, BiConsumer<String, String> errorReporter) {
    new LakeSinkConfig(config).validateLake(database, errorReporter);
  }

  /** The task of {@link DuckLakeSinkConnector}. */
  public static final class DuckLakeSinkTask extends ShovelerSinkTask {
    @Override
    ShovelerSinkConnector createConnector() {
      return new DuckLakeSinkConnector();
    }
  }
}
