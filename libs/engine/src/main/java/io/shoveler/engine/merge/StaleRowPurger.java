package io.shoveler.engine.merge;

import io.shoveler.core.Position;
import io.shoveler.engine.history.HistoryEvent;
import io.shoveler.engine.history.HistoryWriter;
import io.shoveler.engine.schema.RowIdentity;
import io.shoveler.engine.state.PendingPurge;
import io.shoveler.engine.state.TableProgress;
import io.shoveler.engine.target.MirrorRow;
import io.shoveler.engine.target.RowSpillFile;
import java.util.List;

/** Removes all rows below a low-water mark, for a truncate or at the end of a table snapshot. */
final class StaleRowPurger {
  private StaleRowPurger() {}

  static void applyTruncate(MergeContext context, Position lowWaterMark, long timestampMicros) {
    if (context.historyWriter() != null) {
      context.historyWriter().applyTruncate(lowWaterMark, timestampMicros);
    }
    if (context.progress().recordTruncate(lowWaterMark)) {
      removeRowsBelow(context, lowWaterMark, timestampMicros);
    }
  }

  /**
   * Removes the rows that were absent from the table snapshot of {@code purge}.
   *
   * @param releaseWaitingChanges applies the changes that wait for a change below the low-water
   *     mark. They may include the snapshot's own rows, which must not be treated as deleted.
   */
  static void purgeAfterSnapshot(
      MergeContext context, PendingPurge purge, Runnable releaseWaitingChanges) {
    TableProgress progress = context.progress();
    Position lowWaterMark = purge.snapshotStart();
    long timestampMicros = purge.changedAtMicros();
    boolean raised = progress.completeSnapshot(purge);
    releaseWaitingChanges.run();
    if (!raised) {
      return;
    }
    HistoryWriter historyWriter = context.historyWriter();
    if (historyWriter != null) {
      historyWriter.recordPurge(lowWaterMark, timestampMicros);
      if (lowWaterMark.isAfter(progress.getMinPosition())) {
        try (RowSpillFile staleRows = context.spillLiveRowsBelow(lowWaterMark)) {
          staleRows.forEachBatch(rows ->
              historyWriter.recordEvents(
                  rows.stream()
                      .map(row ->
                          HistoryEvent.ofEnd(
                              row.id(),
                              lowWaterMark,
                              timestampMicros,
                              HistoryEvent.ArrivalOrder.IN_ORDER))
                      .toList()));
        }
      }
    }
    removeRowsBelow(context, lowWaterMark, timestampMicros);
  }

  private static void removeRowsBelow(
      MergeContext context, Position lowWaterMark, long timestampMicros) {
    // After an initial snapshot no row is below the mark, so the table scan is skipped.
    if (!lowWaterMark.isAfter(context.progress().getMinPosition())) {
      return;
    }
    if (context.usesSoftDeletes()) {
      try (RowSpillFile staleRows = context.spillLiveRowsBelow(lowWaterMark)) {
        staleRows.forEachBatch(rows -> markDeleted(context, rows, timestampMicros));
      }
    } else {
      context.table().deleteRowsBelow(lowWaterMark);
      context.progress().recordStaleRowsDeleted();
    }
  }

  private static void markDeleted(
      MergeContext context, List<MirrorRow> rows, long timestampMicros) {
    // The rows keep their positions, so that a snapshot row at the low-water mark itself still
    // applies.
    List<MirrorRow> markedRows =
        rows.stream()
            .map(row -> context.toSoftDeletedRow(row, row.position(), timestampMicros))
            .toList();
    if (context.mirrorSchema().identity() == RowIdentity.CONTENT) {
      ContentIdGenerator idGenerator = new ContentIdGenerator(context.layout());
      context
          .table()
          .writeRows(
              markedRows.stream().map(idGenerator::withRecomputedId).toList(), List.of(), rows);
    } else {
      context.table().writeRows(List.of(), markedRows, List.of());
    }
  }
}
