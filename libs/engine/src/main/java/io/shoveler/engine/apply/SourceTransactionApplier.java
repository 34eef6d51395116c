package io.shoveler.engine.apply;

import static java.util.Objects.requireNonNull;

import io.shoveler.core.ShovelerException;
import io.shoveler.engine.state.KafkaPartition;
import io.shoveler.engine.state.StoredOffset;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Applies source transactions so that each becomes visible atomically. A table that a source
 * transaction creates or alters gets its new schema first, in a separate transaction.
 */
public final class SourceTransactionApplier {
  /**
   * Thrown when a later segment needs a table that the open transaction has not prepared. Nothing
   * was committed.
   */
  public static final class TableNotPreparedException extends RuntimeException {
    TableNotPreparedException() {
      super(null, null, false, false);
    }
  }

  private final EngineSettings settings;
  private final BatchApplier batchApplier;
  private final RetryExecutor retryExecutor;

  SourceTransactionApplier(
      EngineSettings settings, BatchApplier batchApplier, RetryExecutor retryExecutor) {
    this.settings = settings;
    this.batchApplier = batchApplier;
    this.retryExecutor = retryExecutor;
  }

  /** Creates or alters the target tables as {@code records} require. */
  public void prepareTables(List<DecodedRecord> records) {
    List<DecodedRecord> remainingRecords = records;
    while (!remainingRecords.isEmpty()) {
      List<DecodedRecord> pendingRecords = remainingRecords;
      try {
        retryExecutor.runWithRetry(() -> batchApplier.prepareTable(pendingRecords.getFirst()));
      } catch (ShovelerException e) {
        throw new TableApplyException(
            settings
                .tableNames()
                .apply(
                    requireNonNull(pendingRecords.getFirst().getSourceTableId()),
                    pendingRecords.getFirst().partition().topic()),
            e);
      }
      remainingRecords =
          pendingRecords.subList(
              retryExecutor
                  .callWithRetry(() -> batchApplier.findReadyBatch(pendingRecords, true))
                  .recordCount(),
              pendingRecords.size());
    }
  }

  /**
   * Commits {@code records} in one transaction, if no table needs to be prepared.
   *
   * @return the number of leading records that are ready; if that is not all of them, nothing was
   *     committed
   */
  public int commitIfReady(
      List<DecodedRecord> records, Map<KafkaPartition, StoredOffset> nextOffsets) {
    return retryExecutor.callWithRetry(() -> {
      BatchApplier.ReadyBatch readyBatch = batchApplier.findReadyBatch(records, true);
      if (readyBatch.recordCount() == records.size()) {
        batchApplier.commit(readyBatch, nextOffsets);
      }
      return readyBatch.recordCount();
    });
  }

  /**
   * Commits a source transaction that does not fit in memory. It does not retry: after an error for
   * which {@link ApplyWorker#isRetriable} is true, or an {@link TableNotPreparedException}, the
   * caller must read the segments again.
   *
   * @param nextOffsets called after the last segment has been merged
   */
  public void commit(
      Iterator<List<DecodedRecord>> segments,
      Supplier<Map<KafkaPartition, StoredOffset>> nextOffsets) {
    try {
      batchApplier.commit(segments, nextOffsets);
    } catch (RuntimeException e) {
      if (ApplyWorker.isRetriable(e)) {
        retryExecutor.prepareRetry(1, e);
      }
      throw e;
    }
  }
}
