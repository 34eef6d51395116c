package io.shoveler.streams.delta;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Sets;
import io.shoveler.streams.sql.Expr;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Filters rows by {@code conditions} and adds computed columns. It is stateless unless its
 * expressions contain subqueries.
 */
public record ProjectOperator(
    RelationalOperator input, Map<PlanColumn, Expr> computedColumns, List<Expr> conditions)
    implements RelationalOperator {
  @Override
  public Set<PlanColumn> getColumns() {
    return Sets.union(input.getColumns(), computedColumns.keySet()).immutableCopy();
  }

  @Override
  public Optional<List<PlanColumn>> getUniqueKey() {
    return input.getUniqueKey();
  }

  /**
   * One condition may guard the next against errors, so conditions keep their order unless a
   * pushdown reduces state.
   */
  @Override
  public RelationalOperator applyFilter(Expr condition) {
    return input.canEvaluate(condition) && (conditions.isEmpty() || hasStateBelow())
        ? new ProjectOperator(input.applyFilter(condition), computedColumns, conditions)
        : RelationalOperator.super.applyFilter(condition);
  }

  /** Returns whether pushing a condition further down may keep rows out of a state table. */
  private boolean hasStateBelow() {
    return !SubqueryRows.collectFrom(conditions).isEmpty()
        || !SubqueryRows.collectFrom(List.copyOf(computedColumns.values())).isEmpty()
        || (input instanceof ProjectOperator child
            ? child.hasStateBelow()
            : input instanceof InnerJoinOperator
                || input instanceof LeftJoinOperator
                || input instanceof UnionAllOperator
                || input instanceof LateralJoinOperator);
  }

  @Override
  public boolean isFiltered() {
    return !conditions.isEmpty() || input.isFiltered();
  }

  @Override
  public Delta compileDelta(RefreshProgram program, List<PlanColumn> outputColumns) {
    List<Expr> exprs = new ArrayList<>(conditions);
    outputColumns.forEach(
        column -> exprs.add(computedColumns.getOrDefault(column, column.toExpr())));
    return SubqueryEvaluator.compileExpressions(
        program,
        input,
        exprs,
        outputColumns,
        (delta, toSql) -> projectDelta(delta, outputColumns, toSql));
  }

  private Delta projectDelta(
      Delta delta, List<PlanColumn> outputColumns, Function<Expr, String> toSql) {
    String selectList =
        PlanColumn.formatEach(
            outputColumns,
            column -> {
              Expr value = computedColumns.get(column);
              return value == null
                  ? column.toSql()
                  : column.type().buildCastSql(toSql.apply(value)) + " AS " + column.toSql();
            });
    String filterSql =
        conditions.stream().map(c -> " AND (" + toSql.apply(c) + ")").collect(joining());
    return new Delta(
        outputColumns,
        "SELECT " + selectList + "w FROM " + delta.toFromItem() + " WHERE true" + filterSql,
        delta.guards(),
        delta.consolidated() && Set.copyOf(outputColumns).equals(Set.copyOf(delta.columns())));
  }
}
