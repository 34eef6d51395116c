package io.shoveler.core.change;

import io.shoveler.core.ColumnValues;
import io.shoveler.core.Position;
import io.shoveler.core.RowId;
import org.jspecify.annotations.Nullable;

/**
 * A change to one row, or a truncate. A primary-key update is represented as a delete and an
 * insert.
 *
 * @param position the source position, or {@link Position#ZERO} if the record format has none
 * @param commitTimeMicros the commit time at the source; see {@link io.shoveler.core.Temporals}
 * @param rowId the row id, or null for a truncate and for a keyless table, whose rows are
 *     identified by their contents
 * @param before the old row, with one value per column; non-key values may be absent
 * @param after the new row, with one value or {@link UnavailableValue} per column
 * @param keyUpdateId pairs the delete and the insert of a primary-key update whose insert may lack
 *     TOAST values; set on both
 * @param snapshot the table snapshot in progress, if any
 */
public record ChangeEvent(
    SourceTable table,
    Operation operation,
    Position position,
    long commitTimeMicros,
    @Nullable RowId rowId,
    @Nullable Object @Nullable [] before,
    @Nullable Object @Nullable [] after,
    @Nullable Position keyUpdateId,
    @Nullable SnapshotInfo snapshot) {

  /** Returns the approximate heap size of this event in bytes. */
  public long estimateSizeBytes() {
    return 200 + estimateSizeBytes(before) + estimateSizeBytes(after);
  }

  private static long estimateSizeBytes(@Nullable Object @Nullable [] values) {
    long totalBytes = 0;
    for (int i = 0; values != null && i < values.length; i++) {
      totalBytes += ColumnValues.estimateSizeBytes(values[i]);
    }
    return totalBytes;
  }
}
