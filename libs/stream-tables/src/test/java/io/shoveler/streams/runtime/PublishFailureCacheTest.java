package io.shoveler.streams.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.shoveler.core.TableName;
import org.junit.jupiter.api.Test;

class PublishFailureCacheTest {
  private static final TableName TOTALS = new TableName("public", "totals");
  private static final TableName COUNTS = new TableName("public", "counts");

  private final PublishFailureCache failures = new PublishFailureCache();

  @Test
  void keepsFailureAcrossRetriedTransactions() {
    failures.recordFailure(TOTALS, "build_1", "NaN");
    assertThat(failures.findReason(TOTALS, "build_1")).contains("NaN");
    assertThat(failures.findReason(COUNTS, "build_2")).isEmpty();
    assertThat(failures.findReason(TOTALS, "build_1")).contains("NaN");
  }

  @Test
  void discardsFailureWhenStreamTableIsRebuilt() {
    failures.recordFailure(TOTALS, "build_1", "NaN");
    assertThat(failures.findReason(TOTALS, "build_2")).isEmpty();
    assertThat(failures.findReason(TOTALS, "build_1")).isEmpty();
  }
}
