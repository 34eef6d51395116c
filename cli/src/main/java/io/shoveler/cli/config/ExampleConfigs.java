package io.shoveler.cli.config;

import io.shoveler.stack.LocalPostgres;
import io.shoveler.stack.ProjectPaths;
import java.nio.file.Path;
import java.util.Map;

/**
 * Loads the connector configurations in {@code config-examples} and points them at a local server.
 */
public final class ExampleConfigs {
  private ExampleConfigs() {}

  public static Map<String, String> createSourceConfig(LocalPostgres postgres, String database) {
    Map<String, String> config =
        ConnectorFile.readUnresolved(ProjectPaths.getConfigExample("source.json"));
    config.put("database.hostname", postgres.getHost());
    config.put("database.port", String.valueOf(postgres.getPort()));
    config.put("database.dbname", database);
    config.remove("database.password");
    return config;
  }

  public static Map<String, String> createPostgresSinkConfig(String url) {
    return createSinkConfig("postgres-sink.json", url);
  }

  public static Map<String, String> createLakeSinkConfig(String catalogUrl, Path dataDirectory) {
    Map<String, String> config = createSinkConfig("lake-sink.json", catalogUrl);
    config.put("ducklake.data.path", dataDirectory + "/");
    return config;
  }

  private static Map<String, String> createSinkConfig(String fileName, String url) {
    Map<String, String> config =
        ConnectorFile.readUnresolved(ProjectPaths.getConfigExample(fileName));
    config.put("connection.url", url);
    config.remove("connection.password");
    return config;
  }
}
