package io.shoveler.ducklake.maintenance;

import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.catalog.DataFile;
import io.shoveler.ducklake.catalog.TableVersion;
import io.shoveler.ducklake.settings.InliningSettings;
import io.shoveler.ducklake.write.LakeContext;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** Runs a lake's maintenance jobs on one connection, and determines when each is due. */
public final class LakeMaintenance {
  // Writers block when a backlog reaches this multiple of its flush threshold.
  private static final int MAX_ROW_BACKLOG_RATIO = 4;
  private static final int MAX_DELETE_BACKLOG_RATIO = 10;
  private static final int MAX_NEW_FILES = 100;
  private static final long LAKE_LOCK_KEY = 0;

  private final LakeContext lake;
  private final PostgresConnection database;
  private final boolean waitForLock;

  /**
   * Creates an instance that runs its jobs on {@code database}.
   *
   * @param waitForLock whether to block while another session holds a maintenance lock, instead of
   *     skipping the job
   */
  public LakeMaintenance(LakeContext lake, PostgresConnection database, boolean waitForLock) {
    this.lake = lake;
    this.database = database;
    this.waitForLock = waitForLock;
  }

  /** Returns whether the table's backlog is large enough to block its writers. */
  static boolean isOverloaded(TableVersion version, InliningSettings limits) {
    return computeRowBacklogRatio(version, limits) >= MAX_ROW_BACKLOG_RATIO
        || computeDeleteBacklogRatio(version, limits) >= MAX_DELETE_BACKLOG_RATIO
        || version.backlog().newFileCount() >= MAX_NEW_FILES;
  }

  /** Returns the ratio of the table's backlog to its flush threshold. A flush is due at 1. */
  static double computeBacklogRatio(TableVersion version, InliningSettings limits) {
    return Math.max(
        computeRowBacklogRatio(version, limits), computeDeleteBacklogRatio(version, limits));
  }

  static boolean isFlushDue(TableVersion version, InliningSettings limits) {
    return isRowFlushDue(version, limits) || isDeleteFlushDue(version, limits);
  }

  /** Flushes all of a table's inlined rows and inlined deletes to Parquet. */
  public void flushTable(TableVersion version) {
    runTableJob(version, InlinedRowFlush::run);
    runTableJob(version, InlinedDeleteFlush::run);
  }

  /** Runs the flushes that are due, and returns whether any ran. */
  public boolean flushIfDue(TableVersion version) {
    InliningSettings limits = lake.settings().inlining();
    boolean flushedRows =
        runTableJob(
            version,
            job -> isRowFlushDue(job.getTableVersion(), limits) && InlinedRowFlush.run(job));
    return runTableJob(
            version,
            job -> isDeleteFlushDue(job.getTableVersion(), limits) && InlinedDeleteFlush.run(job))
        || flushedRows;
  }

  /**
   * Runs at most one compaction, and returns whether one ran.
   *
   * @param fullCompaction whether to ignore size tiers and the minimum file and delete counts
   */
  public boolean compactTable(TableVersion version, boolean fullCompaction) {
    return runTableJob(
        version,
        job -> {
          List<DataFile> files = job.listLiveFiles();
          Optional<CompactionPlan> plan =
              CompactionPlan.selectPlan(files, lake.settings().compaction(), fullCompaction);
          plan.ifPresentOrElse(
              selectedPlan -> Compaction.run(job, selectedPlan), () -> database.execute("COMMIT"));
          if (plan.filter(CompactionPlan::isMerge).isEmpty()) {
            job.getTableVersion()
                .recordFilesEvaluated(
                    lake.catalog(),
                    database,
                    files.stream().mapToLong(DataFile::recordCount).sum());
          }
          return plan.isPresent();
        });
  }

  /** Expires snapshots, and deletes the scheduled files whose grace period has ended. */
  public void expireSnapshots() {
    runLakeJob(() -> {
      database.execute("SET LOCAL lock_timeout = '1s'");
      SnapshotExpiration.expireSnapshots(lake, database);
      SnapshotExpiration.scheduleUnreferencedFiles(lake, database);
      SnapshotExpiration.dropRetiredTables(lake, database);
      return false;
    });
    for (boolean hasMoreFiles = true; hasMoreFiles; ) {
      hasMoreFiles = runLakeJob(() -> FileCleanup.deleteScheduledFiles(lake, database));
    }
  }

  public void deleteOrphanFiles(TableVersion version) {
    runTableJob(version, FileCleanup::deleteOrphanFiles);
  }

  private boolean runTableJob(TableVersion version, Predicate<MaintenanceJob> action) {
    return MaintenanceJob.run(lake, database, version.nameKey(), waitForLock, action);
  }

  private boolean runLakeJob(BooleanSupplier action) {
    return MaintenanceJob.runInTransaction(
        lake,
        database,
        LAKE_LOCK_KEY,
        waitForLock,
        () -> {
          boolean result = action.getAsBoolean();
          database.execute("COMMIT");
          return result;
        });
  }

  private static boolean isRowFlushDue(TableVersion version, InliningSettings limits) {
    return computeRowBacklogRatio(version, limits) >= 1
        || version.rowsAgeMillis() >= limits.flushInterval().toMillis();
  }

  private static boolean isDeleteFlushDue(TableVersion version, InliningSettings limits) {
    return computeDeleteBacklogRatio(version, limits) >= 1
        || version.deletesAgeMillis() >= limits.flushInterval().toMillis();
  }

  private static double computeRowBacklogRatio(TableVersion version, InliningSettings limits) {
    return Math.max(
        (double) version.backlog().inlinedRowCount() / limits.flushRows(),
        (double) version.backlog().inlinedBytes() / limits.flushBytes());
  }

  private static double computeDeleteBacklogRatio(TableVersion version, InliningSettings limits) {
    return (double) version.backlog().inlinedDeleteCount()
        / limits.getDeleteFlushThreshold(version.fileRowCount());
  }
}
