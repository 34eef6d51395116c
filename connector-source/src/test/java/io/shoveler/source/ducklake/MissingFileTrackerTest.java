package io.shoveler.source.ducklake;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

final class MissingFileTrackerTest {
  private final MissingFileTracker tracker = new MissingFileTracker();

  @Test
  void retriesFileOnce() {
    assertThat(tracker.tryAcquireRetry("a.parquet")).isTrue();
    assertThat(tracker.tryAcquireRetry("a.parquet")).isFalse();
  }

  @Test
  void stopsRetryingAlternatingFiles() {
    assertThat(tracker.tryAcquireRetry("a.parquet")).isTrue();
    assertThat(tracker.tryAcquireRetry("b.parquet")).isTrue();
    assertThat(tracker.tryAcquireRetry("a.parquet")).isFalse();
  }

  @Test
  void retriesFileAgainAfterSuccess() {
    tracker.tryAcquireRetry("a.parquet");
    tracker.recordSuccess();
    assertThat(tracker.tryAcquireRetry("a.parquet")).isTrue();
  }
}
