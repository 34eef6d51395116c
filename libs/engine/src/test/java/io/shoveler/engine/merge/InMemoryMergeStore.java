package io.shoveler.engine.merge;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import io.shoveler.core.Position;
import io.shoveler.core.RowId;
import io.shoveler.engine.state.KeyUpdateStore;
import io.shoveler.engine.state.TombstoneStore;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/** One table's tombstones and incomplete primary-key updates. */
final class InMemoryMergeStore implements TombstoneStore, KeyUpdateStore {
  final Map<RowId, Position> tombstones = new HashMap<>();
  final Map<Position, Optional<String>> oldRows = new HashMap<>();
  final Set<WaitingChange> waitingChanges =
      new TreeSet<>(
          Comparator.comparing(WaitingChange::position).thenComparing(WaitingChange::rowId));

  @Override
  public Map<RowId, Position> findTombstones(List<RowId> ids) {
    return Map.copyOf(Maps.filterKeys(tombstones, ids::contains));
  }

  @Override
  public void writeTombstones(Map<RowId, Position> deletePositions) {
    tombstones.putAll(deletePositions);
  }

  @Override
  public StoredKeyUpdates findKeyUpdates(List<Position> keyUpdateIds, List<RowId> rowIds) {
    return new StoredKeyUpdates(
        Map.copyOf(Maps.filterKeys(oldRows, keyUpdateIds::contains)),
        waitingChanges.stream()
            .map(WaitingChange::rowId)
            .distinct()
            .filter(rowIds::contains)
            .toList());
  }

  @Override
  public void saveKeyUpdates(
      Collection<Position> consumedKeyUpdateIds,
      Map<Position, Optional<String>> addedOldRows,
      List<WaitingChange> addedChanges) {
    oldRows.keySet().removeAll(consumedKeyUpdateIds);
    addedOldRows.forEach(oldRows::putIfAbsent);
    waitingChanges.addAll(addedChanges);
  }

  @Override
  public List<String> takeChangesWaitingFor(Collection<Position> keyUpdateIds) {
    Set<RowId> rowIds =
        waitingChanges.stream()
            .filter(change ->
                change.keyUpdateId() != null && keyUpdateIds.contains(change.keyUpdateId()))
            .map(WaitingChange::rowId)
            .collect(toSet());
    return takeChanges(change -> rowIds.contains(change.rowId()));
  }

  @Override
  public List<String> takeAllWaitingChanges() {
    return takeChanges(_ -> true);
  }

  @Override
  public boolean hasWaitingChanges() {
    return !waitingChanges.isEmpty();
  }

  private List<String> takeChanges(Predicate<WaitingChange> filter) {
    List<String> changes = waitingChanges.stream().filter(filter).map(WaitingChange::json).toList();
    waitingChanges.removeIf(filter);
    return changes;
  }
}
