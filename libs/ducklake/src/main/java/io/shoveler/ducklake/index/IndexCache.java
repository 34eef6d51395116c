package io.shoveler.ducklake.index;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.RemovalCause;
import com.google.common.cache.RemovalNotification;
import io.shoveler.ducklake.catalog.DataFile;
import io.shoveler.ducklake.catalog.LakeTable;
import io.shoveler.ducklake.parquet.DeleteFileReader;
import io.shoveler.ducklake.parquet.DuckDbSession;
import io.shoveler.ducklake.parquet.FileScanQueries;
import io.shoveler.ducklake.settings.LakeResourceLimits;
import io.shoveler.ducklake.types.LakeColumn;
import io.shoveler.ducklake.types.LakeTableSchema;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Caches data file indexes and delete file contents by file location, within heap and disk limits.
 */
public final class IndexCache {
  private static final int MAX_TOTAL_WEIGHT = 1 << 24;
  // Each index on disk holds one file descriptor.
  private static final int MAX_OPEN_FILES = 2048;

  private final Path directory;
  private final long maxHeapBytes;
  private final Cache<String, FileIndex> indexes;
  private final Cache<String, RoaringBitmap> deletedRowsByLocation;
  private final AtomicLong usedHeapBytes = new AtomicLong();
  // Maps the few heap-resident indexes that are large enough to move to disk to their file
  // locations.
  private final Map<FileIndex, String> spillableIndexes = new ConcurrentHashMap<>();

  public IndexCache(Path directory, LakeResourceLimits resources) {
    this.directory = directory;
    this.maxHeapBytes = resources.indexMemoryBytes() / 8 * 7;
    this.indexes =
        CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .recordStats()
            .maximumWeight(MAX_TOTAL_WEIGHT)
            .weigher((String _, FileIndex index) ->
                computeWeight(index, resources.getTempBytesPerComponent()))
            .removalListener(this::releaseIndex)
            .build();
    this.deletedRowsByLocation =
        CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumWeight(resources.indexMemoryBytes() - maxHeapBytes)
            .weigher((String _, RoaringBitmap rows) -> 512 + rows.getSizeInBytes())
            .build();
  }

  public @Nullable FileIndex findIndex(DataFile file) {
    return indexes.getIfPresent(file.location());
  }

  /** Builds and caches the index of {@code file} by scanning it. */
  public FileIndex loadIndex(DuckDbSession session, DataFile file, LakeTableSchema schema) {
    LakeColumn rowIdColumn = schema.getColumn(LakeColumn.ROW_ID);
    LakeColumn positionColumn = schema.getColumn(LakeColumn.POSITION);
    String scanSql =
        FileScanQueries.buildScanQuery(
            session, List.of(file), List.of(rowIdColumn, positionColumn), _ -> new RoaringBitmap());
    // Read blobs as hex: the driver allocates an object per blob, but reads text directly from the
    // vector.
    String sql =
        "SELECT hex(%1$s), hex(%2$s), %3$s::int FROM (%4$s) ORDER BY coalesce(%1$s, ''), %3$s"
            .formatted(
                rowIdColumn.getAlias(),
                positionColumn.getAlias(),
                FileScanQueries.SCAN_ROW_NUMBER,
                scanSql);
    return buildIndex(
        file.location(),
        file.recordCount(),
        builder ->
            session.queryChunks(
                sql,
                chunk -> {
                  var ids = chunk.vector(0);
                  var positions = chunk.vector(1);
                  var rowNumbers = chunk.vector(2);
                  for (long i = 0; i < chunk.rowCount(); i++) {
                    builder.addRow(
                        parseHex(ids.getString(i)),
                        parseHex(positions.getString(i)),
                        rowNumbers.getInt(i));
                  }
                }));
  }

  public FileIndex buildIndex(
      String location, int rowCount, Consumer<FileIndex.FileIndexBuilder> entryWriter) {
    FileIndex.FileIndexBuilder builder =
        new FileIndex.FileIndexBuilder(new IndexBlockStore(directory, maxHeapBytes / 8), rowCount);
    try {
      entryWriter.accept(builder);
    } catch (RuntimeException e) {
      builder.build().close();
      throw e;
    }
    FileIndex index = builder.build();
    cacheIndex(location, index);
    return index;
  }

  /**
   * Returns the row numbers in the delete file of {@code file}. The caller must not modify the
   * result.
   */
  public RoaringBitmap getDeletedRows(Supplier<DuckDbSession> sessionFactory, DataFile file) {
    if (file.deleteFile() == null) {
      return new RoaringBitmap();
    }
    RoaringBitmap rows = deletedRowsByLocation.getIfPresent(file.deleteFile().location());
    if (rows != null) {
      return rows;
    }
    try (DuckDbSession session = sessionFactory.get()) {
      return cacheDeletedRows(
          file.deleteFile().location(),
          DeleteFileReader.readDeletes(session, file, null)
              .toBitmapAsOf(LakeTable.LATEST_SNAPSHOT));
    }
  }

  /** Caches the row numbers of the delete file at {@code location}, and returns them. */
  public RoaringBitmap cacheDeletedRows(String location, RoaringBitmap rows) {
    deletedRowsByLocation.put(location, rows);
    return rows;
  }

  /** Removes the index and the deletes of a data file that is no longer live. */
  public void invalidateFile(DataFile file) {
    indexes.invalidate(file.location());
    invalidateDeleteFile(file);
  }

  /** Removes the cached contents of the data file's delete file, which has been replaced. */
  public void invalidateDeleteFile(DataFile file) {
    if (file.deleteFile() != null) {
      deletedRowsByLocation.invalidate(file.deleteFile().location());
    }
  }

  /** Returns the number of indexes that were evicted because the cache was full. */
  public long getEvictionCount() {
    return indexes.stats().evictionCount();
  }

  /** Returns the total heap and disk bytes of the cached indexes. */
  public long getSizeBytes() {
    return indexes.asMap().values().stream()
        .mapToLong(index -> index.getHeapBytes() + index.getDiskBytes())
        .sum();
  }

  public void clear() {
    indexes.invalidateAll();
  }

  /**
   * Caches an index. Blocks stay on the heap up to half of the heap limit; beyond that, the new
   * index and then the largest ones move to disk.
   */
  private synchronized void cacheIndex(String location, FileIndex newIndex) {
    indexes.invalidate(location);
    if (usedHeapBytes.get() + newIndex.getHeapBytes() > maxHeapBytes / 2) {
      newIndex.moveToDisk();
    }
    while (usedHeapBytes.get() + newIndex.getHeapBytes() > maxHeapBytes / 2) {
      FileIndex largestIndex =
          spillableIndexes.keySet().stream()
              .max(Comparator.comparingLong(FileIndex::getHeapBytes))
              .orElse(null);
      if (largestIndex == null) {
        break;
      }
      usedHeapBytes.addAndGet(-largestIndex.moveToDisk());
      String spilledLocation = spillableIndexes.remove(largestIndex);
      if (spilledLocation != null) {
        // Replacing the entry makes the cache recompute its weight.
        indexes.asMap().replace(spilledLocation, largestIndex, largestIndex);
      }
    }
    usedHeapBytes.addAndGet(newIndex.getHeapBytes());
    if (newIndex.canMoveToDisk()) {
      spillableIndexes.put(newIndex, location);
    }
    indexes.put(location, newIndex);
  }

  /**
   * Returns the cache weight of an index. It is capped at the cache's capacity, so that an
   * oversized index is still cached, alone, for its imminent use.
   */
  private int computeWeight(FileIndex index, long maxDiskBytes) {
    double usageRatio = (index.getHeapBytes() + 512.0) / maxHeapBytes;
    if (index.getDiskBytes() > 0) {
      usageRatio =
          Math.max(
              usageRatio,
              Math.max(1.0 / MAX_OPEN_FILES, (double) index.getDiskBytes() / maxDiskBytes));
    }
    return (int) (MAX_TOTAL_WEIGHT * Math.min(1, usageRatio));
  }

  private void releaseIndex(RemovalNotification<String, FileIndex> notification) {
    if (notification.getCause() != RemovalCause.REPLACED) {
      FileIndex index = requireNonNull(notification.getValue());
      index.close();
      spillableIndexes.remove(index);
      usedHeapBytes.addAndGet(-index.getHeapBytes());
    }
  }

  private static byte @Nullable [] parseHex(@Nullable String hex) {
    return hex == null ? null : HexFormat.of().parseHex(hex);
  }
}
