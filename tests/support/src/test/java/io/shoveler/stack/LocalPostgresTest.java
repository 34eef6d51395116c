package io.shoveler.stack;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Tests the settings and crash recovery of {@link LocalPostgres}, and its use as a lake catalog.
 */
class LocalPostgresTest {
  private static LocalPostgres postgres;

  @BeforeAll
  static void startPostgres() {
    postgres = LocalPostgres.start(Map.of("cluster_name", "it's $HOME"));
  }

  @AfterAll
  static void stopPostgres() {
    postgres.close();
  }

  @ParameterizedTest
  @CsvSource({
    "fsync, on",
    "synchronous_commit, on",
    "wal_level, logical",
    "server_encoding, UTF8",
    "listen_addresses, 127.0.0.1",
    "cluster_name, it's $HOME"
  })
  void appliesSetting(String name, String expectedValue) throws SQLException {
    try (Connection connection = DriverManager.getConnection(postgres.getJdbcUrl("postgres"))) {
      assertThat(queryString(connection, "SHOW " + name)).isEqualTo(expectedValue);
    }
  }

  @Test
  void clonesIndependentDatabasesFromTemplate() throws SQLException {
    try (Connection connection = DriverManager.getConnection(postgres.createDatabase("seed"))) {
      connection.createStatement().execute("CREATE TABLE t AS SELECT 42 AS n");
    }
    for (int i = 0; i < 2; i++) {
      try (Connection connection = DriverManager.getConnection(postgres.cloneDatabase("seed"))) {
        assertThat(queryString(connection, "UPDATE t SET n = n + 1 RETURNING n")).isEqualTo("43");
      }
    }
  }

  @Test
  @Tag("long")
  void recoversCommittedRowsAfterKill() throws SQLException {
    String url = postgres.createDatabase();
    try (Connection connection = DriverManager.getConnection(url)) {
      connection.createStatement().execute("CREATE TABLE t AS SELECT 42 AS n");
    }
    postgres.kill();
    postgres.restart();
    try (Connection connection = DriverManager.getConnection(url)) {
      assertThat(queryString(connection, "SELECT n FROM t")).isEqualTo("42");
    }
    assertThat(postgres.getLogFile()).content().contains("automatic recovery in progress");
  }

  private static String queryString(Connection connection, String sql) throws SQLException {
    try (ResultSet rows = connection.createStatement().executeQuery(sql)) {
      rows.next();
      return rows.getString(1);
    }
  }
}
