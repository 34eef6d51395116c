package io.shoveler.streams.sql;

/** The query is valid, but cannot be refreshed incrementally. */
public final class UnsupportedQueryException extends RuntimeException {
  /** {@code construct} names the unsupported feature, such as {@code "WITH RECURSIVE"}. */
  public UnsupportedQueryException(String construct) {
    super("it uses " + construct);
  }
}
