package io.shoveler.ducklake.maintenance;

import com.google.common.base.Verify;
import io.shoveler.ducklake.catalog.DataFile;
import io.shoveler.ducklake.index.FileIndex;
import io.shoveler.ducklake.index.IndexCache;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Builds the indexes of a compaction's output files from the indexes of its source files, without
 * reading Parquet.
 */
final class CompactionIndexBuilder {
  private final IndexCache indexCache;
  private final List<FileIndex.FileIndexCursor> cursors = new ArrayList<>();
  private final int[] sourceRowOffsets;

  /**
   * Opens a cursor on each cached source index.
   *
   * @param sourceRowOffsets for each source file, the total row count of the preceding files
   */
  CompactionIndexBuilder(
      IndexCache indexCache, List<DataFile> sourceFiles, int[] sourceRowOffsets) {
    this.indexCache = indexCache;
    this.sourceRowOffsets = sourceRowOffsets;
    sourceFiles.stream()
        .map(indexCache::findIndex)
        .filter(Objects::nonNull)
        .forEach(index -> cursors.add(index.openCursor()));
  }

  /**
   * Builds the index of the next output file. If any source file has no cached index, it does
   * nothing, and the first lookup loads the index.
   *
   * @param scanRowNumbers the {@code SCAN_ROW_NUMBER} of each output row; rows are sorted by row id
   *     and then by this number
   */
  void buildIndex(String location, int[] scanRowNumbers) {
    if (cursors.size() < sourceRowOffsets.length - 1) {
      return;
    }
    indexCache.buildIndex(
        location,
        scanRowNumbers.length,
        builder -> {
          for (int rowNumber = 0; rowNumber < scanRowNumbers.length; rowNumber++) {
            FileIndex.FileIndexCursor entry = advanceTo(scanRowNumbers[rowNumber]);
            builder.addEntry(entry.getRowId(), entry.getPosition(), rowNumber);
          }
        });
  }

  private FileIndex.FileIndexCursor advanceTo(int scanRowNumber) {
    int sourceIndex = 0;
    while (scanRowNumber >= sourceRowOffsets[sourceIndex + 1]) {
      sourceIndex++;
    }
    FileIndex.FileIndexCursor cursor = cursors.get(sourceIndex);
    do {
      Verify.verify(
          cursor.next(), "The row index of a compaction source file is not in scan order");
    } while (cursor.getRowNumber() != scanRowNumber - sourceRowOffsets[sourceIndex]);
    return cursor;
  }
}
