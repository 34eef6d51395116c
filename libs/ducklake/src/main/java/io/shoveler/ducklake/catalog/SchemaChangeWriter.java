package io.shoveler.ducklake.catalog;

import com.google.common.collect.Sets;
import io.shoveler.core.ColumnType;
import io.shoveler.core.db.ColumnArrays;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.StatementBatch;
import io.shoveler.ducklake.types.LakeColumn;
import io.shoveler.ducklake.types.LakeTableSchema;
import io.shoveler.ducklake.types.LakeTypes;
import io.shoveler.ducklake.types.PartitionKey;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Writes the catalog rows that change a table from one schema and partition spec to another. */
public final class SchemaChangeWriter {
  private record ColumnWithParent(LakeColumn column, @Nullable Long parentColumnId) {}

  private final DuckLakeCatalog catalog;
  private final PostgresConnection database;
  private final LakeTableSchema oldSchema;
  private final LakeTableSchema newSchema;
  private final int partitionIdOffset;

  SchemaChangeWriter(
      SnapshotCommit commit,
      PostgresConnection database,
      LakeTableSchema oldSchema,
      LakeTableSchema newSchema) {
    this.catalog = commit.getCatalog();
    this.database = database;
    this.oldSchema = oldSchema;
    this.newSchema = newSchema;
    this.partitionIdOffset = commit.reserveCatalogId();
  }

  /**
   * Changes {@code table} to {@code newSchema}, and creates an inlined data table for that schema.
   */
  public static void alterTable(
      SnapshotCommit commit,
      PostgresConnection database,
      LakeTable table,
      LakeTableSchema newSchema) {
    SchemaChangeWriter writer =
        new SchemaChangeWriter(commit, database, table.getCurrentSchema(), newSchema);
    commit.declareChange("altered_table", table.id());
    commit.addSchemaChange(allocatedSnapshot -> writer.writeChanges(allocatedSnapshot, table.id()));
    for (InlinedDataTable supersededTable : table.inlinedTables()) {
      if (supersededTable.countVersions(database) == 0) {
        supersededTable.retireTable(commit);
      }
    }
  }

  void writeChanges(SnapshotCommit.AllocatedSnapshot allocatedSnapshot, long tableId) {
    StatementBatch batch = database.newBatch();
    writeColumns(batch, allocatedSnapshot.snapshotId(), tableId);
    if (!newSchema.partitionKeys().equals(oldSchema.partitionKeys())) {
      writePartitionSpec(batch, allocatedSnapshot, tableId);
    }
    batch
        .add(
            catalog.qualifySql(
                "INSERT INTO lake.ducklake_schema_versions (begin_snapshot, schema_version, table_id) VALUES (?, ?, ?)"),
            allocatedSnapshot.snapshotId(),
            allocatedSnapshot.schemaVersion(),
            tableId)
        .execute();
    InlinedDataTable.createTable(catalog, database, allocatedSnapshot, tableId, newSchema);
  }

  private void writeColumns(StatementBatch batch, long snapshotId, long tableId) {
    Set<ColumnWithParent> oldFields = flattenColumns(oldSchema);
    Set<ColumnWithParent> newFields = flattenColumns(newSchema);
    List<ColumnWithParent> removedFields = List.copyOf(Sets.difference(oldFields, newFields));
    List<ColumnWithParent> addedFields = List.copyOf(Sets.difference(newFields, oldFields));
    batch.add(
        catalog.qualifySql(
            "UPDATE lake.ducklake_column SET end_snapshot = ? WHERE table_id = ? AND column_id = ANY(?) AND end_snapshot IS NULL"),
        snapshotId,
        tableId,
        ColumnArrays.of(ColumnType.INT64, removedFields, field -> field.column.id()));
    batch.add(
        catalog.qualifySql(
            """
            INSERT INTO lake.ducklake_column (begin_snapshot, table_id, default_value, nulls_allowed,
              default_value_type, default_value_dialect,
              column_id, column_order, column_name, column_type, initial_default, parent_column)
            SELECT ?, ?, 'NULL', true, 'literal', 'duckdb', *
            FROM unnest(?::int8[], ?::int8[], ?::text[], ?::text[], ?::text[], ?::int8[])\
            """),
        snapshotId,
        tableId,
        ColumnArrays.of(ColumnType.INT64, addedFields, field -> field.column.id()),
        ColumnArrays.of(ColumnType.INT64, addedFields, field -> field.column.order()),
        ColumnArrays.of(ColumnType.TEXT, addedFields, field -> field.column.name()),
        ColumnArrays.of(ColumnType.TEXT, addedFields, field -> field.column.typeName()),
        ColumnArrays.of(ColumnType.TEXT, addedFields, field -> field.column.initialDefault()),
        ColumnArrays.of(ColumnType.INT64, addedFields, ColumnWithParent::parentColumnId));
    for (LakeColumn column : oldSchema.columns()) {
      int columnIndex = newSchema.indexOfColumn(column.id());
      if (columnIndex >= 0
          && LakeTypes.isFloat(column.type())
          && !newSchema.columns().get(columnIndex).type().equals(column.type())) {
        // A float bound's text, parsed as a double, may no longer enclose the promoted value.
        batch.add(
            catalog.qualifySql(
                "DELETE FROM lake.ducklake_table_column_stats WHERE table_id = ? AND column_id = ?"),
            tableId,
            column.id());
        batch.add(
            catalog.qualifySql(
                "UPDATE lake.ducklake_file_column_stats SET min_value = NULL, max_value = NULL WHERE table_id = ? AND column_id = ?"),
            tableId,
            column.id());
      }
    }
  }

  private void writePartitionSpec(
      StatementBatch batch, SnapshotCommit.AllocatedSnapshot allocatedSnapshot, long tableId) {
    batch.add(
        catalog.qualifySql(
            "UPDATE lake.ducklake_partition_info SET end_snapshot = ? WHERE table_id = ? AND end_snapshot IS NULL"),
        allocatedSnapshot.snapshotId(),
        tableId);
    List<PartitionKey> keys = newSchema.partitionKeys();
    if (keys.isEmpty()) {
      return;
    }
    long partitionId = allocatedSnapshot.firstCatalogId() + partitionIdOffset;
    batch.add(
        catalog.qualifySql(
            "INSERT INTO lake.ducklake_partition_info (partition_id, table_id, begin_snapshot) VALUES (?, ?, ?)"),
        partitionId,
        tableId,
        allocatedSnapshot.snapshotId());
    batch.add(
        catalog.qualifySql(
            """
            INSERT INTO lake.ducklake_partition_column (partition_id, table_id, partition_key_index, column_id, transform)
            SELECT ?, ?, ordinal - 1, id, transform
            FROM unnest(?::int8[], ?::text[]) WITH ORDINALITY k (id, transform, ordinal)\
            """),
        partitionId,
        tableId,
        ColumnArrays.of(ColumnType.INT64, keys, PartitionKey::columnId),
        ColumnArrays.of(ColumnType.TEXT, keys, PartitionKey::transform));
  }

  private static Set<ColumnWithParent> flattenColumns(LakeTableSchema schema) {
    Set<ColumnWithParent> fields = new LinkedHashSet<>();
    for (LakeColumn column : schema.columns()) {
      fields.add(new ColumnWithParent(column, null));
      column.children().forEach(child -> fields.add(new ColumnWithParent(child, column.id())));
    }
    return fields;
  }
}
