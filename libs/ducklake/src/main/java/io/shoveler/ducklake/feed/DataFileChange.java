package io.shoveler.ducklake.feed;

import io.shoveler.ducklake.parquet.DuckDbSession;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * A data file whose visible rows may differ between two offsets.
 *
 * @param hasNewRows whether the file contains rows inserted after the first offset, because a flush
 *     or merge wrote it since
 */
record DataFileChange(
    @Nullable DataFileView before, @Nullable DataFileView after, boolean hasNewRows) {
  /**
   * Reads the file's deletes, and adds its removed rows to {@code removedParts} and its new rows to
   * {@code addedParts}.
   */
  void collectParts(
      DuckDbSession session, List<RowVersionSet> removedParts, List<RowVersionSet> addedParts) {
    RoaringBitmap liveRows =
        after == null ? new RoaringBitmap() : after.readUndeletedPositions(session);
    if (before != null) {
      removedParts.add(
          before.selectRows(
              RoaringBitmap.andNot(before.readUndeletedPositions(session), liveRows), -1));
    }
    if (after != null && (before == null || hasNewRows)) {
      addedParts.add(
          after.selectRows(liveRows, before == null ? -1 : before.offset().snapshotId()));
    }
  }
}
