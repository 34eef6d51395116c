package io.shoveler.engine.apply;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import io.shoveler.core.concurrent.RetryPolicies;
import io.shoveler.core.db.DatabaseException;
import java.time.Duration;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Retries an operation for as long as it fails with retriable errors, or until the thread is
 * interrupted.
 */
final class RetryExecutor {
  private static final Logger LOG = LoggerFactory.getLogger(RetryExecutor.class);

  private final String connector;
  private final TransactionRunner transactionRunner;
  private final MirroredTableCache tables;
  private final RetryPolicy<Object> retryPolicy =
      RetryPolicies.ofBackoff(Duration.ofMillis(2), ApplyWorker::isRetriable, this::prepareRetry);

  RetryExecutor(String connector, TransactionRunner transactionRunner, MirroredTableCache tables) {
    this.connector = connector;
    this.transactionRunner = transactionRunner;
    this.tables = tables;
  }

  <T> T callWithRetry(Supplier<T> work) {
    return Failsafe.with(retryPolicy).get(work::get);
  }

  void runWithRetry(Runnable work) {
    Failsafe.with(retryPolicy).run(work::run);
  }

  /**
   * Reloads the table definitions or closes the connection, as {@code error} requires for the next
   * attempt.
   */
  void prepareRetry(int attemptCount, Throwable error) {
    if (error instanceof TransactionRunner.StaleDefinitionException) {
      try {
        tables.reloadDefinitions();
      } catch (DatabaseException _) {
        transactionRunner.close();
      }
      return;
    }
    if (error instanceof DatabaseException) {
      transactionRunner.close();
    }
    if (attemptCount > 3) {
      LOG.warn(
          "Retriable error in the target of connector {} on attempt {}; retrying: {}",
          connector,
          attemptCount,
          error.getMessage());
    }
  }
}
