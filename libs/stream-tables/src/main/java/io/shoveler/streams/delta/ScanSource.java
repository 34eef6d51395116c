package io.shoveler.streams.delta;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A table that a query scans one or more times. */
public final class ScanSource {
  private final List<String> columnNames;
  private final List<PlanColumn> columns;
  private final List<Integer> keyIndexes;
  private final Set<PlanColumn> requiredColumns = new HashSet<>();

  /**
   * {@code keyIndexes} are the indexes of the key's columns in {@code columns}, or empty if the
   * table has no key.
   */
  public ScanSource(List<String> columnNames, List<PlanColumn> columns, List<Integer> keyIndexes) {
    this.columnNames = columnNames;
    this.columns = columns;
    this.keyIndexes = keyIndexes;
  }

  public List<String> getColumnNames() {
    return columnNames;
  }

  public List<PlanColumn> getColumns() {
    return columns;
  }

  public List<Integer> getKeyIndexes() {
    return keyIndexes;
  }

  public void requireColumn(PlanColumn column) {
    requiredColumns.add(column);
  }

  /** Returns the columns that compilation has required so far. Only these need to be captured. */
  public List<PlanColumn> getRequiredColumns() {
    return columns.stream().filter(requiredColumns::contains).toList();
  }
}
