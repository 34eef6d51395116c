package io.shoveler.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.shoveler.core.ColumnType;
import io.shoveler.core.ColumnValues;
import io.shoveler.core.RowIdEncoder;
import io.shoveler.core.db.ColumnArrays;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.stack.LocalPostgres;
import java.io.IOException;
import java.io.OutputStream;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.function.LongFunction;
import org.postgresql.PGConnection;
import org.postgresql.copy.PGCopyOutputStream;
import picocli.CommandLine.Command;

/**
 * Measures the merge rate with ordered row ids relative to hashed ones. The ratio is the geometric
 * mean over recent and random keys.
 */
@Command(
    name = "row-id",
    description = "Merges by ordered row ids, compared with 64-bit hashed row ids.")
final class RowIdBenchmark extends Benchmark {
  private static final int ROWS_PER_BATCH = 1000;

  private enum RowIdStrategy {
    ORDERED(
        ColumnType.BYTES,
        key -> RowIdEncoder.of(List.of(ColumnType.INT64), new Object[] {key}).getBytes()),
    HASHED(ColumnType.INT64, key -> Hashing.murmur3_128().hashLong(key).asLong());

    @SuppressWarnings("ImmutableEnumChecker")
    final ColumnType type;

    @SuppressWarnings("ImmutableEnumChecker")
    final LongFunction<Object> encoder;

    RowIdStrategy(ColumnType type, LongFunction<Object> encoder) {
      this.type = type;
      this.encoder = encoder;
    }
  }

  @Override
  protected double measureRatio() throws Exception {
    int rowCount = scaleCount(10_000_000);
    int bufferMegabytes = Math.max(4, scaleCount(128));
    try (LocalPostgres postgres =
            LocalPostgres.start(Map.of("shared_buffers", bufferMegabytes + "MB"));
        PostgresConnection database =
            new DatabaseSettings(postgres.createDatabase(), null, null).connect()) {
      printLine("%,d rows, and %d MB of shared buffers.", rowCount, bufferMegabytes);
      for (RowIdStrategy strategy : RowIdStrategy.values()) {
        loadTable(database, strategy, rowCount);
      }
      double ratioProduct = 1;
      for (boolean useRecentKeys : List.of(true, false)) {
        ratioProduct *=
            measureMergeRate(database, RowIdStrategy.ORDERED, rowCount, useRecentKeys)
                / measureMergeRate(database, RowIdStrategy.HASHED, rowCount, useRecentKeys);
      }
      return Math.sqrt(ratioProduct);
    }
  }

  private static void loadTable(PostgresConnection database, RowIdStrategy strategy, int rowCount)
      throws IOException, SQLException {
    database.execute(
        "CREATE TABLE "
            + strategy
            + " (id "
            + strategy.type.toSql()
            + " NOT NULL, key bigint, total bigint)");
    PGConnection connection = database.getJdbcConnection().unwrap(PGConnection.class);
    try (OutputStream copyStream =
        new PGCopyOutputStream(connection, "COPY " + strategy + " FROM STDIN (FORMAT csv)")) {
      for (long key = 0; key < rowCount; key++) {
        copyStream.write(
            (ColumnValues.formatValue(strategy.type, strategy.encoder.apply(key))
                    + ","
                    + key
                    + ",0\n")
                .getBytes(UTF_8));
      }
    }
    database.execute("ALTER TABLE " + strategy + " ADD PRIMARY KEY (id)");
    database.execute("VACUUM ANALYZE " + strategy);
    printLine(
        "%-8s table %d MB, index %d MB",
        strategy,
        queryLong(database, "pg_relation_size('" + strategy + "')") >> 20,
        queryLong(database, "pg_indexes_size('" + strategy + "')") >> 20);
  }

  /**
   * Returns the merged rows per second. With {@code useRecentKeys}, half of the keys are new and
   * half are among the newest 1%.
   */
  private static double measureMergeRate(
      PostgresConnection database, RowIdStrategy strategy, int rowCount, boolean useRecentKeys) {
    String walPositionSql = "pg_current_wal_lsn() - '0/0'";
    String upsertSql =
        "INSERT INTO %s AS t SELECT *, 1 FROM unnest(%s, ?::int8[]) ON CONFLICT (id) DO UPDATE SET total = t.total + 1"
            .formatted(strategy, ColumnArrays.buildPlaceholderSql(strategy.type));
    long totalBefore = queryLong(database, "sum(total) FROM " + strategy);
    database.execute("CHECKPOINT");
    long walBefore = queryLong(database, walPositionSql);
    SplittableRandom random = new SplittableRandom(1);
    int batchCount = Math.max(1, rowCount / 20 / ROWS_PER_BATCH);
    long nextKey = rowCount;
    long mergedRowCount = 0;
    long startNanos = System.nanoTime();
    for (int batch = 0; batch < batchCount; batch++) {
      Set<Long> distinctKeys = new TreeSet<>();
      for (int i = 0; i < ROWS_PER_BATCH; i++) {
        distinctKeys.add(
            !useRecentKeys
                ? random.nextLong(rowCount)
                : i % 2 == 0 ? nextKey++ : nextKey - 1 - random.nextLong(rowCount / 100 + 1));
      }
      List<Long> keys = List.copyOf(distinctKeys);
      database.execute(
          upsertSql,
          ColumnArrays.of(strategy.type, keys, strategy.encoder::apply),
          ColumnArrays.of(ColumnType.INT64, keys, key -> key));
      mergedRowCount += keys.size();
    }
    double rate = mergedRowCount / getSecondsSince(startNanos);
    printLine(
        "%-8s %s keys: %,7.0f rows/s, %,5d bytes of WAL per row",
        strategy,
        useRecentKeys ? "recent" : "random",
        rate,
        (queryLong(database, walPositionSql) - walBefore) / mergedRowCount);
    requireEqual(
        "Merged rows",
        mergedRowCount,
        queryLong(database, "sum(total) FROM " + strategy) - totalBefore);
    return rate;
  }

  private static long queryLong(PostgresConnection database, String selectClause) {
    return database.queryFirst("SELECT " + selectClause, row -> row.getLong(1)).orElseThrow();
  }
}
