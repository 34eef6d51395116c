package io.shoveler.source.ducklake;

import com.google.common.base.Ticker;
import io.shoveler.core.TableName;
import io.shoveler.source.records.ControlRecordFactory;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Tracks how far each lake table has been emitted, and maintains the corresponding source offset.
 */
final class LakeOffsetTracker {
  private final RecordQueue recordQueue;
  private final ControlRecordFactory controlRecordFactory;
  private final Duration heartbeatInterval;
  private final InstantSource clock;
  private final Ticker ticker;
  private LakeOffset currentOffset;
  private LakeOffset flushedOffset;
  private @Nullable Map<String, ?> offsetMap;
  private long nextHeartbeatNanos;

  LakeOffsetTracker(
      LakeOffset startOffset,
      RecordQueue recordQueue,
      ControlRecordFactory controlRecordFactory,
      Duration heartbeatInterval,
      InstantSource clock,
      Ticker ticker) {
    this.recordQueue = recordQueue;
    this.controlRecordFactory = controlRecordFactory;
    this.heartbeatInterval = heartbeatInterval;
    this.clock = clock;
    this.ticker = ticker;
    this.nextHeartbeatNanos = ticker.read();
    this.flushedOffset = startOffset;
    this.currentOffset = new LakeOffset(startOffset.epoch(), new TreeMap<>(startOffset.tables()));
  }

  /** Returns the current offset, whose table map is mutated in place. */
  LakeOffset getCurrentOffset() {
    return currentOffset;
  }

  /** Returns the offset to attach to the next records. */
  Map<String, ?> getOffsetMap() {
    if (offsetMap == null) {
      offsetMap = currentOffset.toMap();
    }
    return offsetMap;
  }

  /**
   * Records that all records of the table up to {@code tableOffset} are queued, and flushes them.
   */
  void advanceTable(TableName tableName, LakeOffset.LakeTableOffset tableOffset) {
    currentOffset.tables().put(tableName.toSql(), tableOffset);
    offsetMap = null;
    if (!recordQueue.isEmpty()) {
      flushRecords();
    }
  }

  /**
   * Removes all tables except {@code tableNames}. A removed table that reappears is re-snapshotted.
   */
  void retainTables(Set<String> tableNames) {
    if (currentOffset.tables().keySet().retainAll(tableNames)) {
      offsetMap = null;
      if (currentOffset.tables().isEmpty()) {
        // Without a table offset, a restored or recreated lake could not be detected.
        startNewEpoch();
      }
    }
  }

  void startNewEpoch() {
    currentOffset =
        new LakeOffset(
            LakeOffset.createWithEpochAfter(currentOffset.epoch(), clock).epoch(), new TreeMap<>());
    offsetMap = null;
  }

  /**
   * Emits a heartbeat if one is due. Otherwise the stored offset of an idle table would fall behind
   * lake snapshot expiry.
   */
  void emitHeartbeatIfDue() {
    if (ticker.read() - nextHeartbeatNanos >= 0 && !currentOffset.equals(flushedOffset)) {
      recordQueue.add(controlRecordFactory.buildHeartbeat(getOffsetMap(), null));
      flushRecords();
    }
  }

  private void flushRecords() {
    recordQueue.flush(getOffsetMap());
    flushedOffset = new LakeOffset(currentOffset.epoch(), Map.copyOf(currentOffset.tables()));
    nextHeartbeatNanos = ticker.read() + TimeUnit.NANOSECONDS.convert(heartbeatInterval);
  }
}
