package io.shoveler.source.postgres.snapshot;

import static java.util.Objects.requireNonNull;

import io.shoveler.core.Position;
import io.shoveler.core.TableName;
import io.shoveler.source.postgres.offsets.CapturedTableRegistry;
import io.shoveler.source.postgres.wal.TextTuple;
import io.shoveler.source.records.ChangeRecordFactory;
import io.shoveler.source.records.EventMetadata;
import io.shoveler.source.records.SnapshotAckTracker;
import io.shoveler.source.records.SnapshotRowEmitter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * Snapshot step that reads, in a single MVCC snapshot, a table that has no key to resume from. The
 * table's changes are buffered until all rows are emitted, because a delete must follow its row.
 * Other tables continue to stream.
 */
final class KeylessTableSnapshot implements SnapshotStep {
  private static final long MAX_BUFFERED_BYTES = 64 << 20;
  private static final long EMIT_BATCH_BYTES = 2 << 20;

  private final CapturedTableRegistry tableRegistry;
  private final TableName table;
  private final AdaptiveRowCursor cursor;
  private final SnapshotAckTracker.TableAckState ackState;
  private final List<StreamedChange> bufferedChanges = new ArrayList<>();
  private long bufferedBytes;
  private @Nullable SnapshotRowEmitter rowEmitter;
  private @Nullable TextTuple currentRow;
  private boolean atLastRow;

  KeylessTableSnapshot(
      SnapshotQueries snapshotQueries,
      CapturedTableRegistry tableRegistry,
      SnapshotAckTracker.TableAckState ackState) {
    this.tableRegistry = tableRegistry;
    this.ackState = ackState;
    table = snapshotQueries.table().name();
    cursor = snapshotQueries.selectAllRows();
    currentRow = cursor.next();
  }

  @Override
  public boolean handleChange(StreamedChange change) {
    bufferedChanges.add(change);
    bufferedBytes +=
        200
            + Stream.of(change.before(), change.after())
                .filter(Objects::nonNull)
                .mapToLong(TextTuple::estimateSizeBytes)
                .sum();
    if (rowEmitter == null && blocksStream()) {
      // The stream cannot pause before it has reached the marker, so the snapshot restarts.
      tableRegistry.requestSnapshot(
          table, "a large transaction exceeded the change buffer at the start of its snapshot");
    }
    return true;
  }

  @Override
  public void handleMarker(ChangeRecordFactory recordFactory, EventMetadata markerMetadata) {
    rowEmitter = new SnapshotRowEmitter(recordFactory, markerMetadata, null, ackState);
  }

  @Override
  public boolean emitRows(Map<String, ?> offset, Consumer<SourceRecord> output) {
    SnapshotRowEmitter emitter = requireNonNull(rowEmitter);
    for (long batchBytes = 0; !atLastRow && batchBytes < EMIT_BATCH_BYTES; ) {
      TextTuple nextRow = cursor.next();
      atLastRow = nextRow == null;
      if (nextRow != null) {
        emitter.emitRow(requireNonNull(currentRow), offset, output);
        currentRow = nextRow;
        batchBytes += 100 + nextRow.estimateSizeBytes();
      }
    }
    if (!atLastRow || !emitter.tryEmitEnd(currentRow, offset, output)) {
      return false;
    }
    Position position = emitter.getPosition();
    for (StreamedChange change : bufferedChanges) {
      // A change from before the marker must be ordered after the rows, and may use two positions.
      position = change.metadata().position().max(position.nextOrdinal().nextOrdinal());
      change.emitRecords(change.metadata().withPosition(position).withOffset(offset), null, output);
    }
    cursor.close();
    tableRegistry.finishSnapshot(table);
    return true;
  }

  @Override
  public boolean blocksStream() {
    return bufferedBytes > MAX_BUFFERED_BYTES;
  }

  @Override
  public boolean hasImmediateWork() {
    return !atLastRow;
  }
}
