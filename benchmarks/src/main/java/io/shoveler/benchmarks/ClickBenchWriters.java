package io.shoveler.benchmarks;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.sink.DuckLakeSinkConnector;
import io.shoveler.stack.SinkTaskDriver;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;

/**
 * Writers that commit {@link ClickBenchRows} to the table {@code public.hits}, ten rows per commit.
 */
final class ClickBenchWriters {
  static final int ROWS_PER_COMMIT = 10;

  private ClickBenchWriters() {}

  /** Commits through the sink task, and returns the elapsed seconds, excluding the warm-up. */
  static double timeSinkTaskCommits(
      Map<String, String> lakeSinkConfig, int warmUpCommitCount, int commitCount) {
    var events = new InsertEventGenerator("hits", ClickBenchRows.ROW_SCHEMA);
    List<SinkRecord> records = new ArrayList<>();
    for (long id = 0; id < (warmUpCommitCount + commitCount) * (long) ROWS_PER_COMMIT; id++) {
      Struct event = events.createInsertEvent(ClickBenchRows.generateRow(id));
      Struct key = new Struct(ClickBenchRows.KEY_SCHEMA).put("c0", id);
      records.add(
          new SinkRecord(events.getTopic(), 0, key.schema(), key, event.schema(), event, id));
    }
    List<List<SinkRecord>> batches = Lists.partition(records, ROWS_PER_COMMIT);
    Map<String, String> config = new HashMap<>(lakeSinkConfig);
    config.put("batch.max.records", String.valueOf(ROWS_PER_COMMIT));
    config.put("commit.interval.ms", "0");
    var partition = new TopicPartition(events.getTopic(), 0);
    // The connector polls the target for metrics, as it does on a worker.
    var connector = new DuckLakeSinkConnector();
    connector.start(config);
    try (var sink = new SinkTaskDriver(config, List.of(partition))) {
      batches.subList(0, warmUpCommitCount).forEach(sink::putRecords);
      sink.awaitCommitted(partition, (long) warmUpCommitCount * ROWS_PER_COMMIT);
      long startNanos = System.nanoTime();
      batches.subList(warmUpCommitCount, batches.size()).forEach(sink::putRecords);
      sink.awaitCommitted(partition, records.size());
      double seconds = Benchmark.getSecondsSince(startNanos);
      sink.revokePartitions();
      return seconds;
    } finally {
      connector.stop();
    }
  }

  /**
   * Commits through DuckDB, and returns the elapsed seconds. The rows are staged in memory before
   * timing starts.
   */
  static double timeDuckDbCommits(Connection lake, int warmUpCommitCount, int commitCount)
      throws SQLException {
    try (Statement statement = lake.createStatement()) {
      statement.execute(
          "CREATE SCHEMA public; CREATE TABLE public.hits " + ClickBenchRows.buildColumnsSql());
      statement.execute("CREATE TEMP TABLE staged " + ClickBenchRows.buildColumnsSql());
      timeInserts(lake, "staged", 0, warmUpCommitCount + commitCount);
      long startNanos = 0;
      for (int i = 0; i < warmUpCommitCount + commitCount; i++) {
        if (i == warmUpCommitCount) {
          startNanos = System.nanoTime();
        }
        statement.execute(
            "INSERT INTO public.hits FROM staged WHERE c0 BETWEEN %d AND %d"
                .formatted(i * ROWS_PER_COMMIT, i * ROWS_PER_COMMIT + ROWS_PER_COMMIT - 1));
      }
      return Benchmark.getSecondsSince(startNanos);
    }
  }

  /** Commits to a plain Postgres table, and returns the elapsed seconds. */
  static double timePostgresCommits(
      PostgresConnection database, int warmUpCommitCount, int commitCount) throws SQLException {
    database.execute("CREATE TABLE hits " + ClickBenchRows.buildColumnsSql());
    timeInserts(database.getJdbcConnection(), "hits", 0, warmUpCommitCount);
    return timeInserts(database.getJdbcConnection(), "hits", warmUpCommitCount, commitCount);
  }

  private static double timeInserts(
      Connection connection, String table, int firstCommitIndex, int commitCount)
      throws SQLException {
    String rowPlaceholders =
        "(" + String.join(",", Collections.nCopies(ClickBenchRows.COLUMN_TYPES.size(), "?")) + ")";
    String sql =
        "INSERT INTO "
            + table
            + " VALUES "
            + String.join(",", Collections.nCopies(ROWS_PER_COMMIT, rowPlaceholders));
    List<List<Object>> rows =
        LongStream.range(
                (long) firstCommitIndex * ROWS_PER_COMMIT,
                (long) (firstCommitIndex + commitCount) * ROWS_PER_COMMIT)
            .mapToObj(ClickBenchRows::generateJdbcRow)
            .toList();
    try (PreparedStatement insert = connection.prepareStatement(sql)) {
      long startNanos = System.nanoTime();
      for (List<List<Object>> commitRows : Lists.partition(rows, ROWS_PER_COMMIT)) {
        int parameterIndex = 0;
        for (Object value : Iterables.concat(commitRows)) {
          insert.setObject(++parameterIndex, value);
        }
        insert.execute();
      }
      return Benchmark.getSecondsSince(startNanos);
    }
  }
}
