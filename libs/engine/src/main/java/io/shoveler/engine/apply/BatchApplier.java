package io.shoveler.engine.apply;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ticker;
import com.google.common.collect.Lists;
import com.google.common.math.IntMath;
import io.shoveler.core.MemoryLimitExceededException;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.Temporals;
import io.shoveler.core.change.ChangeEvent;
import io.shoveler.core.change.Watermark;
import io.shoveler.core.db.DatabaseException;
import io.shoveler.core.db.StatementBatch;
import io.shoveler.engine.history.HistoryWriter;
import io.shoveler.engine.merge.MergeContext;
import io.shoveler.engine.merge.TableMerger;
import io.shoveler.engine.state.KafkaPartition;
import io.shoveler.engine.state.OffsetStore;
import io.shoveler.engine.state.StoredOffset;
import io.shoveler.engine.state.TableDefinition;
import io.shoveler.engine.state.TableProgress;
import io.shoveler.engine.state.WatermarkStore;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Merges and commits records whose target tables already have the required schema. It does not
 * retry.
 */
final class BatchApplier {
  private final EngineSettings settings;
  private final TransactionRunner transactionRunner;
  private final MirroredTableCache tables;
  private final SchemaEvolver schemaEvolver;
  private final OffsetStore offsetStore;
  private final WatermarkStore watermarkStore;
  private final InstantSource clock;
  private final Ticker ticker;

  BatchApplier(
      EngineSettings settings,
      TransactionRunner transactionRunner,
      MirroredTableCache tables,
      SchemaEvolver schemaEvolver,
      OffsetStore offsetStore,
      WatermarkStore watermarkStore,
      InstantSource clock,
      Ticker ticker) {
    this.settings = settings;
    this.transactionRunner = transactionRunner;
    this.tables = tables;
    this.schemaEvolver = schemaEvolver;
    this.offsetStore = offsetStore;
    this.watermarkStore = watermarkStore;
    this.clock = clock;
    this.ticker = ticker;
  }

  /**
   * The longest prefix of a batch that needs no call to {@link #prepareTable}.
   *
   * @param recordCount the number of records in the prefix
   * @param watermark the last watermark in the prefix, if any
   */
  record ReadyBatch(
      int recordCount,
      Map<MirroredTable, List<DecodedRecord>> recordsByTable,
      @Nullable Watermark watermark) {}

  /** Creates or alters the record's target table if necessary, in separate transactions. */
  void prepareTable(DecodedRecord decodedRecord) {
    if (decodedRecord.controlEvent() instanceof ControlEvent.ReadFailure failure) {
      // The failure may be an artifact of stale partition ownership, so check fencing first.
      offsetStore.checkOwnership(transactionRunner.getConnection(), decodedRecord.partition());
      throw FailedRecordHandler.toException(decodedRecord, failure);
    }
    if (!decodedRecord.changes().isEmpty()) {
      ChangeEvent change = decodedRecord.changes().getFirst();
      schemaEvolver.evolveSchema(tables.resolveTable(decodedRecord.partition(), change), change);
    }
  }

  /**
   * Returns the leading records that can be committed without a schema change.
   *
   * @param allowTableLoad whether to load tables that this task has not cached; must be false
   *     inside an open transaction
   */
  ReadyBatch findReadyBatch(List<DecodedRecord> records, boolean allowTableLoad) {
    Map<MirroredTable, List<DecodedRecord>> recordsByTable = new LinkedHashMap<>();
    Watermark watermark = null;
    int recordCount = 0;
    for (DecodedRecord decodedRecord : records) {
      if (decodedRecord.controlEvent() instanceof ControlEvent.WatermarkEvent heartbeat) {
        watermark = heartbeat.watermark();
      } else if (decodedRecord.controlEvent() != null) {
        break;
      } else if (!decodedRecord.changes().isEmpty()) {
        MirroredTable table = findReadyTable(decodedRecord, allowTableLoad);
        if (table == null) {
          break;
        }
        recordsByTable.computeIfAbsent(table, _ -> new ArrayList<>()).add(decodedRecord);
      }
      recordCount++;
    }
    return new ReadyBatch(recordCount, recordsByTable, watermark);
  }

  void commit(ReadyBatch readyBatch, Map<KafkaPartition, StoredOffset> nextOffsets) {
    commitTables(
        readyBatch.recordsByTable().keySet(),
        beginBatch -> offsetStore.advanceOffsets(beginBatch, nextOffsets),
        transaction -> mergeBatch(transaction, readyBatch));
    offsetStore.recordCommitted(nextOffsets);
  }

  /**
   * Commits all {@code batches} in one transaction. It locks every cached table, because the
   * affected tables are not known in advance.
   *
   * @param nextOffsets called after the last batch has been merged
   * @throws SourceTransactionApplier.TableNotPreparedException if a table must be prepared first;
   *     nothing is committed
   */
  void commit(
      Iterator<List<DecodedRecord>> batches,
      Supplier<Map<KafkaPartition, StoredOffset>> nextOffsets) {
    commitTables(
        List.copyOf(tables.getCachedTables()),
        _ -> () -> {},
        transaction -> {
          while (batches.hasNext()) {
            List<DecodedRecord> batch = batches.next();
            ReadyBatch readyBatch = findReadyBatch(batch, false);
            if (readyBatch.recordCount() < batch.size()) {
              throw new SourceTransactionApplier.TableNotPreparedException();
            }
            mergeBatch(transaction, readyBatch);
          }
          StatementBatch statementBatch = transaction.database().newBatch();
          Runnable fencingCheck = offsetStore.advanceOffsets(statementBatch, nextOffsets.get());
          statementBatch.execute();
          fencingCheck.run();
        });
    offsetStore.recordCommitted(nextOffsets.get());
  }

  private void commitTables(
      Collection<MirroredTable> lockedTables,
      Function<StatementBatch, Runnable> precondition,
      Consumer<TransactionRunner.OpenTransaction> work) {
    long startNanos = ticker.read();
    TransactionRunner.OpenTransaction committedTransaction =
        transactionRunner.runInTransaction(
            lockedTables.stream().map(MirroredTable::getState).toList(),
            List.of(),
            precondition,
            transaction -> {
              work.accept(transaction);
              return transaction;
            });
    for (MirroredTable table : lockedTables) {
      table.recordProgress(committedTransaction.getProgress(table.getState()));
      table.lastCommitMicros = (ticker.read() - startNanos) / 1000;
    }
  }

  private @Nullable MirroredTable findReadyTable(
      DecodedRecord decodedRecord, boolean allowTableLoad) {
    ChangeEvent change = decodedRecord.changes().getFirst();
    if (!allowTableLoad && !tables.isCached(decodedRecord.partition(), change)) {
      return null;
    }
    try {
      MirroredTable table = tables.resolveTable(decodedRecord.partition(), change);
      return schemaEvolver.needsEvolution(table, change) ? null : table;
    } catch (ShovelerException e) {
      if (e.isRetriable()) {
        throw e;
      }
      // prepareTable raises the same error for this record after the preceding ones are committed.
      return null;
    }
  }

  private void mergeBatch(TransactionRunner.OpenTransaction transaction, ReadyBatch readyBatch) {
    readyBatch
        .recordsByTable()
        .forEach((table, records) -> {
          try {
            mergeTable(transaction, table, records);
          } catch (ShovelerException e) {
            throw e.isRetriable() ? e : new TableApplyException(table.getState().name(), e);
          }
        });
    if (readyBatch.watermark() != null) {
      watermarkStore.recordWatermark(transaction.commitBatch(), readyBatch.watermark());
    }
  }

  private void mergeTable(
      TransactionRunner.OpenTransaction transaction,
      MirroredTable table,
      List<DecodedRecord> records) {
    TableProgress progress = transaction.getProgress(table.getState());
    TableDefinition definition = table.getState().definition();
    if (definition == null) {
      // The table has received only truncates. Older rows may still arrive from other partitions.
      for (DecodedRecord decodedRecord : records) {
        ChangeEvent truncate = decodedRecord.changes().getFirst();
        progress.raiseLowWaterMark(truncate.position());
        if (table.settings.history()) {
          HistoryWriter.recordTruncate(
              transaction.database(),
              table.getState().id(),
              truncate.position(),
              truncate.commitTimeMicros());
        }
      }
      return;
    }
    for (List<DecodedRecord> chunk :
        Lists.partition(records, Math.min(table.maxChunkSize, records.size()))) {
      try {
        mergeChunk(
            table.createContext(
                transaction, definition, settings.getRetentionCutoffMicros(clock.instant())),
            table,
            chunk);
      } catch (MemoryLimitExceededException | DatabaseException e) {
        throw e instanceof DatabaseException databaseError && !databaseError.isResultTooLarge()
            ? e
            : table.reduceChunkSize(chunk.size(), e);
      }
    }
    table.maxChunkSize = IntMath.saturatedAdd(table.maxChunkSize, 1 + table.maxChunkSize / 8);
    long lagMicros =
        Temporals.toMicros(clock.instant())
            - records.getLast().changes().getFirst().commitTimeMicros();
    progress.getActivity().recordCommit(lagMicros, table.lastCommitMicros);
  }

  private void mergeChunk(MergeContext context, MirroredTable table, List<DecodedRecord> records) {
    TableMerger merger = new TableMerger(context, clock);
    for (DecodedRecord decodedRecord : records) {
      for (ChangeEvent change : decodedRecord.changes()) {
        context.progress().getActivity().recordChange(change);
        merger.addChange(
            change,
            requireNonNull(schemaEvolver.getSchemaMapping(table, change).projection()),
            decodedRecord.partition(),
            decodedRecord.offset());
      }
    }
    merger.finishMerge();
  }
}
