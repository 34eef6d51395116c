package io.shoveler.ducklake.maintenance;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.catalog.DataFile;
import io.shoveler.ducklake.catalog.FileMetadataWriter;
import io.shoveler.ducklake.catalog.LakeTable;
import io.shoveler.ducklake.catalog.MaintenanceBacklog;
import io.shoveler.ducklake.catalog.PositionDeletes;
import io.shoveler.ducklake.catalog.SnapshotCommit;
import io.shoveler.ducklake.catalog.UncommittedFile;
import io.shoveler.ducklake.parquet.DeleteFileReader;
import io.shoveler.ducklake.parquet.DuckDbSession;
import io.shoveler.ducklake.parquet.FileScanQueries;
import io.shoveler.ducklake.parquet.ParquetWriter;
import io.shoveler.ducklake.types.LakeColumn;
import io.shoveler.ducklake.types.LakeTableSchema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.duckdb.DuckDBReadableVector;
import org.roaringbitmap.RoaringBitmap;

/**
 * Compacts data files into fewer sorted files. A merge keeps every row with its snapshot ids, and
 * removes the source files from all snapshots. A rewrite keeps only live rows, and the source files
 * stay visible to older snapshots.
 */
final class Compaction {
  // Lets a file exceed the target size by this ratio instead of being split into two half-full
  // files.
  private static final double TARGET_SIZE_TOLERANCE = 0.35;

  private final MaintenanceJob job;
  private final List<DataFile> sourceFiles;
  private final boolean isRewrite;
  private final long snapshotId;
  private final LakeTableSchema schema;
  private final List<MaintenanceOutputFile> outputs = new ArrayList<>();
  // outputRowNumbers[sourceRowOffsets[sourceIndex] + rowNumber] is a row's number across all output
  // files.
  private final int[] sourceRowOffsets;
  private final int[] outputRowNumbers;
  private final CompactionIndexBuilder indexBuilder;
  private int rowsPerFile = 1;

  private Compaction(MaintenanceJob job, CompactionPlan plan) {
    this.job = job;
    this.sourceFiles = plan.files();
    Set<LakeTableSchema> schemas =
        sourceFiles.stream()
            .map(file -> job.getTable().schemaHistory().getSchemaAt(file.beginSnapshot()))
            .collect(toSet());
    // A file that spans several snapshots must not span schema versions.
    this.isRewrite =
        plan.shouldDropDeletedRows(job.getLakeContext().settings().compaction())
            || schemas.size() > 1;
    this.snapshotId = isRewrite ? reserveSnapshot(job) : job.getTableVersion().latestSnapshotId();
    this.schema =
        isRewrite
            ? LakeTable.findById(
                    job.getLakeContext().catalog(), job.getDatabase(), job.getTable().id())
                .orElse(job.getTable())
                .schemaHistory()
                .getSchemaAt(snapshotId)
            : schemas.iterator().next();
    this.sourceRowOffsets = new int[sourceFiles.size() + 1];
    for (int i = 0; i < sourceFiles.size(); i++) {
      sourceRowOffsets[i + 1] =
          Math.addExact(sourceRowOffsets[i], sourceFiles.get(i).recordCount());
    }
    this.outputRowNumbers = new int[sourceRowOffsets[sourceFiles.size()]];
    this.indexBuilder =
        new CompactionIndexBuilder(
            job.getLakeContext().indexCache(), sourceFiles, sourceRowOffsets);
  }

  static void run(MaintenanceJob job, CompactionPlan plan) {
    new Compaction(job, plan).run();
  }

  /**
   * Commits the empty snapshot at which a rewrite takes effect, before the rewrite starts. Rows
   * that are deleted during the rewrite then become ordinary deletes of the new files, and the
   * change feed reports each once.
   */
  private static long reserveSnapshot(MaintenanceJob job) {
    try (PostgresConnection database = job.getLakeContext().database().connect()) {
      SnapshotCommit commit = new SnapshotCommit(job.getLakeContext().catalog(), "rewrite_delete");
      commit.declareChange("rewrite_delete", job.getTable().id());
      return commit
          .sendAndCommit(database.newBatch().add("BEGIN ISOLATION LEVEL READ COMMITTED"))
          .orElseThrow()
          .snapshotId();
    }
  }

  private void run() {
    Map<Long, PositionDeletes> inlinedDeletesByFileId =
        job.getInlinedDeleteTable().readUpTo(job.getDatabase(), snapshotId, sourceFiles);
    Map<Long, UncommittedFile> flushedDeleteFiles = new HashMap<>();
    try (DuckDbSession session = job.getLakeContext().openSession()) {
      Map<Long, PositionDeletes> deletesByFileId = new HashMap<>();
      for (DataFile source : sourceFiles) {
        PositionDeletes deletes =
            DeleteFileReader.readDeletes(session, source, inlinedDeletesByFileId.get(source.id()));
        deletesByFileId.put(source.id(), deletes);
        if (isRewrite && inlinedDeletesByFileId.containsKey(source.id())) {
          flushedDeleteFiles.put(
              source.id(),
              new ParquetWriter(session, job.getTable())
                  .writeDeleteFile(source.location(), deletes));
        }
      }
      writeOutputFiles(session, deletesByFileId);
    }
    SnapshotCommit commit =
        job.beginCommit(isRewrite ? "rewrite_delete" : "merge_adjacent", sourceFiles);
    remapDeletes(
        job.getInlinedDeleteTable().removeForFiles(job.getDatabase(), sourceFiles, snapshotId),
        fileIndex -> outputs.get(fileIndex).concurrentDeletes());
    FileMetadataWriter metadataWriter = new FileMetadataWriter(commit, job.getTable());
    outputs.forEach(output ->
        output.addToCommit(
            commit, metadataWriter, job, sourceFiles.getFirst().partitionId(), snapshotId));
    if (isRewrite) {
      sourceFiles.stream()
          .filter(source -> flushedDeleteFiles.containsKey(source.id()))
          .forEach(source ->
              metadataWriter.replaceDeleteFile(
                  source, requireNonNull(flushedDeleteFiles.get(source.id()))));
      metadataWriter.endFiles(sourceFiles, snapshotId);
    } else {
      metadataWriter.removeFiles(sourceFiles);
    }
    job.finishCommit(
        commit,
        new MaintenanceBacklog(
            0,
            0,
            -inlinedDeletesByFileId.values().stream().mapToLong(PositionDeletes::size).sum(),
            0));
    sourceFiles.forEach(job.getLakeContext().indexCache()::invalidateFile);
  }

  private void writeOutputFiles(DuckDbSession session, Map<Long, PositionDeletes> deletesByFileId) {
    String scanSql =
        FileScanQueries.buildScanQuery(
            session,
            sourceFiles,
            schema.columns(),
            file ->
                isRewrite
                    ? requireNonNull(deletesByFileId.get(file.id()))
                        .toBitmapAsOf(LakeTable.LATEST_SNAPSHOT)
                    : new RoaringBitmap());
    long rowBytes =
        1
            + sourceFiles.stream().mapToLong(DataFile::sizeBytes).sum()
                / Math.max(1, outputRowNumbers.length);
    DataFile firstSource = sourceFiles.getFirst();
    if (isRewrite
        && sourceFiles.size() == 1
        && firstSource.location().contains(job.getTable().getFileNamePrefix())) {
      rewriteSortedFile(
          session,
          scanSql,
          rowBytes,
          requireNonNull(deletesByFileId.get(firstSource.id()))
              .toBitmapAsOf(LakeTable.LATEST_SNAPSHOT));
    } else {
      sortAndWriteFiles(session, scanSql, rowBytes, deletesByFileId);
    }
  }

  /**
   * Rewrites a single file that Shoveler wrote, which is already sorted. This is the most common
   * case.
   */
  private void rewriteSortedFile(
      DuckDbSession session, String scanSql, long rowBytes, RoaringBitmap deletedRows) {
    int[] scanRowNumbers = RoaringBitmap.flip(deletedRows, 0L, outputRowNumbers.length).toArray();
    assignOutputRowNumbers(scanRowNumbers, 1);
    if (scanRowNumbers.length > 0) {
      writeFile(session, scanSql, scanRowNumbers, rowBytes, new PositionDeletes());
    }
  }

  private void sortAndWriteFiles(
      DuckDbSession session,
      String scanSql,
      long rowBytes,
      Map<Long, PositionDeletes> deletesByFileId) {
    String sortedTable = session.generateUniqueName();
    session.executeSql(
        "CREATE TEMP TABLE %s AS FROM (%s) ORDER BY coalesce(%s, ''), %s"
            .formatted(
                sortedTable,
                scanSql,
                schema.getColumn(LakeColumn.ROW_ID).getAlias(),
                FileScanQueries.SCAN_ROW_NUMBER));
    IntStream.Builder sortOrder = IntStream.builder();
    session.queryChunks(
        "SELECT " + FileScanQueries.SCAN_ROW_NUMBER + "::int FROM " + sortedTable,
        chunk -> {
          DuckDBReadableVector vector = chunk.vector(0);
          for (int i = 0; i < chunk.rowCount(); i++) {
            sortOrder.add(vector.getInt(i));
          }
        });
    int[] scanRowNumbers = sortOrder.build().toArray();
    double fillRatio =
        job.getLakeContext()
            .settings()
            .compaction()
            .computeFillRatio(scanRowNumbers.length, scanRowNumbers.length * rowBytes);
    int fileCount = (int) Math.max(1, Math.ceil(fillRatio - TARGET_SIZE_TOLERANCE));
    assignOutputRowNumbers(scanRowNumbers, fileCount);
    List<PositionDeletes> outputDeletes =
        Stream.generate(PositionDeletes::new).limit(fileCount).toList();
    if (!isRewrite) {
      remapDeletes(deletesByFileId, outputDeletes::get);
    }
    for (int startRow = 0; startRow < scanRowNumbers.length; startRow += rowsPerFile) {
      int endRow = Math.min(scanRowNumbers.length, startRow + rowsPerFile);
      String query =
          "FROM %s WHERE rowid >= %s AND rowid < %s".formatted(sortedTable, startRow, endRow);
      writeFile(
          session,
          query,
          Arrays.copyOfRange(scanRowNumbers, startRow, endRow),
          rowBytes,
          outputDeletes.get(outputs.size()));
    }
  }

  private void assignOutputRowNumbers(int[] scanRowNumbers, int fileCount) {
    rowsPerFile = scanRowNumbers.length / fileCount + 1;
    for (int outputRowNumber = 0; outputRowNumber < scanRowNumbers.length; outputRowNumber++) {
      outputRowNumbers[scanRowNumbers[outputRowNumber]] = outputRowNumber;
    }
  }

  private void writeFile(
      DuckDbSession session,
      String query,
      int[] scanRowNumbers,
      long rowBytes,
      PositionDeletes deletes) {
    List<LakeColumn> columns = new ArrayList<>(schema.columns());
    columns.addAll(
        isRewrite
            ? List.of(LakeColumn.LAKE_ROW_ID)
            : List.of(LakeColumn.LAKE_ROW_ID, LakeColumn.SNAPSHOT_ID));
    DataFile firstSource = sourceFiles.getFirst();
    String partitionDirectory =
        firstSource.partitionId() != null && firstSource.partitionId().equals(schema.partitionId())
            ? schema.buildPartitionPath(firstSource.partitionValues())
            : "";
    UncommittedFile file =
        new ParquetWriter(session, job.getTable())
            .writeDataFile(partitionDirectory, columns, query, scanRowNumbers.length, rowBytes);
    String location = job.getTable().directory() + file.path();
    outputs.add(
        new MaintenanceOutputFile(
            file,
            firstSource.partitionValues(),
            job.writeDeleteFile(session, location, deletes),
            new PositionDeletes()));
    indexBuilder.buildIndex(location, scanRowNumbers);
  }

  /** Converts position deletes of the source files to position deletes of the output files. */
  private void remapDeletes(
      Map<Long, PositionDeletes> deletesByFileId,
      IntFunction<PositionDeletes> outputDeletesProvider) {
    for (int sourceIndex = 0; sourceIndex < sourceFiles.size(); sourceIndex++) {
      PositionDeletes deletes =
          deletesByFileId.getOrDefault(sourceFiles.get(sourceIndex).id(), new PositionDeletes());
      for (int i = 0; i < deletes.size(); i++) {
        int outputRowNumber =
            outputRowNumbers[sourceRowOffsets[sourceIndex] + deletes.getRowNumber(i)];
        outputDeletesProvider
            .apply(outputRowNumber / rowsPerFile)
            .add(outputRowNumber % rowsPerFile, deletes.getSnapshotId(i));
      }
    }
  }
}
