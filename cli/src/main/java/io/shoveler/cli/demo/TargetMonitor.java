package io.shoveler.cli.demo;

import com.google.common.base.Ticker;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.LakeTableStatus;
import java.time.Instant;
import java.util.function.ToLongFunction;

/** Reads a sink's progress from the state that it commits with its rows. */
final class TargetMonitor implements AutoCloseable {
  private final PostgresConnection database;
  private final Ticker ticker;
  private long lastChangeCount;
  private long lastSampleNanos;

  TargetMonitor(PostgresConnection database, Ticker ticker) {
    this.database = database;
    this.ticker = ticker;
    lastSampleNanos = ticker.read();
  }

  /** Returns whether the initial snapshot of at least {@code tableCount} tables is complete. */
  boolean isSnapshotComplete(int tableCount) {
    return database.hasRows("SELECT WHERE to_regclass('shoveler.tables') IS NOT NULL")
        && queryLong("SELECT count(*) FROM shoveler.tables WHERE source_table IS NOT NULL")
            >= tableCount;
  }

  /**
   * Returns the milliseconds by which the target's newest change precedes {@code lastCommitTime}.
   */
  long queryLagMillis(Instant lastCommitTime) {
    long newestChangeMillis =
        queryLong(
            "SELECT (extract(epoch FROM max(last_changed_at)) * 1000)::int8 FROM shoveler.tables");
    return Math.max(0, lastCommitTime.toEpochMilli() - newestChangeMillis);
  }

  /** Returns the changes per second since the previous call. */
  double sampleChangeRate() {
    long changeCount = queryLong("SELECT sum(next_offset)::int8 FROM shoveler.offsets");
    long nowNanos = ticker.read();
    double rate = (changeCount - lastChangeCount) * 1e9 / (nowNanos - lastSampleNanos);
    lastChangeCount = changeCount;
    lastSampleNanos = nowNanos;
    return rate;
  }

  /** Returns the sum of {@code metric} over the lake's tables. */
  long sumLakeMetric(ToLongFunction<LakeTableStatus> metric) {
    return LakeTableStatus.readAll(database, "public").stream().mapToLong(metric).sum();
  }

  @Override
  public void close() {
    database.close();
  }

  private long queryLong(String query) {
    return database.queryFirst(query, row -> row.getLong(1)).orElse(0L);
  }
}
