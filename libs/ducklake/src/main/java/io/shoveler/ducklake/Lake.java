package io.shoveler.ducklake;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import io.shoveler.core.TableName;
import io.shoveler.core.concurrent.RetryPolicies;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.StatementBatch;
import io.shoveler.ducklake.catalog.DuckLakeCatalog;
import io.shoveler.ducklake.catalog.LakeAdvisoryLocks;
import io.shoveler.ducklake.catalog.LakeTable;
import io.shoveler.ducklake.catalog.TableVersion;
import io.shoveler.ducklake.maintenance.LakeMaintenance;
import io.shoveler.ducklake.maintenance.MaintenanceScheduler;
import io.shoveler.ducklake.parquet.LakeTableScan;
import io.shoveler.ducklake.settings.LakeSettings;
import io.shoveler.ducklake.write.LakeContext;
import io.shoveler.ducklake.write.LakeTransaction;
import io.shoveler.ducklake.write.LakeWorkspace;
import io.shoveler.ducklake.write.RefCountedRegistry;
import io.shoveler.ducklake.write.TableStateLease;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A DuckLake that is open for writing. All writers in a process share one instance, including its
 * caches and its background maintenance, which starts with the first transaction.
 */
public final class Lake implements AutoCloseable {
  private record LakeInstanceKey(DatabaseSettings database, LakeSettings settings) {}

  private static final RefCountedRegistry<LakeInstanceKey, Lake> OPEN_LAKES =
      new RefCountedRegistry<>();
  private static final RetryPolicy<Object> MAINTENANCE_RETRY_POLICY =
      RetryPolicies.ofImmediate(10, RetryPolicies::isRetriable);

  private final LakeInstanceKey key;

  private final Map<TableName, TableStateLease> leasesByName = new ConcurrentHashMap<>();
  private final Map<Long, TableStateLease> leasesByNameKey = new ConcurrentHashMap<>();

  private @Nullable LakeContext context;
  private @Nullable MaintenanceScheduler scheduler;

  private Lake(LakeInstanceKey key) {
    this.key = key;
  }

  /**
   * Returns the shared instance for these settings. It connects on first use, and creates the lake
   * then if it does not exist. Each call requires exactly one {@link #close}.
   */
  public static Lake open(DatabaseSettings database, LakeSettings settings) {
    LakeInstanceKey key = new LakeInstanceKey(database, settings);
    return OPEN_LAKES.acquire(key, () -> new Lake(key));
  }

  /**
   * Joins the caller's Postgres transaction. Blocks first while the maintenance backlog of any of
   * {@code tables} exceeds its limit.
   *
   * @param beginBatch the unsent statement batch that begins the transaction
   */
  public LakeTransaction beginTransaction(
      PostgresConnection database, StatementBatch beginBatch, List<TableName> tables) {
    MaintenanceScheduler maintenanceScheduler = getScheduler();
    tables.forEach(name -> maintenanceScheduler.applyBackpressure(database, name, getLease(name)));
    long[] nameKeys =
        tables.stream().mapToLong(name -> getLease(name).getNameKey()).sorted().toArray();
    return new LakeTransaction(
        getContext(),
        database,
        beginBatch,
        nameKeys,
        this::getLease,
        () -> tables.forEach(name -> maintenanceScheduler.signalIfFlushDue(getLease(name))));
  }

  /** Returns the table with this name, including a table that another writer created. */
  public Optional<LakeTable> findTable(PostgresConnection database, TableName name) {
    return LakeTable.findByName(getContext().catalog(), database, name);
  }

  /** Streams a table's rows without locking, within the caller's REPEATABLE READ transaction. */
  public void scanTable(
      PostgresConnection database, LakeTable table, Consumer<@Nullable Object[]> rowConsumer) {
    new LakeTableScan(getContext().catalog(), database, table, LakeTable.LATEST_SNAPSHOT)
        .forEachRow(getContext()::openSession, rowConsumer);
  }

  /** Flushes all inlined rows and inlined deletes of the managed tables to Parquet. */
  public void flushInlinedData() {
    forEachTable(LakeMaintenance::flushTable);
  }

  /**
   * Flushes and compacts the managed tables, expires snapshots, and deletes unreferenced and orphan
   * files.
   */
  public void runFullMaintenance() {
    flushInlinedData();
    compactTables(true);
    runWithMaintenance((maintenance, _) -> maintenance.expireSnapshots());
    forEachTable(LakeMaintenance::deleteOrphanFiles);
  }

  /** Synchronously runs the flushes and compactions that are due for background maintenance. */
  public void runDueMaintenance() {
    forEachTable(LakeMaintenance::flushIfDue);
    compactTables(false);
  }

  /** Returns the heap and disk bytes that the row indexes of this process use. */
  public long getIndexSizeBytes() {
    return getContext().indexCache().getSizeBytes();
  }

  @Override
  public void close() {
    if (OPEN_LAKES.release(key)) {
      synchronized (this) {
        if (scheduler != null) {
          scheduler.close();
        }
        if (context != null) {
          context.close();
        }
      }
    }
  }

  private void compactTables(boolean fullCompaction) {
    forEachTable((maintenance, table) -> {
      for (boolean hasMoreWork = true; hasMoreWork; ) {
        hasMoreWork = maintenance.compactTable(table, fullCompaction);
      }
    });
  }

  private void forEachTable(BiConsumer<LakeMaintenance, TableVersion> job) {
    runWithMaintenance((maintenance, database) ->
        TableVersion.readAll(getContext().catalog(), database)
            .forEach(table -> job.accept(maintenance, table)));
  }

  private void runWithMaintenance(BiConsumer<LakeMaintenance, PostgresConnection> action) {
    Failsafe.with(MAINTENANCE_RETRY_POLICY)
        .run(() -> {
          try (PostgresConnection database = key.database.connect()) {
            action.accept(new LakeMaintenance(getContext(), database, true), database);
          }
        });
  }

  private TableStateLease getLease(TableName name) {
    return leasesByName.computeIfAbsent(
        name,
        _ ->
            leasesByNameKey.computeIfAbsent(
                LakeAdvisoryLocks.computeNameKey(name), TableStateLease::new));
  }

  private synchronized LakeContext getContext() {
    if (context == null) {
      // Connect lazily, because Kafka Connect does not retry a task that fails during startup.
      try (PostgresConnection database = key.database.connect()) {
        context =
            LakeWorkspace.openContext(
                key.database, key.settings, DuckLakeCatalog.openForWriting(database, key.settings));
      }
    }
    return context;
  }

  private synchronized MaintenanceScheduler getScheduler() {
    if (scheduler == null) {
      scheduler = new MaintenanceScheduler(getContext());
    }
    return scheduler;
  }
}
