package io.shoveler.streams.plan;

import io.shoveler.streams.delta.PartitionRecomputeOperator;
import io.shoveler.streams.delta.PlanColumn;
import io.shoveler.streams.delta.RelationalOperator;
import io.shoveler.streams.delta.SubqueryRows;
import io.shoveler.streams.sql.Expr;
import io.shoveler.streams.sql.FunctionCall;
import io.shoveler.streams.sql.UnsupportedQueryException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Extracts the window function calls from a select list, and plans them. */
final class WindowPlanner {
  private final ExpressionBinder binder;
  private final Map<String, Expr> namedWindows = new HashMap<>();
  private final ComputedColumns inputColumns;
  private final Map<List<PlanColumn>, Map<PlanColumn, Expr>> callsByPartitionKeys =
      new LinkedHashMap<>();

  WindowPlanner(ExpressionBinder binder, Expr windowClause) {
    this.binder = binder;
    this.inputColumns = new ComputedColumns(binder.planner().getTypeResolver());
    for (Expr definition : windowClause.split(",")) {
      namedWindows.put(
          definition.getTerm(0).toSql(), resolveSpecification(definition.getGroupContents(2)));
    }
  }

  /** Replaces the references to named windows in {@code value} with their specifications. */
  Expr inlineNamedWindows(Expr value) {
    return FunctionCall.replaceCalls(
        value,
        call ->
            Optional.of(call)
                .filter(FunctionCall::isWindow)
                .map(c ->
                    Expr.format(
                        "? (?)",
                        stripWindow(c),
                        resolveSpecification(c.window().stripParentheses()))));
  }

  private static Expr stripWindow(FunctionCall call) {
    return call.text().slice(0, call.text().size() - 1);
  }

  private Expr resolveSpecification(Expr text) {
    Expr base = namedWindows.get(text.getTerm(0).toSql());
    return base == null ? text : Expr.format("? ?", base, text.sliceFrom(1));
  }

  /** Replaces each window function call in {@code value} with a column. */
  Expr rewriteExpr(Expr value) {
    return FunctionCall.replaceCalls(
        value,
        call -> call.isWindow() ? Optional.of(addWindowCall(call).toExpr()) : Optional.empty());
  }

  private PlanColumn addWindowCall(FunctionCall call) {
    Expr window = call.window().getGroupContents(0);
    List<PlanColumn> partitionKeys = List.of();
    if (window.startsWith("PARTITION")) {
      int end = window.indexOf("ORDER", "ROWS", "RANGE", "GROUPS");
      partitionKeys =
          window.slice(2, end < 0 ? window.size() : end).split(",").stream()
              .map(key -> inputColumns.getOrCreateColumn(binder.bindExpr(key)))
              .distinct()
              .toList();
    }
    Expr boundCall = binder.bindExpr(call.text());
    if (!SubqueryRows.collectFrom(List.of(boundCall)).isEmpty()) {
      throw new UnsupportedQueryException("a subquery inside a window function");
    }
    PlanColumn column = binder.planner().getTypeResolver().createColumnFor(boundCall);
    callsByPartitionKeys
        .computeIfAbsent(partitionKeys, _ -> new LinkedHashMap<>())
        .put(column, boundCall);
    return column;
  }

  /** Returns {@code input} extended with the columns of the extracted calls. */
  RelationalOperator planWindows(RelationalOperator input) {
    RelationalOperator result = input.withComputedColumns(inputColumns.getDefinitions());
    for (Map.Entry<List<PlanColumn>, Map<PlanColumn, Expr>> calls :
        callsByPartitionKeys.entrySet()) {
      result = PartitionRecomputeOperator.createWindow(result, calls.getKey(), calls.getValue());
    }
    return result;
  }
}
