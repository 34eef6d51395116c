package io.shoveler.engine.schema;

import io.shoveler.core.change.ChangeEvent;

/** How a table's rows are identified. Stored by name. */
public enum RowIdentity {
  /** By the key columns. */
  KEY,
  /** By their values only: the table is a multiset. */
  CONTENT,
  /** By the Kafka record that each row came from. */
  RECORD;

  public static RowIdentity of(ChangeEvent change) {
    return !change.table().keyColumns().isEmpty() ? KEY : change.rowId() == null ? CONTENT : RECORD;
  }
}
