package io.shoveler.ducklake.feed;

import org.jspecify.annotations.Nullable;

/**
 * An insert, an update or a delete. Values are in the order of the table's columns.
 *
 * @param lakeRowId the row's DuckLake {@code rowid}
 */
public record RowChange(
    long lakeRowId, @Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after) {
  /**
   * Row ids at or above this value may not be unique. DuckDB intends them to be transaction-local,
   * but persists them for rows that one transaction both inserts and updates.
   */
  public static final long FIRST_NON_UNIQUE_ROW_ID = 1_000_000_000_000_000_000L;
}
