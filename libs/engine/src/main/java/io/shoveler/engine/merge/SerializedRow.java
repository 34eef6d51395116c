package io.shoveler.engine.merge;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.shoveler.core.BadDataException;
import io.shoveler.core.ColumnType;
import io.shoveler.core.ColumnValues;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.change.RecordFormat;
import io.shoveler.core.change.UnavailableValue;
import io.shoveler.engine.schema.MirrorColumn;
import io.shoveler.engine.schema.TypeChangeConverter;
import io.shoveler.engine.target.MirrorRow;
import io.shoveler.engine.target.TableLayout;
import io.shoveler.engine.target.TableRewriter;
import io.shoveler.engine.target.TargetColumn;
import io.shoveler.engine.target.TextEncodedRow;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A row with its layout, because a column's type may change while the row is buffered. Stored as
 * JSON.
 *
 * @param sourceTypes keyed by column id. It is null in format 1, where the stored types are used
 *     instead.
 */
record SerializedRow(
    @JsonProperty("layout") TableLayout layout,
    @JsonProperty("text") TextEncodedRow encodedRow,
    @JsonProperty("sourceTypes") @Nullable Map<Integer, ColumnType> sourceTypes) {
  static SerializedRow of(MergeContext context, MirrorRow row) {
    return new SerializedRow(
        context.layout(), TextEncodedRow.of(context.layout(), row), getCurrentSourceTypes(context));
  }

  /** Returns the row in the table's current layout. */
  MirrorRow toRow(MergeContext context, RecordFormat recordFormat) {
    Map<Integer, ColumnType> currentSourceTypes = getCurrentSourceTypes(context);
    MirrorRow row =
        TableRewriter.convertRow(
            encodedRow.toRow(layout),
            layout,
            context.layout(),
            (value, oldColumn, newColumn) -> {
              if (value instanceof UnavailableValue) {
                return value;
              }
              ColumnType oldSourceType =
                  sourceTypes == null ? oldColumn.type() : sourceTypes.get(oldColumn.id());
              // Only Shoveler's source re-snapshots a table, and only if the source type has
              // changed.
              boolean resnapshotFollows =
                  recordFormat.resnapshotsOnSchemaChange()
                      && !Objects.equals(oldSourceType, currentSourceTypes.get(newColumn.id()));
              return resnapshotFollows
                  ? TypeChangeConverter.convertOrNull(value, oldColumn.type(), newColumn.type())
                  : convertExactly(value, oldColumn, newColumn);
            });
    return recordFormat.resnapshotsOnSchemaChange()
        ? new MirrorRow(
            row.id(),
            row.position(),
            row.changedAtMicros(),
            context.table().adaptValues(row.values()))
        : row;
  }

  private Object convertExactly(Object value, TargetColumn oldColumn, TargetColumn newColumn) {
    try {
      return ColumnValues.convertValue(value, oldColumn.type(), newColumn.type());
    } catch (BadDataException e) {
      // No Kafka record caused this error, so it must not be a BadDataException, which could skip
      // one.
      throw new ShovelerException(
          "Table %s has a row with a pending primary-key update, and it does not fit the new type of %s"
              .formatted(layout.name(), e.withColumn(newColumn.name()).getMessage()));
    }
  }

  private static Map<Integer, ColumnType> getCurrentSourceTypes(MergeContext context) {
    return context.mirrorSchema().columns().stream()
        .collect(toMap(column -> column.targetColumn().id(), MirrorColumn::sourceType));
  }
}
