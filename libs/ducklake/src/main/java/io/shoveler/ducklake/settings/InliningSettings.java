package io.shoveler.ducklake.settings;

import java.time.Duration;

/**
 * The thresholds for inlining rows in the catalog and for flushing them to Parquet.
 *
 * @param maxRows the maximum number of rows that a commit inlines per table; a larger write goes to
 *     Parquet
 * @param flushRows the number of inlined rows at which a table is flushed
 * @param flushBytes the estimated heap size of inlined rows at which a table is flushed
 * @param flushInterval the age of the oldest inlined row at which a table is flushed
 */
public record InliningSettings(
    int maxRows, int flushRows, long flushBytes, Duration flushInterval) {
  public static final InliningSettings DEFAULT =
      new InliningSettings(500, 10_000, 32 << 20, Duration.ofMinutes(5));

  private static final long MAX_DELETE_FLUSH_THRESHOLD = 1_000_000;

  /**
   * Returns the maximum number of bytes that a commit inlines per table. A larger write goes to
   * Parquet.
   */
  public long getMaxInlinedBytes() {
    return flushBytes / 8;
  }

  /**
   * Returns the number of inlined deletes that triggers a flush. A flush rewrites entire delete
   * files, so the threshold grows with {@code fileRowCount} to keep the amortized cost per delete
   * constant.
   */
  public long getDeleteFlushThreshold(long fileRowCount) {
    return Math.max(flushRows, Math.min(fileRowCount / 300, MAX_DELETE_FLUSH_THRESHOLD));
  }
}
