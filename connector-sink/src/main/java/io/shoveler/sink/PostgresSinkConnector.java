package io.shoveler.sink;

import io.shoveler.engine.target.Target;
import io.shoveler.engine.target.postgres.PostgresTarget;
import io.shoveler.sink.config.SinkConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;

/** The sink connector that replicates source tables to Postgres tables. */
public final class PostgresSinkConnector extends ShovelerSinkConnector {
  private static final ConfigDef CONFIG_DEF = SinkConfig.createConfigDef(0);

  @Override
  public ConfigDef config() {
    return CONFIG_DEF;
  }

  @Override
  public Class<? extends Task> taskClass() {
    return PostgresSinkTask.class;
  }

  @Override
  Target createTarget(SinkConfig config) {
    return new PostgresTarget();
  }

  /** The task of {@link PostgresSinkConnector}. */
  public static final class PostgresSinkTask extends ShovelerSinkTask {
    @Override
    ShovelerSinkConnector createConnector() {
      return new PostgresSinkConnector();
    }
  }
}
