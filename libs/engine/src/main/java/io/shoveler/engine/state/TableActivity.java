package io.shoveler.engine.state;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.shoveler.core.Position;
import io.shoveler.core.change.ChangeEvent;
import io.shoveler.core.change.Operation;
import io.shoveler.core.change.SnapshotInfo;

/** A table's metrics for operators. It is stored as part of {@link TableProgress}. */
public final class TableActivity {
  /** The number of changes received, including stale ones. */
  @JsonProperty("changes")
  private long changeCount;

  /** The number of changes that were discarded as replayed or superseded. */
  @JsonProperty("staleChanges")
  private long staleChangeCount;

  @JsonProperty("commits")
  private long commitCount;

  /**
   * The duration of the commit before the latest, because a commit cannot store its own duration.
   */
  @JsonProperty("commitMicros")
  private long commitMicros;

  /** The time from the source commit of the latest change to its arrival. */
  @JsonProperty("lagMicros")
  private long lagMicros;

  /** The number of rows received from the latest table snapshot. */
  @JsonProperty("copiedRows")
  private long snapshotRowCount;

  /** The start position of that snapshot. */
  @JsonProperty("copyStart")
  private Position snapshotStart = Position.ZERO;

  public long getChangeCount() {
    return changeCount;
  }

  public long getStaleChangeCount() {
    return staleChangeCount;
  }

  public long getCommitCount() {
    return commitCount;
  }

  public long getCommitMicros() {
    return commitMicros;
  }

  public long getLagMicros() {
    return lagMicros;
  }

  public long getSnapshotRowCount() {
    return snapshotRowCount;
  }

  public void recordStaleChange() {
    staleChangeCount++;
  }

  /**
   * Records a commit.
   *
   * @param changeLagMicros the age of its last change, which clock skew can make negative
   * @param previousCommitMicros the duration of the task's previous commit; 0 if there was none
   */
  public void recordCommit(long changeLagMicros, long previousCommitMicros) {
    commitCount++;
    lagMicros = Math.max(0, changeLagMicros);
    if (previousCommitMicros > 0) {
      commitMicros = previousCommitMicros;
    }
  }

  public void recordChange(ChangeEvent change) {
    changeCount++;
    SnapshotInfo snapshotInfo = change.snapshot();
    if (snapshotInfo != null && change.operation() == Operation.READ) {
      if (snapshotInfo.startPosition().isAfter(snapshotStart)) {
        snapshotStart = snapshotInfo.startPosition();
        snapshotRowCount = 0;
      }
      snapshotRowCount += snapshotInfo.startPosition().equals(snapshotStart) ? 1 : 0;
    }
  }
}
