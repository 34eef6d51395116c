package io.shoveler.streams.plan;

import com.google.common.collect.Maps;
import io.shoveler.streams.delta.AggregateOperator;
import io.shoveler.streams.delta.EquiJoinCondition;
import io.shoveler.streams.delta.InnerJoinOperator;
import io.shoveler.streams.delta.LeftJoinOperator;
import io.shoveler.streams.delta.PlanColumn;
import io.shoveler.streams.delta.RelationalOperator;
import io.shoveler.streams.delta.TypeResolver;
import io.shoveler.streams.delta.UniqueKeyOperator;
import io.shoveler.streams.delta.ValueType;
import io.shoveler.streams.sql.Expr;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Pushes sums below a join where possible (eager aggregation). The aggregated input then has one
 * row for each join key, so the cost of a delta on the other side does not depend on the number of
 * aggregated rows.
 *
 * @param computedColumns the computed columns that {@code groupKeys} and {@code sums} reference
 */
record AggregatePushdown(
    TypeResolver typeResolver,
    Map<PlanColumn, Expr> computedColumns,
    List<PlanColumn> groupKeys,
    Map<PlanColumn, Expr> sums) {
  RelationalOperator planAggregate(RelationalOperator input) {
    Optional<RelationalOperator> pushedDown = Optional.empty();
    if (input instanceof LeftJoinOperator join) {
      List<Expr> joinConditions = join.conditions();
      pushedDown =
          tryPushDown(
                  join.right(),
                  List.of(join.left()),
                  joinConditions,
                  r -> new LeftJoinOperator(join.left(), r, joinConditions))
              .or(() ->
                  tryPushDown(
                      join.left(),
                      List.of(),
                      joinConditions,
                      r -> new LeftJoinOperator(r, join.right(), joinConditions)));
    } else if (input instanceof InnerJoinOperator join) {
      for (RelationalOperator side : join.inputs()) {
        List<RelationalOperator> otherInputs =
            join.inputs().stream().filter(other -> !other.equals(side)).toList();
        pushedDown =
            pushedDown.or(() ->
                tryPushDown(side, otherInputs, join.conditions(), r -> join.replaceInput(side, r)));
      }
    }
    return pushedDown.orElseGet(() ->
        new AggregateOperator(
            input.withComputedColumns(computedColumns), groupKeys, sums, Map.of()));
  }

  /**
   * Tries to pre-aggregate {@code side}. {@code otherInputs} are the inputs that contribute a row
   * to every joined row; it is empty if they may be NULL-padded.
   */
  private Optional<RelationalOperator> tryPushDown(
      RelationalOperator side,
      List<RelationalOperator> otherInputs,
      List<Expr> conditions,
      UnaryOperator<RelationalOperator> rebuildJoin) {
    Map<PlanColumn, Expr> pushedColumns = new LinkedHashMap<>();
    Map<PlanColumn, Expr> remainingColumns = new LinkedHashMap<>(computedColumns);
    Map<PlanColumn, Expr> pushedSums = Maps.filterValues(sums, sum -> referencesOnly(sum, side));
    for (PlanColumn column : PlanColumn.collectFrom(pushedSums.values())) {
      Expr value = computedColumns.get(column);
      if (value != null && (!NumericArithmetic.cannotFail(value) || groupKeys.contains(column))) {
        return Optional.empty();
      } else if (value != null) {
        pushedColumns.put(column, value);
        remainingColumns.remove(column);
      }
    }
    Set<PlanColumn> columnsRequiredAbove = PlanColumn.collectFrom(conditions);
    columnsRequiredAbove.addAll(groupKeys);
    columnsRequiredAbove.addAll(PlanColumn.collectFrom(remainingColumns.values()));
    List<PlanColumn> partialGroupKeys = side.intersectColumns(columnsRequiredAbove);

    if (pushedSums.isEmpty()
        || (side.hasFewDuplicates(partialGroupKeys)
            && !areParentKey(side, otherInputs, partialGroupKeys, conditions))
        || partialGroupKeys.isEmpty()
        || !Collections.disjoint(partialGroupKeys, PlanColumn.collectFrom(pushedColumns.values()))
        || !partialGroupKeys.stream().allMatch(key -> key.type().exact())) {
      return Optional.empty();
    }

    PlanColumn rowCount = typeResolver.createColumn(ValueType.BIGINT);
    Map<PlanColumn, Expr> partialSums = new LinkedHashMap<>(Map.of(rowCount, Expr.parse("1")));
    Map<PlanColumn, Expr> finalSums = new LinkedHashMap<>();
    sums.forEach((sum, value) -> {
      if (pushedSums.containsKey(sum)) {
        PlanColumn partialSum = typeResolver.createColumn(sum.type());
        partialSums.put(partialSum, value);
        finalSums.put(sum, partialSum.toExpr());
      } else {
        finalSums.put(sum, Expr.format("(?) * COALESCE(?, 1)", value, rowCount.toExpr()));
      }
    });
    RelationalOperator partialAggregate =
        new AggregateOperator(
            side.withComputedColumns(pushedColumns), partialGroupKeys, partialSums, Map.of());
    RelationalOperator joined =
        rebuildJoin.apply(partialAggregate).withComputedColumns(remainingColumns);
    if (hasOneRowPerGroup(otherInputs, partialGroupKeys, conditions)) {
      finalSums.replaceAll((sum, value) ->
          Expr.format(
              sum.type().isInteger() ? "COALESCE(?, 0)" : "trim_scale(COALESCE(?, 0))", value));
      return Optional.of(new UniqueKeyOperator(joined.withComputedColumns(finalSums), groupKeys));
    }
    return Optional.of(new AggregateOperator(joined, groupKeys, finalSums, Map.of()));
  }

  /**
   * Returns whether {@code groupKeys} determine one row of each other input, and those rows
   * determine one pre-aggregated row.
   */
  private boolean hasOneRowPerGroup(
      List<RelationalOperator> otherInputs,
      List<PlanColumn> partialGroupKeys,
      List<Expr> conditions) {
    return !otherInputs.isEmpty()
        && !groupKeys.isEmpty()
        && RelationalOperator.concatUniqueKeys(otherInputs)
            .filter(groupKeys::containsAll)
            .isPresent()
        && areBoundByEqualities(
            partialGroupKeys, RelationalOperator.collectColumns(otherInputs), conditions);
  }

  /**
   * Returns whether {@code partialGroupKeys} are only a part of the unique key of {@code side} and
   * join it to one other input, as an order number joins an order's lines. The groups then replace
   * the rows in the join's state.
   */
  private boolean areParentKey(
      RelationalOperator side,
      List<RelationalOperator> otherInputs,
      List<PlanColumn> partialGroupKeys,
      List<Expr> conditions) {
    return side.getUniqueKey().filter(partialGroupKeys::containsAll).isEmpty()
        && otherInputs.stream()
            .anyMatch(
                other -> areBoundByEqualities(partialGroupKeys, other.getColumns(), conditions));
  }

  private boolean areBoundByEqualities(
      List<PlanColumn> columns, Set<PlanColumn> boundColumns, List<Expr> conditions) {
    List<Expr> equatedExprs =
        conditions.stream()
            .flatMap(c ->
                EquiJoinCondition.of(c, boundColumns, Set.copyOf(columns), typeResolver).stream())
            .map(equality -> equality.indexExpr().stripParentheses())
            .toList();
    return columns.stream().allMatch(column -> equatedExprs.contains(column.toExpr()));
  }

  private boolean referencesOnly(Expr sum, RelationalOperator side) {
    Set<PlanColumn> referencedColumns =
        PlanColumn.collectFrom(
            PlanColumn.collectFrom(sum).stream()
                .map(c -> computedColumns.getOrDefault(c, c.toExpr()))
                .toList());
    return !referencedColumns.isEmpty() && side.getColumns().containsAll(referencedColumns);
  }
}
