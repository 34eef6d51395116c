package io.shoveler.streams.delta;

import io.shoveler.streams.sql.Expr;
import io.shoveler.streams.sql.SqlTerm;
import java.util.List;
import java.util.Set;

/**
 * A placeholder for the FROM and WHERE clauses of a subquery: the rows of {@code operator} that
 * satisfy {@code conditions}, which may reference the outer row.
 */
public record SubqueryRows(
    RelationalOperator operator, List<Expr> conditions, SubqueryAccess access) implements SqlTerm {
  public enum SubqueryAccess {
    /** Reads each distinct row once, which is sufficient for EXISTS, ANY and ALL. */
    DISTINCT,
    /** Reads at most one row, only to test one inequality. */
    INEQUALITY_BOUND,
    /** Reads each row as many times as its weight. */
    MULTISET,
    /** Reads the only matching row, or a row of NULLs if there is none. */
    NULL_PADDED
  }

  /**
   * Returns SQL that is valid only for type resolution. {@link SubqueryEvaluator} substitutes the
   * actual lookup.
   */
  @Override
  public String toSql() {
    return "(SELECT " + PlanColumn.formatNulls(operator.getColumns()) + "1) r";
  }

  @Override
  public List<Expr> getChildren() {
    return conditions;
  }

  public static List<SubqueryRows> collectFrom(List<Expr> exprs) {
    return exprs.stream()
        .flatMap(Expr::streamAllTerms)
        .filter(SubqueryRows.class::isInstance)
        .map(SubqueryRows.class::cast)
        .distinct()
        .toList();
  }

  /** Returns the columns that {@code expr} references, except those that its subqueries produce. */
  public static Set<PlanColumn> getOuterColumns(Expr expr) {
    Set<PlanColumn> columns = PlanColumn.collectFrom(expr);
    collectFrom(List.of(expr)).forEach(rows -> columns.removeAll(rows.operator.getColumns()));
    return columns;
  }
}
