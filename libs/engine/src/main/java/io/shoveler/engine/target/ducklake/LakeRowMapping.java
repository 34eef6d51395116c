package io.shoveler.engine.target.ducklake;

import io.shoveler.core.ColumnType;
import io.shoveler.core.Hint;
import io.shoveler.core.HintKind;
import io.shoveler.core.RowId;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.Sql;
import io.shoveler.core.Temporals;
import io.shoveler.ducklake.index.FileIndex;
import io.shoveler.ducklake.types.LakeTableSchema;
import io.shoveler.engine.target.MirrorRow;
import io.shoveler.engine.target.TableLayout;
import org.jspecify.annotations.Nullable;

/**
 * Converts between the merge's rows and lake rows, whose columns are in the order in which they
 * were added.
 */
final class LakeRowMapping {
  private final TableLayout layout;
  private final LakeTableSchema lakeSchema;
  private final int[] lakeIndexes;
  private final int rowIdIndex;
  private final int positionIndex;
  private final int changedAtIndex;

  LakeRowMapping(TableLayout layout, LakeTableSchema lakeSchema) {
    this.layout = layout;
    this.lakeSchema = lakeSchema;
    this.lakeIndexes =
        layout.columns().stream()
            .mapToInt(column -> requireColumnIndex(column.name(), column.type()))
            .toArray();
    this.rowIdIndex = requireColumnIndex(TableLayout.ROW_ID, ColumnType.BYTES);
    this.positionIndex = requireColumnIndex(TableLayout.POSITION, ColumnType.BYTES);
    this.changedAtIndex = requireColumnIndex(TableLayout.CHANGED_AT, ColumnType.TIMESTAMPTZ);
    if (lakeSchema.columns().size() != lakeIndexes.length + TableLayout.ADDED_COLUMNS.size()) {
      throw createAlteredTableError("it has a column that the source lacks");
    }
  }

  boolean appliesTo(TableLayout otherLayout, LakeTableSchema otherLakeSchema) {
    return layout.equals(otherLayout) && lakeSchema.equals(otherLakeSchema);
  }

  @Nullable Object[] toLakeValues(MirrorRow row) {
    @Nullable Object[] lakeValues = new Object[lakeSchema.columns().size()];
    for (int i = 0; i < lakeIndexes.length; i++) {
      lakeValues[lakeIndexes[i]] = row.values()[i];
    }
    lakeValues[rowIdIndex] = row.id().getBytes();
    lakeValues[positionIndex] = row.position().toBytes();
    lakeValues[changedAtIndex] = row.changedAtMicros();
    return lakeValues;
  }

  MirrorRow toMirrorRow(@Nullable Object[] lakeValues) {
    @Nullable Object[] values = new Object[lakeIndexes.length];
    for (int i = 0; i < lakeIndexes.length; i++) {
      values[i] = lakeValues[lakeIndexes[i]];
    }
    return new MirrorRow(
        new RowId(FileIndex.toRowIdBytes(lakeValues[rowIdIndex])),
        FileIndex.toPosition(lakeValues[positionIndex]),
        lakeValues[changedAtIndex] instanceof Long micros ? micros : Temporals.MINUS_INFINITY,
        values);
  }

  private int requireColumnIndex(String name, ColumnType type) {
    int columnIndex = lakeSchema.indexOfColumn(name);
    if (columnIndex < 0 || !lakeSchema.columns().get(columnIndex).type().equals(type)) {
      throw createAlteredTableError(
          "it no longer has column " + Sql.quoteIdentifier(name) + " of type " + type);
    }
    return columnIndex;
  }

  private ShovelerException createAlteredTableError(String difference) {
    return new ShovelerException(
        "Table %s was altered in the lake: %s".formatted(layout.name(), difference),
        Hint.of(
            HintKind.REVERT_LAKE_CHANGE, "Revert that change, and make it in the source instead"));
  }
}
