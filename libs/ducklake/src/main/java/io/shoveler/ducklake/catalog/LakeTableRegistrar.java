package io.shoveler.ducklake.catalog;

import io.shoveler.core.ShovelerException;
import io.shoveler.core.Sql;
import io.shoveler.core.TableName;
import io.shoveler.core.TransientException;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.types.LakeColumn;
import io.shoveler.ducklake.types.LakeTableSchema;
import java.util.Optional;
import java.util.UUID;

/**
 * Registers a table as managed by Shoveler, either by creating it or by adopting one that DuckDB
 * created.
 */
public final class LakeTableRegistrar {
  private final SnapshotCommit commit;
  private final DuckLakeCatalog catalog;
  private final PostgresConnection database;

  public LakeTableRegistrar(SnapshotCommit commit, PostgresConnection database) {
    this.commit = commit;
    this.catalog = commit.getCatalog();
    this.database = database;
  }

  public void createTable(TableName name, LakeTableSchema tableSchema) {
    if (hasView(name)) {
      throw new ShovelerException(
          "The lake has a view named "
              + name
              + ". Drop it, or give the table another name with table.name.format.");
    }
    int schemaIdOffset = commit.reserveCatalogId();
    int tableIdOffset = commit.reserveCatalogId();
    SchemaChangeWriter schemaChangeWriter =
        new SchemaChangeWriter(commit, database, LakeTableSchema.EMPTY, tableSchema);
    commit.declareChange("created_table", name.toSql());
    commit.addSchemaChange(allocatedSnapshot -> {
      // Check again under the lake-wide commit lock, which stops other writers from using the name.
      if (hasView(name) || LakeTable.findByName(catalog, database, name).isPresent()) {
        throw new TransientException(
            "Another writer created table or view " + name + " concurrently.");
      }
      long schemaId =
          findSchemaId(name.schema())
              .orElseGet(() ->
                  createSchema(
                      allocatedSnapshot,
                      allocatedSnapshot.firstCatalogId() + schemaIdOffset,
                      name.schema()));
      long tableId = allocatedSnapshot.firstCatalogId() + tableIdOffset;
      UUID uuid = UUID.randomUUID();
      database.execute(
          catalog.qualifySql(
              """
              INSERT INTO lake.ducklake_table
                (table_id, table_uuid, begin_snapshot, schema_id, table_name, path, path_is_relative)
              VALUES (?, ?, ?, ?, ?, ?, true)\
              """),
          tableId,
          uuid,
          allocatedSnapshot.snapshotId(),
          schemaId,
          name.name(),
          DataPaths.buildDirectoryName(name.name(), uuid));
      schemaChangeWriter.writeChanges(allocatedSnapshot, tableId);
      registerManagedTable(allocatedSnapshot, tableId, name, tableSchema, 0);
    });
  }

  /**
   * Adopts an existing table and sets its schema, which may equal the current schema.
   *
   * @param latestSnapshotId the lake's latest snapshot id before {@code table} was read
   */
  public void adoptTable(LakeTable table, LakeTableSchema tableSchema, long latestSnapshotId) {
    commit.declareChange("altered_table", table.id());
    if (!tableSchema.equals(table.getCurrentSchema())
        || table.findCurrentInlinedTable().isEmpty()) {
      SchemaChangeWriter.alterTable(commit, database, table, tableSchema);
    }
    commit.addSchemaChange(allocatedSnapshot -> {
      if (database.hasRows(
          catalog.qualifySql(
              "SELECT FROM lake.shoveler_foreign_commit WHERE table_id = ? AND snapshot_id > ?"),
          table.id(),
          latestSnapshotId)) {
        throw new TransientException(
            "Another writer changed table " + table.name() + " concurrently.");
      }
      long inlinedRowCount = 0;
      for (InlinedDataTable inlinedTable : table.inlinedTables()) {
        inlinedTable.prepareForManagement(database);
        inlinedRowCount += inlinedTable.countVersions(database);
      }
      registerManagedTable(
          allocatedSnapshot, table.id(), table.name(), tableSchema, inlinedRowCount);
      database.execute(
          catalog.qualifySql(
              "INSERT INTO lake.shoveler_foreign_commit VALUES (?, ?) ON CONFLICT DO NOTHING"),
          table.id(),
          allocatedSnapshot.snapshotId());
    });
  }

  private void registerManagedTable(
      SnapshotCommit.AllocatedSnapshot allocatedSnapshot,
      long tableId,
      TableName name,
      LakeTableSchema tableSchema,
      long inlinedRowCount) {
    TableStats.initializeStats(catalog, database, tableId, tableSchema);
    InlinedDeleteTable inlinedDeleteTable = new InlinedDeleteTable(catalog, tableId);
    inlinedDeleteTable.prepareForManagement(database);
    database
        .newBatch()
        .add(
            catalog.qualifySql(
                "DELETE FROM lake.ducklake_metadata WHERE key = 'auto_compact' AND scope = 'table' AND scope_id = ?"),
            tableId)
        .add(
            catalog.qualifySql(
                "INSERT INTO lake.ducklake_metadata (key, value, scope, scope_id) VALUES ('auto_compact', 'false', 'table', ?)"),
            tableId)
        .add(
            catalog.qualifySql(
                "DELETE FROM lake.shoveler_table WHERE table_id = ? OR name_key = ?"),
            tableId,
            LakeAdvisoryLocks.computeNameKey(name))
        .add(
            catalog.qualifySql(
                """
                INSERT INTO lake.shoveler_table (table_id, name_key, snapshot_id, stamp, reshaped_snapshot,
                  inlined_rows, inlined_deletes, rows_since, deletes_since)
                SELECT ?, ?, snapshot, ?, snapshot, rows, deletes,
                  CASE WHEN rows > 0 THEN now() END, CASE WHEN deletes > 0 THEN now() END
                FROM (SELECT ?, ?, ?) c (snapshot, rows, deletes)\
                """),
            tableId,
            LakeAdvisoryLocks.computeNameKey(name),
            allocatedSnapshot.snapshotTimeMicros(),
            allocatedSnapshot.snapshotId(),
            inlinedRowCount,
            inlinedDeleteTable.countRows(database))
        .execute();
  }

  private boolean hasView(TableName name) {
    return findSchemaId(name.schema())
        .filter(schemaId ->
            database.hasRows(
                catalog.qualifySql(
                    "SELECT FROM lake.ducklake_view WHERE schema_id = ? AND lower(view_name COLLATE \"C\") = ? AND end_snapshot IS NULL"),
                schemaId,
                LakeColumn.foldCase(name.name())))
        .isPresent();
  }

  private Optional<Long> findSchemaId(String name) {
    return database.queryFirst(
        catalog.qualifySql(
            "SELECT schema_id FROM lake.ducklake_schema WHERE lower(schema_name COLLATE \"C\") = ? AND end_snapshot IS NULL"),
        row -> row.getLong(1),
        LakeColumn.foldCase(name));
  }

  private long createSchema(
      SnapshotCommit.AllocatedSnapshot allocatedSnapshot, long id, String name) {
    UUID uuid = UUID.randomUUID();
    database
        .newBatch()
        .add(
            catalog.qualifySql(
                """
                INSERT INTO lake.ducklake_schema (schema_id, schema_uuid, begin_snapshot, schema_name, path, path_is_relative)
                VALUES (?, ?, ?, ?, ?, true)\
                """),
            id,
            uuid,
            allocatedSnapshot.snapshotId(),
            name,
            DataPaths.buildDirectoryName(name, uuid))
        .add(
            catalog.qualifySql(
                "UPDATE lake.ducklake_snapshot_changes SET changes_made = ? || changes_made WHERE snapshot_id = ?"),
            "created_schema:" + Sql.quoteIdentifier(name) + ",",
            allocatedSnapshot.snapshotId())
        .execute();
    return id;
  }
}
