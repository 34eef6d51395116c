package io.shoveler.benchmarks;

import io.shoveler.ducklake.LakeTableStatus;
import io.shoveler.stack.LocalPostgres;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import picocli.CommandLine.Command;

/** Measures how much continuous updates slow down DuckDB's queries on a lake table. */
@Command(
    name = "lake-read",
    description =
        "DuckDB queries on a continuously updated table, compared with a newly written copy.")
final class LakeReadBenchmark extends Benchmark {
  private static final int SAMPLES = 13;
  private static final int RUNS = 3;
  private static final String SCAN_SQL =
      "SELECT status, count(*), max(id), max(customer), max(note), sum(amount), max(created), bool_or(gift), sum(quantity) FROM %s GROUP BY 1";

  @Override
  protected double measureRatio() throws SQLException {
    int rowCount = scaleCount(10_000_000);
    String lookupSql = "FROM %s WHERE id = " + rowCount / 3;
    try (LocalPostgres postgres = startPostgres();
        OrdersLake lake = new OrdersLake(postgres, rowCount);
        Connection duckDb = lake.attachDuckDb();
        Statement statement = duckDb.createStatement()) {
      // Use the same encodings as Shoveler's files, which DuckDB reads faster than its default
      // encodings.
      statement.execute("CALL set_option('parquet_version', 2)");
      statement.execute("CREATE TABLE fresh AS FROM public.orders");
      double updatedScanMillis = 0;
      double freshScanMillis = 0;
      double updatedLookupMillis = 0;
      double freshLookupMillis = 0;
      // The samples cover all stages of flushing, over one complete rewrite cycle.
      for (int sample = 0; sample < SAMPLES; sample++) {
        // The large commits write Parquet, and the small ones are inlined.
        lake.commitUpdates(rowCount / 4 / SAMPLES * 9 / 10, 1000);
        lake.commitUpdates(rowCount / 4 / SAMPLES / 10, 100);
        lake.runDueMaintenance();
        double updatedMillis = measureMeanMillis(statement, SCAN_SQL.formatted("public.orders"));
        double freshMillis = measureMeanMillis(statement, SCAN_SQL.formatted("fresh"));
        LakeTableStatus status = lake.readStatus();
        printLine(
            "%,6d inlined rows, %,7d inlined deletes, %d files: %.0f ms updated, %.0f ms fresh",
            status.inlinedRowCount(),
            status.inlinedDeleteCount(),
            status.fileCount(),
            updatedMillis,
            freshMillis);
        updatedScanMillis += updatedMillis;
        freshScanMillis += freshMillis;
        updatedLookupMillis += measureMeanMillis(statement, lookupSql.formatted("public.orders"));
        freshLookupMillis += measureMeanMillis(statement, lookupSql.formatted("fresh"));
      }
      lake.verifyRows();
      printLine(
          "Scan: %.0f ms updated, %.0f ms fresh",
          updatedScanMillis / SAMPLES, freshScanMillis / SAMPLES);
      printLine(
          "Key lookup: %.0f ms updated, %.0f ms fresh",
          updatedLookupMillis / SAMPLES, freshLookupMillis / SAMPLES);
      return freshScanMillis / updatedScanMillis;
    }
  }

  private static double measureMeanMillis(Statement statement, String query) throws SQLException {
    long startNanos = System.nanoTime();
    for (int run = 0; run < RUNS; run++) {
      statement.execute(query);
    }
    return getSecondsSince(startNanos) * 1000 / RUNS;
  }
}
