package io.shoveler.streams.runtime;

import io.shoveler.core.ShovelerException;
import io.shoveler.core.TableName;
import io.shoveler.core.TransientException;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.SqlState;
import io.shoveler.core.db.StatementBatch;
import io.shoveler.engine.target.Target;
import io.shoveler.engine.target.TargetTransaction;
import io.shoveler.streams.ResultPublisher;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Supplier;

/** Keeps a lake table equal to each published stream table. Thread-safe. */
final class LakeResultPublisher implements ResultPublisher {
  private final String target;
  private final Supplier<Target> targetFactory;
  private final InstantSource clock;

  private final PublishFailureCache failures = new PublishFailureCache();

  LakeResultPublisher(String target, Supplier<Target> targetFactory, InstantSource clock) {
    this.target = target;
    this.targetFactory = targetFactory;
    this.clock = clock;
  }

  @Override
  public void createTableIfAbsent(PostgresConnection database, TableName stream) {
    try (Target lake = targetFactory.get()) {
      PublishedStream publishedStream =
          PublishedStream.findPublished(database, target, stream, clock).orElse(null);
      if (publishedStream == null) {
        return;
      }
      if (!lake.tableExists(database, stream)) {
        createLakeTable(database, lake, publishedStream);
      } else if (PublishedStream.findPublished(database, target, stream, clock)
          .filter(PublishedStream::ownsTable)
          .isEmpty()) {
        throw new ShovelerException(
            "the lake has another table named "
                + stream
                + "; drop that table, or choose a different name");
      }
    }
  }

  @Override
  public PublishTransaction joinTransaction(
      PostgresConnection database, StatementBatch beginBatch, List<TableName> streams) {
    if (streams.isEmpty()) {
      return (commitBatch, refreshedStreams) -> {
        requireLocked(streams, refreshedStreams);
        commitBatch.add("COMMIT").execute();
      };
    }
    Target lake = targetFactory.get();
    TargetTransaction transaction;
    try {
      transaction = lake.beginTransaction(database, beginBatch, streams);
    } catch (RuntimeException e) {
      lake.close();
      throw e;
    }
    return new PublishTransaction() {
      @Override
      public void commit(StatementBatch commitBatch, List<TableName> refreshedStreams) {
        publishRefreshed(database, transaction, commitBatch, streams, refreshedStreams);
        transaction.commit(commitBatch);
      }

      @Override
      public void close() {
        try (lake) {
          transaction.close();
        }
      }
    };
  }

  /**
   * Sends {@code commitBatch} if it refreshes any published stream table, and writes the resulting
   * deltas to the lake.
   *
   * @param lockedTables the tables that the transaction locked when it began
   */
  void publishRefreshed(
      PostgresConnection database,
      TargetTransaction transaction,
      StatementBatch commitBatch,
      List<TableName> lockedTables,
      List<TableName> refreshedStreams) {
    requireLocked(lockedTables, refreshedStreams);
    for (TableName stream : refreshedStreams) {
      commitBatch.execute();
      PublishedStream.findPublished(database, target, stream, clock)
          .filter(PublishedStream::ownsTable)
          .ifPresent(publishedStream -> publishOrSuspend(database, transaction, publishedStream));
    }
  }

  /**
   * Publishes one stream table. After a non-retriable error, the retried transaction suspends it,
   * so that ingestion continues.
   */
  private void publishOrSuspend(
      PostgresConnection database, TargetTransaction transaction, PublishedStream publishedStream) {
    String failure =
        failures.findReason(publishedStream.name(), publishedStream.buildSchema()).orElse(null);
    if (failure != null) {
      database.execute(
          "SELECT shoveler.stop_stream(?, ?, ?)",
          publishedStream.buildSchema(),
          SqlState.FEATURE_NOT_SUPPORTED.getCode(),
          "it cannot be published: " + failure);
      return;
    }
    try (Target lake = targetFactory.get()) {
      publishedStream.publishDelta(database, lake, transaction);
    } catch (ShovelerException e) {
      if (e.isRetriable()) {
        throw e;
      }
      failures.recordFailure(
          publishedStream.name(),
          publishedStream.buildSchema(),
          publishedStream.describeFailure(e));
      throw new TransientException(
          "Stream table " + publishedStream.name() + " cannot be published.", e);
    }
  }

  private static void createLakeTable(
      PostgresConnection database, Target lake, PublishedStream publishedStream) {
    StatementBatch batch = database.newBatch().add("BEGIN ISOLATION LEVEL READ COMMITTED");
    try (TargetTransaction transaction =
        lake.beginTransaction(database, batch, List.of(publishedStream.name()))) {
      batch.execute();
      publishedStream.createLakeTable(database, lake, transaction);
      transaction.commit(batch);
    } catch (RuntimeException e) {
      database.execute("ROLLBACK");
      throw e;
    }
  }

  private static void requireLocked(
      List<TableName> lockedTables, List<TableName> refreshedStreams) {
    if (!lockedTables.containsAll(refreshedStreams)) {
      throw new TransientException(
          "The set of published stream tables changed concurrently: the transaction locked "
              + lockedTables
              + " but refreshed "
              + refreshedStreams
              + ".");
    }
  }
}
