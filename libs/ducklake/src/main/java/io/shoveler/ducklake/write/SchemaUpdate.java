package io.shoveler.ducklake.write;

import io.shoveler.core.BadDataException;
import io.shoveler.core.ColumnValues;
import io.shoveler.core.TableName;
import io.shoveler.core.TypeKind;
import io.shoveler.ducklake.types.ColumnSpec;
import io.shoveler.ducklake.types.DuckDbValues;
import io.shoveler.ducklake.types.LakeColumn;
import io.shoveler.ducklake.types.LakeTableSchema;
import io.shoveler.ducklake.types.LakeTypes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Computes a table's next schema, and whether existing rows can be read with it without a rewrite.
 */
final class SchemaUpdate {

  private final LakeTableSchema oldSchema;
  private long nextColumnId;
  private boolean compatibleWithExistingRows = true;

  SchemaUpdate(LakeTableSchema oldSchema, long nextColumnId) {
    this.oldSchema = oldSchema;
    this.nextColumnId = nextColumnId;
  }

  /**
   * Returns the schema that has the columns in {@code specs}.
   *
   * @param partitionBy the new partition expressions, or null to keep the current partition spec
   */
  LakeTableSchema planSchema(
      TableName table, List<ColumnSpec> specs, @Nullable List<String> partitionBy) {
    List<LakeColumn> columns = new ArrayList<>();
    for (ColumnSpec spec : specs) {
      int columnIndex =
          spec.existingName() == null ? -1 : oldSchema.indexOfColumn(spec.existingName());
      columns.add(
          columnIndex < 0
              ? addColumn(spec)
              : updateColumn(oldSchema.columns().get(columnIndex), spec));
    }
    columns.sort(Comparator.comparingLong(LakeColumn::order));
    LakeTableSchema newSchema =
        new LakeTableSchema(
            List.copyOf(columns), oldSchema.partitionKeys(), oldSchema.partitionId());
    if (partitionBy != null) {
      newSchema = newSchema.withPartitioning(table, partitionBy);
    }
    newSchema.checkPartitioning(table);
    // A filter on a bucket column would wrongly prune files written with another partition spec.
    compatibleWithExistingRows &= newSchema.partitionKeys().equals(oldSchema.partitionKeys());
    return newSchema;
  }

  boolean isCompatibleWithExistingRows() {
    return compatibleWithExistingRows;
  }

  long getNextColumnId() {
    return nextColumnId;
  }

  private LakeColumn updateColumn(LakeColumn oldColumn, ColumnSpec spec) {
    if (!LakeTypes.canPromote(oldColumn.type(), spec.type())) {
      // Older snapshots still read the old column, so replace it with a column that has a new id.
      compatibleWithExistingRows = false;
      return createColumn(oldColumn.order(), spec, null);
    }
    if (oldColumn.type().equals(spec.type())) {
      return new LakeColumn(
          oldColumn.id(),
          oldColumn.order(),
          spec.name(),
          oldColumn.typeName(),
          oldColumn.type(),
          oldColumn.initialDefault(),
          oldColumn.children());
    }
    compatibleWithExistingRows &=
        spec.type().kind().isInteger()
            || oldSchema.partitionKeys().stream()
                .noneMatch(key -> key.columnId() == oldColumn.id());
    String initialDefault =
        oldColumn.initialDefault() == null
            ? null
            : DuckDbValues.formatValue(
                spec.type(),
                ColumnValues.convertValue(
                    DuckDbValues.parseValue(oldColumn.type(), oldColumn.initialDefault()),
                    oldColumn.type(),
                    spec.type()));
    return LakeColumn.of(
        oldColumn.id(), oldColumn.order(), spec.name(), spec.type(), initialDefault);
  }

  private LakeColumn addColumn(ColumnSpec spec) {
    if (spec.backfillValue() == null) {
      return createColumn(nextColumnId, spec, null);
    }
    try {
      DuckDbValues.checkStorable(spec.type(), spec.backfillValue());
    } catch (BadDataException e) {
      throw e.withColumn(spec.name());
    }
    String defaultText = DuckDbValues.formatValue(spec.type(), spec.backfillValue());
    // DuckLake does not support a default for a list, and Postgres text cannot contain NUL.
    boolean storable = spec.type().kind() != TypeKind.ARRAY && defaultText.indexOf(0) < 0;
    compatibleWithExistingRows &= storable;
    return createColumn(nextColumnId, spec, storable ? defaultText : null);
  }

  private LakeColumn createColumn(long order, ColumnSpec spec, @Nullable String initialDefault) {
    LakeColumn column =
        LakeColumn.of(nextColumnId, order, spec.name(), spec.type(), initialDefault);
    nextColumnId += 1 + column.children().size();
    return column;
  }
}
