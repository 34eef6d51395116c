package io.shoveler.engine.apply;

import static java.util.Objects.requireNonNull;

import io.shoveler.core.RecordLimits;
import io.shoveler.core.TableName;
import io.shoveler.core.db.DatabaseException;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.StatementBatch;
import io.shoveler.engine.state.MirroredTableState;
import io.shoveler.engine.state.StateSchema;
import io.shoveler.engine.state.TableProgress;
import io.shoveler.engine.state.TableStateStore;
import io.shoveler.engine.target.Target;
import io.shoveler.engine.target.TargetTransaction;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs transactions on locked tables, over one lazily opened connection. */
public final class TransactionRunner implements AutoCloseable {
  /**
   * The settings are transaction-local, because a connection pooler may share the session. The
   * planner settings keep each lookup on its index, even if the plan was cached while the table was
   * empty. The idle timeout releases the locks of a hung worker.
   */
  public static final String LOCAL_SETTINGS_SQL =
      """
      SELECT set_config('enable_seqscan', 'off', true), set_config('enable_hashjoin', 'off', true),
        set_config('enable_mergejoin', 'off', true), set_config('jit', 'off', true),
        set_config('plan_cache_mode', 'force_generic_plan', true),
        set_config('TimeZone', 'UTC', true), set_config('IntervalStyle', 'postgres', true),
        set_config('lc_monetary', 'C', true), set_config('bytea_output', 'hex', true),
        set_config('extra_float_digits', '3', true), set_config('lock_timeout', '10s', true),
        set_config('idle_in_transaction_session_timeout', '2min', true)\
      """;

  /**
   * Thrown when a table's stored definition is newer than the one that the transaction was planned
   * for.
   */
  public static final class StaleDefinitionException extends RuntimeException {
    StaleDefinitionException() {
      super(null, null, false, false);
    }
  }

  /**
   * An open transaction.
   *
   * @param progressByTableId the progress of each locked table, which is saved at commit
   * @param commitBatch statements that are sent with the commit
   */
  public record OpenTransaction(
      PostgresConnection database,
      TargetTransaction target,
      Map<Integer, TableProgress> progressByTableId,
      StatementBatch commitBatch) {

    public TableProgress getProgress(MirroredTableState table) {
      return requireNonNull(progressByTableId.get(table.id()));
    }
  }

  private final DatabaseSettings settings;
  private final Target target;
  private final MirrorObserver observer;
  private @Nullable PostgresConnection database;

  public TransactionRunner(DatabaseSettings settings, Target target, MirrorObserver observer) {
    this.settings = settings;
    this.target = target;
    this.observer = observer;
  }

  public PostgresConnection getConnection() {
    if (database == null) {
      // The driver buffers a complete result, and bytea arrives as two hexadecimal digits per byte.
      PostgresConnection newConnection =
          settings.connectWithResultLimit(RecordLimits.MAX_RECORD_BYTES * 9 / 4);
      try {
        StateSchema.installOrMigrate(newConnection);
      } catch (RuntimeException e) {
        newConnection.close();
        throw e;
      }
      database = newConnection;
    }
    return database;
  }

  /** Locks {@code tables} and their history tables, runs {@code work}, and commits. */
  public <T> T runInTransaction(
      Collection<MirroredTableState> tables, Function<OpenTransaction, T> work) {
    return runInTransaction(tables, List.of(), _ -> () -> {}, work);
  }

  /**
   * Locks {@code tables}, checks a precondition, runs {@code work}, and commits.
   *
   * @param additionalTables other tables that {@code work} accesses
   * @param precondition adds statements to the first batch, and returns a check of their results
   */
  <T> T runInTransaction(
      Collection<MirroredTableState> tables,
      List<TableName> additionalTables,
      Function<StatementBatch, Runnable> precondition,
      Function<OpenTransaction, T> work) {
    PostgresConnection connection = getConnection();
    List<TableName> directTables =
        Stream.concat(
                tables.stream()
                    .sorted(Comparator.comparingInt(MirroredTableState::id))
                    .flatMap(MirroredTableState::getTargetTables),
                additionalTables.stream())
            .distinct()
            .toList();
    List<TableName> allTables =
        Stream.concat(directTables.stream(), observer.getAdditionalTables(directTables).stream())
            .toList();
    Map<Integer, TableProgress> progressByTableId = new LinkedHashMap<>();
    StatementBatch beginBatch =
        connection.newBatch().add("BEGIN ISOLATION LEVEL READ COMMITTED").add(LOCAL_SETTINGS_SQL);
    Runnable preconditionCheck = precondition.apply(beginBatch);
    TableStateStore.lockTables(beginBatch, tables, progressByTableId);
    try (TargetTransaction targetTransaction =
        new ObservedTransaction(
            target.beginTransaction(connection, beginBatch, allTables),
            observer.beginTransaction(connection, beginBatch, allTables))) {
      beginBatch.execute();
      preconditionCheck.run();
      if (progressByTableId.size() < tables.size()) {
        throw new StaleDefinitionException();
      }
      OpenTransaction openTransaction =
          new OpenTransaction(
              connection, targetTransaction, progressByTableId, connection.newBatch());
      T result = work.apply(openTransaction);
      TableStateStore.saveProgress(openTransaction.commitBatch(), progressByTableId);
      targetTransaction.commit(openTransaction.commitBatch());
      return result;
    } catch (RuntimeException e) {
      rollBack(connection);
      throw e;
    }
  }

  /** Closes the connection. The next use reconnects. */
  @Override
  public void close() {
    PostgresConnection connection = database;
    database = null;
    if (connection != null) {
      connection.close();
    }
  }

  private void rollBack(PostgresConnection connection) {
    try {
      connection.execute("ROLLBACK");
    } catch (DatabaseException _) {
      close();
    }
  }
}
