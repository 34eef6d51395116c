package io.shoveler.core.change;

/** The operation of a change event. */
public enum Operation {
  /** A row read by a table snapshot. */
  READ("r"),
  INSERT("c"),
  UPDATE("u"),
  DELETE("d"),
  TRUNCATE("t");

  private final String code;

  Operation(String code) {
    this.code = code;
  }

  /** Returns the value of Debezium's {@code op} field for this operation. */
  public String getCode() {
    return code;
  }
}
