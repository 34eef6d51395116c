package io.shoveler.sink.offsets;

import java.time.Duration;

/**
 * The immutable states of the check that Kafka has deleted no record of a partition before it was
 * consumed.
 *
 * <p>A task sees only a gap in the offsets, which log compaction, transaction markers and filtering
 * transforms also cause. Retention deletes a prefix of the partition, so no record is lost if any
 * earlier record still exists. A suspicious gap is therefore verified by reading the first record
 * of the partition.
 *
 * <pre>
 * MonitoringGaps --CHECK_REQUIRED--&gt; VerifyingGap --any decision--&gt; MonitoringGaps
 * </pre>
 */
sealed interface OffsetGapDetector {
  enum GapDecision {
    NO_GAP,
    /** The caller must seek to the start of the partition and check its first record. */
    CHECK_REQUIRED,
    /**
     * The first record proves that no record was lost. The caller resumes at the expected offset.
     */
    BENIGN_GAP,
    RECORDS_LOST
  }

  /**
   * Checks the {@code offset} of the first record of a poll. The consumer skips ahead only between
   * polls.
   *
   * @param idleNanos the time since the previous check
   */
  GapDecision checkOffset(long offset, long expectedOffset, long idleNanos);

  /** Returns the state after {@code decision}, for a record {@code gap} offsets ahead. */
  OffsetGapDetector getNextState(GapDecision decision, long gap);

  /**
   * No gap is being verified.
   *
   * @param maxBenignGap the largest gap that was verified to be benign
   */
  record MonitoringGaps(long maxBenignGap) implements OffsetGapDetector {
    /** After an idle period of this length, even a gap within {@code maxBenignGap} is verified. */
    private static final long IDLE_THRESHOLD_NANOS = Duration.ofMinutes(1).toNanos();

    @Override
    public GapDecision checkOffset(long offset, long expectedOffset, long idleNanos) {
      long toleratedGap = idleNanos > IDLE_THRESHOLD_NANOS ? 0 : maxBenignGap;
      return expectedOffset > 0 && offset - expectedOffset > toleratedGap
          ? GapDecision.CHECK_REQUIRED
          : GapDecision.NO_GAP;
    }

    @Override
    public OffsetGapDetector getNextState(GapDecision decision, long gap) {
      return decision == GapDecision.CHECK_REQUIRED ? new VerifyingGap(maxBenignGap, gap) : this;
    }
  }

  /** The next record is the first one of the partition, and decides on {@code unverifiedGap}. */
  record VerifyingGap(long maxBenignGap, long unverifiedGap) implements OffsetGapDetector {
    @Override
    public GapDecision checkOffset(long offset, long expectedOffset, long idleNanos) {
      if (offset < expectedOffset) {
        return GapDecision.BENIGN_GAP;
      }
      return offset == expectedOffset ? GapDecision.NO_GAP : GapDecision.RECORDS_LOST;
    }

    @Override
    public OffsetGapDetector getNextState(GapDecision decision, long gap) {
      return new MonitoringGaps(
          decision == GapDecision.BENIGN_GAP
              ? Math.max(maxBenignGap, unverifiedGap)
              : maxBenignGap);
    }
  }
}
