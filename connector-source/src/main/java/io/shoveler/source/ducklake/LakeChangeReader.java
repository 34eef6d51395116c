package io.shoveler.source.ducklake;

import com.google.common.base.Ticker;
import io.shoveler.core.TransientException;
import io.shoveler.core.concurrent.RetryPolicies;
import io.shoveler.ducklake.catalog.LakeTable;
import io.shoveler.ducklake.catalog.ReaderLeases;
import io.shoveler.ducklake.feed.ChangeFeed;
import io.shoveler.ducklake.feed.CommitListener;
import io.shoveler.ducklake.feed.SnapshotLog;
import io.shoveler.ducklake.store.MissingFileException;
import io.shoveler.source.records.ControlRecordFactory;
import io.shoveler.source.records.EnvelopeFactory;
import io.shoveler.source.records.SnapshotAckTracker;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the lake's changes until its thread is interrupted, and reconnects after each retriable
 * error.
 */
public final class LakeChangeReader implements Runnable {
  private static final Logger LOG = LoggerFactory.getLogger(LakeChangeReader.class);
  private static final Duration MAX_IDLE_WAIT = Duration.ofSeconds(1);

  /** The objects that the table readers share for the lifetime of one connection. */
  record LakeReaderContext(
      LakeSourceConfig config,
      ChangeFeed feed,
      EnvelopeFactory envelopeFactory,
      RecordQueue recordQueue,
      LakeOffsetTracker offsetTracker,
      SnapshotAckTracker ackTracker,
      Runnable renewLease,
      InstantSource clock) {}

  private final LakeSourceConfig config;
  private final SnapshotAckTracker ackTracker;
  private final InstantSource clock;
  private final EnvelopeFactory envelopeFactory;
  private final RecordQueue recordQueue;
  private final LakeOffsetTracker offsetTracker;
  private final MissingFileTracker missingFiles = new MissingFileTracker();

  /** The oldest lake snapshot that a restart would need. */
  private final AtomicLong oldestRequiredSnapshotId;

  public LakeChangeReader(
      LakeSourceConfig config,
      @Nullable LakeOffset storedOffset,
      SnapshotAckTracker ackTracker,
      InstantSource clock,
      Ticker ticker) {
    LakeOffset startOffset =
        storedOffset == null ? LakeOffset.createWithEpochAfter(0, clock) : storedOffset;
    this.config = config;
    this.ackTracker = ackTracker;
    this.clock = clock;
    this.recordQueue = new RecordQueue(ticker);
    this.envelopeFactory = new EnvelopeFactory(config.getEventConfig(), "ducklake", clock);
    this.offsetTracker =
        new LakeOffsetTracker(
            startOffset,
            recordQueue,
            new ControlRecordFactory(envelopeFactory),
            config.getHeartbeatInterval(),
            clock,
            ticker);
    this.oldestRequiredSnapshotId = new AtomicLong(startOffset.findOldestSnapshotId());
  }

  /** Returns the next records, or null if none arrive within {@code timeout}. Thread-safe. */
  public @Nullable List<SourceRecord> pollRecords(Duration timeout) throws InterruptedException {
    return recordQueue.poll(timeout);
  }

  /** Records that Connect has stored {@code storedOffset}. Thread-safe. */
  public void confirmOffset(LakeOffset storedOffset) {
    oldestRequiredSnapshotId.set(storedOffset.findOldestSnapshotId());
  }

  @Override
  public void run() {
    try (envelopeFactory) {
      RetryPolicies.runWithReconnect(
          RetryPolicies.RECONNECT_DELAY,
          RetryPolicies::isRetriable,
          this::prepareRetry,
          this::streamChanges);
    } catch (InterruptedException | CancellationException _) {
      LOG.debug("Lake source {} stopped", config.getConnectorName());
    } catch (RuntimeException | Error e) {
      recordQueue.recordFailure(new ConnectException(e.getMessage(), e));
    }
  }

  private void prepareRetry(int attemptCount, Throwable error) {
    LOG.warn(
        "Retriable error in lake source {}; reconnecting in {} ms (attempt {}): {}",
        config.getConnectorName(),
        RetryPolicies.RECONNECT_DELAY.toMillis(),
        attemptCount,
        error.getMessage());
    recordQueue.flush();
  }

  private void streamChanges() throws InterruptedException {
    try (ChangeFeed feed = ChangeFeed.open(config.getDatabaseSettings(), config.getLakeSettings());
        CommitListener commitListener = config.createCommitListener(feed)) {
      ReaderLeases readerLeases = feed.createReaderLease("connector " + config.getConnectorName());
      Runnable renewLease =
          () ->
              readerLeases.retainSnapshotsFrom(
                  oldestRequiredSnapshotId.accumulateAndGet(
                      offsetTracker.getCurrentOffset().findOldestSnapshotId(), Math::min));
      LakeReaderContext context =
          new LakeReaderContext(
              config,
              feed,
              envelopeFactory,
              recordQueue,
              offsetTracker,
              ackTracker,
              renewLease,
              clock);
      Map<LakeTable.LakeTableEntry, Optional<LakeTableChangeReader>> tableReaders = new HashMap<>();
      while (!Thread.interrupted()) {
        boolean caughtUp = pollTables(context, tableReaders);
        missingFiles.recordSuccess();
        renewLease.run();
        offsetTracker.emitHeartbeatIfDue();
        if (caughtUp) {
          commitListener.awaitCommit(MAX_IDLE_WAIT);
        }
      }
      throw new InterruptedException();
    } catch (MissingFileException e) {
      throw missingFiles.tryAcquireRetry(e.getLocation())
          ? new TransientException(String.valueOf(e.getMessage()), e)
          : e;
    }
  }

  /**
   * Emits the new changes of all captured tables, and returns whether the latest lake snapshot was
   * reached.
   *
   * @param tableReaders the lake's tables, with a reader for each table that is captured
   */
  private boolean pollTables(
      LakeReaderContext context,
      Map<LakeTable.LakeTableEntry, Optional<LakeTableChangeReader>> tableReaders) {
    SnapshotLog snapshotLog =
        context.feed.readSnapshotLog(offsetTracker.getCurrentOffset().findOldestSnapshotId());
    if (offsetTracker.getCurrentOffset().tables().values().stream()
        .anyMatch(table -> snapshotLog.isFromOtherHistory(table.feedOffset()))) {
      LOG.warn(
          "Lake source {} is re-snapshotting all tables, because the lake was restored or recreated",
          config.getConnectorName());
      offsetTracker.startNewEpoch();
    }
    List<LakeTable.LakeTableEntry> entries = context.feed.listTables();
    tableReaders.keySet().retainAll(Set.copyOf(entries));
    Set<String> capturedNames = new HashSet<>();
    for (LakeTable.LakeTableEntry entry : entries) {
      tableReaders
          .computeIfAbsent(
              entry,
              _ ->
                  Optional.of(new LakeTableChangeReader(context, entry))
                      .filter(_ -> config.getEventConfig().isTableIncluded(entry.name())))
          .ifPresent(tableReader -> {
            capturedNames.add(entry.name().toSql());
            tableReader.emitNewChanges(snapshotLog);
          });
    }
    offsetTracker.retainTables(capturedNames);
    return snapshotLog.reachesHead();
  }
}
