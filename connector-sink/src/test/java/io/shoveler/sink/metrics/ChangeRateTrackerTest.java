package io.shoveler.sink.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.shoveler.core.change.SourceTableId;
import io.shoveler.engine.status.TableReport;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the rates that {@link ChangeRateTracker} derives from change counts. */
final class ChangeRateTrackerTest {
  private static final long NANOS_PER_MILLI = 1_000_000;

  private final ChangeRateTracker tracker = new ChangeRateTracker();

  @ParameterizedTest
  @CsvSource({
    // Previous count, current count, milliseconds between them, expected changes per second.
    "100, 300, 2000, 100",
    "0, 1, 250, 4",
    "100, 100, 1000, 0",
    "100, 5, 1000, 0",
    "0, 100000000000, 1000, 1e11"
  })
  void dividesIncreaseByElapsedTime(
      long previousCount, long currentCount, long elapsedMillis, double expectedRate) {
    // The second reading overflows, as that of a monotonic clock may.
    long startNanos = Long.MAX_VALUE;
    assertThat(tracker.updateRates(List.of(createReport("a", previousCount)), startNanos))
        .isEmpty();
    assertThat(
            tracker.updateRates(
                List.of(createReport("a", currentCount)),
                startNanos + elapsedMillis * NANOS_PER_MILLI))
        .isEqualTo(Map.of("a", expectedRate));
  }

  @Test
  void omitsTableAbsentFromPreviousReport() {
    tracker.updateRates(List.of(createReport("a", 0), createReport("b", 0)), 0);
    tracker.updateRates(List.of(createReport("a", 10)), 1000 * NANOS_PER_MILLI);

    assertThat(
            tracker.updateRates(
                List.of(createReport("a", 40), createReport("b", 40)), 2000 * NANOS_PER_MILLI))
        .isEqualTo(Map.of("a", 30.0));
  }

  private static TableReport createReport(String table, long changeCount) {
    SourceTableId tableId = new SourceTableId("shop", "shop", "public", table);
    return new TableReport(
        table,
        tableId,
        "streaming",
        null,
        null,
        null,
        null,
        0,
        changeCount,
        0,
        0,
        0,
        0,
        0,
        0,
        null);
  }
}
