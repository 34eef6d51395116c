package io.shoveler.streams.delta;

import io.shoveler.streams.sql.Expr;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * The equi-join keys that a list of conditions defines between two sets of columns.
 *
 * @param probeKey the operands over the probing row
 * @param indexKey the corresponding operands over the indexed relation
 */
record JoinKeys(LookupKey probeKey, LookupKey indexKey) {
  static JoinKeys of(
      List<Expr> conditions,
      Set<PlanColumn> probeColumns,
      Set<PlanColumn> indexColumns,
      TypeResolver typeResolver) {
    List<Expr> probeExprs = new ArrayList<>();
    List<Expr> indexExprs = new ArrayList<>();
    for (Expr condition : conditions) {
      EquiJoinCondition.of(condition, probeColumns, indexColumns, typeResolver)
          .ifPresent(equality -> {
            probeExprs.add(equality.probeExpr());
            indexExprs.add(equality.indexExpr());
          });
    }
    return new JoinKeys(createKey(probeExprs, typeResolver), createKey(indexExprs, typeResolver));
  }

  private static LookupKey createKey(List<Expr> values, TypeResolver typeResolver) {
    return new LookupKey(values, values.stream().map(typeResolver::resolveType).toList());
  }

  /**
   * Returns the probe expressions that {@code columns} must equal. Each column must be one of the
   * values of {@code indexKey}.
   */
  LookupKey getProbeKeyFor(List<PlanColumn> columns) {
    List<Expr> indexExprs = indexKey.values().stream().map(Expr::stripParentheses).toList();
    List<Integer> keyIndexes =
        columns.stream().map(column -> indexExprs.indexOf(column.toExpr())).toList();
    return new LookupKey(
        keyIndexes.stream().map(probeKey.values()::get).toList(),
        keyIndexes.stream().map(probeKey.types()::get).toList());
  }

  JoinKeys swapSides() {
    return new JoinKeys(indexKey, probeKey);
  }
}
