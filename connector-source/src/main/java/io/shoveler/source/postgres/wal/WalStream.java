package io.shoveler.source.postgres.wal;

import com.google.common.base.Splitter;
import com.google.common.base.Ticker;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.Sql;
import io.shoveler.core.TransientException;
import io.shoveler.core.concurrent.HandoffQueue;
import io.shoveler.core.db.DatabaseException;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.SqlState;
import io.shoveler.source.config.SourceConfig;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.replication.LogSequenceNumber;
import org.postgresql.replication.PGReplicationStream;
import org.postgresql.replication.fluent.logical.ChainedLogicalStreamBuilder;

/**
 * A logical replication connection, which a background thread reads into a queue that is bounded in
 * bytes.
 */
public final class WalStream implements AutoCloseable {
  private static final int MAX_QUEUE_BYTES = 16 << 20;
  private static final int MESSAGE_OVERHEAD_BYTES = 400;
  private static final int MAX_DRAINED_MESSAGES = 1024;
  private static final Duration STATUS_INTERVAL = Duration.ofSeconds(1);

  /**
   * The result of {@code IDENTIFY_SYSTEM}, which identifies a WAL history.
   *
   * @param systemId the system identifier, whose upper 32 bits are the time of initdb
   */
  public record ClusterIdentity(long systemId, int timeline, long currentLsn) {}

  private record QueuedMessage(WalMessage message, long sizeBytes) {}

  private final SourceConfig config;
  private final PostgresConnection database;
  private final HandoffQueue<QueuedMessage> queue;
  private final Deque<QueuedMessage> drainedMessages = new ArrayDeque<>();
  private final ExecutorService readerExecutor;
  private volatile @Nullable PGReplicationStream stream;

  public WalStream(SourceConfig config, Ticker ticker) {
    this.config = config;
    database =
        config
            .openConnection(Map.of("replication", "database", "preferQueryMode", "simple"))
            .database();
    queue = new HandoffQueue<>(MAX_QUEUE_BYTES, QueuedMessage::sizeBytes, ticker);
    readerExecutor =
        Executors.newSingleThreadExecutor(
            Thread.ofPlatform().name("shoveler-wal-" + config.getTopicPrefix()).daemon().factory());
  }

  public ClusterIdentity identifySystem() {
    return database
        .queryVerbatim(
            "IDENTIFY_SYSTEM",
            row ->
                new ClusterIdentity(
                    Long.parseUnsignedLong(row.getString(1)),
                    row.getInt(2),
                    LogSequenceNumber.valueOf(row.getString(3)).asLong()))
        .getFirst();
  }

  /** Starts streaming at the first transaction that commits at or after {@code lsn}. */
  public void startStreaming(long lsn) {
    try {
      ChainedLogicalStreamBuilder builder =
          database
              .getJdbcConnection()
              .unwrap(PGConnection.class)
              .getReplicationAPI()
              .replicationStream()
              .logical()
              .withSlotName(Sql.quoteIdentifier(config.getDebeziumConfig().slotName()))
              .withStartPosition(LogSequenceNumber.valueOf(lsn))
              .withStatusInterval((int) STATUS_INTERVAL.toSeconds(), TimeUnit.SECONDS)
              // The slot must never be ahead of the stored offset, or the loss of a slot could not
              // be detected.
              .withAutomaticFlush(false)
              .withSlotOption("proto_version", 1)
              .withSlotOption("messages", true)
              .withSlotOption(
                  "publication_names",
                  Sql.quoteIdentifier(config.getDebeziumConfig().publicationName())
                      .replace("'", "''"));
      Splitter.on(';')
          .trimResults()
          .omitEmptyStrings()
          .withKeyValueSeparator('=')
          .split(config.getString("slot.stream.params"))
          .forEach(builder::withSlotOption);
      PGReplicationStream startedStream = builder.start();
      stream = startedStream;
      readerExecutor.execute(() -> readMessages(startedStream));
    } catch (SQLException e) {
      throw SqlState.OBJECT_IN_USE.matches(e)
          ? new TransientException(
              "Slot "
                  + config.getDebeziumConfig().slotName()
                  + " is in use. If this persists, another connector is using it: set a different slot.name.",
              e)
          : new DatabaseException(e);
    }
  }

  /** Returns the next message, or null if none arrives within {@code timeout}. */
  public @Nullable WalMessage pollMessage(Duration timeout) throws InterruptedException {
    if (drainedMessages.isEmpty()
        && !queue.drainTo(drainedMessages, MAX_DRAINED_MESSAGES, timeout)) {
      return null;
    }
    return drainedMessages.removeFirst().message();
  }

  /** Allows Postgres to recycle the WAL before {@code lsn}. Thread-safe. */
  public void confirmLsn(long lsn) {
    PGReplicationStream currentStream = stream;
    if (currentStream != null) {
      currentStream.setFlushedLSN(LogSequenceNumber.valueOf(lsn));
      currentStream.setAppliedLSN(LogSequenceNumber.valueOf(lsn));
    }
  }

  @Override
  public void close() {
    try {
      // A graceful close would wait for the reader thread, and then for the rest of the current
      // transaction.
      database.getJdbcConnection().abort(Runnable::run);
    } catch (SQLException e) {
      throw new DatabaseException(e);
    } finally {
      readerExecutor.shutdownNow();
    }
  }

  private void readMessages(PGReplicationStream replicationStream) {
    try {
      while (true) {
        ByteBuffer buffer = replicationStream.read();
        if (buffer == null) {
          throw new SQLException(
              "Postgres ended the replication stream", SqlState.CONNECTION_FAILURE.getCode());
        }
        long sizeBytes = (long) buffer.remaining() + MESSAGE_OVERHEAD_BYTES;
        WalMessage message =
            PgOutputDecoder.decodeMessage(buffer, replicationStream.getLastReceiveLSN().asLong());
        if (message != null) {
          QueuedMessage queuedMessage = new QueuedMessage(message, sizeBytes);
          while (!queue.offer(queuedMessage, STATUS_INTERVAL)) {
            // Postgres closes a replication connection that sends no status updates.
            replicationStream.forceUpdateStatus();
          }
        }
      }
    } catch (SQLException e) {
      // An invalidated slot or a dropped publication is recreated on reconnect.
      queue.recordFailure(
          SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE.matches(e)
              ? new TransientException(String.valueOf(e.getMessage()), e)
              : new DatabaseException(e));
    } catch (InterruptedException | RuntimeException | Error e) {
      queue.recordFailure(
          new ShovelerException(
              "Cannot read slot " + config.getDebeziumConfig().slotName() + ": " + e, e));
    }
  }
}
