package io.shoveler.engine.apply;

import io.shoveler.core.TableName;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.StatementBatch;
import io.shoveler.engine.target.MirrorRow;
import io.shoveler.engine.target.TableLayout;
import io.shoveler.engine.target.TargetTransaction;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Observes the net changes to mirrored tables, inside the transactions that make them. */
public interface MirrorObserver extends AutoCloseable {
  MirrorObserver NONE = (_, _, _) -> new TransactionObserver() {};

  /**
   * Starts observing a transaction on {@code tables}.
   *
   * @param beginBatch contains the statements that lock the tables, and is sent after this method
   *     returns
   */
  TransactionObserver beginTransaction(
      PostgresConnection database, StatementBatch beginBatch, List<TableName> tables);

  /** Returns the other tables that this observer may write in a transaction on {@code tables}. */
  default List<TableName> getAdditionalTables(List<TableName> tables) {
    return List.of();
  }

  @Override
  default void close() {}

  /** Observes one transaction, which may be rolled back at any point without a callback. */
  interface TransactionObserver {
    /**
     * Returns whether to report changes to {@code table}, which costs a read of the old rows.
     * Called after the transaction's first statement batch has completed.
     */
    default boolean observesTable(TableName table) {
      return false;
    }

    /** Reports a write. An updated row is in both {@code removedRows} and {@code addedRows}. */
    default void onRowsChanged(
        TableLayout layout, List<MirrorRow> removedRows, List<MirrorRow> addedRows) {}

    /**
     * Reports that a table was created ({@code oldLayout} is null) or altered. If its rows were
     * rewritten, {@link #onRowsChanged} reports their removal before this call and their
     * reinsertion after it.
     */
    default void onLayoutChanged(@Nullable TableLayout oldLayout, TableLayout newLayout) {}

    default void beforeCommit(TargetTransaction target, StatementBatch commitBatch) {}
  }
}
