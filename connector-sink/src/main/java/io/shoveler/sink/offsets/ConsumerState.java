package io.shoveler.sink.offsets;

import org.jspecify.annotations.Nullable;

/** What a {@link PartitionCursor} knows about the consumer's position in its partition. */
enum ConsumerState {
  /** No record has confirmed the position since the last seek. */
  SEEKING,
  /** The seek was repeated, because a record did not match the expected offset and timestamp. */
  MISMATCHED,
  /** The consumer is known to be at or after the offset of the last seek. */
  READING,
  /** Like {@link #READING}, but the consumer may have been idle since the previous record. */
  IDLE;

  boolean isPositionConfirmed() {
    return this == READING || this == IDLE;
  }

  ConsumerState getStateAfterIdlePeriod() {
    return this == READING ? IDLE : this;
  }

  /**
   * Returns the action for a record at {@code offset}. Below {@code nextOffset}, only the last
   * applied record is expected, with {@code lastTimestamp}.
   */
  CursorAction checkOrder(
      long offset, @Nullable Long timestamp, long nextOffset, @Nullable Long lastTimestamp) {
    if (offset >= nextOffset) {
      return CursorAction.APPEND;
    }
    if (offset == nextOffset - 1 && lastTimestamp != null && lastTimestamp.equals(timestamp)) {
      return CursorAction.SKIP_APPLIED_RECORD;
    }
    // Connect may deliver records fetched before a seek, so only a second mismatch is conclusive.
    return this == MISMATCHED ? CursorAction.RESET_AFTER_RECREATION : CursorAction.REPEAT_SEEK;
  }
}
