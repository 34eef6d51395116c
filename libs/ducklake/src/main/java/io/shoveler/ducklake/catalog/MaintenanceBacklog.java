package io.shoveler.ducklake.catalog;

/**
 * The pending maintenance work of a table, or a delta to it.
 *
 * @param inlinedRowCount the number of inlined row versions
 * @param inlinedBytes the estimated heap size of those row versions
 * @param inlinedDeleteCount the number of inlined deletes of rows in data files
 * @param newFileCount the number of data files that have not been evaluated for merging
 */
public record MaintenanceBacklog(
    long inlinedRowCount, long inlinedBytes, long inlinedDeleteCount, long newFileCount) {
  public MaintenanceBacklog plus(MaintenanceBacklog other) {
    return new MaintenanceBacklog(
        inlinedRowCount + other.inlinedRowCount,
        inlinedBytes + other.inlinedBytes,
        inlinedDeleteCount + other.inlinedDeleteCount,
        newFileCount + other.newFileCount);
  }
}
