package io.shoveler.sink.metrics;

import com.google.common.base.Ticker;
import io.shoveler.connect.metrics.MetricGroup;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.engine.state.PartitionFailure;
import io.shoveler.engine.status.StreamReport;
import io.shoveler.engine.status.TableReport;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Converts a {@link SinkReport} to JMX metrics, which are listed in docs/operations.md. */
public final class SinkMetrics {
  private final Function<PostgresConnection, Optional<SinkReport>> reportReader;
  private final Ticker ticker;
  private final ChangeRateTracker rateTracker = new ChangeRateTracker();

  public SinkMetrics(
      Function<PostgresConnection, Optional<SinkReport>> reportReader, Ticker ticker) {
    this.ticker = ticker;
    this.reportReader = reportReader;
  }

  public List<MetricGroup> readMetrics(PostgresConnection database) {
    return reportReader.apply(database).map(this::toMetricGroups).orElse(List.of());
  }

  private List<MetricGroup> toMetricGroups(SinkReport report) {
    Map<String, Double> ratesByTable = rateTracker.updateRates(report.tables(), ticker.read());
    List<MetricGroup> groups = new ArrayList<>();
    long parkedCount = report.partitionFailures().stream().filter(PartitionFailure::parked).count();
    groups.add(
        new MetricGroup(
            "sink",
            null,
            Map.of(
                "parked-partitions",
                parkedCount,
                "stopped-partitions",
                report.partitionFailures().size() - parkedCount)));
    report
        .tables()
        .forEach(table ->
            groups.add(toMetricGroup(table, ratesByTable.getOrDefault(table.table(), 0.0))));
    report.streamTables().forEach(stream -> groups.add(toMetricGroup(stream)));
    return groups;
  }

  private static MetricGroup toMetricGroup(TableReport table, double changesPerSecond) {
    Map<String, Number> metrics = new TreeMap<>();
    for (String state : List.of("copying", "needs resync", "parked", "stopped")) {
      metrics.put(state.replace(' ', '-'), table.state().equals(state) ? 1 : 0);
    }
    metrics.put("lag-ms", table.lagMs());
    putIfNotNull(metrics, "behind-ms", table.behindMs());
    metrics.put("changes-total", table.changes());
    metrics.put("changes-rate", changesPerSecond);
    metrics.put("stale-changes-total", table.staleChanges());
    metrics.put("dead-letters-total", table.deadLetters());
    metrics.put("waiting-changes", table.waitingChanges());
    metrics.put("commits-total", table.commits());
    metrics.put("commit-time-ms", table.commitMs());
    metrics.put("copied-rows", table.copiedRows());
    TableReport.LakeStorageReport storage = table.storage();
    if (storage != null) {
      metrics.put("inlined-rows", storage.inlinedRows());
      metrics.put("inlined-deletes", storage.inlinedDeletes());
      metrics.put("files", storage.files());
      metrics.put("file-bytes", storage.fileBytes());
      metrics.put("unflushed-age-ms", storage.oldestInlinedMs());
      metrics.put("uncompacted-files", storage.newFiles());
    }
    return new MetricGroup("table", table.table(), metrics);
  }

  private static MetricGroup toMetricGroup(StreamReport stream) {
    Map<String, Number> metrics = new TreeMap<>();
    metrics.put("active", stream.status().equals("ACTIVE") ? 1 : 0);
    metrics.put("suspended", stream.status().equals("SUSPENDED") ? 1 : 0);
    putIfNotNull(metrics, "refresh-age-ms", stream.refreshAgeMs());
    putIfNotNull(metrics, "refresh-time-ms", stream.refreshMs());
    putIfNotNull(metrics, "refresh-rows", stream.refreshRows());
    return new MetricGroup("stream-table", stream.table(), metrics);
  }

  private static void putIfNotNull(
      Map<String, Number> metrics, String name, @Nullable Number value) {
    if (value != null) {
      metrics.put(name, value);
    }
  }
}
