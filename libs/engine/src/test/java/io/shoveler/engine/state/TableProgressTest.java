package io.shoveler.engine.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shoveler.core.Json;
import io.shoveler.core.Position;
import io.shoveler.core.change.ChangeEvent;
import io.shoveler.core.change.Operation;
import io.shoveler.core.change.RecordFormat;
import io.shoveler.core.change.SnapshotInfo;
import io.shoveler.core.change.SourceTable;
import io.shoveler.core.change.SourceTableId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class TableProgressTest {
  private TableProgress progress = TableProgress.ofEmptyTable();

  @Test
  void writesJsonOfFirstRelease() {
    String json =
        """
        {"low":"1-2-2","high":"1-3-2","floor":"1-4-2","pruned":"1-5-2","inherited":"1-6-2",\
        "restated":"1-7-2","changedAt":8,\
        "marks":{"t:1":{"position":"1-b-2","offset":12,"ties":13,"replayed":14},\
        "t:0":{"position":"1-c-2","offset":1,"ties":1,"replayed":0}},"unordered":true,\
        "sweep":{"start":"1-11-2","changedAt":18,"ends":{"t:0":"1-14-2"},"deadline":21},\
        "copying":false,"waiting":true,"stale":"reason",\
        "resync":{"position":"1-1a-2","time":27,"asked":"1-1c-2"},"missedChanges":true,\
        "activity":{"changes":31,"staleChanges":32,"commits":33,"commitMicros":34,"lagMicros":35,\
        "copiedRows":36,"copyStart":"1-25-2"}}\
        """;

    assertThat(Json.serialize(Json.deserialize(json, TableProgress.class))).isEqualTo(json);
  }

  @Test
  void readsAbsentPropertiesAsInitialValues() {
    assertThat(Json.serialize(Json.deserialize("{}", TableProgress.class)))
        .isEqualTo(Json.serialize(progress));
  }

  @Test
  void rejectsUnknownProperty() {
    assertThatThrownBy(() -> Json.deserialize("{\"unknown\":1}", TableProgress.class))
        .hasMessageContaining("unknown");
  }

  @Test
  void onlyWidensPositionBounds() {
    for (long lsn : new long[] {20, 10, 30, 25}) {
      progress.lowerMinPosition(toPosition(lsn));
      progress.raiseMaxPosition(toPosition(lsn));
    }

    assertThat(progress.getMinPosition()).isEqualTo(toPosition(10));
    assertThat(progress.getMaxPosition()).isEqualTo(toPosition(30));
    assertThat(TableProgress.ofExistingTable().getMinPosition()).isEqualTo(Position.ZERO);
  }

  @Test
  void neverLowersLowWaterMark() {
    assertThat(progress.recordTruncate(toPosition(20))).isTrue();
    assertThat(progress.recordTruncate(toPosition(20))).isFalse();
    assertThat(progress.recordTruncate(toPosition(10))).isFalse();

    assertThat(progress.isBelowLowWaterMark(toPosition(19))).isTrue();
    assertThat(progress.isBelowLowWaterMark(toPosition(20))).isFalse();
  }

  @Test
  void takesStaleReasonFromNewestChangeOnly() {
    recordChange(20, null, "reason");
    recordChange(10, null, null);
    assertThat(progress.isReportedStale()).isTrue();

    recordChange(30, null, null);
    assertThat(progress.isReportedStale()).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"0, 60000020, false", "0, 60000021, true", "1, 60000021, false"})
  void detectsEpochRegressionBeyondOneMinuteOfClockSkew(
      long epoch, long commitTimeMicros, boolean expected) {
    recordChange(20, null, null);

    assertThat(progress.isEpochRegression(new Position(epoch, 5, 0), commitTimeMicros))
        .isEqualTo(expected);
  }

  /** Each delivery is {@code lsn@offset}. */
  @ParameterizedTest
  @CsvSource({
    "SHOVELER, 10@0 20@1 10@2 20@3 30@4, new new replay replay new",
    // The consumer's offset is reset.
    "DEBEZIUM, 10@0 10@1 10@0 10@1 10@2, new new replay replay new",
    // The producer restarts, and repeats two of the three rows that share a position.
    "DEBEZIUM, 10@0 20@1 20@2 10@3 20@4 20@5 20@6, new new new replay replay replay new",
    "DEBEZIUM, 10@0 20@1 20@2 10@3 30@4 30@5, new new new replay new new",
    // Without commit order, only the offset identifies a replay.
    "LSN_ONLY, 20@0 10@1 10@1 15@2, new new replay new"
  })
  void detectsReplayWithinPartition(RecordFormat format, String deliveries, String expected) {
    List<String> results = new ArrayList<>();
    for (String delivery : deliveries.split(" ", -1)) {
      String[] parts = delivery.split("@", -1);
      boolean firstDelivery =
          progress.recordDelivery(
              "t:0", toPosition(Long.parseLong(parts[0])), Long.parseLong(parts[1]), format);
      results.add(firstDelivery ? "new" : "replay");
      progress = Json.deserialize(Json.serialize(progress), TableProgress.class);
    }

    assertThat(String.join(" ", results)).isEqualTo(expected);
  }

  @Test
  void prunesOnlyWhatEveryOrderedPartitionHasPassed() {
    assertThat(progress.getPrunablePosition()).isEqualTo(Position.ZERO);
    progress.recordDelivery("a:0", toPosition(30), 0, RecordFormat.SHOVELER);
    progress.recordDelivery("a:1", toPosition(20), 0, RecordFormat.SHOVELER);
    assertThat(progress.getPrunablePosition()).isEqualTo(toPosition(20));

    progress.recordDelivery("b:0", toPosition(40), 0, RecordFormat.LSN_ONLY);
    assertThat(progress.getPrunablePosition()).isEqualTo(Position.ZERO);
    assertThat(progress.getTopics()).containsExactly("a", "b");
  }

  @Test
  void includesPrunedPositionInPrunedRange() {
    assertThat(progress.isInPrunedRange(Position.ZERO)).isFalse();
    progress.recordTombstonesPruned(toPosition(20));
    progress.recordTombstonesPruned(toPosition(10));

    assertThat(progress.isInPrunedRange(toPosition(20))).isTrue();
    assertThat(progress.isInPrunedRange(toPosition(21))).isFalse();
  }

  @Test
  void reportsSnapshotInProgressUntilItsPurge() {
    recordChange(21, toPosition(20), null);
    assertThat(progress.isSnapshotInProgress()).isTrue();

    PendingPurge purge = createPurge(20);
    progress.schedulePurge(purge);
    recordChange(30, null, null);
    assertThat(progress.isSnapshotInProgress()).isTrue();

    assertThat(progress.completeSnapshot(purge)).isTrue();
    assertThat(progress.isSnapshotInProgress()).isFalse();
    assertThat(progress.getPendingPurge()).isNull();
    assertThat(progress.isBelowLowWaterMark(toPosition(19))).isTrue();
  }

  @Test
  void ignoresReplayedSnapshotRow() {
    recordChange(30, null, null);
    recordChange(21, toPosition(20), null);

    assertThat(progress.isSnapshotInProgress()).isFalse();
  }

  @Test
  void endsSnapshotAtTruncateUnlessPurgeIsPending() {
    recordChange(21, toPosition(20), null);
    progress.recordTruncate(toPosition(21));
    assertThat(progress.isSnapshotInProgress()).isFalse();

    progress.schedulePurge(createPurge(30));
    progress.recordTruncate(toPosition(40));
    assertThat(progress.isSnapshotInProgress()).isTrue();
    assertThat(progress.completeSnapshot(createPurge(30))).isFalse();
    assertThat(progress.isBelowLowWaterMark(toPosition(39))).isTrue();
  }

  @Test
  void keepsPurgeOfLatestSnapshotAboveLowWaterMark() {
    progress.raiseLowWaterMark(toPosition(20));
    progress.schedulePurge(createPurge(20));
    assertThat(progress.getPendingPurge()).isNull();

    for (long startLsn : new long[] {30, 50, 40}) {
      progress.schedulePurge(createPurge(startLsn));
    }
    assertThat(progress.getPendingPurge()).isEqualTo(createPurge(50));
  }

  @Test
  void reusesSnapshotStateThatChangeDoesNotAffect() {
    TableSnapshotState state = TableSnapshotState.of(createPurge(20), true);

    assertThat(state.afterNewestChange(false)).isSameAs(state);
  }

  @ParameterizedTest
  @CsvSource({"24, , 999, false", "25, , 0, true", "24, 100, 100, false", "24, 100, 101, true"})
  void findsPurgeDueAtEndPositionOrDeadline(
      long partitionLsn, Long deadlineMicros, long nowMicros, boolean expectedDue) {
    PendingPurge purge =
        new PendingPurge(toPosition(20), 0, Map.of("t:1", toPosition(25)), deadlineMicros);
    progress.schedulePurge(purge);
    progress.recordDelivery("t:0", toPosition(99), 0, RecordFormat.SHOVELER);
    progress.recordDelivery("t:1", toPosition(partitionLsn), 0, RecordFormat.SHOVELER);

    assertThat(progress.findDuePurge(nowMicros)).isEqualTo(expectedDue ? purge : null);
    assertThat(progress.hasPurgeDeadline()).isEqualTo(deadlineMicros != null);
  }

  @Test
  void announcesSnapshotWithoutStartAtPositionOfChange() {
    recordChange(20, Position.ZERO, null);

    assertThat(progress.hasSnapshotAnnouncedAfter(toPosition(19))).isTrue();
    assertThat(progress.hasSnapshotAnnouncedAfter(toPosition(20))).isFalse();
  }

  @Test
  void completesResyncOnlyWithSnapshotThatStartsAfterRequest() {
    progress = Json.deserialize("{\"missedChanges\":true}", TableProgress.class);
    progress.completeSnapshot(createPurge(10));
    assertThat(progress.hasPendingResync()).isFalse();

    progress.requestResync(new ResyncRequest(toPosition(40), 0, toPosition(30)));
    progress.completeSnapshot(createPurge(20));
    assertThat(progress.hasPendingResync()).isTrue();
    assertThat(progress.hasMissedChanges()).isTrue();

    progress.completeSnapshot(createPurge(35));
    assertThat(progress.hasPendingResync()).isFalse();
    assertThat(progress.hasMissedChanges()).isFalse();
    assertThat(progress.hasResyncAfter(toPosition(39))).isTrue();
    assertThat(progress.hasResyncAfter(toPosition(40))).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "true, 30, 29, true",
    "true, 30, 30, false",
    "false, 30, 29, false",
    "true, , 29, false",
    "false, , 9, true"
  })
  void distinguishesRowsThatMayHaveMissedChange(
      boolean missedChanges, Long requestLsn, long rowLsn, boolean expected) {
    progress = Json.deserialize("{\"missedChanges\":" + missedChanges + "}", TableProgress.class);
    progress.raiseLowWaterMark(toPosition(10));
    progress.requestResync(
        new ResyncRequest(toPosition(40), 0, requestLsn == null ? null : toPosition(requestLsn)));

    assertThat(progress.mayHaveMissedChange(toPosition(rowLsn))).isEqualTo(expected);
  }

  @Test
  void countsRowsOfLatestSnapshotOnly() {
    TableActivity activity = progress.getActivity();
    for (long startLsn : new long[] {10, 10, 10, 20, 10, 20}) {
      activity.recordChange(createChange(Operation.READ, 30, toPosition(startLsn), null));
    }
    activity.recordChange(createChange(Operation.UPDATE, 31, toPosition(20), null));

    assertThat(activity.getChangeCount()).isEqualTo(7);
    assertThat(activity.getSnapshotRowCount()).isEqualTo(2);
  }

  @Test
  void clampsLagAndKeepsCommitDurationAcrossRestart() {
    TableActivity activity = progress.getActivity();
    activity.recordCommit(500, 70);
    assertThat(activity.getLagMicros()).isEqualTo(500);

    activity.recordCommit(-3, 0);
    assertThat(activity.getLagMicros()).isZero();
    assertThat(activity.getCommitMicros()).isEqualTo(70);
    assertThat(activity.getCommitCount()).isEqualTo(2);
  }

  private void recordChange(
      long lsn, @Nullable Position snapshotStart, @Nullable String staleReason) {
    progress.recordChange(
        createChange(Operation.UPDATE, lsn, snapshotStart, staleReason), toPosition(lsn));
  }

  private static ChangeEvent createChange(
      Operation operation,
      long lsn,
      @Nullable Position snapshotStart,
      @Nullable String staleReason) {
    SourceTable table =
        new SourceTable(
            new SourceTableId("", "", "public", "t"),
            RecordFormat.SHOVELER,
            1,
            List.of(),
            List.of(),
            false,
            staleReason);
    return new ChangeEvent(
        table,
        operation,
        toPosition(lsn),
        lsn,
        null,
        null,
        null,
        null,
        snapshotStart == null ? null : new SnapshotInfo(snapshotStart, null));
  }

  private static PendingPurge createPurge(long startLsn) {
    return new PendingPurge(toPosition(startLsn), 0, Map.of(), null);
  }

  private static Position toPosition(long lsn) {
    return new Position(1, lsn, 0);
  }
}
