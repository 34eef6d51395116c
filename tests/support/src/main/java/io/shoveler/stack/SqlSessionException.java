package io.shoveler.stack;

import org.jspecify.annotations.Nullable;

/** An error that the database reported for a statement of a {@link SqlSession}. */
public final class SqlSessionException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public SqlSessionException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
