package io.shoveler.sink.offsets;

import static io.shoveler.sink.offsets.SimulatedPartition.SimulatedRecordKind.HEARTBEAT;
import static io.shoveler.sink.offsets.SimulatedPartition.SimulatedRecordKind.PLAIN_ROW;
import static io.shoveler.sink.offsets.SimulatedPartition.SimulatedRecordKind.TOMBSTONE;
import static org.assertj.core.api.Assertions.assertThat;

import io.shoveler.engine.apply.DecodedRecord;
import io.shoveler.engine.state.StoredOffset;
import io.shoveler.sink.offsets.SimulatedPartition.SimulatedRecordKind;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests offset validation against a simulated partition. */
final class PartitionCursorTest {
  private final SimulatedPartition partition = new SimulatedPartition(true);

  @Test
  void appendsConsecutiveRecordsWithoutSeeking() {
    consumeEvents(0, 1, 2);
    consumeEvents(3);

    assertThat(partition.describeOutput()).containsExactly("0", "1", "2", "3");
    assertThat(partition.decodedRecords).allMatch(record -> record.changes().size() == 1);
    assertThat(partition.seekOffsets).isEmpty();
    assertThat(partition.cursor.isRecreationCheckPending()).isFalse();
  }

  @Test
  void advancesPastUndecodableRecord() {
    partition.appendEvents(0, 2);
    partition.log.put(1L, new SinkRecord("shop.public.orders", 0, null, null, null, "text", 1));
    partition.consumeAll();

    assertThat(partition.describeOutput()).containsExactly("0", "undecodable 1", "2");
  }

  @ParameterizedTest
  @CsvSource({
    "true, SHOVELER_EVENT, 'lost 0-4,5'",
    "false, SHOVELER_EVENT, 5",
    "true, FOREIGN_EVENT, 5",
    "true, PLAIN_ROW, 5",
    "true, HEARTBEAT, 5"
  })
  void requiresFirstRecordOnlyFromShovelerSource(
      boolean firstRecordRequired, SimulatedRecordKind kind, String expectedOutput) {
    SimulatedPartition truncatedPartition = new SimulatedPartition(firstRecordRequired);
    truncatedPartition.appendRecords(kind, 5);
    truncatedPartition.consumeAll();

    assertThat(truncatedPartition.describeOutput()).containsExactly(expectedOutput.split(",", -1));
  }

  @Test
  void detectsMissingFirstRecordBehindTombstone() {
    partition.appendRecords(TOMBSTONE, 5);
    partition.consumeAll();
    assertThat(partition.cursor.skipFilteredRecords(6)).isEmpty();
    consumeEvents(6);

    assertThat(partition.describeOutput()).containsExactly("lost 0-5", "6");
  }

  @Test
  void resumesAtLastAppliedRecordWithoutRepeatingIt() {
    consumeEvents(0, 1, 2);
    partition.restartTask();
    assertThat(partition.cursor.getSeekOffset()).isEqualTo(2);
    consumeEvents(3);

    assertThat(partition.describeOutput()).containsExactly("0", "1", "2", "3");
    assertThat(partition.seekOffsets).isEmpty();
  }

  @Test
  void resumesExactlyAtAlteredOffset() {
    partition.resumeFrom(new StoredOffset(2L, null));
    consumeEvents(0, 1, 2, 3);

    assertThat(partition.describeOutput()).containsExactly("2", "3");
    assertThat(partition.seekOffsets).isEmpty();
  }

  @Test
  void resumesAfterRetentionDeletedOnlyAppliedRecords() {
    consumeEvents(0, 1, 2);
    partition.log.clear();
    partition.restartTask();
    consumeEvents(3);

    assertThat(partition.describeOutput()).containsExactly("0", "1", "2", "3");
  }

  @Test
  void toleratesOneReplayPerSeek() {
    consumeEvents(0, 1, 2);
    List<SinkRecord> replayedRecords = List.copyOf(partition.log.values());
    partition.deliverRecords(replayedRecords);
    consumeEvents(3);
    partition.deliverRecords(replayedRecords);
    consumeEvents(4);

    assertThat(partition.describeOutput()).containsExactly("0", "1", "2", "3", "4");
    assertThat(partition.seekOffsets).containsExactly(2L, 3L);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void reportsRecordsDeletedByRetention(boolean afterRestart) {
    consumeEvents(0, 1);
    partition.log.clear();
    if (afterRestart) {
      partition.restartTask();
    }
    consumeEvents(7, 8);

    assertThat(partition.describeOutput()).containsExactly("0", "1", "lost 2-6", "7", "8");
    assertThat(partition.seekOffsets).containsExactly(0L);
  }

  @Test
  void acceptsCompactionGapIfEarlierRecordExists() {
    consumeEvents(0, 1, 2);
    partition.log.remove(2L);
    partition.restartTask();
    consumeEvents(7, 8);

    assertThat(partition.describeOutput()).containsExactly("0", "1", "2", "7", "8");
    assertThat(partition.seekOffsets).containsExactly(0L, 3L);
  }

  @Test
  void acceptsGapWithinPoll() {
    consumeEvents(0, 5, 100);

    assertThat(partition.describeOutput()).containsExactly("0", "5", "100");
    assertThat(partition.seekOffsets).isEmpty();
  }

  @Test
  void verifiesTransactionMarkerGapOnlyOnce() {
    consumeEvents(0);
    consumeEvents(2);
    consumeEvents(4);
    consumeEvents(6);

    assertThat(partition.describeOutput()).containsExactly("0", "2", "4", "6");
    assertThat(partition.seekOffsets).containsExactly(0L, 1L);
  }

  @ParameterizedTest
  @CsvSource({"0, 5, lost 3-4", "61, 4, lost 3-3"})
  void verifiesGapThatIsLargerOrFollowsIdlePeriod(
      int idleSeconds, long offset, String expectedFailure) {
    consumeEvents(0);
    consumeEvents(2);
    partition.log.clear();
    partition.advanceTime(Duration.ofSeconds(idleSeconds));
    consumeEvents(offset);

    assertThat(partition.describeOutput())
        .containsExactly("0", "2", expectedFailure, String.valueOf(offset));
  }

  @Test
  void ignoresDeletedHeartbeats() {
    partition.appendRecords(HEARTBEAT, 0);
    partition.consumeAll();
    partition.log.clear();
    partition.appendRecords(HEARTBEAT, 9);
    partition.consumeAll();

    assertThat(partition.describeOutput()).containsExactly("0", "9");
    assertThat(partition.seekOffsets).isEmpty();
  }

  @Test
  void skipsFilteredRecordsOnlyAtConfirmedPosition() {
    // The consumer group's offset may refer to another target.
    assertThat(partition.cursor.skipFilteredRecords(5)).isEmpty();
    consumeEvents(0, 1);
    assertThat(partition.cursor.skipFilteredRecords(2)).isEmpty();
    DecodedRecord skippedRecord = partition.cursor.skipFilteredRecords(5).orElseThrow();

    assertThat(skippedRecord.offset()).isEqualTo(4);
    assertThat(skippedRecord.changes()).isEmpty();
    assertThat(partition.cursor.getSeekOffset()).isEqualTo(5);
  }

  @Test
  void detectsTopicRecreatedWhileTaskWasStopped() {
    consumeEvents(0, 1);
    recreateTopic();
    partition.restartTask();
    consumeEvents(0, 1, 2);

    assertThat(partition.describeOutput()).containsExactly("0", "1", "recreated", "0", "1", "2");
    assertThat(partition.seekOffsets).containsExactly(1L, 0L);
  }

  @Test
  void detectsRecreatedTopicThatIsShorter() {
    consumeEvents(0, 1, 2);
    recreateTopic();
    partition.appendEvents(0);
    // After each seek beyond the end offset, the consumer resets to the earliest offset.
    partition.deliverRecords(List.copyOf(partition.log.values()));
    assertThat(partition.describeOutput()).containsExactly("0", "1", "2");
    partition.deliverRecords(List.copyOf(partition.log.values()));
    partition.consumeAll();

    assertThat(partition.describeOutput()).containsExactly("0", "1", "2", "recreated", "0");
  }

  @Test
  void rereadsRecreatedTopicOfPlainRowsWithoutFailure() {
    partition.appendRecords(PLAIN_ROW, 0);
    partition.consumeAll();
    recreateTopic();
    partition.restartTask();
    partition.appendRecords(PLAIN_ROW, 0, 1);
    partition.consumeAll();

    assertThat(partition.describeOutput()).containsExactly("0", "0", "1");
  }

  @ParameterizedTest
  @CsvSource({
    // Idle, age of the poll's first record, size of the poll, whether the last record is reread.
    "true, 1000, 499, false",
    "true, 1001, 1, true",
    "true, 0, 500, true",
    "false, 1001, 500, false"
  })
  void verifiesLastRecordBeforeBacklogAfterIdlePeriod(
      boolean idle, long ageMillis, int recordCount, boolean expectsReread) {
    consumeEvents(0, 1);
    if (idle) {
      partition.cursor.markIdle();
    }
    partition.appendEvents(LongStream.range(2, 2 + recordCount).toArray());
    partition.advanceTime(Duration.ofMillis(ageMillis));
    partition.consumeAll();

    assertThat(partition.seekOffsets).isEqualTo(expectsReread ? List.of(1L) : List.of());
    assertAppliedExactlyOnce(2 + recordCount);
  }

  @Test
  void appliesNothingFromBacklogOfRecreatedTopic() {
    consumeEvents(0, 1);
    partition.cursor.markIdle();
    recreateTopic();
    partition.appendEvents(0, 1, 2);
    partition.advanceTime(Duration.ofSeconds(2));
    partition.consumeAll();

    assertThat(partition.describeOutput()).containsExactly("0", "1", "recreated", "0", "1", "2");
  }

  @ParameterizedTest
  @CsvSource({"500, false", "501, true"})
  void schedulesRecreationCheckAfterIdlePeriod(long idleMillis, boolean expectsCheck) {
    consumeEvents(0);
    partition.advanceTime(Duration.ofMillis(idleMillis));
    consumeEvents(1);

    assertThat(partition.cursor.isRecreationCheckPending()).isEqualTo(expectsCheck);
  }

  @ParameterizedTest
  @CsvSource({"500, true", "501, false"})
  void passesRecreationCheckWithoutRepeatingRecords(int recordCount, boolean expectsCheapCheck) {
    consumeEvents(0);
    partition.advanceTime(Duration.ofSeconds(1));
    consumeEvents(LongStream.range(1, recordCount).toArray());
    assertThat(partition.cursor.isRecreationCheckCheap()).isEqualTo(expectsCheapCheck);
    partition.seekTo(partition.cursor.beginRecreationCheck());
    assertThat(partition.cursor.isRecreationCheckPending()).isFalse();
    consumeEvents(recordCount);

    assertThat(partition.seekOffsets)
        .isEqualTo(expectsCheapCheck ? List.of(0L) : List.of(0L, recordCount - 1L));
    assertThat(partition.cursor.isRecreationCheckPending()).isFalse();
    assertAppliedExactlyOnce(recordCount + 1);
  }

  @Test
  void passesRecreationCheckIfReferenceRecordWasDeleted() {
    consumeEvents(0);
    partition.advanceTime(Duration.ofSeconds(1));
    consumeEvents(1, 2);
    partition.log.remove(0L);
    partition.seekTo(partition.cursor.beginRecreationCheck());
    consumeEvents(3);

    assertAppliedExactlyOnce(4);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void detectsRecreatedTopicAfterApplyingItsRecords(boolean afterRestart) {
    consumeEvents(0, 1);
    recreateTopic();
    consumeEvents(0, 1, 2);
    // A later idle period must not replace the reference with a record of the new topic.
    partition.advanceTime(Duration.ofSeconds(1));
    consumeEvents(3);
    if (afterRestart) {
      partition.restartTask();
      assertThat(partition.cursor.isRecreationCheckPending()).isFalse();
      partition.consumeAll();
    }
    assertThat(partition.cursor.isRecreationCheckPending()).isTrue();
    partition.seekTo(partition.cursor.beginRecreationCheck());
    partition.consumeAll();

    assertThat(partition.seekOffsets).containsExactly(1L, 0L);
    assertThat(partition.describeOutput())
        .containsExactly("0", "1", "2", "3", "recreated", "0", "1", "2", "3");
  }

  private void consumeEvents(long... offsets) {
    partition.appendEvents(offsets);
    partition.consumeAll();
  }

  private void recreateTopic() {
    partition.log.clear();
    partition.advanceTime(Duration.ofSeconds(10));
  }

  private void assertAppliedExactlyOnce(int recordCount) {
    assertThat(partition.describeOutput())
        .isEqualTo(LongStream.range(0, recordCount).mapToObj(String::valueOf).toList());
  }
}
