package io.shoveler.ducklake.maintenance;

import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.catalog.DataPaths;
import io.shoveler.ducklake.catalog.DuckLakeCatalog;
import io.shoveler.ducklake.settings.RetentionSettings;
import io.shoveler.ducklake.store.FileStore;
import io.shoveler.ducklake.write.LakeContext;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Deletes files that the catalog has not referenced for the grace period. */
final class FileCleanup {
  private static final int BATCH_SIZE = 1000;

  private FileCleanup() {}

  /**
   * Deletes one batch of the files that are scheduled for deletion, and returns whether more may
   * remain.
   */
  static boolean deleteScheduledFiles(LakeContext lake, PostgresConnection database) {
    DuckLakeCatalog catalog = lake.catalog();
    RetentionSettings retention = lake.settings().retention();
    List<String> locations =
        database.queryRows(
            catalog.qualifySql(
                """
                DELETE FROM lake.ducklake_files_scheduled_for_deletion WHERE ctid = ANY(ARRAY(
                  SELECT ctid FROM lake.ducklake_files_scheduled_for_deletion
                  WHERE schedule_start <= clock_timestamp() - ? * interval '1 millisecond'
                    AND (? OR path ~ ?)
                  LIMIT ?))
                RETURNING path, path_is_relative\
                """),
            row ->
                DataPaths.resolveLocation(
                    catalog.getDataPath(), row.getString(1), row.getBoolean(2)),
            retention.fileGracePeriod().toMillis(),
            retention.expireForeignSnapshots(),
            "/ducklake-[0-9a-f]{16}-[^/]*$",
            BATCH_SIZE);
    locations.forEach(lake.store()::deleteFile);
    return locations.size() == BATCH_SIZE;
  }

  /**
   * Deletes the orphan files of failed transactions, and returns whether there were candidates.
   * Files are written only under the table's write lock or maintenance lock. A file that was listed
   * earlier, and is unreferenced while this job holds both locks, can therefore never be committed.
   */
  static boolean deleteOrphanFiles(MaintenanceJob job) {
    LakeContext lake = job.getLakeContext();
    Instant cutoff = lake.clock().instant().minus(lake.settings().retention().fileGracePeriod());
    Map<String, String> orphanCandidates = new HashMap<>();
    for (FileStore.StoredFileInfo file : lake.store().listFiles(job.getTable().directory())) {
      String fileName = file.location().substring(file.location().lastIndexOf('/') + 1);
      if (fileName.startsWith(job.getTable().getFileNamePrefix())
          && !file.lastModified().isAfter(cutoff)) {
        orphanCandidates.put(fileName, file.location());
      }
    }
    removeReferencedNames(job, orphanCandidates.keySet());
    if (!orphanCandidates.isEmpty()) {
      job.acquireWriteLock();
      removeReferencedNames(job, orphanCandidates.keySet());
      job.getDatabase().execute("COMMIT");
      orphanCandidates.values().forEach(lake.store()::deleteFile);
    }
    return !orphanCandidates.isEmpty();
  }

  private static void removeReferencedNames(MaintenanceJob job, Set<String> fileNames) {
    job.getDatabase()
        .newBatch()
        .addQuery(
            job.getLakeContext()
                .catalog()
                .qualifySql(
                    """
                    SELECT regexp_replace(path, '.*/', '') FROM (
                      SELECT path FROM lake.ducklake_data_file WHERE table_id = ?
                      UNION ALL SELECT path FROM lake.ducklake_delete_file WHERE table_id = ?
                      UNION ALL SELECT path FROM lake.ducklake_files_scheduled_for_deletion) referenced\
                    """),
            row -> fileNames.remove(row.getString(1)),
            job.getTable().id(),
            job.getTable().id())
        .execute();
  }
}
