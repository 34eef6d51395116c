package io.shoveler.engine.apply;

import io.shoveler.core.Position;
import io.shoveler.core.RecordLimits;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.change.SourceTable;
import io.shoveler.engine.history.HistoryWriter;
import io.shoveler.engine.merge.MergeContext;
import io.shoveler.engine.schema.HistorySchema;
import io.shoveler.engine.schema.RowProjection;
import io.shoveler.engine.schema.TableSettings;
import io.shoveler.engine.state.MirroredTableState;
import io.shoveler.engine.state.PostgresKeyUpdateStore;
import io.shoveler.engine.state.PostgresTombstoneStore;
import io.shoveler.engine.state.TableDefinition;
import io.shoveler.engine.state.TableProgress;
import io.shoveler.engine.target.TableLayout;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/** One task's cached state of a mirrored table between transactions. Any of it may be stale. */
final class MirroredTable {
  private static final int MAX_CACHED_MAPPINGS = 256;

  /**
   * How one source schema maps to the table's definition; {@code upToDate} if it requires no schema
   * evolution.
   */
  record SchemaMapping(boolean upToDate, @Nullable RowProjection projection) {}

  final TableSettings settings;

  /** Keyed by object identity, which avoids comparing schemas on each lookup. */
  final IdentityHashMap<SourceTable, SchemaMapping> schemaMappings = new IdentityHashMap<>();

  private MirroredTableState state;
  private @Nullable TableDefinition layoutDefinition;
  private @Nullable TableLayout layout;

  /** A lower bound of the table's {@link TableProgress#getMaxPosition}. */
  Position maxPosition = Position.ZERO;

  /** Whether a pending purge may become due through its deadline alone. */
  boolean hasPurgeDeadline = true;

  /** The duration of the table's last commit; 0 before the first. */
  long lastCommitMicros;

  /**
   * The maximum number of records merged at a time. It is reduced when the existing rows exceed the
   * memory limit.
   */
  int maxChunkSize = Integer.MAX_VALUE;

  MirroredTable(MirroredTableState state, TableSettings settings) {
    this.state = state;
    this.settings = settings;
  }

  MirroredTableState getState() {
    return state;
  }

  void updateState(MirroredTableState newState) {
    state = newState;
    schemaMappings.clear();
  }

  void cacheMapping(SourceTable sourceTable, SchemaMapping mapping) {
    if (schemaMappings.size() >= MAX_CACHED_MAPPINGS) {
      schemaMappings.clear();
    }
    schemaMappings.put(sourceTable, mapping);
  }

  /**
   * Reduces the chunk size after {@code recordCount} records exceeded the memory limit. Returns the
   * error to throw, which is retriable unless {@code recordCount} is 1.
   */
  ShovelerException reduceChunkSize(int recordCount, ShovelerException cause) {
    maxChunkSize = Math.max(1, recordCount / 4);
    return recordCount > 1
        ? cause
        : new ShovelerException(
            "its existing rows exceed the merge memory limit of "
                + RecordLimits.MAX_RECORD_BYTES
                + " bytes. Increase the worker's -Xmx.",
            cause);
  }

  void recordProgress(TableProgress progress) {
    maxPosition = progress.getMaxPosition();
    hasPurgeDeadline = progress.hasPurgeDeadline();
  }

  @SuppressWarnings("ReferenceEquality") // equals would compare every column on each commit.
  MergeContext createContext(
      TransactionRunner.OpenTransaction transaction,
      TableDefinition definition,
      long retentionCutoffMicros) {
    if (layout == null || layoutDefinition != definition) {
      layoutDefinition = definition;
      layout = definition.mirrorSchema().toLayout();
    }
    HistorySchema historySchema = definition.historySchema();
    HistoryWriter historyWriter =
        historySchema == null || !historySchema.active()
            ? null
            : new HistoryWriter(
                transaction.database(),
                state.id(),
                transaction.target(),
                historySchema,
                definition.mirrorSchema(),
                retentionCutoffMicros);
    return new MergeContext(
        definition.mirrorSchema(),
        layout,
        transaction.target().openTable(layout),
        new PostgresTombstoneStore(transaction.database(), state.id()),
        new PostgresKeyUpdateStore(transaction.database(), state.id()),
        transaction.getProgress(state),
        historyWriter);
  }
}
