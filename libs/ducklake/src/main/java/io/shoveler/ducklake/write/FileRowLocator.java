package io.shoveler.ducklake.write;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Lists;
import io.shoveler.core.Position;
import io.shoveler.core.RowId;
import io.shoveler.core.TransientException;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.catalog.ByteRange;
import io.shoveler.ducklake.catalog.DataFile;
import io.shoveler.ducklake.index.FileIndex;
import io.shoveler.ducklake.index.LookupKeys;
import io.shoveler.ducklake.parquet.DuckDbSession;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Locates live rows in a table's data files, and loads file indexes on demand. */
final class FileRowLocator {
  // Well below Kafka's maximum poll interval. Indexes loaded so far stay cached for the retry.
  private static final Duration INDEX_LOAD_TIMEOUT = Duration.ofSeconds(20);

  private final LakeContext lake;
  private final PostgresConnection database;
  private final CachedTableState state;
  private final Stopwatch indexLoadTimer;
  private long initialEvictionCount;

  FileRowLocator(LakeContext lake, PostgresConnection database, CachedTableState state) {
    this.lake = lake;
    this.database = database;
    this.state = state;
    this.indexLoadTimer = Stopwatch.createUnstarted(lake.ticker());
  }

  /** Adds to {@code locations} each of {@code requestedIds} that has a live row in a data file. */
  void findRows(List<RowId> requestedIds, Map<RowId, RowLocation> locations) {
    if (requestedIds.isEmpty() || state.getLiveFiles().isEmpty()) {
      return;
    }
    LookupKeys lookupKeys = new LookupKeys(requestedIds);
    BitSet resolvedKeys = new BitSet();
    for (LiveDataFile file : Lists.reverse(state.getLiveFiles())) {
      ByteRange rowIdBounds = file.getDataFile().rowIdBounds();
      int fromIndex = resolvedKeys.nextClearBit(lookupKeys.countWhile(rowIdBounds::startsAfter));
      int toIndex = lookupKeys.countWhile(id -> !rowIdBounds.endsBefore(id));
      if (fromIndex < toIndex) {
        FileIndexProbe probe = new FileIndexProbe(file);
        for (int i : probe.index.findCandidates(lookupKeys, fromIndex, toIndex)) {
          RowLocation location =
              resolvedKeys.get(i) ? null : probe.findLiveRow(lookupKeys.getRowId(i));
          if (location != null) {
            locations.put(lookupKeys.getRowId(i), location);
            resolvedKeys.set(i);
          }
        }
      }
    }
  }

  /**
   * Passes each live row whose id starts with one of {@code prefixes} to {@code locationConsumer}.
   */
  void findRowsByPrefix(List<byte[]> prefixes, BiConsumer<RowId, RowLocation> locationConsumer) {
    for (LiveDataFile file : state.getLiveFiles()) {
      FileIndexProbe probe = null;
      for (byte[] prefix : prefixes) {
        if (file.getDataFile().rowIdBounds().mayContainPrefix(prefix)) {
          probe = probe == null ? new FileIndexProbe(file) : probe;
          FileIndex.FileIndexCursor cursor = probe.cursor;
          for (boolean hasEntry = cursor.seekToRowId(prefix);
              hasEntry && cursor.startsWith(prefix);
              hasEntry = cursor.next()) {
            if (probe.isLive()) {
              locationConsumer.accept(cursor.getRowId(), probe.getLocation());
            }
          }
        }
      }
    }
  }

  /**
   * Returns the numbers of the live rows in {@code file} whose position is below {@code
   * lowWaterMark}.
   */
  RoaringBitmap findRowsBelow(LiveDataFile file, Position lowWaterMark) {
    RoaringBitmap rows = new RoaringBitmap();
    ByteRange positionBounds = file.getDataFile().positionBounds();
    if (positionBounds.endsBefore(lowWaterMark.toBytes())) {
      rows.add(0L, file.getDataFile().recordCount());
    } else if (!positionBounds.startsAfter(lowWaterMark.toBytes())) {
      for (FileIndex.FileIndexCursor cursor = getOrLoadIndex(file.getDataFile()).openCursor();
          cursor.next(); ) {
        if (lowWaterMark.isAfter(cursor.getPosition())) {
          rows.add(cursor.getRowNumber());
        }
      }
    }
    rows.andNot(file.getAllDeletedRows(lake));
    return rows;
  }

  private FileIndex getOrLoadIndex(DataFile file) {
    FileIndex index = lake.indexCache().findIndex(file);
    if (index != null) {
      return index;
    }
    if (indexLoadTimer.elapsed().isZero()) {
      initialEvictionCount = lake.indexCache().getEvictionCount();
    }
    // Time out only if nothing was evicted: with an undersized cache, a retry would make no
    // progress.
    if (indexLoadTimer.elapsed().compareTo(INDEX_LOAD_TIMEOUT) > 0
        && lake.indexCache().getEvictionCount() == initialEvictionCount) {
      throw new TransientException(
          "The row index of table "
              + state.getTable().name()
              + " is still loading after "
              + indexLoadTimer.elapsed().toSeconds()
              + " s.");
    }
    database.keepAlive();
    indexLoadTimer.start();
    try (DuckDbSession session = lake.openSession()) {
      return lake.indexCache().loadIndex(session, file, state.getSchema());
    } finally {
      indexLoadTimer.stop();
    }
  }

  private final class FileIndexProbe {
    private final LiveDataFile file;
    private final RoaringBitmap flushedDeletes;
    private final FileIndex index;
    private final FileIndex.FileIndexCursor cursor;

    FileIndexProbe(LiveDataFile file) {
      this.file = file;
      this.flushedDeletes = lake.indexCache().getDeletedRows(lake::openSession, file.getDataFile());
      this.index = getOrLoadIndex(file.getDataFile());
      this.cursor = index.openCursor();
    }

    @Nullable RowLocation findLiveRow(RowId id) {
      for (boolean hasEntry = cursor.seekToRowId(id.getBytes());
          hasEntry && cursor.hasRowId(id.getBytes());
          hasEntry = cursor.next()) {
        if (isLive()) {
          return getLocation();
        }
      }
      return null;
    }

    boolean isLive() {
      return !file.getRecentlyDeletedRows().contains(cursor.getRowNumber())
          && !flushedDeletes.contains(cursor.getRowNumber());
    }

    RowLocation getLocation() {
      return new RowLocation.FileRow(file, cursor.getRowNumber(), cursor.getPosition());
    }
  }
}
