package io.shoveler.engine.apply;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Stopwatch;
import com.google.common.base.Ticker;
import com.google.common.collect.Maps;
import io.shoveler.core.Json;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.db.DatabaseException;
import io.shoveler.engine.merge.MergeContext;
import io.shoveler.engine.merge.TableMerger;
import io.shoveler.engine.state.FencedException;
import io.shoveler.engine.state.KafkaPartition;
import io.shoveler.engine.state.OffsetStore;
import io.shoveler.engine.state.PostgresTombstoneStore;
import io.shoveler.engine.state.StoredOffset;
import io.shoveler.engine.state.TableDefinition;
import io.shoveler.engine.state.TableProgress;
import io.shoveler.engine.state.TableStateStore;
import io.shoveler.engine.state.WatermarkStore;
import io.shoveler.engine.target.Target;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Applies one sink task's records to a target. It is not thread-safe. Interrupting the calling
 * thread aborts its retries.
 */
public final class ApplyWorker implements AutoCloseable {
  private static final Duration CLEANUP_INTERVAL = Duration.ofMinutes(30);

  private final EngineSettings settings;
  private final Target target;
  private final MirrorObserver observer;
  private final TransactionRunner transactionRunner;
  private final OffsetStore offsetStore;
  private final MirroredTableCache tables;
  private final RetryExecutor retryExecutor;
  private final BatchApplier batchApplier;
  private final FailedRecordHandler failedRecordHandler;
  private final Set<KafkaPartition> parkedPartitions = new HashSet<>();
  private final InstantSource clock;
  private final Stopwatch timeSinceCleanup;

  /**
   * Takes ownership of {@code target} and {@code observer}, which {@link #close} closes.
   *
   * @param clock provides stored timestamps and the lag
   * @param ticker measures commit durations and the cleanup interval
   */
  public ApplyWorker(
      EngineSettings settings,
      Target target,
      MirrorObserver observer,
      InstantSource clock,
      Ticker ticker) {
    this.settings = settings;
    this.target = target;
    this.observer = observer;
    this.clock = clock;
    timeSinceCleanup = Stopwatch.createStarted(ticker);
    transactionRunner = new TransactionRunner(settings.database(), target, observer);
    offsetStore = new OffsetStore(settings.connector());
    TableStateStore tableStateStore = new TableStateStore(target);
    tables =
        new MirroredTableCache(settings, transactionRunner, target, tableStateStore, offsetStore);
    retryExecutor = new RetryExecutor(settings.connector(), transactionRunner, tables);
    batchApplier =
        new BatchApplier(
            settings,
            transactionRunner,
            tables,
            new SchemaEvolver(settings.connector(), transactionRunner, target, tableStateStore),
            offsetStore,
            new WatermarkStore(settings.connector(), target.getId()),
            clock,
            ticker);
    failedRecordHandler =
        new FailedRecordHandler(settings, target.getId(), transactionRunner, retryExecutor);
  }

  /** Returns whether the call that threw {@code error} may succeed if it is retried. */
  public static boolean isRetriable(Throwable error) {
    return error instanceof TransactionRunner.StaleDefinitionException
        || (error instanceof ShovelerException failure && failure.isRetriable());
  }

  /**
   * Acquires the {@code partitions} that are not parked, fences their previous owners, and returns
   * their offsets. Does not retry.
   */
  public Map<KafkaPartition, StoredOffset> acquirePartitions(
      Collection<KafkaPartition> partitions) {
    try {
      Map<KafkaPartition, StoredOffset> acquiredOffsets =
          offsetStore.acquirePartitions(transactionRunner.getConnection(), partitions);
      parkedPartitions.addAll(partitions);
      parkedPartitions.removeAll(acquiredOffsets.keySet());
      return acquiredOffsets;
    } catch (DatabaseException e) {
      transactionRunner.close();
      throw e;
    }
  }

  /**
   * Returns whether any stored offset is below {@code nextOffsets}, as after the target is restored
   * from a backup.
   */
  public boolean hasLostCommits(Map<KafkaPartition, Long> nextOffsets) {
    try {
      Map<KafkaPartition, StoredOffset> storedOffsets =
          nextOffsets.isEmpty()
              ? Map.of()
              : offsetStore.readOffsets(transactionRunner.getConnection());
      return nextOffsets.entrySet().stream()
          .anyMatch(expected -> {
            StoredOffset storedOffset = storedOffsets.get(expected.getKey());
            return storedOffset == null
                || requireNonNullElse(storedOffset.nextOffset(), 0L) < expected.getValue();
          });
    } catch (DatabaseException e) {
      if (!e.isRetriable()) {
        throw e;
      }
      retryExecutor.prepareRetry(1, e);
      return false;
    }
  }

  /**
   * Invalidates the cached table state, which may be stale after the stored offsets were changed
   * externally.
   */
  public void invalidateTableCache() {
    tables.invalidateRoutes();
  }

  /**
   * Returns the partitions whose records are discarded until {@link #acquirePartitions} finds them
   * resumed.
   */
  public Set<KafkaPartition> getParkedPartitions() {
    return Set.copyOf(parkedPartitions);
  }

  /**
   * Commits {@code batch} in one transaction, unless a table must be altered or a record fails.
   *
   * @throws FencedException if the partitions must be acquired again and read from their stored
   *     offsets
   */
  public void applyRecords(List<DecodedRecord> batch, RecordFailurePolicy failurePolicy) {
    List<DecodedRecord> remainingRecords = excludeParkedPartitions(batch);
    // Each failure halves the batch size, until the failing record is isolated.
    int maxBatchSize = remainingRecords.size();
    while (!remainingRecords.isEmpty()) {
      DecodedRecord firstRecord = remainingRecords.getFirst();
      int attemptedCount = 1;
      try {
        retryExecutor.runWithRetry(() -> batchApplier.prepareTable(firstRecord));
        List<DecodedRecord> attemptedRecords =
            remainingRecords.subList(0, Math.min(maxBatchSize, remainingRecords.size()));
        attemptedCount = attemptedRecords.size();
        int appliedCount = retryExecutor.callWithRetry(() -> commitReadyRecords(attemptedRecords));
        remainingRecords = remainingRecords.subList(appliedCount, remainingRecords.size());
        maxBatchSize = Math.max(maxBatchSize, 2 * appliedCount);
      } catch (FencedException e) {
        throw e;
      } catch (ShovelerException e) {
        if (attemptedCount > 1) {
          maxBatchSize = attemptedCount / 2;
        } else if (failedRecordHandler.handleFailure(
            firstRecord,
            e instanceof TableApplyException tableError ? tableError.getReason() : e,
            failurePolicy)) {
          applyRecords(List.of(firstRecord.toSkippedRecord()), RecordFailurePolicy.FAIL_TASK);
          remainingRecords = remainingRecords.subList(1, remainingRecords.size());
        } else {
          parkedPartitions.add(firstRecord.partition());
          remainingRecords = excludeParkedPartitions(remainingRecords);
        }
      }
    }
  }

  /**
   * Returns the alternative to {@link #applyRecords} for callers that know the source transaction
   * boundaries.
   */
  public SourceTransactionApplier createSourceTransactionApplier() {
    return new SourceTransactionApplier(settings, batchApplier, retryExecutor);
  }

  /** Runs time-based maintenance. Call it every few seconds. */
  public void runMaintenance() {
    boolean removeExpired = timeSinceCleanup.elapsed().compareTo(CLEANUP_INTERVAL) > 0;
    if (removeExpired) {
      timeSinceCleanup.reset().start();
    }
    runMaintenance(removeExpired);
  }

  /**
   * Runs the purges whose deadline has expired.
   *
   * @param removeExpired whether to also remove old tombstones and expired history versions
   */
  public void runMaintenance(boolean removeExpired) {
    for (MirroredTable table : List.copyOf(tables.getCachedTables())) {
      TableDefinition definition = table.getState().definition();
      if (definition != null && (removeExpired || table.hasPurgeDeadline)) {
        try {
          if (!target.tableExists(transactionRunner.getConnection(), table.getState().name())) {
            // Dropping a table that receives no more changes is not an error.
            table.hasPurgeDeadline = false;
            continue;
          }
          transactionRunner.runInTransaction(
              List.of(table.getState()),
              transaction -> maintainTable(transaction, table, definition, removeExpired));
        } catch (RuntimeException e) {
          if (!isRetriable(e)) {
            throw e;
          }
          // The next maintenance run retries.
          retryExecutor.prepareRetry(1, e);
        }
      }
    }
  }

  @Override
  public void close() {
    try (target;
        observer) {
      transactionRunner.close();
    }
  }

  private TableProgress maintainTable(
      TransactionRunner.OpenTransaction transaction,
      MirroredTable table,
      TableDefinition definition,
      boolean removeExpired) {
    MergeContext context =
        table.createContext(
            transaction, definition, settings.getRetentionCutoffMicros(clock.instant()));
    new TableMerger(context, clock).finishMerge();
    if (removeExpired) {
      new PostgresTombstoneStore(transaction.database(), table.getState().id())
          .pruneTombstones(context.progress());
      if (context.historyWriter() != null) {
        context.historyWriter().deleteExpiredVersions();
      }
    }
    table.recordProgress(context.progress());
    return context.progress();
  }

  /**
   * Commits the records before the first one whose table must be prepared, and returns their count.
   */
  private int commitReadyRecords(List<DecodedRecord> records) {
    BatchApplier.ReadyBatch readyBatch = batchApplier.findReadyBatch(records, true);
    if (readyBatch.recordCount() > 0) {
      batchApplier.commit(
          readyBatch, computeNextOffsets(records.subList(0, readyBatch.recordCount())));
    }
    return readyBatch.recordCount();
  }

  private List<DecodedRecord> excludeParkedPartitions(List<DecodedRecord> records) {
    return parkedPartitions.isEmpty()
        ? records
        : records.stream()
            .filter(decodedRecord -> !parkedPartitions.contains(decodedRecord.partition()))
            .toList();
  }

  private static Map<KafkaPartition, StoredOffset> computeNextOffsets(List<DecodedRecord> records) {
    Map<KafkaPartition, DecodedRecord> lastRecordByPartition = new HashMap<>();
    records.forEach(
        decodedRecord -> lastRecordByPartition.put(decodedRecord.partition(), decodedRecord));
    return Map.copyOf(
        Maps.transformValues(
            lastRecordByPartition,
            decodedRecord ->
                new StoredOffset(
                    decodedRecord.offset() + 1,
                    decodedRecord.readerState() == null
                        ? null
                        : Json.serialize(decodedRecord.readerState()))));
  }
}
