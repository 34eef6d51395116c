package io.shoveler.ducklake.settings;

import java.nio.file.Path;

/**
 * The disk and memory limits that all lakes in one process share.
 *
 * @param tempDirectory the directory for row indexes, cached remote files and DuckDB's spill files
 * @param tempDirectoryBytes the disk limit, which is divided equally among those three components
 * @param indexMemoryBytes the heap limit for row indexes and cached position deletes
 */
public record LakeResourceLimits(
    Path tempDirectory, long tempDirectoryBytes, long indexMemoryBytes, long duckDbMemoryBytes) {
  public static final LakeResourceLimits DEFAULT =
      new LakeResourceLimits(
          Path.of(System.getProperty("java.io.tmpdir")), 6L << 30, 256 << 20, 512 << 20);

  /** Returns the disk limit of each of the three components that use the temporary directory. */
  public long getTempBytesPerComponent() {
    return tempDirectoryBytes / 3;
  }

  public LakeResourceLimits withIndexMemory(long bytes) {
    return new LakeResourceLimits(tempDirectory, tempDirectoryBytes, bytes, duckDbMemoryBytes);
  }
}
