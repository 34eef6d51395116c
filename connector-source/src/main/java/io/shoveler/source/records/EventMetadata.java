package io.shoveler.source.records;

import io.shoveler.core.Position;
import java.util.Map;

/**
 * The position, transaction and commit time of a change event.
 *
 * @param previousCommitLsn the end LSN of the previous transaction
 * @param commitTimeMicros the commit time; see {@link io.shoveler.core.Temporals}
 * @param offset the offset from which a restart redelivers the change
 */
public record EventMetadata(
    Position position,
    long lsn,
    long previousCommitLsn,
    long commitTimeMicros,
    long xid,
    Map<String, ?> offset) {

  public EventMetadata withPosition(Position newPosition) {
    return new EventMetadata(newPosition, lsn, previousCommitLsn, commitTimeMicros, xid, offset);
  }

  public EventMetadata withOffset(Map<String, ?> newOffset) {
    return new EventMetadata(position, lsn, previousCommitLsn, commitTimeMicros, xid, newOffset);
  }
}
