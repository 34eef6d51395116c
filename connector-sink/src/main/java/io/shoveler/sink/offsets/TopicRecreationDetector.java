package io.shoveler.sink.offsets;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The immutable states of the check that a topic was not recreated while one of its partitions was
 * idle.
 *
 * <p>A consumer does not detect a recreated topic whose end offset already exceeds the consumer's
 * position. Only rereading an earlier record reveals it. Rereading before the next record is
 * applied would add the latency of a fetch, so the check runs a few seconds later.
 *
 * <pre>
 * TopicVerified --poll after an idle period--&gt; CheckPending --beginCheck--&gt; AwaitingReference
 * AwaitingReference, Rereading --REREAD--&gt; Rereading
 * AwaitingReference, Rereading --any other decision--&gt; TopicVerified
 * </pre>
 */
sealed interface TopicRecreationDetector {
  /** The last record before an idle period. It is stored as JSON. */
  record ReferenceRecord(
      @JsonProperty("offset") long offset, @JsonProperty("timestamp") long timestamp) {
    /** Up to this many records, rereading them is faster than a second seek. */
    private static final int MAX_REREAD_RECORDS = 500;

    boolean isWithinRereadDistance(long nextOffset) {
      return nextOffset - offset <= MAX_REREAD_RECORDS;
    }
  }

  enum RecreationDecision {
    /** The record is not part of a check. */
    NONE,
    /** The record has already been applied. */
    REREAD,
    /** The topic was not recreated. The caller seeks back to its previous position. */
    PASSED,
    RECREATED
  }

  /** Returns the state in which a cursor resumes, given the reference record that it stored. */
  static TopicRecreationDetector of(@Nullable ReferenceRecord storedReference) {
    return storedReference == null ? new TopicVerified() : new CheckPending(storedReference);
  }

  /** Returns the record that is still to be verified, or null if there is none. */
  default @Nullable ReferenceRecord getUnverifiedRecord() {
    return null;
  }

  /** Checks a record that the consumer delivers while the cursor is at {@code nextOffset}. */
  default RecreationDecision checkRecord(long offset, @Nullable Long timestamp, long nextOffset) {
    return RecreationDecision.NONE;
  }

  /** Returns the state after {@code decision} on the record at {@code offset}. */
  default TopicRecreationDetector getNextState(RecreationDecision decision, long offset) {
    return this;
  }

  /**
   * Returns the state after a poll whose new records follow the one with {@code lastOffset} and
   * {@code lastTimestamp}.
   *
   * @param idleNanos the time since the previous such poll
   */
  default TopicRecreationDetector getStateAfterPoll(
      long lastOffset, @Nullable Long lastTimestamp, long idleNanos) {
    return this;
  }

  private static TopicRecreationDetector getStateAfterCheck(
      RecreationDecision decision, long offset) {
    return decision == RecreationDecision.REREAD ? new Rereading(offset) : new TopicVerified();
  }

  /** There has been no idle period since the last check. */
  record TopicVerified() implements TopicRecreationDetector {
    private static final long IDLE_THRESHOLD_NANOS = Duration.ofMillis(500).toNanos();

    @Override
    public TopicRecreationDetector getStateAfterPoll(
        long lastOffset, @Nullable Long lastTimestamp, long idleNanos) {
      return lastTimestamp != null && idleNanos > IDLE_THRESHOLD_NANOS
          ? new CheckPending(new ReferenceRecord(lastOffset, lastTimestamp))
          : this;
    }
  }

  /** New records are applied, although {@code reference} has not been reread yet. */
  record CheckPending(ReferenceRecord reference) implements TopicRecreationDetector {
    @Override
    public ReferenceRecord getUnverifiedRecord() {
      return reference;
    }

    /** Returns the state after the caller has requested a seek to {@code reference}. */
    TopicRecreationDetector beginCheck() {
      return new AwaitingReference(reference);
    }
  }

  /** The next record must be {@code reference}, if that record still exists. */
  record AwaitingReference(ReferenceRecord reference) implements TopicRecreationDetector {
    @Override
    public ReferenceRecord getUnverifiedRecord() {
      return reference;
    }

    @Override
    public RecreationDecision checkRecord(long offset, @Nullable Long timestamp, long nextOffset) {
      boolean timestampMatches = timestamp != null && timestamp == reference.timestamp();
      // A higher offset means that retention or compaction has removed the reference record.
      if (offset < reference.offset() || (offset == reference.offset() && !timestampMatches)) {
        return RecreationDecision.RECREATED;
      }
      if (offset >= nextOffset) {
        return RecreationDecision.NONE;
      }
      return reference.isWithinRereadDistance(nextOffset)
          ? RecreationDecision.REREAD
          : RecreationDecision.PASSED;
    }

    @Override
    public TopicRecreationDetector getNextState(RecreationDecision decision, long offset) {
      return getStateAfterCheck(decision, offset);
    }
  }

  /** The check has passed, and the consumer is returning to the cursor's offset without a seek. */
  record Rereading(long lastRereadOffset) implements TopicRecreationDetector {
    @Override
    public RecreationDecision checkRecord(long offset, @Nullable Long timestamp, long nextOffset) {
      return lastRereadOffset < offset && offset < nextOffset
          ? RecreationDecision.REREAD
          : RecreationDecision.NONE;
    }

    @Override
    public TopicRecreationDetector getNextState(RecreationDecision decision, long offset) {
      return getStateAfterCheck(decision, offset);
    }
  }
}
