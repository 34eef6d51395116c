package io.shoveler.it;

import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.Uninterruptibles;
import io.shoveler.core.db.DatabaseException;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.SqlState;
import io.shoveler.stack.Poller;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/** Runs transactions against the source from several sessions until it is closed. */
final class LoadGenerator implements AutoCloseable {
  private final AtomicBoolean running = new AtomicBoolean(true);
  private final AtomicLong committedCount = new AtomicLong();
  private final ExecutorService executor = Executors.newCachedThreadPool();
  private final List<Future<?>> sessions = new ArrayList<>();

  /**
   * Starts {@code sessionCount} sessions.
   *
   * @param transactionGenerator returns the SQL of the next transaction
   */
  LoadGenerator(
      PipelineFixture pipeline,
      long seed,
      int sessionCount,
      Duration transactionDelay,
      Function<Random, String> transactionGenerator) {
    for (int session = 0; session < sessionCount; session++) {
      Random random = new Random(seed * 31 + session);
      sessions.add(
          executor.submit(() -> {
            try (PostgresConnection database = pipeline.openSource()) {
              while (running.get()) {
                executeTransaction(database, transactionGenerator.apply(random));
                Uninterruptibles.sleepUninterruptibly(transactionDelay);
              }
            }
          }));
    }
  }

  void awaitTransactions(int transactionCount) {
    long expectedCount = committedCount.get() + transactionCount;
    Poller.DEFAULT.waitUntil(
        transactionCount + " transactions",
        () -> committedCount.get() >= expectedCount || sessions.stream().anyMatch(Future::isDone));
  }

  @Override
  public void close() {
    running.set(false);
    executor.shutdown();
    sessions.forEach(Futures::getUnchecked);
  }

  private void executeTransaction(PostgresConnection database, String sql) {
    try {
      database.executeVerbatim(sql);
      committedCount.incrementAndGet();
    } catch (DatabaseException e) {
      // Sessions conflict with each other on rows, and with concurrent DDL on the columns that they
      // reference.
      if (!e.isRetriable()
          && !e.isBadData()
          && !e.hasSqlState(
              SqlState.UNDEFINED_COLUMN, SqlState.DATATYPE_MISMATCH, SqlState.SYNTAX_ERROR)) {
        throw e;
      }
    }
  }
}
