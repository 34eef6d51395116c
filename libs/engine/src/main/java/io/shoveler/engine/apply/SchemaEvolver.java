package io.shoveler.engine.apply;

import static java.util.Objects.requireNonNull;

import io.shoveler.core.Position;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.Temporals;
import io.shoveler.core.change.ChangeEvent;
import io.shoveler.core.change.Operation;
import io.shoveler.core.db.DatabaseException;
import io.shoveler.engine.merge.MergeContext;
import io.shoveler.engine.schema.HistorySchema;
import io.shoveler.engine.schema.MirrorSchema;
import io.shoveler.engine.schema.RowIdentity;
import io.shoveler.engine.schema.RowProjection;
import io.shoveler.engine.schema.SchemaEvolutionPlanner;
import io.shoveler.engine.state.MirroredTableState;
import io.shoveler.engine.state.TableDefinition;
import io.shoveler.engine.state.TableProgress;
import io.shoveler.engine.state.TableStateStore;
import io.shoveler.engine.target.MirrorRow;
import io.shoveler.engine.target.RowSpillFile;
import io.shoveler.engine.target.TableLayout;
import io.shoveler.engine.target.TableRewriter;
import io.shoveler.engine.target.Target;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Creates and alters target tables, in separate transactions, when newer source schemas arrive. */
final class SchemaEvolver {
  private static final Logger LOG = LoggerFactory.getLogger(SchemaEvolver.class);

  private final String connector;
  private final TransactionRunner transactionRunner;
  private final Target target;
  private final TableStateStore tableStateStore;

  SchemaEvolver(
      String connector,
      TransactionRunner transactionRunner,
      Target target,
      TableStateStore tableStateStore) {
    this.connector = connector;
    this.transactionRunner = transactionRunner;
    this.target = target;
    this.tableStateStore = tableStateStore;
  }

  /**
   * Returns whether {@code change} may be the first with a newer schema, and must be passed to
   * {@link #evolveSchema}.
   */
  boolean needsEvolution(MirroredTable table, ChangeEvent change) {
    if (change.operation() == Operation.TRUNCATE
        && !change.table().recordFormat().declaresTableSchema()) {
      // A truncate from another producer has no key, so it does not describe the table's schema.
      return false;
    }
    return !getSchemaMapping(table, change).upToDate()
        && (table.getState().definition() == null || isNewest(change, table.maxPosition));
  }

  MirroredTable.SchemaMapping getSchemaMapping(MirroredTable table, ChangeEvent change) {
    MirroredTable.SchemaMapping mapping = table.schemaMappings.get(change.table());
    if (mapping == null) {
      TableDefinition definition = table.getState().definition();
      mapping =
          definition == null
              ? new MirroredTable.SchemaMapping(false, null)
              : new MirroredTable.SchemaMapping(
                  isUpToDate(table, change, definition),
                  new RowProjection(change.table(), definition.mirrorSchema(), table.settings));
      table.cacheMapping(change.table(), mapping);
    }
    return mapping;
  }

  void evolveSchema(MirroredTable table, ChangeEvent change) {
    // A target creates one table per transaction, so the mirror is created before its history
    // table.
    while (needsEvolution(table, change)) {
      MirroredTableState state = table.getState();
      TableDefinition oldDefinition = state.definition();
      HistorySchema historySchema =
          oldDefinition == null ? null : resolveHistorySchema(table, oldDefinition);
      table.updateState(
          transactionRunner.runInTransaction(
              List.of(state),
              historySchema == null ? List.of() : List.of(historySchema.name()),
              _ -> () -> {},
              transaction -> {
                TableProgress progress = transaction.getProgress(state);
                table.recordProgress(progress);
                if (oldDefinition != null && !isNewest(change, progress.getMaxPosition())) {
                  return state;
                }
                // A longer lock wait would block every reader that queues behind it.
                transaction.database().execute("SET LOCAL lock_timeout = '1s'");
                progress.raiseMaxPosition(change.position());
                return TableStateStore.updateDefinition(
                    transaction.commitBatch(),
                    state,
                    applyNextStep(transaction, table, change, oldDefinition, historySchema));
              }));
    }
  }

  private TableDefinition applyNextStep(
      TransactionRunner.OpenTransaction transaction,
      MirroredTable table,
      ChangeEvent change,
      @Nullable TableDefinition oldDefinition,
      @Nullable HistorySchema historySchema) {
    if (oldDefinition == null) {
      MirrorSchema newSchema = planSchema(table, change, null);
      transaction.target().createTable(newSchema.toLayout());
      LOG.info(
          "Created mirror table {} for source table {} at position {} (connector {})",
          newSchema.name(),
          change.table().tableId(),
          change.position(),
          connector);
      return new TableDefinition(newSchema, null);
    }
    MirrorSchema oldSchema = oldDefinition.mirrorSchema();
    if (historySchema != null && oldDefinition.historySchema() == null) {
      HistorySchema newHistorySchema = historySchema.evolveTo(oldSchema, target).asInactive();
      transaction.target().createTable(newHistorySchema.toLayout());
      return new TableDefinition(oldSchema, newHistorySchema);
    }
    MirrorSchema newSchema = planSchema(table, change, oldSchema);
    boolean rowIdsChanged =
        TableMigration.migrateTable(transaction.target(), oldSchema, newSchema, change, connector);
    if (historySchema == null || !table.settings.history()) {
      return new TableDefinition(
          newSchema, historySchema == null ? null : historySchema.asInactive());
    }
    TableDefinition newDefinition =
        new TableDefinition(newSchema, historySchema.evolveTo(newSchema, target));
    TableLayout oldLayout = historySchema.toLayout();
    TableLayout newLayout = requireNonNull(newDefinition.historySchema()).toLayout();
    if (!oldLayout.equals(newLayout) && !transaction.target().alterTable(oldLayout, newLayout)) {
      TableRewriter.rewriteTable(
          transaction.target(), oldLayout, newLayout, TableRewriter::convertExactly, MirrorRow::id);
    }
    if (rowIdsChanged || !historySchema.active()) {
      MergeContext context =
          table.createContext(transaction, newDefinition, Temporals.MINUS_INFINITY);
      try (RowSpillFile rows = context.spillLiveRowsBelow(Position.MAX)) {
        requireNonNull(context.historyWriter())
            .restartFromMirror(
                rows, context.progress().getMaxPosition(), change.commitTimeMicros());
      }
    }
    return newDefinition;
  }

  /**
   * Returns the table's current history schema: an empty one if history is enabled but not created
   * yet, or null if there is none.
   */
  private @Nullable HistorySchema resolveHistorySchema(
      MirroredTable table, TableDefinition definition) {
    if (definition.historySchema() != null || !table.settings.history()) {
      return definition.historySchema();
    }
    return HistorySchema.createEmpty(
        tableStateStore.registerHistory(transactionRunner.getConnection(), table.getState()));
  }

  private boolean isUpToDate(MirroredTable table, ChangeEvent change, TableDefinition definition) {
    HistorySchema historySchema = definition.historySchema();
    try {
      return planSchema(table, change, definition.mirrorSchema()).equals(definition.mirrorSchema())
          && table.settings.history() == (historySchema != null && historySchema.active());
    } catch (DatabaseException e) {
      throw e;
    } catch (ShovelerException _) {
      // A rejected schema matters only if it is the newest, and evolveSchema then rejects it again.
      return false;
    }
  }

  private MirrorSchema planSchema(
      MirroredTable table, ChangeEvent change, @Nullable MirrorSchema currentSchema) {
    return new SchemaEvolutionPlanner(
            target,
            type -> target.toStoredType(transactionRunner.getConnection(), type),
            table.settings,
            change.table(),
            currentSchema)
        .planSchema(
            table.getState().name(),
            change.operation() == Operation.TRUNCATE && change.table().keyColumns().isEmpty()
                ? RowIdentity.CONTENT
                : RowIdentity.of(change));
  }

  private static boolean isNewest(ChangeEvent change, Position maxPosition) {
    return !change.table().recordFormat().isCommitOrdered()
        || !maxPosition.isAfter(change.position());
  }
}
