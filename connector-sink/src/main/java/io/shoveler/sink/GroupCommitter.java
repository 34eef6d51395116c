package io.shoveler.sink;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ticker;
import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Uninterruptibles;
import io.shoveler.core.concurrent.HandoffQueue;
import io.shoveler.engine.apply.DecodedRecord;
import io.shoveler.engine.state.KafkaPartition;
import io.shoveler.engine.state.StoredOffset;
import io.shoveler.sink.config.BatchLimits;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * Implements group commit. A background thread applies the records that have accumulated since its
 * last commit, while the task thread decodes the next records.
 */
final class GroupCommitter implements AutoCloseable {
  private static final Duration MAINTENANCE_INTERVAL = Duration.ofSeconds(5);
  private static final Duration WAIT_TIMEOUT = Duration.ofSeconds(10);

  private final CommitTarget target;
  private final Ticker ticker;
  private final ExecutorService executor;

  /**
   * The pending records. Its monitor guards the fields below. The commit thread has exclusive use
   * of the target while {@link #busy} is set.
   */
  private final HandoffQueue<DecodedRecord> queue;

  private final Map<KafkaPartition, Long> committedOffsets = new HashMap<>();
  private final CommitScheduler scheduler;
  private Set<KafkaPartition> parkedPartitions = Set.of();
  private boolean busy;
  private boolean flushing;
  private boolean fenced;

  /** Starts the commit thread, which takes ownership of {@code target}. */
  GroupCommitter(String connectorName, CommitTarget target, BatchLimits limits, Ticker ticker) {
    this.target = target;
    this.ticker = ticker;
    queue =
        new HandoffQueue<>(
            limits.maxBytes(),
            DecodedRecord::estimateSizeBytes,
            limits.maxRecords(),
            _ -> 1,
            ticker);
    scheduler = new CommitScheduler(limits.commitInterval(), ticker.read());
    executor =
        Executors.newSingleThreadExecutor(
            Thread.ofPlatform().name("shoveler-commit-" + connectorName).daemon().factory());
    executor.execute(this::runCommitLoop);
  }

  /**
   * Waits until the queue has capacity, and returns false on timeout. Throws if the commit thread
   * has failed.
   */
  boolean awaitCapacity() {
    return waitUntil(() -> !queue.isFull());
  }

  void enqueueRecords(List<DecodedRecord> records) {
    synchronized (queue) {
      if (!fenced && !records.isEmpty()) {
        queue.addAll(records);
        scheduler.recordArrival(ticker.read());
      }
    }
  }

  /** Commits all pending records without delay, and returns false on timeout. */
  boolean flushPending() {
    synchronized (queue) {
      flushing = true;
      queue.signalChange();
      try {
        return waitUntil(() -> queue.isEmpty() && !busy);
      } finally {
        flushing = false;
      }
    }
  }

  /**
   * Returns whether pending records were discarded after fencing, so that every partition must be
   * acquired and read again.
   */
  boolean isFenced() {
    synchronized (queue) {
      return fenced;
    }
  }

  Set<KafkaPartition> getParkedPartitions() {
    synchronized (queue) {
      return parkedPartitions;
    }
  }

  /**
   * Acquires {@code partitions} and returns their stored offsets, omitting parked partitions.
   * Returns empty if flushing the pending records times out.
   */
  Optional<Map<KafkaPartition, StoredOffset>> acquirePartitions(
      Collection<KafkaPartition> partitions, boolean afterFencing) {
    synchronized (queue) {
      if (!flushPending()) {
        return Optional.empty();
      }
      Map<KafkaPartition, StoredOffset> storedOffsets = target.acquirePartitions(partitions);
      fenced &= !afterFencing;
      parkedPartitions = target.getParkedPartitions();
      Maps.filterValues(storedOffsets, storedOffset -> storedOffset.nextOffset() != null)
          .forEach((partition, storedOffset) ->
              committedOffsets.put(partition, requireNonNull(storedOffset.nextOffset())));
      return Optional.of(storedOffsets);
    }
  }

  /**
   * Tries to flush, then discards the records still pending for {@code partitions}. Their next
   * owner reads them again.
   */
  void releasePartitions(Collection<KafkaPartition> partitions) {
    synchronized (queue) {
      if (queue.getFailure() == null) {
        flushPending();
      }
      queue.removeIf(record -> partitions.contains(record.partition()));
      committedOffsets.keySet().removeAll(partitions);
    }
  }

  /** Returns the next offset of each partition that has a committed offset. */
  Map<KafkaPartition, Long> getCommittedOffsets() {
    synchronized (queue) {
      return Map.copyOf(committedOffsets);
    }
  }

  /**
   * Tries to commit the pending records, then returns {@link #getCommittedOffsets()}. It does not
   * throw if the commit fails.
   */
  Map<KafkaPartition, Long> flushAndGetCommittedOffsets() {
    try {
      flushPending();
    } catch (ConnectException _) {
      // The next call to put reports the failure.
    }
    return getCommittedOffsets();
  }

  @Override
  public void close() {
    synchronized (queue) {
      queue.close();
      if (busy) {
        // The interrupt aborts the retries of the current commit.
        executor.shutdownNow();
      } else {
        executor.shutdown();
      }
    }
    var _ = Uninterruptibles.awaitTerminationUninterruptibly(executor, WAIT_TIMEOUT);
  }

  private void runCommitLoop() {
    try (target) {
      long nextMaintenanceNanos = ticker.read() + MAINTENANCE_INTERVAL.toNanos();
      for (List<DecodedRecord> batch; (batch = takeBatch(nextMaintenanceNanos)) != null; ) {
        boolean ownershipRetained;
        if (batch.isEmpty()) {
          ownershipRetained = target.runMaintenance(getCommittedOffsets());
          nextMaintenanceNanos = ticker.read() + MAINTENANCE_INTERVAL.toNanos();
        } else {
          ownershipRetained = target.commitBatch(batch);
        }
        completeBatch(batch, ownershipRetained);
      }
    } catch (RuntimeException | InterruptedException | Error e) {
      queue.recordFailure(e);
    }
  }

  /**
   * Returns the next batch, an empty batch when maintenance is due, or null after {@link #close}.
   */
  private @Nullable List<DecodedRecord> takeBatch(long maintenanceDeadlineNanos)
      throws InterruptedException {
    synchronized (queue) {
      queue.awaitReady(
          nowNanos ->
              queue.isClosed()
                  ? 0
                  : Math.min(maintenanceDeadlineNanos - nowNanos, getNanosUntilCommit(nowNanos)),
          HandoffQueue.NO_TIMEOUT);
      if (queue.isClosed()) {
        return null;
      }
      busy = true;
      long nowNanos = ticker.read();
      if (nowNanos - maintenanceDeadlineNanos >= 0) {
        return List.of();
      }
      List<DecodedRecord> batch = queue.drainBatch();
      scheduler.recordCommitStart(batch.size(), nowNanos);
      return batch;
    }
  }

  private long getNanosUntilCommit(long nowNanos) {
    if (queue.isEmpty()) {
      return HandoffQueue.NOT_READY;
    }
    return flushing || queue.isFull() ? 0 : scheduler.getNanosUntilCommit(nowNanos);
  }

  private void completeBatch(List<DecodedRecord> batch, boolean ownershipRetained) {
    synchronized (queue) {
      busy = false;
      parkedPartitions = target.getParkedPartitions();
      if (ownershipRetained) {
        batch.stream()
            .filter(record -> !parkedPartitions.contains(record.partition()))
            .forEach(record -> committedOffsets.put(record.partition(), record.offset() + 1));
      } else {
        fenced = true;
        committedOffsets.clear();
        queue.removeIf(_ -> true);
      }
      queue.signalChange();
    }
  }

  /** Returns false on timeout. Throws if the commit thread has failed. */
  private boolean waitUntil(BooleanSupplier condition) {
    boolean satisfied;
    try {
      satisfied =
          queue.awaitCondition(
              () -> queue.getFailure() != null || condition.getAsBoolean(), WAIT_TIMEOUT);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ConnectException(e);
    }
    Throwable failure = queue.getFailure();
    if (failure != null) {
      throw new ConnectException(failure.getMessage(), failure);
    }
    return satisfied;
  }
}
