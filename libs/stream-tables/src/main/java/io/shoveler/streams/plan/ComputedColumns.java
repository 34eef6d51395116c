package io.shoveler.streams.plan;

import io.shoveler.streams.delta.PlanColumn;
import io.shoveler.streams.delta.TypeResolver;
import io.shoveler.streams.sql.Expr;
import java.util.LinkedHashMap;
import java.util.Map;

/** Assigns a plan column to each distinct expression. */
final class ComputedColumns {
  private final TypeResolver typeResolver;
  private final Map<Expr, PlanColumn> columnsByExpr = new LinkedHashMap<>();

  ComputedColumns(TypeResolver typeResolver) {
    this.typeResolver = typeResolver;
  }

  PlanColumn getOrCreateColumn(Expr value) {
    Expr stripped = value.stripParentheses();
    return stripped.size() == 1 && stripped.getTerm(0) instanceof PlanColumn column
        ? column
        : columnsByExpr.computeIfAbsent(stripped, typeResolver::createColumnFor);
  }

  Map<PlanColumn, Expr> getDefinitions() {
    Map<PlanColumn, Expr> definitions = new LinkedHashMap<>();
    columnsByExpr.forEach((value, column) -> definitions.put(column, value));
    return definitions;
  }
}
