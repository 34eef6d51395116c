package io.shoveler.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import io.shoveler.stack.LocalPostgres;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Tests that all 22 TPC-H queries refresh incrementally, and equal the plain query after changes to
 * every table.
 */
class StreamTpchTest {
  @Test
  void refreshesAllQueriesAfterMixedChanges() throws Exception {
    runChangeRounds(5);
  }

  @Tag("long")
  @Test
  void refreshesAllQueriesWithAllOrders() throws Exception {
    runChangeRounds(1);
  }

  /**
   * Keeps one in {@code orderStride} orders, because a smaller scale factor would have too few
   * suppliers.
   */
  private static void runChangeRounds(int orderStride) throws Exception {
    try (LocalPostgres postgres = LocalPostgres.start(Map.of("fsync", "off"));
        ApplyWorkerDriver driver = ApplyWorkerDriver.forPostgres(postgres.createDatabase())) {
      TpchWorkload tpch = new TpchWorkload(driver, 0.01);
      tpch.executeChange("DELETE FROM lineitem WHERE l_orderkey % " + orderStride + " <> 0");
      tpch.executeChange("DELETE FROM orders WHERE o_orderkey % " + orderStride + " <> 0");
      driver.commitAndGetMillis();
      TpchWorkload.QUERY_NUMBERS.forEach(queryNumber ->
          driver.createStreamTable(
              "q" + queryNumber, TpchWorkload.loadQuery(queryNumber), Duration.ZERO));
      for (int round = 1; round <= 3; round++) {
        tpch.changeOrders(0.03);
        String keyFilter = " % 11 = " + round;
        tpch.executeChange(
            "UPDATE customer SET c_acctbal = c_acctbal + 999, c_nationkey = 7 WHERE c_custkey"
                + keyFilter);
        tpch.executeChange(
            "UPDATE supplier SET s_nationkey = 2 WHERE s_nationkey NOT IN (3, 6, 7, 20) AND s_suppkey % 4 = "
                + round);
        tpch.executeChange("DELETE FROM customer WHERE c_custkey % 101 = " + round);
        tpch.executeChange(
            "UPDATE supplier SET s_nationkey = (ARRAY[3, 7, 20])["
                + round
                + "] WHERE s_suppkey"
                + keyFilter);
        tpch.executeChange(
            "UPDATE supplier SET s_comment = 'Customer Complaints' WHERE s_suppkey = " + round);
        tpch.executeChange(
            "UPDATE part SET p_size = 15, p_brand = 'Brand#23', p_container = 'MED BOX' WHERE p_partkey % 53 = "
                + round);
        tpch.executeChange(
            "UPDATE part SET p_size = 3, p_brand = 'Brand#12', p_container = 'SM BOX', p_name = 'forest' WHERE p_partkey % 53 = 1"
                + round);
        tpch.executeChange("UPDATE lineitem SET l_quantity = 50 WHERE l_orderkey % 97 =  " + round);
        tpch.executeChange(
            "UPDATE lineitem SET l_discount = 0 WHERE l_shipdate - date '1995-04-01' - 7 * "
                + round
                + " BETWEEN 0 AND 6");
        tpch.executeChange(
            "UPDATE partsupp SET ps_supplycost = ps_supplycost / 2 WHERE ps_partkey" + keyFilter);
        tpch.executeChange("UPDATE nation SET n_regionkey = 3 WHERE n_nationkey = " + round);
        driver.commitAndGetMillis();
        for (int queryNumber : TpchWorkload.QUERY_NUMBERS) {
          assertThat(tpch.countDifferences(queryNumber, TpchWorkload.loadQuery(queryNumber)))
              .as("query %d, round %d", queryNumber, round)
              .isZero();
        }
      }
      assertThat(
              driver.database.queryRows(
                  """
                  SELECT table_name || ' ' || string_agg(mode, ' ' ORDER BY started_at) FROM shoveler.refresh_history GROUP BY table_name
                  HAVING sum(delta_rows_out) FILTER (WHERE mode <> 'LOAD') > 0\
                  """,
                  row -> row.getString(1)))
          .containsExactlyInAnyOrderElementsOf(
              TpchWorkload.QUERY_NUMBERS.stream()
                  .map(queryNumber -> "q" + queryNumber + " LOAD" + " DIFFERENTIAL".repeat(3))
                  .toList());
    }
  }
}
