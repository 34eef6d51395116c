package io.shoveler.ducklake.parquet;

import static java.util.stream.Collectors.joining;

import io.shoveler.core.Sql;
import io.shoveler.ducklake.catalog.DataFile;
import io.shoveler.ducklake.types.LakeColumn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/**
 * Builds SQL that reads data files by field id and projects them to one schema version of a table.
 */
public final class FileScanQueries {
  /**
   * The name of the result column that holds the row's number in its file plus the row count of all
   * preceding files.
   */
  public static final String SCAN_ROW_NUMBER = "origin";

  private static final int MAX_IN_LIST_SIZE = 2048;

  private FileScanQueries() {}

  /**
   * Returns a query like {@link #buildScanQuery} for the given rows of one file. {@code rowNumbers}
   * must not be empty.
   */
  public static String buildRowQuery(
      DuckDbSession session, DataFile file, List<LakeColumn> columns, RoaringBitmap rowNumbers) {
    // A short IN list or a range lets DuckDB prune the row groups that contain none of the rows.
    boolean useInList =
        rowNumbers.getCardinality() <= Math.min(MAX_IN_LIST_SIZE, file.recordCount() / 2);
    return "FROM (%s) WHERE %s %s"
        .formatted(
            buildScanQuery(
                session,
                List.of(file),
                columns,
                _ ->
                    useInList
                        ? new RoaringBitmap()
                        : RoaringBitmap.flip(rowNumbers, 0L, file.recordCount())),
            SCAN_ROW_NUMBER,
            useInList
                ? rowNumbers.stream()
                    .mapToObj(Integer::toString)
                    .collect(joining(", ", "IN (", ")"))
                : "BETWEEN " + rowNumbers.first() + " AND " + rowNumbers.last());
  }

  /**
   * Returns a query that selects {@code columns} by alias, {@link LakeColumn#LAKE_ROW_ID}, {@link
   * LakeColumn#SNAPSHOT_ID} and {@link #SCAN_ROW_NUMBER}.
   *
   * @param files the files to scan, with fewer than 2^31 rows in total
   * @param excludedRowsProvider returns the row numbers to exclude from a file
   */
  public static String buildScanQuery(
      DuckDbSession session,
      List<DataFile> files,
      List<LakeColumn> columns,
      Function<DataFile, RoaringBitmap> excludedRowsProvider) {
    List<Integer> rowOffsets = new ArrayList<>();
    BitSet excludedRowBits = new BitSet();
    int totalRowCount = 0;
    for (DataFile file : files) {
      int offset = totalRowCount;
      rowOffsets.add(offset);
      // DuckDB numbers the bits of a byte from the most significant bit.
      excludedRowsProvider
          .apply(file)
          .forEach((int row) -> excludedRowBits.set((offset + row) ^ 7));
      totalRowCount = Math.addExact(totalRowCount, file.recordCount());
    }
    String schemaSql =
        Stream.concat(columns.stream(), Stream.of(LakeColumn.LAKE_ROW_ID, LakeColumn.SNAPSHOT_ID))
            .map(column ->
                "%s: {name: '%s', type: %s, default_value: %s}"
                    .formatted(
                        column.id(),
                        column.getAlias(),
                        Sql.quoteLiteral(column.getDuckDbType()),
                        column.getDefaultLiteral()))
            .collect(joining(", "));
    String query =
        """
        SELECT %s, coalesce(%s, %s + file_row_number) AS %2$s, coalesce(%s, %s) AS %4$s, %s AS %s
        FROM read_parquet([%s], schema = MAP {%s}, file_row_number = true, hive_partitioning = false)\
        """
            .formatted(
                columns.stream().map(LakeColumn::getAlias).collect(joining(", ")),
                LakeColumn.LAKE_ROW_ID.getAlias(),
                buildPerFileValueSql(files.stream().map(file -> String.valueOf(file.rowIdStart()))),
                LakeColumn.SNAPSHOT_ID.getAlias(),
                buildPerFileValueSql(files.stream().map(DataFile::beginSnapshot)),
                files.size() == 1
                    ? "file_row_number"
                    : buildPerFileValueSql(rowOffsets.stream()) + " + file_row_number",
                SCAN_ROW_NUMBER,
                files.stream()
                    .map(file -> session.toFileLiteral(file.location()))
                    .collect(joining(", ")),
                schemaSql);
    if (excludedRowBits.isEmpty()) {
      return query;
    }
    String variableName = session.generateUniqueName();
    session.executeSql(
        "SET VARIABLE " + variableName + " = ?::blob::bit",
        (Object) Arrays.copyOf(excludedRowBits.toByteArray(), totalRowCount / 8 + 1));
    return "FROM (%s) WHERE get_bit(getvariable('%s'), %s::int) = 0"
        .formatted(query, variableName, SCAN_ROW_NUMBER);
  }

  private static String buildPerFileValueSql(Stream<?> values) {
    return values
        .map(String::valueOf)
        .collect(joining(", ", "([", "]::bigint[])[file_index::bigint + 1]"));
  }
}
