package io.shoveler.cli.commands;

import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import java.io.PrintWriter;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The output format of query results. Neither format buffers the complete result in memory. */
enum RowFormat {
  /** Aligned columns, whose widths are computed from the first rows. */
  TABLE {
    private static final int WIDTH_SAMPLE_ROWS = 1_000;

    @Override
    void printRows(ResultSet rows, PrintWriter out) throws SQLException {
      List<List<String>> sampleRows = new ArrayList<>();
      sampleRows.add(getColumnNames(rows));
      boolean hasMoreRows = rows.next();
      for (; hasMoreRows && sampleRows.size() <= WIDTH_SAMPLE_ROWS; hasMoreRows = rows.next()) {
        sampleRows.add(formatCells(rows, RowFormat::escapeControlCharacters));
      }
      int[] widths = computeColumnWidths(sampleRows);
      sampleRows.add(1, IntStream.of(widths).mapToObj("-"::repeat).toList());
      sampleRows.forEach(row -> out.println(padCells(row, widths)));
      for (; hasMoreRows; hasMoreRows = rows.next()) {
        out.println(padCells(formatCells(rows, RowFormat::escapeControlCharacters), widths));
      }
    }
  },

  /** CSV as Postgres writes it: NULL is an empty field, and an empty string is quoted. */
  CSV {
    @Override
    void printRows(ResultSet rows, PrintWriter out) throws SQLException {
      out.println(
          getColumnNames(rows).stream().map(RowFormat::quoteCsvField).collect(joining(",")));
      while (rows.next()) {
        out.println(String.join(",", formatCells(rows, RowFormat::quoteCsvField)));
      }
    }
  };

  private static final CharMatcher CSV_SPECIAL_CHARACTERS = CharMatcher.anyOf(",\"\r\n");

  abstract void printRows(ResultSet rows, PrintWriter out) throws SQLException;

  /** Formats {@code rows} as aligned lines. A row may have fewer cells than the first row. */
  static List<String> alignColumns(List<List<String>> rows) {
    List<List<String>> escapedRows =
        rows.stream()
            .map(row -> row.stream().map(RowFormat::escapeControlCharacters).toList())
            .toList();
    int[] widths = rows.isEmpty() ? new int[0] : computeColumnWidths(escapedRows);
    return escapedRows.stream().map(row -> padCells(row, widths).stripTrailing()).toList();
  }

  private static int[] computeColumnWidths(List<List<String>> rows) {
    int[] widths = new int[rows.getFirst().size()];
    for (List<String> row : rows) {
      for (int i = 0; i < row.size(); i++) {
        widths[i] = Math.max(widths[i], row.get(i).length());
      }
    }
    return widths;
  }

  private static List<String> getColumnNames(ResultSet rows) throws SQLException {
    List<String> names = new ArrayList<>();
    for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
      names.add(rows.getMetaData().getColumnLabel(i));
    }
    return names;
  }

  private static List<String> formatCells(ResultSet row, Function<@Nullable String, String> format)
      throws SQLException {
    List<String> cells = new ArrayList<>();
    for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
      cells.add(format.apply(row.getString(i)));
    }
    return cells;
  }

  private static String padCells(List<String> cells, int[] widths) {
    int lastIndex = cells.size() - 1;
    return IntStream.rangeClosed(0, lastIndex)
        .mapToObj(i -> i == lastIndex ? cells.get(i) : Strings.padEnd(cells.get(i), widths[i], ' '))
        .collect(joining("  "));
  }

  /**
   * Escapes control characters, which could break the table layout or act as terminal escape
   * sequences.
   */
  private static String escapeControlCharacters(@Nullable String value) {
    return value == null
        ? "NULL"
        : CharMatcher.javaIsoControl()
            .replaceFrom(value.replace("\n", "\\n").replace("\t", "\\t"), '\ufffd');
  }

  private static String quoteCsvField(@Nullable String value) {
    if (value == null) {
      return "";
    }
    return value.isEmpty() || CSV_SPECIAL_CHARACTERS.matchesAnyOf(value)
        ? '"' + value.replace("\"", "\"\"") + '"'
        : value;
  }
}
