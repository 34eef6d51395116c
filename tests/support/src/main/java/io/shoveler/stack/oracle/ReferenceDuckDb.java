package io.shoveler.stack.oracle;

import io.shoveler.stack.ShutdownRegistry;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.opentest4j.TestAbortedException;

/**
 * The tests' entry point to the oracle. Its child JVM starts on first use and exits with this one.
 *
 * <p>A test that cannot finish without the oracle is annotated with {@link RequiresOracle}. A test
 * that uses it only for an additional check calls {@link #isAvailable} first. The build's summary
 * counts both kinds. With {@code -Doracle.required}, both fail if the oracle is absent.
 */
public final class ReferenceDuckDb {
  /** The setting does not exist before DuckDB 2.0, whose predecessors write only format 1.0. */
  private static final String FORMAT_SETTING_SQL =
      "FROM duckdb_settings() WHERE name = 'ducklake_default_version'";

  private record StartedOracle(OracleProcess process, OracleInstallation installation) {}

  private static @Nullable StartedOracle startedOracle;

  private ReferenceDuckDb() {}

  /**
   * Returns whether the oracle's extensions are installed. If not, the calling test is counted as
   * having run without its oracle check.
   */
  public static boolean isAvailable() {
    OracleInstallation installation = getOracle().installation();
    OracleUsageListener.recordUsage(installation);
    if (!installation.hasExtensions() && Boolean.getBoolean("oracle.required")) {
      throw new IllegalStateException(
          "oracle.required is set. " + installation.describeMissingExtensions());
    }
    return installation.hasExtensions();
  }

  /** Attaches the lake in the schema {@code public}, whose files are in {@code dataDirectory}. */
  public static DuckDbClient attachLake(String catalogUrl, Path dataDirectory) {
    return attachLake(catalogUrl, "public", DuckLakeSql.buildDataPathOption(dataDirectory));
  }

  /**
   * Opens a session in the UTC time zone with the lake as its current catalog. A lake that does not
   * exist is created in format 1.0. Skips the calling test if the oracle is absent.
   *
   * @param options additional ATTACH options, such as {@code READ_ONLY}
   */
  public static DuckDbClient attachLake(
      String catalogUrl, String metadataSchema, String... options) {
    OracleUsageListener.requireDeclaredUsage();
    if (!isAvailable()) {
      throw new TestAbortedException(getOracle().installation().describeMissingExtensions());
    }
    var client = new DuckDbClient(getOracle().process());
    try {
      InProcessDuckDb.loadExtensions(client);
      if (!client.queryRows(FORMAT_SETTING_SQL).isEmpty()) {
        client.executeStatements("SET ducklake_default_version = '1.0'");
      }
      client.executeStatements(
          DuckLakeSql.buildAttachSql(catalogUrl, metadataSchema, options),
          DuckLakeSql.USE_LAKE_SQL,
          "SET TimeZone = 'UTC'");
      return client;
    } catch (RuntimeException e) {
      try (client) {
        throw e;
      }
    }
  }

  private static synchronized StartedOracle getOracle() {
    if (startedOracle == null) {
      var process = new OracleProcess();
      ShutdownRegistry.registerResource(process);
      try (var client = new DuckDbClient(process)) {
        startedOracle = new StartedOracle(process, OracleInstallation.from(client));
      }
    }
    return startedOracle;
  }
}
