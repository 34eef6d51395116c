package io.shoveler.source.postgres;

import io.shoveler.core.ShovelerException;
import io.shoveler.source.config.SourceConfig;
import io.shoveler.source.postgres.catalog.ReplicationSlot.ReplicationSlotState;
import io.shoveler.source.postgres.offsets.SourceOffset;
import io.shoveler.source.postgres.wal.WalStream;
import org.jspecify.annotations.Nullable;

/**
 * Decides how streaming starts, from the stored offset and the state of the source. Performs no
 * I/O; {@link ReplicationSession} executes the plan.
 *
 * @param storesEpoch whether {@code epoch} must be stored in the source, because it could not be
 *     derived again after an offset reset
 * @param reusableSlot the existing slot, or null if a slot must be created
 * @param resumeOffset the stored offset if the slot has every change after it, otherwise null
 * @param gapReason the reason why changes may be missing, or null if there is no gap
 */
record StartPlan(
    String clusterId,
    long epoch,
    boolean storesEpoch,
    @Nullable ReplicationSlotState reusableSlot,
    @Nullable SourceOffset resumeOffset,
    @Nullable String gapReason) {

  /**
   * Returns the plan.
   *
   * @param publicationEpoch the epoch stored in the source, or 0 if there is none
   * @param slot null if the slot does not exist
   * @throws ShovelerException if changes may be missing and {@code snapshotMode} forbids snapshots
   */
  static StartPlan of(
      @Nullable SourceOffset storedOffset,
      WalStream.ClusterIdentity cluster,
      long publicationEpoch,
      String slotName,
      @Nullable ReplicationSlotState slot,
      SourceConfig.SnapshotMode snapshotMode) {
    String clusterId = Long.toUnsignedString(cluster.systemId()) + ":" + cluster.timeline();
    // A new cluster has a later initdb time, and a recovered cluster has a higher timeline.
    long clusterEpoch = (cluster.systemId() >>> 32 << 20) + ((long) cluster.timeline() << 8);
    long minEpoch = Math.max(clusterEpoch, publicationEpoch);
    ReplicationSlotState reusableSlot = slot == null || slot.invalidated() ? null : slot;
    if (storedOffset == null) {
      return new StartPlan(clusterId, minEpoch, false, reusableSlot, null, null);
    }
    boolean sameWalHistory =
        storedOffset.clusterId().equals(clusterId)
            && storedOffset.endLsn() <= cluster.currentLsn()
            && storedOffset.epoch() >= minEpoch;
    long epoch =
        sameWalHistory ? storedOffset.epoch() : Math.max(minEpoch, storedOffset.epoch() + 1);
    String gapReason =
        sameWalHistory
            ? findSlotGapReason(slotName, reusableSlot, storedOffset.endLsn())
            : "the source was restored or replaced";
    if (gapReason != null && snapshotMode == SourceConfig.SnapshotMode.NEVER) {
      throw new ShovelerException(
          "Changes may be missing, because "
              + gapReason
              + ". Set snapshot.mode=initial to re-snapshot the tables, or reset the offsets to resume without the missing changes.");
    }
    return new StartPlan(
        clusterId,
        epoch,
        epoch > minEpoch,
        reusableSlot,
        gapReason == null ? storedOffset : null,
        gapReason);
  }

  /** Returns the start position, given the {@code confirmedFlushLsn} of the reused or new slot. */
  StartPosition toStartPosition(long confirmedFlushLsn) {
    if (resumeOffset == null) {
      return buildPosition(confirmedFlushLsn, 0, 0);
    }
    boolean canReplayLastTransaction = confirmedFlushLsn <= resumeOffset.commitLsn();
    return canReplayLastTransaction
        ? buildPosition(
            resumeOffset.endLsn(), resumeOffset.commitLsn(), resumeOffset.commitTimeMicros())
        : buildPosition(resumeOffset.endLsn(), 0, 0);
  }

  private StartPosition buildPosition(long endLsn, long commitLsn, long commitTimeMicros) {
    return new StartPosition(
        new SourceOffset(epoch, clusterId, endLsn, commitLsn, commitTimeMicros, "", ""), gapReason);
  }

  private static @Nullable String findSlotGapReason(
      String slotName, @Nullable ReplicationSlotState slot, long storedEndLsn) {
    if (slot == null) {
      return "slot " + slotName + " was dropped or invalidated";
    }
    return slot.confirmedFlushLsn() > storedEndLsn
        ? "slot " + slotName + " was advanced or recreated"
        : null;
  }
}
