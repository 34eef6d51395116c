package io.shoveler.streams;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.shoveler.core.TableName;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.StatementBatch;
import io.shoveler.streams.StreamTable.StreamStatus;
import io.shoveler.streams.compiler.InputTable;
import io.shoveler.streams.compiler.QueryText;
import io.shoveler.streams.compiler.StreamInput;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Collects one transaction's deltas of mirrored tables. They are appended to the input queues,
 * except that a single batch is passed directly to the refresh function of an immediate stream
 * table.
 */
public final class DeltaCollector {
  /** The input deltas that have not yet been applied to one stream table. */
  private static final class PendingInputDeltas {
    final Map<StreamInput, InputDelta> deltasByInput = new LinkedHashMap<>();
    boolean hasQueuedBatches;
  }

  private final PostgresConnection database;
  private final String target;
  private final Supplier<StreamCatalog> catalog;
  private final Map<Integer, PendingInputDeltas> pendingByStreamId = new HashMap<>();
  private final Set<Integer> invalidatedStreamIds = new HashSet<>();

  DeltaCollector(PostgresConnection database, String target, Supplier<StreamCatalog> catalog) {
    this.database = database;
    this.target = target;
    this.catalog = catalog;
  }

  public boolean capturesTable(TableName table) {
    return catalog.get().streams().stream()
        .anyMatch(stream -> findInput(stream, table).isPresent());
  }

  private Optional<StreamInput> findInput(StreamTable stream, TableName table) {
    return stream.getInputs().stream()
        .filter(_ -> stream.isCapturing() && !invalidatedStreamIds.contains(stream.id()))
        .filter(
            input -> input.table().target().equals(target) && input.table().name().equals(table))
        .findFirst();
  }

  /**
   * Records one batch: {@code removedRows} existed before it, and {@code addedRows} exist after it.
   */
  public void recordChanges(
      InputTable table, List<@Nullable Object[]> removedRows, List<@Nullable Object[]> addedRows) {
    for (StreamTable stream : catalog.get().streams()) {
      Optional<StreamInput> input = findInput(stream, table.name());
      if (input.isPresent() && !(removedRows.isEmpty() && addedRows.isEmpty())) {
        PendingInputDeltas pending =
            pendingByStreamId.computeIfAbsent(stream.id(), _ -> new PendingInputDeltas());
        InputDelta delta = pending.deltasByInput.computeIfAbsent(input.get(), InputDelta::new);
        if (!delta.isEmpty()) {
          StatementBatch batch = database.newBatch();
          delta.flushToQueue(stream.requireBuildSchema(), batch);
          batch.execute();
          pending.hasQueuedBatches = true;
        }
        removedRows.forEach(delta.createRowAppender(table, -1));
        addedRows.forEach(delta.createRowAppender(table, 1));
      }
    }
  }

  /**
   * Records that {@code table} was altered, or created if {@code isNew}. Stream tables that the
   * change invalidates are rebuilt.
   */
  public void recordSchemaChange(InputTable table, boolean isNew) {
    for (StreamTable stream : catalog.get().streams()) {
      boolean invalidated =
          stream.isCapturing()
              ? findInput(stream, table.name())
                  .filter(i -> isNew || requiresRebuild(table, stream, i))
                  .isPresent()
              : new QueryText(stream.definition().query()).mayReference(table.name());
      if (invalidated) {
        invalidatedStreamIds.add(stream.id());
      }
    }
  }

  private static boolean requiresRebuild(InputTable table, StreamTable stream, StreamInput input) {
    Function<InputTable, List<Integer>> getColumnIds =
        inputTable -> Lists.transform(inputTable.columns(), InputTable.InputColumn::id);
    // The MVCC snapshot of an initial load cannot see the rows of a table that ALTER TABLE has
    // rewritten.
    return stream.status() == StreamStatus.LOADING
        || !input.isCompatibleWith(table)
        || (requireNonNull(stream.compiledQuery()).selectsAllColumns()
            && !getColumnIds.apply(table).equals(getColumnIds.apply(input.table())));
  }

  /**
   * Invalidates the stream tables that read {@code table}, and retries the waiting or suspended
   * ones that may reference it.
   */
  public void recordTableReplacement(TableName table) {
    recordSchemaChange(new InputTable(target, table, false, List.of(), List.of()), true);
  }

  /**
   * Adds the statements that must precede the commit to {@code commitBatch}. They are in catalog
   * order, so all writers lock stream tables in the same order.
   *
   * @return the refreshed stream tables that the writer must publish
   */
  public List<TableName> prepareCommit(StatementBatch commitBatch) {
    List<StreamTable> refreshedStreams = new ArrayList<>();
    for (StreamTable stream : catalog.get().streams()) {
      PendingInputDeltas pending = pendingByStreamId.get(stream.id());
      boolean upstreamRefreshed = stream.readsAnyOf(refreshedStreams);
      if (invalidatedStreamIds.contains(stream.id())) {
        StreamCatalog.setStatus(commitBatch, stream, StreamStatus.PENDING);
      } else if (stream.isImmediate() && (pending != null || upstreamRefreshed)) {
        addRefreshCall(
            stream,
            pending == null ? new PendingInputDeltas() : pending,
            upstreamRefreshed,
            commitBatch);
        refreshedStreams.add(stream);
      } else if (pending != null) {
        pending
            .deltasByInput
            .values()
            .forEach(delta -> delta.flushToQueue(stream.requireBuildSchema(), commitBatch));
      }
    }
    return StreamCatalog.filterPublished(refreshedStreams, InputTable.stripFeedPrefix(target));
  }

  private static void addRefreshCall(
      StreamTable stream,
      PendingInputDeltas pending,
      boolean upstreamRefreshed,
      StatementBatch commitBatch) {
    StringJoiner call =
        new StringJoiner(", ", "SELECT " + stream.requireBuildSchema() + ".refresh(", ")");
    call.add(String.valueOf(pending.hasQueuedBatches || upstreamRefreshed));
    List<Object> parameters = new ArrayList<>();
    pending
        .deltasByInput
        .values()
        .forEach(delta -> call.add(delta.drainToArgument(stream.requireBuildSchema(), parameters)));
    commitBatch.add(call.toString(), parameters.toArray());
  }
}
