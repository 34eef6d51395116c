package io.shoveler.source.ducklake;

import io.shoveler.core.ColumnType;
import io.shoveler.core.ColumnValues;
import io.shoveler.core.Position;
import io.shoveler.core.Temporals;
import io.shoveler.ducklake.catalog.LakeTable;
import io.shoveler.ducklake.feed.PostgresRowConverter;
import io.shoveler.ducklake.types.LakeColumn;
import io.shoveler.ducklake.types.LakeTableSchema;
import io.shoveler.source.postgres.wal.TextTuple;
import io.shoveler.source.records.ChangeRecordFactory;
import io.shoveler.source.records.EventMetadata;
import io.shoveler.source.records.RelationSchema.RelationColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Maps one version of a lake table's schema to the event format of the Postgres source. */
final class LakeEventSchema {
  private static final String ROW_ID_COLUMN = "_lake_row_id";

  private final LakeTableSchema lakeSchema;
  private final List<Long> keyColumnIds;
  private final List<Integer> keyIndexes;
  private final PostgresRowConverter rowConverter;
  private final List<RelationColumn> columns = new ArrayList<>();
  private final ChangeRecordFactory recordFactory;

  /**
   * @param keyColumnIds see {@link LakeOffset.LakeTableOffset#keyColumnIds}
   */
  LakeEventSchema(
      LakeChangeReader.LakeReaderContext context,
      LakeTable.LakeTableEntry table,
      LakeTableSchema lakeSchema,
      List<Long> keyColumnIds) {
    this.lakeSchema = lakeSchema;
    this.keyColumnIds = keyColumnIds;
    this.keyIndexes = keyColumnIds.stream().map(id -> lakeSchema.indexOfColumn((long) id)).toList();
    this.rowConverter = new PostgresRowConverter(lakeSchema);
    @Nullable Object[] initialDefaults =
        rowConverter.convertRow(
            lakeSchema.columns().stream().map(context.feed()::readInitialDefault).toArray());
    for (LakeColumn column : lakeSchema.columns()) {
      ColumnType type = PostgresRowConverter.toPostgresType(column);
      Object initialDefault = initialDefaults[columns.size()];
      columns.add(
          new RelationColumn(
              (int) column.id(),
              column.name(),
              0,
              0,
              type,
              keyColumnIds.contains(column.id()),
              initialDefault == null ? null : ColumnValues.formatValue(type, initialDefault)));
    }
    if (keyIndexes.isEmpty()) {
      String rowIdColumnName = ROW_ID_COLUMN;
      while (lakeSchema.indexOfColumn(rowIdColumnName) >= 0) {
        rowIdColumnName += "_";
      }
      columns.add(
          new RelationColumn(
              (int) LakeColumn.LAKE_ROW_ID.id(),
              rowIdColumnName,
              0,
              0,
              ColumnType.INT64,
              true,
              null));
    }
    recordFactory =
        context
            .envelopeFactory()
            .getRecordFactory(
                new io.shoveler.source.records.RelationSchema(
                    table.name(),
                    table.uuid().getLeastSignificantBits(),
                    List.copyOf(columns),
                    keyIndexes.isEmpty() ? List.of(columns.size() - 1) : keyIndexes,
                    null));
  }

  /**
   * Returns the metadata of an event in a lake snapshot. The snapshot id serves as both transaction
   * id and LSN.
   */
  static EventMetadata buildEventMetadata(
      Position position, io.shoveler.ducklake.feed.FeedOffset feedOffset, Map<String, ?> offset) {
    return new EventMetadata(
        position,
        feedOffset.snapshotId(),
        feedOffset.snapshotId() - 1,
        feedOffset.snapshotTimeMicros() - Temporals.UNIX_EPOCH_OFFSET_MICROS,
        feedOffset.snapshotId(),
        offset);
  }

  boolean matchesSchema(LakeTableSchema otherSchema, List<Long> otherKeyColumnIds) {
    return lakeSchema.columns().equals(otherSchema.columns())
        && keyColumnIds.equals(otherKeyColumnIds);
  }

  ChangeRecordFactory getRecordFactory() {
    return recordFactory;
  }

  /** Returns the indexes of the key columns; empty if the key is the lake's row id. */
  List<Integer> getKeyIndexes() {
    return keyIndexes;
  }

  TextTuple toTuple(long lakeRowId, @Nullable Object[] row) {
    @Nullable Object[] values = rowConverter.convertRow(row.clone());
    @Nullable String[] textValues = new String[columns.size()];
    for (int i = 0; i < values.length; i++) {
      Object value = values[i];
      textValues[i] = value == null ? null : ColumnValues.formatValue(columns.get(i).type(), value);
    }
    if (keyIndexes.isEmpty()) {
      textValues[values.length] = Long.toString(lakeRowId);
    }
    return TextTuple.of(textValues);
  }
}
