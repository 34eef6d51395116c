package io.shoveler.core;

/**
 * Size limits for one record. A record that exceeds them is rejected before it can exhaust the
 * memory of a worker.
 */
public final class RecordLimits {
  /** The Postgres limit on columns per table. */
  public static final int MAX_COLUMNS = 1600;

  /** Applies to JSON objects and arrays, and to Connect structs, maps and lists. */
  public static final int MAX_NESTING_DEPTH = 1000;

  /**
   * The pipeline holds several copies of a record at once, and Postgres rejects protocol messages
   * of 1 GB.
   */
  public static final long MAX_RECORD_BYTES =
      Math.min(500 << 20, Math.max(64 << 20, Runtime.getRuntime().maxMemory() / 16));

  private RecordLimits() {}

  /**
   * Returns the end of an error message about a record of {@code sizeBytes}, starting with the
   * verb.
   */
  public static String describeSizeViolation(long sizeBytes) {
    return "is %d MB, and the limit is %d MB (1/16 of the maximum heap size, clamped to between 64 and 500 MB)"
        .formatted(((sizeBytes - 1) >> 20) + 1, MAX_RECORD_BYTES >> 20);
  }
}
