package io.shoveler.streams.delta;

import static java.util.stream.Collectors.joining;

import io.shoveler.streams.sql.Expr;
import io.shoveler.streams.sql.SqlTerm;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * A column of an operator's output. Its name is unique within the query, so generated SQL needs no
 * qualifiers.
 */
public record PlanColumn(int id, ValueType type) implements SqlTerm {
  @Override
  public String toSql() {
    return "c" + id;
  }

  public Expr toExpr() {
    return Expr.of(this);
  }

  /** Returns the columns that {@code exprs} reference. */
  public static Set<PlanColumn> collectFrom(Collection<Expr> exprs) {
    return exprs.stream()
        .flatMap(Expr::streamAllTerms)
        .filter(PlanColumn.class::isInstance)
        .map(PlanColumn.class::cast)
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  public static Set<PlanColumn> collectFrom(Expr expr) {
    return collectFrom(List.of(expr));
  }

  /** Concatenates the result of {@code sql} for each column, each followed by a comma. */
  static String formatEach(Collection<PlanColumn> columns, Function<PlanColumn, String> sql) {
    return columns.stream().map(column -> sql.apply(column) + ", ").collect(joining());
  }

  /**
   * Returns the column names, each followed by a comma, because the weight column always comes
   * next.
   */
  public static String formatNames(Collection<PlanColumn> columns) {
    return formatEach(columns, PlanColumn::toSql);
  }

  public static String formatDefinitions(Collection<PlanColumn> columns) {
    return formatEach(columns, column -> column.toSql() + " " + column.type.toDefinitionSql());
  }

  static String formatNulls(Collection<PlanColumn> columns) {
    return formatEach(
        columns, column -> column.type.buildCastSql("NULL") + " AS " + column.toSql());
  }

  /**
   * Returns a SQL condition that is true if each column of row {@code d} is identical to its {@code
   * valueSql}.
   */
  public static String buildIdenticalCondition(
      List<PlanColumn> columns, Function<PlanColumn, String> valueSql) {
    StringJoiner conjunction = new StringJoiner(" AND ").add("true");
    for (PlanColumn column : columns) {
      ValueType type = column.type();
      conjunction.add(
          type.buildCanonicalSql(valueSql.apply(column))
              + " IS NOT DISTINCT FROM "
              + type.buildCanonicalSql("d." + column.toSql()));
    }
    return conjunction.toString();
  }

  static List<Expr> toExprs(Collection<PlanColumn> columns) {
    return columns.stream().map(PlanColumn::toExpr).toList();
  }
}
