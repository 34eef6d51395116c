package io.shoveler.cli.run;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ticker;
import io.shoveler.cli.pipeline.ConnectorPair;
import io.shoveler.core.concurrent.RetryPolicies;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.engine.apply.ApplyWorker;
import io.shoveler.engine.state.FencedException;
import io.shoveler.engine.state.OffsetStore;
import io.shoveler.engine.state.StateSchema;
import io.shoveler.sink.SinkComponentFactory;
import io.shoveler.source.EmbeddedSource;
import io.shoveler.source.SourceInspector;
import io.shoveler.source.postgres.catalog.SlotReport;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Mirrors a source into a target until it is interrupted or a non-retriable error occurs. */
public final class EmbeddedPipelineRunner {
  private static final Logger LOG = LoggerFactory.getLogger(EmbeddedPipelineRunner.class);
  private static final Duration STANDBY_POLL_INTERVAL = Duration.ofMillis(250);

  private final ConnectorPair pair;
  private final SinkComponentFactory sink;
  private final Ticker ticker = Ticker.systemTicker();
  private @Nullable Long initialRecordCount;

  public EmbeddedPipelineRunner(ConnectorPair pair) {
    this.pair = pair;
    sink = pair.createSinkComponents();
  }

  public void run() throws InterruptedException {
    try (ApplyWorker applyWorker = sink.createApplyWorker()) {
      RetryPolicies.runWithReconnect(
          RetryPolicies.RECONNECT_DELAY,
          ApplyWorker::isRetriable,
          (attemptCount, error) ->
              LOG.warn(
                  "Retriable error in sink {}; resuming from the stored offset in {} ms (attempt {}): {}",
                  sink.getConnectorName(),
                  RetryPolicies.RECONNECT_DELAY.toMillis(),
                  attemptCount,
                  error.getMessage()),
          () -> runSessions(applyWorker));
    }
  }

  /** Starts a new session whenever the previous one ends or is fenced. */
  private void runSessions(ApplyWorker applyWorker) throws InterruptedException {
    while (true) {
      try {
        runSession(applyWorker);
      } catch (FencedException _) {
        LOG.warn(
            "The stored offset of sink {} has changed, for example after a commit whose response was lost; resuming from the stored offset",
            sink.getConnectorName());
      }
    }
  }

  private void runSession(ApplyWorker applyWorker) throws InterruptedException {
    awaitFreeSlot();
    PersistedSourceOffset storedOffset = readStoredOffset();
    initialRecordCount = requireNonNullElse(initialRecordCount, storedOffset.getRecordCount());
    // The slot is acquired before the offset partitions, so that only the process that holds the
    // slot fences others.
    try (var source =
        new EmbeddedSource(
            pair.source(),
            storedOffset.getSourceOffset(),
            storedOffset.getRecordCount() > initialRecordCount)) {
      if (storedOffset.acquirePartitions(applyWorker)) {
        LOG.info("Running {} into {}", pair.source().get("name"), sink.getConnectorName());
        SegmentQueue queue = new SegmentQueue(sink.getBatchLimits(), ticker);
        try (var _ = new SourceReaderThread(pair, source, queue, storedOffset.getRecordCount())) {
          new CommitLoop(applyWorker, source, queue, storedOffset, ticker)
              .run(sink.getBatchLimits().commitInterval());
        }
      }
    }
  }

  /**
   * Waits until the slot is inactive. While another process advances it, any offset read here would
   * be behind the slot and be treated as a gap.
   */
  private void awaitFreeSlot() throws InterruptedException {
    try (var source = new SourceInspector(pair.source())) {
      SlotReport slot = source.readSlotReport();
      if (slot.active()) {
        LOG.info(
            "Standing by while replication slot {} is in use. If it belongs to another pipeline, set a different slot.name.",
            slot.name());
      }
      for (; slot.active(); slot = source.readSlotReport()) {
        Thread.sleep(STANDBY_POLL_INTERVAL);
      }
    }
  }

  private PersistedSourceOffset readStoredOffset() {
    try (PostgresConnection database = sink.openConnection()) {
      StateSchema.installOrMigrate(database);
      return new PersistedSourceOffset(
          pair.getRunTopic(), new OffsetStore(sink.getConnectorName()).readOffsets(database));
    }
  }
}
