package io.shoveler.engine.state;

import io.shoveler.core.Position;
import io.shoveler.core.RowId;
import java.util.List;
import java.util.Map;

/**
 * Stores the positions at which one table's rows were deleted, so that no older change reinserts
 * them.
 */
public interface TombstoneStore {
  /** Returns the position of each of {@code ids} that has a tombstone. */
  Map<RowId, Position> findTombstones(List<RowId> ids);

  /** Writes a tombstone for each id, replacing any that it has. */
  void writeTombstones(Map<RowId, Position> deletePositions);
}
