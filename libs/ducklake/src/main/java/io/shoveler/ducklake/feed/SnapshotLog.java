package io.shoveler.ducklake.feed;

import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** A range of a lake's snapshots, with the operations that each performed on each table. */
public final class SnapshotLog {
  /**
   * The operations on a table in a range of snapshots.
   *
   * @param lastChangeSnapshotId the last snapshot that may have changed rows, or -1
   * @param hasDeleteOnlySnapshot whether a snapshot only deleted rows, and so may have raced with
   *     another delete-only snapshot
   */
  record TableChangeSummary(
      Set<SnapshotOperation> operations,
      long lastChangeSnapshotId,
      boolean hasDeleteOnlySnapshot) {}

  private static final Set<SnapshotOperation> ALL_OPERATIONS =
      EnumSet.allOf(SnapshotOperation.class);

  private final NavigableMap<Long, LakeSnapshot> snapshots = new TreeMap<>();
  private final Map<Long, NavigableMap<Long, Set<SnapshotOperation>>> operationsByTable =
      new HashMap<>();
  // The last id of each contiguous range of expired snapshots.
  private final TreeSet<Long> expiredRangeEnds = new TreeSet<>();
  private final LakeSnapshot head;

  SnapshotLog(List<LakeSnapshot> retainedSnapshots, LakeSnapshot head) {
    this.head = head;
    for (LakeSnapshot snapshot : retainedSnapshots) {
      if (!snapshots.containsKey(snapshot.id() - 1)) {
        expiredRangeEnds.add(snapshot.id() - 1);
      }
      snapshots.put(snapshot.id(), snapshot);
      SnapshotOperation.parseByTable(snapshot)
          .forEach((tableId, operations) ->
              operationsByTable
                  .computeIfAbsent(tableId, _ -> new TreeMap<>())
                  .put(snapshot.id(), operations));
    }
  }

  /** Returns the lake's newest snapshot at the time the log was read. */
  public LakeSnapshot getHead() {
    return head;
  }

  /** Returns whether the log extends to {@link #head}. A long log is read in several parts. */
  public boolean reachesHead() {
    return getLastSnapshotId() == head.id();
  }

  /**
   * Returns the ids of the snapshots after {@code fromOffset} that changed the table, followed by
   * the log's last snapshot id.
   *
   * @throws FeedOffsetLostException if any snapshot since {@code fromOffset} has expired
   */
  public List<Long> listChangeSnapshotIds(long tableId, FeedOffset fromOffset) {
    Long expiredSnapshotId = expiredRangeEnds.higher(fromOffset.snapshotId());
    if (expiredSnapshotId != null) {
      throw FeedOffsetLostException.forExpiredSnapshot(expiredSnapshotId);
    }
    return appendLastSnapshotId(
        fromOffset, new TreeSet<>(getOperationsAfter(tableId, fromOffset.snapshotId()).keySet()));
  }

  /**
   * Returns the end snapshot ids of the fewest steps from {@code fromOffset} to the log's last
   * snapshot in which each rewrite is a separate step. Such a step reads no files, whereas a longer
   * step would compare the old files with the new ones.
   */
  public List<Long> planStepsAroundRewrites(long tableId, FeedOffset fromOffset) {
    TreeSet<Long> stepSnapshotIds = new TreeSet<>();
    getOperationsAfter(tableId, fromOffset.snapshotId())
        .forEach((id, operations) -> {
          if (operations.contains(SnapshotOperation.REWRITE) && snapshots.containsKey(id - 1)) {
            stepSnapshotIds.addAll(List.of(id - 1, id));
          }
        });
    return appendLastSnapshotId(fromOffset, stepSnapshotIds);
  }

  /** Returns whether the table's rows may have changed after {@code fromOffset}. */
  public boolean changesRows(long tableId, FeedOffset fromOffset) {
    return SnapshotOperation.changesRows(
        summarizeChanges(tableId, fromOffset.snapshotId(), Long.MAX_VALUE).operations());
  }

  /**
   * Returns whether {@code offset} is not part of this lake's history, for example after a restore
   * of the catalog.
   */
  public boolean isFromOtherHistory(FeedOffset offset) {
    LakeSnapshot loggedSnapshot = snapshots.get(offset.snapshotId());
    return loggedSnapshot == null
        ? offset.snapshotId() > head.id() || offset.snapshotTimeMicros() > head.timeMicros()
        : loggedSnapshot.timeMicros() != offset.snapshotTimeMicros();
  }

  LakeSnapshot getSnapshot(long id) {
    LakeSnapshot snapshot = snapshots.get(id);
    if (snapshot == null) {
      throw FeedOffsetLostException.forExpiredSnapshot(id);
    }
    return snapshot;
  }

  LakeSnapshot getSnapshotAt(FeedOffset offset) {
    if (isFromOtherHistory(offset)) {
      throw new FeedOffsetLostException("the lake was restored or recreated");
    }
    return getSnapshot(offset.snapshotId());
  }

  /**
   * Returns whether DuckDB merged the table's files in this snapshot. Shoveler's merges declare
   * additional operations.
   */
  boolean isMergeByDuckDb(long tableId, long snapshotId) {
    return Set.of(SnapshotOperation.MERGE).equals(getOperations(tableId).get(snapshotId));
  }

  TableChangeSummary summarizeChanges(long tableId, long fromSnapshotId, long toSnapshotId) {
    NavigableMap<Long, Set<SnapshotOperation>> operationsBySnapshot =
        new TreeMap<>(getOperations(tableId).subMap(fromSnapshotId, false, toSnapshotId, true));
    expiredRangeEnds
        .subSet(fromSnapshotId, false, toSnapshotId, true)
        .forEach(expiredSnapshotId -> operationsBySnapshot.put(expiredSnapshotId, ALL_OPERATIONS));
    Set<SnapshotOperation> allOperations = EnumSet.noneOf(SnapshotOperation.class);
    long lastChangeSnapshotId = -1;
    boolean hasDeleteOnlySnapshot = false;
    for (Map.Entry<Long, Set<SnapshotOperation>> entry : operationsBySnapshot.entrySet()) {
      Set<SnapshotOperation> operations = entry.getValue();
      allOperations.addAll(operations);
      lastChangeSnapshotId =
          SnapshotOperation.changesRows(operations) ? entry.getKey() : lastChangeSnapshotId;
      hasDeleteOnlySnapshot |=
          operations.equals(Set.of(SnapshotOperation.DELETE)) || operations.equals(ALL_OPERATIONS);
    }
    return new TableChangeSummary(allOperations, lastChangeSnapshotId, hasDeleteOnlySnapshot);
  }

  private long getLastSnapshotId() {
    return snapshots.isEmpty() ? head.id() : snapshots.lastKey();
  }

  private NavigableMap<Long, Set<SnapshotOperation>> getOperationsAfter(
      long tableId, long snapshotId) {
    return getOperations(tableId).tailMap(snapshotId, false);
  }

  private NavigableMap<Long, Set<SnapshotOperation>> getOperations(long tableId) {
    return operationsByTable.getOrDefault(tableId, Collections.emptyNavigableMap());
  }

  /** An offset from another history also gets one step, which fails when it is read. */
  private List<Long> appendLastSnapshotId(
      FeedOffset fromOffset, NavigableSet<Long> stepSnapshotIds) {
    stepSnapshotIds.add(getLastSnapshotId());
    return isFromOtherHistory(fromOffset)
        ? List.of(getLastSnapshotId())
        : List.copyOf(stepSnapshotIds.tailSet(fromOffset.snapshotId(), false));
  }
}
