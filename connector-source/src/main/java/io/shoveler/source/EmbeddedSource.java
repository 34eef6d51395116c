package io.shoveler.source;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ticker;
import io.shoveler.source.config.SourceConfig;
import io.shoveler.source.postgres.PostgresChangeReader;
import io.shoveler.source.postgres.PostgresReaderContext;
import io.shoveler.source.postgres.TransactionEndRecord;
import io.shoveler.source.postgres.WalDivergedException;
import io.shoveler.source.postgres.offsets.ProducedOffsetTracker;
import io.shoveler.source.postgres.offsets.SourceOffset;
import io.shoveler.source.records.SnapshotAckTracker;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the Postgres source without Kafka Connect, for a caller that needs transaction boundaries.
 * It does not retry, because only the caller can roll back a partially applied transaction.
 */
public final class EmbeddedSource implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(EmbeddedSource.class);

  private final PostgresReaderContext readerContext;
  private final @Nullable SourceOffset storedOffset;
  private final boolean snapshotAllTables;
  private volatile PostgresChangeReader changeReader;

  /**
   * Acquires the replication slot and starts streaming from it.
   *
   * @param offset an offset returned by {@link #toStorableOffset}, or null on the first start
   * @param hasCommitted whether this process has already committed, in which case {@code
   *     snapshot.mode=always} does not start new snapshots
   */
  public EmbeddedSource(
      Map<String, String> settings, @Nullable Map<String, ?> offset, boolean hasCommitted) {
    SourceConfig config = new SourceConfig(settings);
    Ticker ticker = Ticker.systemTicker();
    readerContext =
        new PostgresReaderContext(
            config,
            new SnapshotAckTracker(),
            new ProducedOffsetTracker(config.getTopicPrefix(), null, ticker),
            InstantSource.system(),
            ticker);
    storedOffset = SourceOffset.from(offset);
    snapshotAllTables =
        !hasCommitted && config.getSnapshotMode() == SourceConfig.SnapshotMode.ALWAYS;
    changeReader = PostgresChangeReader.open(readerContext, storedOffset, snapshotAllTables);
  }

  /**
   * Returns the next records. The last record of a transaction is usually a {@link
   * TransactionEndRecord}.
   */
  public List<SourceRecord> poll() throws InterruptedException {
    try {
      return changeReader.poll();
    } catch (WalDivergedException e) {
      LOG.warn(
          "Source {} is starting a new epoch: {}",
          readerContext.config().getTopicPrefix(),
          e.getMessage());
      changeReader.close();
      changeReader =
          PostgresChangeReader.open(
              readerContext, requireNonNull(storedOffset).withoutClusterId(), snapshotAllTables);
      return List.of();
    }
  }

  /** Returns the current offset, or null while a transaction has been only partially polled. */
  public @Nullable Map<String, ?> getTransactionBoundaryOffset() {
    return changeReader.getTransactionBoundaryOffset();
  }

  /**
   * Acknowledges {@code record}. Call this promptly for every record, because table snapshots and
   * watermarks wait for it.
   *
   * @param metadata the topic, partition and offset that the caller assigned to the record, or null
   *     if the caller dropped it
   */
  public void acknowledgeRecord(SourceRecord record, @Nullable RecordMetadata metadata) {
    readerContext
        .ackTracker()
        .acknowledgeRecord(record, metadata == null ? null : metadata.partition());
    readerContext.producedOffsets().acknowledgeRecord(record, metadata);
  }

  /** Returns the part of a record's {@code offset} that the caller must store. */
  public static Map<String, ?> toStorableOffset(Map<String, ?> offset) {
    return ProducedOffsetTracker.removeFromOffset(offset);
  }

  /**
   * Allows Postgres to recycle the WAL up to {@code offset}, which must be durably stored.
   * Thread-safe.
   */
  public void confirmOffset(Map<String, ?> offset) {
    changeReader.confirmOffset(requireNonNull(SourceOffset.from(offset)));
  }

  @Override
  public void close() {
    changeReader.close();
  }
}
