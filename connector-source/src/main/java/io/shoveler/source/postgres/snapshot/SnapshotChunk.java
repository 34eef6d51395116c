package io.shoveler.source.postgres.snapshot;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import io.shoveler.core.TableName;
import io.shoveler.source.postgres.offsets.CapturedTableRegistry;
import io.shoveler.source.postgres.offsets.TableSnapshotProgress;
import io.shoveler.source.postgres.wal.TextTuple;
import io.shoveler.source.records.ChangeRecordFactory;
import io.shoveler.source.records.EventMetadata;
import io.shoveler.source.records.SnapshotAckTracker;
import io.shoveler.source.records.SnapshotRowEmitter;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * Snapshot step that reads the next key range of a table. After the last range, it reads the keys
 * that must be reread and ends the snapshot.
 */
final class SnapshotChunk implements SnapshotStep {
  private static final long MAX_CHUNK_BYTES = 32 << 20;
  private static final int MAX_REREAD_KEYS_PER_CHUNK = 20;

  /**
   * Records are built in batches of this size, so that they are serialized while still in the CPU
   * cache.
   */
  private static final int EMIT_BATCH_SIZE = 500;

  private final CapturedTableRegistry tableRegistry;
  private final TableName table;
  private final SnapshotAckTracker.TableAckState ackState;
  private final Map<List<String>, TextTuple> rowsByKey = new LinkedHashMap<>();
  private final int rereadKeyCount;

  /** The table is empty in the MVCC snapshot, and no change has been streamed since. */
  private boolean tableEmpty;

  private List<String> lastKey;
  private boolean scanComplete;
  private @Nullable SnapshotRowEmitter rowEmitter;
  private @Nullable TextTuple lastRow;
  private @Nullable Iterator<TextTuple> remainingRows;
  private boolean rowsEmitted;
  private boolean isFinalChunk;

  SnapshotChunk(
      SnapshotQueries snapshotQueries,
      CapturedTableRegistry tableRegistry,
      TableSnapshotProgress progress,
      int chunkSize,
      SnapshotAckTracker.TableAckState ackState) {
    this.tableRegistry = tableRegistry;
    this.ackState = ackState;
    table = snapshotQueries.table().name();
    lastKey = progress.lastKey();
    scanComplete = progress.scanComplete();
    rereadKeyCount =
        scanComplete ? Math.min(MAX_REREAD_KEYS_PER_CHUNK, progress.rereadKeys().size()) : 0;
    if (progress.startPosition() == null) {
      // Sinks purge rows older than the snapshot's start position, so no MVCC snapshot may precede
      // it: a row inserted in between would be purged and never read. The first step therefore only
      // sets the start position.
      return;
    }
    if (!scanComplete) {
      scanComplete =
          readRows(
                  snapshotQueries,
                  snapshotQueries.selectRowsAfterKey(lastKey, chunkSize),
                  MAX_CHUNK_BYTES)
              && rowsByKey.size() < chunkSize;
      lastKey =
          rowsByKey.isEmpty() ? lastKey : requireNonNull(Iterables.getLast(rowsByKey.keySet()));
    } else if (rereadKeyCount > 0) {
      readRows(
          snapshotQueries,
          snapshotQueries.selectRowsByKeys(progress.rereadKeys().subList(0, rereadKeyCount)),
          Long.MAX_VALUE);
    }
    if (rowsByKey.isEmpty()) {
      // The end of the snapshot must be attached to a row, or Debezium consumers would have to
      // support a new record type.
      readRows(snapshotQueries, snapshotQueries.selectAnyRow(), Long.MAX_VALUE);
      tableEmpty = rowsByKey.isEmpty();
    }
  }

  @Override
  public boolean handleChange(StreamedChange change) {
    tableEmpty = false;
    TextTuple after = change.after();
    if (after == null || change.getNewKey() != null) {
      rowsByKey.remove(change.getOldKey());
    } else {
      rowsByKey.computeIfPresent(
          change.getOldKey(), (_, oldRow) -> after.withToastValuesFrom(oldRow));
    }
    return false;
  }

  @Override
  public void handleMarker(ChangeRecordFactory recordFactory, EventMetadata markerMetadata) {
    rowEmitter =
        new SnapshotRowEmitter(
            recordFactory, markerMetadata, getProgress().startPosition(), ackState);
  }

  @Override
  public boolean emitRows(Map<String, ?> offset, Consumer<SourceRecord> output) {
    SnapshotRowEmitter emitter = requireNonNull(rowEmitter);
    if (!rowsEmitted) {
      List<List<String>> remainingRereadKeys =
          List.copyOf(
              getProgress()
                  .rereadKeys()
                  .subList(rereadKeyCount, getProgress().rereadKeys().size()));
      if (remainingRows == null) {
        remainingRows = rowsByKey.values().iterator();
        isFinalChunk =
            scanComplete && remainingRereadKeys.isEmpty() && (tableEmpty || !rowsByKey.isEmpty());
      }
      for (int rowCount = 0; rowCount < EMIT_BATCH_SIZE && remainingRows.hasNext(); rowCount++) {
        TextTuple row = remainingRows.next();
        if (isFinalChunk && !remainingRows.hasNext()) {
          lastRow = row;
        } else {
          emitter.emitRow(row, offset, output);
        }
      }
      if (remainingRows.hasNext()) {
        return false;
      }
      rowsEmitted = true;
      tableRegistry.updateSnapshotProgress(
          table,
          new TableSnapshotProgress(
              emitter.getStartPosition(),
              lastKey,
              scanComplete,
              remainingRereadKeys,
              ackState.getEndPositions()));
    }
    if (isFinalChunk && emitter.tryEmitEnd(lastRow, offset, output)) {
      tableRegistry.finishSnapshot(table);
      return true;
    }
    return !isFinalChunk;
  }

  @Override
  public boolean blocksStream() {
    return true;
  }

  /**
   * Reads rows from {@code cursor} up to {@code maxBytes}, and returns whether the cursor is
   * exhausted.
   */
  private boolean readRows(
      SnapshotQueries snapshotQueries, AdaptiveRowCursor cursor, long maxBytes) {
    try (cursor) {
      long totalBytes = 0;
      for (TextTuple row; totalBytes < maxBytes; totalBytes += row.estimateSizeBytes()) {
        row = cursor.next();
        if (row == null) {
          return true;
        }
        rowsByKey.put(snapshotQueries.tableSchema().extractKey(row), row);
      }
      return false;
    }
  }

  private TableSnapshotProgress getProgress() {
    return requireNonNull(tableRegistry.getSnapshotProgress(table));
  }
}
