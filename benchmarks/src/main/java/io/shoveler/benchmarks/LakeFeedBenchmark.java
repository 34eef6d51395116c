package io.shoveler.benchmarks;

import static java.util.Objects.requireNonNull;

import com.google.common.math.Quantiles;
import io.shoveler.core.TableName;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.feed.ChangeFeed;
import io.shoveler.ducklake.feed.FeedOffset;
import io.shoveler.ducklake.feed.SnapshotLog;
import io.shoveler.ducklake.settings.LakeSettings;
import io.shoveler.engine.state.StateSchema;
import io.shoveler.engine.target.ducklake.LakeTarget;
import io.shoveler.stack.JdbcSession;
import io.shoveler.stack.LocalPostgres;
import io.shoveler.stack.Poller;
import io.shoveler.stack.TempDirectory;
import io.shoveler.stack.oracle.DuckLakeSql;
import io.shoveler.stack.oracle.InProcessDuckDb;
import io.shoveler.streams.StreamDefinition;
import io.shoveler.streams.compiler.RefreshMode;
import io.shoveler.streams.runtime.MirrorInputProvider;
import io.shoveler.streams.runtime.StreamMaintenanceWorker;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

/**
 * Measures the time to read a change that DuckDB commits into Java values, with the change feed and
 * with {@code table_changes}.
 */
@Command(
    name = "lake-feed",
    description = "Shoveler's change feed, compared with DuckDB's table_changes.")
final class LakeFeedBenchmark extends Benchmark {
  private static final int BULK_ROW_COUNT = 100_000;
  private static final String ROWS_SQL =
      "SELECT i AS event_id, (i %% 50)::int AS category_id, (i %% 10000 / 100)::decimal(9, 2) AS amount,"
          + " 'page/' || i %% 977 AS page, timestamp '2026-01-01' + to_seconds(i) AS happened_at FROM range(%d, %d) r (i)";

  /** The median read times of Shoveler and DuckDB. */
  private record MedianTimes(double shovelerMillis, double duckDbMillis) {
    double getSpeedup() {
      return duckDbMillis / shovelerMillis;
    }
  }

  private long nextId;

  @Override
  protected double measureRatio() throws Exception {
    try (LocalPostgres postgres = startPostgres();
        TempDirectory tempDirectory = TempDirectory.create("lake")) {
      DatabaseSettings catalog = new DatabaseSettings(postgres.createDatabase(), null, null);
      LakeSettings settings = LakeSettings.of("public", null);
      try (Connection connection =
              InProcessDuckDb.attachLake(
                  catalog.url(),
                  "public",
                  DuckLakeSql.buildDataPathOption(tempDirectory.path()),
                  "DUCKLAKE_VERSION '1.0'");
          ChangeFeed feed = ChangeFeed.open(catalog, settings)) {
        var duckDb = new JdbcSession(connection);
        duckDb.executeStatements("SET TimeZone = 'UTC'");
        int rowCount = scaleCount(10_000_000);
        duckDb.executeStatements("CREATE TABLE raw_events AS " + buildNewRowsSql(rowCount));
        MedianTimes inlinedTimes =
            compareReadTimes(
                duckDb,
                feed,
                scaleCount(600),
                1,
                _ -> "INSERT INTO raw_events " + buildNewRowsSql(1));
        printLine(
            "One inlined row, in a table of %,d: Shoveler %.2f ms, DuckDB %.2f ms",
            rowCount, inlinedTimes.shovelerMillis, inlinedTimes.duckDbMillis);
        int roundCount = Math.max(6, scaleCount(20));
        MedianTimes insertTimes =
            compareReadTimes(
                duckDb,
                feed,
                roundCount,
                BULK_ROW_COUNT,
                _ -> "INSERT INTO raw_events " + buildNewRowsSql(BULK_ROW_COUNT));
        printBulkResult("inserted", insertTimes);
        IntFunction<String> bulkPredicate =
            round ->
                " WHERE event_id >= %d AND event_id < %d"
                    .formatted(
                        nextId - (round + 1L) * BULK_ROW_COUNT,
                        nextId - (long) round * BULK_ROW_COUNT);
        printBulkResult(
            "updated",
            compareReadTimes(
                duckDb,
                feed,
                roundCount,
                BULK_ROW_COUNT,
                round -> "UPDATE raw_events SET amount = amount + 1" + bulkPredicate.apply(round)));
        printBulkResult(
            "deleted",
            compareReadTimes(
                duckDb,
                feed,
                roundCount,
                BULK_ROW_COUNT,
                round -> "DELETE FROM raw_events" + bulkPredicate.apply(round)));
        MedianTimes deleteTimes =
            compareReadTimes(
                duckDb,
                feed,
                scaleCount(100),
                1,
                round -> "DELETE FROM raw_events WHERE event_id = " + round * 9973L % rowCount);
        printLine(
            "One deleted Parquet row: Shoveler %.2f ms, DuckDB %.2f ms",
            deleteTimes.shovelerMillis, deleteTimes.duckDbMillis);
        printLine(
            "From DuckDB's commit to the refreshed stream table: %.2f ms",
            measureRefreshLatency(duckDb, catalog, settings));
        return inlinedTimes.getSpeedup();
      }
    }
  }

  private static void printBulkResult(String operation, MedianTimes times) {
    printLine(
        "%,d %s Parquet rows: Shoveler %,.0f rows/s, DuckDB %,.0f rows/s, ratio %.2f",
        BULK_ROW_COUNT,
        operation,
        BULK_ROW_COUNT * 1000 / times.shovelerMillis,
        BULK_ROW_COUNT * 1000 / times.duckDbMillis,
        times.getSpeedup());
  }

  private String buildNewRowsSql(int rowCount) {
    nextId += rowCount;
    return ROWS_SQL.formatted(nextId - rowCount, nextId);
  }

  /** Times both readers for {@code roundCount} rounds, of which the first half is the warm-up. */
  private static MedianTimes compareReadTimes(
      JdbcSession duckDb,
      ChangeFeed feed,
      int roundCount,
      int expectedChangeCount,
      IntFunction<String> statementForRound)
      throws SQLException {
    feed.readSnapshotLog(Long.MAX_VALUE);
    long tableId = feed.listTables().getFirst().id();
    FeedOffset offset = feed.readCurrentOffset(tableId);
    List<Double> shovelerMillis = new ArrayList<>();
    List<Double> duckDbMillis = new ArrayList<>();
    for (int round = 0; round < roundCount; round++) {
      duckDb.executeStatements(statementForRound.apply(round));
      AtomicLong idSum = new AtomicLong();
      AtomicInteger changeCount = new AtomicInteger();
      long startNanos = System.nanoTime();
      SnapshotLog log = feed.readSnapshotLog(offset.snapshotId());
      long snapshotId = log.getHead().id();
      offset =
          feed.diffTable(tableId, log, offset, snapshotId, snapshotId)
              .forEachChange(
                  List.of(),
                  row -> {
                    changeCount.incrementAndGet();
                    idSum.addAndGet(getEventId(row.before()) + getEventId(row.after()));
                  });
      shovelerMillis.add(getSecondsSince(startNanos) * 1000);
      requireEqual("The change feed's change count", expectedChangeCount, changeCount.get());
      String query = "FROM table_changes('raw_events', %1$d, %1$d)".formatted(snapshotId);
      startNanos = System.nanoTime();
      long duckDbIdSum = fetchRowsAndSumIds(duckDb, query);
      duckDbMillis.add(getSecondsSince(startNanos) * 1000);
      requireEqual("The sum of DuckDB's ids", idSum.get(), duckDbIdSum);
    }
    return new MedianTimes(
        computeMedianAfterWarmUp(shovelerMillis), computeMedianAfterWarmUp(duckDbMillis));
  }

  private static long getEventId(@Nullable Object @Nullable [] row) {
    return row == null ? 0 : (Long) requireNonNull(row[0]);
  }

  private static long fetchRowsAndSumIds(JdbcSession duckDb, String query) throws SQLException {
    long idSum = 0;
    try (Statement statement = duckDb.connection().createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      while (rows.next()) {
        idSum +=
            getEventId(
                new Object[] {
                  rows.getLong(4),
                  rows.getInt(5),
                  rows.getBigDecimal(6),
                  rows.getString(7),
                  rows.getObject(8, LocalDateTime.class),
                  rows.getLong(2),
                  rows.getString(3)
                });
      }
    }
    return idSum;
  }

  /**
   * Returns the median milliseconds until a new category is visible in a stream table that joins it
   * with a million events.
   */
  private double measureRefreshLatency(
      JdbcSession duckDb, DatabaseSettings catalog, LakeSettings settings) {
    duckDb.executeStatements(
        "CREATE TABLE categories AS SELECT i::int AS category_id, 'category ' || i AS name FROM range(5) r (i)",
        "CREATE TABLE events AS " + buildNewRowsSql(scaleCount(1_000_000)));
    StreamDefinition definition =
        new StreamDefinition(
            new TableName("public", "totals"),
            "SELECT c.category_id, c.name, count(e.event_id) FROM categories c LEFT JOIN events e USING (category_id) GROUP BY 1, 2",
            Duration.ZERO,
            RefreshMode.DIFFERENTIAL);
    StreamMaintenanceWorker worker =
        new StreamMaintenanceWorker(
            "serve",
            catalog,
            MirrorInputProvider.of(() -> new LakeTarget(catalog, settings)),
            List.of(definition));
    try (worker;
        PostgresConnection database = catalog.connect()) {
      StateSchema.installOrMigrate(database);
      Poller.DEFAULT.waitUntil(
          "the stream table",
          () ->
              database.queryRows(
                  "SELECT status || captured_by FROM shoveler.stream_tables NATURAL JOIN shoveler.dependencies",
                  row -> row.getString(1)),
          statuses -> statuses.contains("ACTIVEchange feed (notify)"));
      List<Double> durationsMillis = new ArrayList<>();
      for (int id = 5; id < 5 + scaleCount(600); id++) {
        duckDb.executeStatements("INSERT INTO categories VALUES (" + id + ", 'new')");
        long startNanos = System.nanoTime();
        while (!database.hasRows("SELECT FROM totals WHERE category_id = ?", id)) {
          LockSupport.parkNanos(200_000);
        }
        durationsMillis.add(getSecondsSince(startNanos) * 1000);
      }
      return computeMedianAfterWarmUp(durationsMillis);
    }
  }

  private static double computeMedianAfterWarmUp(List<Double> durationsMillis) {
    return Quantiles.median()
        .compute(durationsMillis.subList(durationsMillis.size() / 2, durationsMillis.size()));
  }
}
