package io.shoveler.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Futures;
import io.shoveler.core.TableName;
import io.shoveler.stack.ConnectClient;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** Tests offset gaps caused by topic retention, and offset changes through the Connect REST API. */
final class RetentionIT {
  private static final TargetType POSTGRES = TargetType.POSTGRES;

  private final ConnectClient connect = SharedStack.getConnectClient();

  private static void deleteAllRecords(String topic) {
    try (Admin admin = SharedStack.getKafka().createAdmin()) {
      Futures.getUnchecked(
          admin
              .deleteRecords(
                  Map.of(
                      new TopicPartition(topic, 0),
                      RecordsToDelete.beforeOffset(TestTopicReader.sumEndOffsets(topic))))
              .all());
    }
  }

  @Test
  void failsOnOffsetGapAndRecoversByResync() {
    try (PipelineFixture pipeline = new PipelineFixture();
        CliDriver cli = CliDriver.of(pipeline, POSTGRES)) {
      String sink = pipeline.getSinkName(POSTGRES);
      String topic = pipeline.getTopicName("t");
      String idsQuery = "SELECT string_agg(id::text, '' ORDER BY id) FROM t";
      pipeline
          .executeOnSource(
              "CREATE TABLE t (id int PRIMARY KEY, n int, doc text); ALTER TABLE t ALTER doc SET STORAGE EXTERNAL; INSERT INTO t VALUES (1, 0, ''), (2, 0, repeat('a', 9000))")
          .startSource("topic.creation.default.partitions", "1")
          .startConnector(
              sink, pipeline.buildSinkSettings(POSTGRES, "tasks.max", "1", "history.tables", "t"))
          .awaitRows(POSTGRES, idsQuery, "12");

      // Deleting records that were already applied is harmless.
      connect.stopConnector(sink);
      deleteAllRecords(topic);
      connect.resumeConnector(sink);
      pipeline.executeOnSource("INSERT INTO t VALUES (3)").awaitRows(POSTGRES, idsQuery, "123");

      connect.stopConnector(sink);
      pipeline.executeOnSource(
          "DELETE FROM t WHERE id = 1; INSERT INTO t VALUES (4, 0, repeat('x', 9000))");
      pipeline.executeOnSource("UPDATE t SET doc = repeat('b', 9000) WHERE id = 2");
      pipeline.waitUntilAsserted(
          () -> assertThat(TestTopicReader.sumEndOffsets(topic)).isEqualTo(6));
      deleteAllRecords(topic);
      // These updates omit the unchanged TOAST values, so they depend on the deleted records.
      pipeline.executeOnSource("UPDATE t SET n = 1 WHERE id IN (2, 4)");
      connect.resumeConnector(sink);
      assertThat(connect.awaitFailure(sink))
          .contains("public.t", "offsets 3 to 5", "shoveler resync");
      assertThat(pipeline.queryTarget(POSTGRES, idsQuery)).containsExactly("123");
      assertThat(pipeline.queryTarget(POSTGRES, "SELECT state FROM shoveler.tables"))
          .containsExactly("stopped");

      assertThat(cli.runExpectingSuccess("resync", "t")).contains("Restart it");
      connect.restartConnector(sink);
      connect.awaitRecovery(sink);
      pipeline.awaitTablesEqual(POSTGRES, new TableName("public", "t"));
      assertThat(
              pipeline.queryTarget(
                  POSTGRES,
                  "SELECT n, left(doc, 1) FROM t_history WHERE id = 2 ORDER BY _position"))
          .containsExactly("0|a", "1|b");

      // A paused task keeps its consumer, which silently skips the deleted offsets.
      connect.pauseConnector(sink);
      long initialRecordCount = TestTopicReader.sumEndOffsets(topic);
      pipeline.executeOnSource("INSERT INTO t VALUES (5)");
      pipeline.waitUntilAsserted(
          () -> assertThat(TestTopicReader.sumEndOffsets(topic)).isGreaterThan(initialRecordCount));
      pipeline.executeOnSource("INSERT INTO t VALUES (6)");
      pipeline.waitUntilAsserted(
          () -> assertThat(TestTopicReader.sumEndOffsets(topic)).isEqualTo(initialRecordCount + 2));
      deleteAllRecords(topic);
      pipeline.executeOnSource("INSERT INTO t VALUES (7)");
      connect.resumeConnector(sink);
      assertThat(connect.awaitFailure(sink)).contains("shoveler resync");
    }
  }

  @Test
  void rejectsPartiallyExpiredTopicInNewSink() {
    try (PipelineFixture pipeline = new PipelineFixture();
        CliDriver cli = CliDriver.of(pipeline, POSTGRES)) {
      String sink = pipeline.getSinkName(POSTGRES);
      String topic = pipeline.getTopicName("t");
      pipeline
          .executeOnSource(
              "CREATE TABLE t (id int PRIMARY KEY, n int, doc text); ALTER TABLE t ALTER doc SET STORAGE EXTERNAL; INSERT INTO t VALUES (1, 0, repeat('a', 9000)), (2, 0, '')")
          .startSource("topic.creation.default.partitions", "1")
          .waitUntilAsserted(() -> assertThat(TestTopicReader.sumEndOffsets(topic)).isEqualTo(2));
      deleteAllRecords(topic);
      pipeline.executeOnSource("INSERT INTO t VALUES (3); UPDATE t SET n = 1 WHERE id = 1");

      pipeline.putConnector(sink, pipeline.buildSinkSettings(POSTGRES, "tasks.max", "1"));
      assertThat(connect.awaitFailure(sink))
          .contains("offsets 0 to 1", "shoveler resync", "first.record.required");

      assertThat(cli.runCommand("resync").exitCode()).isEqualTo(2);
      cli.runExpectingSuccess("resync", "--all");
      connect.restartConnector(sink);
      connect.awaitRecovery(sink);
      pipeline.awaitTablesEqual(POSTGRES, new TableName("public", "t"));
    }
  }

  @Test
  void ignoresTransactionMarkersAndResetsOnlyNamedPartitions() {
    try (PipelineFixture pipeline = new PipelineFixture();
        KafkaProducer<byte[], byte[]> producer =
            SharedStack.getKafka().createProducer(Map.of("transactional.id", pipeline.name))) {
      String sink = pipeline.getSinkName(POSTGRES);
      String topic = pipeline.getTopicName("t");
      SharedStack.getKafka().createTopic(topic, 2);
      pipeline.startConnector(
          sink,
          pipeline.buildSinkSettings(
              POSTGRES,
              "value.converter.schemas.enable",
              "false",
              "table.name.format",
              "t",
              "tasks.max",
              "1"));
      producer.initTransactions();
      for (int n = 1; n <= 4; n++) {
        producer.beginTransaction();
        Futures.getUnchecked(
            producer.send(
                new ProducerRecord<>(topic, n % 2, null, ("{\"n\":" + n + "}").getBytes(UTF_8))));
        producer.commitTransaction();
        pipeline.awaitRows(POSTGRES, "SELECT count(*) FROM t", String.valueOf(n));
      }

      connect.stopConnector(sink);
      Map<String, Object> offsetReset = new HashMap<>();
      offsetReset.put("partition", Map.of("kafka_topic", topic, "kafka_partition", 1));
      offsetReset.put("offset", null);
      connect.sendRequest(
          "PATCH", "/connectors/" + sink + "/offsets", Map.of("offsets", List.of(offsetReset)));
      String storedOffsetsQuery =
          "SELECT partition, next_offset FROM shoveler.offsets WHERE next_offset IS NOT NULL";
      assertThat(pipeline.queryTarget(POSTGRES, storedOffsetsQuery)).containsExactly("0|3");
      connect.resetOffsets(sink);
      assertThat(pipeline.queryTarget(POSTGRES, storedOffsetsQuery)).isEmpty();
    }
  }
}
