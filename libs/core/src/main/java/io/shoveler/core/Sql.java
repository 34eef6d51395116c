package io.shoveler.core;

import java.util.regex.Pattern;

/**
 * Quotes identifiers and literals in generated SQL. Postgres and DuckDB use the same syntax for
 * both.
 */
public final class Sql {
  /** Postgres silently truncates longer identifiers. */
  public static final int MAX_NAME_BYTES = 63;

  private static final Pattern QUOTED_OR_QUESTION_MARK = Pattern.compile("'[^']*'|\"[^\"]*\"|\\?");

  private Sql() {}

  public static String quoteIdentifier(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  /**
   * Doubles each unquoted question mark, which the JDBC driver would otherwise treat as a parameter
   * placeholder.
   */
  public static String escapeQuestionMarks(String sql) {
    return QUOTED_OR_QUESTION_MARK
        .matcher(sql)
        .replaceAll(match -> match.group().equals("?") ? "??" : "$0");
  }

  /** Returns {@code text} as a single-line SQL comment, with line breaks replaced by spaces. */
  public static String formatComment(String text) {
    return "-- " + text.replaceAll("\\R", " ");
  }

  /**
   * Quotes {@code text} for SQL clauses that accept no bind parameter. Requires {@code
   * standard_conforming_strings}, which sessions leave on.
   */
  public static String quoteLiteral(String text) {
    return "'" + text.replace("'", "''") + "'";
  }
}
