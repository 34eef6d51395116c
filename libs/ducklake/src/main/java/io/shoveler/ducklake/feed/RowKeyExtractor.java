package io.shoveler.ducklake.feed;

import static java.util.stream.Collectors.joining;

import io.shoveler.core.ColumnType;
import io.shoveler.core.RowId;
import io.shoveler.core.RowIdEncoder;
import io.shoveler.ducklake.types.LakeColumn;
import io.shoveler.ducklake.types.LakeTableSchema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Extracts a row's key: the columns at {@code keyIndexes}, or the lake row id if that list is
 * empty.
 */
final class RowKeyExtractor {
  private final List<Integer> keyIndexes;
  private final List<LakeColumn> columns;
  private final List<ColumnType> types;

  RowKeyExtractor(LakeTableSchema schema, List<Integer> keyIndexes) {
    this.keyIndexes = keyIndexes;
    this.columns =
        keyIndexes.isEmpty()
            ? List.of(LakeColumn.LAKE_ROW_ID)
            : keyIndexes.stream().map(schema.columns()::get).toList();
    this.types = columns.stream().map(LakeColumn::type).toList();
  }

  List<LakeColumn> getColumns() {
    return columns;
  }

  String joinAliases() {
    return columns.stream().map(LakeColumn::getAlias).collect(joining(", "));
  }

  RowId encodeKey(long lakeRowId, @Nullable Object[] row) {
    return RowIdEncoder.of(
        types, keyIndexes.isEmpty() ? new Object[] {lakeRowId} : extractKeyValues(row));
  }

  @Nullable Object[] extractKeyValues(@Nullable Object[] row) {
    @Nullable Object[] values = new Object[keyIndexes.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = row[keyIndexes.get(i)];
    }
    return values;
  }
}
