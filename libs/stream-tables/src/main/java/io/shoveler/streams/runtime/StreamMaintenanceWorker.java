package io.shoveler.streams.runtime;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Ticker;
import com.google.common.collect.Lists;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.TableName;
import io.shoveler.core.db.DatabaseException;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.engine.apply.ApplyWorker;
import io.shoveler.engine.state.StateSchema;
import io.shoveler.streams.StreamDefinition;
import io.shoveler.streams.StreamTableManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Maintains stream tables outside the sink's transactions. One thread runs scheduled refreshes, a
 * second builds and loads, and a third follows the lake tables that other writers modify, each on
 * its own connection. Without stream tables, all three are idle and hold no connection.
 */
public final class StreamMaintenanceWorker implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(StreamMaintenanceWorker.class);
  private static final Duration JOB_POLL_INTERVAL = Duration.ofMillis(100);
  private static final Duration LAKE_POLL_INTERVAL = Duration.ofSeconds(1);
  private static final Duration CATALOG_POLL_INTERVAL = Duration.ofSeconds(5);
  private static final Duration RETRY_DELAY = Duration.ofSeconds(2);

  private final String connector;
  private final DatabaseSettings settings;
  private final MirrorInputProvider inputProvider;
  private final List<StreamDefinition> declaredStreams;
  private final Ticker ticker;
  private final ScheduledExecutorService executor =
      Executors.newScheduledThreadPool(
          3, Thread.ofPlatform().daemon().name("shoveler-streams-", 0).factory());
  private final StreamMaintenanceJob refreshJob;
  private final StreamMaintenanceJob buildJob;
  private final StreamMaintenanceJob followJob;
  private boolean declarationsApplied;
  private long nextLakePollNanos;

  /**
   * Starts the background jobs.
   *
   * @param declaredStreams see {@link StreamTableObserver}
   */
  public StreamMaintenanceWorker(
      String connector,
      DatabaseSettings settings,
      MirrorInputProvider inputProvider,
      List<StreamDefinition> declaredStreams) {
    this(connector, settings, inputProvider, declaredStreams, Ticker.systemTicker());
  }

  StreamMaintenanceWorker(
      String connector,
      DatabaseSettings settings,
      MirrorInputProvider inputProvider,
      List<StreamDefinition> declaredStreams,
      Ticker ticker) {
    this.connector = connector;
    this.settings = settings;
    this.inputProvider = inputProvider;
    this.declaredStreams = declaredStreams;
    this.ticker = ticker;
    nextLakePollNanos = ticker.read();
    refreshJob = new StreamMaintenanceJob(this::refreshStreams);
    buildJob = new StreamMaintenanceJob(this::buildStreams);
    followJob = new StreamMaintenanceJob(this::followChangeFeed);
    buildJob.requested.set(true);
    refreshJob.scheduleJob();
    buildJob.scheduleJob();
    if (inputProvider.lakeInputs() != null) {
      followJob.scheduleJob();
      // A stream table that reads no mirror may be created while the sink has nothing to commit.
      long intervalMillis = CATALOG_POLL_INTERVAL.toMillis();
      var _ =
          executor.scheduleWithFixedDelay(
              this::requestRefresh, intervalMillis, intervalMillis, TimeUnit.MILLISECONDS);
    }
  }

  /** Signals that stream tables exist, which starts the refresh job. */
  void requestRefresh() {
    refreshJob.requested.set(true);
  }

  private boolean followChangeFeed(PostgresConnection database, StreamTableManager manager) {
    requireNonNull(inputProvider.lakeInputs()).followChangeFeed(database);
    return false;
  }

  private boolean refreshStreams(PostgresConnection database, StreamTableManager manager) {
    if (!manager.hasStreams()) {
      return false;
    }
    LakeInputProvider lakeInputs = inputProvider.lakeInputs();
    if (lakeInputs != null && ticker.read() - nextLakePollNanos >= 0) {
      nextLakePollNanos = ticker.read() + LAKE_POLL_INTERVAL.toNanos();
      lakeInputs.invalidateOnForeignWrites(database);
      followJob.requested.compareAndSet(false, lakeInputs.needsFollowing(database));
    }
    if (manager.hasPendingBuilds()) {
      buildJob.requested.set(true);
    }
    manager.refreshDueStreams();
    return true;
  }

  private boolean buildStreams(PostgresConnection database, StreamTableManager manager) {
    if (!declarationsApplied) {
      declaredStreams.forEach(
          definition -> runOrLogRejection(() -> manager.createOrAlter(definition, connector)));
      Set<TableName> declaredNames =
          declaredStreams.stream().map(StreamDefinition::name).collect(toSet());
      for (TableName name : Lists.reverse(manager.listDeclaredBy(connector))) {
        if (!declaredNames.contains(name)) {
          runOrLogRejection(() -> manager.dropStream(name));
        }
      }
      declarationsApplied = true;
    }
    if (manager.hasStreams()) {
      requestRefresh();
      manager.buildPendingStreams();
    }
    return false;
  }

  private void runOrLogRejection(Runnable action) {
    try {
      action.run();
    } catch (ShovelerException e) {
      if (ApplyWorker.isRetriable(e)) {
        throw e;
      }
      LOG.warn(
          "Could not apply the stream table configuration of connector {}: {}",
          connector,
          e.getMessage());
    }
  }

  /** Cancels any load or refresh in progress. The next worker repeats it. */
  @Override
  public void close() {
    executor.shutdownNow();
    refreshJob.cancelAndDisconnect();
    buildJob.cancelAndDisconnect();
    followJob.cancelAndDisconnect();
  }

  /** A job that repeats while it is requested, and holds a connection only during that time. */
  private final class StreamMaintenanceJob implements Runnable {
    final AtomicBoolean requested = new AtomicBoolean();
    private final BiPredicate<PostgresConnection, StreamTableManager> iteration;
    private volatile @Nullable PostgresConnection database;
    private @Nullable StreamTableManager manager;
    private long nextAttemptNanos = ticker.read();

    /** {@code iteration} runs the job once, and returns whether it should run again. */
    StreamMaintenanceJob(BiPredicate<PostgresConnection, StreamTableManager> iteration) {
      this.iteration = iteration;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // run() handles its own failures.
    void scheduleJob() {
      executor.scheduleWithFixedDelay(this, 0, JOB_POLL_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
    }

    @Override
    public void run() {
      if (ticker.read() - nextAttemptNanos < 0 || !requested.getAndSet(false)) {
        return;
      }
      boolean stayConnected = false;
      try {
        StreamTableManager connectedManager = getOrConnectManager();
        stayConnected =
            iteration.test(requireNonNull(database), connectedManager) && !executor.isShutdown();
        requested.compareAndSet(false, stayConnected);
      } catch (RuntimeException | Error e) {
        // The executor would silently cancel a periodic job that throws.
        requested.set(true);
        nextAttemptNanos = ticker.read() + RETRY_DELAY.toNanos();
        if (!executor.isShutdown()) {
          LOG.warn(
              "Stream table maintenance of connector {} failed; retrying in {} ms: {}",
              connector,
              RETRY_DELAY.toMillis(),
              e.getMessage());
        }
      }
      PostgresConnection connection = database;
      if (!stayConnected && connection != null) {
        database = null;
        manager = null;
        connection.close();
      }
    }

    private StreamTableManager getOrConnectManager() {
      if (manager == null) {
        PostgresConnection connection = settings.connect();
        database = connection;
        StateSchema.installOrMigrate(connection);
        manager = new StreamTableManager(connection, inputProvider, ticker);
      }
      return manager;
    }

    void cancelAndDisconnect() {
      PostgresConnection connection = database;
      if (connection != null) {
        try (connection) {
          connection.getJdbcConnection().unwrap(PGConnection.class).cancelQuery();
        } catch (SQLException | DatabaseException e) {
          LOG.debug(
              "Could not cancel the stream table query of connector {}: the connection is already closed",
              connector,
              e);
        }
      }
    }
  }
}
