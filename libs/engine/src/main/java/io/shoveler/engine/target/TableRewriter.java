package io.shoveler.engine.target;

import io.shoveler.core.BadDataException;
import io.shoveler.core.ColumnValues;
import io.shoveler.core.Position;
import io.shoveler.core.RowId;
import io.shoveler.core.ShovelerException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Changes a table's layout by rewriting all its rows, for changes that cannot be made in place. */
public final class TableRewriter {
  /** Converts one value to its column's new type. */
  public interface ColumnValueConverter {
    @Nullable Object convertValue(Object value, TargetColumn oldColumn, TargetColumn newColumn);
  }

  private TableRewriter() {}

  /**
   * Rewrites all rows of the table from {@code oldLayout} to {@code newLayout}.
   *
   * @param rowIdMapper returns a converted row's new id, or null to omit the row. Of several rows
   *     with the same new id, the first is kept.
   */
  public static void rewriteTable(
      TargetTransaction transaction,
      TableLayout oldLayout,
      TableLayout newLayout,
      ColumnValueConverter converter,
      Function<MirrorRow, @Nullable RowId> rowIdMapper) {
    try (RowSpillFile spill =
        new RowSpillFile(transaction.openTable(oldLayout), oldLayout, Position.MAX, _ -> true)) {
      transaction.openTable(oldLayout).deleteRowsBelow(Position.MAX);
      if (!transaction.alterTable(oldLayout, newLayout)) {
        throw new ShovelerException(
            "it contains rows that the sink did not write, and they are incompatible with its new columns or key. Remove or convert them.");
      }
      TargetTable table = transaction.openTable(newLayout);
      int[] oldIndexes = mapColumnIndexes(oldLayout, newLayout);
      spill.forEachBatch(batch -> {
        Map<RowId, MirrorRow> rowsById = new LinkedHashMap<>();
        for (MirrorRow oldRow : batch) {
          MirrorRow row = convertRow(oldRow, oldLayout, newLayout, oldIndexes, converter);
          RowId id = rowIdMapper.apply(row);
          if (id != null) {
            rowsById.putIfAbsent(
                id, new MirrorRow(id, row.position(), row.changedAtMicros(), row.values()));
          }
        }
        List<MirrorRow> rows = List.copyOf(rowsById.values());
        List<@Nullable Position> storedPositions = table.findPositions(rows);
        table.writeRows(
            IntStream.range(0, rows.size())
                .filter(i -> storedPositions.get(i) == null)
                .mapToObj(rows::get)
                .toList(),
            List.of(),
            List.of());
      });
    }
  }

  /** Converts {@code row} from {@code oldLayout} to {@code newLayout}. */
  public static MirrorRow convertRow(
      MirrorRow row, TableLayout oldLayout, TableLayout newLayout, ColumnValueConverter converter) {
    return convertRow(row, oldLayout, newLayout, mapColumnIndexes(oldLayout, newLayout), converter);
  }

  private static int[] mapColumnIndexes(TableLayout oldLayout, TableLayout newLayout) {
    return newLayout.columns().stream()
        .mapToInt(column ->
            oldLayout.findColumn(column.id()).map(oldLayout.columns()::indexOf).orElse(-1))
        .toArray();
  }

  /** Converts {@code value}, and throws if the new type cannot represent it exactly. */
  public static Object convertExactly(
      Object value, TargetColumn oldColumn, TargetColumn newColumn) {
    try {
      return ColumnValues.convertValue(value, oldColumn.type(), newColumn.type());
    } catch (BadDataException e) {
      throw new ShovelerException(
          "a stored row does not fit the new type of "
              + e.withColumn(newColumn.name()).getMessage());
    }
  }

  private static MirrorRow convertRow(
      MirrorRow row,
      TableLayout oldLayout,
      TableLayout newLayout,
      int[] oldIndexes,
      ColumnValueConverter converter) {
    @Nullable Object[] values = new Object[oldIndexes.length];
    for (int i = 0; i < oldIndexes.length; i++) {
      TargetColumn column = newLayout.columns().get(i);
      if (oldIndexes[i] < 0) {
        values[i] = column.parseBackfill();
      } else {
        TargetColumn oldColumn = oldLayout.columns().get(oldIndexes[i]);
        Object value = row.values()[oldIndexes[i]];
        values[i] =
            value == null || oldColumn.type().equals(column.type())
                ? value
                : converter.convertValue(value, oldColumn, column);
      }
    }
    return new MirrorRow(row.id(), row.position(), row.changedAtMicros(), values);
  }
}
