package io.shoveler.ducklake.write;

import io.shoveler.core.Position;
import io.shoveler.ducklake.catalog.InlinedDataTable;
import org.jspecify.annotations.Nullable;

/** The storage location of a live row. */
sealed interface RowLocation {
  Position position();

  /** A row that the open transaction has buffered in memory. */
  record PendingRow(@Nullable Object[] values, Position position) implements RowLocation {}

  /** A row in an inlined data table. */
  record InlinedRow(InlinedDataTable table, long lakeRowId, Position position)
      implements RowLocation {}

  /** A row in a data file. */
  record FileRow(LiveDataFile file, int rowNumber, Position position) implements RowLocation {}
}
