package io.shoveler.streams.sql;

import java.util.List;

/** SQL in parentheses or, if {@code squareBrackets} is true, in square brackets. */
public record BracketGroup(Expr contents, boolean squareBrackets) implements SqlTerm {
  @Override
  public String toSql() {
    return squareBrackets ? "[" + contents.toSql() + "]" : "(" + contents.toSql() + ")";
  }

  @Override
  public List<Expr> getChildren() {
    return List.of(contents);
  }

  @Override
  public boolean isQuery() {
    return contents.startsWith("SELECT", "WITH", "VALUES")
        || contents.indexOf("UNION", "INTERSECT", "EXCEPT") >= 0;
  }
}
