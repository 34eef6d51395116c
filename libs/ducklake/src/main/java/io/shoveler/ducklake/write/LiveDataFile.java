package io.shoveler.ducklake.write;

import io.shoveler.ducklake.catalog.DataFile;
import org.roaringbitmap.RoaringBitmap;

/** A live data file, with the recent deletes that may not be in its delete file yet. */
final class LiveDataFile {
  private final RoaringBitmap recentlyDeletedRows = new RoaringBitmap();
  private DataFile dataFile;

  LiveDataFile(DataFile dataFile) {
    this.dataFile = dataFile;
  }

  DataFile getDataFile() {
    return dataFile;
  }

  void setDataFile(DataFile currentDataFile) {
    dataFile = currentDataFile;
  }

  RoaringBitmap getRecentlyDeletedRows() {
    return recentlyDeletedRows;
  }

  /** Returns the union of the recent deletes and the entries of the delete file. */
  RoaringBitmap getAllDeletedRows(LakeContext lake) {
    return RoaringBitmap.or(
        recentlyDeletedRows, lake.indexCache().getDeletedRows(lake::openSession, dataFile));
  }

  boolean isFullyDeleted(LakeContext lake) {
    return dataFile.getDeletedRowCount() + recentlyDeletedRows.getLongCardinality()
            >= dataFile.recordCount()
        && getAllDeletedRows(lake).getCardinality() == dataFile.recordCount();
  }
}
