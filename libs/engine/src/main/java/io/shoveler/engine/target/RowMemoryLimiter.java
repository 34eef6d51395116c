package io.shoveler.engine.target;

import io.shoveler.core.MemoryLimitExceededException;
import io.shoveler.core.RecordLimits;

/**
 * Limits the memory of the stored rows that one merge step holds. The first row is always accepted.
 */
public final class RowMemoryLimiter {
  private long usedBytes;

  /**
   * Adds the size of {@code row} to the total, and returns the row.
   *
   * @throws MemoryLimitExceededException if the preceding rows already exceed the limit
   */
  public MirrorRow trackRow(MirrorRow row) {
    if (usedBytes > RecordLimits.MAX_RECORD_BYTES) {
      throw new MemoryLimitExceededException();
    }
    usedBytes += row.estimateSizeBytes();
    return row;
  }
}
