package io.shoveler.ducklake.parquet;

import io.shoveler.ducklake.catalog.DataFile;
import io.shoveler.ducklake.catalog.PositionDeletes;
import org.duckdb.DuckDBReadableVector;
import org.jspecify.annotations.Nullable;

/** Reads position delete files. */
public final class DeleteFileReader {
  private DeleteFileReader() {}

  /**
   * Returns the entries of the data file's delete file, if it has one, plus {@code
   * additionalDeletes}.
   */
  public static PositionDeletes readDeletes(
      DuckDbSession session, DataFile file, @Nullable PositionDeletes additionalDeletes) {
    PositionDeletes deletes = new PositionDeletes();
    DataFile.DeleteFile deleteFile = file.deleteFile();
    if (deleteFile != null) {
      // Columns are read by ordinal. The third, which holds each entry's snapshot id, is optional.
      session.queryChunks(
          "SELECT * EXCLUDE (path) FROM read_parquet(%s, hive_partitioning = false) t (path)"
              .formatted(session.toFileLiteral(deleteFile.location())),
          chunk -> {
            DuckDBReadableVector rowNumbers = chunk.vector(0);
            DuckDBReadableVector snapshotIds = chunk.columnCount() > 1 ? chunk.vector(1) : null;
            for (long i = 0; i < chunk.rowCount(); i++) {
              deletes.add(
                  (int) rowNumbers.getLong(i),
                  snapshotIds == null ? deleteFile.beginSnapshot() : snapshotIds.getLong(i));
            }
          });
    }
    if (additionalDeletes != null) {
      deletes.addAll(additionalDeletes);
    }
    return deletes;
  }
}
