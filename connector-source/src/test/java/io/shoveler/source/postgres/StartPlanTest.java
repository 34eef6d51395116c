package io.shoveler.source.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import io.shoveler.core.ShovelerException;
import io.shoveler.source.config.SourceConfig.SnapshotMode;
import io.shoveler.source.postgres.catalog.ReplicationSlot.ReplicationSlotState;
import io.shoveler.source.postgres.offsets.SourceOffset;
import io.shoveler.source.postgres.wal.WalStream.ClusterIdentity;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

final class StartPlanTest {
  private static final long INITDB_SECONDS = 1_700_000_000L;
  private static final long SYSTEM_ID = (INITDB_SECONDS << 32) + 12345;
  private static final String CLUSTER_ID = SYSTEM_ID + ":1";

  /** The initdb time, then 12 bits for the timeline, then 8 bits for restores within it. */
  private static final long EPOCH = (INITDB_SECONDS << 20) + (1 << 8);

  private static final long COMMIT_LSN = 900;
  private static final long END_LSN = 1000;
  private static final long COMMIT_TIME_MICROS = 77;
  private static final long NEW_SLOT_LSN = 5000;
  private static final ClusterIdentity CLUSTER = new ClusterIdentity(SYSTEM_ID, 1, 2000);
  private static final SourceOffset STORED_OFFSET = buildOffset(EPOCH);

  @Test
  void startsAtNewSlotOnFirstStart() {
    StartPlan plan = buildPlan(null, CLUSTER, 0, null);

    assertThat(plan.reusableSlot()).isNull();
    assertThat(plan.storesEpoch()).isFalse();
    assertThat(plan.toStartPosition(NEW_SLOT_LSN))
        .isEqualTo(
            new StartPosition(
                new SourceOffset(EPOCH, CLUSTER_ID, NEW_SLOT_LSN, 0, 0, "", ""), null));
  }

  @Test
  void reusesSlotAndPublicationEpochAfterOffsetReset() {
    StartPlan plan = buildPlan(null, CLUSTER, EPOCH + 3, buildSlot(800));

    assertThat(plan.reusableSlot()).isEqualTo(buildSlot(800));
    assertThat(plan.epoch()).isEqualTo(EPOCH + 3);
    assertThat(plan.gapReason()).isNull();
    assertThat(plan.toStartPosition(800).getStartLsn()).isEqualTo(800);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, COMMIT_LSN})
  void replaysLastTransactionIfSlotHasIt(long slotLsn) {
    StartPosition position =
        buildPlan(STORED_OFFSET, CLUSTER, 0, buildSlot(slotLsn)).toStartPosition(slotLsn);

    assertThat(position).isEqualTo(new StartPosition(STORED_OFFSET, null));
    assertThat(position.getStartLsn()).isEqualTo(COMMIT_LSN);
  }

  @ParameterizedTest
  @ValueSource(longs = {COMMIT_LSN + 1, END_LSN})
  void resumesAfterLastTransactionIfSlotConfirmedIt(long slotLsn) {
    StartPosition position =
        buildPlan(STORED_OFFSET, CLUSTER, 0, buildSlot(slotLsn)).toStartPosition(slotLsn);

    assertThat(position)
        .isEqualTo(
            new StartPosition(new SourceOffset(EPOCH, CLUSTER_ID, END_LSN, 0, 0, "", ""), null));
    assertThat(position.getStartLsn()).isEqualTo(END_LSN);
  }

  @Test
  void resumesIfWalEndsAtStoredOffset() {
    StartPlan plan =
        buildPlan(STORED_OFFSET, new ClusterIdentity(SYSTEM_ID, 1, END_LSN), 0, buildSlot(END_LSN));

    assertThat(plan.gapReason()).isNull();
    assertThat(plan.epoch()).isEqualTo(EPOCH);
  }

  @ParameterizedTest
  @CsvSource({"0, true", "2, false"})
  void storesIncrementedEpochUnlessPublicationHasIt(long publicationIncrement, boolean expected) {
    StartPlan plan =
        buildPlan(
            buildOffset(EPOCH + 2), CLUSTER, EPOCH + publicationIncrement, buildSlot(END_LSN));

    assertThat(plan.gapReason()).isNull();
    assertThat(plan.epoch()).isEqualTo(EPOCH + 2);
    assertThat(plan.storesEpoch()).isEqualTo(expected);
  }

  static Stream<Arguments> listSlotGaps() {
    return Stream.of(
        argumentSet("dropped", null, false, "slot s was dropped or invalidated"),
        argumentSet(
            "invalidated",
            new ReplicationSlotState(800, true, true),
            false,
            "slot s was dropped or invalidated"),
        argumentSet(
            "advanced by one byte",
            buildSlot(END_LSN + 1),
            true,
            "slot s was advanced or recreated"),
        argumentSet("recreated", buildSlot(2000), true, "slot s was advanced or recreated"));
  }

  @ParameterizedTest
  @MethodSource("listSlotGaps")
  void reportsSlotGapInSameEpoch(
      @Nullable ReplicationSlotState slot, boolean reusesSlot, String expectedReason) {
    StartPlan plan = buildPlan(STORED_OFFSET, CLUSTER, 0, slot);
    long slotLsn = reusesSlot ? slot.confirmedFlushLsn() : NEW_SLOT_LSN;

    assertThat(plan.reusableSlot()).isEqualTo(reusesSlot ? slot : null);
    assertThat(plan.toStartPosition(slotLsn))
        .isEqualTo(
            new StartPosition(
                new SourceOffset(EPOCH, CLUSTER_ID, slotLsn, 0, 0, "", ""), expectedReason));
  }

  static Stream<Arguments> listOtherWalHistories() {
    return Stream.of(
        argumentSet(
            "higher timeline",
            STORED_OFFSET,
            new ClusterIdentity(SYSTEM_ID, 2, 2000),
            0L,
            EPOCH + (1 << 8),
            false),
        argumentSet(
            "newer cluster",
            STORED_OFFSET,
            new ClusterIdentity(SYSTEM_ID + (1L << 32), 1, 2000),
            0L,
            EPOCH + (1 << 20),
            false),
        argumentSet(
            "older cluster",
            STORED_OFFSET,
            new ClusterIdentity(SYSTEM_ID - (1L << 32), 1, 2000),
            0L,
            EPOCH + 1,
            true),
        argumentSet(
            "WAL ends before the offset",
            STORED_OFFSET,
            new ClusterIdentity(SYSTEM_ID, 1, END_LSN - 1),
            0L,
            EPOCH + 1,
            true),
        argumentSet("diverged WAL", STORED_OFFSET.withoutClusterId(), CLUSTER, 0L, EPOCH + 1, true),
        argumentSet(
            "offset of an earlier epoch", STORED_OFFSET, CLUSTER, EPOCH + 5, EPOCH + 5, false));
  }

  @ParameterizedTest
  @MethodSource("listOtherWalHistories")
  void startsLaterEpochAtSlotOnOtherWalHistory(
      SourceOffset storedOffset,
      ClusterIdentity cluster,
      long publicationEpoch,
      long expectedEpoch,
      boolean storesEpoch) {
    StartPlan plan = buildPlan(storedOffset, cluster, publicationEpoch, buildSlot(800));

    assertThat(plan.storesEpoch()).isEqualTo(storesEpoch);
    assertThat(plan.toStartPosition(800))
        .isEqualTo(
            new StartPosition(
                new SourceOffset(
                    expectedEpoch,
                    cluster.systemId() + ":" + cluster.timeline(),
                    800,
                    0,
                    0,
                    "",
                    ""),
                "the source was restored or replaced"));
  }

  @Test
  void treatsSystemIdAsUnsigned() {
    StartPlan plan = buildPlan(null, new ClusterIdentity(1L << 63, 1, 2000), 0, null);

    assertThat(plan.clusterId()).isEqualTo("9223372036854775808:1");
    assertThat(plan.epoch()).isEqualTo((1L << 51) + (1 << 8));
  }

  @Test
  void rejectsOnlyGapIfSnapshotsAreDisabled() {
    assertThat(StartPlan.of(null, CLUSTER, 0, "s", null, SnapshotMode.NEVER).gapReason()).isNull();
    assertThat(
            StartPlan.of(STORED_OFFSET, CLUSTER, 0, "s", buildSlot(END_LSN), SnapshotMode.NEVER)
                .gapReason())
        .isNull();
    assertThatThrownBy(() -> StartPlan.of(STORED_OFFSET, CLUSTER, 0, "s", null, SnapshotMode.NEVER))
        .isInstanceOf(ShovelerException.class)
        .hasMessageContainingAll("slot s was dropped", "snapshot.mode=initial");
  }

  private static StartPlan buildPlan(
      @Nullable SourceOffset storedOffset,
      ClusterIdentity cluster,
      long publicationEpoch,
      @Nullable ReplicationSlotState slot) {
    return StartPlan.of(
        storedOffset, cluster, publicationEpoch, "s", slot, SnapshotMode.WHEN_NEEDED);
  }

  private static SourceOffset buildOffset(long epoch) {
    return new SourceOffset(epoch, CLUSTER_ID, END_LSN, COMMIT_LSN, COMMIT_TIME_MICROS, "", "");
  }

  private static ReplicationSlotState buildSlot(long confirmedFlushLsn) {
    return new ReplicationSlotState(confirmedFlushLsn, false, true);
  }
}
