package io.shoveler.ducklake.parquet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.shoveler.core.ShovelerException;
import io.shoveler.core.TransientException;
import io.shoveler.ducklake.store.DiskSpaceChecker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;

/**
 * Loads DuckDB's native library. The driver extracts it into {@code java.io.tmpdir} in a class
 * initializer, so a process gets only one attempt, and a killed process leaves the extracted file
 * behind.
 */
public final class DuckDbLibraryLoader {
  // The largest library in the driver's jar, for linux_amd64, has 69 MiB.
  private static final long REQUIRED_FREE_BYTES = 80 << 20;
  private static final Pattern LIBRARY_FILE_PATTERN = Pattern.compile("libduckdb_java\\d+\\.so");

  private static boolean loaded;

  private DuckDbLibraryLoader() {}

  /**
   * Loads the library. If the disk is full, throws {@link TransientException} before the driver's
   * only attempt.
   */
  public static synchronized void loadLibrary() {
    if (loaded) {
      return;
    }
    Path directory = Path.of(System.getProperty("java.io.tmpdir"));
    DiskSpaceChecker.requireFreeSpace(
        directory,
        REQUIRED_FREE_BYTES,
        "DuckDB is unpacked there: free disk space, or set -Djava.io.tmpdir to another directory.");
    try {
      Class.forName("org.duckdb.DuckDBNative");
    } catch (LinkageError | ClassNotFoundException e) {
      throw new ShovelerException(
          ("DuckDB's native library did not load. It needs glibc or macOS on arm64, and is unpacked into %s,"
                  + " which must allow execution. Fix that, or set -Djava.io.tmpdir to another directory,"
                  + " and restart the process.")
              .formatted(directory),
          e);
    }
    loaded = true;
    deleteExtractedLibrary(directory);
  }

  /**
   * Deletes the extracted file, which a loaded library no longer needs. Only Linux exposes which
   * file this process mapped.
   */
  private static void deleteExtractedLibrary(Path directory) {
    try {
      String memoryMaps = Files.readString(Path.of("/proc/self/maps"), ISO_8859_1);
      for (String name :
          LIBRARY_FILE_PATTERN.matcher(memoryMaps).results().map(MatchResult::group).toList()) {
        Files.deleteIfExists(directory.resolve(name));
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(DuckDbLibraryLoader.class)
          .debug(
              "Cannot delete the extracted DuckDB library in {} before the process exits",
              directory,
              e);
    }
  }
}
