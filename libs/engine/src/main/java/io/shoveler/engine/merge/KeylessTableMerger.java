package io.shoveler.engine.merge;

import io.shoveler.core.BadDataException;
import io.shoveler.core.Position;
import io.shoveler.core.RowId;
import io.shoveler.core.change.Operation;
import io.shoveler.engine.history.HistoryEvent;
import io.shoveler.engine.target.MirrorRow;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Merges mutations into a keyless table, which is a multiset of rows. Replays have already been
 * discarded by position. An update arrives as an {@code UPDATE} that removes the old row, followed
 * by an insert of the new row.
 */
final class KeylessTableMerger {
  /** One of the equal rows that a mutation may remove or reuse. */
  private record MatchingRow(RowId id, Position position) {}

  private final MergeContext context;
  private final ContentIdGenerator idGenerator;

  /** Each queue is ordered by ascending position. */
  private final Map<RowId, Deque<MatchingRow>> matchingRowsByDigest = new HashMap<>();

  private final Map<RowId, MirrorRow> inserts = new LinkedHashMap<>();
  private final Map<RowId, MirrorRow> updates = new LinkedHashMap<>();
  private final List<MirrorRow> deletes = new ArrayList<>();
  private final List<HistoryEvent> events = new ArrayList<>();

  private KeylessTableMerger(MergeContext context, ContentIdGenerator idGenerator) {
    this.context = context;
    this.idGenerator = idGenerator;
  }

  static void applyMutations(
      MergeContext context, ContentIdGenerator idGenerator, List<RowMutation> mutations) {
    new KeylessTableMerger(context, idGenerator)
        .applyMutations(
            mutations.stream()
                .filter(
                    mutation -> !context.progress().isBelowLowWaterMark(mutation.row().position()))
                .toList());
  }

  private void applyMutations(List<RowMutation> mutations) {
    loadMatchingRows(mutations);
    for (RowMutation mutation : mutations) {
      Deque<MatchingRow> matchingRows =
          matchingRowsByDigest.computeIfAbsent(mutation.row().id(), _ -> new ArrayDeque<>(1));
      if (isRemoval(mutation)) {
        removeRow(mutation, matchingRows.pollLast());
      } else if (mayMatchExistingRow(mutation)
          && !matchingRows.isEmpty()
          && getSnapshotStart(mutation).isAfter(matchingRows.getFirst().position())) {
        // A re-snapshot reuses the existing rows that it reads again, and its purge removes the
        // rest.
        MirrorRow reusedRow = withId(mutation.row(), matchingRows.removeFirst().id());
        (inserts.containsKey(reusedRow.id()) ? inserts : updates).put(reusedRow.id(), reusedRow);
        matchingRows.addLast(new MatchingRow(reusedRow.id(), reusedRow.position()));
      } else {
        MirrorRow row = withId(mutation.row(), ContentIdGenerator.createInsertId(mutation));
        inserts.put(row.id(), row);
        matchingRows.addLast(new MatchingRow(row.id(), row.position()));
        events.add(HistoryEvent.ofVersion(row, false, HistoryEvent.ArrivalOrder.FIRST));
      }
    }
    context
        .table()
        .writeRows(List.copyOf(inserts.values()), List.copyOf(updates.values()), deletes);
    if (context.historyWriter() != null) {
      context.historyWriter().recordEvents(events);
    }
  }

  private void loadMatchingRows(List<RowMutation> mutations) {
    List<byte[]> digests =
        mutations.stream()
            .filter(mutation -> isRemoval(mutation) || mayMatchExistingRow(mutation))
            .map(mutation -> mutation.row().id())
            .distinct()
            .map(RowId::getBytes)
            .toList();
    if (!digests.isEmpty()) {
      context.table().findPositionsByPrefix(digests).entrySet().stream()
          .sorted(Map.Entry.comparingByValue())
          .forEach(entry ->
              matchingRowsByDigest
                  .computeIfAbsent(
                      ContentIdGenerator.extractDigest(entry.getKey()), _ -> new ArrayDeque<>(1))
                  .add(new MatchingRow(entry.getKey(), entry.getValue())));
    }
  }

  private void removeRow(RowMutation mutation, @Nullable MatchingRow matchingRow) {
    if (matchingRow == null) {
      // With one partition, the row predates the table's first snapshot.
      if (context.progress().getPartitionKeys().size() > 1
          && !mutation.recordFormat().ordersKeylessChanges()) {
        throw new BadDataException(
            "the table has no key and several partitions, and the old row is missing or has not arrived yet",
            "Give its topic one partition, set table.<name>.id-columns, or use Shoveler's source");
      }
      return;
    }
    MirrorRow oldRow = withId(mutation.row(), matchingRow.id());
    if (inserts.remove(matchingRow.id()) == null) {
      updates.remove(matchingRow.id());
      deletes.add(oldRow);
    }
    if (mutation.isDelete() && context.usesSoftDeletes()) {
      MirrorRow softDeletedRow =
          idGenerator.withRecomputedId(
              context.toSoftDeletedRow(oldRow, oldRow.position(), oldRow.changedAtMicros()));
      inserts.put(softDeletedRow.id(), softDeletedRow);
    }
    events.add(
        HistoryEvent.ofEnd(
            matchingRow.id(),
            oldRow.position(),
            oldRow.changedAtMicros(),
            HistoryEvent.ArrivalOrder.IN_ORDER));
  }

  private static boolean isRemoval(RowMutation mutation) {
    return mutation.operation() == Operation.DELETE || mutation.operation() == Operation.UPDATE;
  }

  private boolean mayMatchExistingRow(RowMutation mutation) {
    return mutation.operation() == Operation.READ
        && getSnapshotStart(mutation).isAfter(context.progress().getMinPosition());
  }

  private static Position getSnapshotStart(RowMutation mutation) {
    return mutation.snapshotInfo() == null
        ? mutation.row().position()
        : mutation.snapshotInfo().startPosition();
  }

  private static MirrorRow withId(MirrorRow row, RowId id) {
    return new MirrorRow(id, row.position(), row.changedAtMicros(), row.values());
  }
}
