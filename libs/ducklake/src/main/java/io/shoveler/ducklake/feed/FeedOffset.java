package io.shoveler.ducklake.feed;

import com.fasterxml.jackson.annotation.JsonProperty;

/**
 * A reader's position in the change feed of one table. Stored as JSON.
 *
 * @param snapshotTimeMicros the snapshot's time, which distinguishes it from a snapshot with the
 *     same id after a restore
 * @param lastChangeSnapshotId the last snapshot up to this offset that may have changed the table's
 *     rows. A DuckDB delete that loses the race for a snapshot id keeps that id in its delete file,
 *     so deletes with a later snapshot id were not yet committed at this offset.
 * @param rowCount the table's row count
 * @param rowCountUnverified whether a delete may have been recorded under a snapshot before {@code
 *     lastChangeSnapshotId}, which only a row count can detect
 * @param hasRoundableValues whether an inlined row has a value that DuckDB's flush will round
 */
public record FeedOffset(
    @JsonProperty("snapshot") long snapshotId,
    @JsonProperty("stamp") long snapshotTimeMicros,
    @JsonProperty("changed") long lastChangeSnapshotId,
    @JsonProperty("rows") long rowCount,
    @JsonProperty("unchecked") boolean rowCountUnverified,
    @JsonProperty("fragile") boolean hasRoundableValues) {
  FeedOffset advanceTo(LakeSnapshot laterSnapshot) {
    return new FeedOffset(
        laterSnapshot.id(),
        laterSnapshot.timeMicros(),
        lastChangeSnapshotId,
        rowCount,
        rowCountUnverified,
        hasRoundableValues);
  }

  FeedOffset addToRowCount(long rowCountDelta) {
    return new FeedOffset(
        snapshotId,
        snapshotTimeMicros,
        lastChangeSnapshotId,
        rowCount + rowCountDelta,
        rowCountUnverified,
        hasRoundableValues);
  }
}
