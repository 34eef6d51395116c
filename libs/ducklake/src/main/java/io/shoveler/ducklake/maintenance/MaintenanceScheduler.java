package io.shoveler.ducklake.maintenance;

import com.google.common.base.Ticker;
import com.google.common.collect.Comparators;
import com.google.common.util.concurrent.Uninterruptibles;
import io.shoveler.core.TableName;
import io.shoveler.core.TransientException;
import io.shoveler.core.concurrent.RetryPolicies;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.catalog.TableVersion;
import io.shoveler.ducklake.settings.InliningSettings;
import io.shoveler.ducklake.write.LakeContext;
import io.shoveler.ducklake.write.TableStateLease;
import java.time.Duration;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a lake's maintenance in background threads, and applies backpressure to writers when it
 * falls behind.
 */
public final class MaintenanceScheduler implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(MaintenanceScheduler.class);
  // With two threads, one long compaction does not block the other tables.
  private static final int THREAD_COUNT = 2;
  private static final Duration POLL_INTERVAL = Duration.ofSeconds(1);
  private static final Duration EXPIRATION_INTERVAL = Duration.ofSeconds(30);
  private static final Duration ORPHAN_CLEANUP_INTERVAL = Duration.ofHours(1);
  private static final Duration FAILURE_BACKOFF = Duration.ofSeconds(5);
  private static final Duration BACKPRESSURE_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration BACKPRESSURE_POLL_INTERVAL = Duration.ofMillis(20);

  /**
   * This process's maintenance state for one table. Only the holder of {@code lock} modifies it.
   */
  private static final class TableMaintenanceState {
    final ReentrantLock lock = new ReentrantLock();
    long compactedSnapshotId = -1;
    long nextOrphanCleanupNanos;
    long backoffEndNanos;
    volatile String lastFailureMessage = "";

    TableMaintenanceState(long nowNanos) {
      nextOrphanCleanupNanos = nowNanos + EXPIRATION_INTERVAL.toNanos();
      backoffEndNanos = nowNanos;
    }
  }

  /** A catalog connection, which one task uses at a time. */
  private record MaintenanceConnection(PostgresConnection database, LakeMaintenance maintenance) {}

  private final LakeContext lake;
  private final Ticker ticker;
  private final InliningSettings limits;
  private final Set<Long> writtenNameKeys = ConcurrentHashMap.newKeySet();
  private final Map<Long, TableMaintenanceState> statesByNameKey = new ConcurrentHashMap<>();
  private final Queue<MaintenanceConnection> idleConnections = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean passRequested = new AtomicBoolean();
  // The discard policy ignores a pass that is requested after close.
  private final ScheduledExecutorService executor =
      new ScheduledThreadPoolExecutor(
          THREAD_COUNT,
          Thread.ofPlatform().daemon().name("shoveler-lake-maintenance-", 0).factory(),
          new ThreadPoolExecutor.DiscardPolicy());

  public MaintenanceScheduler(LakeContext lake) {
    this.lake = lake;
    this.ticker = lake.ticker();
    this.limits = lake.settings().inlining();
    // A periodic task never overlaps itself, so each thread needs its own.
    for (int i = 0; i < THREAD_COUNT; i++) {
      schedulePeriodicTask(POLL_INTERVAL, this::maintainTables);
    }
    // A short retention period, as in a trial setup, shortens the expiration interval.
    schedulePeriodicTask(
        Comparators.min(
            EXPIRATION_INTERVAL, lake.settings().retention().fullRetention().plus(POLL_INTERVAL)),
        connection -> connection.maintenance().expireSnapshots());
  }

  /**
   * Registers a table for maintenance, and blocks while its backlog exceeds the limit. The caller
   * must hold no lock.
   */
  public void applyBackpressure(
      PostgresConnection database, TableName name, TableStateLease lease) {
    writtenNameKeys.add(lease.getNameKey());
    long deadlineNanos = ticker.read() + BACKPRESSURE_TIMEOUT.toNanos();
    for (TableVersion version = lease.getLastSeenVersion();
        version != null && LakeMaintenance.isOverloaded(version, limits); ) {
      if (ticker.read() - deadlineNanos > 0) {
        throw new TransientException(
            "Table "
                + name
                + " accepts no more rows until maintenance reduces its backlog."
                + getMaintenanceState(version).lastFailureMessage);
      }
      requestPass();
      Uninterruptibles.sleepUninterruptibly(BACKPRESSURE_POLL_INTERVAL);
      version =
          TableVersion.readByNameKey(lake.catalog(), database, lease.getNameKey()).orElse(null);
    }
  }

  /** Starts maintenance immediately if a commit has brought the table to a flush threshold. */
  public void signalIfFlushDue(TableStateLease lease) {
    TableVersion version = lease.getLastSeenVersion();
    if (version != null
        && LakeMaintenance.computeBacklogRatio(version, limits) >= 1
        && !getMaintenanceState(version).lock.isLocked()) {
      requestPass();
    }
  }

  /** Stops the worker threads, and waits for running jobs to finish. */
  @Override
  public void close() {
    // ExecutorService.close() would interrupt running jobs if the caller is interrupted.
    executor.shutdown();
    Uninterruptibles.awaitTerminationUninterruptibly(executor);
    idleConnections.forEach(connection -> connection.database().close());
  }

  private TableMaintenanceState getMaintenanceState(TableVersion version) {
    return statesByNameKey.computeIfAbsent(
        version.nameKey(), _ -> new TableMaintenanceState(ticker.read()));
  }

  private void schedulePeriodicTask(Duration interval, Consumer<MaintenanceConnection> task) {
    var _ =
        executor.scheduleWithFixedDelay(
            () -> runTask(task), interval.toMillis(), interval.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** Queues a pass over all tables, unless one is already waiting for a thread. */
  private void requestPass() {
    if (passRequested.compareAndSet(false, true)) {
      executor.execute(() -> {
        passRequested.set(false);
        runTask(this::maintainTables);
      });
    }
  }

  /**
   * Runs {@code task} and logs any failure, since the executor would silently cancel a periodic
   * task that throws.
   */
  private void runTask(Consumer<MaintenanceConnection> task) {
    if (executor.isShutdown()) {
      return;
    }
    MaintenanceConnection connection = idleConnections.poll();
    try {
      if (connection == null) {
        PostgresConnection database = lake.database().connect();
        connection =
            new MaintenanceConnection(database, new LakeMaintenance(lake, database, false));
      }
      task.accept(connection);
      idleConnections.add(connection);
    } catch (RuntimeException | Error e) {
      LOG.warn(
          "Maintenance of the lake in schema {} failed; retrying",
          lake.catalog().getMetadataSchema(),
          e);
      if (connection != null) {
        connection.database().close();
      }
    }
  }

  private void maintainTables(MaintenanceConnection connection) {
    boolean hasMoreWork = false;
    for (TableVersion version : TableVersion.readAll(lake.catalog(), connection.database())) {
      hasMoreWork |= !executor.isShutdown() && maintainTable(connection.maintenance(), version);
    }
    // Queueing the next pass, where a loop would hold the thread, lets snapshot expiration run.
    if (hasMoreWork) {
      requestPass();
    }
  }

  /** Runs the jobs that are due for a table, and returns whether more work may remain. */
  private boolean maintainTable(LakeMaintenance maintenance, TableVersion version) {
    // Another connector maintains its tables with its own settings, unless their flush is long
    // overdue.
    boolean isAbandoned =
        Math.max(version.rowsAgeMillis(), version.deletesAgeMillis())
            > 2 * limits.flushInterval().toMillis() + 60_000;
    TableMaintenanceState state = getMaintenanceState(version);
    if (!(writtenNameKeys.contains(version.nameKey()) || isAbandoned) || !state.lock.tryLock()) {
      return false;
    }
    try {
      return ticker.read() - state.backoffEndNanos >= 0 && runDueJobs(maintenance, version, state);
    } catch (RuntimeException e) {
      boolean isRetriable = RetryPolicies.isRetriable(e);
      if (isRetriable) {
        LOG.info(
            "Retriable error in maintenance of lake table id {}; retrying in {} ms: {}",
            version.tableId(),
            POLL_INTERVAL.toMillis(),
            e.getMessage());
      } else {
        LOG.warn(
            "Maintenance of lake table id {} failed; retrying in {} ms",
            version.tableId(),
            FAILURE_BACKOFF.toMillis(),
            e);
      }
      state.lastFailureMessage = " Last maintenance error: " + e.getMessage();
      state.backoffEndNanos =
          ticker.read() + (isRetriable ? POLL_INTERVAL : FAILURE_BACKOFF).toNanos();
      return false;
    } finally {
      state.lock.unlock();
    }
  }

  private boolean runDueJobs(
      LakeMaintenance maintenance, TableVersion version, TableMaintenanceState state) {
    boolean hasMoreWork =
        LakeMaintenance.isFlushDue(version, limits) && maintenance.flushIfDue(version);
    if (hasMoreWork
        || version.layoutSnapshotId() != state.compactedSnapshotId
        || version.backlog().newFileCount() > 0) {
      state.compactedSnapshotId = version.layoutSnapshotId();
      hasMoreWork |= maintenance.compactTable(version, false);
    }
    if (ticker.read() - state.nextOrphanCleanupNanos >= 0) {
      state.nextOrphanCleanupNanos = ticker.read() + ORPHAN_CLEANUP_INTERVAL.toNanos();
      maintenance.deleteOrphanFiles(version);
    }
    state.lastFailureMessage = "";
    return hasMoreWork;
  }
}
