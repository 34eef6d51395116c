package io.shoveler.source;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ticker;
import dev.failsafe.Execution;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.ShovelerVersion;
import io.shoveler.core.concurrent.RetryPolicies;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.source.config.SourceConfig;
import io.shoveler.source.config.SourceDatabase;
import io.shoveler.source.config.UnsupportedSettings;
import io.shoveler.source.postgres.PostgresChangeReader;
import io.shoveler.source.postgres.PostgresReaderContext;
import io.shoveler.source.postgres.WalDivergedException;
import io.shoveler.source.postgres.catalog.PostgresCatalog;
import io.shoveler.source.postgres.catalog.ReplicationSlot;
import io.shoveler.source.postgres.offsets.ProducedOffsetTracker;
import io.shoveler.source.postgres.offsets.SourceOffset;
import io.shoveler.source.records.EnvelopeFactory;
import io.shoveler.source.records.SnapshotAckTracker;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Source task that runs a {@link PostgresChangeReader} and replaces it after each retriable error.
 */
public final class PostgresSourceTask extends SourceTask {
  private static final Logger LOG = LoggerFactory.getLogger(PostgresSourceTask.class);
  private static final Duration RETRY_CHECK_INTERVAL = Duration.ofMillis(100);
  private static final Duration SLOT_DROP_TIMEOUT = Duration.ofSeconds(3);

  private final Ticker ticker = Ticker.systemTicker();
  private @Nullable PostgresReaderContext readerContext;
  private @Nullable RecordSizeValidator sizeValidator;
  private volatile @Nullable PostgresChangeReader changeReader;

  /**
   * Offset of the last record returned by {@link #poll}. Connect stores it eventually, unless the
   * task stops first.
   */
  private @Nullable SourceOffset deliveredOffset;

  private boolean snapshotAllTables;

  /** Counts the failures since the last delivered record; null if there are none. */
  private @Nullable Execution<Object> retryExecution;

  private long nextAttemptNanos = ticker.read();

  @Override
  public String version() {
    return ShovelerVersion.getVersion();
  }

  @Override
  public void start(Map<String, String> settings) {
    UnsupportedSettings.findErrors(settings).values().stream()
        .findFirst()
        .ifPresent(message -> {
          throw new ConfigException(message);
        });
    SourceConfig config = new SourceConfig(settings);
    snapshotAllTables = config.getSnapshotMode() == SourceConfig.SnapshotMode.ALWAYS;
    sizeValidator = new RecordSizeValidator(config);
    Map<String, ?> storedOffset = readStoredOffset(config);
    readerContext =
        new PostgresReaderContext(
            config,
            new SnapshotAckTracker(),
            new ProducedOffsetTracker(config.getTopicPrefix(), storedOffset, ticker),
            InstantSource.system(),
            ticker);
    deliveredOffset = SourceOffset.from(storedOffset);
    openChangeReader();
  }

  @Override
  public @Nullable List<SourceRecord> poll() throws InterruptedException {
    PostgresChangeReader currentReader = changeReader;
    if (currentReader == null) {
      Thread.sleep(RETRY_CHECK_INTERVAL);
      if (ticker.read() - nextAttemptNanos >= 0) {
        openChangeReader();
      }
      return null;
    }
    try {
      List<SourceRecord> records = currentReader.poll();
      if (records.isEmpty()) {
        return null;
      }
      requireNonNull(sizeValidator).validateSizes(records);
      deliveredOffset = SourceOffset.from(records.getLast().sourceOffset());
      snapshotAllTables = false;
      retryExecution = null;
      return records;
    } catch (WalDivergedException e) {
      LOG.warn(
          "Source {} is starting a new epoch: {}", getConfig().getTopicPrefix(), e.getMessage());
      deliveredOffset = requireNonNull(deliveredOffset).withoutClusterId();
      closeChangeReader();
    } catch (ShovelerException e) {
      scheduleRetry(e);
    }
    return null;
  }

  @Override
  public void commitRecord(SourceRecord record, @Nullable RecordMetadata metadata) {
    getReaderContext()
        .ackTracker()
        .acknowledgeRecord(record, metadata == null ? null : metadata.partition());
    getReaderContext().producedOffsets().acknowledgeRecord(record, metadata);
    requireNonNull(sizeValidator).acknowledgeRecord(record, metadata != null);
  }

  @Override
  public void commit() {
    PostgresChangeReader currentReader = changeReader;
    SourceOffset storedOffset =
        currentReader == null ? null : SourceOffset.from(readStoredOffset(getConfig()));
    if (currentReader != null && storedOffset != null) {
      currentReader.confirmOffset(storedOffset);
    }
  }

  @Override
  public void stop() {
    if (sizeValidator != null) {
      sizeValidator.logUnacknowledgedRecords();
    }
    boolean wasRunning = changeReader != null;
    closeChangeReader();
    if (wasRunning && getConfig().getBoolean("slot.drop.on.stop")) {
      SourceDatabase source = getConfig().openConnection(Map.of());
      try (PostgresConnection _ = source.database()) {
        ReplicationSlot slot =
            new ReplicationSlot(getConfig(), new PostgresCatalog(getConfig(), source));
        // The slot stays active until the server detects that the replication connection is closed.
        RetryPolicies.pollUntil(
            () -> {
              slot.dropIfInactive();
              return slot.readState().isEmpty();
            },
            RETRY_CHECK_INTERVAL,
            SLOT_DROP_TIMEOUT);
      }
    }
  }

  private void openChangeReader() {
    try {
      changeReader =
          PostgresChangeReader.open(getReaderContext(), deliveredOffset, snapshotAllTables);
    } catch (ShovelerException e) {
      scheduleRetry(e);
    }
  }

  private void scheduleRetry(ShovelerException error) {
    closeChangeReader();
    if (retryExecution == null) {
      retryExecution =
          Execution.of(
              RetryPolicies.ofFixedDelay(
                  getRetryDelay(),
                  getConfig().getDebeziumConfig().getMaxRetriesOnError(),
                  RetryPolicies::isRetriable));
    }
    retryExecution.recordException(error);
    if (retryExecution.isComplete()) {
      throw new ConnectException(error.getMessage(), error);
    }
    LOG.warn(
        "Retriable error on replication slot {}; reconnecting in {} ms (attempt {}): {}",
        getConfig().getDebeziumConfig().slotName(),
        getRetryDelay().toMillis(),
        retryExecution.getAttemptCount(),
        error.getMessage());
    nextAttemptNanos = ticker.read() + getRetryDelay().toNanos();
  }

  private Duration getRetryDelay() {
    return Duration.ofMillis(
        Long.parseLong(getConfig().getString("retriable.restart.connector.wait.ms")));
  }

  private void closeChangeReader() {
    PostgresChangeReader currentReader = changeReader;
    changeReader = null;
    if (currentReader != null) {
      currentReader.close();
    }
  }

  private @Nullable Map<String, ?> readStoredOffset(SourceConfig config) {
    return context.offsetStorageReader().offset(EnvelopeFactory.buildSourcePartition(config));
  }

  private SourceConfig getConfig() {
    return getReaderContext().config();
  }

  private PostgresReaderContext getReaderContext() {
    return requireNonNull(readerContext);
  }
}
