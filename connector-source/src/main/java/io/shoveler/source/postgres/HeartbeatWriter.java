package io.shoveler.source.postgres;

import com.google.common.base.Ticker;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.source.config.SourceConfig;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * Commits heartbeat messages to the WAL, which advance the offset and the slot while the captured
 * tables are idle.
 */
final class HeartbeatWriter {
  static final String MESSAGE_PREFIX = "shoveler.heartbeat";

  private final PostgresConnection database;
  private final Ticker ticker;
  private final Duration interval;
  private final String actionQuery;
  private long nextHeartbeatNanos;

  HeartbeatWriter(SourceConfig config, PostgresConnection database, Ticker ticker) {
    this.database = database;
    this.ticker = ticker;
    interval = config.getDebeziumConfig().getHeartbeatInterval();
    actionQuery = config.getString("heartbeat.action.query");
    nextHeartbeatNanos = ticker.read();
  }

  boolean isEnabled() {
    return !interval.isZero();
  }

  void writeIfDue() {
    long nowNanos = ticker.read();
    if (isEnabled() && nowNanos - nextHeartbeatNanos >= 0) {
      nextHeartbeatNanos = nowNanos + TimeUnit.NANOSECONDS.convert(interval);
      database.execute("SELECT pg_logical_emit_message(true, ?, '')", MESSAGE_PREFIX);
      if (!actionQuery.isEmpty()) {
        database.executeVerbatim(actionQuery);
      }
    }
  }
}
