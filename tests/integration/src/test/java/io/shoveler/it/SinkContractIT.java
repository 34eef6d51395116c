package io.shoveler.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.Uninterruptibles;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.stack.ConnectClient;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/**
 * Tests the sinks' contract with Kafka Connect: error handling, config validation and offset
 * management.
 */
final class SinkContractIT {
  private static final String[] PLAIN_JSON_SETTINGS = {
    "key.converter.schemas.enable",
    "false",
    "value.converter.schemas.enable",
    "false",
    "table.name.format",
    "t"
  };

  private final ConnectClient connect = SharedStack.getConnectClient();

  private static void produceRecords(String topic, Stream<String> values) {
    try (KafkaProducer<byte[], byte[]> producer = SharedStack.getKafka().createProducer(Map.of())) {
      // A future timestamp keeps the sink from treating the records as a backlog, even on a slow
      // machine.
      long timestampMillis = Instant.now().plusSeconds(600).toEpochMilli();
      values
          .map(value ->
              producer.send(
                  new ProducerRecord<>(topic, null, timestampMillis, null, value.getBytes(UTF_8))))
          .toList()
          .forEach(Futures::getUnchecked);
    }
  }

  private static Stream<String> generateNumberedJson(int from, int to) {
    return IntStream.rangeClosed(from, to).mapToObj(n -> "{\"n\": " + n + "}");
  }

  @Test
  void failsOnUnsupportedLakeValueUntilTypeOverride() {
    try (PipelineFixture pipeline = new PipelineFixture()) {
      pipeline
          .executeOnSource(
              "CREATE TABLE t (id int PRIMARY KEY, n numeric(10,2), a int[]); INSERT INTO t VALUES (1, 1.5, '{1,2}')")
          .startSource("topic.creation.default.partitions", "1")
          .startSinks()
          .awaitTablesEqual("t");
      String lakeSinkName = pipeline.getSinkName(TargetType.LAKE);

      pipeline.executeOnSource(
          "INSERT INTO t VALUES (2, 2, NULL), (3, 'NaN', '{{1},{2}}'), (4, 4, '{}')");
      assertThat(connect.awaitFailure(lakeSinkName))
          .contains(
              "topic " + pipeline.getTopicName("t"),
              "partition 0",
              "offset 2",
              "table public.t",
              "column \"n\"",
              "column-types");
      assertThat(pipeline.queryTarget(TargetType.LAKE, "SELECT id FROM public.t ORDER BY id"))
          .containsExactly("1", "2");

      connect.deleteConnector(lakeSinkName);
      pipeline
          .startConnector(
              lakeSinkName,
              pipeline.buildSinkSettings(
                  TargetType.LAKE, "table.t.column-types", "n:varchar, a:varchar"))
          .awaitTablesEqual("t");
    }
  }

  @Test
  void routesOnlyInvalidRecordsToDeadLetterTopic() {
    try (PipelineFixture pipeline = new PipelineFixture()) {
      SharedStack.getKafka().createTopic(pipeline.getTopicName("t"), 1);
      produceRecords(
          pipeline.getTopicName("t"),
          Stream.of(
                  generateNumberedJson(1, 20),
                  Stream.of("{\"n\": \"many\"}"),
                  generateNumberedJson(21, 30),
                  Stream.of("[]"),
                  generateNumberedJson(31, 40))
              .flatMap(part -> part));
      for (TargetType targetType : pipeline.getTargetTypes()) {
        String topic = "dead-" + pipeline.getSinkName(targetType);
        pipeline.startConnector(
            pipeline.getSinkName(targetType),
            PipelineFixture.withOverrides(
                pipeline.buildSinkSettings(targetType, PLAIN_JSON_SETTINGS),
                "errors.tolerance",
                "all",
                "errors.deadletterqueue.topic.name",
                topic,
                "errors.deadletterqueue.topic.replication.factor",
                "1"));
        pipeline.awaitRows(targetType, "SELECT count(*), sum(n) FROM public.t", "40|820");
        assertThat(TestTopicReader.readJsonValues(topic))
            .extracting(JsonNode::toString)
            .containsExactlyInAnyOrder("{\"n\":\"many\"}", "[]");
        assertThat(
                pipeline
                    .getTarget(targetType)
                    .queryPostgres("SELECT records FROM shoveler.dead_letters"))
            .containsExactly("2");
      }
    }
  }

  @Test
  void rebuildsDroppedTableOnOffsetResetWithoutDuplicates() {
    try (PipelineFixture pipeline = new PipelineFixture()) {
      pipeline
          .executeOnSource(
              "CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE bag (n int); ALTER TABLE bag REPLICA IDENTITY FULL")
          .startSource()
          .startSinks()
          .awaitTablesEqual("t", "bag")
          .executeOnSource(
              "INSERT INTO t SELECT generate_series(1, 50); INSERT INTO bag VALUES (1), (1); DELETE FROM t WHERE id < 10")
          .awaitTablesEqual("t", "bag");
      for (TargetType targetType : pipeline.getTargetTypes()) {
        connect.stopConnector(pipeline.getSinkName(targetType));
        connect.resetOffsets(pipeline.getSinkName(targetType));
        assertThat(
                pipeline
                    .getTarget(targetType)
                    .queryPostgres(
                        "SELECT topic FROM shoveler.offsets WHERE next_offset IS NOT NULL"))
            .isEmpty();
      }
      try (PostgresConnection target = pipeline.getTarget(TargetType.POSTGRES).openConnection()) {
        target.execute("DROP TABLE t");
      }
      pipeline
          .getTargetTypes()
          .forEach(targetType -> connect.resumeConnector(pipeline.getSinkName(targetType)));
      pipeline
          .executeOnSource("INSERT INTO t VALUES (99); INSERT INTO bag VALUES (2)")
          .awaitTablesEqual("t", "bag");
      try (CliDriver cli = CliDriver.of(pipeline, TargetType.POSTGRES)) {
        assertThat(cli.getStatus().at("/tables/0/staleChanges").asInt())
            .as("replays of bag")
            .isGreaterThanOrEqualTo(2);
      }
    }
  }

  @Test
  void readsRecreatedTopicFromStart() {
    try (PipelineFixture pipeline = new PipelineFixture();
        Admin admin = SharedStack.getKafka().createAdmin()) {
      String topic = pipeline.getTopicName("t");
      SharedStack.getKafka().createTopic(topic, 1);
      produceRecords(topic, generateNumberedJson(1, 1000));
      pipeline.startSinks(PLAIN_JSON_SETTINGS).awaitRows("SELECT count(*) FROM public.t", "1000");
      int totalCount = 1000;
      // The recreated topic is much longer, then shorter, then slightly longer than its
      // predecessor.
      for (int additionalCount : List.of(2000, 10, 30)) {
        // The stopped sink gets a new consumer. The paused sink keeps its consumer, and with it the
        // old topic's offset.
        connect.pauseConnector(pipeline.getSinkName(TargetType.POSTGRES));
        connect.stopConnector(pipeline.getSinkName(TargetType.LAKE));
        // Wait long enough for the sink to consider its consumer idle.
        Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(1500));
        Futures.getUnchecked(admin.deleteTopics(List.of(topic)).all());
        SharedStack.getKafka().recreateTopic(topic, 1);
        produceRecords(topic, generateNumberedJson(totalCount + 1, totalCount + additionalCount));
        totalCount += additionalCount;
        pipeline
            .getTargetTypes()
            .forEach(targetType -> connect.resumeConnector(pipeline.getSinkName(targetType)));
        pipeline.awaitRows(
            "SELECT count(*), count(DISTINCT n) FROM public.t", totalCount + "|" + totalCount);
      }
    }
  }

  @Test
  void fencesTaskThatLostItsPartitions() {
    try (PipelineFixture pipeline = new PipelineFixture();
        PostgresConnection target = pipeline.getTarget(TargetType.POSTGRES).openConnection()) {
      SharedStack.getKafka().createTopic(pipeline.getTopicName("t"), 1);
      produceRecords(pipeline.getTopicName("t"), generateNumberedJson(1, 5));
      pipeline
          .startConnector(
              pipeline.getSinkName(TargetType.POSTGRES),
              pipeline.buildSinkSettings(TargetType.POSTGRES, PLAIN_JSON_SETTINGS))
          .awaitRows(TargetType.POSTGRES, "SELECT count(*) FROM t", "5");

      // Simulate another task that acquired the partition and applied the next two records.
      target.execute(
          "UPDATE shoveler.offsets SET owner = gen_random_uuid(), next_offset = 7, memo = NULL");
      produceRecords(pipeline.getTopicName("t"), generateNumberedJson(6, 9));
      pipeline.awaitRows(TargetType.POSTGRES, "SELECT n FROM t WHERE n > 5 ORDER BY n", "8", "9");
    }
  }

  @Test
  void sharesTargetButRejectsSecondSourceForTable() {
    try (PipelineFixture first = new PipelineFixture();
        PipelineFixture second = new PipelineFixture()) {
      first
          .executeOnSource("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)")
          .startSource()
          .startSinks()
          .awaitTablesEqual("t");
      second
          .executeOnSource("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (2)")
          .startSource();
      for (TargetType targetType : first.getTargetTypes()) {
        Map<String, String> settings =
            first.buildSinkSettings(targetType, "topics.regex", second.name + "\\..*");
        assertThat(captureConnectorFailure(settings))
            .contains("it mirrors " + first.name, "table.name.format");
        first.startConnector(
            second.getSinkName(targetType),
            PipelineFixture.withOverrides(settings, "table.name.format", "${database}.${table}"));
      }
      first.awaitRows("SELECT a.id, b.id FROM public.t a, " + second.name + ".t b", "1|2");

      assertThat(
              captureConnectorFailure(
                  first.buildSinkSettings(
                      TargetType.POSTGRES,
                      "connection.url",
                      SharedStack.getPostgres().getJdbcUrl(first.name))))
          .contains("public.t", "table of the source itself");
      assertThat(first.source.queryVerbatim("SELECT t::text FROM t", row -> row.getString(1)))
          .containsExactly("(1)");
    }
  }

  @Test
  void reportsInvalidSettingOnItsKey() {
    try (PipelineFixture pipeline = new PipelineFixture()) {
      for (TargetType targetType : pipeline.getTargetTypes()) {
        assertThat(connect.validateConfig(pipeline.buildSinkSettings(targetType, "name", "x")))
            .isEmpty();
        Map.of(
                "connection.url", "jdbc:mysql://localhost/x?password=hunter2",
                "connection.user", "postgres",
                "batch.max.records", "0",
                "table.name.format", "${tabel}",
                "history.tables", "(",
                "table.t.column-types", "n:money; DROP TABLE t",
                "table.t.delete-mode", "gentle",
                "table.t.id-column", "id")
            .forEach((key, value) -> {
              Map<String, List<String>> validationErrors =
                  connect.validateConfig(
                      pipeline.buildSinkSettings(targetType, "name", "x", key, value));
              assertThat(validationErrors).containsOnlyKeys(key);
              assertThat(validationErrors.toString()).doesNotContain("hunter2");
            });
      }
    }
  }

  private String captureConnectorFailure(Map<String, String> settings) {
    String name = "failing-" + UUID.randomUUID();
    connect.createConnector(name, settings);
    try {
      return connect.awaitFailure(name);
    } finally {
      connect.deleteConnector(name);
    }
  }
}
