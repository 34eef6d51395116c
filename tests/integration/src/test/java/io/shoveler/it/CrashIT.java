package io.shoveler.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.shoveler.stack.RowDigest;
import io.shoveler.stack.oracle.ReferenceDuckDb;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Kills the worker with SIGKILL during a table snapshot and during a transaction. See also {@link
 * FaultIT}.
 */
final class CrashIT {

  private static final String[] TABLES = {
    "pgbench_accounts", "pgbench_tellers", "pgbench_branches", "pgbench_history"
  };

  private static final String PER_BRANCH_QUERY =
      """
      SELECT concat_ws(' ', bid, bbalance, count(aid), sum(abalance)) AS line
      FROM pgbench_branches LEFT JOIN pgbench_accounts USING (bid) GROUP BY bid, bbalance\
      """;
  private static final String PER_TELLER_QUERY =
      """
      SELECT concat_ws(' ', tid, tbalance, count(*), sum(delta), max(delta)) AS line
      FROM pgbench_tellers JOIN pgbench_history USING (tid) GROUP BY tid, tbalance\
      """;

  private static void killAndRestartWorker() {
    SharedStack.getWorker().kill();
    SharedStack.getWorker().restart();
  }

  private static long countRows(PipelineFixture pipeline, String table) {
    return Long.parseLong(
        pipeline.queryTarget(TargetType.POSTGRES, "SELECT count(*) FROM " + table).getFirst());
  }

  /** Returns one transaction of pgbench's TPC-B-like script. */
  private static String generateTransferSql(Random random, int scale) {
    int account = 1 + random.nextInt(100_000 * scale);
    int teller = 1 + random.nextInt(10 * scale);
    int branch = 1 + random.nextInt(scale);
    return """
    UPDATE pgbench_accounts SET abalance = abalance + %4$d WHERE aid = %1$d;
    SELECT abalance FROM pgbench_accounts WHERE aid = %1$d;
    UPDATE pgbench_tellers SET tbalance = tbalance + %4$d WHERE tid = %2$d;
    UPDATE pgbench_branches SET bbalance = bbalance + %4$d WHERE bid = %3$d;
    INSERT INTO pgbench_history (tid, bid, aid, delta, mtime) VALUES (%2$d, %3$d, %1$d, %4$d, CURRENT_TIMESTAMP)\
    """
        .formatted(account, teller, branch, random.nextInt(10_001) - 5000);
  }

  @Test
  void replicatesPgbenchAcrossCrash() {
    runPgbench(3);
  }

  @Test
  @Tag("long")
  void replicatesLargePgbenchAcrossCrash() {
    runPgbench(5);
  }

  private static void runPgbench(int scale) {
    try (PipelineFixture pipeline = new PipelineFixture()) {
      pipeline.executeOnSource(
          "CREATE TABLE pgbench_branches (bid int PRIMARY KEY, bbalance int, filler char(88))",
          "CREATE TABLE pgbench_tellers (tid int PRIMARY KEY, bid int, tbalance int, filler char(84))",
          "CREATE TABLE pgbench_accounts (aid int PRIMARY KEY, bid int, abalance int, filler char(84))",
          "CREATE TABLE pgbench_history (tid int, bid int, aid int, delta int, mtime timestamp, filler char(22))",
          "ALTER TABLE pgbench_history REPLICA IDENTITY FULL",
          "INSERT INTO pgbench_branches SELECT generate_series(1, " + scale + "), 0",
          "INSERT INTO pgbench_tellers SELECT n, (n - 1) / 10 + 1, 0 FROM generate_series(1, 10 * "
              + scale
              + ") n",
          "INSERT INTO pgbench_accounts SELECT n, (n - 1) / 100000 + 1, 0, '' FROM generate_series(1, 100000 * "
              + scale
              + ") n");
      try (LoadGenerator load =
          new LoadGenerator(
              pipeline,
              1,
              4,
              Duration.ofMillis(50),
              random -> generateTransferSql(random, scale))) {
        pipeline
            .startSource()
            .startSinks(
                "stream.table.per_branch.query", PER_BRANCH_QUERY,
                "stream.table.per_teller.query", PER_TELLER_QUERY,
                "stream.table.per_teller.schedule", "300ms");
        pipeline.waitUntilAsserted(
            () -> assertThat(countRows(pipeline, "pgbench_accounts")).isGreaterThan(150_000));
        assertThat(countRows(pipeline, "pgbench_history"))
            .as("other tables stream during a table snapshot")
            .isPositive();
        killAndRestartWorker();
        pipeline.awaitRows(
            "SELECT count(*) FROM public.pgbench_accounts", Integer.toString(100_000 * scale));
        load.awaitTransactions(300);
      }
      awaitSameDigests(pipeline);
      awaitStreamTable(pipeline, "per_branch", PER_BRANCH_QUERY);
      awaitStreamTable(pipeline, "per_teller", PER_TELLER_QUERY);
      assertThat(TestTopicReader.sumEndOffsets(pipeline.getTopicName("pgbench_accounts")))
          .as("the table snapshot resumed instead of restarting")
          .isLessThan(100_000 * scale + 140_000);

      TargetDatabase lake = pipeline.getTarget(TargetType.LAKE);
      if (!ReferenceDuckDb.isAvailable()) {
        // The remaining checks use time travel, which requires the ducklake extension.
        return;
      }
      List<String> snapshots =
          lake.queryPostgres(
              "SELECT snapshot_id FROM ducklake_snapshot WHERE snapshot_id >= (SELECT max(begin_snapshot) FROM ducklake_table) ORDER BY 1");
      List<String> sampledSnapshots =
          Lists.partition(snapshots, Math.max(1, snapshots.size() / 4)).stream()
              .map(part -> part.getFirst())
              .toList();
      List<String> aggregatesBeforeFlush =
          verifyHistoricalAggregates(lake, sampledSnapshots, Iterables.getLast(snapshots));
      lake.flushLake();
      assertThat(
              lake.queryPostgres(
                  "SELECT count(*) FROM ducklake_snapshot_changes WHERE changes_made LIKE '%inline_flush%'"))
          .doesNotContain("0");
      awaitSameDigests(pipeline);
      assertThat(verifyHistoricalAggregates(lake, sampledSnapshots, Iterables.getLast(snapshots)))
          .isEqualTo(aggregatesBeforeFlush);
    }
  }

  @Test
  void keepsPositionsStableOnRedelivery() {
    try (PipelineFixture pipeline = new PipelineFixture()) {
      pipeline
          .executeOnSource(
              "CREATE TABLE t (id int PRIMARY KEY, v text); CREATE TABLE bag (id int); ALTER TABLE bag REPLICA IDENTITY FULL")
          .startSource("snapshot.mode", "no_data", "heartbeat.interval.ms", "0")
          .startSinks("history.tables", "t");
      // This is the source's first transaction, so the crash leaves no stored offset to resume
      // from.
      pipeline.executeOnSource(
          """
          COPY t (id) FROM PROGRAM 'seq 100000'; COPY bag FROM PROGRAM 'seq 5000';
          UPDATE t SET id = -id WHERE id <= 20000\
          """);
      for (int recordThreshold : List.of(10_000, 140_000)) {
        pipeline.waitUntilAsserted(() ->
            assertThat(TestTopicReader.sumEndOffsets(pipeline.getTopicName("t")))
                .isGreaterThan(recordThreshold));
        killAndRestartWorker();
      }
      pipeline.awaitRows("SELECT count(*), min(id), max(id) FROM public.t", "100000|-20000|100000");
      pipeline.awaitRows(
          "SELECT count(*), count(*) FILTER (WHERE _is_current) FROM public.t_history",
          "120000|100000");
      pipeline.awaitTablesEqual("bag");

      Map<String, String> positions = new HashMap<>();
      Pattern eventPattern =
          Pattern.compile("\"id\":(-?\\d+).*\"position\":\"([^\"]+)\".*\"op\":\"(.)\"");
      TestTopicReader.forEachRecord(
          pipeline.getTopicName("t"),
          record -> {
            String json = new String(record.value(), UTF_8);
            Matcher matcher =
                eventPattern.matcher(json).region(json.lastIndexOf("\"payload\""), json.length());
            assertThat(matcher.find()).isTrue();
            assertThat(
                    positions.computeIfAbsent(
                        matcher.group(3) + matcher.group(1), _ -> matcher.group(2)))
                .isEqualTo(matcher.group(2));
          });
      assertThat(Set.copyOf(positions.values())).hasSize(140_000);
      assertThat(TestTopicReader.sumEndOffsets(pipeline.getTopicName("t")))
          .as("some records were redelivered")
          .isGreaterThan(140_000);
    }
  }

  private static void awaitStreamTable(PipelineFixture pipeline, String name, String query) {
    List<String> expected = pipeline.source.queryVerbatim(query, row -> row.getString(1));
    for (TargetType targetType : pipeline.getTargetTypes()) {
      pipeline.waitUntilAsserted(() ->
          assertThat(pipeline.getTarget(targetType).queryPostgres("SELECT line FROM " + name))
              .as("%s in %s", name, targetType)
              .containsExactlyInAnyOrderElementsOf(expected));
    }
  }

  private static void awaitSameDigests(PipelineFixture pipeline) {
    for (String table : TABLES) {
      String columns =
          pipeline
              .source
              .queryFirst(
                  "SELECT string_agg(attname, ', ') FROM pg_attribute WHERE attrelid = ?::regclass AND attnum > 0",
                  row -> row.getString(1),
                  table)
              .orElseThrow();
      String query = "SELECT " + columns + " FROM public." + table;
      RowDigest expected = RowDigest.of(pipeline.source.getJdbcConnection(), query);
      for (TargetType targetType : pipeline.getTargetTypes()) {
        pipeline.waitUntilAsserted(() ->
            assertThat(
                    pipeline
                        .getTarget(targetType)
                        .<RowDigest>withSession(session -> session.computeDigest(query)))
                .as("%s in %s", table, targetType)
                .isEqualTo(expected));
      }
    }
  }

  /**
   * Returns DuckDB's aggregates at each of the lake {@code snapshots}. Asserts that the change feed
   * from there to {@code lastSnapshot} sums to the difference between the two aggregates.
   */
  private static List<String> verifyHistoricalAggregates(
      TargetDatabase lake, List<String> snapshots, String lastSnapshot) {
    List<String> aggregates = new ArrayList<>();
    Map.of(
            "pgbench_accounts",
            "abalance",
            "pgbench_branches",
            "bbalance",
            "pgbench_history",
            "delta")
        .forEach((table, amountColumn) -> {
          UnaryOperator<String> aggregateQueryAt =
              snapshot ->
                  "(SELECT count(*) AS n, coalesce(sum("
                      + amountColumn
                      + "), 0) AS total FROM public."
                      + table
                      + " AT (VERSION => "
                      + snapshot
                      + "))";
          for (String snapshot :
              snapshots.stream().filter(Predicate.not(lastSnapshot::equals)).toList()) {
            aggregates.addAll(lake.queryRows("FROM " + aggregateQueryAt.apply(snapshot)));
            assertThat(
                    lake.queryRows(
                        "SELECT coalesce(sum(sign), 0), coalesce(sum(sign * "
                            + amountColumn
                            + "), 0) FROM (SELECT *, if(change_type IN ('insert', 'update_postimage'), 1, -1) AS sign"
                            + " FROM ducklake_table_changes('lake', 'public', '"
                            + table
                            + "', "
                            + (Long.parseLong(snapshot) + 1)
                            + ", "
                            + lastSnapshot
                            + "))"))
                .as("the changes of %s since snapshot %s", table, snapshot)
                .isEqualTo(
                    lake.queryRows(
                        "SELECT b.n - a.n, b.total - a.total FROM "
                            + aggregateQueryAt.apply(snapshot)
                            + " a, "
                            + aggregateQueryAt.apply(lastSnapshot)
                            + " b"));
          }
        });
    return aggregates;
  }
}
