package io.shoveler.ducklake.feed;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.shoveler.ducklake.parquet.DuckDbRows;
import io.shoveler.ducklake.parquet.DuckDbSession;
import io.shoveler.ducklake.parquet.FileScanQueries;
import io.shoveler.ducklake.types.LakeColumn;
import io.shoveler.ducklake.write.LakeContext;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A set of row versions that are stored together, in one file or one inlined table. */
sealed interface RowVersionSet permits InlinedRowSet, FileRowSet {
  /** Receives each row version, with its position in its file if it has one. */
  interface RowVersionConsumer {
    void accept(long lakeRowId, @Nullable Object[] values, int origin);
  }

  boolean isEmpty();

  /** Returns whether {@link #readRows} requires DuckDB to convert the rows to {@code columns}. */
  boolean requiresDuckDb(List<LakeColumn> columns);

  /**
   * Returns a query for {@code columns}, {@link FileScanQueries#SCAN_ROW_NUMBER} and the lake row
   * id, named by their aliases.
   */
  String buildSelectSql(DuckDbSession session, List<LakeColumn> columns);

  /** Streams the rows in storage order. */
  default void readRows(LakeContext lake, List<LakeColumn> columns, RowVersionConsumer consumer) {
    try (DuckDbSession session = lake.openSession()) {
      readQueryRows(session, columns, buildSelectSql(session, columns), consumer);
    }
  }

  /** Streams the rows of a query that has the columns of {@link #buildSelectSql}. */
  static void readQueryRows(
      DuckDbSession session, List<LakeColumn> columns, String query, RowVersionConsumer consumer) {
    int columnCount = columns.size();
    DuckDbRows.readRows(
        session,
        appendRowIdColumn(columns),
        query,
        (row, origin) ->
            consumer.accept(
                (Long) requireNonNull(row[columnCount]), Arrays.copyOf(row, columnCount), origin));
  }

  /**
   * Returns one query for each of {@code parts}. All set {@link FileScanQueries#SCAN_ROW_NUMBER} to
   * {@code origin}.
   */
  static Stream<String> buildSelectQueries(
      DuckDbSession session, List<RowVersionSet> parts, List<LakeColumn> columns, int origin) {
    String selectList =
        appendRowIdColumn(columns).stream().map(LakeColumn::getAlias).collect(joining(", "));
    return parts.stream()
        .map(part ->
            "SELECT %s, %s AS %s FROM (%s)"
                .formatted(
                    selectList,
                    origin,
                    FileScanQueries.SCAN_ROW_NUMBER,
                    part.buildSelectSql(session, columns)));
  }

  static List<LakeColumn> appendRowIdColumn(List<LakeColumn> columns) {
    return Stream.concat(columns.stream(), Stream.of(LakeColumn.LAKE_ROW_ID)).toList();
  }
}
