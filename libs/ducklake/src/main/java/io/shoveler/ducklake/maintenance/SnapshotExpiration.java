package io.shoveler.ducklake.maintenance;

import com.google.common.collect.Maps;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.StatementBatch;
import io.shoveler.ducklake.catalog.DuckLakeCatalog;
import io.shoveler.ducklake.catalog.FileMetadataWriter;
import io.shoveler.ducklake.catalog.LakeTable;
import io.shoveler.ducklake.catalog.ReaderLeases;
import io.shoveler.ducklake.settings.RetentionSettings;
import io.shoveler.ducklake.write.LakeContext;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Expires lake snapshots, and removes the files and inlined data tables that only they referenced.
 */
final class SnapshotExpiration {
  // DuckDB's commit retries get slower as the number of snapshots grows.
  private static final int MAX_UNTHINNED_SNAPSHOTS = 10_000;

  private SnapshotExpiration() {}

  /**
   * Expires all but the recent snapshots and the last of each thinning interval. It retains every
   * snapshot that a Shoveler reader still needs, and every snapshot committed since an open lake
   * transaction began: that transaction would reuse an expired id and commit without a conflict
   * check.
   */
  static void expireSnapshots(LakeContext lake, PostgresConnection database) {
    RetentionSettings retention = lake.settings().retention();
    database.execute(
        lake.catalog()
            .qualifySql(
                """
                WITH open AS (
                  SELECT max(age(backend_xmin)) AS age FROM pg_stat_activity
                  WHERE pid <> pg_backend_pid() AND pid IN (
                    SELECT pid FROM pg_locks WHERE relation = ?::regclass AND mode = 'AccessShareLock')),
                horizon AS (
                  SELECT max(snapshot_id) AS head, least(
                    max(snapshot_id),
                    ?, min(snapshot_id) FILTER (WHERE age(s.xmin) BETWEEN 0 AND open.age) - 1) AS id
                  FROM lake.ducklake_snapshot s, open),
                ages AS (
                  SELECT snapshot_id, date_part('epoch', now() - snapshot_time) * 1000 AS millis,
                    floor(date_part('epoch', snapshot_time) * 1000 / ?) AS period
                  FROM lake.ducklake_snapshot),
                ranked AS (
                  SELECT *, period = lead(period) OVER (ORDER BY snapshot_id) AS followed FROM ages),
                expired AS (
                  DELETE FROM lake.ducklake_snapshot_changes c USING ranked r, horizon h
                  WHERE c.snapshot_id = r.snapshot_id AND r.snapshot_id < h.id AND (? OR author = 'shoveler')
                    AND (millis > ? OR (r.snapshot_id <= h.head - ? AND millis > 60000))
                    AND (followed OR millis > ?)
                  RETURNING c.snapshot_id)
                DELETE FROM lake.ducklake_snapshot WHERE snapshot_id IN (TABLE expired)\
                """),
        lake.catalog().qualifyTableName("ducklake_snapshot"),
        ReaderLeases.findOldestRetainedSnapshotId(lake.catalog(), database),
        Math.max(1, retention.thinningInterval().toMillis()),
        retention.expireForeignSnapshots(),
        retention.fullRetention().toMillis(),
        MAX_UNTHINNED_SNAPSHOTS,
        retention.thinnedRetention().toMillis());
  }

  /** Schedules the deletion of the ended files of managed tables that no snapshot references. */
  static void scheduleUnreferencedFiles(LakeContext lake, PostgresConnection database) {
    DuckLakeCatalog catalog = lake.catalog();
    Map<Long, LakeTable.LakeTableEntry> tablesById =
        Maps.uniqueIndex(
            LakeTable.listTables(catalog, database, LakeTable.LATEST_SNAPSHOT),
            LakeTable.LakeTableEntry::id);
    StatementBatch removalBatch = database.newBatch();
    database
        .newBatch()
        .addQuery(
            catalog.qualifySql(
                """
                SELECT table_id, array_agg(data_file_id)
                FROM lake.ducklake_data_file f JOIN lake.shoveler_table USING (table_id)
                WHERE end_snapshot IS NOT NULL AND end_snapshot <= (
                  SELECT min(snapshot_id) FROM lake.ducklake_snapshot WHERE snapshot_id >= f.begin_snapshot)
                GROUP BY 1\
                """),
            row -> {
              LakeTable.LakeTableEntry table = tablesById.get(row.getLong(1));
              if (table != null) {
                FileMetadataWriter.removeFiles(
                    catalog,
                    removalBatch,
                    table.directory(),
                    Stream.of((Long[]) row.getArray(2).getArray()).mapToLong(id -> id).toArray());
              }
            })
        .execute();
    removalBatch.execute();
  }

  /** Drops a batch of the unregistered inlined data tables that no snapshot references. */
  static void dropRetiredTables(LakeContext lake, PostgresConnection database) {
    DuckLakeCatalog catalog = lake.catalog();
    database
        .queryRows(
            catalog.qualifySql(
                """
                DELETE FROM lake.shoveler_retired_table WHERE table_name IN (
                  SELECT table_name FROM lake.shoveler_retired_table r
                  WHERE NOT EXISTS (SELECT FROM lake.ducklake_snapshot
                      WHERE snapshot_id >= r.begin_snapshot AND snapshot_id < r.end_snapshot)
                    AND NOT EXISTS (SELECT FROM pg_locks
                      WHERE relation = to_regclass(format('%I.%I', ?::text, table_name)))
                  LIMIT 200)
                RETURNING table_name\
                """),
            row -> row.getString(1),
            catalog.getMetadataSchema())
        .forEach(
            name -> database.execute("DROP TABLE IF EXISTS " + catalog.qualifyTableName(name)));
  }
}
