package io.shoveler.ducklake.maintenance;

import com.google.common.collect.Maps;
import io.shoveler.core.TransientException;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.StatementBatch;
import io.shoveler.ducklake.catalog.DataFile;
import io.shoveler.ducklake.catalog.InlinedDeleteTable;
import io.shoveler.ducklake.catalog.LakeAdvisoryLocks;
import io.shoveler.ducklake.catalog.LakeTable;
import io.shoveler.ducklake.catalog.MaintenanceBacklog;
import io.shoveler.ducklake.catalog.PositionDeletes;
import io.shoveler.ducklake.catalog.SnapshotCommit;
import io.shoveler.ducklake.catalog.TableVersion;
import io.shoveler.ducklake.catalog.UncommittedFile;
import io.shoveler.ducklake.parquet.DuckDbSession;
import io.shoveler.ducklake.parquet.ParquetWriter;
import io.shoveler.ducklake.write.LakeContext;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;

/**
 * One maintenance transaction on one table. It works from a lake snapshot concurrently with
 * writers, and takes the write lock only to carry over their concurrent deletes and to commit.
 */
final class MaintenanceJob {
  private final LakeContext lake;
  private final PostgresConnection database;
  private final TableVersion tableVersion;
  private final LakeTable table;

  private MaintenanceJob(
      LakeContext lake, PostgresConnection database, TableVersion tableVersion, LakeTable table) {
    this.lake = lake;
    this.database = database;
    this.tableVersion = tableVersion;
    this.table = table;
  }

  /**
   * Runs {@code action} under the table's maintenance lock, and returns whether it did any work.
   *
   * @param waitForLock whether to block if another session holds the lock, instead of skipping the
   *     action
   */
  static boolean run(
      LakeContext lake,
      PostgresConnection database,
      long nameKey,
      boolean waitForLock,
      Predicate<MaintenanceJob> action) {
    return runInTransaction(
        lake,
        database,
        nameKey,
        waitForLock,
        () ->
            TableVersion.readByNameKey(lake.catalog(), database, nameKey)
                .flatMap(tableVersion ->
                    LakeTable.findById(lake.catalog(), database, tableVersion.tableId())
                        .map(table -> new MaintenanceJob(lake, database, tableVersion, table)))
                .filter(action)
                .isPresent());
  }

  /**
   * Runs {@code action} under a maintenance lock, and rolls back anything that it does not commit.
   */
  static boolean runInTransaction(
      LakeContext lake,
      PostgresConnection database,
      long lockKey,
      boolean waitForLock,
      BooleanSupplier action) {
    database
        .newBatch()
        .add("BEGIN ISOLATION LEVEL READ COMMITTED")
        .add(
            """
            SELECT set_config('shoveler.writer', 'on', true), set_config('jit', 'off', true),
              set_config('idle_in_transaction_session_timeout', '10min', true)\
            """)
        .execute();
    try {
      return LakeAdvisoryLocks.lockForMaintenance(lake.catalog(), database, lockKey, waitForLock)
          && action.getAsBoolean();
    } finally {
      // Postgres logs a warning for a ROLLBACK outside a transaction.
      if (((BaseConnection) database.getJdbcConnection()).getTransactionState()
          != TransactionState.IDLE) {
        database.execute("ROLLBACK");
      }
    }
  }

  LakeContext getLakeContext() {
    return lake;
  }

  PostgresConnection getDatabase() {
    return database;
  }

  /** Returns the table's version at the start of the job. */
  TableVersion getTableVersion() {
    return tableVersion;
  }

  LakeTable getTable() {
    return table;
  }

  InlinedDeleteTable getInlinedDeleteTable() {
    return new InlinedDeleteTable(lake.catalog(), table.id());
  }

  List<DataFile> listLiveFiles() {
    return DataFile.listAtSnapshot(lake.catalog(), database, table, LakeTable.LATEST_SNAPSHOT);
  }

  /** Blocks Shoveler's writers of the table until the job's transaction ends. */
  void acquireWriteLock() {
    StatementBatch batch = database.newBatch();
    // A process that stalls while it holds the write lock must not block ingestion for long.
    batch.add("SET LOCAL idle_in_transaction_session_timeout = '30s'");
    LakeAdvisoryLocks.lockForWriting(lake.catalog(), batch, tableVersion.nameKey());
    batch.execute();
  }

  /**
   * Acquires the write lock, and begins the job's commit.
   *
   * @param changeType the change type for {@code changes_made}
   * @param sourceFiles files that must still be live and have unchanged delete files
   */
  SnapshotCommit beginCommit(String changeType, List<DataFile> sourceFiles) {
    acquireWriteLock();
    if (!sourceFiles.isEmpty()) {
      Map<Long, DataFile> liveFilesById = Maps.uniqueIndex(listLiveFiles(), DataFile::id);
      for (DataFile source : sourceFiles) {
        DataFile currentFile = liveFilesById.get(source.id());
        if (currentFile == null || !Objects.equals(currentFile.deleteFile(), source.deleteFile())) {
          throw new TransientException(
              "A concurrent writer ended data file "
                  + source.id()
                  + " of table "
                  + table.name()
                  + " or replaced its delete file during maintenance.");
        }
      }
    }
    SnapshotCommit commit = new SnapshotCommit(lake.catalog(), changeType);
    commit.declareChange(changeType, table.id());
    commit.declareMovedRows(table.id());
    return commit;
  }

  void finishCommit(SnapshotCommit commit, MaintenanceBacklog backlogDelta) {
    tableVersion.recordCommit(commit, backlogDelta, true);
    commit.sendAndCommit(database.newBatch());
  }

  /**
   * Writes a delete file and caches its contents for lookups. Returns null if {@code deletes} is
   * empty.
   */
  @Nullable UncommittedFile writeDeleteFile(
      DuckDbSession session, String dataFileLocation, PositionDeletes deletes) {
    if (deletes.size() == 0) {
      return null;
    }
    UncommittedFile file =
        new ParquetWriter(session, table).writeDeleteFile(dataFileLocation, deletes);
    lake.indexCache()
        .cacheDeletedRows(
            table.directory() + file.path(), deletes.toBitmapAsOf(LakeTable.LATEST_SNAPSHOT));
    return file;
  }

  /**
   * Vacuums an inlined table. Readers also scan its dead tuples, and autovacuum runs only once a
   * minute.
   */
  void vacuumTable(String qualifiedName) {
    database.execute("VACUUM (SKIP_LOCKED, TRUNCATE false) " + qualifiedName);
  }
}
