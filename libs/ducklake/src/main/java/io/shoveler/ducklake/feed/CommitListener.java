package io.shoveler.ducklake.feed;

import com.google.common.base.Stopwatch;
import com.google.common.base.Ticker;
import io.shoveler.core.db.DatabaseException;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.catalog.DuckLakeCatalog;
import java.sql.SQLException;
import java.time.Duration;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Waits for a lake's next commit, using a trigger's NOTIFY if available and polling otherwise. The
 * trigger is on {@code ducklake_snapshot}, so a new inlined table requires no additional trigger.
 */
public final class CommitListener implements AutoCloseable {
  public static final Duration DEFAULT_POLL_INTERVAL = Duration.ofMillis(100);

  private static final Logger LOG = LoggerFactory.getLogger(CommitListener.class);
  private static final String CHANNEL = "shoveler_lake";
  private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(1);
  private static final Duration RETRY_INTERVAL = Duration.ofSeconds(10);

  // A full notification queue fails the commit itself, which no exception handler can catch, so the
  // function stops notifying at 1% usage.
  private static final String CREATE_FUNCTION_SQL =
      """
      CREATE OR REPLACE FUNCTION lake.shoveler_notify() RETURNS trigger LANGUAGE plpgsql AS $$
      BEGIN
        IF pg_catalog.pg_notification_queue_usage() < 0.01 THEN
          PERFORM pg_catalog.pg_notify('shoveler_lake', TG_TABLE_SCHEMA);
        END IF;
        RETURN NULL;
      EXCEPTION WHEN OTHERS THEN
        RETURN NULL;
      END $$\
      """;

  private final DatabaseSettings settings;
  private final DuckLakeCatalog catalog;
  private final Duration pollInterval;
  private final Ticker ticker;
  private @Nullable PostgresConnection listenConnection;
  private boolean shouldAttemptListen;
  private long nextListenAttemptNanos;
  private @Nullable String lastFailureSqlState;

  /**
   * Creates a listener, which connects on first use.
   *
   * @param useNotifications whether to attempt LISTEN/NOTIFY; false always polls
   */
  CommitListener(
      DatabaseSettings settings,
      DuckLakeCatalog catalog,
      boolean useNotifications,
      Duration pollInterval,
      Ticker ticker) {
    this.settings = settings;
    this.catalog = catalog;
    this.pollInterval = pollInterval;
    this.ticker = ticker;
    this.shouldAttemptListen = useNotifications;
    this.nextListenAttemptNanos = ticker.read();
  }

  public boolean isListening() {
    return listenConnection != null;
  }

  /**
   * Waits for a commit, and returns whether one may have occurred since the previous call returned.
   *
   * @param timeout the maximum time to wait for a notification; polling waits for the poll interval
   *     instead
   */
  public boolean awaitCommit(Duration timeout) throws InterruptedException {
    if (listenConnection != null) {
      return awaitNotification(listenConnection, timeout, catalog.getMetadataSchema());
    }
    if (shouldAttemptListen && ticker.read() - nextListenAttemptNanos >= 0) {
      tryListen();
    } else {
      Thread.sleep(pollInterval.toMillis());
    }
    return true;
  }

  @Override
  public void close() {
    if (listenConnection != null) {
      listenConnection.close();
    }
  }

  private void tryListen() {
    try {
      connectAndListen();
      shouldAttemptListen = false;
    } catch (DatabaseException e) {
      shouldAttemptListen = e.isRetriable();
      nextListenAttemptNanos = ticker.read() + RETRY_INTERVAL.toNanos();
      // A standby rejects every attempt until it is promoted, so a repeated error is logged once.
      if (!e.getSqlState().equals(lastFailureSqlState)) {
        LOG.info(
            "Polling the lake in schema {} every {} ms, because the notification trigger is unavailable: {}",
            catalog.getMetadataSchema(),
            pollInterval.toMillis(),
            e.getMessage());
      }
      lastFailureSqlState = e.getSqlState();
    }
  }

  /** Sets {@link #listenConnection}, unless the probe notification is not delivered. */
  private void connectAndListen() {
    PostgresConnection candidateConnection = settings.connect();
    try (PostgresConnection notifyConnection = settings.connect()) {
      // A connection pooler accepts LISTEN, and then assigns the session to another client.
      String probePayload = UUID.randomUUID().toString();
      candidateConnection.execute("LISTEN " + CHANNEL);
      notifyConnection.execute("SELECT pg_notify(?, ?)", CHANNEL, probePayload);
      if (awaitNotification(candidateConnection, PROBE_TIMEOUT, probePayload)) {
        installTrigger(notifyConnection);
        listenConnection = candidateConnection;
      } else {
        candidateConnection.execute("UNLISTEN " + CHANNEL);
        LOG.info(
            "Polling the lake in schema {} every {} ms, because notifications are not delivered, for example through a connection pooler",
            catalog.getMetadataSchema(),
            pollInterval.toMillis());
      }
    } finally {
      if (listenConnection == null) {
        candidateConnection.close();
      }
    }
  }

  private void installTrigger(PostgresConnection database) {
    if (!database.hasRows(
        "SELECT FROM pg_trigger WHERE tgrelid = ?::regclass AND tgname = 'shoveler_notify'",
        catalog.qualifyTableName("ducklake_snapshot"))) {
      database
          .newBatch()
          .add("SELECT pg_advisory_xact_lock(hashtext('shoveler_notify'))")
          // Writers are blocked while this transaction waits for the table lock.
          .add("SELECT set_config('lock_timeout', '50ms', true)")
          .add(catalog.qualifySql(CREATE_FUNCTION_SQL))
          .add(
              catalog.qualifySql(
                  "CREATE OR REPLACE TRIGGER shoveler_notify AFTER INSERT ON lake.ducklake_snapshot EXECUTE FUNCTION lake.shoveler_notify()"))
          .execute();
    }
  }

  private boolean awaitNotification(PostgresConnection database, Duration timeout, String payload) {
    Stopwatch stopwatch = Stopwatch.createStarted(ticker);
    try {
      PGConnection connection = database.getJdbcConnection().unwrap(PGConnection.class);
      for (long remainingMillis = timeout.toMillis();
          remainingMillis > 0;
          remainingMillis = timeout.minus(stopwatch.elapsed()).toMillis()) {
        if (Stream.of(connection.getNotifications((int) remainingMillis))
            .anyMatch(notification -> notification.getParameter().equals(payload))) {
          return true;
        }
      }
      return false;
    } catch (SQLException e) {
      throw new DatabaseException(e);
    }
  }
}
