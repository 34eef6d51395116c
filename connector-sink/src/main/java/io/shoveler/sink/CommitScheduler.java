package io.shoveler.sink;

import java.time.Duration;

/**
 * Decides when to commit a batch that is not full. A commit has a fixed cost, so larger batches are
 * more efficient under high load. Times are nanoseconds on a monotonic clock.
 */
final class CommitScheduler {
  /**
   * Each record in a batch delays the next commit by this time, so batches grow only above 20,000
   * records per second.
   */
  private static final long DELAY_NANOS_PER_RECORD = 50_000;

  /** The adaptive delay is capped at the greater of four commit intervals and this value. */
  private static final long MIN_DELAY_CAP_NANOS = Duration.ofMillis(100).toNanos();

  /** The adaptive commit delay ends when no record arrives within this timeout. */
  private static final long IDLE_TIMEOUT_NANOS = Duration.ofMillis(50).toNanos();

  private final long intervalNanos;
  private long lastCommitNanos;
  private long lastArrivalNanos;
  private long adaptiveDelayNanos;

  CommitScheduler(Duration interval, long nowNanos) {
    this.intervalNanos = interval.toNanos();
    lastCommitNanos = nowNanos - this.intervalNanos;
    lastArrivalNanos = nowNanos;
  }

  void recordArrival(long nowNanos) {
    lastArrivalNanos = nowNanos;
  }

  void recordCommitStart(int recordCount, long nowNanos) {
    lastCommitNanos = nowNanos;
    adaptiveDelayNanos =
        Math.min(
            recordCount * DELAY_NANOS_PER_RECORD, Math.max(MIN_DELAY_CAP_NANOS, 4 * intervalNanos));
  }

  /** Returns the time until the next commit, which is zero or negative when a commit is due. */
  long getNanosUntilCommit(long nowNanos) {
    return Math.max(
        lastCommitNanos + intervalNanos - nowNanos,
        Math.min(
            lastCommitNanos + adaptiveDelayNanos - nowNanos,
            lastArrivalNanos + IDLE_TIMEOUT_NANOS - nowNanos));
  }
}
