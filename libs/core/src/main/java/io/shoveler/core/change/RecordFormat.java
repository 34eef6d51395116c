package io.shoveler.core.change;

/** The format of a table's records, which determines the guarantees on their order and schema. */
public enum RecordFormat {
  /** Shoveler's sources: exact positions that increase within each partition, and column ids. */
  SHOVELER,
  /** Debezium: positions in commit order, which are not necessarily unique. */
  DEBEZIUM,
  /** Envelopes with only an LSN, which orders changes only within one row. */
  LSN_ONLY,
  /** Records without a position, which are applied in arrival order. */
  PLAIN;

  /** Returns whether records carry a position. Without one, they apply in arrival order. */
  public boolean hasPositions() {
    return this != PLAIN;
  }

  /** Returns whether positions within a partition decrease only when changes are redelivered. */
  public boolean isCommitOrdered() {
    return this == SHOVELER || this == DEBEZIUM;
  }

  /**
   * Returns whether positions strictly increase within a partition, so that any other position is a
   * redelivery.
   */
  public boolean hasUniquePositions() {
    return this == SHOVELER;
  }

  /**
   * Returns whether the changes to one row of a keyless table arrive in order, even if its topic
   * has several partitions.
   */
  public boolean ordersKeylessChanges() {
    return this == SHOVELER;
  }

  /**
   * Returns whether every record's value, including a truncate's, declares the table's columns,
   * column ids and key. The record key adds nothing.
   */
  public boolean declaresTableSchema() {
    return this == SHOVELER;
  }

  /**
   * Returns whether records mark primary-key updates and unchanged TOAST values in annotations,
   * rather than in headers and placeholder values.
   */
  public boolean hasEventAnnotations() {
    return this == SHOVELER;
  }

  /**
   * Returns whether a table snapshot can be requested at any time, interleaves with streamed
   * changes, and reports its end position in each partition.
   */
  public boolean hasIncrementalSnapshots() {
    return this == SHOVELER;
  }

  /**
   * Returns whether the source re-snapshots a table after a change to its key or to a column's type
   * that may have changed values.
   */
  public boolean resnapshotsOnSchemaChange() {
    return this == SHOVELER;
  }

  /**
   * Returns whether record schemas follow the DDL of the source table, but cannot distinguish a
   * renamed column from a dropped and an added one.
   */
  public boolean reportsRenameAsDropAndAdd() {
    return this == DEBEZIUM;
  }

  /**
   * Returns whether an old row may contain default values for the required columns that the WAL
   * omits.
   */
  public boolean substitutesDefaultValues() {
    return this == DEBEZIUM;
  }

  /**
   * Returns whether a tombstone follows each delete event, and so implies a delete if log
   * compaction has removed that event.
   */
  public boolean followsDeleteWithTombstone() {
    return this == DEBEZIUM;
  }
}
