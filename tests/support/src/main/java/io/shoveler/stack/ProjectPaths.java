package io.shoveler.stack;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;

/**
 * Locates the build artifacts that the local stack runs, relative to the system property {@code
 * shoveler.home}, which the launchers and the build set.
 */
public final class ProjectPaths {
  private ProjectPaths() {}

  public static Path getRoot() {
    return Path.of(requireNonNull(System.getProperty("shoveler.home"), "shoveler.home is not set"));
  }

  public static Path getPluginArchive() {
    return getRoot().resolve("dist/target/shoveler-" + getVersion() + ".zip");
  }

  public static Path getCliArchive() {
    return getRoot().resolve("cli/target/shoveler-cli-" + getVersion() + ".zip");
  }

  /** Returns the plugin directory of Debezium's Postgres source connector. */
  public static Path getDebeziumSourcePlugin() {
    return getRoot().resolve("tests/peers/debezium-source/target/plugin");
  }

  /** Returns the plugin directory of Debezium's JDBC sink connector. */
  public static Path getDebeziumJdbcSinkPlugin() {
    return getRoot().resolve("tests/peers/debezium-jdbc/target/plugin");
  }

  /** Returns the path of {@code fileName} in {@code config-examples}. */
  public static Path getConfigExample(String fileName) {
    return getRoot().resolve("config-examples").resolve(fileName);
  }

  private static String getVersion() {
    return ProjectPaths.class.getPackage().getImplementationVersion();
  }
}
