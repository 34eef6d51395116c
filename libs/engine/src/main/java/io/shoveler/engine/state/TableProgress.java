package io.shoveler.engine.state;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import com.google.common.collect.Comparators;
import io.shoveler.core.Position;
import io.shoveler.core.Temporals;
import io.shoveler.core.change.ChangeEvent;
import io.shoveler.core.change.RecordFormat;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table's apply progress. It is read under the table's lock, changed only by the transitions
 * here, and stored as one flat JSON object, which the views in the {@code shoveler} schema read
 * too.
 */
@JsonPropertyOrder({
  "low",
  "high",
  "floor",
  "pruned",
  "inherited",
  "restated",
  "changedAt",
  "marks",
  "unordered",
  "sweep",
  "copying",
  "waiting",
  "stale",
  "resync",
  "missedChanges",
  "activity"
})
public final class TableProgress {
  private static final long MAX_CLOCK_SKEW_MICROS = 60 * Temporals.MICROS_PER_SECOND;

  // Bounds on the positions of what is stored.

  /** No row has a lower position. */
  @JsonProperty("low")
  private Position minPosition = Position.MAX;

  /** No row, tombstone or schema has a higher position. */
  @JsonProperty("high")
  private Position maxPosition = Position.ZERO;

  /** A truncate or a purge has removed all rows below this position. */
  @JsonProperty("floor")
  private Position lowWaterMark = Position.ZERO;

  /** Tombstones up to this position have been pruned, and every partition has passed it. */
  @JsonProperty("pruned")
  private Position prunedTombstonePosition = Position.ZERO;

  // What the newest change reported.

  /** Its commit time at the source. */
  @JsonProperty("changedAt")
  private @Nullable Long changedAtMicros;

  /** The reason why the table needs a re-snapshot. */
  @JsonProperty("stale")
  private @Nullable String staleReason;

  // What the partitions have delivered.

  /** Keyed by {@link KafkaPartition#toString}. */
  @JsonProperty("marks")
  private Map<String, PartitionProgress> progressByPartition = new LinkedHashMap<>();

  /** Whether any producer's positions can decrease within a partition. */
  @JsonProperty("unordered")
  private boolean hasUnorderedPositions;

  // Unchanged TOAST values.

  /** The position of the latest change that took TOAST values from a stored row. */
  @JsonProperty("inherited")
  private Position lastToastReusePosition = Position.ZERO;

  /** Whether a change may be waiting for the delete of a primary-key update. */
  @JsonProperty("waiting")
  private boolean hasWaitingChanges;

  // Table snapshots.

  /** The source has announced a snapshot from this position, which repairs every older row. */
  @JsonProperty("restated")
  private Position announcedSnapshotPosition = Position.ZERO;

  private TableSnapshotState snapshotState;
  private ResyncState resyncState;

  @JsonProperty("activity")
  private TableActivity activity = new TableActivity();

  /** Jackson assigns the annotated fields after this. An absent one keeps its initial value. */
  @JsonCreator
  private TableProgress(
      @JsonProperty("sweep") @Nullable PendingPurge pendingPurge,
      @JsonProperty("copying") boolean snapshotInProgress,
      @JsonProperty("resync") @Nullable ResyncRequest resyncRequest,
      @JsonProperty("missedChanges") boolean missedChanges) {
    snapshotState = TableSnapshotState.of(pendingPurge, snapshotInProgress);
    resyncState = new ResyncState(resyncRequest, missedChanges);
  }

  public static TableProgress ofEmptyTable() {
    return new TableProgress(null, false, null, false);
  }

  /** Returns the initial progress of an adopted table, whose rows may have any position. */
  static TableProgress ofExistingTable() {
    TableProgress progress = ofEmptyTable();
    progress.minPosition = Position.ZERO;
    return progress;
  }

  public TableActivity getActivity() {
    return activity;
  }

  public Position getMinPosition() {
    return minPosition;
  }

  public Position getMaxPosition() {
    return maxPosition;
  }

  public void raiseMaxPosition(Position position) {
    maxPosition = maxPosition.max(position);
  }

  public void lowerMinPosition(Position position) {
    minPosition = Comparators.min(minPosition, position);
  }

  public boolean isBelowLowWaterMark(Position position) {
    return lowWaterMark.isAfter(position);
  }

  /** Raises the low-water mark to {@code position}, and returns whether it was lower. */
  public boolean raiseLowWaterMark(Position position) {
    boolean raised = position.isAfter(lowWaterMark);
    lowWaterMark = lowWaterMark.max(position);
    return raised;
  }

  /** Records that the rows below the low-water mark were deleted, not just marked as deleted. */
  public void recordStaleRowsDeleted() {
    minPosition = lowWaterMark;
  }

  /** Returns the position up to which tombstones may be pruned. */
  Position getPrunablePosition() {
    return hasUnorderedPositions
        ? Position.ZERO
        : progressByPartition.values().stream()
            .map(PartitionProgress::getPosition)
            .min(Comparator.naturalOrder())
            .orElse(Position.ZERO);
  }

  Position getPrunedTombstonePosition() {
    return prunedTombstonePosition;
  }

  public void recordTombstonesPruned(Position maxPrunedPosition) {
    prunedTombstonePosition = prunedTombstonePosition.max(maxPrunedPosition);
  }

  /** Returns whether a tombstone that supersedes {@code position} may have been pruned. */
  public boolean isInPrunedRange(Position position) {
    return !prunedTombstonePosition.equals(Position.ZERO)
        && !position.isAfter(prunedTombstonePosition);
  }

  /**
   * Records the arrival of {@code change}, whether or not it applies to its row.
   *
   * @param position the change's position, or the one assigned to it if its format has none
   */
  public void recordChange(ChangeEvent change, Position position) {
    // Equality is included, because a schema change has already raised maxPosition to its own
    // position.
    if (!maxPosition.isAfter(position)) {
      maxPosition = position;
      changedAtMicros = change.commitTimeMicros();
      staleReason = change.table().staleReason();
      snapshotState = snapshotState.afterNewestChange(change.snapshot() != null);
    }
    if (change.snapshot() != null) {
      // A snapshot that is still pending has no start position yet.
      Position snapshotStart = change.snapshot().startPosition();
      announcedSnapshotPosition =
          announcedSnapshotPosition.max(
              snapshotStart.equals(Position.ZERO) ? position : snapshotStart);
    }
  }

  /** Returns whether a change has an older epoch than the table, but a clearly later timestamp. */
  public boolean isEpochRegression(Position position, long commitTimeMicros) {
    return position.epoch() < maxPosition.epoch()
        && changedAtMicros != null
        && commitTimeMicros > changedAtMicros + MAX_CLOCK_SKEW_MICROS;
  }

  /** Returns whether the source has reported that the table needs a re-snapshot. */
  public boolean isReportedStale() {
    return staleReason != null;
  }

  /**
   * Records a partition's change, and returns whether the partition has not delivered it before.
   */
  public boolean recordDelivery(
      String partitionKey, Position position, long offset, RecordFormat recordFormat) {
    hasUnorderedPositions |= !recordFormat.isCommitOrdered();
    PartitionProgress partitionProgress = progressByPartition.get(partitionKey);
    if (partitionProgress == null) {
      progressByPartition.put(partitionKey, new PartitionProgress(position, offset, 1, 0));
      return true;
    }
    return partitionProgress.recordDelivery(position, offset, recordFormat);
  }

  /** Returns the keys of the partitions that have delivered changes for the table. */
  public Set<String> getPartitionKeys() {
    return Collections.unmodifiableSet(progressByPartition.keySet());
  }

  /** Returns the topics that have delivered changes for the table. */
  public Stream<String> getTopics() {
    return progressByPartition.keySet().stream()
        .map(key -> key.substring(0, key.lastIndexOf(':')))
        .distinct();
  }

  private Position getPartitionPosition(String partitionKey) {
    PartitionProgress partitionProgress = progressByPartition.get(partitionKey);
    return partitionProgress == null ? Position.ZERO : partitionProgress.getPosition();
  }

  /** Records that the change at {@code position} took the stored row for its predecessor. */
  public void recordToastReuse(Position position) {
    lastToastReusePosition = lastToastReusePosition.max(position);
  }

  public boolean hasToastReuseAfter(Position position) {
    return lastToastReusePosition.isAfter(position);
  }

  public boolean hasWaitingChanges() {
    return hasWaitingChanges;
  }

  public void recordChangesDeferred() {
    hasWaitingChanges = true;
  }

  public void recordAllChangesReleased() {
    hasWaitingChanges = false;
  }

  public boolean hasSnapshotAnnouncedAfter(Position position) {
    return announcedSnapshotPosition.isAfter(position);
  }

  /** Records a truncate, and returns whether it has raised the low-water mark. */
  public boolean recordTruncate(Position position) {
    snapshotState = snapshotState.afterTruncate();
    return raiseLowWaterMark(position);
  }

  /** Records a snapshot's last row. Its {@code purge} becomes pending, unless it is superseded. */
  public void schedulePurge(PendingPurge purge) {
    snapshotState = snapshotState.afterLastRow(purge, lowWaterMark);
  }

  /** Returns whether a pending purge may become due through its deadline alone. */
  public boolean hasPurgeDeadline() {
    PendingPurge purge = getPendingPurge();
    return purge != null && purge.deadlineMicros() != null;
  }

  /** Returns the pending purge if it is due at {@code nowMicros}, otherwise null. */
  public @Nullable PendingPurge findDuePurge(long nowMicros) {
    PendingPurge purge = getPendingPurge();
    return purge != null && purge.isDue(this::getPartitionPosition, nowMicros) ? purge : null;
  }

  /** Ends the snapshot of {@code purge}, and returns whether that has raised the low-water mark. */
  public boolean completeSnapshot(PendingPurge purge) {
    snapshotState = snapshotState.afterPurge();
    resyncState = resyncState.afterPurge(lowWaterMark, lowWaterMark.max(purge.snapshotStart()));
    return raiseLowWaterMark(purge.snapshotStart());
  }

  public void requestResync(ResyncRequest request) {
    resyncState = resyncState.withRequest(request);
  }

  /** Returns whether the latest re-snapshot that an operator requested is still incomplete. */
  public boolean hasPendingResync() {
    return resyncState.getPhase(lowWaterMark) == ResyncState.ResyncPhase.PENDING;
  }

  /** Returns whether an operator has requested a re-snapshot that follows {@code position}. */
  public boolean hasResyncAfter(Position position) {
    return resyncState.followsChange(position);
  }

  /**
   * Returns whether the row at {@code rowPosition} may have missed a change, so that a table
   * snapshot must replace it.
   */
  public boolean mayHaveMissedChange(Position rowPosition) {
    return isBelowLowWaterMark(rowPosition)
        || resyncState.mustReplaceRow(rowPosition, lowWaterMark);
  }

  // The stored properties of the two states.

  @JsonProperty("sweep")
  @Nullable PendingPurge getPendingPurge() {
    return snapshotState.getPendingPurge();
  }

  @JsonProperty("copying")
  boolean isSnapshotInProgress() {
    return snapshotState.isInProgress();
  }

  @JsonProperty("resync")
  @Nullable ResyncRequest getResyncRequest() {
    return resyncState.request();
  }

  @JsonProperty("missedChanges")
  boolean hasMissedChanges() {
    return resyncState.missedChanges();
  }
}
