package io.shoveler.cli.verify;

/**
 * One row that is incorrect in the target.
 *
 * @param rowDescription the row's key, or its first values in a keyless table
 * @param detail the columns that differ, or why the target cannot store the row
 */
public record RowDifference(DifferenceType type, String rowDescription, String detail) {
  /** How the target differs from the source. */
  public enum DifferenceType {
    MISSING,
    EXTRA,
    DIFFERS,
    /** The target cannot store the row, so it cannot be repaired. */
    UNFIT
  }
}
