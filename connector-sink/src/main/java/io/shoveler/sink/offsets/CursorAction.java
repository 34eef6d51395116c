package io.shoveler.sink.offsets;

/** What a {@link PartitionCursor} does with a record, and the state that results. */
enum CursorAction {
  /** Decode the record, which is new. */
  APPEND(ConsumerState.READING),
  /** Report that the records before this one were deleted, then decode it. */
  APPEND_AFTER_DATA_LOSS(ConsumerState.READING),
  SKIP_APPLIED_RECORD(ConsumerState.READING),
  /** A tombstone does not identify its producer, and has no effect at the start of a partition. */
  SKIP_LEADING_TOMBSTONE(ConsumerState.SEEKING),
  /** Reread the last applied record, to verify its timestamp. */
  SEEK_TO_LAST_RECORD(ConsumerState.SEEKING),
  /** Like {@link #SEEK_TO_LAST_RECORD}, after a record that did not match. */
  REPEAT_SEEK(ConsumerState.MISMATCHED),
  /** Read the first record of the partition, to verify a gap. */
  SEEK_TO_START(ConsumerState.SEEKING),
  /** Resume after a gap was verified to be benign. */
  SEEK_TO_NEXT_OFFSET(ConsumerState.SEEKING),
  /** Report that the topic was recreated, and restart at offset 0. */
  RESET_AFTER_RECREATION(ConsumerState.SEEKING);

  private final ConsumerState nextState;

  CursorAction(ConsumerState nextState) {
    this.nextState = nextState;
  }

  ConsumerState getNextState() {
    return nextState;
  }
}
