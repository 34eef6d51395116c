package io.shoveler.engine.merge;

import io.shoveler.core.Position;
import io.shoveler.engine.history.HistoryWriter;
import io.shoveler.engine.schema.MirrorSchema;
import io.shoveler.engine.state.KeyUpdateStore;
import io.shoveler.engine.state.TableProgress;
import io.shoveler.engine.state.TombstoneStore;
import io.shoveler.engine.target.MirrorRow;
import io.shoveler.engine.target.RowSpillFile;
import io.shoveler.engine.target.TableLayout;
import io.shoveler.engine.target.TargetTable;
import org.jspecify.annotations.Nullable;

/** One locked table and its merge state within a transaction. */
public record MergeContext(
    MirrorSchema mirrorSchema,
    TableLayout layout,
    TargetTable table,
    TombstoneStore tombstoneStore,
    KeyUpdateStore keyUpdateStore,
    TableProgress progress,
    @Nullable HistoryWriter historyWriter) {

  public RowSpillFile spillLiveRowsBelow(Position limit) {
    return new RowSpillFile(table, layout, limit, row -> !isSoftDeleted(row));
  }

  boolean usesSoftDeletes() {
    return mirrorSchema.deletedAtColumn() != null;
  }

  boolean isSoftDeleted(MirrorRow row) {
    return usesSoftDeletes() && row.values()[row.values().length - 1] != null;
  }

  /** Returns {@code row} at {@code position}, marked as deleted unless it already is. */
  MirrorRow toSoftDeletedRow(MirrorRow row, Position position, long deletedAtMicros) {
    MirrorRow markedRow =
        isSoftDeleted(row) ? row : row.withValue(row.values().length - 1, deletedAtMicros);
    return new MirrorRow(row.id(), position, deletedAtMicros, markedRow.values());
  }

  /**
   * Returns whether a table snapshot may still deliver the row of {@code mutation} if it is absent.
   */
  boolean hasPendingSnapshot(RowMutation mutation) {
    return mutation.snapshotInfo() != null && mutation.recordFormat().hasIncrementalSnapshots()
        || progress.isReportedStale()
        || progress.hasResyncAfter(mutation.row().position());
  }
}
