package io.shoveler.ducklake.store;

import io.shoveler.ducklake.catalog.DataPaths;
import io.shoveler.ducklake.settings.S3Settings;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Stores immutable files by location. It exposes them as local files, because the embedded DuckDB
 * accesses only those.
 */
public interface FileStore extends AutoCloseable {
  /** A file in a listing. */
  record StoredFileInfo(String location, Instant lastModified) {}

  /** Rejects a data path that this process cannot access. The check writes nothing. */
  static void checkDataPath(String dataPath, S3Settings s3) {
    if (dataPath.startsWith(DataPaths.S3_SCHEME)) {
      S3FileStore.checkReachable(s3, dataPath);
    } else {
      LocalFileStore.checkWritable(dataPath);
    }
  }

  /**
   * Calls {@code writer} to create a local file, and stores that file durably at {@code location}.
   */
  <T> T writeFile(String location, Function<Path, T> writer);

  /**
   * Returns a local file with the contents of {@code location}.
   *
   * @param linkDirectorySupplier supplies a directory in which a downloaded file stays available
   *     until the caller deletes it
   */
  Path getLocalFile(String location, Supplier<Path> linkDirectorySupplier);

  /** Deletes the file at {@code location}, if it exists. */
  void deleteFile(String location);

  /** Returns all files in {@code directory}, recursively. */
  List<StoredFileInfo> listFiles(String directory);

  @Override
  void close();
}
