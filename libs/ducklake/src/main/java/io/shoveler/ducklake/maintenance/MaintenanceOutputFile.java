package io.shoveler.ducklake.maintenance;

import io.shoveler.ducklake.catalog.FileMetadataWriter;
import io.shoveler.ducklake.catalog.PositionDeletes;
import io.shoveler.ducklake.catalog.SnapshotCommit;
import io.shoveler.ducklake.catalog.UncommittedFile;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A data file that a maintenance job has written.
 *
 * @param deleteFile the delete file for rows that were deleted before the job began
 * @param concurrentDeletes the rows that were deleted during the job
 */
record MaintenanceOutputFile(
    UncommittedFile file,
    List<@Nullable String> partitionValues,
    @Nullable UncommittedFile deleteFile,
    PositionDeletes concurrentDeletes) {
  /**
   * Adds the file to {@code commit}, and returns the number of inlined deletes that this inserts.
   *
   * @param beginSnapshot applies to rows without their own snapshot id
   */
  int addToCommit(
      SnapshotCommit commit,
      FileMetadataWriter metadataWriter,
      MaintenanceJob job,
      @Nullable Long partitionId,
      long beginSnapshot) {
    int fileIdOffset =
        metadataWriter.addDataFile(file, partitionId, partitionValues, null, beginSnapshot);
    if (deleteFile != null) {
      metadataWriter.addDeleteFileForNewFile(fileIdOffset, deleteFile);
    }
    job.getInlinedDeleteTable().carryOverDeletes(commit, fileIdOffset, concurrentDeletes);
    return concurrentDeletes.size();
  }
}
