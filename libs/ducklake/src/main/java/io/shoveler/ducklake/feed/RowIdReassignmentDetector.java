package io.shoveler.ducklake.feed;

import static java.util.stream.Collectors.joining;

import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.catalog.ByteRange;
import io.shoveler.ducklake.catalog.DataFile;
import io.shoveler.ducklake.catalog.DataPaths;
import io.shoveler.ducklake.catalog.DuckLakeCatalog;
import io.shoveler.ducklake.catalog.LakeTable;
import io.shoveler.ducklake.parquet.DuckDbSession;
import io.shoveler.ducklake.parquet.FileScanQueries;
import io.shoveler.ducklake.types.LakeColumn;
import io.shoveler.ducklake.write.LakeContext;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.roaringbitmap.RoaringBitmap;

/**
 * Detects a DuckDB merge that changed row ids. The merge numbers its output sequentially if the
 * catalog shows the source files as adjacent, even if those files store explicit row ids. The rows
 * then have different ids in all snapshots.
 *
 * @param sourceFiles the merged files; empty once they have been cleaned up
 * @param outputFiles the files that now contain their rows, and possibly other files
 */
record RowIdReassignmentDetector(
    List<LakeColumn> columns, List<DataFile> sourceFiles, List<DataFile> outputFiles) {
  /**
   * Finds the files of a DuckDB merge, which schedules its source files for deletion at the time of
   * {@code mergeSnapshot}.
   */
  static RowIdReassignmentDetector forMerge(
      DuckLakeCatalog catalog,
      PostgresConnection database,
      LakeTable table,
      LakeSnapshot previousSnapshot,
      LakeSnapshot mergeSnapshot) {
    ByteRange unboundedRange = new ByteRange(new byte[0], new byte[0]);
    List<DataFile> sourceFiles =
        database
            .queryRows(
                catalog.qualifySql(
                    """
                    SELECT path, path_is_relative FROM lake.ducklake_files_scheduled_for_deletion
                    WHERE schedule_start = (SELECT snapshot_time FROM lake.ducklake_snapshot WHERE snapshot_id = ?)\
                    """),
                row ->
                    DataPaths.resolveLocation(
                        catalog.getDataPath(), row.getString(1), row.getBoolean(2)),
                mergeSnapshot.id())
            .stream()
            .filter(location -> location.startsWith(table.directory()))
            .map(location ->
                new DataFile(
                    DataFile.UNCOMMITTED_ID,
                    location,
                    0,
                    0,
                    0,
                    null,
                    null,
                    List.of(),
                    unboundedRange,
                    unboundedRange,
                    null))
            .toList();
    List<DataFile> outputFiles =
        DataFile.listAtSnapshot(catalog, database, table, mergeSnapshot.id()).stream()
            .filter(file -> file.id() >= previousSnapshot.nextFileId())
            .toList();
    return new RowIdReassignmentDetector(
        table.schemaHistory().getSchemaAt(mergeSnapshot.id()).columns(), sourceFiles, outputFiles);
  }

  /** Returns whether the merge may have changed the id of any row. */
  boolean reassignsRowIds(LakeContext lake) {
    if (sourceFiles.isEmpty() || outputFiles.isEmpty()) {
      return outputFiles.stream().anyMatch(file -> file.rowIdStart() != null);
    }
    AtomicBoolean mismatchFound = new AtomicBoolean();
    try (DuckDbSession session = lake.openSession()) {
      session.queryRows(
          "(%s) EXCEPT (%s) LIMIT 1"
              .formatted(
                  buildRowHashSql(session, sourceFiles), buildRowHashSql(session, outputFiles)),
          _ -> mismatchFound.set(true));
    }
    return mismatchFound.get();
  }

  /**
   * Returns a query for each row's id and hash. For a source file, it selects only the rows that
   * store an explicit id.
   */
  private String buildRowHashSql(DuckDbSession session, List<DataFile> files) {
    return "SELECT %1$s, hash(%2$s) FROM (%3$s) WHERE %1$s IS NOT NULL"
        .formatted(
            LakeColumn.LAKE_ROW_ID.getAlias(),
            columns.stream().map(LakeColumn::getAlias).collect(joining(", ")),
            FileScanQueries.buildScanQuery(session, files, columns, _ -> new RoaringBitmap()));
  }
}
