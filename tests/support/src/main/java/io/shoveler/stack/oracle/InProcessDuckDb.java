package io.shoveler.stack.oracle;

import io.shoveler.stack.JdbcSession;
import io.shoveler.stack.SqlSession;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Properties;

/**
 * Opens DuckDB with its lake extensions on this JVM's driver. The oracle's child JVM uses it, and
 * so do the benchmarks, whose peer must not pay for interprocess communication. Extensions are
 * never downloaded.
 */
public final class InProcessDuckDb {
  private InProcessDuckDb() {}

  /**
   * Opens a DuckDB with the lake attached as its current catalog. A lake that does not exist is
   * created, in DuckDB's default format unless {@code options} include {@code DUCKLAKE_VERSION}.
   */
  public static Connection attachLake(String catalogUrl, String metadataSchema, String... options)
      throws SQLException {
    Connection connection = openConnection();
    try {
      SqlSession session = new JdbcSession(connection);
      loadExtensions(session);
      session.executeStatements(
          DuckLakeSql.buildAttachSql(catalogUrl, metadataSchema, options),
          DuckLakeSql.USE_LAKE_SQL);
      return connection;
    } catch (RuntimeException e) {
      connection.close();
      throw e;
    }
  }

  /** Opens a new in-memory database with no extension loaded. */
  static Connection openConnection() throws SQLException {
    var properties = new Properties();
    properties.setProperty("allow_unsigned_extensions", "true");
    properties.setProperty("autoinstall_known_extensions", "false");
    return DriverManager.getConnection("jdbc:duckdb:", properties);
  }

  static void loadExtensions(SqlSession session) {
    OracleInstallation installation = OracleInstallation.from(session);
    if (!installation.hasExtensions()) {
      throw new IllegalStateException(installation.describeMissingExtensions());
    }
    session.executeStatements("LOAD ducklake", "LOAD postgres");
  }
}
