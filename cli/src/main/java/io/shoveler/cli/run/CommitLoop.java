package io.shoveler.cli.run;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ticker;
import com.google.common.collect.Iterables;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.TransientException;
import io.shoveler.engine.apply.ApplyWorker;
import io.shoveler.engine.apply.DecodedRecord;
import io.shoveler.engine.apply.SourceTransactionApplier;
import io.shoveler.engine.state.FencedException;
import io.shoveler.source.EmbeddedSource;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;

/**
 * Commits the transactions of one source connection, from the stored offset until a failure occurs.
 */
final class CommitLoop {
  private static final long MAINTENANCE_INTERVAL_NANOS = Duration.ofSeconds(5).toNanos();

  private final ApplyWorker applyWorker;
  private final SourceTransactionApplier transactionApplier;
  private final EmbeddedSource source;
  private final SegmentQueue queue;
  private final PersistedSourceOffset storedOffset;
  private final Ticker ticker;

  CommitLoop(
      ApplyWorker applyWorker,
      EmbeddedSource source,
      SegmentQueue queue,
      PersistedSourceOffset storedOffset,
      Ticker ticker) {
    this.applyWorker = applyWorker;
    this.source = source;
    this.queue = queue;
    this.storedOffset = storedOffset;
    this.ticker = ticker;
    transactionApplier = applyWorker.createSourceTransactionApplier();
  }

  /** Runs the loop. Returns when the source must be restarted from the stored offset. */
  void run(Duration commitInterval) throws InterruptedException {
    long nextCommitNanos = ticker.read();
    long nextMaintenanceNanos = nextCommitNanos + MAINTENANCE_INTERVAL_NANOS;
    while (true) {
      List<TransactionSegment> segments =
          queue.takeCompleteTransactions(nextCommitNanos, nextMaintenanceNanos);
      if (!segments.isEmpty()) {
        nextCommitNanos = ticker.read() + commitInterval.toNanos();
        if (segments.getLast().endsTransaction()) {
          commitTransactions(segments);
        } else if (!commitLargeTransaction(segments)) {
          return;
        }
      }
      if (ticker.read() - nextMaintenanceNanos >= 0) {
        applyWorker.runMaintenance();
        nextMaintenanceNanos = ticker.read() + MAINTENANCE_INTERVAL_NANOS;
      }
    }
  }

  /**
   * Commits complete transactions together, and splits them where a table must be altered or a
   * change is invalid.
   */
  private void commitTransactions(List<TransactionSegment> segments) {
    List<TransactionSegment> remainingSegments = segments;
    while (!remainingSegments.isEmpty()) {
      List<DecodedRecord> records = TransactionSegment.flattenRecords(remainingSegments);
      int readyRecordCount;
      try {
        readyRecordCount =
            transactionApplier.commitIfReady(
                records, storedOffset.buildOffsetsAfter(remainingSegments.getLast()));
      } catch (ShovelerException e) {
        // Bisect to commit all transactions before the failing one, so that the error refers only
        // to it.
        int firstTransactionEnd = countFirstTransactionSegments(remainingSegments);
        if (e instanceof FencedException || firstTransactionEnd == remainingSegments.size()) {
          throw e;
        }
        int splitIndex =
            Math.max(
                firstTransactionEnd,
                countCompleteSegments(remainingSegments, (records.size() - 1) / 2));
        commitTransactions(remainingSegments.subList(0, splitIndex));
        remainingSegments = remainingSegments.subList(splitIndex, remainingSegments.size());
        continue;
      }
      if (readyRecordCount == records.size()) {
        acknowledgeCommit(remainingSegments.getLast());
        return;
      }
      int readySegmentCount = countCompleteSegments(remainingSegments, readyRecordCount);
      commitTransactions(remainingSegments.subList(0, readySegmentCount));
      remainingSegments = remainingSegments.subList(readySegmentCount, remainingSegments.size());
      transactionApplier.prepareTables(
          TransactionSegment.flattenRecords(
              remainingSegments.subList(0, countFirstTransactionSegments(remainingSegments))));
    }
  }

  /**
   * Streams a transaction that does not fit in memory. Returns false if a later segment requires a
   * table to be created or altered. In that case the DDL for all segments is applied, and no rows
   * are committed.
   */
  private boolean commitLargeTransaction(List<TransactionSegment> initialSegments) {
    LargeTransactionIterator segmentIterator = new LargeTransactionIterator(initialSegments);
    transactionApplier.prepareTables(TransactionSegment.flattenRecords(initialSegments));
    try {
      transactionApplier.commit(
          segmentIterator, () -> storedOffset.buildOffsetsAfter(segmentIterator.getLastSegment()));
      acknowledgeCommit(segmentIterator.getLastSegment());
      return true;
    } catch (SourceTransactionApplier.TableNotPreparedException _) {
      transactionApplier.prepareTables(
          TransactionSegment.flattenRecords(segmentIterator.currentSegments));
      segmentIterator.forEachRemaining(transactionApplier::prepareTables);
      return false;
    }
  }

  private void acknowledgeCommit(TransactionSegment lastSegment) {
    storedOffset.recordCommit(lastSegment);
    source.confirmOffset(requireNonNull(lastSegment.sourceOffset()));
  }

  private static int countFirstTransactionSegments(List<TransactionSegment> segments) {
    return Iterables.indexOf(segments, TransactionSegment::endsTransaction) + 1;
  }

  /**
   * Returns the number of segments in the complete transactions that fit within the first {@code
   * maxRecordCount} records.
   */
  private static int countCompleteSegments(List<TransactionSegment> segments, int maxRecordCount) {
    int segmentCount = 0;
    for (int i = 0, recordCount = 0; i < segments.size(); i++) {
      recordCount += segments.get(i).decodedRecords().size();
      if (recordCount > maxRecordCount) {
        break;
      }
      segmentCount = segments.get(i).endsTransaction() ? i + 1 : segmentCount;
    }
    return segmentCount;
  }

  private final class LargeTransactionIterator implements Iterator<List<DecodedRecord>> {
    private List<TransactionSegment> currentSegments;
    private boolean started;

    LargeTransactionIterator(List<TransactionSegment> initialSegments) {
      currentSegments = initialSegments;
    }

    TransactionSegment getLastSegment() {
      return currentSegments.getLast();
    }

    @Override
    public boolean hasNext() {
      return !getLastSegment().endsTransaction();
    }

    @Override
    public List<DecodedRecord> next() {
      try {
        currentSegments = started ? queue.takeNextSegments() : currentSegments;
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new TransientException("The run was interrupted.", e);
      }
      started = true;
      return TransactionSegment.flattenRecords(currentSegments);
    }
  }
}
