package io.shoveler.engine.merge;

import io.shoveler.core.BadDataException;
import io.shoveler.core.ColumnValues;
import io.shoveler.core.Position;
import io.shoveler.core.change.UnavailableValue;
import io.shoveler.engine.state.TableProgress;
import io.shoveler.engine.target.MirrorRow;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Resolves the TOAST values that Postgres omits from an update that did not change them. */
final class ToastValueResolver {
  /** Postgres stores no value out of line in a row below this size. */
  private static final int TOAST_THRESHOLD_BYTES = 2000;

  private static final int MAX_BYTES_PER_CHAR = 3;

  private static final String HINT =
      "Run ALTER TABLE ... REPLICA IDENTITY FULL on the source, or snapshot the table with Shoveler's source";

  private ToastValueResolver() {}

  /**
   * Returns the mutation's row with its TOAST values taken from {@code oldRow}, or null if there is
   * no reliable old row and a table snapshot will deliver the row.
   */
  static @Nullable MirrorRow resolveToastValues(
      MergeContext context, RowMutation mutation, @Nullable MirrorRow oldRow) {
    context.progress().recordToastReuse(mutation.row().position());
    MirrorRow row = mutation.row();
    @Nullable Object[] values = row.values().clone();
    for (int i = 0; i < values.length; i++) {
      String columnName = context.layout().columns().get(i).name();
      if (values[i] == UnavailableValue.NULL_OR_UNCHANGED) {
        if (oldRow != null
            && oldRow.values()[i] != null
            && estimateMaxStoredBytes(oldRow) > TOAST_THRESHOLD_BYTES) {
          throw new BadDataException(
              columnName,
              "stock Debezium sends NULL for this type both when it is NULL and when it is an unchanged TOAST value",
              HINT);
        }
        values[i] = null;
      } else if (values[i] == UnavailableValue.UNCHANGED) {
        if ((oldRow == null || context.progress().mayHaveMissedChange(oldRow.position()))
            && context.hasPendingSnapshot(mutation)) {
          return null;
        }
        if (oldRow == null) {
          String problem =
              "the change omits this unchanged TOAST value, but the row was never stored";
          throw mutation.recordFormat().hasIncrementalSnapshots()
              ? BadDataException.ofSnapshotRequired(problem).withColumn(columnName)
              : new BadDataException(columnName, problem, HINT);
        }
        values[i] = oldRow.values()[i];
      }
    }
    return new MirrorRow(row.id(), row.position(), row.changedAtMicros(), values);
  }

  /**
   * Rejects a stale {@code mutation} if a later change may have needed its TOAST values. A row's
   * changes can arrive out of order after its key moves to another partition, which is otherwise
   * harmless.
   *
   * @param storedPosition the position of the row or tombstone that makes the mutation stale
   */
  static void rejectIfOutOfOrder(
      MergeContext context, RowMutation mutation, @Nullable Position storedPosition) {
    TableProgress progress = context.progress();
    Position position = mutation.row().position();
    if (mutation.firstDelivery()
        && mutation.recordFormat().hasUniquePositions()
        && storedPosition != null
        && storedPosition.isAfter(position)
        && !progress.isBelowLowWaterMark(position)
        && !progress.hasResyncAfter(position)
        // A key type change also moves rows to other partitions, and triggers its own re-snapshot.
        && !progress.hasSnapshotAnnouncedAfter(position)
        && !progress.isReportedStale()
        && (mutation.isDelete()
            ? mutation.keyUpdateId() != null
            : progress.hasToastReuseAfter(position)
                && (mutation.keyUpdateId() != null
                    || estimateMaxStoredBytes(mutation.row())
                        > TOAST_THRESHOLD_BYTES / MAX_BYTES_PER_CHAR))) {
      throw BadDataException.ofSnapshotRequired(
          "a later change of its row was applied first, as when a topic gets more partitions, and may have needed its TOAST values");
    }
  }

  /**
   * Returns an upper bound of the row's size in Postgres, where an array element can take 8 bytes.
   */
  private static long estimateMaxStoredBytes(MirrorRow row) {
    return Arrays.stream(row.values())
        .mapToLong(value ->
            value instanceof String text && text.startsWith("{")
                ? 4L * text.length()
                : ColumnValues.estimateSizeBytes(value))
        .sum();
  }
}
