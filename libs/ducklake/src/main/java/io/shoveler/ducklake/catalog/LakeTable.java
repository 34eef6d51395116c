package io.shoveler.ducklake.catalog;

import com.google.common.collect.Iterables;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.TableName;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.types.LakeColumn;
import io.shoveler.ducklake.types.LakeTableSchema;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * The definition of a lake table, including all its schema versions.
 *
 * @param directory the location of its files, ending in a slash
 * @param inlinedTables its registered inlined data tables, oldest first
 */
public record LakeTable(
    long id,
    UUID uuid,
    TableName name,
    String directory,
    LakeSchemaHistory schemaHistory,
    List<InlinedDataTable> inlinedTables) {
  /** A snapshot id that is greater than every committed snapshot id. */
  public static final long LATEST_SNAPSHOT = Long.MAX_VALUE - 1;

  private static final String SELECT_SQL =
      """
      SELECT table_id, table_uuid, schema_name, table_name,
        s.path, s.path_is_relative, t.path, t.path_is_relative
      FROM (SELECT ?::int8) at (snapshot), lake.ducklake_table t JOIN lake.ducklake_schema s USING (schema_id)
      WHERE t.begin_snapshot <= snapshot AND (t.end_snapshot IS NULL OR t.end_snapshot > snapshot)
        AND s.begin_snapshot <= snapshot AND (s.end_snapshot IS NULL OR s.end_snapshot > snapshot)
      """;

  /** The identity and location of a table, without its columns. */
  public record LakeTableEntry(long id, UUID uuid, TableName name, String directory) {
    public LakeTable loadTable(DuckLakeCatalog catalog, PostgresConnection database) {
      LakeSchemaHistory schemaHistory = LakeSchemaHistory.loadHistory(catalog, database, id);
      return new LakeTable(
          id,
          uuid,
          name,
          directory,
          schemaHistory,
          InlinedDataTable.loadAll(catalog, database, id, schemaHistory));
    }
  }

  /** Returns all tables that exist at {@code snapshotId}. */
  public static List<LakeTableEntry> listTables(
      DuckLakeCatalog catalog, PostgresConnection database, long snapshotId) {
    return database.queryRows(
        catalog.qualifySql(SELECT_SQL + "ORDER BY 3, 4"),
        row -> readEntry(catalog, row),
        snapshotId);
  }

  /** Returns the table that currently has this name, ignoring case. */
  public static Optional<LakeTable> findByName(
      DuckLakeCatalog catalog, PostgresConnection database, TableName name) {
    return database
        .queryFirst(
            catalog.qualifySql(
                SELECT_SQL
                    + "AND lower(schema_name COLLATE \"C\") = ? AND lower(table_name COLLATE \"C\") = ?"),
            row -> readEntry(catalog, row),
            LATEST_SNAPSHOT,
            LakeColumn.foldCase(name.schema()),
            LakeColumn.foldCase(name.name()))
        .map(entry -> entry.loadTable(catalog, database));
  }

  /** Returns the table with this id, or empty if it has been dropped. */
  public static Optional<LakeTable> findById(
      DuckLakeCatalog catalog, PostgresConnection database, long id) {
    return database
        .queryFirst(
            catalog.qualifySql(SELECT_SQL + "AND table_id = ?"),
            row -> readEntry(catalog, row),
            LATEST_SNAPSHOT,
            id)
        .map(entry -> entry.loadTable(catalog, database));
  }

  /** Rejects a table whose rows at {@code snapshotId} would be read incorrectly. */
  public void checkReadable(long snapshotId) {
    if (schemaHistory.hasEvolvedStructFields(snapshotId)) {
      throw new ShovelerException(
          "Table "
              + name
              + " has a struct whose fields were renamed or replaced,"
              + " which Shoveler's scan does not support. Query it with DuckDB's ducklake extension.");
    }
  }

  public LakeTableSchema getCurrentSchema() {
    return schemaHistory.getSchemaAt(LATEST_SNAPSHOT);
  }

  /**
   * Returns the inlined data table that receives new rows, or empty if none has the current schema.
   */
  public Optional<InlinedDataTable> findCurrentInlinedTable() {
    return Optional.ofNullable(Iterables.getLast(inlinedTables, null))
        .filter(newestTable -> newestTable.getSchema().equals(getCurrentSchema()));
  }

  /** Returns a unique path for a new file, relative to the table's directory. */
  public String generateFilePath(String partitionDirectory, String suffix) {
    return partitionDirectory + getFileNamePrefix() + UUID.randomUUID() + suffix;
  }

  /**
   * Returns the name prefix of the files that Shoveler writes for this table. It derives from the
   * table's UUID, so it differs for another lake in the same directory.
   */
  public String getFileNamePrefix() {
    return "ducklake-" + HexFormat.of().toHexDigits(uuid.getLeastSignificantBits()) + "-";
  }

  private static LakeTableEntry readEntry(DuckLakeCatalog catalog, ResultSet row)
      throws SQLException {
    String schemaDirectory =
        DataPaths.resolveLocation(catalog.getDataPath(), row.getString(5), row.getBoolean(6));
    return new LakeTableEntry(
        row.getLong(1),
        row.getObject(2, UUID.class),
        new TableName(row.getString(3), row.getString(4)),
        DataPaths.resolveLocation(schemaDirectory, row.getString(7), row.getBoolean(8)));
  }
}
