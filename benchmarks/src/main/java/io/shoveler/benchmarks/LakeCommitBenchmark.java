package io.shoveler.benchmarks;

import io.shoveler.cli.config.ExampleConfigs;
import io.shoveler.cli.config.SinkLakeFactory;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.Lake;
import io.shoveler.stack.LocalPostgres;
import io.shoveler.stack.RowDigest;
import io.shoveler.stack.TempDirectory;
import io.shoveler.stack.oracle.DuckLakeSql;
import io.shoveler.stack.oracle.InProcessDuckDb;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;

/** Measures the rate of small lake commits against DuckDB's DuckLake extension. */
@Command(
    name = "lake-commit",
    description = "Commits of 10 rows of 105 columns, compared with DuckDB + DuckLake.")
final class LakeCommitBenchmark extends Benchmark {
  private static final String AGGREGATE_SQL =
      "SELECT c6 % 10, count(*), sum(c66), max(length(c38)) FROM public.hits GROUP BY 1";

  /** DuckDB's commits slow down as snapshots accumulate, so it runs fewer commits than Shoveler. */
  private static final int SHOVELER_COMMITS = 4_000;

  private static final int DUCKDB_COMMITS = 500;
  private static final int QUERY_RUNS = 7;

  @Override
  protected double measureRatio() throws Exception {
    try (TempDirectory tempDirectory = TempDirectory.create("lake-commit");
        LocalPostgres postgres = startPostgres()) {
      warmUp(postgres, tempDirectory.path());
      double shovelerRate =
          measureShovelerRate(postgres.createDatabase(), tempDirectory.path().resolve("ours"));
      double duckDbRate =
          measureDuckDbRate(postgres.createDatabase(), tempDirectory.path().resolve("peer"));
      try (PostgresConnection plainDatabase = openDatabase(postgres.createDatabase())) {
        int commitCount = scaleCount(SHOVELER_COMMITS);
        printCommitRate(
            "Plain Postgres insert",
            commitCount,
            ClickBenchWriters.timePostgresCommits(plainDatabase, commitCount, commitCount));
      }
      measureQueries(postgres, tempDirectory.path());
      return shovelerRate / duckDbRate;
    }
  }

  private void warmUp(LocalPostgres postgres, Path tempDirectory) throws Exception {
    long startNanos = System.nanoTime();
    for (int i = 0; getSecondsSince(startNanos) < scaleCount(WARM_UP_SECONDS); i++) {
      var lakeSinkConfig =
          ExampleConfigs.createLakeSinkConfig(
              postgres.createDatabase(), tempDirectory.resolve("warm-up-" + i));
      ClickBenchWriters.timeSinkTaskCommits(lakeSinkConfig, 0, scaleCount(SHOVELER_COMMITS));
    }
  }

  private double measureShovelerRate(String catalogUrl, Path dataDirectory) throws Exception {
    int commitCount = scaleCount(SHOVELER_COMMITS);
    double seconds =
        ClickBenchWriters.timeSinkTaskCommits(
            ExampleConfigs.createLakeSinkConfig(catalogUrl, dataDirectory),
            commitCount,
            commitCount);
    try (Connection lake = InProcessDuckDb.attachLake(catalogUrl, "public")) {
      requireSnapshots(lake, 2 * commitCount);
    }
    return printCommitRate("Shoveler's sink task", commitCount, seconds);
  }

  private double measureDuckDbRate(String catalogUrl, Path dataDirectory) throws SQLException {
    int commitCount = scaleCount(DUCKDB_COMMITS);
    int warmUpCommitCount = 20;
    try (Connection lake =
        createLake(catalogUrl, dataDirectory, ClickBenchWriters.ROWS_PER_COMMIT)) {
      double seconds = ClickBenchWriters.timeDuckDbCommits(lake, warmUpCommitCount, commitCount);
      requireSnapshots(lake, warmUpCommitCount + commitCount);
      return printCommitRate("DuckDB + DuckLake", commitCount, seconds);
    }
  }

  private void measureQueries(LocalPostgres postgres, Path tempDirectory) throws Exception {
    int commitCount = scaleCount(DUCKDB_COMMITS);
    printLine("An aggregate in DuckDB over %,d such commits:", commitCount);
    RowDigest expected;
    try (Connection lake =
        createLake(postgres.createDatabase(), tempDirectory.resolve("files"), 0)) {
      ClickBenchWriters.timeDuckDbCommits(lake, 0, commitCount);
      expected = timeAggregateQuery("one Parquet file per commit", lake);
    }
    String catalogUrl = postgres.createDatabase();
    Map<String, String> config =
        ExampleConfigs.createLakeSinkConfig(catalogUrl, tempDirectory.resolve("inlined"));
    config.put("ducklake.flush.rows", String.valueOf(Integer.MAX_VALUE));
    ClickBenchWriters.timeSinkTaskCommits(config, 0, commitCount);
    try (Connection lake = InProcessDuckDb.attachLake(catalogUrl, "public")) {
      requireEqual("the inlined rows", expected, timeAggregateQuery("inlined", lake));
      try (Lake writer = SinkLakeFactory.of(config).openLake()) {
        writer.flushInlinedData();
      }
      requireEqual("the flushed rows", expected, timeAggregateQuery("flushed", lake));
    }
  }

  private static Connection createLake(String catalogUrl, Path dataDirectory, int inliningRowLimit)
      throws SQLException {
    return InProcessDuckDb.attachLake(
        catalogUrl,
        "public",
        DuckLakeSql.buildDataPathOption(dataDirectory),
        "DATA_INLINING_ROW_LIMIT " + inliningRowLimit);
  }

  /**
   * Verifies that DuckDB sees one snapshot for each commit, with exactly the rows of that commit.
   */
  private static void requireSnapshots(Connection lake, int commitCount) {
    String snapshotSizesSql =
        """
        SELECT size, count(*) FROM (
          SELECT count(*) AS size FROM public.hits GROUP BY snapshot_id) GROUP BY size\
        """;
    requireEqual(
        "snapshot counts by row count",
        List.of(List.of(ClickBenchWriters.ROWS_PER_COMMIT, commitCount)),
        new PostgresConnection(lake)
            .queryRows(snapshotSizesSql, row -> List.of(row.getInt(1), row.getInt(2))));
  }

  private static RowDigest timeAggregateQuery(String title, Connection lake) {
    double[] durationsMillis = new double[QUERY_RUNS];
    for (int i = 0; i < QUERY_RUNS; i++) {
      long startNanos = System.nanoTime();
      RowDigest.of(lake, AGGREGATE_SQL);
      durationsMillis[i] = getSecondsSince(startNanos) * 1e3;
    }
    Arrays.sort(durationsMillis);
    printLine("  %-28s %7.1f ms median", title, durationsMillis[QUERY_RUNS / 2]);
    return RowDigest.of(lake, AGGREGATE_SQL);
  }

  private static double printCommitRate(String title, int commitCount, double seconds) {
    printLine(
        "%-22s %,7.0f commits/s, %5.2f ms each",
        title, commitCount / seconds, seconds * 1e3 / commitCount);
    return commitCount / seconds;
  }
}
