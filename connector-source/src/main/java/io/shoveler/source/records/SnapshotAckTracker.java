package io.shoveler.source.records;

import io.shoveler.core.Position;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * Tracks, from the producer's acknowledgements, which partitions received the rows of a table
 * snapshot. A connector cannot query a topic's partition count, so the snapshot's last row carries
 * these end positions to tell the sinks what to wait for.
 */
public final class SnapshotAckTracker {
  /** The acknowledgement state of one table snapshot. */
  public final class TableAckState {
    private final Map<Integer, Position> endPositions;
    private int unacknowledgedCount;

    private TableAckState(Map<Integer, Position> endPositions) {
      this.endPositions = new TreeMap<>(endPositions);
    }

    SourceRecord trackRecord(SourceRecord record, Position position) {
      synchronized (pendingAcks) {
        unacknowledgedCount++;
        pendingAcks.put(record.value(), new PendingAck(this, position));
      }
      return record;
    }

    public boolean isFullyAcknowledged() {
      synchronized (pendingAcks) {
        return unacknowledgedCount == 0;
      }
    }

    public Map<Integer, Position> getEndPositions() {
      synchronized (pendingAcks) {
        return new TreeMap<>(endPositions);
      }
    }
  }

  private record PendingAck(TableAckState ackState, Position position) {}

  /**
   * Keyed by the identity of the record's value, which is preserved when the record is rebuilt with
   * a later offset.
   */
  private final IdentityHashMap<Object, PendingAck> pendingAcks = new IdentityHashMap<>();

  public TableAckState createTableState(Map<Integer, Position> endPositions) {
    return new TableAckState(endPositions);
  }

  /**
   * Records the acknowledgement of {@code record}.
   *
   * @param partition null if the record was filtered out
   */
  public void acknowledgeRecord(SourceRecord record, @Nullable Integer partition) {
    synchronized (pendingAcks) {
      PendingAck pendingAck = pendingAcks.isEmpty() ? null : pendingAcks.remove(record.value());
      if (pendingAck != null) {
        pendingAck.ackState().unacknowledgedCount--;
        if (partition != null) {
          pendingAck.ackState().endPositions.merge(partition, pendingAck.position(), Position::max);
        }
      }
    }
  }
}
