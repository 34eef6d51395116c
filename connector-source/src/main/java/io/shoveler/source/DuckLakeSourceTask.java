package io.shoveler.source;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ticker;
import com.google.common.util.concurrent.Uninterruptibles;
import io.shoveler.core.ShovelerVersion;
import io.shoveler.source.ducklake.LakeChangeReader;
import io.shoveler.source.ducklake.LakeOffset;
import io.shoveler.source.ducklake.LakeSourceConfig;
import io.shoveler.source.records.EnvelopeFactory;
import io.shoveler.source.records.SnapshotAckTracker;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Source task that runs a {@link LakeChangeReader} on a background thread and returns its records
 * to Connect.
 */
public final class DuckLakeSourceTask extends SourceTask {
  private static final Logger LOG = LoggerFactory.getLogger(DuckLakeSourceTask.class);
  private static final Duration POLL_TIMEOUT = Duration.ofMillis(100);
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(2);

  private final SnapshotAckTracker ackTracker = new SnapshotAckTracker();
  private String connectorName = "";
  private Map<String, String> sourcePartition = Map.of();
  private @Nullable LakeChangeReader changeReader;
  private @Nullable ExecutorService readerExecutor;

  @Override
  public String version() {
    return ShovelerVersion.getVersion();
  }

  @Override
  public void start(Map<String, String> settings) {
    LakeSourceConfig config = new LakeSourceConfig(settings);
    connectorName = config.getConnectorName();
    sourcePartition = EnvelopeFactory.buildSourcePartition(config.getEventConfig());
    changeReader =
        new LakeChangeReader(
            config, readStoredOffset(), ackTracker, InstantSource.system(), Ticker.systemTicker());
    readerExecutor =
        Executors.newSingleThreadExecutor(
            Thread.ofPlatform().name("shoveler-lake-source-" + connectorName).daemon().factory());
    readerExecutor.execute(changeReader);
  }

  @Override
  public @Nullable List<SourceRecord> poll() throws InterruptedException {
    return requireNonNull(changeReader).pollRecords(POLL_TIMEOUT);
  }

  @Override
  public void commitRecord(SourceRecord record, @Nullable RecordMetadata metadata) {
    ackTracker.acknowledgeRecord(record, metadata == null ? null : metadata.partition());
  }

  @Override
  public void commit() {
    LakeOffset storedOffset = changeReader == null ? null : readStoredOffset();
    if (changeReader != null && storedOffset != null) {
      changeReader.confirmOffset(storedOffset);
    }
  }

  @Override
  public void stop() {
    if (readerExecutor != null) {
      readerExecutor.shutdownNow();
      if (!Uninterruptibles.awaitTerminationUninterruptibly(readerExecutor, STOP_TIMEOUT)) {
        LOG.warn(
            "The reader of lake source {} did not stop within {} ms",
            connectorName,
            STOP_TIMEOUT.toMillis());
      }
    }
  }

  private @Nullable LakeOffset readStoredOffset() {
    return LakeOffset.from(context.offsetStorageReader().offset(sourcePartition));
  }
}
