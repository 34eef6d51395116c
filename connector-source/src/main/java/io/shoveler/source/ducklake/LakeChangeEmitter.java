package io.shoveler.source.ducklake;

import static java.util.Objects.requireNonNull;

import io.shoveler.core.Position;
import io.shoveler.core.change.Operation;
import io.shoveler.ducklake.feed.FeedOffset;
import io.shoveler.ducklake.feed.FeedOffsetLostException;
import io.shoveler.ducklake.feed.RowChange;
import io.shoveler.source.postgres.wal.TextTuple;
import io.shoveler.source.records.EventMetadata;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Assigns positions to the changes that one lake snapshot made to one table, and emits them. */
final class LakeChangeEmitter {
  private static final int MAX_TRACKED_ROWS = 10_000;
  private static final long MAX_TRACKED_BYTES = 16 << 20;

  private final LakeChangeReader.LakeReaderContext context;
  private final LakeEventSchema eventSchema;
  private final FeedOffset feedOffset;
  private final List<@Nullable Object[]> insertedRows = new ArrayList<>();
  private long insertedBytes;
  private boolean trackingLimitExceeded;
  private long ordinal;

  LakeChangeEmitter(
      LakeChangeReader.LakeReaderContext context,
      LakeEventSchema eventSchema,
      FeedOffset feedOffset) {
    this.context = context;
    this.eventSchema = eventSchema;
    this.feedOffset = feedOffset;
  }

  void emitChange(RowChange change) {
    @Nullable Object[] before = change.before();
    @Nullable Object[] after = change.after();
    context.recordQueue().reserveCapacity(requireNonNull(after == null ? before : after));
    TextTuple afterTuple = after == null ? null : eventSchema.toTuple(change.lakeRowId(), after);
    if (before == null) {
      trackInsert(change.lakeRowId(), requireNonNull(after), requireNonNull(afterTuple));
    }
    eventSchema
        .getRecordFactory()
        .emitChange(
            before == null ? Operation.INSERT : after == null ? Operation.DELETE : Operation.UPDATE,
            before == null ? null : eventSchema.toTuple(change.lakeRowId(), before),
            afterTuple,
            nextEventMetadata(),
            null,
            context.recordQueue()::add);
  }

  /**
   * Propagates a schema change by emitting the unchanged {@code row}, or a truncate event if the
   * table is empty.
   */
  void emitSchemaChange(Optional<RowChange> row) {
    row.ifPresentOrElse(
        existingRow ->
            context
                .recordQueue()
                .add(
                    eventSchema
                        .getRecordFactory()
                        .buildReadRecord(
                            eventSchema.toTuple(
                                existingRow.lakeRowId(), requireNonNull(existingRow.after())),
                            nextEventMetadata(),
                            null)),
        () ->
            eventSchema
                .getRecordFactory()
                .emitTruncate(nextEventMetadata(), context.recordQueue()::add));
  }

  boolean isEmpty() {
    return ordinal == 0;
  }

  /** Returns whether a row was inserted whose key may duplicate that of another row. */
  boolean mayHaveDuplicateKeys() {
    return trackingLimitExceeded || !insertedRows.isEmpty();
  }

  /**
   * Returns the inserted rows whose keys may be duplicates, or null if they exceeded the tracking
   * limit.
   */
  @Nullable List<@Nullable Object[]> getInsertedRows() {
    return trackingLimitExceeded ? null : insertedRows;
  }

  private void trackInsert(long lakeRowId, @Nullable Object[] row, TextTuple tuple) {
    if (eventSchema.getKeyIndexes().stream().anyMatch(columnIndex -> row[columnIndex] == null)) {
      throw new FeedOffsetLostException("a row had NULL in its id-columns");
    }
    if (!trackingLimitExceeded
        && (!eventSchema.getKeyIndexes().isEmpty()
            || lakeRowId >= RowChange.FIRST_NON_UNIQUE_ROW_ID)) {
      insertedRows.add(row);
      insertedBytes += tuple.estimateSizeBytes();
      trackingLimitExceeded =
          insertedRows.size() > MAX_TRACKED_ROWS || insertedBytes > MAX_TRACKED_BYTES;
    }
  }

  /**
   * Reserves two positions, which a change needs if its key is equal but has a different text
   * representation, such as 0 and -0.
   */
  private EventMetadata nextEventMetadata() {
    ordinal += 2;
    return LakeEventSchema.buildEventMetadata(
        new Position(
            context.offsetTracker().getCurrentOffset().epoch(), feedOffset.snapshotId(), ordinal),
        feedOffset,
        context.offsetTracker().getOffsetMap());
  }
}
