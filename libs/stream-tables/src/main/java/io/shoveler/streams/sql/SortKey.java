package io.shoveler.streams.sql;

/**
 * An ORDER BY item. {@code direction} is the text after the expression, such as {@code DESC NULLS
 * LAST}.
 */
public record SortKey(Expr value, String direction) {
  public static SortKey parse(Expr entry) {
    if (entry.indexOf("USING") >= 0) {
      throw new UnsupportedQueryException("ORDER BY with USING");
    }
    int end = entry.indexOf("DESC", "NULLS");
    return end < 0
        ? new SortKey(entry, "")
        : new SortKey(entry.slice(0, end), entry.sliceFrom(end).toSql());
  }

  public String toSql() {
    return value.toSql() + " " + direction;
  }
}
