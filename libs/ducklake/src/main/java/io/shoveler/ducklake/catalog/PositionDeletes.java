package io.shoveler.ducklake.catalog;

import java.util.Arrays;
import org.roaringbitmap.RoaringBitmap;

/**
 * The position deletes of one data file. Each entry is a row number in the file and the id of the
 * snapshot that deleted the row.
 */
public final class PositionDeletes {
  private int[] rowNumbers = new int[16];
  private long[] snapshotIds = new long[16];
  private int size;

  public void add(int rowNumber, long snapshotId) {
    if (size == rowNumbers.length) {
      rowNumbers = Arrays.copyOf(rowNumbers, 2 * size);
      snapshotIds = Arrays.copyOf(snapshotIds, 2 * size);
    }
    rowNumbers[size] = rowNumber;
    snapshotIds[size++] = snapshotId;
  }

  public void addAll(PositionDeletes other) {
    for (int i = 0; i < other.size; i++) {
      add(other.rowNumbers[i], other.snapshotIds[i]);
    }
  }

  public int size() {
    return size;
  }

  public int getRowNumber(int index) {
    return rowNumbers[index];
  }

  public long getSnapshotId(int index) {
    return snapshotIds[index];
  }

  /** Returns a copy sorted by row number with one entry per row, as a delete file requires. */
  public PositionDeletes sortAndDeduplicate() {
    long[] sortKeys = new long[size];
    Arrays.setAll(sortKeys, i -> (long) rowNumbers[i] << 32 | i);
    Arrays.sort(sortKeys);
    PositionDeletes sortedDeletes = new PositionDeletes();
    for (long sortKey : sortKeys) {
      int index = (int) sortKey;
      int lastIndex = sortedDeletes.size - 1;
      if (lastIndex >= 0 && sortedDeletes.rowNumbers[lastIndex] == rowNumbers[index]) {
        sortedDeletes.snapshotIds[lastIndex] =
            Math.min(sortedDeletes.snapshotIds[lastIndex], snapshotIds[index]);
      } else {
        sortedDeletes.add(rowNumbers[index], snapshotIds[index]);
      }
    }
    return sortedDeletes;
  }

  public PositionDeletes excludeRows(RoaringBitmap excludedRows) {
    PositionDeletes remainingDeletes = new PositionDeletes();
    for (int i = 0; i < size; i++) {
      if (!excludedRows.contains(rowNumbers[i])) {
        remainingDeletes.add(rowNumbers[i], snapshotIds[i]);
      }
    }
    return remainingDeletes;
  }

  /** Returns the numbers of the rows that were deleted at or before {@code snapshotId}. */
  public RoaringBitmap toBitmapAsOf(long snapshotId) {
    RoaringBitmap deletedRows = new RoaringBitmap();
    for (int i = 0; i < size; i++) {
      if (snapshotIds[i] <= snapshotId) {
        deletedRows.add(rowNumbers[i]);
      }
    }
    return deletedRows;
  }
}
