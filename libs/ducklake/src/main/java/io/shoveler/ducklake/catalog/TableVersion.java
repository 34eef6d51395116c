package io.shoveler.ducklake.catalog;

import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.StatementBatch;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The version and maintenance counters of a managed table, which determine whether its cached state
 * is still valid.
 *
 * @param snapshotId the snapshot id of Shoveler's latest commit to the table
 * @param snapshotTimeMicros the {@link SnapshotCommit.AllocatedSnapshot#snapshotTimeMicros} of that
 *     commit
 * @param layoutSnapshotId the snapshot id of Shoveler's latest commit that changed the table's
 *     layout (its files or schema), as opposed to only adding inlined rows and deletes
 * @param foreignSnapshotId the snapshot id of the latest commit to the table by any other writer,
 *     or 0
 * @param inlinedSinceMicros the time since which rows have been inlined, which changes with each
 *     flush; 0 if there are no inlined rows
 * @param rowsAgeMillis the age of the oldest inlined row, or -1 if there is none
 * @param fileRowCount the number of rows in data files when maintenance last evaluated them
 * @param latestSnapshotId the lake's latest snapshot id when this version was read
 */
public record TableVersion(
    long tableId,
    long nameKey,
    long snapshotId,
    long snapshotTimeMicros,
    long layoutSnapshotId,
    long foreignSnapshotId,
    MaintenanceBacklog backlog,
    long inlinedSinceMicros,
    long rowsAgeMillis,
    long deletesAgeMillis,
    long fileRowCount,
    long latestSnapshotId) {

  private static final String SELECT_SQL =
      """
      SELECT table_id, name_key, t.snapshot_id, stamp, reshaped_snapshot,
        coalesce((SELECT snapshot_id FROM lake.shoveler_foreign_commit WHERE table_id = t.table_id), 0),
        inlined_rows, inlined_bytes, inlined_deletes, new_files,
        coalesce(date_part('epoch', clock_timestamp() - rows_since) * 1000, -1)::int8,
        coalesce(date_part('epoch', clock_timestamp() - deletes_since) * 1000, -1)::int8,
        file_rows, (SELECT max(snapshot_id) FROM lake.ducklake_snapshot),
             (extract(epoch FROM rows_since) * 1000000)::int8
      FROM lake.shoveler_table t
      """;

  /** Adds a query for the versions of the managed tables among {@code nameKeys}. */
  public static void readByNameKey(
      DuckLakeCatalog catalog,
      StatementBatch batch,
      long[] nameKeys,
      Consumer<TableVersion> versionConsumer) {
    batch.addQuery(
        catalog.qualifySql(SELECT_SQL + "WHERE name_key = ANY(?)"),
        row -> versionConsumer.accept(fromResultSet(row)),
        (Object) nameKeys);
  }

  public static Optional<TableVersion> readByNameKey(
      DuckLakeCatalog catalog, PostgresConnection database, long nameKey) {
    return database.queryFirst(
        catalog.qualifySql(SELECT_SQL + "WHERE name_key = ?"),
        TableVersion::fromResultSet,
        nameKey);
  }

  /** Returns the versions of all managed tables that have not been dropped. */
  public static List<TableVersion> readAll(DuckLakeCatalog catalog, PostgresConnection database) {
    return database.queryRows(
        catalog.qualifySql(
            SELECT_SQL
                + "WHERE table_id IN (SELECT table_id FROM lake.ducklake_table WHERE end_snapshot IS NULL)"),
        TableVersion::fromResultSet);
  }

  /** Records a commit to the table. */
  public void recordCommit(
      SnapshotCommit commit, MaintenanceBacklog backlogDelta, boolean layoutChanged) {
    commit.expectForeignSnapshot(tableId, foreignSnapshotId);
    commit.addStatement(
        """
        UPDATE lake.shoveler_table SET
          snapshot_id = c.snapshot, stamp = current_setting('shoveler.stamp')::int8,
          reshaped_snapshot = CASE WHEN c.reshaped THEN c.snapshot ELSE reshaped_snapshot END,
          inlined_rows = inlined_rows + c.rows, inlined_bytes = inlined_bytes + c.bytes,
          inlined_deletes = greatest(0, inlined_deletes + c.deletes), new_files = new_files + c.files,
          rows_since = CASE WHEN inlined_rows + c.rows <= 0 THEN NULL
            WHEN c.rows < 0 THEN now() ELSE coalesce(rows_since, now()) END,
          deletes_since = CASE WHEN inlined_deletes + c.deletes <= 0 THEN NULL
            WHEN c.deletes < 0 THEN now() ELSE coalesce(deletes_since, now()) END
        FROM (SELECT current_setting('shoveler.snapshot')::int8, ?, ?, ?, ?, ?)
          c (snapshot, reshaped, rows, bytes, deletes, files)
        WHERE table_id = ?\
        """,
        layoutChanged,
        backlogDelta.inlinedRowCount(),
        backlogDelta.inlinedBytes(),
        backlogDelta.inlinedDeleteCount(),
        backlogDelta.newFileCount(),
        tableId);
  }

  /** Returns the version that results from a commit for which {@link #recordCommit} was called. */
  public TableVersion withCommit(
      SnapshotCommit.AllocatedSnapshot allocatedSnapshot, MaintenanceBacklog backlogDelta) {
    return new TableVersion(
        tableId,
        nameKey,
        allocatedSnapshot.snapshotId(),
        allocatedSnapshot.snapshotTimeMicros(),
        layoutSnapshotId,
        foreignSnapshotId,
        backlog.plus(backlogDelta),
        inlinedSinceMicros,
        rowsAgeMillis,
        deletesAgeMillis,
        fileRowCount,
        allocatedSnapshot.snapshotId());
  }

  /** Records that the new files counted in this version's backlog need no merging. */
  public void recordFilesEvaluated(
      DuckLakeCatalog catalog, PostgresConnection database, long currentFileRowCount) {
    database.execute(
        catalog.qualifySql(
            "UPDATE lake.shoveler_table SET new_files = greatest(0, new_files - ?), file_rows = ? WHERE table_id = ?"),
        backlog.newFileCount(),
        currentFileRowCount,
        tableId);
  }

  /**
   * Returns whether this version's snapshot still exists in the lake. A restore of the catalog can
   * remove it.
   */
  public boolean isInHistory(DuckLakeCatalog catalog, PostgresConnection database) {
    return database.hasRows(
        catalog.qualifySql(DuckLakeCatalog.SNAPSHOT_EXISTS_SQL), snapshotId, snapshotTimeMicros);
  }

  private static TableVersion fromResultSet(ResultSet row) throws SQLException {
    return new TableVersion(
        row.getLong(1),
        row.getLong(2),
        row.getLong(3),
        row.getLong(4),
        row.getLong(5),
        row.getLong(6),
        new MaintenanceBacklog(row.getLong(7), row.getLong(8), row.getLong(9), row.getLong(10)),
        row.getLong(15),
        row.getLong(11),
        row.getLong(12),
        row.getLong(13),
        row.getLong(14));
  }
}
