package io.shoveler.ducklake.feed;

import io.shoveler.ducklake.catalog.DataFile;
import io.shoveler.ducklake.catalog.PositionDeletes;
import io.shoveler.ducklake.parquet.DeleteFileReader;
import io.shoveler.ducklake.parquet.DuckDbSession;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * A data file as it is visible at one offset.
 *
 * @param catalogEntries one entry for each of the file's delete files. DuckDB's flush adds a second
 *     delete file to a data file that has been rewritten.
 */
record DataFileView(
    List<DataFile> catalogEntries, @Nullable PositionDeletes inlinedDeletes, FeedOffset offset) {
  /** Returns a view of each file by file id, oldest first. */
  static Map<Long, DataFileView> groupByFileId(
      List<DataFile> files, Map<Long, PositionDeletes> inlinedDeletes, FeedOffset offset) {
    Map<Long, DataFileView> viewsByFileId = new TreeMap<>();
    files.stream()
        .collect(Collectors.groupingBy(DataFile::id))
        .forEach((fileId, entries) ->
            viewsByFileId.put(
                fileId, new DataFileView(entries, inlinedDeletes.get(fileId), offset)));
    return viewsByFileId;
  }

  DataFile getFile() {
    return catalogEntries.getFirst();
  }

  /**
   * Returns the positions of the rows that are not deleted. Some of those rows may belong to later
   * snapshots.
   */
  RoaringBitmap readUndeletedPositions(DuckDbSession session) {
    RoaringBitmap rowPositions = RoaringBitmap.bitmapOfRange(0, getFile().recordCount());
    catalogEntries.forEach(entry ->
        rowPositions.andNot(
            DeleteFileReader.readDeletes(session, entry, inlinedDeletes)
                .toBitmapAsOf(offset.lastChangeSnapshotId())));
    return rowPositions;
  }

  /**
   * Returns the rows at {@code rowPositions} that are visible at the offset and were inserted after
   * {@code afterSnapshotId}.
   */
  FileRowSet selectRows(RoaringBitmap rowPositions, long afterSnapshotId) {
    return new FileRowSet(getFile(), rowPositions, afterSnapshotId, offset.snapshotId());
  }
}
