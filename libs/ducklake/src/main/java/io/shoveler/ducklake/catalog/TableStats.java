package io.shoveler.ducklake.catalog;

import com.google.common.collect.Lists;
import io.shoveler.core.ColumnType;
import io.shoveler.core.db.ColumnArrays;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.types.LakeColumn;
import io.shoveler.ducklake.types.LakeTableSchema;
import io.shoveler.ducklake.types.LakeTypes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A table's record count, next row id and column bounds, as updated by a writer. */
public final class TableStats {
  private final long tableId;
  private final Map<Long, ColumnBounds> boundsByColumnId = new HashMap<>();
  private final Set<ColumnBounds> changedBounds = new LinkedHashSet<>();
  private final List<Long> untrackedColumnIds = new ArrayList<>();
  private long nextLakeRowId;
  private long addedRowCount;

  private TableStats(long tableId) {
    this.tableId = tableId;
  }

  /**
   * Reads a table's statistics from the catalog.
   *
   * @param noForeignCommits whether only Shoveler has written the table. Missing bounds then mean
   *     that the column has had no value. After a DuckDB commit they can also mean that DuckDB
   *     could not store them.
   */
  public static TableStats loadStats(
      DuckLakeCatalog catalog,
      PostgresConnection database,
      LakeTable table,
      boolean noForeignCommits) {
    TableStats stats = new TableStats(table.id());
    LakeTableSchema schema = table.getCurrentSchema();
    database
        .newBatch()
        .addQuery(
            catalog.qualifySql(
                "SELECT next_row_id FROM lake.ducklake_table_stats WHERE table_id = ?"),
            row -> stats.nextLakeRowId = row.getLong(1),
            table.id())
        .addQuery(
            catalog.qualifySql(
                """
                SELECT column_id, contains_null, contains_nan, min_value, max_value
                FROM lake.ducklake_table_column_stats WHERE table_id = ?\
                """),
            row -> {
              int columnIndex = schema.indexOfColumn(row.getLong(1));
              String min = row.getString(4);
              String max = row.getString(5);
              if (columnIndex >= 0
                  && ColumnBounds.isSupported(schema.columns().get(columnIndex).type())
                  && (noForeignCommits || (min != null && max != null))) {
                stats.boundsByColumnId.put(
                    row.getLong(1),
                    new ColumnBounds(
                        schema.columns().get(columnIndex),
                        row.getObject(2, Boolean.class),
                        row.getObject(3, Boolean.class),
                        min,
                        max));
              } else if (columnIndex >= 0 || isNestedField(schema, row.getLong(1))) {
                stats.untrackedColumnIds.add(row.getLong(1));
              }
            },
            table.id())
        .execute();
    return stats;
  }

  /** Creates the statistics rows of a table that has never contained a row. */
  static void initializeStats(
      DuckLakeCatalog catalog, PostgresConnection database, long tableId, LakeTableSchema schema) {
    List<LakeColumn> boundedColumns =
        schema.columns().stream()
            .filter(column -> ColumnBounds.isSupported(column.type()))
            .toList();
    database.execute(
        catalog.qualifySql(
            """
            WITH started AS (
              INSERT INTO lake.ducklake_table_stats (table_id, record_count, next_row_id, file_size_bytes)
              SELECT id, 0, 0, 0 FROM (SELECT ?::int8) t (id)
              WHERE NOT EXISTS (SELECT FROM lake.ducklake_table_stats WHERE table_id = id)
              RETURNING table_id)
            INSERT INTO lake.ducklake_table_column_stats (table_id, column_id, contains_null, contains_nan)
            SELECT table_id, id, false, CASE WHEN is_float THEN false END
            FROM started, unnest(?::int8[], ?::bool[]) c (id, is_float)\
            """),
        tableId,
        ColumnArrays.of(ColumnType.INT64, boundedColumns, LakeColumn::id),
        ColumnArrays.of(
            ColumnType.BOOLEAN, boundedColumns, column -> LakeTypes.isFloat(column.type())));
  }

  /** Widens the column bounds to include {@code rows}. */
  public void updateBounds(LakeTableSchema schema, List<@Nullable Object[]> rows) {
    // Process rows in small chunks, which stay in the CPU cache across columns.
    for (List<@Nullable Object[]> chunk : Lists.partition(rows, 128)) {
      for (int columnIndex = 0; columnIndex < schema.columns().size(); columnIndex++) {
        updateColumnBounds(
            boundsByColumnId.get(schema.columns().get(columnIndex).id()), chunk, columnIndex);
      }
    }
  }

  /**
   * Adds {@code rowCount} to the record count, and returns the first of that many new DuckLake row
   * ids.
   */
  public long allocateRowIds(int rowCount) {
    addedRowCount += rowCount;
    nextLakeRowId += rowCount;
    return nextLakeRowId - rowCount;
  }

  /** Subtracts rows from the record count that are about to be added again. */
  public void subtractRows(long rowCount) {
    addedRowCount -= rowCount;
  }

  /** Adds the statements that store the changed statistics to {@code commit}. */
  public void writeChanges(SnapshotCommit commit) {
    if (addedRowCount == 0) {
      return;
    }
    commit.addStatement(
        "UPDATE lake.ducklake_table_stats SET record_count = record_count + ?, next_row_id = ? WHERE table_id = ?",
        addedRowCount,
        nextLakeRowId,
        tableId);
    List<ColumnBounds> boundsToWrite = List.copyOf(changedBounds);
    if (!boundsToWrite.isEmpty()) {
      commit.addStatement(
          """
          UPDATE lake.ducklake_table_column_stats
          SET contains_null = has_null, contains_nan = has_nan, min_value = min, max_value = max
          FROM (SELECT unnest(?::int8[]), unnest(?::bool[]), unnest(?::bool[]), unnest(?::text[]), unnest(?::text[]))
            c (id, has_null, has_nan, min, max)
          WHERE table_id = ? AND column_id = id\
          """,
          ColumnArrays.of(ColumnType.INT64, boundsToWrite, ColumnBounds::getColumnId),
          ColumnArrays.of(ColumnType.BOOLEAN, boundsToWrite, ColumnBounds::hasNull),
          ColumnArrays.of(ColumnType.BOOLEAN, boundsToWrite, ColumnBounds::hasNan),
          ColumnArrays.of(ColumnType.TEXT, boundsToWrite, ColumnBounds::formatMin),
          ColumnArrays.of(ColumnType.TEXT, boundsToWrite, ColumnBounds::formatMax),
          tableId);
    }
    if (!untrackedColumnIds.isEmpty()) {
      commit.addStatement(
          "DELETE FROM lake.ducklake_table_column_stats WHERE table_id = ? AND column_id = ANY(?)",
          tableId,
          untrackedColumnIds.toArray(Long[]::new));
    }
    addedRowCount = 0;
    changedBounds.clear();
    untrackedColumnIds.clear();
  }

  private void updateColumnBounds(
      @Nullable ColumnBounds columnBounds, List<@Nullable Object[]> rows, int columnIndex) {
    for (int i = 0; columnBounds != null && i < rows.size(); i++) {
      if (columnBounds.includeValue(rows.get(i)[columnIndex])) {
        changedBounds.add(columnBounds);
      }
    }
  }

  private static boolean isNestedField(LakeTableSchema schema, long columnId) {
    return schema.columns().stream()
        .flatMap(LakeColumn::streamWithDescendants)
        .anyMatch(column -> column.id() == columnId);
  }
}
