package io.shoveler.ducklake.catalog;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Longs;
import io.shoveler.core.ColumnType;
import io.shoveler.core.db.ColumnArrays;
import io.shoveler.core.db.StatementBatch;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes the catalog rows for one table's data files and delete files. A commit uses the same few
 * statements for any number of files, because the JDBC driver caches each distinct statement and
 * limits the parameter count.
 */
public final class FileMetadataWriter {
  // Must follow a WITH clause whose "files" query returns the removed catalog rows.
  private static final String SCHEDULE_DELETION_SQL =
      """
      INSERT INTO lake.ducklake_files_scheduled_for_deletion (data_file_id, path, path_is_relative, schedule_start)
      SELECT id, CASE WHEN relative THEN ? || path ELSE path END, relative AND ?, clock_timestamp()
      FROM files f (id, path, relative)\
      """;

  private record DataFileEntry(
      long fileIdOffset,
      UncommittedFile file,
      @Nullable Long partitionId,
      List<@Nullable String> partitionValues,
      @Nullable Long rowIdStart,
      @Nullable Long beginSnapshot,
      @Nullable Long partialMax) {}

  /**
   * A delete file to register.
   *
   * @param dataFileIdOrOffset the id of its data file, or the file id offset if this commit adds
   *     that data file
   */
  private record DeleteFileEntry(
      long fileIdOffset,
      UncommittedFile file,
      UncommittedFile.SnapshotIdRange snapshotRange,
      long dataFileIdOrOffset,
      boolean isDataFileNew) {}

  private final SnapshotCommit commit;
  private final LakeTable table;
  private final List<DataFileEntry> dataFiles = new ArrayList<>();
  private final List<DeleteFileEntry> deleteFiles = new ArrayList<>();
  private final List<Long> replacedDeleteFileIds = new ArrayList<>();

  public FileMetadataWriter(SnapshotCommit commit, LakeTable table) {
    this.commit = commit;
    this.table = table;
  }

  /**
   * Adds a data file, and returns the offset of its id from the commit's first file id.
   *
   * @param partitionId null for the table's current partition spec, if the file has partition
   *     values
   * @param beginSnapshot applies to rows without their own snapshot id; null for the commit's
   *     snapshot
   */
  public int addDataFile(
      UncommittedFile file,
      @Nullable Long partitionId,
      List<@Nullable String> partitionValues,
      @Nullable Long rowIdStart,
      @Nullable Long beginSnapshot) {
    if (dataFiles.isEmpty()) {
      commit.addStep(batch -> {
        insertDataFiles(batch);
        insertStats(batch);
        insertPartitionValues(batch);
      });
    }
    int fileIdOffset = commit.reserveFileId();
    UncommittedFile.SnapshotIdRange snapshotRange = file.snapshotRange();
    dataFiles.add(
        new DataFileEntry(
            fileIdOffset,
            file,
            partitionId,
            partitionValues,
            rowIdStart,
            snapshotRange == null ? beginSnapshot : (Long) snapshotRange.first(),
            snapshotRange == null ? null : snapshotRange.last()));
    return fileIdOffset;
  }

  /** Adds the delete file of a data file that this commit adds. */
  public void addDeleteFileForNewFile(int dataFileOffset, UncommittedFile deleteFile) {
    addDeleteFile(deleteFile, dataFileOffset, true);
  }

  /** Sets the delete file of {@code file}, replacing the existing one, if any. */
  public void replaceDeleteFile(DataFile file, UncommittedFile deleteFile) {
    if (file.deleteFile() != null) {
      replacedDeleteFileIds.add(file.deleteFile().id());
    }
    addDeleteFile(deleteFile, file.id(), false);
  }

  /**
   * Sets {@code end_snapshot} on data files and their delete files, which stay visible to older
   * snapshots. The files must have no inlined deletes, or DuckDB's change feed returns incorrect
   * results.
   *
   * @param snapshotId the end snapshot id, or null for the commit's snapshot
   */
  public void endFiles(List<DataFile> files, @Nullable Long snapshotId) {
    for (String fileType : List.of("data", "delete")) {
      commit.addStatement(
          "UPDATE lake.ducklake_%s_file SET end_snapshot = coalesce(?::int8, %s) WHERE data_file_id = ANY(?) AND end_snapshot IS NULL"
              .formatted(fileType, SnapshotCommit.SNAPSHOT_ID_SQL),
          snapshotId,
          DataFile.collectIds(files));
    }
  }

  /**
   * Removes files from all snapshots. The commit's new files must contain their complete history.
   */
  public void removeFiles(List<DataFile> files) {
    commit.addStep(batch ->
        removeFiles(commit.getCatalog(), batch, table.directory(), DataFile.collectIds(files)));
  }

  /**
   * Removes files in a table's {@code directory} from the catalog, and schedules them for deletion.
   */
  public static void removeFiles(
      DuckLakeCatalog catalog, StatementBatch batch, String directory, long[] fileIds) {
    scheduleForDeletion(
        catalog,
        batch,
        directory,
        """
        WITH removed (id) AS (SELECT unnest(?::int8[])),
          stats AS (DELETE FROM lake.ducklake_file_column_stats USING removed WHERE data_file_id = id),
          partitions AS (DELETE FROM lake.ducklake_file_partition_value USING removed WHERE data_file_id = id),
          data AS (DELETE FROM lake.ducklake_data_file USING removed WHERE data_file_id = id
            RETURNING data_file_id, path, path_is_relative),
          deletes AS (DELETE FROM lake.ducklake_delete_file USING removed WHERE data_file_id = id
            RETURNING delete_file_id, path, path_is_relative),
          files AS (TABLE data UNION ALL TABLE deletes)
        """,
        fileIds);
  }

  private static void scheduleForDeletion(
      DuckLakeCatalog catalog,
      StatementBatch batch,
      String directory,
      String removalSql,
      long[] ids) {
    boolean isUnderDataPath = directory.startsWith(catalog.getDataPath());
    batch.add(
        catalog.qualifySql(removalSql + SCHEDULE_DELETION_SQL),
        ids,
        isUnderDataPath ? directory.substring(catalog.getDataPath().length()) : directory,
        isUnderDataPath);
  }

  private void addDeleteFile(UncommittedFile file, long dataFileIdOrOffset, boolean isDataFileNew) {
    if (deleteFiles.isEmpty()) {
      commit.addStep(this::writeDeleteFiles);
    }
    deleteFiles.add(
        new DeleteFileEntry(
            commit.reserveFileId(),
            file,
            requireNonNull(file.snapshotRange()),
            dataFileIdOrOffset,
            isDataFileNew));
  }

  private void insertDataFiles(StatementBatch batch) {
    batch.add(
        commit
            .getCatalog()
            .qualifySql(
                """
                INSERT INTO lake.ducklake_data_file (data_file_id, table_id, begin_snapshot, partition_id, path,
                  path_is_relative, file_format, record_count, file_size_bytes, footer_size, row_id_start, partial_max)
                SELECT %s + id_offset, id, coalesce(since, %s),
                  coalesce(partitioning, (SELECT max(partition_id) FROM lake.ducklake_partition_info WHERE table_id = id AND partitioned)),
                  path, true, 'parquet', rows, bytes, footer, first_row, partial_max
                FROM (SELECT ?::int8) t (id),
                  unnest(?::int8[], ?::int8[], ?::int8[], ?::bool[], ?::text[], ?::int8[], ?::int8[], ?::int8[], ?::int8[], ?::int8[])
                    f (id_offset, since, partitioning, partitioned, path, rows, bytes, footer, first_row, partial_max)\
                """
                    .formatted(SnapshotCommit.FIRST_FILE_ID_SQL, SnapshotCommit.SNAPSHOT_ID_SQL)),
        table.id(),
        toInt64Array(dataFiles, DataFileEntry::fileIdOffset),
        toInt64Array(dataFiles, DataFileEntry::beginSnapshot),
        toInt64Array(dataFiles, DataFileEntry::partitionId),
        ColumnArrays.of(ColumnType.BOOLEAN, dataFiles, entry -> !entry.partitionValues.isEmpty()),
        ColumnArrays.of(ColumnType.TEXT, dataFiles, entry -> entry.file.path()),
        toInt64Array(dataFiles, entry -> (long) entry.file.recordCount()),
        toInt64Array(dataFiles, entry -> entry.file.sizeBytes()),
        toInt64Array(dataFiles, entry -> entry.file.footerBytes()),
        toInt64Array(dataFiles, DataFileEntry::rowIdStart),
        toInt64Array(dataFiles, DataFileEntry::partialMax));
  }

  private void insertStats(StatementBatch batch) {
    List<UncommittedFile.FileColumnStats> stats =
        dataFiles.stream().flatMap(entry -> entry.file.columnStats().stream()).toList();
    batch.add(
        commit
            .getCatalog()
            .qualifySql(
                """
                INSERT INTO lake.ducklake_file_column_stats (table_id, data_file_id, column_id, column_size_bytes,
                  value_count, null_count, min_value, max_value, contains_nan)
                SELECT ?, %s + unnest(?::int8[]), unnest(?::int8[]), unnest(?::int8[]),
                  unnest(?::int8[]), unnest(?::int8[]), unnest(?::text[]), unnest(?::text[]), unnest(?::bool[])\
                """
                    .formatted(SnapshotCommit.FIRST_FILE_ID_SQL)),
        table.id(),
        repeatFileIdOffsets(entry -> entry.file.columnStats()),
        toInt64Array(stats, UncommittedFile.FileColumnStats::columnId),
        toInt64Array(stats, UncommittedFile.FileColumnStats::sizeBytes),
        toInt64Array(stats, UncommittedFile.FileColumnStats::valueCount),
        toInt64Array(stats, UncommittedFile.FileColumnStats::nullCount),
        ColumnArrays.of(ColumnType.TEXT, stats, UncommittedFile.FileColumnStats::min),
        ColumnArrays.of(ColumnType.TEXT, stats, UncommittedFile.FileColumnStats::max),
        ColumnArrays.of(ColumnType.BOOLEAN, stats, UncommittedFile.FileColumnStats::hasNan));
    batch.add(
        commit
            .getCatalog()
            .qualifySql(
                "UPDATE lake.ducklake_table_stats SET file_size_bytes = file_size_bytes + ? WHERE table_id = ?"),
        dataFiles.stream().mapToLong(entry -> entry.file.sizeBytes()).sum(),
        table.id());
  }

  private void insertPartitionValues(StatementBatch batch) {
    List<@Nullable String> values = new ArrayList<>();
    dataFiles.forEach(entry -> values.addAll(entry.partitionValues));
    if (!values.isEmpty()) {
      batch.add(
          commit
              .getCatalog()
              .qualifySql(
                  """
                  INSERT INTO lake.ducklake_file_partition_value (table_id, data_file_id, partition_key_index, partition_value)
                  SELECT ?, %s + unnest(?::int8[]), unnest(?::int4[]), unnest(?::text[])\
                  """
                      .formatted(SnapshotCommit.FIRST_FILE_ID_SQL)),
          table.id(),
          repeatFileIdOffsets(DataFileEntry::partitionValues),
          dataFiles.stream()
              .flatMapToInt(entry -> IntStream.range(0, entry.partitionValues.size()))
              .toArray(),
          values.toArray(String[]::new));
    }
  }

  private void writeDeleteFiles(StatementBatch batch) {
    scheduleForDeletion(
        commit.getCatalog(),
        batch,
        table.directory(),
        """
        WITH files AS (DELETE FROM lake.ducklake_delete_file WHERE delete_file_id = ANY(?)
          RETURNING delete_file_id, path, path_is_relative)
        """,
        Longs.toArray(replacedDeleteFileIds));
    batch.add(
        commit
            .getCatalog()
            .qualifySql(
                """
                INSERT INTO lake.ducklake_delete_file (delete_file_id, table_id, data_file_id, begin_snapshot, partial_max,
                  path, path_is_relative, format, delete_count, file_size_bytes, footer_size)
                SELECT %1$s + id_offset, ?, owner + CASE WHEN is_new THEN %1$s ELSE 0 END, since, partial_max,
                  path, true, 'parquet', rows, bytes, footer
                FROM unnest(?::int8[], ?::int8[], ?::bool[], ?::int8[], ?::int8[], ?::text[], ?::int8[], ?::int8[], ?::int8[])
                  f (id_offset, owner, is_new, since, partial_max, path, rows, bytes, footer)\
                """
                    .formatted(SnapshotCommit.FIRST_FILE_ID_SQL)),
        table.id(),
        toInt64Array(deleteFiles, DeleteFileEntry::fileIdOffset),
        toInt64Array(deleteFiles, DeleteFileEntry::dataFileIdOrOffset),
        ColumnArrays.of(ColumnType.BOOLEAN, deleteFiles, DeleteFileEntry::isDataFileNew),
        toInt64Array(deleteFiles, entry -> entry.snapshotRange.first()),
        toInt64Array(deleteFiles, entry -> entry.snapshotRange.last()),
        ColumnArrays.of(ColumnType.TEXT, deleteFiles, entry -> entry.file.path()),
        toInt64Array(deleteFiles, entry -> (long) entry.file.recordCount()),
        toInt64Array(deleteFiles, entry -> entry.file.sizeBytes()),
        toInt64Array(deleteFiles, entry -> entry.file.footerBytes()));
  }

  /** Returns the file id offset of each data file, repeated once per item of that file. */
  private long[] repeatFileIdOffsets(Function<DataFileEntry, List<?>> itemExtractor) {
    return dataFiles.stream()
        .flatMapToLong(entry ->
            LongStream.generate(entry::fileIdOffset).limit(itemExtractor.apply(entry).size()))
        .toArray();
  }

  private static <R> Object[] toInt64Array(
      List<R> rows, Function<R, @Nullable Object> valueExtractor) {
    return ColumnArrays.of(ColumnType.INT64, rows, valueExtractor);
  }
}
