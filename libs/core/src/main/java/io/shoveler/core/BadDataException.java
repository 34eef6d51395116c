package io.shoveler.core;

import org.jspecify.annotations.Nullable;

/**
 * Signals that one record cannot be applied, although other records can. The sink adds the topic,
 * partition and offset of the record. The message never contains a column value, because messages
 * are logged.
 */
public final class BadDataException extends ShovelerException {
  private final @Nullable String column;
  private final String valueProblem;

  public BadDataException(String problem, String hint) {
    this(null, problem, hint);
  }

  public BadDataException(@Nullable String column, String problem, String hint) {
    this(column, problem, Hint.of(hint));
  }

  public BadDataException(String problem, Hint hint) {
    this(null, problem, hint);
  }

  public BadDataException(@Nullable String column, String problem, Hint hint) {
    super((column == null ? "" : "column " + Sql.quoteIdentifier(column) + ": ") + problem, hint);
    this.column = column;
    this.valueProblem = problem;
  }

  /** Returns an exception for a value that its column type cannot represent exactly. */
  public static BadDataException ofIncompatibleValue(String problem) {
    return new BadDataException(
        problem,
        Hint.ofColumnTypes(
            "Override the column type with one that can represent the value, such as text, in %s"));
  }

  /**
   * Returns an exception for a valid change that depends on earlier changes that were lost or
   * arrived out of order.
   */
  public static BadDataException ofSnapshotRequired(String problem) {
    return new BadDataException(
        problem,
        Hint.of(
            HintKind.RESNAPSHOT,
            "Run `shoveler resync` to re-snapshot the table, then restart the task"));
  }

  /** Returns whether this exception was created by {@link #ofSnapshotRequired}. */
  public boolean isSnapshotRequired() {
    return getHint().kind() == HintKind.RESNAPSHOT;
  }

  public BadDataException withColumn(String columnName) {
    return column == null ? new BadDataException(columnName, valueProblem, getHint()) : this;
  }
}
