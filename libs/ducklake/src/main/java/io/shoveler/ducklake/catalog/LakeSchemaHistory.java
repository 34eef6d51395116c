package io.shoveler.ducklake.catalog;

import static java.util.Objects.requireNonNullElse;

import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.types.LakeColumn;
import io.shoveler.ducklake.types.LakeTableSchema;
import io.shoveler.ducklake.types.PartitionKey;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** All versions of a table's columns and partition spec. */
public final class LakeSchemaHistory {
  private static final long NO_PARENT = -1;

  private record SnapshotLifetime(long beginSnapshot, long endSnapshot) {
    static SnapshotLifetime of(ResultSet row) throws SQLException {
      return new SnapshotLifetime(
          row.getLong("begin_snapshot"),
          requireNonNullElse(row.getObject("end_snapshot", Long.class), Long.MAX_VALUE));
    }

    boolean isVisibleAt(long snapshotId) {
      return beginSnapshot <= snapshotId && snapshotId < endSnapshot;
    }
  }

  private record CatalogColumnRow(
      SnapshotLifetime lifetime,
      long id,
      long order,
      String name,
      String type,
      @Nullable String initialDefault,
      long parentId) {}

  private record CatalogPartitionRow(SnapshotLifetime lifetime, long id, PartitionKey key) {}

  private final List<CatalogColumnRow> columns = new ArrayList<>();
  private final List<CatalogPartitionRow> partitions = new ArrayList<>();

  private LakeSchemaHistory() {}

  static LakeSchemaHistory loadHistory(
      DuckLakeCatalog catalog, PostgresConnection database, long tableId) {
    LakeSchemaHistory history = new LakeSchemaHistory();
    database
        .newBatch()
        .addQuery(
            catalog.qualifySql(
                """
                SELECT column_id, column_order, column_name, column_type, initial_default,
                  coalesce(parent_column, -1), begin_snapshot, end_snapshot
                FROM lake.ducklake_column WHERE table_id = ? ORDER BY column_order\
                """),
            row ->
                history.columns.add(
                    new CatalogColumnRow(
                        SnapshotLifetime.of(row),
                        row.getLong(1),
                        row.getLong(2),
                        row.getString(3),
                        row.getString(4),
                        row.getString(5),
                        row.getLong(6))),
            tableId)
        .addQuery(
            catalog.qualifySql(
                """
                SELECT partition_id, column_id, transform, begin_snapshot, end_snapshot
                FROM lake.ducklake_partition_info
                JOIN lake.ducklake_partition_column USING (partition_id, table_id)
                WHERE table_id = ? ORDER BY partition_key_index\
                """),
            row ->
                history.partitions.add(
                    new CatalogPartitionRow(
                        SnapshotLifetime.of(row),
                        row.getLong(1),
                        new PartitionKey(row.getLong(2), row.getString(3)))),
            tableId)
        .execute();
    return history;
  }

  public LakeTableSchema getSchemaAt(long snapshotId) {
    Map<Long, List<CatalogColumnRow>> rowsByParentId =
        columns.stream()
            .filter(row -> row.lifetime.isVisibleAt(snapshotId))
            .collect(Collectors.groupingBy(CatalogColumnRow::parentId));
    List<CatalogPartitionRow> partitionRows =
        partitions.stream().filter(row -> row.lifetime.isVisibleAt(snapshotId)).toList();
    return new LakeTableSchema(
        buildChildColumns(rowsByParentId, NO_PARENT),
        partitionRows.stream().map(CatalogPartitionRow::key).toList(),
        partitionRows.isEmpty() ? null : partitionRows.getFirst().id);
  }

  public boolean isSameAs(LakeSchemaHistory other) {
    return columns.equals(other.columns) && partitions.equals(other.partitions);
  }

  /** Returns an id that is greater than every column id that the table has ever used. */
  public long getNextColumnId() {
    return columns.stream().mapToLong(CatalogColumnRow::id).max().orElse(0) + 1;
  }

  /**
   * Returns whether a struct field was renamed, replaced or added with a default at or before
   * {@code snapshotId}.
   */
  public boolean hasEvolvedStructFields(long snapshotId) {
    Map<Long, String> namesById = new HashMap<>();
    Map<List<Object>, Long> idsByParentAndName = new HashMap<>();
    for (CatalogColumnRow row : columns) {
      if (row.parentId != NO_PARENT
          && row.lifetime.beginSnapshot <= snapshotId
          && (row.initialDefault != null
              || !namesById.computeIfAbsent(row.id, _ -> row.name).equals(row.name)
              || idsByParentAndName.computeIfAbsent(List.of(row.parentId, row.name), _ -> row.id)
                  != row.id)) {
        return true;
      }
    }
    return false;
  }

  private static List<LakeColumn> buildChildColumns(
      Map<Long, List<CatalogColumnRow>> rowsByParentId, long parentId) {
    return rowsByParentId.getOrDefault(parentId, List.of()).stream()
        .map(row ->
            LakeColumn.fromCatalog(
                row.id,
                row.order,
                row.name,
                row.type,
                row.initialDefault,
                buildChildColumns(rowsByParentId, row.id)))
        .toList();
  }
}
