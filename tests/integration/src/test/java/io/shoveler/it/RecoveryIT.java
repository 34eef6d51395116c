package io.shoveler.it;

import static io.shoveler.it.DebeziumEventBuilder.insertEvent;
import static io.shoveler.it.DebeziumEventBuilder.updateEvent;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shoveler.core.db.PostgresConnection;
import io.shoveler.it.SinkTaskHarness.TestRecord;
import io.shoveler.transforms.FastJsonConverter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reproduces the worst-case timing of faults that {@link FaultIT} hits only by chance. */
final class RecoveryIT {
  @Test
  void terminatesTransactionOfUnresponsiveOwner() {
    try (SinkTaskHarness sink = new SinkTaskHarness(TargetType.POSTGRES);
        PostgresConnection unresponsiveOwner = sink.target.openConnection()) {
      sink.deliverBatch(insertEvent(1, "a").buildAt(11, 10));
      unresponsiveOwner.executeVerbatim(
          "SET idle_in_transaction_session_timeout = '1min'; BEGIN; UPDATE shoveler.offsets SET next_offset = 99; LOCK t");
      assertThat(
              sink.restartTask().deliverBatch(updateEvent(1, "b").buildAt(21, 20)).queryRows("v"))
          .containsExactly("b");
      assertThatThrownBy(() -> unresponsiveOwner.execute("COMMIT"))
          .hasMessageNotContaining("timeout");
    }
  }

  @Test
  void retriesUntilTempDirectoryIsWritable(@TempDir Path tempDirectory) throws IOException {
    Path blockingFile = Files.createFile(tempDirectory.resolve("scratch"));
    try (SinkTaskHarness sink =
        new SinkTaskHarness(TargetType.LAKE, "ducklake.scratch.folder", blockingFile.toString())) {
      CompletableFuture.delayedExecutor(300, TimeUnit.MILLISECONDS)
          .execute(() -> assertThat(blockingFile.toFile().delete()).isTrue());
      assertThat(sink.deliverBatch(insertEvent(1, "a").buildAt(11, 10)).queryRows("v"))
          .containsExactly("a");
    }
  }

  /**
   * After partitions are added to a topic, a row's later change may arrive first through another
   * partition.
   */
  @Test
  void preventsStaleToastValueOnOutOfOrderChange() {
    List<TestRecord> changes = captureSourceRecords(new SourceSqlStep("UPDATE t SET n = 1", 1));
    TestRecord insert = changes.get(0);
    TestRecord toastUpdate = changes.get(1);
    TestRecord nonToastUpdate = changes.get(2).withPartition(1);
    for (List<TestRecord> deliveryOrder :
        List.of(List.of(insert, nonToastUpdate, toastUpdate), List.of(nonToastUpdate))) {
      try (SinkTaskHarness sink = new SinkTaskHarness(TargetType.POSTGRES)) {
        assertThatThrownBy(() -> deliveryOrder.forEach(sink::deliverBatch))
            .hasMessageContainingAll("public.t", "shoveler resync");
      }
    }
    try (SinkTaskHarness sink = new SinkTaskHarness(TargetType.POSTGRES)) {
      assertThat(
              sink.deliverIndividually(insert, toastUpdate, nonToastUpdate, toastUpdate)
                  .queryRows("n, left(doc, 1)"))
          .containsExactly("1|b");
    }
  }

  /** A key type change also moves rows to other partitions, but a table snapshot follows it. */
  @Test
  void recoversAutomaticallyFromKeyTypeChange() {
    List<TestRecord> changes =
        captureSourceRecords(
            new SourceSqlStep("ALTER TABLE t ALTER id TYPE bigint; UPDATE t SET n = 1", 2));
    try (SinkTaskHarness sink = new SinkTaskHarness(TargetType.POSTGRES)) {
      sink.deliverIndividually(
          changes.get(0),
          changes.get(2).withPartition(1),
          changes.get(1),
          changes.get(3).withPartition(1));
      assertThat(sink.queryRows("n, left(doc, 1)")).containsExactly("1|b");
    }
  }

  /**
   * The delete of the row's primary-key update is lost, so the row is buffered until a table
   * snapshot completes.
   */
  @Test
  void keepsBufferedRowInHistoryDuringPurge() {
    SourceSqlStep snapshotStep =
        new SourceSqlStep("SELECT pg_logical_emit_message(true, 'shoveler.copy', '*')", 2);
    List<TestRecord> allRecords =
        captureSourceRecords(
            new SourceSqlStep(
                "INSERT INTO t VALUES (2, 2, 'x'), (3, 3, 'y'); DELETE FROM t WHERE id = 2; UPDATE t SET id = 2 WHERE id = 1",
                5),
            snapshotStep,
            snapshotStep);
    // The deletes of rows 2 and 1, and the last record of the first snapshot.
    Set<Integer> lostIndexes = Set.of(4, 5, 8);
    try (SinkTaskHarness sink = new SinkTaskHarness(TargetType.POSTGRES, "history.tables", "t")) {
      IntStream.range(0, allRecords.size())
          .filter(i -> !lostIndexes.contains(i))
          .forEach(i -> sink.deliverBatch(allRecords.get(i)));
      assertThat(sink.queryRows("id, left(doc, 1)")).containsExactly("2|b", "3|y");
      assertThat(
              sink.target.queryRows(
                  "SELECT n, left(doc, 1), _is_current::text FROM t_history WHERE id = 2 ORDER BY _position"))
          .containsExactly("2|x|false", "0|b|true");
    }
  }

  private record SourceSqlStep(String sql, int recordCount) {}

  /**
   * Returns the records that the source produces for an insert, an update of a TOAST value, and
   * then {@code steps}.
   */
  private static List<TestRecord> captureSourceRecords(SourceSqlStep... steps) {
    try (PipelineFixture pipeline = new PipelineFixture();
        FastJsonConverter converter = new FastJsonConverter()) {
      pipeline
          .executeOnSource(
              "CREATE TABLE t (id int PRIMARY KEY, n int, doc text); ALTER TABLE t ALTER doc SET STORAGE EXTERNAL")
          .startSource("topic.creation.default.partitions", "1")
          // The snapshot of an empty table is one truncate record.
          .waitUntilAsserted(() ->
              assertThat(TestTopicReader.sumEndOffsets(pipeline.getTopicName("t"))).isEqualTo(1));
      pipeline
          .executeOnSource(
              "INSERT INTO t VALUES (1, 0, repeat('a', 3000))",
              "UPDATE t SET doc = repeat('b', 3000)")
          .waitUntilAsserted(() ->
              assertThat(TestTopicReader.sumEndOffsets(pipeline.getTopicName("t"))).isEqualTo(3));
      for (SourceSqlStep step : steps) {
        long expectedRecordCount =
            TestTopicReader.sumEndOffsets(pipeline.getTopicName("t")) + step.recordCount();
        pipeline
            .executeOnSource(step.sql())
            .waitUntilAsserted(() ->
                assertThat(TestTopicReader.sumEndOffsets(pipeline.getTopicName("t")))
                    .isEqualTo(expectedRecordCount));
      }
      converter.configure(Map.of());
      return TestTopicReader.readRecords(pipeline.getTopicName("t")).stream()
          .skip(1)
          .map(record ->
              new TestRecord(
                  0, SchemaAndValue.NULL, converter.toConnectData("t", record.value()), List.of()))
          .toList();
    }
  }
}
