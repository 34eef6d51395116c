package io.shoveler.engine.apply;

import static java.util.Objects.requireNonNull;

import dev.failsafe.Failsafe;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.TableName;
import io.shoveler.core.Temporals;
import io.shoveler.core.concurrent.RetryPolicies;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.engine.merge.MergeContext;
import io.shoveler.engine.schema.TableSettings;
import io.shoveler.engine.state.MirroredTableState;
import io.shoveler.engine.state.TableDefinition;
import io.shoveler.engine.target.Target;
import java.util.List;
import java.util.function.BiFunction;

/** Gives an operator command exclusive access to a table between two commits of its sink. */
public final class LockedTable implements AutoCloseable {
  private final TransactionRunner transactionRunner;
  private final MirroredTable table;

  public LockedTable(DatabaseSettings database, Target target, MirroredTableState state) {
    transactionRunner = new TransactionRunner(database, target, MirrorObserver.NONE);
    table = new MirroredTable(state, TableSettings.DEFAULTS);
  }

  /**
   * Runs {@code work} with the table locked. Its writes do not reach stream tables; see {@link
   * #invalidateStreamTables}.
   */
  public <T> T runInTransaction(
      BiFunction<TransactionRunner.OpenTransaction, MergeContext, T> work) {
    TableDefinition definition = requireNonNull(table.getState().definition());
    try {
      return Failsafe.with(RetryPolicies.INTERACTIVE)
          .get(() ->
              transactionRunner.runInTransaction(
                  List.of(table.getState()),
                  transaction ->
                      work.apply(
                          transaction,
                          table.createContext(transaction, definition, Temporals.MINUS_INFINITY))));
    } catch (TransactionRunner.StaleDefinitionException _) {
      throw new ShovelerException(
          "Table " + table.getState().name() + " was altered concurrently. Run the command again.");
    }
  }

  /**
   * Schedules a full refresh of the stream tables that read {@code mirrorName}, and returns their
   * names. A delta cannot repair them, because they may never have seen the incorrect rows.
   */
  public static List<TableName> invalidateStreamTables(
      PostgresConnection database, String targetId, TableName mirrorName) {
    database.execute("SELECT shoveler.hold_streams()");
    return database.queryRows(
        """
        UPDATE shoveler.streams SET status = 'PENDING' WHERE (table_schema, table_name) IN (
          SELECT table_schema, table_name FROM shoveler.dependencies
          WHERE (source_target, source_schema, source_table) = (?, ?, ?))
        RETURNING table_schema, table_name\
        """,
        row -> new TableName(row.getString(1), row.getString(2)),
        targetId,
        mirrorName.schema(),
        mirrorName.name());
  }

  @Override
  public void close() {
    transactionRunner.close();
  }
}
