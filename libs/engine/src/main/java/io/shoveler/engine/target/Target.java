package io.shoveler.engine.target;

import io.shoveler.core.ColumnType;
import io.shoveler.core.TableName;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.StatementBatch;
import java.util.List;
import java.util.function.Consumer;

/**
 * Stores mirrored tables, within transactions of one Postgres database. It makes no ordering
 * decisions: it only looks up and writes rows. It is not thread-safe.
 */
public interface Target extends IdentifierRules, AutoCloseable {
  /**
   * Returns the stored identifier that distinguishes this target from others with state in the same
   * database.
   */
  String getId();

  /** Returns the type in which this target stores values of {@code sourceType} without loss. */
  ColumnType toStoredType(PostgresConnection database, ColumnType sourceType);

  /**
   * Returns whether {@code table} exists, regardless of who created it. Called outside any
   * transaction.
   */
  boolean tableExists(PostgresConnection database, TableName table);

  /** Returns whether rows are looked up by their key values, regardless of their stored row id. */
  default boolean looksUpByKey(TableLayout layout) {
    return false;
  }

  /**
   * Streams all rows of a table without locking it, within the caller's REPEATABLE READ
   * transaction. Rows that the sink did not write have an empty id and the lowest position.
   */
  void scanTable(PostgresConnection database, TableLayout layout, Consumer<MirrorRow> consumer);

  /**
   * Joins the caller's transaction.
   *
   * @param beginBatch contains the statements that begin the transaction and lock the tables, and
   *     is sent after this method returns; add any initial reads and locks to it
   * @param tables all tables that the transaction accesses, in lock order; they may not exist yet
   */
  TargetTransaction beginTransaction(
      PostgresConnection database, StatementBatch beginBatch, List<TableName> tables);

  @Override
  void close();
}
