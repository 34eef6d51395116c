package io.shoveler.ducklake.feed;

import io.shoveler.core.TypeKind;
import io.shoveler.ducklake.catalog.InlinedDataTable;
import io.shoveler.ducklake.parquet.DuckDbRows;
import io.shoveler.ducklake.parquet.DuckDbSession;
import io.shoveler.ducklake.parquet.FileScanQueries;
import io.shoveler.ducklake.types.LakeColumn;
import io.shoveler.ducklake.types.LakeTableSchema;
import io.shoveler.ducklake.write.LakeContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Row versions from one inlined table, ordered by lake row id. */
record InlinedRowSet(LakeTableSchema schema, List<InlinedDataTable.InlinedRowVersion> versions)
    implements RowVersionSet {
  InlinedRowSet {
    versions =
        versions.stream()
            .sorted(Comparator.comparingLong(InlinedDataTable.InlinedRowVersion::lakeRowId))
            .toList();
  }

  @Override
  public boolean isEmpty() {
    return versions.isEmpty();
  }

  /**
   * Only DuckDB can cast old values with its own semantics, and normalize the text representation
   * of DuckDB-specific types.
   */
  @Override
  public boolean requiresDuckDb(List<LakeColumn> columns) {
    return !columns.equals(schema.columns())
        || columns.stream().anyMatch(column -> column.type().kind() == TypeKind.OTHER);
  }

  @Override
  public String buildSelectSql(DuckDbSession session, List<LakeColumn> columns) {
    List<@Nullable Object[]> rows = new ArrayList<>(versions.size());
    for (InlinedDataTable.InlinedRowVersion version : versions) {
      @Nullable Object[] row = Arrays.copyOf(version.values(), version.values().length + 1);
      row[row.length - 1] = version.lakeRowId();
      rows.add(row);
    }
    return "SELECT *, 0 AS %s FROM (%s)"
        .formatted(
            FileScanQueries.SCAN_ROW_NUMBER,
            DuckDbRows.stageAndConvertRows(
                session,
                RowVersionSet.appendRowIdColumn(schema.columns()),
                rows,
                RowVersionSet.appendRowIdColumn(columns)));
  }

  @Override
  public void readRows(LakeContext lake, List<LakeColumn> columns, RowVersionConsumer reader) {
    if (requiresDuckDb(columns)) {
      RowVersionSet.super.readRows(lake, columns, reader);
    } else {
      versions.forEach(version -> reader.accept(version.lakeRowId(), version.values(), 0));
    }
  }

  boolean hasRoundableValues() {
    return FlushRoundingDetector.hasLossyType(schema)
        && versions.stream()
            .anyMatch(version -> FlushRoundingDetector.mayBeRounded(schema, version.values()));
  }
}
