package io.shoveler.ducklake.write;

import static java.util.Objects.requireNonNull;

import io.shoveler.core.RowId;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.catalog.DataFile;
import io.shoveler.ducklake.catalog.FileMetadataWriter;
import io.shoveler.ducklake.catalog.InlinedDataTable;
import io.shoveler.ducklake.catalog.InlinedDeleteTable;
import io.shoveler.ducklake.catalog.LakeTable;
import io.shoveler.ducklake.catalog.MaintenanceBacklog;
import io.shoveler.ducklake.catalog.PositionDeletes;
import io.shoveler.ducklake.catalog.SnapshotCommit;
import io.shoveler.ducklake.catalog.UncommittedFile;
import io.shoveler.ducklake.parquet.DeleteFileReader;
import io.shoveler.ducklake.parquet.DuckDbSession;
import io.shoveler.ducklake.parquet.ParquetWriter;
import io.shoveler.ducklake.types.LakeTableSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Collects a transaction's changes to one table's data files and inlined data, and adds them to a
 * commit.
 */
final class TableStorageChanges {
  // If a transaction empties a file that has inlined deletes by deleting at most this many rows,
  // maintenance ends the file instead.
  private static final int MAX_DEFERRED_DELETE_COUNT = 10_000;

  private final LakeContext lake;
  private final PostgresConnection database;
  private final CachedTableState state;
  private final Map<InlinedDataTable, LongStream.Builder> deletedInlinedRowIds =
      new LinkedHashMap<>();
  private final Map<LiveDataFile, RoaringBitmap> deletedRowsByFile = new LinkedHashMap<>();
  private final Map<LiveDataFile, UncommittedFile> newFiles = new LinkedHashMap<>();
  private final Map<LiveDataFile, Integer> fileIdOffsets = new HashMap<>();
  private MaintenanceBacklog backlogDelta = new MaintenanceBacklog(0, 0, 0, 0);
  private InlinedBatchCache.@Nullable InlinedRowBatch inlinedBatch;
  private boolean layoutChanged;

  TableStorageChanges(LakeContext lake, PostgresConnection database, CachedTableState state) {
    this.lake = lake;
    this.database = database;
    this.state = state;
  }

  boolean isEmpty() {
    return deletedInlinedRowIds.isEmpty()
        && deletedRowsByFile.isEmpty()
        && newFiles.isEmpty()
        && backlogDelta.inlinedRowCount() == 0;
  }

  boolean hasNewFiles() {
    return !newFiles.isEmpty();
  }

  void deleteInlinedRow(RowLocation.InlinedRow row) {
    deletedInlinedRowIds
        .computeIfAbsent(row.table(), _ -> LongStream.builder())
        .add(row.lakeRowId());
  }

  void deleteFileRow(LiveDataFile file, int rowNumber) {
    file.getRecentlyDeletedRows().add(rowNumber);
    deletedRowsByFile.computeIfAbsent(file, _ -> new RoaringBitmap()).add(rowNumber);
  }

  void deleteFileRows(LiveDataFile file, RoaringBitmap rows) {
    if (!rows.isEmpty()) {
      file.getRecentlyDeletedRows().or(rows);
      deletedRowsByFile.computeIfAbsent(file, _ -> new RoaringBitmap()).or(rows);
    }
  }

  void writeFiles(LakeTableSchema schema, List<@Nullable Object[]> rows, long sizeBytes) {
    database.keepAlive();
    // Computing the bounds visits every value, so it runs concurrently with the file writes.
    CompletableFuture<Void> boundsFuture =
        CompletableFuture.runAsync(() -> state.getStats().updateBounds(schema, rows));
    try {
      for (SortedFileWriter.WrittenDataFile writtenFile :
          SortedFileWriter.writeFiles(
              lake, state.getTable(), schema, schema.columns(), rows, sizeBytes)) {
        long rowIdStart = state.getStats().allocateRowIds(writtenFile.rows().size());
        LiveDataFile file =
            new LiveDataFile(
                writtenFile
                    .file()
                    .toDataFile(
                        state.getTable(), schema, writtenFile.partitionValues(), rowIdStart));
        state.getLiveFiles().add(file);
        newFiles.put(file, writtenFile.file());
      }
    } finally {
      boundsFuture.join();
    }
  }

  void inlineRows(
      SnapshotCommit commit,
      InlinedDataTable table,
      Map<RowId, RowLocation.PendingRow> pendingRows,
      long sizeBytes) {
    List<@Nullable Object[]> rows =
        pendingRows.values().stream().map(RowLocation.PendingRow::values).toList();
    state.getStats().updateBounds(table.getSchema(), rows);
    long lakeRowId = state.getStats().allocateRowIds(rows.size());
    table.insertRows(commit, lakeRowId, rows);
    inlinedBatch = new InlinedBatchCache.InlinedRowBatch(lakeRowId, rows, sizeBytes);
    for (Map.Entry<RowId, RowLocation.PendingRow> row : pendingRows.entrySet()) {
      state
          .getInlinedRowIndex()
          .put(
              row.getKey(),
              new RowLocation.InlinedRow(table, lakeRowId++, row.getValue().position()));
    }
    commit.declareChange("inlined_insert", state.getTable().id());
    backlogDelta = backlogDelta.plus(new MaintenanceBacklog(rows.size(), sizeBytes, 0, 0));
  }

  /** Adds the deletes, new files, statistics and table version update to {@code commit}. */
  void addToCommit(SnapshotCommit commit, LakeTableSchema schema, boolean schemaChanged) {
    long tableId = state.getTable().id();
    rewriteNewFilesWithDeletes(schema);
    if (!deletedInlinedRowIds.isEmpty() || !deletedRowsByFile.isEmpty()) {
      commit.declareMovedRows(tableId);
    }
    deletedInlinedRowIds.forEach(
        (table, lakeRowIds) -> table.endRows(commit, lakeRowIds.build().toArray()));
    FileMetadataWriter metadataWriter = new FileMetadataWriter(commit, state.getTable());
    writeDeletes(commit, metadataWriter);
    newFiles.forEach((liveFile, file) -> {
      commit.declareChange("inserted_into_table", tableId);
      fileIdOffsets.put(
          liveFile,
          metadataWriter.addDataFile(
              file,
              liveFile.getDataFile().partitionId(),
              liveFile.getDataFile().partitionValues(),
              liveFile.getDataFile().rowIdStart(),
              null));
    });
    backlogDelta = backlogDelta.plus(new MaintenanceBacklog(0, 0, 0, newFiles.size()));
    state.getStats().writeChanges(commit);
    state
        .getVersion()
        .recordCommit(commit, backlogDelta, schemaChanged || layoutChanged || hasNewFiles());
  }

  void applyCommit(SnapshotCommit.AllocatedSnapshot allocatedSnapshot) {
    fileIdOffsets.forEach((liveFile, offset) ->
        liveFile.setDataFile(
            liveFile
                .getDataFile()
                .withCommittedId(
                    allocatedSnapshot.firstFileId() + offset, allocatedSnapshot.snapshotId())));
    if (inlinedBatch != null) {
      lake.inlinedBatchCache().putBatch(state.getTable(), allocatedSnapshot, inlinedBatch);
    }
    state.applyCommit(allocatedSnapshot, backlogDelta);
  }

  /** Deletes the new files of a transaction that is known not to have committed. */
  void discardNewFiles() {
    List.copyOf(newFiles.keySet()).forEach(this::discardFile);
  }

  private void discardFile(LiveDataFile file) {
    newFiles.remove(file);
    state.getLiveFiles().remove(file);
    lake.indexCache().invalidateFile(file.getDataFile());
    lake.store().deleteFile(file.getDataFile().location());
  }

  /**
   * Rewrites new files whose rows this transaction also deleted, so that no row begins and ends in
   * the same snapshot.
   */
  private void rewriteNewFilesWithDeletes(LakeTableSchema schema) {
    for (LiveDataFile file : List.copyOf(newFiles.keySet())) {
      RoaringBitmap deletedRows = deletedRowsByFile.remove(file);
      if (deletedRows != null) {
        List<@Nullable Object[]> remainingRows = new ArrayList<>();
        new LocatedRowReader(lake, database, schema, remainingRows::add)
            .readFileRows(
                file.getDataFile(),
                RoaringBitmap.flip(deletedRows, 0L, file.getDataFile().recordCount()));
        discardFile(file);
        state.getStats().subtractRows(remainingRows.size());
        if (!remainingRows.isEmpty()) {
          writeFiles(
              schema,
              remainingRows,
              remainingRows.stream().mapToLong(SortedFileWriter::estimateSizeBytes).sum());
        }
      }
    }
  }

  private void writeDeletes(SnapshotCommit commit, FileMetadataWriter metadataWriter) {
    InlinedDeleteTable inlinedDeleteTable =
        new InlinedDeleteTable(lake.catalog(), state.getTable().id());
    List<LiveDataFile> fullyDeletedFiles =
        deletedRowsByFile.keySet().stream().filter(file -> file.isFullyDeleted(lake)).toList();
    if (!fullyDeletedFiles.isEmpty()) {
      endFiles(commit, metadataWriter, inlinedDeleteTable, fullyDeletedFiles);
    }
    Map<Long, RoaringBitmap> rowsByFileId = new LinkedHashMap<>();
    deletedRowsByFile.forEach((file, rows) -> rowsByFileId.put(file.getDataFile().id(), rows));
    if (!rowsByFileId.isEmpty()) {
      inlinedDeleteTable.insertDeletes(commit, rowsByFileId);
      backlogDelta =
          backlogDelta.plus(
              new MaintenanceBacklog(
                  0,
                  0,
                  rowsByFileId.values().stream().mapToLong(RoaringBitmap::getLongCardinality).sum(),
                  0));
    }
  }

  private void endFiles(
      SnapshotCommit commit,
      FileMetadataWriter metadataWriter,
      InlinedDeleteTable inlinedDeleteTable,
      List<LiveDataFile> fullyDeletedFiles) {
    Map<Long, PositionDeletes> inlinedDeletesByFileId =
        inlinedDeleteTable.readUpTo(
            database,
            LakeTable.LATEST_SNAPSHOT,
            fullyDeletedFiles.stream().map(LiveDataFile::getDataFile).toList());
    List<DataFile> endedFiles = new ArrayList<>();
    for (LiveDataFile liveFile : fullyDeletedFiles) {
      DataFile file = liveFile.getDataFile();
      PositionDeletes deletesToFlush = inlinedDeletesByFileId.get(file.id());
      if (deletesToFlush != null) {
        if (requireNonNull(deletedRowsByFile.get(liveFile)).getCardinality()
            <= MAX_DEFERRED_DELETE_COUNT) {
          continue;
        }
        try (DuckDbSession session = lake.openSession()) {
          metadataWriter.replaceDeleteFile(
              file,
              new ParquetWriter(session, state.getTable())
                  .writeDeleteFile(
                      file.location(),
                      DeleteFileReader.readDeletes(session, file, deletesToFlush)));
        }
        backlogDelta = backlogDelta.plus(new MaintenanceBacklog(0, 0, -deletesToFlush.size(), 0));
      }
      endedFiles.add(file);
      deletedRowsByFile.remove(liveFile);
      state.getLiveFiles().remove(liveFile);
      lake.indexCache().invalidateFile(file);
    }
    if (!endedFiles.isEmpty()) {
      inlinedDeleteTable.removeForFiles(commit, endedFiles);
      metadataWriter.endFiles(endedFiles, null);
      layoutChanged = true;
    }
  }
}
