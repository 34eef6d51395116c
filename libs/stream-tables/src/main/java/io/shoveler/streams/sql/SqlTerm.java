package io.shoveler.streams.sql;

import java.util.List;

/**
 * An element of an expression: a word, a bracket group, or a node that the planner substituted for
 * one.
 */
public interface SqlTerm {
  String toSql();

  /** Returns the expressions nested directly in this term. */
  default List<Expr> getChildren() {
    return List.of();
  }

  default boolean isWord(String word) {
    return false;
  }

  /** Returns whether this term is a parenthesized subquery. */
  default boolean isQuery() {
    return false;
  }
}
