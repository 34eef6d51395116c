package io.shoveler.streams;

import io.shoveler.core.TableName;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.StatementBatch;
import java.util.List;

/** Publishes the results of a target's stream tables, in the transactions that refresh them. */
public interface ResultPublisher {
  /** The publisher for transactions that publish nothing. */
  ResultPublisher NONE = (_, _, _) -> (commitBatch, _) -> commitBatch.add("COMMIT").execute();

  /**
   * Joins a transaction. Must be called before the transaction takes any other lock.
   *
   * @param beginBatch the transaction's first batch, which the caller sends after this method
   *     returns
   * @param streams all stream tables that the transaction may publish
   */
  PublishTransaction joinTransaction(
      PostgresConnection database, StatementBatch beginBatch, List<TableName> streams);

  /**
   * Creates the table that {@code stream} is published to, if necessary. Must be called outside a
   * transaction.
   */
  default void createTableIfAbsent(PostgresConnection database, TableName stream) {}

  /** The publisher's part of a transaction. Closing it discards uncommitted changes. */
  interface PublishTransaction extends AutoCloseable {
    /**
     * Sends {@code commitBatch}, publishes the resulting changes, and commits.
     *
     * @throws io.shoveler.core.TransientException if one of {@code refreshedStreams} was not
     *     declared when the transaction began
     */
    void commit(StatementBatch commitBatch, List<TableName> refreshedStreams);

    @Override
    default void close() {}
  }
}
