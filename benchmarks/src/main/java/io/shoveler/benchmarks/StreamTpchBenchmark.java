package io.shoveler.benchmarks;

import com.google.common.math.Quantiles;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.stack.LocalPostgres;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Measures stream table refreshes against materialized view refreshes. Both are timed at the
 * client, each in its own durable transaction.
 */
@Command(
    name = "stream-tpch",
    description = "Refresh of the 22 TPC-H queries, compared with REFRESH MATERIALIZED VIEW.")
final class StreamTpchBenchmark extends Benchmark {
  private static final int ROUNDS = 5;
  private static final double CHANGED_ORDER_RATIO = 0.001;
  private static final List<Integer> UNAFFECTED_QUERIES = List.of(2, 11, 16);

  @Option(
      names = "--shared-buffers",
      description =
          "Postgres shared_buffers in MB. The default fits all tables: 7500 at full size.")
  private int sharedBuffers;

  @Override
  protected double measureRatio() throws Exception {
    double scaleFactor = scaleCount(500) / 1000.0;
    String sharedBuffersSetting =
        (sharedBuffers > 0 ? sharedBuffers : Math.max(128, scaleCount(7500))) + "MB";
    try (LocalPostgres postgres =
            LocalPostgres.start(Map.of("shared_buffers", sharedBuffersSetting));
        ApplyWorkerDriver driver = ApplyWorkerDriver.forPostgres(postgres.createDatabase())) {
      TpchWorkload tpch = new TpchWorkload(driver, scaleFactor);
      driver.database.executeVerbatim(
          "SET work_mem = '256MB'; SET random_page_cost = 1.1; SET jit = off");
      tpch.changeOrders(CHANGED_ORDER_RATIO);
      double plainCommitMillis = driver.commitAndGetMillis();
      long startNanos = System.nanoTime();
      for (int queryNumber : TpchWorkload.QUERY_NUMBERS) {
        driver.createStreamTable(
            "q" + queryNumber, TpchWorkload.loadQuery(queryNumber), Duration.ofDays(1));
        driver.database.executeVerbatim(
            "CREATE MATERIALIZED VIEW view"
                + queryNumber
                + " AS "
                + TpchWorkload.loadQuery(queryNumber));
      }
      printLine(
          "Scale %s. Loading the 22 stream tables took %.0f s.",
          scaleFactor, getSecondsSince(startNanos));
      // This prevents autovacuum from running during the measurement.
      driver.database.execute("VACUUM ANALYZE");

      double[][] streamTableMillis = new double[TpchWorkload.QUERY_NUMBERS.size()][ROUNDS];
      double[][] viewMillis = new double[TpchWorkload.QUERY_NUMBERS.size()][ROUNDS];
      double[] commitMillis = new double[ROUNDS];
      for (int round = 0; round < ROUNDS; round++) {
        tpch.changeOrders(CHANGED_ORDER_RATIO);
        commitMillis[round] = driver.commitAndGetMillis();
        for (int queryNumber : TpchWorkload.QUERY_NUMBERS) {
          String refreshSql =
              "SELECT "
                  + driver.queryStreamTableProperty("q" + queryNumber, "state_schema")
                  + ".refresh(true)";
          streamTableMillis[queryNumber - 1][round] = measureMillis(driver.database, refreshSql);
          viewMillis[queryNumber - 1][round] =
              measureMillis(driver.database, "REFRESH MATERIALIZED VIEW view" + queryNumber);
          requireEqual(
              "Rows that differ in query " + queryNumber,
              0L,
              tpch.countDifferences(queryNumber, "TABLE view" + queryNumber));
        }
      }
      printLine(
          "The sink's commit of a round took %.0f ms with the change queues of all 22 stream tables, and %.0f ms without.",
          Quantiles.median().compute(commitMillis), plainCommitMillis);
      return printResults(streamTableMillis, viewMillis);
    }
  }

  private static double measureMillis(PostgresConnection database, String statement) {
    long startNanos = System.nanoTime();
    database.execute(statement);
    return getSecondsSince(startNanos) * 1000;
  }

  private static double printResults(double[][] streamTableMillis, double[][] viewMillis) {
    printLine(
        "Median of %d rounds, in ms:%nquery  stream table  materialized view    ratio", ROUNDS);
    double[] ratios = new double[streamTableMillis.length];
    for (int i = 0; i < ratios.length; i++) {
      double streamTableMedian = Quantiles.median().compute(streamTableMillis[i]);
      double viewMedian = Quantiles.median().compute(viewMillis[i]);
      ratios[i] = viewMedian / streamTableMedian;
      printLine("%5d %13.2f %18.1f %8.1f", i + 1, streamTableMedian, viewMedian, ratios[i]);
    }
    double[] affectedQueryRatios =
        TpchWorkload.QUERY_NUMBERS.stream()
            .filter(queryNumber -> !UNAFFECTED_QUERIES.contains(queryNumber))
            .mapToDouble(queryNumber -> ratios[queryNumber - 1])
            .toArray();
    printLine(
        "The lowest ratio is %.1f. Without queries %s, which read neither changed table, the mean is %.1f.",
        Arrays.stream(ratios).min().orElseThrow(),
        UNAFFECTED_QUERIES,
        computeGeometricMean(affectedQueryRatios));
    return computeGeometricMean(ratios);
  }

  private static double computeGeometricMean(double[] values) {
    return Math.exp(Arrays.stream(values).map(Math::log).average().orElseThrow());
  }
}
