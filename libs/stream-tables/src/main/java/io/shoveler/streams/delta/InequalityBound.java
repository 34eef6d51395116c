package io.shoveler.streams.delta;

import io.shoveler.streams.sql.Expr;
import java.util.Optional;

/**
 * An inequality between a value of the outer row and the value of a scalar subquery. When the
 * subquery's value changes, the result can change only for outer rows between its old and new
 * values.
 *
 * @param outerValueSql the outer row's value as a float8, a conversion that may lose precision but
 *     is monotonic
 * @param boundValueSql the subquery's value, converted in the same way
 */
record InequalityBound(String outerValueSql, String boundValueSql) {
  static Optional<InequalityBound> of(SubqueryRows rows, TypeResolver typeResolver) {
    if (rows.access() != SubqueryRows.SubqueryAccess.INEQUALITY_BOUND) {
      return Optional.empty();
    }
    // The planner generates the condition as (outer) operator (bound).
    Expr condition = rows.conditions().getFirst();
    Expr outerExpr = condition.slice(0, 1);
    Expr boundExpr = condition.sliceFrom(2);
    ValueType type = typeResolver.resolveType(outerExpr);
    return type.hasCompatibleEquality(typeResolver.resolveType(boundExpr))
        ? type.getMonotonicConversion()
            .map(toFloat8 ->
                new InequalityBound(
                    toFloat8.apply(outerExpr.toSql()), toFloat8.apply(boundExpr.toSql())))
        : Optional.empty();
  }

  /**
   * Returns a FROM item with the {@code low} and {@code high} of the old and new bound. If either
   * is missing or NULL, the range covers all values.
   */
  String buildChangedRangeSql(Delta delta) {
    return """
    (SELECT CASE count(%1$s) WHEN 2 THEN min(%1$s) ELSE '-Infinity' END AS low,
        CASE count(%1$s) WHEN 2 THEN max(%1$s) ELSE 'NaN' END AS high
      FROM %2$s HAVING count(*) > 0) d\
    """
        .formatted(boundValueSql, delta.toFromItem());
  }
}
