package io.shoveler.streams.delta;

import io.shoveler.streams.sql.Expr;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A condition {@code probeExpr = indexExpr}, regardless of the order in which the operands were
 * written.
 */
public record EquiJoinCondition(Expr probeExpr, Expr indexExpr) {
  /**
   * Parses {@code condition} as an equality that an index lookup can evaluate. Returns empty if it
   * is not one.
   */
  public static Optional<EquiJoinCondition> of(
      Expr condition,
      Set<PlanColumn> probeColumns,
      Set<PlanColumn> indexColumns,
      TypeResolver typeResolver) {
    List<Expr> operands = condition.stripParentheses().split("=");
    if (operands.size() != 2
        || condition.stripParentheses().indexOf("ANY", "ALL", "AND", "OR", "ROW") >= 0
        || !SubqueryRows.collectFrom(List.of(condition)).isEmpty()) {
      return Optional.empty();
    }
    return Stream.of(
            new EquiJoinCondition(operands.get(0), operands.get(1)),
            new EquiJoinCondition(operands.get(1), operands.get(0)))
        .filter(equality ->
            referencesOnly(equality.probeExpr, probeColumns)
                && referencesOnly(equality.indexExpr, indexColumns))
        .filter(equality ->
            typeResolver
                .resolveType(equality.probeExpr)
                .hasCompatibleEquality(typeResolver.resolveType(equality.indexExpr)))
        .findFirst();
  }

  private static boolean referencesOnly(Expr operand, Set<PlanColumn> columns) {
    return !PlanColumn.collectFrom(operand).isEmpty()
        && columns.containsAll(PlanColumn.collectFrom(operand));
  }
}
