package io.shoveler.engine.merge;

import io.shoveler.core.Position;
import io.shoveler.core.change.Operation;
import io.shoveler.core.change.RecordFormat;
import io.shoveler.core.change.SnapshotInfo;
import io.shoveler.core.change.UnavailableValue;
import io.shoveler.engine.target.MirrorRow;
import org.jspecify.annotations.Nullable;

/**
 * A change event, projected to the mirror's columns.
 *
 * @param row the new version; for a delete, the available values of the old version. In a keyless
 *     table, its id is the digest of its values.
 * @param snapshotInfo the table snapshot in progress, during which an absent row does not imply
 *     data loss
 * @param firstDelivery whether its partition has not delivered it before
 */
record RowMutation(
    Operation operation,
    MirrorRow row,
    RecordFormat recordFormat,
    @Nullable Position keyUpdateId,
    @Nullable SnapshotInfo snapshotInfo,
    long offset,
    boolean firstDelivery) {

  boolean isDelete() {
    return operation == Operation.DELETE;
  }

  boolean hasUnavailableValues() {
    for (Object value : row.values()) {
      if (value instanceof UnavailableValue) {
        return true;
      }
    }
    return false;
  }

  /** Returns whether this mutation supersedes the row or tombstone at {@code storedPosition}. */
  boolean supersedes(Position storedPosition) {
    // Stock Debezium's snapshot rows share a position, and the one that arrives later is newer.
    return row.position().isAfter(storedPosition)
        || (operation == Operation.READ
            && !recordFormat.hasUniquePositions()
            && row.position().equals(storedPosition));
  }
}
