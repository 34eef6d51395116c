package io.shoveler.streams.delta;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.shoveler.streams.sql.Expr;
import io.shoveler.streams.sql.LimitClause;
import io.shoveler.streams.sql.SortKey;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A grouped aggregation that stores one state row for each group. Without group keys there is
 * always exactly one group.
 *
 * @param sums the expression that each sum column adds up, with NULL counting as 0; a delta is
 *     added to the stored sum
 * @param recomputedAggregates the aggregates that are recomputed from a multiset when their group
 *     changes
 */
public record AggregateOperator(
    RelationalOperator input,
    List<PlanColumn> groupKeys,
    Map<PlanColumn, Expr> sums,
    Map<PlanColumn, RecomputedAggregate> recomputedAggregates)
    implements RelationalOperator {
  /**
   * An aggregate that is not invertible.
   *
   * @param call the aggregate call, over the rows that satisfy {@code conditions}
   * @param order if not empty, the result depends only on the first row in this order
   * @param duplicateSensitive whether the result depends on the multiplicity of rows
   */
  public record RecomputedAggregate(
      Expr call, List<Expr> conditions, List<SortKey> order, boolean duplicateSensitive) {}

  public static AggregateOperator createDistinct(
      RelationalOperator input, Collection<PlanColumn> groupKeys) {
    return new AggregateOperator(input, groupKeys.stream().distinct().toList(), Map.of(), Map.of());
  }

  @Override
  public Set<PlanColumn> getColumns() {
    return Sets.newLinkedHashSet(
        Iterables.concat(groupKeys, sums.keySet(), recomputedAggregates.keySet()));
  }

  @Override
  public Optional<List<PlanColumn>> getUniqueKey() {
    return Optional.of(groupKeys);
  }

  @Override
  public boolean isFiltered() {
    return input.isFiltered();
  }

  @Override
  public Delta compileDelta(RefreshProgram program, List<PlanColumn> outputColumns) {
    return createGroupState(program, outputColumns, List.of()).applyAndEmitDelta();
  }

  /**
   * Returns whether groups can be looked up by all of {@code lookupKeys}, which requires that their
   * values never change for a group.
   */
  boolean supportsLookupKeys(List<LookupKey> lookupKeys) {
    return !groupKeys.isEmpty()
        && lookupKeys.stream()
            .allMatch(key ->
                key.isUniqueIn(this)
                    || (!key.isEmpty()
                        && PlanColumn.collectFrom(key.values()).stream()
                            .allMatch(
                                column -> groupKeys.contains(column) && column.type().exact())));
  }

  /** Creates the group state table. {@code lookupKeys} must satisfy {@link #supportsLookupKeys}. */
  GroupStateTable createGroupState(
      RefreshProgram program, List<PlanColumn> outputColumns, List<LookupKey> lookupKeys) {
    Map<PlanColumn, Expr> requiredSums = Maps.filterKeys(sums, outputColumns::contains);
    Map<PlanColumn, RecomputedAggregate> requiredAggregates =
        Maps.filterKeys(recomputedAggregates, outputColumns::contains);
    Set<PlanColumn> requiredColumns = PlanColumn.collectFrom(requiredSums.values());
    requiredColumns.addAll(groupKeys);
    requiredAggregates
        .values()
        .forEach(aggregate -> requiredColumns.addAll(getReferencedColumns(aggregate)));
    // Equal keys may differ in representation, and the emitted one must be that of a row that is
    // still in the group.
    List<PlanColumn> inexactKeys = groupKeys.stream().filter(key -> !key.type().exact()).toList();
    Delta inputDelta =
        requiredAggregates.isEmpty() && inexactKeys.isEmpty()
            ? input.compileDelta(program, input.intersectColumns(requiredColumns))
            : input.compileConsolidatedDelta(program, requiredColumns);

    Map<PlanColumn, String> newValueSql = new LinkedHashMap<>();
    groupKeys.forEach(key -> newValueSql.put(key, "g." + key.toSql()));
    if (!inexactKeys.isEmpty()) {
      String groupRowsSql =
          materializeByGroup(program, inputDelta.projectColumns(groupKeys), List.of())
              .buildGroupRowsSql();
      inexactKeys.forEach(key ->
          newValueSql.put(
              key, "(SELECT %s FROM %s r LIMIT 1)".formatted(key.toSql(), groupRowsSql)));
    }
    for (PlanColumn sumColumn : requiredSums.keySet()) {
      String sumSql = "coalesce(s.%1$s, 0) + coalesce(g.%1$s, 0)".formatted(sumColumn.toSql());
      newValueSql.put(
          sumColumn, sumColumn.type().isInteger() ? sumSql : "trim_scale(" + sumSql + ")");
    }
    requiredAggregates.forEach((column, aggregate) ->
        newValueSql.put(column, buildRecomputeSql(program, inputDelta, aggregate)));
    List<LookupKey> partialKeys =
        lookupKeys.stream().filter(key -> !key.isUniqueIn(this)).distinct().toList();
    return new GroupStateTable(
        program, groupKeys, newValueSql, requiredSums, inputDelta, outputColumns, partialKeys);
  }

  private static Set<PlanColumn> getReferencedColumns(RecomputedAggregate aggregate) {
    return Sets.union(
        PlanColumn.collectFrom(aggregate.call), PlanColumn.collectFrom(aggregate.conditions));
  }

  private String buildRecomputeSql(
      RefreshProgram program, Delta inputDelta, RecomputedAggregate aggregate) {
    Delta delta = inputDelta;
    for (Expr condition : aggregate.conditions) {
      delta = delta.filterRows(condition.toSql());
    }
    Set<PlanColumn> columns =
        Sets.union(new LinkedHashSet<>(groupKeys), PlanColumn.collectFrom(aggregate.call));
    IndexedMultiset multiset =
        materializeByGroup(program, delta.projectColumns(columns), aggregate.order);
    String groupRowsSql =
        aggregate.order.isEmpty()
            ? multiset.buildGroupRowsSql()
            : multiset.buildTopRowsSql(LimitClause.FIRST_ROW);
    return "(SELECT %s FROM %s)"
        .formatted(
            aggregate.call.toSql(),
            aggregate.duplicateSensitive
                ? IndexedMultiset.expandWeights(groupRowsSql)
                : groupRowsSql + " r");
  }

  private IndexedMultiset materializeByGroup(
      RefreshProgram program, Delta delta, List<SortKey> order) {
    IndexedMultiset multiset =
        IndexedMultiset.createGrouped(
            program, delta.columns(), LookupKey.of(groupKeys), order, DuplicateStrategy.WEIGHTED);
    multiset.applyDelta(program.materializeConsolidated(delta));
    return multiset;
  }
}
