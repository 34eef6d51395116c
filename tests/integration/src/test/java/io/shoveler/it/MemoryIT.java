package io.shoveler.it;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.common.util.concurrent.Futures;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tests large workloads with the source and both sinks on one worker that has a 1 GB heap. */
@Tag("long")
final class MemoryIT {

  /**
   * A SQL expression for a 10 MB value that differs per row and remains large after Kafka's
   * compression.
   */
  private static final String TEN_MEGABYTE_VALUE_SQL =
      "(SELECT string_agg(md5(n::text), '') FROM generate_series(1, 327680) n) || id";

  @Test
  void replicatesFiveMillionRowTransaction() {
    try (PipelineFixture pipeline = new PipelineFixture().withExtendedTimeout()) {
      pipeline
          .executeOnSource("CREATE TABLE t (id int PRIMARY KEY, v text)")
          .startSource()
          .startSinks("consumer.override.max.poll.records", "5000")
          .awaitTablesEqual("t")
          .executeOnSource(
              "INSERT INTO t SELECT n, 'row ' || n FROM generate_series(1, 5000000) n");
      for (TargetType targetType : pipeline.getTargetTypes()) {
        pipeline.waitUntilAsserted(() ->
            assertThat(
                    pipeline
                        .getTarget(targetType)
                        .queryPostgres(
                            "SELECT 1 FROM shoveler.offsets HAVING sum(next_offset) > 5000000"))
                .isNotEmpty());
      }
      pipeline.awaitRows(
          "SELECT count(*), sum(id), count(*) FILTER (WHERE v = 'row ' || id) FROM public.t",
          "5000000|12500002500000|5000000");
    }
  }

  @Test
  void replicatesThousandTables() {
    try (PipelineFixture pipeline = new PipelineFixture().withExtendedTimeout()) {
      List<String> tables = IntStream.rangeClosed(1, 1000).mapToObj(n -> "t" + n).toList();
      for (String table : tables) {
        pipeline.executeOnSource(
            "CREATE TABLE %1$s (id int PRIMARY KEY, v text); INSERT INTO %1$s VALUES (1, 'a'), (2, 'b')"
                .formatted(table));
      }
      try (Admin admin = SharedStack.getKafka().createAdmin()) {
        Futures.getUnchecked(
            admin
                .createTopics(
                    tables.stream()
                        .map(table -> new NewTopic(pipeline.getTopicName(table), 1, (short) 1))
                        .toList())
                .all());
      }
      pipeline.startSource().startSinks();
      awaitAllTables(pipeline, "state = 'streaming'");
      String startTime =
          pipeline.source.queryFirst("SELECT now()::text", row -> row.getString(1)).orElseThrow();
      pipeline.executeOnSource(
          tables.stream()
              .map(table -> "UPDATE " + table + " SET v = '" + table + "' WHERE id = 1")
              .collect(joining(";")));
      awaitAllTables(pipeline, "last_changed_at > '" + startTime + "'");
      for (List<String> tableBatch : Lists.partition(tables, 100)) {
        pipeline.awaitRows(
            tableBatch.stream()
                .map(table -> "SELECT v = '" + table + "' AS changed FROM public." + table)
                .collect(
                    joining(
                        " UNION ALL ",
                        "SELECT count(*), count(*) FILTER (WHERE changed) FROM (",
                        ") rows")),
            "200|100");
      }
    }
  }

  /**
   * The values exceed a task's memory limit in total. They are snapshotted, streamed, and looked up
   * for changes that omit them as unchanged TOAST values.
   */
  @Test
  void replicatesTenMegabyteValues() {
    try (PipelineFixture pipeline = new PipelineFixture().withExtendedTimeout()) {
      String insert =
          "INSERT INTO t SELECT id, 0, "
              + TEN_MEGABYTE_VALUE_SQL
              + " FROM generate_series(%d, %d) id";
      pipeline
          .executeOnSource(
              "CREATE TABLE t (id int PRIMARY KEY, n int, v text); ALTER TABLE t ALTER v SET STORAGE EXTERNAL",
              "CREATE TABLE b (id int PRIMARY KEY, v bytea)",
              "INSERT INTO b SELECT id, ("
                  + TEN_MEGABYTE_VALUE_SQL
                  + ")::bytea FROM generate_series(1, 4) id",
              insert.formatted(1, 10))
          .startSource("producer.override.max.request.size", "30000000")
          .startSinks(
              "history.tables", "t", "stream.table.total.query", "SELECT sum(n) AS n FROM t")
          .awaitRows("SELECT count(*) FROM public.b", "4");
      pipeline.awaitRows("SELECT count(*) FROM public.t", "10");
      pipeline.executeOnSource(
          insert.formatted(11, 30),
          "UPDATE t SET n = 1",
          "UPDATE t SET id = -id WHERE id <= 10; UPDATE b SET id = -id",
          "DELETE FROM t WHERE id > 20");
      pipeline.awaitRows(
          "SELECT count(*), count(*) FILTER (WHERE _is_current) FROM public.t_history", "70|20");
      for (String query :
          List.of(
              "SELECT concat_ws(' ', id, n, md5(v)) AS line FROM public.t",
              "SELECT concat_ws(' ', id, md5(v)) AS line FROM public.b")) {
        pipeline.awaitRows(
            query + " ORDER BY id",
            pipeline
                .source
                .queryVerbatim(query + " ORDER BY id", row -> row.getString(1))
                .toArray(String[]::new));
      }
      for (TargetType targetType : pipeline.getTargetTypes()) {
        pipeline.waitUntilAsserted(() ->
            assertThat(pipeline.getTarget(targetType).queryPostgres("SELECT n FROM total"))
                .containsExactly("20"));
      }
    }
  }

  private static void awaitAllTables(PipelineFixture pipeline, String condition) {
    for (TargetType targetType : pipeline.getTargetTypes()) {
      pipeline.waitUntilAsserted(() ->
          assertThat(
                  pipeline
                      .getTarget(targetType)
                      .queryPostgres("SELECT count(*) FROM shoveler.tables WHERE " + condition))
              .containsExactly("1000"));
    }
  }
}
