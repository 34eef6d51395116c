package io.shoveler.ducklake.catalog;

import io.shoveler.ducklake.types.LakeColumn;
import io.shoveler.ducklake.types.LakeTableSchema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A durable Parquet file that is not yet registered in the catalog.
 *
 * @param path the path relative to the table's directory
 * @param columnStats one entry per leaf column; empty for a delete file
 * @param snapshotRange the range of the snapshot ids in its rows, or null if it has no snapshot id
 *     column
 */
public record UncommittedFile(
    String path,
    int recordCount,
    long sizeBytes,
    long footerBytes,
    List<FileColumnStats> columnStats,
    @Nullable SnapshotIdRange snapshotRange) {

  /**
   * The statistics of one column in a file, with bounds in DuckDB's text format. Null means
   * unknown.
   */
  public record FileColumnStats(
      long columnId,
      @Nullable Long sizeBytes,
      @Nullable Long valueCount,
      @Nullable Long nullCount,
      @Nullable String min,
      @Nullable String max,
      @Nullable Boolean hasNan) {}

  /** An inclusive range of snapshot ids. */
  public record SnapshotIdRange(long first, long last) {}

  /** Returns this file as an uncommitted {@link DataFile} for lookups and scans. */
  public DataFile toDataFile(
      LakeTable table,
      LakeTableSchema schema,
      List<@Nullable String> partitionValues,
      @Nullable Long rowIdStart) {
    return new DataFile(
        DataFile.UNCOMMITTED_ID,
        table.directory() + path,
        0,
        recordCount,
        sizeBytes,
        rowIdStart,
        schema.partitionId(),
        partitionValues,
        getColumnBounds(schema.getColumn(LakeColumn.ROW_ID)),
        getColumnBounds(schema.getColumn(LakeColumn.POSITION)),
        null);
  }

  private ByteRange getColumnBounds(LakeColumn column) {
    FileColumnStats matchingStats =
        columnStats.stream()
            .filter(candidate -> candidate.columnId == column.id())
            .findAny()
            .orElseThrow();
    return ByteRange.fromHex(matchingStats.min, matchingStats.max);
  }
}
