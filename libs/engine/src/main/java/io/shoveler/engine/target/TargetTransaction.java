package io.shoveler.engine.target;

import io.shoveler.core.db.StatementBatch;

/** Reads and writes that commit atomically. Later reads see earlier writes. */
public interface TargetTransaction extends AutoCloseable {
  /**
   * Creates a table, or adopts a compatible existing one. An incompatible one is rejected with an
   * error that lists the differences. A transaction that calls this method must do nothing else.
   */
  void createTable(TableLayout layout);

  /**
   * Changes a table's columns (matched by id), key and partitioning. In rows that predate an added
   * column, the column reads as its backfill value.
   *
   * @return false, with nothing changed, if the stored rows must be rewritten. The caller then
   *     reads and deletes all rows, calls this method again, and reinserts them.
   */
  boolean alterTable(TableLayout oldLayout, TableLayout newLayout);

  TargetTable openTable(TableLayout layout);

  /**
   * Adds the pending writes and {@code COMMIT} to {@code commitBatch}, and sends it.
   *
   * @throws io.shoveler.core.TransientException on a conflict with another writer
   */
  void commit(StatementBatch commitBatch);

  /** Discards uncommitted state. The caller rolls back the connection. */
  @Override
  void close();
}
