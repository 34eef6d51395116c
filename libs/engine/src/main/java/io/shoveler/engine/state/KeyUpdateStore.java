package io.shoveler.engine.state;

import io.shoveler.core.Position;
import io.shoveler.core.RowId;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Stores one table's incomplete primary-key updates: the old rows whose insert has not arrived, and
 * the changes that wait for a delete. Rows and changes are opaque JSON. An old row is empty if its
 * delete found no row.
 */
public interface KeyUpdateStore {
  /**
   * A change that cannot be applied yet.
   *
   * @param keyUpdateId the primary-key update whose delete it waits for; null if it only follows
   *     another waiting change of its row
   */
  record WaitingChange(
      RowId rowId, Position position, @Nullable Position keyUpdateId, String json) {}

  /**
   * The result of {@link #findKeyUpdates}.
   *
   * @param oldRows keyed by the ids of the primary-key updates whose delete has arrived
   * @param blockedRowIds the rows that have waiting changes
   */
  record StoredKeyUpdates(Map<Position, Optional<String>> oldRows, List<RowId> blockedRowIds) {}

  /** Looks up the old rows of {@code keyUpdateIds}, and which of {@code rowIds} are blocked. */
  StoredKeyUpdates findKeyUpdates(List<Position> keyUpdateIds, List<RowId> rowIds);

  /**
   * Removes the old rows of {@code consumedKeyUpdateIds}, then adds those of {@code oldRows} and
   * {@code waitingChanges} that are not stored yet.
   */
  void saveKeyUpdates(
      Collection<Position> consumedKeyUpdateIds,
      Map<Position, Optional<String>> oldRows,
      List<WaitingChange> waitingChanges);

  /**
   * Removes all waiting changes of the rows that wait for any of {@code keyUpdateIds}, and returns
   * them in position order.
   */
  List<String> takeChangesWaitingFor(Collection<Position> keyUpdateIds);

  /** Removes all waiting changes, and returns them in position order. */
  List<String> takeAllWaitingChanges();

  boolean hasWaitingChanges();
}
