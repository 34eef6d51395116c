package io.shoveler.source.postgres.snapshot;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ticker;
import com.google.common.collect.EvictingQueue;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.TableName;
import io.shoveler.core.db.DatabaseException;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.SqlState;
import io.shoveler.source.config.SourceConfig;
import io.shoveler.source.postgres.catalog.CatalogTable;
import io.shoveler.source.postgres.catalog.PostgresCatalog;
import io.shoveler.source.postgres.catalog.PublicationManager;
import io.shoveler.source.postgres.offsets.CapturedTableRegistry;
import io.shoveler.source.postgres.offsets.TableSnapshotProgress;
import io.shoveler.source.records.EnvelopeFactory;
import io.shoveler.source.records.EventMetadata;
import io.shoveler.source.records.RelationSchema;
import io.shoveler.source.records.SnapshotAckTracker;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * Runs pending table snapshots, one step at a time, on the thread that processes the WAL stream.
 */
public final class IncrementalSnapshotter implements AutoCloseable {
  public static final String MARKER_PREFIX = "shoveler.marker";

  private static final Duration RETRY_DELAY = Duration.ofMillis(250);
  private static final int MAX_REREAD_KEYS = 1000;

  /**
   * The step in progress. {@code snapshotQueries} and {@code step} are null if the table is no
   * longer captured; it is then unregistered at the marker.
   */
  private static final class ActiveSnapshotStep {
    final TableName tableName;
    final String markerId = UUID.randomUUID().toString();
    final @Nullable SnapshotQueries snapshotQueries;
    final @Nullable SnapshotStep step;
    long attempt;
    boolean markerReached;

    ActiveSnapshotStep(
        TableName tableName,
        @Nullable SnapshotQueries snapshotQueries,
        @Nullable SnapshotStep step) {
      this.tableName = tableName;
      this.snapshotQueries = snapshotQueries;
      this.step = step;
    }
  }

  private final SourceConfig config;
  private final PostgresCatalog catalog;
  private final PublicationManager publication;
  private final CapturedTableRegistry tableRegistry;
  private final EnvelopeFactory envelopeFactory;
  private final SnapshotAckTracker ackTracker;
  private final Ticker ticker;
  private final Set<TableName> pendingSchemaRefreshes = new LinkedHashSet<>();
  private final Map<TableName, Long> retryTimesNanos = new HashMap<>();
  private final Map<TableName, Set<String>> earlierWriters = new HashMap<>();
  private final Map<TableName, SnapshotAckTracker.TableAckState> ackStates = new HashMap<>();
  private final Queue<Integer> recentXids = EvictingQueue.create(1024);
  private @Nullable PostgresConnection snapshotConnection;
  private @Nullable ActiveSnapshotStep activeStep;

  public IncrementalSnapshotter(
      SourceConfig config,
      PostgresCatalog catalog,
      PublicationManager publication,
      CapturedTableRegistry tableRegistry,
      EnvelopeFactory envelopeFactory,
      SnapshotAckTracker ackTracker,
      Ticker ticker) {
    this.config = config;
    this.catalog = catalog;
    this.publication = publication;
    this.tableRegistry = tableRegistry;
    this.envelopeFactory = envelopeFactory;
    this.ackTracker = ackTracker;
    this.ticker = ticker;
  }

  /** Schedules a read of the definition of {@code table} at a known WAL position. */
  public void requestSchemaRefresh(TableName table) {
    if (activeStep == null || !activeStep.tableName.equals(table)) {
      pendingSchemaRefreshes.add(table);
    }
  }

  /** Returns whether rows of {@code table} remain to be read or emitted. */
  public boolean hasPendingSnapshot(TableName table) {
    return pendingSchemaRefreshes.contains(table)
        || tableRegistry.getSnapshotProgress(table) != null
        || (activeStep != null && activeStep.tableName.equals(table));
  }

  public void recordTransactionStart(int xid) {
    recentXids.add(xid);
  }

  /**
   * Emits a streamed {@code change}, either immediately or after the snapshot rows of its table.
   */
  public void handleChange(StreamedChange change, Consumer<SourceRecord> output) {
    TableName table = change.recordFactory().getSchema().name();
    TableSnapshotProgress progress = tableRegistry.getSnapshotProgress(table);
    List<String> newKey =
        progress == null || change.after() == null || change.after().unchangedIndexes().isEmpty()
            ? null
            : change.getNewKey();
    if (progress != null && newKey != null) {
      if (progress.rereadKeys().size() < MAX_REREAD_KEYS) {
        tableRegistry.updateSnapshotProgress(table, progress.withRereadKey(newKey));
      } else {
        tableRegistry.requestSnapshot(
            table,
            "more than " + MAX_REREAD_KEYS + " primary-key updates occurred during its snapshot");
      }
    }
    discardSupersededStep();
    if (activeStep == null
        || activeStep.snapshotQueries == null
        || activeStep.step == null
        || !activeStep.tableName.equals(table)
        || activeStep.snapshotQueries.mvccSnapshot().isVisible((int) change.metadata().xid())
        || !activeStep.step.handleChange(change)) {
      change.emitRecords(
          change.metadata(), progress == null ? null : progress.toSnapshotInfo(), output);
    }
  }

  public void handleMarker(String markerId, EventMetadata metadata) {
    discardSupersededStep();
    if (activeStep == null || !activeStep.markerId.equals(markerId)) {
      return;
    }
    if (activeStep.snapshotQueries == null || activeStep.step == null) {
      tableRegistry.removeTable(activeStep.tableName);
      finishStep();
      return;
    }
    CatalogTable table = activeStep.snapshotQueries.table();
    tableRegistry.registerSchema(table);
    if (!Objects.equals(
        tableRegistry.getStaleReason(activeStep.tableName),
        activeStep.snapshotQueries.tableSchema().staleReason())) {
      // The step's row may be superseded by a change that does not carry the stale flag yet.
      pendingSchemaRefreshes.add(activeStep.tableName);
    }
    // A step that reads the table from the beginning is valid for any new attempt.
    if (!(activeStep.step instanceof SnapshotChunk)) {
      activeStep.attempt = tableRegistry.getSnapshotAttempt(activeStep.tableName);
    }
    activeStep.step.handleMarker(envelopeFactory.getRecordFactory(buildSchema(table)), metadata);
    activeStep.markerReached = true;
  }

  /** Emits the rows that are ready, or reads the rows of the next step. */
  public void advanceSnapshot(Map<String, ?> offset, Consumer<SourceRecord> output) {
    discardSupersededStep();
    if (activeStep == null) {
      startNextStep();
    } else if (activeStep.markerReached
        && requireNonNull(activeStep.step).emitRows(offset, output)) {
      finishStep();
    }
  }

  public boolean blocksStream() {
    return activeStep != null
        && activeStep.markerReached
        && requireNonNull(activeStep.step).blocksStream();
  }

  /** Returns whether {@link #advanceSnapshot} can make progress without waiting. */
  public boolean hasImmediateWork() {
    return activeStep == null
        ? findNextTable().isPresent()
        : activeStep.markerReached && requireNonNull(activeStep.step).hasImmediateWork();
  }

  @Override
  public void close() {
    if (snapshotConnection != null) {
      snapshotConnection.close();
    }
  }

  private void discardSupersededStep() {
    if (activeStep != null
        && activeStep.attempt != tableRegistry.getSnapshotAttempt(activeStep.tableName)) {
      finishStep();
    }
  }

  private Optional<TableName> findNextTable() {
    if (pendingSchemaRefreshes.isEmpty() && tableRegistry.getPendingSnapshotTables().isEmpty()) {
      return Optional.empty();
    }
    long nowNanos = ticker.read();
    retryTimesNanos.values().removeIf(retryNanos -> nowNanos - retryNanos > 0);
    return Stream.concat(
            pendingSchemaRefreshes.stream(), tableRegistry.getPendingSnapshotTables().stream())
        .filter(table -> !retryTimesNanos.containsKey(table))
        .findFirst();
  }

  private void startNextStep() {
    TableName table = findNextTable().orElse(null);
    if (table == null) {
      return;
    }
    try {
      activeStep = readStep(table);
      if (activeStep != null) {
        activeStep.attempt = tableRegistry.getSnapshotAttempt(table);
        catalog
            .getDatabase()
            .execute(
                "SELECT pg_logical_emit_message(true, ?, ?::text)",
                MARKER_PREFIX,
                activeStep.markerId);
        pendingSchemaRefreshes.remove(table);
      }
    } catch (DatabaseException e) {
      // These states mean that another session is altering or dropping the table, so the step is
      // retried.
      if (!e.hasSqlState(SqlState.LOCK_NOT_AVAILABLE, SqlState.UNDEFINED_TABLE)) {
        throw e.isRetriable()
            ? e
            : new ShovelerException(
                "Snapshot of table "
                    + table
                    + " failed: "
                    + e.getMessage()
                    + ". Fix the error or add the table to table.exclude.list, then restart the task.",
                e);
      }
      activeStep = null;
    }
    if (activeStep == null) {
      retryTimesNanos.put(table, ticker.read() + RETRY_DELAY.toNanos());
    }
    if (activeStep == null || !(activeStep.step instanceof KeylessTableSnapshot)) {
      endSnapshotTransaction();
    }
  }

  /** Reads the next step of {@code tableName}, or returns null if the table cannot be read yet. */
  private @Nullable ActiveSnapshotStep readStep(TableName tableName) {
    if (catalog.findTable(tableName).filter(publication::isCaptured).isEmpty()) {
      return new ActiveSnapshotStep(tableName, null, null);
    }
    TableSnapshotProgress progress = tableRegistry.getSnapshotProgress(tableName);
    if (progress != null && progress.startPosition() == null && hasEarlierWriters(tableName)) {
      return null;
    }
    PostgresConnection database = getSnapshotConnection();
    database.executeVerbatim("LOCK TABLE " + tableName.toSql() + " IN ACCESS SHARE MODE");
    CatalogTable table = catalog.findTable(tableName).orElseThrow();
    catalog.refreshTypes();
    RelationSchema schema = buildSchema(table);
    SnapshotQueries snapshotQueries =
        SnapshotQueries.of(
            database,
            table,
            schema,
            publication.getIdentityResolver().masks(),
            config.findSnapshotOverride(tableName));
    // A commit appears in the WAL slightly before it is visible to other sessions.
    if (!recentXids.stream().allMatch(snapshotQueries.mvccSnapshot()::isVisible)) {
      return null;
    }
    if (progress != null
        && (schema.keyIndexes().isEmpty() || !PublicationManager.isReplicated(table))) {
      return new ActiveSnapshotStep(
          tableName,
          snapshotQueries,
          new KeylessTableSnapshot(
              snapshotQueries, tableRegistry, ackTracker.createTableState(Map.of())));
    }
    if (progress == null || !tableRegistry.isCurrent(table)) {
      return new ActiveSnapshotStep(
          tableName,
          snapshotQueries,
          new SchemaRefreshStep(snapshotQueries, config.findSnapshotOverride(tableName).isEmpty()));
    }
    SnapshotAckTracker.TableAckState ackState =
        ackStates.computeIfAbsent(
            tableName, _ -> ackTracker.createTableState(progress.endPositions()));
    return new ActiveSnapshotStep(
        tableName,
        snapshotQueries,
        new SnapshotChunk(
            snapshotQueries,
            tableRegistry,
            progress,
            config.getDebeziumConfig().getIncrementalSnapshotChunkSize(),
            ackState));
  }

  /**
   * Returns whether a transaction that was writing to {@code table} at the first check is still
   * running. Rows that it wrote before the table was published would be in neither the stream nor
   * the snapshot.
   */
  private boolean hasEarlierWriters(TableName table) {
    Set<String> writers = catalog.listWritingTransactions(table);
    Set<String> remainingWriters =
        earlierWriters.computeIfAbsent(table, _ -> new HashSet<>(writers));
    remainingWriters.retainAll(writers);
    return !remainingWriters.isEmpty();
  }

  private RelationSchema buildSchema(CatalogTable table) {
    return RelationSchema.of(
        table,
        catalog,
        publication.getIdentityResolver(),
        tableRegistry.getStaleReason(table.name()));
  }

  private void finishStep() {
    ActiveSnapshotStep finishedStep = requireNonNull(activeStep);
    activeStep = null;
    TableSnapshotProgress progress = tableRegistry.getSnapshotProgress(finishedStep.tableName);
    if (progress == null
        || finishedStep.attempt != tableRegistry.getSnapshotAttempt(finishedStep.tableName)) {
      ackStates.remove(finishedStep.tableName);
      earlierWriters.remove(finishedStep.tableName);
    }
    if (finishedStep.step instanceof KeylessTableSnapshot) {
      endSnapshotTransaction();
    }
  }

  private PostgresConnection getSnapshotConnection() {
    if (snapshotConnection == null) {
      snapshotConnection = AdaptiveRowCursor.openConnection(config, Duration.ofMillis(200));
    }
    return snapshotConnection;
  }

  private void endSnapshotTransaction() {
    if (snapshotConnection != null) {
      AdaptiveRowCursor.endTransaction(snapshotConnection);
    }
  }
}
