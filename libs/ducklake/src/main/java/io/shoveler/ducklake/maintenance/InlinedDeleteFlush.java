package io.shoveler.ducklake.maintenance;

import static java.util.Objects.requireNonNull;

import io.shoveler.ducklake.catalog.DataFile;
import io.shoveler.ducklake.catalog.FileMetadataWriter;
import io.shoveler.ducklake.catalog.LakeTable;
import io.shoveler.ducklake.catalog.MaintenanceBacklog;
import io.shoveler.ducklake.catalog.PositionDeletes;
import io.shoveler.ducklake.catalog.SnapshotCommit;
import io.shoveler.ducklake.catalog.UncommittedFile;
import io.shoveler.ducklake.index.IndexCache;
import io.shoveler.ducklake.parquet.DuckDbSession;
import io.shoveler.ducklake.parquet.ParquetWriter;
import java.util.List;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;

/** Flushes inlined deletes to delete files. Each delete keeps its snapshot id. */
final class InlinedDeleteFlush {
  private InlinedDeleteFlush() {}

  static boolean run(MaintenanceJob job) {
    long snapshotId = job.getTableVersion().latestSnapshotId();
    Map<Long, PositionDeletes> deletesByFileId =
        job.getInlinedDeleteTable().readUpTo(job.getDatabase(), snapshotId);
    List<DataFile> files =
        job.listLiveFiles().stream()
            .filter(file -> deletesByFileId.containsKey(file.id()))
            .toList();
    if (files.isEmpty() && job.getTableVersion().backlog().inlinedDeleteCount() == 0) {
      return false;
    }
    List<UncommittedFile> deleteFiles =
        files.stream()
            .map(file -> writeDeleteFile(job, file, requireNonNull(deletesByFileId.get(file.id()))))
            .toList();
    // Writers only append inlined deletes, so this can run before the write lock is acquired.
    job.getInlinedDeleteTable().removeUpTo(job.getDatabase(), snapshotId, deletesByFileId.keySet());
    SnapshotCommit commit = job.beginCommit("inline_flush", files);
    FileMetadataWriter metadataWriter = new FileMetadataWriter(commit, job.getTable());
    for (int i = 0; i < files.size(); i++) {
      metadataWriter.replaceDeleteFile(files.get(i), deleteFiles.get(i));
    }
    job.finishCommit(
        commit,
        new MaintenanceBacklog(0, 0, -job.getTableVersion().backlog().inlinedDeleteCount(), 0));
    files.forEach(job.getLakeContext().indexCache()::invalidateDeleteFile);
    job.vacuumTable(job.getInlinedDeleteTable().getQualifiedName());
    return true;
  }

  private static UncommittedFile writeDeleteFile(
      MaintenanceJob job, DataFile file, PositionDeletes inlinedDeletes) {
    IndexCache indexCache = job.getLakeContext().indexCache();
    RoaringBitmap existingDeletes =
        indexCache.getDeletedRows(job.getLakeContext()::openSession, file);
    // A DuckDB flush that hit a commit conflict leaves deletes both inlined and in the delete file.
    PositionDeletes additionalDeletes = inlinedDeletes.excludeRows(existingDeletes);
    try (DuckDbSession session = job.getLakeContext().openSession()) {
      UncommittedFile deleteFile =
          new ParquetWriter(session, job.getTable()).writeMergedDeleteFile(file, additionalDeletes);
      indexCache.cacheDeletedRows(
          job.getTable().directory() + deleteFile.path(),
          RoaringBitmap.or(
              existingDeletes, additionalDeletes.toBitmapAsOf(LakeTable.LATEST_SNAPSHOT)));
      return deleteFile;
    }
  }
}
