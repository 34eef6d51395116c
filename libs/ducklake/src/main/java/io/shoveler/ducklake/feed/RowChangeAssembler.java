package io.shoveler.ducklake.feed;

import io.shoveler.core.RowId;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Pairs row versions into changes. Versions must arrive in key order, with a removed version before
 * its successor.
 */
final class RowChangeAssembler {
  private record RemovedVersion(RowId key, long lakeRowId, @Nullable Object[] values) {}

  private final Consumer<RowChange> consumer;
  private @Nullable RemovedVersion pendingDelete;
  private long rowCountDelta;

  RowChangeAssembler(Consumer<RowChange> consumer) {
    this.consumer = consumer;
  }

  void addVersion(RowId key, boolean isAdded, long lakeRowId, @Nullable Object[] values) {
    if (isAdded && pendingDelete != null && pendingDelete.key.equals(key)) {
      if (!Arrays.deepEquals(pendingDelete.values, values)) {
        emitChange(lakeRowId, pendingDelete.values, values);
      }
      pendingDelete = null;
      return;
    }
    emitPendingDelete();
    if (isAdded) {
      emitChange(lakeRowId, null, values);
    } else {
      pendingDelete = new RemovedVersion(key, lakeRowId, values);
    }
  }

  void emitChange(
      long lakeRowId, @Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after) {
    rowCountDelta += (after == null ? 0 : 1) - (before == null ? 0 : 1);
    consumer.accept(new RowChange(lakeRowId, before, after));
  }

  /** Emits any pending delete, and returns the net change of the table's row count. */
  long finishAndGetRowCountDelta() {
    emitPendingDelete();
    return rowCountDelta;
  }

  private void emitPendingDelete() {
    if (pendingDelete != null) {
      emitChange(pendingDelete.lakeRowId, pendingDelete.values, null);
      pendingDelete = null;
    }
  }
}
