package io.shoveler.streams;

import io.shoveler.core.TableName;
import io.shoveler.core.TransientException;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.StatementBatch;
import io.shoveler.streams.compiler.EvaluationSettings;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/** Runs the transactions that build and refresh stream tables, and takes their advisory locks. */
final class StreamTransactions {
  private StreamTransactions() {}

  /** Commits if {@code work} returns true, and otherwise rolls back. */
  static boolean runInTransaction(
      PostgresConnection database, String isolationLevel, BooleanSupplier work) {
    createBeginBatch(database, isolationLevel).execute();
    boolean shouldCommit = false;
    try {
      shouldCommit = work.getAsBoolean();
      return shouldCommit;
    } finally {
      database.execute(shouldCommit ? "COMMIT" : "ROLLBACK");
    }
  }

  /**
   * Like {@link #runInTransaction}, for work that refreshes stream tables.
   *
   * @param publishedTables all published stream tables that {@code work} may refresh
   * @param work receives a batch that it must send first, and that is sent again before the commit.
   *     It returns the published stream tables that it refreshes, or empty to roll back.
   */
  static boolean runRefreshTransaction(
      PostgresConnection database,
      ResultPublisher publisher,
      List<TableName> publishedTables,
      Function<StatementBatch, Optional<List<TableName>>> work) {
    StatementBatch batch = createBeginBatch(database, "READ COMMITTED");
    boolean committed = false;
    try (ResultPublisher.PublishTransaction transaction =
        publisher.joinTransaction(database, batch, publishedTables)) {
      Optional<List<TableName>> refreshedStreams = work.apply(batch);
      if (refreshedStreams.isPresent()) {
        batch.execute();
        // A stopping worker cancels its refresh. Committing would record the cancellation as a
        // failure that requires a reload.
        if (Thread.currentThread().isInterrupted()) {
          throw new TransientException(
              "The stream table refresh was stopped by a thread interrupt.");
        }
        transaction.commit(batch, refreshedStreams.get());
        committed = true;
      }
      return committed;
    } finally {
      if (!committed) {
        database.execute("ROLLBACK");
      }
    }
  }

  private static StatementBatch createBeginBatch(
      PostgresConnection database, String isolationLevel) {
    StatementBatch beginBatch = database.newBatch().add("BEGIN ISOLATION LEVEL " + isolationLevel);
    EvaluationSettings.ASSIGNMENTS.forEach(setting -> beginBatch.add("SET LOCAL " + setting));
    return beginBatch.add("SET LOCAL statement_timeout = 0");
  }

  static boolean runInTransaction(PostgresConnection database, BooleanSupplier work) {
    return runInTransaction(database, "READ COMMITTED", work);
  }

  /**
   * Tries to take the transaction-level advisory lock for building or loading stream table {@code
   * name}. Returns false if another transaction holds it.
   */
  static boolean tryLockStream(PostgresConnection database, TableName name) {
    return database.hasRows(
        "SELECT WHERE pg_try_advisory_xact_lock(hashtext('shoveler.streams'), hashtext(?))",
        name.toSql());
  }

  /**
   * Waits for the transactions that capture deltas or refresh, and blocks new ones. New ones queue
   * behind this lock request, so {@code lockTimeout} applies to it and to every later lock of this
   * transaction.
   */
  static void blockWriters(PostgresConnection database, Duration lockTimeout) {
    database
        .newBatch()
        .addQuery(
            "SELECT set_config('lock_timeout', ?, true)", _ -> {}, lockTimeout.toMillis() + "ms")
        .add("SELECT pg_advisory_xact_lock(hashtext('shoveler.streams'))")
        .execute();
  }
}
