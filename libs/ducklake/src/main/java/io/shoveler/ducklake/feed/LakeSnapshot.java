package io.shoveler.ducklake.feed;

import io.shoveler.ducklake.catalog.DuckLakeCatalog;
import java.sql.ResultSet;
import java.sql.SQLException;

/**
 * A snapshot of the lake.
 *
 * @param timeMicros the snapshot's time, in microseconds since the Unix epoch
 * @param nextFileId a lower bound for the ids of files that are committed later
 * @param changesMade the snapshot's {@code changes_made} value
 */
public record LakeSnapshot(
    long id, long timeMicros, long schemaVersion, long nextFileId, String changesMade) {
  static final String SELECT_SQL =
      """
      SELECT snapshot_id, %s, schema_version, next_file_id,
        coalesce((SELECT changes_made FROM lake.ducklake_snapshot_changes WHERE snapshot_id = s.snapshot_id), '')
      FROM lake.ducklake_snapshot s
      """
          .formatted(DuckLakeCatalog.SNAPSHOT_TIME_MICROS_SQL);

  static LakeSnapshot of(ResultSet row) throws SQLException {
    return new LakeSnapshot(
        row.getLong(1), row.getLong(2), row.getLong(3), row.getLong(4), row.getString(5));
  }
}
