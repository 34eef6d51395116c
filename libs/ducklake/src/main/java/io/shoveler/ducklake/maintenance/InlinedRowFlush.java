package io.shoveler.ducklake.maintenance;

import static java.util.Objects.requireNonNull;

import io.shoveler.ducklake.catalog.FileMetadataWriter;
import io.shoveler.ducklake.catalog.InlinedDataTable;
import io.shoveler.ducklake.catalog.LakeTable;
import io.shoveler.ducklake.catalog.MaintenanceBacklog;
import io.shoveler.ducklake.catalog.PositionDeletes;
import io.shoveler.ducklake.catalog.SnapshotCommit;
import io.shoveler.ducklake.catalog.UncommittedFile;
import io.shoveler.ducklake.parquet.DuckDbSession;
import io.shoveler.ducklake.types.LakeColumn;
import io.shoveler.ducklake.write.SortedFileWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Flushes inlined rows to Parquet. Each row keeps its begin and end snapshot ids, so time travel
 * results do not change.
 */
final class InlinedRowFlush {
  private record RowVersionKey(long lakeRowId, long beginSnapshot) {}

  private record FlushedInlinedTable(
      InlinedDataTable inlinedTable,
      List<SortedFileWriter.WrittenDataFile> files,
      List<MaintenanceOutputFile> outputs) {}

  private InlinedRowFlush() {}

  static boolean run(MaintenanceJob job) {
    long snapshotId = job.getTableVersion().latestSnapshotId();
    List<FlushedInlinedTable> flushedTables = new ArrayList<>();
    for (InlinedDataTable inlinedTable : job.getTable().inlinedTables()) {
      List<InlinedDataTable.InlinedRowVersion> versions =
          job.getLakeContext()
              .inlinedBatchCache()
              .takeVersions(job.getDatabase(), job.getTable(), inlinedTable, snapshotId);
      if (!versions.isEmpty()) {
        flushedTables.add(writeDataFiles(job, inlinedTable, versions, snapshotId));
      }
    }
    MaintenanceBacklog backlog = job.getTableVersion().backlog();
    if (flushedTables.isEmpty() && backlog.inlinedRowCount() == 0) {
      return false;
    }
    SnapshotCommit commit = job.beginCommit("inline_flush", List.of());
    Optional<String> currentInlinedTableName =
        LakeTable.findById(job.getLakeContext().catalog(), job.getDatabase(), job.getTable().id())
            .flatMap(LakeTable::findCurrentInlinedTable)
            .map(InlinedDataTable::getName);
    FileMetadataWriter metadataWriter = new FileMetadataWriter(commit, job.getTable());
    long inlinedDeleteCount = 0;
    long fileCount = 0;
    for (FlushedInlinedTable flushedTable : flushedTables) {
      carryOverDeletes(
          flushedTable,
          flushedTable.inlinedTable.removeFlushedVersions(job.getDatabase(), snapshotId));
      for (MaintenanceOutputFile output : flushedTable.outputs) {
        inlinedDeleteCount +=
            output.addToCommit(
                commit,
                metadataWriter,
                job,
                flushedTable.inlinedTable.getSchema().partitionId(),
                snapshotId);
        fileCount++;
      }
      if (!currentInlinedTableName.equals(Optional.of(flushedTable.inlinedTable.getName()))
          && flushedTable.inlinedTable.countVersions(job.getDatabase()) == 0) {
        flushedTable.inlinedTable.retireTable(commit);
      }
    }
    job.finishCommit(
        commit,
        new MaintenanceBacklog(
            -backlog.inlinedRowCount(), -backlog.inlinedBytes(), inlinedDeleteCount, fileCount));
    flushedTables.forEach(
        flushedTable -> job.vacuumTable(flushedTable.inlinedTable.getQualifiedName()));
    return true;
  }

  private static FlushedInlinedTable writeDataFiles(
      MaintenanceJob job,
      InlinedDataTable inlinedTable,
      List<InlinedDataTable.InlinedRowVersion> versions,
      long snapshotId) {
    int columnCount = inlinedTable.getSchema().columns().size();
    List<@Nullable Object[]> rows = new ArrayList<>(versions.size());
    long sizeBytes = 0;
    for (InlinedDataTable.InlinedRowVersion version : versions) {
      @Nullable Object[] row = Arrays.copyOf(version.values(), columnCount + 3);
      row[columnCount] = version.lakeRowId();
      row[columnCount + 1] = version.beginSnapshot();
      row[columnCount + 2] = version.endSnapshot() <= snapshotId ? version.endSnapshot() : null;
      rows.add(row);
      sizeBytes += SortedFileWriter.estimateSizeBytes(version.values());
    }
    List<LakeColumn> columns = new ArrayList<>(inlinedTable.getSchema().columns());
    columns.addAll(List.of(LakeColumn.LAKE_ROW_ID, LakeColumn.SNAPSHOT_ID));
    List<SortedFileWriter.WrittenDataFile> files =
        SortedFileWriter.writeFiles(
            job.getLakeContext(),
            job.getTable(),
            inlinedTable.getSchema(),
            columns,
            rows,
            sizeBytes);
    List<MaintenanceOutputFile> outputs = new ArrayList<>();
    try (DuckDbSession session = job.getLakeContext().openSession()) {
      for (SortedFileWriter.WrittenDataFile writtenFile : files) {
        PositionDeletes deletedRows = new PositionDeletes();
        for (int rowNumber = 0; rowNumber < writtenFile.rows().size(); rowNumber++) {
          if (writtenFile.rows().get(rowNumber)[columnCount + 2] instanceof Long endSnapshot) {
            deletedRows.add(rowNumber, endSnapshot);
          }
        }
        UncommittedFile deleteFile =
            job.writeDeleteFile(
                session, job.getTable().directory() + writtenFile.file().path(), deletedRows);
        outputs.add(
            new MaintenanceOutputFile(
                writtenFile.file(),
                writtenFile.partitionValues(),
                deleteFile,
                new PositionDeletes()));
      }
    }
    return new FlushedInlinedTable(inlinedTable, files, outputs);
  }

  private static void carryOverDeletes(
      FlushedInlinedTable flushedTable,
      List<InlinedDataTable.InlinedRowVersion> concurrentlyDeletedVersions) {
    Map<RowVersionKey, Long> endSnapshots = new HashMap<>();
    concurrentlyDeletedVersions.forEach(version ->
        endSnapshots.put(
            new RowVersionKey(version.lakeRowId(), version.beginSnapshot()),
            version.endSnapshot()));
    int columnCount = flushedTable.inlinedTable.getSchema().columns().size();
    for (int fileIndex = 0;
        fileIndex < flushedTable.files.size() && !endSnapshots.isEmpty();
        fileIndex++) {
      List<@Nullable Object[]> rows = flushedTable.files.get(fileIndex).rows();
      for (int rowNumber = 0; rowNumber < rows.size(); rowNumber++) {
        @Nullable Object[] values = rows.get(rowNumber);
        Long endSnapshot =
            endSnapshots.remove(
                new RowVersionKey(
                    (Long) requireNonNull(values[columnCount]),
                    (Long) requireNonNull(values[columnCount + 1])));
        if (endSnapshot != null) {
          flushedTable.outputs.get(fileIndex).concurrentDeletes().add(rowNumber, endSnapshot);
        }
      }
    }
  }
}
