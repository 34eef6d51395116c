package io.shoveler.ducklake.catalog;

import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.types.LakeColumn;
import io.shoveler.ducklake.types.LakeTableSchema;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A Parquet data file of a lake table.
 *
 * @param rowIdStart the DuckLake row id of the first row, or null if the file stores a row id in
 *     each row
 * @param rowIdBounds the bounds of {@code _row_id}
 * @param positionBounds the bounds of {@code _position}
 */
public record DataFile(
    long id,
    String location,
    long beginSnapshot,
    int recordCount,
    long sizeBytes,
    @Nullable Long rowIdStart,
    @Nullable Long partitionId,
    List<@Nullable String> partitionValues,
    ByteRange rowIdBounds,
    ByteRange positionBounds,
    @Nullable DeleteFile deleteFile) {

  /** The id of a file that is not committed yet. */
  public static final long UNCOMMITTED_ID = -1;

  /**
   * The position delete file of one data file.
   *
   * @param beginSnapshot the snapshot id that applies to entries without their own snapshot id
   */
  public record DeleteFile(long id, String location, long beginSnapshot, int recordCount) {}

  /** Returns the data files that are live at {@code snapshotId}, oldest first. */
  public static List<DataFile> listAtSnapshot(
      DuckLakeCatalog catalog, PostgresConnection database, LakeTable table, long snapshotId) {
    return listAtSnapshot(catalog, database, table, snapshotId, null);
  }

  /**
   * Returns the selected data files that are live at {@code snapshotId}, oldest first.
   *
   * @param fileIds the ids of the requested files, or null for all files
   */
  public static List<DataFile> listAtSnapshot(
      DuckLakeCatalog catalog,
      PostgresConnection database,
      LakeTable table,
      long snapshotId,
      long @Nullable [] fileIds) {
    LakeTableSchema schema = table.schemaHistory().getSchemaAt(snapshotId);
    return database.queryRows(
        catalog.qualifySql(
            """
            SELECT f.data_file_id, f.path, f.path_is_relative, f.begin_snapshot, f.record_count,
              f.file_size_bytes, f.row_id_start, f.partition_id,
              ARRAY(SELECT partition_value::text FROM lake.ducklake_file_partition_value
                WHERE data_file_id = f.data_file_id ORDER BY partition_key_index),
              i.min_value, i.max_value, p.min_value, p.max_value, f.mapping_id IS NOT NULL,
              d.format, d.delete_file_id, d.path, d.path_is_relative, d.begin_snapshot, d.delete_count
            FROM (SELECT ?::int8, ?::int8[]) at (snapshot, among) CROSS JOIN lake.ducklake_data_file f
            LEFT JOIN lake.ducklake_file_column_stats i ON i.data_file_id = f.data_file_id AND i.column_id = ?
            LEFT JOIN lake.ducklake_file_column_stats p ON p.data_file_id = f.data_file_id AND p.column_id = ?
            LEFT JOIN lake.ducklake_delete_file d ON d.data_file_id = f.data_file_id
              AND d.begin_snapshot <= snapshot AND (d.end_snapshot IS NULL OR d.end_snapshot > snapshot)
            WHERE f.table_id = ?
              AND f.begin_snapshot <= snapshot AND (f.end_snapshot IS NULL OR f.end_snapshot > snapshot)
              AND (among IS NULL OR f.data_file_id = ANY(among))
            ORDER BY 1\
            """),
        row -> fromResultSet(table, row),
        snapshotId,
        fileIds,
        findColumnId(schema, LakeColumn.ROW_ID),
        findColumnId(schema, LakeColumn.POSITION),
        table.id());
  }

  public static long[] collectIds(List<DataFile> files) {
    return files.stream().mapToLong(DataFile::id).toArray();
  }

  /** Returns the number of entries in the delete file, or 0 if there is none. */
  public int getDeletedRowCount() {
    return deleteFile == null ? 0 : deleteFile.recordCount;
  }

  /** Returns a copy with the file id and begin snapshot that its commit assigned. */
  public DataFile withCommittedId(long fileId, long snapshotId) {
    return new DataFile(
        fileId,
        location,
        snapshotId,
        recordCount,
        sizeBytes,
        rowIdStart,
        partitionId,
        partitionValues,
        rowIdBounds,
        positionBounds,
        deleteFile);
  }

  private static long findColumnId(LakeTableSchema schema, String name) {
    return schema.indexOfColumn(name) < 0 ? -1 : schema.getColumn(name).id();
  }

  private static DataFile fromResultSet(LakeTable table, ResultSet row) throws SQLException {
    DuckLakeFormat.checkFileReadable(table.name(), row.getBoolean(14), row.getString(15));
    DeleteFile deleteFile =
        row.getObject(16) == null
            ? null
            : new DeleteFile(
                row.getLong(16),
                DataPaths.resolveLocation(table.directory(), row.getString(17), row.getBoolean(18)),
                row.getLong(19),
                row.getInt(20));
    return new DataFile(
        row.getLong(1),
        DataPaths.resolveLocation(table.directory(), row.getString(2), row.getBoolean(3)),
        row.getLong(4),
        row.getInt(5),
        row.getLong(6),
        row.getObject(7, Long.class),
        row.getObject(8, Long.class),
        Arrays.asList((String[]) row.getArray(9).getArray()),
        ByteRange.fromHex(row.getString(10), row.getString(11)),
        ByteRange.fromHex(row.getString(12), row.getString(13)),
        deleteFile);
  }
}
