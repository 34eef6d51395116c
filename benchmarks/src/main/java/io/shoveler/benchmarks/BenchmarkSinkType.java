package io.shoveler.benchmarks;

import io.shoveler.cli.config.ExampleConfigs;
import io.shoveler.core.db.DatabaseException;
import io.shoveler.stack.RowDigest;
import io.shoveler.stack.oracle.InProcessDuckDb;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Map;

/** The sinks that are compared. */
enum BenchmarkSinkType {
  POSTGRES("Shoveler to Postgres"),
  LAKE("Shoveler to DuckLake"),
  DEBEZIUM_JDBC("Debezium JDBC sink");

  final String title;

  BenchmarkSinkType(String title) {
    this.title = title;
  }

  /**
   * Returns the sink's settings. Shoveler's sinks use the example configurations without tuning.
   */
  Map<String, String> buildConfig(String url, Path lakeDirectory) {
    return switch (this) {
      case POSTGRES -> ExampleConfigs.createPostgresSinkConfig(url);
      case LAKE -> ExampleConfigs.createLakeSinkConfig(url, lakeDirectory);
      case DEBEZIUM_JDBC -> buildDebeziumJdbcConfig(url);
    };
  }

  /**
   * Returns the digest of {@code query} on the target. For a lake, DuckDB's own extension is the
   * test oracle.
   */
  RowDigest computeDigest(String url, String query) {
    try (Connection connection =
        this == LAKE
            ? InProcessDuckDb.attachLake(url, "public")
            : DriverManager.getConnection(url)) {
      return RowDigest.of(connection, query);
    } catch (SQLException e) {
      throw new DatabaseException(e);
    }
  }

  private static Map<String, String> buildDebeziumJdbcConfig(String url) {
    Map<String, String> config =
        ExampleConfigs.createPostgresSinkConfig(url + "&reWriteBatchedInserts=true");
    config.put("connector.class", "io.debezium.connector.jdbc.JdbcSinkConnector");
    // The Debezium JDBC sink cannot read heartbeat records.
    config.put("topics.regex", "market\\.public\\..*");
    config.put("connection.password", "unused");
    config.put("collection.name.format", "${source.table}");
    config.put("schema.evolution", "basic");
    config.put("insert.mode", "upsert");
    config.put("primary.key.mode", "record_key");
    config.put("delete.enabled", "true");
    config.put("batch.size", "5000");
    config.put("consumer.override.max.poll.records", "5000");
    config.put("consumer.override.max.partition.fetch.bytes", "4194304");
    config.put("use.reduction.buffer", "true");
    config.put("dialect.postgres.unnest.insert.enabled", "true");
    return config;
  }
}
