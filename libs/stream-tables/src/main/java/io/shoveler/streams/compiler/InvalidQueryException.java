package io.shoveler.streams.compiler;

import io.shoveler.core.ShovelerException;
import io.shoveler.core.db.DatabaseException;
import io.shoveler.core.db.SqlState;
import org.postgresql.util.PSQLException;

/** Reports why a query cannot be compiled into a stream table. */
public final class InvalidQueryException extends ShovelerException {
  private final boolean missingTable;

  /** If {@code missingTable} is true, the query may become valid when a table is created. */
  public InvalidQueryException(String reason, boolean missingTable) {
    super(reason);
    this.missingTable = missingTable;
  }

  /**
   * Converts {@code failure}, keeping the Postgres error message. Rethrows it if it is retriable.
   */
  public static InvalidQueryException of(DatabaseException failure) {
    if (failure.isRetriable()) {
      throw failure;
    }
    // The error's position and context refer to generated SQL, so they are omitted.
    String message =
        String.valueOf(
            failure.getCause() instanceof PSQLException cause
                    && cause.getServerErrorMessage() != null
                ? cause.getServerErrorMessage().getMessage()
                : failure.getMessage());
    return new InvalidQueryException(
        message,
        failure.hasSqlState(SqlState.UNDEFINED_TABLE, SqlState.INVALID_SCHEMA_NAME)
            && !message.contains("FROM-clause"));
  }

  public boolean isMissingTable() {
    return missingTable;
  }
}
