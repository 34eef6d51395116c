package io.shoveler.sink.metrics;

import io.shoveler.engine.status.TableReport;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Computes the changes per second of each table between consecutive reports. */
public final class ChangeRateTracker {
  private Map<String, Long> previousCounts = Map.of();
  private long previousNanos;

  /**
   * Returns the rate of each table since the previous call. Tables that were absent from that call
   * are omitted.
   *
   * @param nowNanos the time of the report on a monotonic clock
   */
  public Map<String, Double> updateRates(List<TableReport> tables, long nowNanos) {
    Map<String, Long> counts = new HashMap<>();
    Map<String, Double> rates = new HashMap<>();
    for (TableReport table : tables) {
      counts.put(table.table(), table.changes());
      Long previousCount = previousCounts.get(table.table());
      if (previousCount != null) {
        rates.put(
            table.table(),
            Math.max(0, table.changes() - previousCount) * 1e9 / (nowNanos - previousNanos));
      }
    }
    previousCounts = counts;
    previousNanos = nowNanos;
    return rates;
  }
}
