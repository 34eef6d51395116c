package io.shoveler.streams.runtime;

import com.google.common.collect.Sets;
import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import io.shoveler.core.ColumnValues;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.TableName;
import io.shoveler.core.TransientException;
import io.shoveler.core.concurrent.RetryPolicies;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.StatementBatch;
import io.shoveler.ducklake.catalog.LakeTable;
import io.shoveler.ducklake.catalog.ReaderLeases;
import io.shoveler.ducklake.feed.ChangeFeed;
import io.shoveler.ducklake.feed.CommitListener;
import io.shoveler.ducklake.feed.FeedOffset;
import io.shoveler.ducklake.feed.FeedOffsetLostException;
import io.shoveler.ducklake.feed.PostgresRowConverter;
import io.shoveler.ducklake.feed.RowChange;
import io.shoveler.ducklake.feed.SnapshotLog;
import io.shoveler.ducklake.types.LakeTableSchema;
import io.shoveler.streams.DeltaCollector;
import io.shoveler.streams.DeltaCollectorFactory;
import io.shoveler.streams.compiler.InputTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Captures a lake's change feed as deltas for stream tables, as a sink captures its own writes.
 * Feed offsets are committed atomically with the deltas, so any number of followers may alternate,
 * and a crash loses nothing.
 */
final class ChangeFeedFollower implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ChangeFeedFollower.class);
  private static final RetryPolicy<Object> CONFLICT_RETRY_POLICY =
      RetryPolicies.ofImmediate(3, TransientException.class::isInstance);

  private final LakeInputProvider lakeInputs;
  private final String target;
  private final PostgresConnection database;
  private final ChangeFeed feed;
  private final DeltaCollectorFactory collectorFactory;
  private final ReaderLeases readerLeases;
  private Map<TableName, FollowedTableOffset> offsetsByTable = new HashMap<>();
  private boolean holdsLease;

  ChangeFeedFollower(LakeInputProvider lakeInputs, PostgresConnection database) {
    this.lakeInputs = lakeInputs;
    this.target = lakeInputs.getTargetId();
    this.database = database;
    this.feed = lakeInputs.openFeed();
    this.collectorFactory = new DeltaCollectorFactory(InputTable.FEED_PREFIX + target, () -> {});
    this.readerLeases = feed.createReaderLease("stream tables");
  }

  CommitListener createCommitListener() {
    return feed.createCommitListener(true, CommitListener.DEFAULT_POLL_INTERVAL);
  }

  /**
   * Captures all committed lake changes in one transaction. Returns whether any table is followed.
   *
   * @param wakeupMode the wakeup mode that {@code shoveler.dependencies} shows, or null to leave it
   *     unchanged
   */
  boolean captureCommittedChanges(@Nullable String wakeupMode) {
    try {
      Failsafe.with(CONFLICT_RETRY_POLICY).run(() -> captureAndCommit(wakeupMode, false));
    } catch (ShovelerException e) {
      if (e.isRetriable()) {
        throw e;
      }
      // Each reload then succeeds or fails independently, so only the stream tables that cause the
      // error are suspended.
      LOG.warn(
          "Capturing the change feed of target {} failed; reloading the stream tables with changed inputs: {}",
          target,
          e.getMessage());
      captureAndCommit(wakeupMode, true);
    }
    OptionalLong oldestSnapshotId = findOldestSnapshotId();
    if (oldestSnapshotId.isPresent()) {
      readerLeases.retainSnapshotsFrom(oldestSnapshotId.getAsLong());
    } else if (holdsLease) {
      readerLeases.releaseLease();
    }
    holdsLease = oldestSnapshotId.isPresent();
    return holdsLease;
  }

  @Override
  public void close() {
    feed.close();
  }

  private OptionalLong findOldestSnapshotId() {
    return offsetsByTable.values().stream()
        .mapToLong(table -> table.feedOffset().snapshotId())
        .min();
  }

  private void captureAndCommit(@Nullable String wakeupMode, boolean forceReload) {
    collectorFactory.collectInTransaction(
        database,
        lakeInputs.getPublisher(),
        (collector, commitBatch) -> {
          offsetsByTable = new HashMap<>();
          FollowedTableOffset.addReadQuery(
                  database
                      .newBatch()
                      .add(
                          "SELECT pg_advisory_xact_lock(hashtext('shoveler.followed_tables'), hashtext(?))",
                          target),
                  target,
                  offsetsByTable)
              .execute();
          Map<TableName, FollowedTableOffset> previousOffsets = Map.copyOf(offsetsByTable);
          holdsLease |= !previousOffsets.isEmpty();
          SnapshotLog snapshotLog;
          do {
            snapshotLog = feed.readSnapshotLog(findOldestSnapshotId().orElse(Long.MAX_VALUE));
            advanceAllTables(collector, snapshotLog, forceReload);
          } while (!snapshotLog.reachesHead());
          saveOffsets(commitBatch, previousOffsets, wakeupMode);
        });
  }

  private void advanceAllTables(
      DeltaCollector collector, SnapshotLog snapshotLog, boolean forceReload) {
    Map<TableName, LakeTable.LakeTableEntry> referencedTables = new HashMap<>();
    feed.listTables().stream()
        .filter(entry -> collectorFactory.isTableReferenced(database, entry.name()))
        .forEach(entry -> referencedTables.put(entry.name(), entry));
    if (!referencedTables.isEmpty()) {
      referencedTables.keySet().removeAll(lakeInputs.listDirectlyCapturedTables(database));
    }
    for (TableName name :
        List.copyOf(Sets.union(offsetsByTable.keySet(), referencedTables.keySet()))) {
      LakeTable.LakeTableEntry entry = referencedTables.get(name);
      FollowedTableOffset storedOffset = offsetsByTable.remove(name);
      if (entry == null) {
        collector.recordTableReplacement(name);
      } else if (storedOffset == null || !storedOffset.tableUuid().equals(entry.uuid())) {
        collector.recordTableReplacement(name);
        offsetsByTable.put(name, createInitialOffset(entry));
      } else {
        try {
          offsetsByTable.put(
              name, advanceTable(collector, snapshotLog, entry, storedOffset, forceReload));
        } catch (FeedOffsetLostException e) {
          LOG.info(
              "Reloading the stream tables that read lake table {} of target {}, because {}",
              name,
              target,
              e.getMessage());
          collector.recordTableReplacement(name);
          offsetsByTable.put(name, createInitialOffset(entry));
        }
      }
    }
  }

  private FollowedTableOffset createInitialOffset(LakeTable.LakeTableEntry entry) {
    FeedOffset feedOffset = feed.readCurrentOffset(entry.id());
    return new FollowedTableOffset(entry.id(), entry.uuid(), feedOffset, feedOffset.snapshotId());
  }

  private FollowedTableOffset advanceTable(
      DeltaCollector collector,
      SnapshotLog snapshotLog,
      LakeTable.LakeTableEntry entry,
      FollowedTableOffset storedOffset,
      boolean forceReload) {
    List<Long> boundarySnapshotIds =
        snapshotLog.planStepsAroundRewrites(entry.id(), storedOffset.feedOffset());
    if (boundarySnapshotIds.isEmpty()) {
      return storedOffset;
    }
    LakeTable table = feed.getTable(entry.id());
    long headSnapshotId = snapshotLog.getHead().id();
    LakeTableSchema previousSchema =
        table.schemaHistory().getSchemaAt(storedOffset.schemaSnapshotId());
    LakeTableSchema currentSchema = table.schemaHistory().getSchemaAt(headSnapshotId);
    InputTable input = lakeInputs.toInputTable(table, currentSchema);
    if (!previousSchema.columns().equals(currentSchema.columns())) {
      collector.recordSchemaChange(
          input, !PostgresRowConverter.preservesValues(previousSchema, currentSchema));
    }
    if (!collector.capturesTable(entry.name())) {
      return new FollowedTableOffset(
          entry.id(), entry.uuid(), feed.readCurrentOffset(entry.id()), headSnapshotId);
    }
    if (forceReload && snapshotLog.changesRows(entry.id(), storedOffset.feedOffset())) {
      throw new FeedOffsetLostException("its changes cannot be captured");
    }
    PostgresRowConverter rowConverter = new PostgresRowConverter(currentSchema);
    FeedDeltaBuffer buffer = new FeedDeltaBuffer(collector, input);
    FeedOffset feedOffset = storedOffset.feedOffset();
    for (long boundarySnapshotId : boundarySnapshotIds) {
      feedOffset =
          feed.diffTable(entry.id(), snapshotLog, feedOffset, boundarySnapshotId, headSnapshotId)
              .forEachChange(
                  List.of(), change -> buffer.addChange(rowConverter.convertChange(change)));
      // A batch must not both add and remove the same row.
      buffer.flush();
    }
    return new FollowedTableOffset(entry.id(), entry.uuid(), feedOffset, headSnapshotId);
  }

  private void saveOffsets(
      StatementBatch commitBatch,
      Map<TableName, FollowedTableOffset> previousOffsets,
      @Nullable String wakeupMode) {
    Sets.difference(previousOffsets.keySet(), offsetsByTable.keySet())
        .forEach(name -> FollowedTableOffset.deleteOffset(commitBatch, target, name));
    offsetsByTable.forEach((name, currentOffset) -> {
      if (!currentOffset.equals(previousOffsets.get(name))) {
        currentOffset.saveOffset(commitBatch, target, name);
      }
    });
    if (wakeupMode != null && !offsetsByTable.isEmpty()) {
      commitBatch.add(
          "UPDATE shoveler.followed_tables SET woken_by = ? WHERE target = ? AND woken_by IS DISTINCT FROM ?",
          wakeupMode,
          target,
          wakeupMode);
    }
  }

  /** Buffers row changes, and passes them to the collector in batches of bounded size. */
  private static final class FeedDeltaBuffer {
    private static final int MAX_ROWS = 20_000;
    private static final long MAX_BYTES = 16 << 20;

    private final DeltaCollector collector;
    private final InputTable table;
    private final List<@Nullable Object[]> removedRows = new ArrayList<>();
    private final List<@Nullable Object[]> addedRows = new ArrayList<>();
    private long sizeBytes;

    FeedDeltaBuffer(DeltaCollector collector, InputTable table) {
      this.collector = collector;
      this.table = table;
    }

    void addChange(RowChange change) {
      addRow(removedRows, change.before());
      addRow(addedRows, change.after());
      if (removedRows.size() + addedRows.size() >= MAX_ROWS || sizeBytes >= MAX_BYTES) {
        flush();
      }
    }

    void flush() {
      collector.recordChanges(table, removedRows, addedRows);
      removedRows.clear();
      addedRows.clear();
      sizeBytes = 0;
    }

    private void addRow(List<@Nullable Object[]> rows, @Nullable Object @Nullable [] row) {
      if (row != null) {
        rows.add(row);
        for (Object value : row) {
          sizeBytes += ColumnValues.estimateSizeBytes(value);
        }
      }
    }
  }
}
