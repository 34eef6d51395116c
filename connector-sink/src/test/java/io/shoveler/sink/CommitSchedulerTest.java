package io.shoveler.sink;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the adaptive commit delay of {@link CommitScheduler}. */
final class CommitSchedulerTest {
  private static final long NANOS_PER_MILLI = 1_000_000;

  @ParameterizedTest
  @CsvSource({
    // Commit interval, size of the last batch, last arrival time, expected commit time.
    "0, 20, 1, 1",
    "100, 20, 1, 100",
    "100, 2000, 99, 100",
    "100, 3000, 149, 150",
    "0, 50000, 99, 100",
    "100, 50000, 399, 400",
    "100, 50000, 120, 170",
    "5000, 50000, 4999, 5000"
  })
  void delaysCommitOnlyUnderHighLoad(
      int intervalMillis, int recordCount, long arrivalMillis, long expectedDueMillis) {
    CommitScheduler scheduler = new CommitScheduler(Duration.ofMillis(intervalMillis), 0);
    scheduler.recordCommitStart(recordCount, 0);
    scheduler.recordArrival(arrivalMillis * NANOS_PER_MILLI);
    assertThat(scheduler.getNanosUntilCommit(expectedDueMillis * NANOS_PER_MILLI)).isZero();
  }

  @Test
  void commitsFirstRecordImmediately() {
    CommitScheduler scheduler = new CommitScheduler(Duration.ofSeconds(5), -7);
    scheduler.recordArrival(-7);
    assertThat(scheduler.getNanosUntilCommit(-7)).isNotPositive();
  }

  @Test
  void commitsImmediatelyAfterIdlePeriod() {
    CommitScheduler scheduler = new CommitScheduler(Duration.ofMillis(100), 0);
    scheduler.recordCommitStart(50_000, 0);
    scheduler.recordArrival(400 * NANOS_PER_MILLI);
    assertThat(scheduler.getNanosUntilCommit(400 * NANOS_PER_MILLI)).isNotPositive();
  }

  @Test
  void toleratesClockOverflow() {
    long startNanos = Long.MAX_VALUE - 10 * NANOS_PER_MILLI;
    CommitScheduler scheduler = new CommitScheduler(Duration.ofMillis(100), startNanos);
    scheduler.recordCommitStart(1, startNanos);
    assertThat(scheduler.getNanosUntilCommit(startNanos + 30 * NANOS_PER_MILLI))
        .isEqualTo(70 * NANOS_PER_MILLI);
  }
}
