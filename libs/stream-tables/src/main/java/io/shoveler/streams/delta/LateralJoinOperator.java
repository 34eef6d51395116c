package io.shoveler.streams.delta;

import com.google.common.collect.Sets;
import io.shoveler.streams.sql.Expr;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Joins each input row to the rows of a query: a function in FROM, VALUES, or a LATERAL subquery.
 *
 * @param query may reference the input's columns
 * @param leftOuter whether to keep an input row for which {@code query} returns no match
 */
public record LateralJoinOperator(
    RelationalOperator input,
    Expr query,
    List<PlanColumn> outputs,
    Expr condition,
    boolean leftOuter)
    implements RelationalOperator {
  @Override
  public Set<PlanColumn> getColumns() {
    return Sets.union(input.getColumns(), new LinkedHashSet<>(outputs)).immutableCopy();
  }

  @Override
  public Optional<List<PlanColumn>> getUniqueKey() {
    return Optional.empty();
  }

  @Override
  public RelationalOperator applyFilter(Expr filter) {
    return input.canEvaluate(filter)
        ? new LateralJoinOperator(input.applyFilter(filter), query, outputs, condition, leftOuter)
        : RelationalOperator.super.applyFilter(filter);
  }

  @Override
  public Delta compileDelta(RefreshProgram program, List<PlanColumn> outputColumns) {
    List<Expr> exprs = new ArrayList<>(PlanColumn.toExprs(outputColumns));
    exprs.addAll(List.of(query, condition));
    return SubqueryEvaluator.compileExpressions(
        program,
        input,
        exprs,
        outputColumns,
        (delta, toSql) ->
            delta.selectFrom(
                outputColumns,
                "d.w",
                "%s %s JOIN LATERAL (%s) e(%s) ON %s"
                    .formatted(
                        delta.toFromItem(),
                        leftOuter ? "LEFT" : "INNER",
                        toSql.apply(query),
                        Expr.join(",", PlanColumn.toExprs(outputs)).toSql(),
                        toSql.apply(condition))));
  }
}
