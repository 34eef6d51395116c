package io.shoveler.benchmarks;

import com.google.common.math.Quantiles;
import io.shoveler.stack.LocalPostgres;
import io.shoveler.stack.TempDirectory;
import io.shoveler.stack.oracle.DuckLakeSql;
import io.shoveler.stack.oracle.InProcessDuckDb;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Measures the upsert rate of a lake table against DuckDB's DuckLake extension. */
@Command(
    name = "lake-upsert",
    description = "Updates of random keys in a 10M-row lake table, compared with DuckDB.")
final class LakeUpsertBenchmark extends Benchmark {
  private static final int DUCKDB_COMMITS = 7;
  private static final List<String> DUCKDB_UPSERT_STATEMENTS =
      List.of(
          "MERGE INTO orders USING changes USING (id) WHEN MATCHED THEN UPDATE WHEN NOT MATCHED THEN INSERT",
          "BEGIN; DELETE FROM orders WHERE id IN (SELECT id FROM changes); INSERT INTO orders FROM changes; COMMIT");

  @Option(names = "--headline-only", description = "Measure only commits of 1,000 updates.")
  private boolean headlineOnly;

  @Override
  protected double measureRatio() throws SQLException {
    int rowCount = scaleCount(10_000_000);
    double headlineRatio = 0;
    try (LocalPostgres postgres = startPostgres();
        OrdersLake lake = new OrdersLake(postgres, rowCount)) {
      OrdersLake.warmUp(postgres);
      for (int updatesPerCommit : headlineOnly ? List.of(1000) : List.of(1000, 10_000, 10)) {
        double duckDbRate = measureDuckDbRate(postgres, rowCount, updatesPerCommit);
        // The update count triggers a rewrite of every file or, with commits of 10 rows, two
        // flushes.
        double shovelerRate =
            lake.measureUpdateRate(
                updatesPerCommit == 10 ? scaleCount(100_000) : rowCount / 10 * 3, updatesPerCommit);
        printLine(
            "%,6d per commit: Shoveler %,.0f updates/s including maintenance, DuckDB %,.0f without maintenance: ratio %.1f",
            updatesPerCommit, shovelerRate, duckDbRate, shovelerRate / duckDbRate);
        headlineRatio = updatesPerCommit == 1000 ? shovelerRate / duckDbRate : headlineRatio;
      }
      lake.verifyRows();
    }
    return headlineRatio;
  }

  /** Returns the median updates per second of DuckDB's faster upsert statement, on a new table. */
  private static double measureDuckDbRate(
      LocalPostgres postgres, int rowCount, int updatesPerCommit) throws SQLException {
    try (TempDirectory tempDirectory = TempDirectory.create("peer");
        Connection duckDb =
            InProcessDuckDb.attachLake(
                postgres.createDatabase(),
                "public",
                DuckLakeSql.buildDataPathOption(tempDirectory.path()));
        Statement statement = duckDb.createStatement()) {
      statement.execute(
          "CREATE TABLE orders AS SELECT "
              + OrdersLake.ROW_SQL
              + " FROM range("
              + rowCount
              + ") t (id), (SELECT 0 AS version)");
      double[][] seconds = new double[DUCKDB_UPSERT_STATEMENTS.size()][DUCKDB_COMMITS];
      for (int commit = 0; commit < DUCKDB_COMMITS; commit++) {
        for (int statementIndex = 0;
            statementIndex < DUCKDB_UPSERT_STATEMENTS.size();
            statementIndex++) {
          statement.execute(
              "CREATE OR REPLACE TEMP TABLE changes AS SELECT "
                  + OrdersLake.ROW_SQL
                  + " FROM (SELECT DISTINCT floor(random() * "
                  + rowCount
                  + ")::bigint AS id, 1 AS version FROM range("
                  + updatesPerCommit
                  + "))");
          long startNanos = System.nanoTime();
          statement.execute(DUCKDB_UPSERT_STATEMENTS.get(statementIndex));
          seconds[statementIndex][commit] = getSecondsSince(startNanos);
        }
      }
      return updatesPerCommit
          / Stream.of(seconds).mapToDouble(Quantiles.median()::compute).min().orElseThrow();
    }
  }
}
