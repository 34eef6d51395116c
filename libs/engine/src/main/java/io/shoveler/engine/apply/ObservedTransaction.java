package io.shoveler.engine.apply;

import io.shoveler.core.Position;
import io.shoveler.core.RowId;
import io.shoveler.core.db.StatementBatch;
import io.shoveler.engine.target.MirrorRow;
import io.shoveler.engine.target.RowBatcher;
import io.shoveler.engine.target.TableLayout;
import io.shoveler.engine.target.TargetTable;
import io.shoveler.engine.target.TargetTransaction;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A {@link TargetTransaction} decorator that reports writes to the tables that {@code observer}
 * observes.
 */
record ObservedTransaction(TargetTransaction target, MirrorObserver.TransactionObserver observer)
    implements TargetTransaction {

  @Override
  public void createTable(TableLayout layout) {
    target.createTable(layout);
    observer.onLayoutChanged(null, layout);
  }

  @Override
  public boolean alterTable(TableLayout oldLayout, TableLayout newLayout) {
    boolean altered = target.alterTable(oldLayout, newLayout);
    if (altered) {
      observer.onLayoutChanged(oldLayout, newLayout);
    }
    return altered;
  }

  @Override
  public TargetTable openTable(TableLayout layout) {
    TargetTable table = target.openTable(layout);
    return observer.observesTable(layout.name())
        ? new ObservedTable(table, layout, observer)
        : table;
  }

  @Override
  public void commit(StatementBatch commitBatch) {
    observer.beforeCommit(target, commitBatch);
    target.commit(commitBatch);
  }

  @Override
  public void close() {
    target.close();
  }

  private record ObservedTable(
      TargetTable table, TableLayout layout, MirrorObserver.TransactionObserver observer)
      implements TargetTable {

    @Override
    public List<@Nullable Position> findPositions(List<MirrorRow> rows) {
      return table.findPositions(rows);
    }

    @Override
    public List<@Nullable MirrorRow> readRows(List<MirrorRow> rows) {
      return table.readRows(rows);
    }

    @Override
    public Map<RowId, Position> findPositionsByPrefix(List<byte[]> prefixes) {
      return table.findPositionsByPrefix(prefixes);
    }

    @Override
    public void writeRows(
        List<MirrorRow> inserts, List<MirrorRow> updates, List<MirrorRow> deletes) {
      List<MirrorRow> replacedRows = Stream.concat(updates.stream(), deletes.stream()).toList();
      List<MirrorRow> removedRows =
          replacedRows.isEmpty()
              ? List.of()
              : table.readRows(replacedRows).stream().map(Objects::requireNonNull).toList();
      table.writeRows(inserts, updates, deletes);
      observer.onRowsChanged(
          layout, removedRows, Stream.concat(inserts.stream(), updates.stream()).toList());
    }

    @Override
    public @Nullable Object[] adaptValues(@Nullable Object[] values) {
      return table.adaptValues(values);
    }

    @Override
    public void deleteRowsBelow(Position lowWaterMark) {
      RowBatcher.forEachBatch(
          rows -> table.scanRowsBelow(lowWaterMark, rows),
          batch -> observer.onRowsChanged(layout, batch, List.of()));
      table.deleteRowsBelow(lowWaterMark);
    }

    @Override
    public void scanRowsBelow(Position limit, Consumer<MirrorRow> consumer) {
      table.scanRowsBelow(limit, consumer);
    }
  }
}
