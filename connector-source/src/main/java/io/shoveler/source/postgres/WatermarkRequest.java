package io.shoveler.source.postgres;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.base.Splitter;
import com.google.common.base.Stopwatch;
import com.google.common.base.Ticker;
import com.google.common.collect.Iterables;
import io.shoveler.core.Json;
import io.shoveler.core.Sql;
import io.shoveler.core.TableName;
import io.shoveler.core.change.Watermark;
import io.shoveler.core.db.DatabaseException;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.StatementBatch;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;

/**
 * A request to a running connector for a watermark, which needs only the source database as a
 * transport. The request is a JSON logical message in the WAL, and the response is sent with {@code
 * NOTIFY}.
 *
 * @param slot the slot name, which selects one of the connectors on the database
 * @param table the only table to include, or null for all tables
 */
public record WatermarkRequest(
    @JsonProperty("slot") String slot,
    @JsonProperty("channel") UUID channel,
    @JsonProperty("table") @Nullable TableName table) {
  public static final String MESSAGE_PREFIX = "shoveler.watermark";

  /**
   * A notification payload must be shorter than 8,000 bytes. An empty payload terminates the
   * response.
   */
  private static final int MAX_PAYLOAD_LENGTH = 7000;

  /** Returns the request in {@code content}, or empty if it is not a valid request. */
  static Optional<WatermarkRequest> parseMessage(String content) {
    try {
      return Optional.ofNullable(Json.deserialize(content, WatermarkRequest.class))
          .filter(request -> request.channel() != null);
    } catch (UncheckedIOException _) {
      return Optional.empty();
    }
  }

  /**
   * Sends this request and returns the response, or empty if none arrives within {@code timeout}.
   */
  public Optional<Watermark> sendAndAwaitResponse(
      PostgresConnection database, Duration timeout, Ticker ticker) {
    database.executeVerbatim("LISTEN " + Sql.quoteIdentifier(channel.toString()));
    database.execute(
        "SELECT pg_logical_emit_message(true, ?, ?::text)", MESSAGE_PREFIX, Json.serialize(this));
    try {
      StringBuilder response = new StringBuilder();
      Stopwatch stopwatch = Stopwatch.createStarted(ticker);
      while (stopwatch.elapsed().compareTo(timeout) < 0) {
        for (PGNotification notification :
            database.getJdbcConnection().unwrap(PGConnection.class).getNotifications(100)) {
          if (!notification.getName().equals(channel.toString())) {
            continue;
          }
          if (notification.getParameter().isEmpty()) {
            return Optional.of(Json.deserializeCompressed(response.toString(), Watermark.class));
          }
          response.append(notification.getParameter());
        }
      }
      return Optional.empty();
    } catch (SQLException e) {
      throw new DatabaseException(e);
    } finally {
      database.executeVerbatim("UNLISTEN *");
    }
  }

  void sendResponse(PostgresConnection database, Watermark watermark) {
    StatementBatch batch = database.newBatch();
    Iterables.concat(
            Splitter.fixedLength(MAX_PAYLOAD_LENGTH).split(Json.serializeCompressed(watermark)),
            List.of(""))
        .forEach(payload -> batch.add("SELECT pg_notify(?, ?)", channel.toString(), payload));
    batch.execute();
  }
}
