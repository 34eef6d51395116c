package io.shoveler.core.db;

import static java.util.Objects.requireNonNullElse;

import io.shoveler.core.ShovelerException;
import java.sql.SQLException;
import java.util.Arrays;

/** An error from Postgres or its JDBC driver. */
public final class DatabaseException extends ShovelerException {
  private static final String POOLER_HINT =
      ". Behind a pooler that does not track prepared statements, add prepareThreshold=0 to connection.url";

  private final String sqlState;

  public DatabaseException(SQLException cause) {
    super(
        cause.getMessage()
            + " (SQLSTATE "
            + cause.getSQLState()
            + ")"
            + (isPoolerError(cause) ? POOLER_HINT : ""),
        cause);
    this.sqlState = requireNonNullElse(cause.getSQLState(), "");
  }

  private static boolean isPoolerError(SQLException cause) {
    return SqlState.DUPLICATE_PREPARED_STATEMENT.matches(cause)
        || SqlState.INVALID_SQL_STATEMENT_NAME.matches(cause);
  }

  /** Returns whether the SQLSTATE is one of {@code states}, or belongs to one of their classes. */
  public boolean hasSqlState(SqlState... states) {
    return Arrays.stream(states).anyMatch(state -> state.matches(this));
  }

  /** Returns the SQLSTATE for messages and storage, or an empty string if there is none. */
  public String getSqlState() {
    return sqlState;
  }

  @Override
  public boolean isRetriable() {
    return hasSqlState(
        SqlState.CONNECTION_EXCEPTION_CLASS,
        SqlState.TRANSACTION_ROLLBACK_CLASS,
        SqlState.INSUFFICIENT_RESOURCES_CLASS,
        SqlState.OPERATOR_INTERVENTION_CLASS,
        SqlState.LOCK_NOT_AVAILABLE,
        SqlState.IDLE_IN_TRANSACTION_SESSION_TIMEOUT,
        // A primary has become a standby.
        SqlState.READ_ONLY_SQL_TRANSACTION);
  }

  /**
   * Returns whether a result exceeded the limit of a {@link
   * DatabaseSettings#connectWithResultLimit} connection.
   */
  public boolean isResultTooLarge() {
    return hasSqlState(SqlState.COMMUNICATION_ERROR) && getMessage().contains("maxResultBuffer");
  }

  /** Returns whether the error was caused by a value in the statement. */
  public boolean isBadData() {
    return hasSqlState(
        SqlState.DATA_EXCEPTION_CLASS,
        SqlState.INTEGRITY_CONSTRAINT_VIOLATION_CLASS,
        // A row or an index entry is too large.
        SqlState.PROGRAM_LIMIT_EXCEEDED_CLASS,
        // A trigger rejected the row.
        SqlState.RAISE_EXCEPTION);
  }
}
