package io.shoveler.ducklake.catalog;

import io.shoveler.core.db.PostgresConnection;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.roaringbitmap.RoaringBitmap;

/**
 * The Postgres table that stores a lake table's position deletes until they are flushed to delete
 * files.
 */
public final class InlinedDeleteTable {
  private static final int MAX_DELETES_PER_STATEMENT = 500_000;
  // Fetching one aggregated value per file is many times faster than fetching one row per delete.
  private static final String SELECT_BY_FILE_SQL =
      "SELECT file_id, string_agg(int4send(row_id::int4) || int8send(begin_snapshot), '') FROM ";

  private final DuckLakeCatalog catalog;
  private final String qualifiedName;

  public InlinedDeleteTable(DuckLakeCatalog catalog, long tableId) {
    this.catalog = catalog;
    this.qualifiedName = catalog.qualifyTableName("ducklake_inlined_delete_" + tableId);
  }

  /**
   * Returns whether the table exists. DuckDB creates it on the first inlined delete; a managed
   * table always has it.
   */
  public boolean tableExists(PostgresConnection database) {
    return database.hasRows("SELECT WHERE to_regclass(?) IS NOT NULL", qualifiedName);
  }

  /** Returns the deletes committed at or before {@code snapshotId}, by data file id. */
  public Map<Long, PositionDeletes> readUpTo(PostgresConnection database, long snapshotId) {
    return readByFileId(
        database, SELECT_BY_FILE_SQL + qualifiedName + " WHERE begin_snapshot <= ?", snapshotId);
  }

  /**
   * Returns the deletes in {@code files} committed at or before {@code snapshotId}, by data file
   * id.
   */
  public Map<Long, PositionDeletes> readUpTo(
      PostgresConnection database, long snapshotId, List<DataFile> files) {
    return readByFileId(
        database,
        SELECT_BY_FILE_SQL + qualifiedName + " WHERE begin_snapshot <= ? AND file_id = ANY(?)",
        snapshotId,
        DataFile.collectIds(files));
  }

  /**
   * Returns the deletes committed after {@code snapshotId}, and all deletes of files with an id
   * above {@code fileId}, by data file id.
   */
  public Map<Long, PositionDeletes> readAfter(
      PostgresConnection database, long snapshotId, long fileId) {
    return readByFileId(
        database,
        SELECT_BY_FILE_SQL + qualifiedName + " WHERE begin_snapshot > ? OR file_id > ?",
        snapshotId,
        fileId);
  }

  /**
   * Removes all deletes of {@code files}, and returns those committed after {@code snapshotId}, by
   * data file id.
   */
  public Map<Long, PositionDeletes> removeForFiles(
      PostgresConnection database, List<DataFile> files, long snapshotId) {
    return readByFileId(
        database,
        "WITH deleted AS (DELETE FROM "
            + qualifiedName
            + " WHERE file_id = ANY(?) RETURNING *) "
            + SELECT_BY_FILE_SQL
            + "deleted WHERE begin_snapshot > ?",
        DataFile.collectIds(files),
        snapshotId);
  }

  /**
   * Removes the deletes committed at or before {@code snapshotId}, except those in files that
   * DuckDB has ended, which time travel still needs.
   */
  public void removeUpTo(PostgresConnection database, long snapshotId, Set<Long> fileIds) {
    database.execute(
        "DELETE FROM "
            + qualifiedName
            + catalog.qualifySql(
                " WHERE begin_snapshot <= ? AND file_id <> ALL (ARRAY("
                    + "SELECT data_file_id FROM lake.ducklake_data_file WHERE data_file_id = ANY(?) AND end_snapshot IS NOT NULL))"),
        snapshotId,
        fileIds.toArray(Long[]::new));
  }

  /** Removes all deletes of {@code files} as part of {@code commit}. */
  public void removeForFiles(SnapshotCommit commit, List<DataFile> files) {
    commit.addStep(batch ->
        batch.add(
            "DELETE FROM " + qualifiedName + " WHERE file_id = ANY(?)",
            (Object) DataFile.collectIds(files)));
  }

  /** Marks rows as deleted in the commit's snapshot. */
  public void insertDeletes(SnapshotCommit commit, Map<Long, RoaringBitmap> rowsByFileId) {
    String sql =
        "INSERT INTO "
            + qualifiedName
            + " SELECT unnest(?::int8[]), unnest(?::int4[]), "
            + SnapshotCommit.SNAPSHOT_ID_SQL;
    commit.addStep(batch -> {
      long deleteCount =
          rowsByFileId.values().stream().mapToLong(RoaringBitmap::getLongCardinality).sum();
      long[] fileIds = new long[(int) Math.min(deleteCount, MAX_DELETES_PER_STATEMENT)];
      int[] rowNumbers = new int[fileIds.length];
      int count = 0;
      for (Map.Entry<Long, RoaringBitmap> file : rowsByFileId.entrySet()) {
        for (int rowNumber : file.getValue().toArray()) {
          if (count == rowNumbers.length) {
            batch.add(sql, fileIds, rowNumbers).execute();
            count = 0;
          }
          fileIds[count] = file.getKey();
          rowNumbers[count++] = rowNumber;
        }
      }
      batch.add(sql, Arrays.copyOf(fileIds, count), Arrays.copyOf(rowNumbers, count));
    });
  }

  /**
   * Inserts earlier deletes, with their original snapshot ids, for rows that the commit moves to a
   * new data file.
   */
  public void carryOverDeletes(SnapshotCommit commit, int fileIdOffset, PositionDeletes deletes) {
    if (deletes.size() > 0) {
      String sql =
          "INSERT INTO "
              + qualifiedName
              + " SELECT "
              + SnapshotCommit.FIRST_FILE_ID_SQL
              + " + ?, unnest(?::int4[]), unnest(?::int8[])";
      int[] rowNumbers = IntStream.range(0, deletes.size()).map(deletes::getRowNumber).toArray();
      long[] snapshotIds =
          IntStream.range(0, deletes.size()).mapToLong(deletes::getSnapshotId).toArray();
      commit.addStep(batch -> batch.add(sql, fileIdOffset, rowNumbers, snapshotIds));
    }
  }

  public long countRows(PostgresConnection database) {
    return database
        .queryFirst("SELECT count(*) FROM " + qualifiedName, row -> row.getLong(1))
        .orElseThrow();
  }

  /** Returns the quoted, schema-qualified table name. */
  public String getQualifiedName() {
    return qualifiedName;
  }

  /**
   * Creates the table if it does not exist, and installs the trigger that blocks DuckDB's flush.
   */
  void prepareForManagement(PostgresConnection database) {
    database
        .newBatch()
        .add(
            "CREATE TABLE IF NOT EXISTS "
                + qualifiedName
                + " (file_id bigint, row_id bigint, begin_snapshot bigint)")
        .add(catalog.qualifySql("SELECT lake.shoveler_guard(?::regclass)"), qualifiedName)
        .execute();
  }

  private static Map<Long, PositionDeletes> readByFileId(
      PostgresConnection database, String sql, Object... parameters) {
    Map<Long, PositionDeletes> deletesByFileId = new HashMap<>();
    database
        .newBatch()
        .addQuery(
            sql + " GROUP BY file_id",
            row -> {
              PositionDeletes deletes = new PositionDeletes();
              for (ByteBuffer buffer = ByteBuffer.wrap(row.getBytes(2)); buffer.hasRemaining(); ) {
                deletes.add(buffer.getInt(), buffer.getLong());
              }
              deletesByFileId.put(row.getLong(1), deletes);
            },
            parameters)
        .execute();
    return deletesByFileId;
  }
}
