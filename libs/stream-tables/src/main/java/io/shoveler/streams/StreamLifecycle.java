package io.shoveler.streams;

import com.google.common.base.Stopwatch;
import com.google.common.base.Ticker;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.TableName;
import io.shoveler.core.db.DatabaseException;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.SqlState;
import io.shoveler.core.db.StatementBatch;
import io.shoveler.streams.StreamTable.StreamStatus;
import io.shoveler.streams.compiler.InvalidQueryException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/**
 * Moves stream tables from PENDING to ACTIVE, and refreshes the scheduled ones. Each transition is
 * one transaction that starts from the state in the catalog, so any number of workers may attempt
 * it, and a crash loses only that transition.
 */
final class StreamLifecycle {
  private static final Duration MIN_LOCK_TIMEOUT = Duration.ofMillis(250);
  private static final Duration MAX_LOCK_TIMEOUT = Duration.ofSeconds(8);
  private static final int MAX_CATCH_UP_REFRESHES = 5;

  private final PostgresConnection database;
  private final InputTableProvider inputProvider;
  private final Ticker ticker;

  /** Doubles after each failed attempt, until it exceeds the duration of a writer's transaction. */
  private Duration nextLockTimeout = MIN_LOCK_TIMEOUT;

  StreamLifecycle(PostgresConnection database, InputTableProvider inputProvider, Ticker ticker) {
    this.database = database;
    this.inputProvider = inputProvider;
    this.ticker = ticker;
  }

  /**
   * Runs {@code work} in a transaction. {@code work} receives the lock timeout to pass to {@link
   * StreamTransactions#blockWriters}.
   */
  boolean runExclusiveTransaction(Predicate<Duration> work) {
    return runWithLockTimeout(
        lockTimeout -> StreamTransactions.runInTransaction(database, () -> work.test(lockTimeout)));
  }

  private boolean runWithLockTimeout(Predicate<Duration> work) {
    Duration lockTimeout = nextLockTimeout;
    nextLockTimeout = Collections.min(List.of(lockTimeout.multipliedBy(2), MAX_LOCK_TIMEOUT));
    boolean succeeded = work.test(lockTimeout);
    nextLockTimeout = MIN_LOCK_TIMEOUT;
    return succeeded;
  }

  /**
   * Performs the next transition towards ACTIVE. Returns false if there is none or another worker
   * is performing it.
   */
  boolean advanceStatus(StreamTable stream) {
    if (stream.status() == StreamStatus.PENDING) {
      return buildStream(stream);
    } else if (stream.status() != StreamStatus.LOADING) {
      return false;
    }
    return stream.loaded() ? activateStream(stream) : runInitialLoad(stream);
  }

  private boolean tryLockIfUnchanged(StreamTable stream) {
    return StreamTransactions.tryLockStream(database, stream.getName())
        && StreamCatalog.readCatalog(database).streams().contains(stream);
  }

  private boolean buildStream(StreamTable stream) {
    try {
      return runExclusiveTransaction(
          lockTimeout -> tryLockIfUnchanged(stream) && buildStream(stream, lockTimeout));
    } catch (DatabaseException e) {
      // If it stayed PENDING, it would be retried indefinitely and block the stream tables after
      // it.
      database.execute(
          "UPDATE shoveler.streams SET status = 'SUSPENDED', error = ? WHERE id = ? AND status = 'PENDING'",
          InvalidQueryException.of(e).getMessage(),
          stream.id());
      return true;
    }
  }

  private boolean buildStream(StreamTable stream, Duration lockTimeout) {
    StreamTableBuilder builder =
        new StreamTableBuilder(database, inputProvider, stream.definition());
    builder.installBuild(builder.compileQuery(), stream.connector(), lockTimeout);
    return true;
  }

  private boolean runInitialLoad(StreamTable stream) {
    inputProvider.captureExternalChanges(database);
    // Catching up resets a stream table to PENDING when it starts following one of its inputs.
    return !StreamCatalog.readCatalog(database).streams().contains(stream)
        || runOrSuspend(
            stream,
            () ->
                StreamTransactions.runInTransaction(
                    database,
                    "REPEATABLE READ",
                    () -> {
                      boolean locked = tryLockIfUnchanged(stream);
                      if (locked) {
                        new InitialLoader(database, inputProvider, stream).runInitialLoad();
                      }
                      return locked;
                    }));
  }

  /** Runs {@code step}, and suspends the stream table if it fails with a non-retriable error. */
  private boolean runOrSuspend(StreamTable stream, BooleanSupplier step) {
    try {
      return step.getAsBoolean();
    } catch (DatabaseException e) {
      stopStream(stream, e.getSqlState(), InvalidQueryException.of(e).getMessage());
    } catch (ShovelerException e) {
      if (e.isRetriable()) {
        throw e;
      }
      SqlState state =
          e instanceof InvalidQueryException
              ? SqlState.UNDEFINED_TABLE
              : SqlState.FEATURE_NOT_SUPPORTED;
      stopStream(stream, state.getCode(), e.getMessage());
    }
    return true;
  }

  private void stopStream(StreamTable stream, String sqlState, String message) {
    database.execute(
        "SELECT shoveler.stop_stream(?, ?, ?)", stream.requireBuildSchema(), sqlState, message);
  }

  /**
   * Drains the queues concurrently with writers, and blocks writers only to apply the final deltas.
   */
  private boolean activateStream(StreamTable stream) {
    if (stream.definition().publish()) {
      runOrSuspend(
          stream,
          () -> {
            getPublisher().createTableIfAbsent(database, stream.getName());
            return true;
          });
    }
    for (int iteration = 0; iteration < MAX_CATCH_UP_REFRESHES; iteration++) {
      Stopwatch stopwatch = Stopwatch.createStarted(ticker);
      if (!refreshStream(stream) || stopwatch.elapsed().compareTo(MIN_LOCK_TIMEOUT) < 0) {
        break;
      }
    }
    return runWithLockTimeout(lockTimeout ->
        drainQueues(
            stream,
            batch -> {
              if (!StreamTransactions.tryLockStream(database, stream.getName())) {
                return false;
              }
              StreamTransactions.blockWriters(database, lockTimeout);
              StreamCatalog.setStatus(batch, stream, StreamStatus.ACTIVE);
              batch.add("UPDATE shoveler.streams SET status = 'PENDING' WHERE status = 'WAITING'");
              return true;
            }));
  }

  /** Applies the queued deltas of {@code stream}, and then those of its immediate dependents. */
  boolean refreshStream(StreamTable stream) {
    return drainQueues(
        stream,
        _ -> {
          database.execute("SELECT shoveler.hold_streams()");
          return StreamTransactions.tryLockStream(database, stream.getName());
        });
  }

  /**
   * Refreshes {@code stream} and its immediate dependents in one transaction. {@code acquireLocks}
   * may add statements to run before the refresh, and returns false to roll back.
   */
  private boolean drainQueues(StreamTable stream, Predicate<StatementBatch> acquireLocks) {
    List<TableName> publishedTables =
        inputProvider.getPublisher().isEmpty()
            ? List.of()
            : StreamCatalog.filterPublished(
                StreamCatalog.readCatalog(database).withImmediateDependents(stream),
                inputProvider.getTargetId());
    return StreamTransactions.runRefreshTransaction(
        database,
        getPublisher(),
        publishedTables,
        batch -> {
          batch.execute();
          if (!acquireLocks.test(batch)) {
            return Optional.empty();
          }
          StreamCatalog catalog = StreamCatalog.readCatalog(database);
          if (!catalog.streams().contains(stream)) {
            return Optional.empty();
          }
          List<StreamTable> refreshedStreams = catalog.withImmediateDependents(stream);
          refreshedStreams.forEach(refreshedStream -> batch.add(refreshedStream.buildRefreshSql()));
          return Optional.of(
              StreamCatalog.filterPublished(refreshedStreams, inputProvider.getTargetId()));
        });
  }

  private ResultPublisher getPublisher() {
    return inputProvider.getPublisher().orElse(ResultPublisher.NONE);
  }
}
