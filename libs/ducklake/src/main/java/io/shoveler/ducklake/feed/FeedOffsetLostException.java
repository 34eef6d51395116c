package io.shoveler.ducklake.feed;

import io.shoveler.core.ShovelerException;

/**
 * Thrown when the changes since a reader's offset cannot be computed, so the reader must
 * re-snapshot the table.
 */
public final class FeedOffsetLostException extends ShovelerException {
  /**
   * Creates the exception.
   *
   * @param reason a clause that callers append after "because"
   */
  public FeedOffsetLostException(String reason) {
    super(reason);
  }

  static FeedOffsetLostException forExpiredSnapshot(long snapshotId) {
    return new FeedOffsetLostException("snapshot " + snapshotId + " has expired");
  }
}
