package io.shoveler.cli.demo;

import static java.util.Objects.requireNonNull;

import io.shoveler.cli.config.ExampleConfigs;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.stack.ConnectorGroup;
import io.shoveler.stack.LocalPostgres;
import io.shoveler.stack.LocalStack;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** The three example connectors, configured for a local stack. */
record DemoPipeline(
    ConnectorGroup connectors,
    Map<String, String> sourceConfig,
    Map<String, String> postgresSinkConfig,
    Map<String, String> lakeSinkConfig) {

  static DemoPipeline of(LocalStack stack, Path lakeDirectory) {
    LocalPostgres postgres = stack.postgres();
    Map<String, String> lakeSinkConfig =
        ExampleConfigs.createLakeSinkConfig(postgres.createDatabase("lake"), lakeDirectory);
    // This is far below the default, so that a short run shows several flushes.
    lakeSinkConfig.put("ducklake.flush.rows", "2000");
    Map<String, String> postgresSinkConfig =
        ExampleConfigs.createPostgresSinkConfig(postgres.createDatabase("mirror"));
    postgresSinkConfig.put("history.tables", ".*rentals");
    postgresSinkConfig.put("stream.table.gpus_in_use.query", MarketplaceWorkload.GPUS_IN_USE_SQL);
    return new DemoPipeline(
        new ConnectorGroup(stack.connect().getClient()),
        ExampleConfigs.createSourceConfig(postgres, MarketplaceWorkload.DATABASE),
        postgresSinkConfig,
        lakeSinkConfig);
  }

  static String getConnectorName(Map<String, String> config) {
    return requireNonNull(config.get("name"));
  }

  static String getConnectionUrl(Map<String, String> sinkConfig) {
    return requireNonNull(sinkConfig.get("connection.url"));
  }

  static PostgresConnection openDatabase(String url) {
    return new DatabaseSettings(url, null, null).connect();
  }

  List<Map<String, String>> getConnectorConfigs() {
    return List.of(sourceConfig, postgresSinkConfig, lakeSinkConfig);
  }

  /** Waits until {@code condition} is true. Throws if a connector fails first. */
  void waitUntil(String description, BooleanSupplier condition) {
    connectors.getPoller().waitUntil(description, condition);
  }
}
