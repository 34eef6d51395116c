package io.shoveler.ducklake;

import io.shoveler.core.Sql;
import io.shoveler.core.TableName;
import io.shoveler.core.db.PostgresConnection;
import java.util.List;

/**
 * Current storage statistics of one managed table.
 *
 * @param inlinedRowCount the number of row versions in the catalog, including deleted versions
 * @param inlinedDeleteCount the number of deletes of Parquet rows that are still in the catalog
 * @param newFileCount the number of data files that compaction has not yet evaluated
 */
public record LakeTableStatus(
    TableName name,
    long inlinedRowCount,
    long inlinedDeleteCount,
    long fileCount,
    long fileBytes,
    long oldestInlinedMillis,
    long newFileCount) {
  /**
   * Returns the status of all managed tables, ordered by name, or an empty list if the sink has not
   * opened the lake yet.
   */
  public static List<LakeTableStatus> readAll(PostgresConnection database, String metadataSchema) {
    String schemaPrefix = Sql.quoteIdentifier(metadataSchema) + ".";
    if (!database.hasRows(
        "SELECT WHERE to_regclass(?) IS NOT NULL", schemaPrefix + "shoveler_table")) {
      return List.of();
    }
    return database.queryRows(
        """
        SELECT schema_name, table_name, inlined_rows, inlined_deletes, files, bytes,
          (extract(epoch FROM now() - least(rows_since, deletes_since)) * 1000)::int8, new_files
        FROM lake.shoveler_table
        JOIN lake.ducklake_table t USING (table_id) JOIN lake.ducklake_schema s USING (schema_id),
        LATERAL (SELECT count(*), coalesce(sum(file_size_bytes), 0) FROM lake.ducklake_data_file
          WHERE table_id = t.table_id AND end_snapshot IS NULL) f (files, bytes)
        WHERE t.end_snapshot IS NULL AND s.end_snapshot IS NULL ORDER BY 1, 2\
        """
            .replace("lake.", schemaPrefix),
        row ->
            new LakeTableStatus(
                new TableName(row.getString(1), row.getString(2)),
                row.getLong(3),
                row.getLong(4),
                row.getLong(5),
                row.getLong(6),
                row.getLong(7),
                row.getLong(8)));
  }
}
