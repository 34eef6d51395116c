package io.shoveler.source.ducklake;

import io.shoveler.core.Position;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.Temporals;
import io.shoveler.core.TransientException;
import io.shoveler.ducklake.catalog.LakeTable;
import io.shoveler.ducklake.feed.ChangeFeed;
import io.shoveler.ducklake.feed.FeedOffset;
import io.shoveler.ducklake.feed.FeedOffsetLostException;
import io.shoveler.ducklake.feed.PostgresRowConverter;
import io.shoveler.ducklake.feed.SnapshotLog;
import io.shoveler.ducklake.feed.SnapshotRowScan;
import io.shoveler.ducklake.feed.TableDiff;
import io.shoveler.ducklake.types.LakeTableSchema;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Emits one table's changes, one lake snapshot at a time, and takes a table snapshot when the
 * changes cannot be determined.
 */
final class LakeTableChangeReader {
  private static final Logger LOG = LoggerFactory.getLogger(LakeTableChangeReader.class);

  private final LakeChangeReader.LakeReaderContext context;
  private final ChangeFeed feed;
  private final LakeOffsetTracker offsetTracker;
  private final LakeTable.LakeTableEntry tableEntry;
  private @Nullable LakeEventSchema cachedEventSchema;

  LakeTableChangeReader(
      LakeChangeReader.LakeReaderContext context, LakeTable.LakeTableEntry tableEntry) {
    this.context = context;
    this.feed = context.feed();
    this.offsetTracker = context.offsetTracker();
    this.tableEntry = tableEntry;
  }

  void emitNewChanges(SnapshotLog snapshotLog) {
    LakeOffset.LakeTableOffset tableOffset =
        offsetTracker.getCurrentOffset().tables().get(tableEntry.name().toSql());
    List<Long> keyColumnIds = context.config().resolveKeyColumnIds(feed.getTable(tableEntry.id()));
    try {
      if (tableOffset == null || !tableOffset.uuid().equals(tableEntry.uuid())) {
        throw new FeedOffsetLostException("it is new");
      } else if (!tableOffset.keyColumnIds().equals(keyColumnIds)) {
        throw new FeedOffsetLostException("its id-columns have changed");
      }
      if (tableOffset.snapshotProgress() != null) {
        resumeTableSnapshot(tableOffset);
      }
      for (long snapshotId :
          snapshotLog.listChangeSnapshotIds(tableEntry.id(), tableOffset.feedOffset())) {
        tableOffset =
            tableOffset.withPosition(
                emitLakeSnapshotChanges(snapshotLog, tableOffset, snapshotId), null);
        offsetTracker.advanceTable(tableEntry.name(), tableOffset);
        // Renewing the lease iterates over all tables, and every idle table reaches this point on
        // each poll, so it is renewed only after a change.
        if (tableOffset.feedOffset().lastChangeSnapshotId() == snapshotId) {
          context.renewLease().run();
        }
      }
    } catch (FeedOffsetLostException e) {
      LOG.info(
          "Starting snapshot of table {} of lake source {}, because {}",
          tableEntry.name(),
          context.config().getConnectorName(),
          e.getMessage());
      context.recordQueue().discardBatch();
      startTableSnapshot(keyColumnIds);
    }
  }

  private void startTableSnapshot(List<Long> keyColumnIds) {
    try {
      FeedOffset feedOffset = feed.readCurrentOffset(tableEntry.id());
      LakeEventSchema eventSchema = getEventSchema(feedOffset.snapshotId(), keyColumnIds);
      if (feed.violatesKey(tableEntry.id(), feedOffset, eventSchema.getKeyIndexes(), null)) {
        throw buildInvalidKeyException();
      }
      // The start position is greater than those of the lake snapshot's changes and of any earlier
      // table snapshot at that lake snapshot.
      Position startPosition =
          new Position(
              offsetTracker.getCurrentOffset().epoch(),
              feedOffset.snapshotId(),
              Temporals.toMicros(context.clock().instant()) << 10);
      LakeOffset.LakeTableOffset tableOffset =
          new LakeOffset.LakeTableOffset(
              tableEntry.uuid(),
              keyColumnIds,
              feedOffset,
              new LakeOffset.LakeTableSnapshotProgress(
                  startPosition, startPosition, SnapshotRowScan.RowScanCursor.START, Map.of()));
      offsetTracker.advanceTable(tableEntry.name(), tableOffset);
      resumeTableSnapshot(tableOffset);
    } catch (FeedOffsetLostException e) {
      throw new TransientException(
          "Snapshot of table "
              + tableEntry.name()
              + " must be restarted, because "
              + e.getMessage()
              + ".");
    }
  }

  private void resumeTableSnapshot(LakeOffset.LakeTableOffset tableOffset) {
    long snapshotId = tableOffset.feedOffset().snapshotId();
    SnapshotRowScan rows = feed.readRows(tableEntry.id(), tableOffset.feedOffset(), snapshotId);
    new LakeTableSnapshotter(
            context,
            tableEntry.name(),
            tableOffset,
            getEventSchema(snapshotId, tableOffset.keyColumnIds()))
        .emitRows(rows);
  }

  private FeedOffset emitLakeSnapshotChanges(
      SnapshotLog snapshotLog, LakeOffset.LakeTableOffset tableOffset, long snapshotId) {
    if (tableOffset.keyColumnIds().isEmpty()
        && feed.reassignsRowIds(tableEntry.id(), snapshotLog, snapshotId)) {
      throw new FeedOffsetLostException(
          "DuckDB's file merge reassigned row ids (configure id-columns to avoid this)");
    }
    TableDiff difference =
        feed.diffTable(
            tableEntry.id(), snapshotLog, tableOffset.feedOffset(), snapshotId, snapshotId);
    LakeTableSchema previousSchema =
        feed.getTable(tableEntry.id())
            .schemaHistory()
            .getSchemaAt(tableOffset.feedOffset().snapshotId());
    boolean schemaChanged = !previousSchema.columns().equals(difference.getSchema().columns());
    if (schemaChanged
        && !PostgresRowConverter.preservesValues(previousSchema, difference.getSchema())) {
      throw new FeedOffsetLostException("a column has a new type");
    }
    LakeEventSchema eventSchema = getEventSchema(snapshotId, tableOffset.keyColumnIds());
    LakeChangeEmitter emitter =
        new LakeChangeEmitter(context, eventSchema, difference.getEndOffset());
    FeedOffset endOffset =
        difference.forEachChange(eventSchema.getKeyIndexes(), emitter::emitChange);
    if (emitter.mayHaveDuplicateKeys()
        && feed.violatesKey(
            tableEntry.id(), endOffset, eventSchema.getKeyIndexes(), emitter.getInsertedRows())) {
      throw new FeedOffsetLostException("two of its rows had the same key");
    }
    if (schemaChanged && emitter.isEmpty()) {
      emitter.emitSchemaChange(feed.readRows(tableEntry.id(), endOffset, snapshotId).findAnyRow());
    }
    return endOffset;
  }

  private LakeEventSchema getEventSchema(long snapshotId, List<Long> keyColumnIds) {
    LakeTableSchema lakeSchema =
        feed.getTable(tableEntry.id()).schemaHistory().getSchemaAt(snapshotId);
    if (cachedEventSchema == null || !cachedEventSchema.matchesSchema(lakeSchema, keyColumnIds)) {
      cachedEventSchema = new LakeEventSchema(context, tableEntry, lakeSchema, keyColumnIds);
    }
    return cachedEventSchema;
  }

  private ShovelerException buildInvalidKeyException() {
    return new ShovelerException(
        context
            .config()
            .findIdColumnsKey(tableEntry.name())
            .map(configKey ->
                "Table %s has rows whose id-columns are NULL or the same. Fix those rows, or correct or remove %s; then restart the task."
                    .formatted(tableEntry.name(), configKey))
            .orElse(
                ("Table %1$s has rows with the same row id, which DuckDB produces when one transaction both inserts and updates rows."
                        + " Name the columns that identify its rows in table.%1$s.id-columns.")
                    .formatted(tableEntry.name())));
  }
}
