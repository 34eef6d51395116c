package io.shoveler.engine.schema;

import io.shoveler.core.BadDataException;
import io.shoveler.core.ColumnType;
import io.shoveler.core.ColumnValues;
import io.shoveler.core.TypeWidening;
import io.shoveler.core.change.ChangeEvent;
import io.shoveler.core.change.SourceTable;
import io.shoveler.core.change.UnavailableValue;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Converts rows of one source schema, current or older, to rows of the mirror. */
public final class RowProjection {
  private final SourceTable sourceTable;
  private final MirrorSchema mirrorSchema;
  private final int rowWidth;
  private final int[] sourceIndexes;
  private final @Nullable Object[] defaultValues;
  private final boolean[] needsConversion;
  private final boolean isIdentityProjection;
  private final boolean sameKey;

  public RowProjection(SourceTable sourceTable, MirrorSchema mirrorSchema, TableSettings settings) {
    this.sourceTable = sourceTable;
    this.mirrorSchema = mirrorSchema;
    int columnCount = mirrorSchema.columns().size();
    rowWidth = columnCount + (mirrorSchema.deletedAtColumn() == null ? 0 : 1);
    sourceIndexes = new int[columnCount];
    defaultValues = new Object[columnCount];
    needsConversion = new boolean[columnCount];
    Arrays.fill(sourceIndexes, -1);
    for (int i = 0; i < sourceTable.columns().size(); i++) {
      Optional<MirrorColumn> match =
          mirrorSchema.findMatchingColumn(sourceTable, sourceTable.columns().get(i), settings);
      if (match.isPresent()) {
        int columnIndex = mirrorSchema.indexOfColumn(match.get().targetColumn().id());
        sourceIndexes[columnIndex] = i;
        needsConversion[columnIndex] =
            !sourceTable
                .columns()
                .get(i)
                .type()
                .getBaseType()
                .equals(match.get().targetColumn().type().getBaseType());
      }
    }
    for (int i = 0; i < columnCount && sourceTable.recordFormat().isCommitOrdered(); i++) {
      defaultValues[i] = mirrorSchema.columns().get(i).targetColumn().parseBackfill();
    }
    isIdentityProjection =
        rowWidth == sourceTable.columns().size()
            && rowWidth == columnCount
            && IntStream.range(0, columnCount)
                .allMatch(i -> sourceIndexes[i] == i && !needsConversion[i]);
    List<Integer> sourceKeyIndexes =
        sourceTable.keyColumns().stream().map(sourceTable::indexOfColumn).toList();
    sameKey =
        sourceKeyIndexes.equals(
                mirrorSchema.keyColumnIds().stream()
                    .map(columnId -> sourceIndexes[mirrorSchema.indexOfColumn(columnId)])
                    .toList())
            && mirrorSchema.keyTypesPreserveRowIds(
                sourceKeyIndexes.stream()
                    .map(columnIndex -> sourceTable.columns().get(columnIndex).type())
                    .toList());
  }

  /**
   * Returns whether the id of {@code change} is valid for the mirror. It is not if the change
   * predates a new key definition from Shoveler's source; the re-snapshot then supersedes the
   * change.
   */
  public boolean hasCompatibleRowId(ChangeEvent change) {
    if (sameKey && RowIdentity.of(change) == mirrorSchema.identity()) {
      return true;
    }
    if (sourceTable.recordFormat().resnapshotsOnSchemaChange() && !sourceTable.keyOverridden()) {
      return false;
    }
    throw new BadDataException(
        "its id is built from "
            + sourceTable.keyColumns()
            + ", but the table's rows are identified by "
            + mirrorSchema.describeIdentity(),
        "Name the table's columns in table.<name>.id-columns");
  }

  /** Returns {@code values} in the mirror's columns. The result may be the argument itself. */
  public @Nullable Object[] projectValues(@Nullable Object[] values) {
    if (isIdentityProjection) {
      return values;
    }
    @Nullable Object[] row = new Object[rowWidth];
    for (int i = 0; i < sourceIndexes.length; i++) {
      Object value = sourceIndexes[i] < 0 ? defaultValues[i] : values[sourceIndexes[i]];
      row[i] =
          needsConversion[i] && value != null && !(value instanceof UnavailableValue)
              ? convertValue(value, i)
              : value;
    }
    return row;
  }

  private @Nullable Object convertValue(Object value, int columnIndex) {
    MirrorColumn column = mirrorSchema.columns().get(columnIndex);
    ColumnType sourceType = sourceTable.columns().get(sourceIndexes[columnIndex]).type();
    if (sourceTable.recordFormat().resnapshotsOnSchemaChange()
        && !TypeWidening.canRepresent(column.sourceType(), sourceType)
        && !mirrorSchema.keyColumnIds().contains(column.targetColumn().id())) {
      return TypeChangeConverter.convertOrNull(value, sourceType, column.targetColumn().type());
    }
    try {
      return ColumnValues.convertValue(value, sourceType, column.targetColumn().type());
    } catch (BadDataException e) {
      throw e.withColumn(column.sourceName());
    }
  }
}
