package io.shoveler.source.postgres;

import io.shoveler.core.Position;
import io.shoveler.source.postgres.offsets.ProducedOffsetTracker;
import io.shoveler.source.postgres.offsets.SourceOffset;
import io.shoveler.source.postgres.wal.WalMessage;
import io.shoveler.source.records.EventMetadata;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the {@link StreamState} and the source offset, and assigns each change its position.
 * Performs no I/O.
 */
final class StreamCursor {
  private final long epoch;
  private final ProducedOffsetTracker producedOffsets;
  private StreamState state;
  private SourceOffset offset;
  private Map<String, ?> offsetMap;

  /** The offset after the previous commit, or null until the first commit on this connection. */
  private @Nullable SourceOffset lastCommitOffset;

  /**
   * Index within the transaction. It also counts changes to tables that are not captured, so that
   * positions do not depend on the configuration.
   */
  private long ordinal;

  StreamCursor(SourceOffset startOffset, ProducedOffsetTracker producedOffsets) {
    this.producedOffsets = producedOffsets;
    epoch = startOffset.epoch();
    state = StreamState.of(startOffset);
    offset = startOffset;
    offsetMap = producedOffsets.addToOffset(startOffset.toMap());
  }

  /** Returns the epoch, which is constant for a connection. Thread-safe. */
  long getEpoch() {
    return epoch;
  }

  StreamState getState() {
    return state;
  }

  /** Returns the offset of the last transaction boundary, as records carry it. */
  Map<String, ?> getOffsetMap() {
    return offsetMap;
  }

  void beginTransaction(WalMessage.BeginMessage begin) {
    state = state.beginTransaction(begin);
    ordinal = 0;
  }

  /** Assigns the next position of the current transaction to the change at {@code lsn}. */
  EventMetadata nextEventMetadata(long lsn) {
    WalMessage.BeginMessage begin = state.getBeginMessage();
    // Odd ordinals are reserved for the insert of a primary-key update.
    ordinal += 2;
    return new EventMetadata(
        new Position(epoch, begin.commitLsn(), ordinal),
        lsn,
        offset.endLsn(),
        begin.commitTimeMicros(),
        Integer.toUnsignedLong(begin.xid()),
        offsetMap);
  }

  /** Returns the metadata of a logical message at {@code lsn} that belongs to no transaction. */
  EventMetadata buildNonTransactionalMetadata(long lsn, long nowMicros) {
    return new EventMetadata(
        new Position(epoch, lsn, 0), lsn, offset.endLsn(), nowMicros, 0, offsetMap);
  }

  /**
   * Advances the offset past the current transaction.
   *
   * @return whether the new offset must be stored even if the transaction has no records, because
   *     it is the first on this connection, or its tables or table snapshots have changed
   */
  boolean commitTransaction(long endLsn, String serializedTables, String serializedSnapshots) {
    WalMessage.BeginMessage begin = state.getBeginMessage();
    state = state.commitTransaction();
    offset =
        new SourceOffset(
            epoch,
            offset.clusterId(),
            endLsn,
            begin.commitLsn(),
            begin.commitTimeMicros(),
            serializedTables,
            serializedSnapshots);
    offsetMap = producedOffsets.addToOffset(offset.toMap());
    SourceOffset previousOffset = lastCommitOffset;
    lastCommitOffset = offset;
    return previousOffset == null
        || !previousOffset.serializedSnapshots().equals(serializedSnapshots)
        || !previousOffset.serializedTables().equals(serializedTables);
  }
}
