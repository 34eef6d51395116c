package io.shoveler.streams.delta;

import com.google.common.collect.Sets;
import io.shoveler.streams.sql.Expr;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;

/**
 * A left outer join: an inner join plus the unmatched left rows, padded with NULLs. One lookup
 * tests whether a left row has a match. It runs before the right state changes for rows that gain a
 * match, and afterwards for rows that lose one.
 */
public record LeftJoinOperator(
    RelationalOperator left, RelationalOperator right, List<Expr> conditions)
    implements RelationalOperator {
  @Override
  public Set<PlanColumn> getColumns() {
    return RelationalOperator.collectColumns(List.of(left, right));
  }

  @Override
  public Optional<List<PlanColumn>> getUniqueKey() {
    return RelationalOperator.concatUniqueKeys(List.of(left, right));
  }

  @Override
  public RelationalOperator applyFilter(Expr condition) {
    return left.canEvaluate(condition)
        ? new LeftJoinOperator(left.applyFilter(condition), right, conditions)
        : RelationalOperator.super.applyFilter(condition);
  }

  @Override
  public Delta compileDelta(RefreshProgram program, List<PlanColumn> outputColumns) {
    Set<PlanColumn> requiredColumns =
        Sets.union(PlanColumn.collectFrom(conditions), Set.copyOf(outputColumns));
    JoinKeys joinKeys =
        JoinKeys.of(conditions, left.getColumns(), right.getColumns(), program.getTypeResolver());
    Delta leftDelta = left.compileConsolidatedDelta(program, requiredColumns);
    IndexedMultiset leftState =
        IndexedMultiset.of(program, left, leftDelta.columns(), List.of(joinKeys.probeKey()));
    String leftLookupSql =
        ", LATERAL " + leftState.buildLookupSql(joinKeys.swapSides(), conditions) + " b";
    RefreshProgram.DeltaBuffer result = program.createBuffer(outputColumns);
    if (right instanceof AggregateOperator aggregate && joinsOnGroupKeys(aggregate, joinKeys)) {
      // The group state table serves as the right state. It is already updated, so old left rows
      // join new right rows, and those pairs must cancel before any expression evaluates them.
      GroupStateTable groupState =
          aggregate.createGroupState(program, right.intersectColumns(requiredColumns), List.of());
      result.appendDelta(
          joinUniqueRightDelta(groupState.applyAndEmitDelta(), leftLookupSql, outputColumns));
      String groupLookupSql = groupState.buildLookupSql(joinKeys, conditions);
      result.appendDelta(
          leftDelta.selectFrom(
              outputColumns,
              "d.w",
              leftDelta.toFromItem() + " LEFT JOIN LATERAL " + groupLookupSql + " b ON true"));
      leftState.applyDelta(leftDelta);
      Delta consolidatedDelta = result.toDelta().consolidateWeights();
      return consolidatedDelta.deriveDelta(outputColumns, consolidatedDelta.sql() + " OFFSET 0");
    }
    Delta rightDelta = right.compileConsolidatedDelta(program, requiredColumns);
    IndexedMultiset rightState =
        IndexedMultiset.of(program, right, rightDelta.columns(), List.of(joinKeys.indexKey()));
    String rightLookupSql = rightState.buildLookupSql(joinKeys, conditions);

    UnaryOperator<Delta> joinLeftDelta =
        delta ->
            delta.selectFrom(
                outputColumns,
                "d.w * coalesce(b.w, 1)",
                delta.toFromItem() + " LEFT JOIN LATERAL " + rightLookupSql + " b ON true");
    BiFunction<Delta, String, Delta> padUnmatched =
        (delta, weight) ->
            delta.selectFrom(
                outputColumns,
                weight,
                """
                (SELECT DISTINCT ON (place) b.* FROM %s%s) d, (SELECT %s1) nulls
                WHERE NOT EXISTS %s\
                """
                    .formatted(
                        delta.toFromItem(),
                        leftLookupSql,
                        PlanColumn.formatNulls(rightDelta.columns()),
                        rightLookupSql));

    result.appendDelta(joinLeftDelta.apply(leftDelta.selectRemovals()));
    leftState.applyRemovals(leftDelta);
    if (joinKeys.indexKey().isUniqueIn(right)) {
      result.appendDelta(
          joinUniqueRightDelta(rightDelta, leftLookupSql, outputColumns).consolidateWeights());
      rightState.applyDelta(rightDelta);
    } else {
      result.appendDelta(
          rightDelta
              .selectFrom(outputColumns, "d.w * b.w", rightDelta.toFromItem() + leftLookupSql)
              .unionAll(padUnmatched.apply(rightDelta.selectAdditions(), "-d.w")));
      rightState.applyDelta(rightDelta);
      result.appendDelta(padUnmatched.apply(rightDelta.selectRemovals(), "d.w"));
    }
    result.appendDelta(joinLeftDelta.apply(leftDelta.selectAdditions()));
    leftState.applyAdditions(leftDelta);
    return result.toDelta();
  }

  /**
   * Joins the delta of a right input that is unique on the join key. A left row's only match
   * replaces its NULL-padded row; when that match is updated, the two padded rows cancel.
   */
  private Delta joinUniqueRightDelta(
      Delta rightDelta, String leftLookupSql, List<PlanColumn> outputColumns) {
    String selectList =
        PlanColumn.formatEach(
            outputColumns,
            c ->
                right.getColumns().contains(c)
                    ? "CASE side WHEN 1 THEN %1$s END AS %1$s".formatted(c.toSql())
                    : c.toSql());
    return rightDelta.deriveDelta(
        outputColumns,
        "SELECT %sd.w * b.w * side AS w FROM %s%s, (VALUES (1), (-1)) sides(side)"
            .formatted(selectList, rightDelta.toFromItem(), leftLookupSql));
  }

  /**
   * Returns whether the join conditions are exactly equalities on the group keys of {@code
   * aggregate}.
   */
  private boolean joinsOnGroupKeys(AggregateOperator aggregate, JoinKeys joinKeys) {
    return joinKeys.indexKey().isUniqueIn(aggregate)
        && conditions.size() == aggregate.groupKeys().size();
  }
}
