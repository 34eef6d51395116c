package io.shoveler.ducklake.settings;

/**
 * The target file size and rewrite threshold of compaction.
 *
 * @param maxRows the target number of rows in a data file
 * @param maxBytes the approximate target size of a data file
 * @param deleteRatioThreshold the ratio of deleted rows at which a data file is rewritten
 */
public record CompactionSettings(int maxRows, long maxBytes, double deleteRatioThreshold) {
  public static final CompactionSettings DEFAULT =
      new CompactionSettings(1_000_000, 128 << 20, 0.2);

  /**
   * The size above which a row counts as large. DuckDB buffers 2,048 rows at a time, so files of
   * large rows are kept small.
   */
  public static final long LARGE_ROW_BYTES = 64 << 10;

  /**
   * Returns the number of target-size files that {@code rowCount} rows of {@code sizeBytes} in
   * total would fill.
   */
  public double computeFillRatio(long rowCount, long sizeBytes) {
    return Math.max((double) rowCount / maxRows, (double) sizeBytes / maxBytes);
  }
}
