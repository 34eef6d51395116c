package io.shoveler.source.postgres.snapshot;

import io.shoveler.core.db.DatabaseException;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.source.config.SourceConfig;
import io.shoveler.source.postgres.wal.TextTuple;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Iterates over the rows of a query, and adapts the fetch size to the size of the rows. */
final class AdaptiveRowCursor implements AutoCloseable {
  private static final int INITIAL_FETCH_SIZE = 8;
  private static final int MAX_FETCH_SIZE = 8192;
  private static final long MAX_FETCH_BYTES = 8 << 20;

  private final PreparedStatement statement;
  private final ResultSet resultSet;
  private final int columnCount;
  private long maxRowBytes = 1;
  private long rowCount;

  AdaptiveRowCursor(PostgresConnection database, String sql, List<String> parameters) {
    try {
      statement = database.getJdbcConnection().prepareStatement(sql);
      for (int i = 0; i < parameters.size(); i++) {
        statement.setString(i + 1, parameters.get(i));
      }
      statement.setFetchSize(INITIAL_FETCH_SIZE);
      resultSet = statement.executeQuery();
      columnCount = resultSet.getMetaData().getColumnCount();
    } catch (SQLException e) {
      throw new DatabaseException(e);
    }
  }

  /**
   * Opens a session for cursors, whose statements share one MVCC snapshot until {@link
   * #endTransaction}.
   */
  static PostgresConnection openConnection(SourceConfig config, Duration lockTimeout) {
    // A server-side prepared statement would fail after a column's type changes.
    PostgresConnection reader = config.openConnection(Map.of("prepareThreshold", "0")).database();
    reader.executeVerbatim(
        "SET lock_timeout = "
            + lockTimeout.toMillis()
            + "; SET default_transaction_isolation = 'repeatable read'; SET default_transaction_read_only = on");
    try {
      // The driver honours the fetch size only inside a transaction that it started itself.
      reader.getJdbcConnection().setAutoCommit(false);
    } catch (SQLException e) {
      throw new DatabaseException(e);
    }
    return reader;
  }

  static void endTransaction(PostgresConnection reader) {
    try {
      reader.getJdbcConnection().rollback();
    } catch (SQLException e) {
      throw new DatabaseException(e);
    }
  }

  /** Returns the next row, or null after the last row. */
  @Nullable TextTuple next() {
    try {
      if (!resultSet.next()) {
        return null;
      }
      @Nullable String[] values = new String[columnCount];
      for (int i = 0; i < columnCount; i++) {
        values[i] = resultSet.getString(i + 1);
      }
      TextTuple row = TextTuple.of(values);
      maxRowBytes = Math.max(maxRowBytes, row.estimateSizeBytes());
      resultSet.setFetchSize(
          (int)
              Math.max(
                  1,
                  Math.min(
                      Math.min(MAX_FETCH_SIZE, 4 * ++rowCount), MAX_FETCH_BYTES / maxRowBytes)));
      return row;
    } catch (SQLException e) {
      throw new DatabaseException(e);
    }
  }

  @Override
  public void close() {
    try {
      statement.close();
    } catch (SQLException e) {
      throw new DatabaseException(e);
    }
  }
}
