package io.shoveler.ducklake.write;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ticker;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.shoveler.core.TransientException;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.ducklake.catalog.DataPaths;
import io.shoveler.ducklake.catalog.DuckLakeCatalog;
import io.shoveler.ducklake.index.IndexCache;
import io.shoveler.ducklake.parquet.DuckDbLibraryLoader;
import io.shoveler.ducklake.parquet.EmbeddedDuckDb;
import io.shoveler.ducklake.settings.LakeResourceLimits;
import io.shoveler.ducklake.settings.LakeSettings;
import io.shoveler.ducklake.store.DiskSpaceChecker;
import io.shoveler.ducklake.store.FileCache;
import io.shoveler.ducklake.store.FileStore;
import io.shoveler.ducklake.store.LocalFileStore;
import io.shoveler.ducklake.store.S3FileStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.InstantSource;
import org.slf4j.LoggerFactory;

/** The temporary directory, caches and embedded DuckDB that all lakes in a process share. */
public final class LakeWorkspace {
  private static final RefCountedRegistry<LakeResourceLimits, LakeWorkspace> OPEN_WORKSPACES =
      new RefCountedRegistry<>();
  private static final String DIRECTORY_PREFIX = "shoveler-lake-";
  private static final String LOCK_FILE_PREFIX = "lock";
  // The name includes the JVM start time, because every run in a container has the same process id.
  private static final String PROCESS_LOCK_FILE_NAME =
      LOCK_FILE_PREFIX
          + ProcessHandle.current().pid()
          + "-"
          + ManagementFactory.getRuntimeMXBean().getStartTime();
  private static final long MIN_FREE_BYTES = 256 << 20;

  private final LakeResourceLimits resources;
  private final Path directory;
  private final FileChannel lockChannel;
  private final EmbeddedDuckDb duckDb;
  private final IndexCache indexCache;
  private final FileCache fileCache;
  private final InlinedBatchCache inlinedBatchCache = new InlinedBatchCache();

  private LakeWorkspace(LakeResourceLimits resources) throws IOException {
    validateTempDirectory(resources);
    DuckDbLibraryLoader.loadLibrary();
    deleteAbandonedDirectories(resources.tempDirectory());
    this.resources = resources;
    this.directory = Files.createTempDirectory(resources.tempDirectory(), DIRECTORY_PREFIX);
    // The lock file is renamed to its final name only after the lock is acquired.
    this.lockChannel =
        FileChannel.open(
            directory.resolve("starting"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    var _ = lockChannel.lock();
    Files.move(directory.resolve("starting"), directory.resolve(PROCESS_LOCK_FILE_NAME));
    this.duckDb = new EmbeddedDuckDb(directory, resources);
    this.indexCache = new IndexCache(directory, resources);
    this.fileCache = new FileCache(directory, resources.getTempBytesPerComponent());
  }

  /** Rejects a temporary directory that is not writable or has too little free space. */
  public static void validateTempDirectory(LakeResourceLimits resources) {
    DiskSpaceChecker.requireFreeSpace(
        resources.tempDirectory(),
        Math.min(MIN_FREE_BYTES, resources.tempDirectoryBytes()),
        "Free disk space in that directory, or change ducklake.scratch.folder.");
  }

  /**
   * Returns a lake context that holds a reference to the shared workspace. Close it exactly once.
   */
  public static LakeContext openContext(
      DatabaseSettings database, LakeSettings settings, DuckLakeCatalog catalog) {
    LakeWorkspace workspace =
        OPEN_WORKSPACES.acquire(settings.resources(), () -> createWorkspace(settings.resources()));
    try {
      FileStore store =
          catalog.getDataPath().startsWith(DataPaths.S3_SCHEME)
              ? new S3FileStore(settings.s3(), workspace.fileCache)
              : new LocalFileStore();
      return new LakeContext(
          database,
          settings,
          catalog,
          store,
          workspace.duckDb,
          workspace.indexCache,
          workspace.inlinedBatchCache,
          InstantSource.system(),
          Ticker.systemTicker(),
          workspace::release);
    } catch (RuntimeException e) {
      workspace.release();
      throw e;
    }
  }

  private static LakeWorkspace createWorkspace(LakeResourceLimits resources) {
    try {
      return new LakeWorkspace(resources);
    } catch (IOException e) {
      throw TransientException.ofTempFileError(resources.tempDirectory(), e);
    }
  }

  private void release() {
    if (OPEN_WORKSPACES.release(resources)) {
      indexCache.clear();
      duckDb.close();
      try (lockChannel) {
        MoreFiles.deleteRecursively(directory, RecursiveDeleteOption.ALLOW_INSECURE);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** Deletes the directories of killed processes, which are identified by an unlocked lock file. */
  private static void deleteAbandonedDirectories(Path tempDirectory) throws IOException {
    try (DirectoryStream<Path> directories =
        Files.newDirectoryStream(tempDirectory, DIRECTORY_PREFIX + "*")) {
      for (Path directory : directories) {
        for (String name : requireNonNullElse(directory.toFile().list(), new String[0])) {
          // Skip this process's lock file: closing any channel to it would release the lock.
          if (name.startsWith(LOCK_FILE_PREFIX) && !name.equals(PROCESS_LOCK_FILE_NAME)) {
            deleteIfUnlocked(directory, directory.resolve(name));
          }
        }
      }
    }
  }

  private static void deleteIfUnlocked(Path directory, Path lockFile) {
    try (FileChannel channel = FileChannel.open(lockFile, StandardOpenOption.WRITE)) {
      if (channel.tryLock() != null) {
        MoreFiles.deleteRecursively(directory, RecursiveDeleteOption.ALLOW_INSECURE);
      }
    } catch (IOException | OverlappingFileLockException e) {
      LoggerFactory.getLogger(LakeWorkspace.class)
          .debug(
              "Skipping cleanup of temporary directory {}, which cannot be locked or deleted",
              directory,
              e);
    }
  }
}
