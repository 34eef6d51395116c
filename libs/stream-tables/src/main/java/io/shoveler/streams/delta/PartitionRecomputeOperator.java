package io.shoveler.streams.delta;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Sets;
import io.shoveler.streams.sql.Expr;
import io.shoveler.streams.sql.LimitClause;
import io.shoveler.streams.sql.SortKey;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Recomputes each partition that the input delta affects, and emits the difference from its
 * previous output. Implements window functions and, with a limit, LIMIT and DISTINCT ON, which read
 * only the first rows of the partition from an index.
 *
 * @param windowCalls the window function calls, each partitioned by at least {@code partitionKeys}
 */
public record PartitionRecomputeOperator(
    RelationalOperator input,
    List<PlanColumn> partitionKeys,
    Map<PlanColumn, Expr> windowCalls,
    List<SortKey> order,
    Optional<LimitClause> limit)
    implements RelationalOperator {
  /**
   * Creates an operator that returns the rows of each partition that are within {@code limit} in
   * {@code order}.
   */
  public static RelationalOperator createTopN(
      RelationalOperator input,
      List<PlanColumn> partitionKeys,
      List<SortKey> order,
      LimitClause limit) {
    return new SharedOperator(
        new PartitionRecomputeOperator(input, partitionKeys, Map.of(), order, Optional.of(limit)));
  }

  public static RelationalOperator createWindow(
      RelationalOperator input, List<PlanColumn> partitionKeys, Map<PlanColumn, Expr> calls) {
    return new SharedOperator(
        new PartitionRecomputeOperator(input, partitionKeys, calls, List.of(), Optional.empty()));
  }

  @Override
  public Set<PlanColumn> getColumns() {
    return Sets.union(input.getColumns(), windowCalls.keySet()).immutableCopy();
  }

  @Override
  public Optional<List<PlanColumn>> getUniqueKey() {
    return input.getUniqueKey();
  }

  @Override
  public Delta compileDelta(RefreshProgram program, List<PlanColumn> outputColumns) {
    List<PlanColumn> storedColumns =
        Stream.concat(outputColumns.stream(), partitionKeys.stream()).distinct().toList();
    Set<PlanColumn> requiredColumns =
        PlanColumn.collectFrom(storedColumns.stream().map(this::getColumnExpr).toList());
    order.forEach(key -> requiredColumns.addAll(PlanColumn.collectFrom(key.value())));
    Delta inputDelta = input.compileConsolidatedDelta(program, requiredColumns);
    DuplicateStrategy duplicateStrategy =
        input.hasFewDuplicates(requiredColumns)
            ? DuplicateStrategy.SEPARATE_ROWS
            : DuplicateStrategy.WEIGHTED;
    IndexedMultiset inputState =
        IndexedMultiset.createGrouped(
            program, inputDelta.columns(), LookupKey.of(partitionKeys), order, duplicateStrategy);
    // The order of tied rows is not deterministic, so the previous output cannot be recomputed and
    // must be stored.
    IndexedMultiset outputState =
        IndexedMultiset.of(program, this, storedColumns, List.of(LookupKey.of(partitionKeys)));
    inputState.applyDelta(inputDelta);

    String partitionSql =
        order.isEmpty()
            ? inputState.buildGroupRowsSql()
            : inputState.buildTopRowsSql(limit.orElseThrow());
    String orderBy = order.stream().map(SortKey::toSql).collect(joining(", "));
    String recomputeSql =
        "SELECT %s1 AS w FROM %s %s %s"
            .formatted(
                PlanColumn.formatEach(
                    storedColumns,
                    c -> c.type().buildCastSql(getColumnExpr(c).toSql()) + " AS " + c.toSql()),
                IndexedMultiset.expandWeights(partitionSql),
                order.isEmpty() ? "" : "ORDER BY " + orderBy,
                limit.map(LimitClause::toSql).orElse(""));
    String sql =
        """
        SELECT p.* FROM (SELECT %1$s1 FROM %2$s GROUP BY %1$s()) g,
          LATERAL ((%3$s) UNION ALL SELECT %4$s-w FROM %5$s e) p\
        """
            .formatted(
                PlanColumn.formatNames(partitionKeys),
                inputDelta.toFromItem(),
                recomputeSql,
                PlanColumn.formatNames(storedColumns),
                outputState.buildGroupRowsSql());
    Delta result = program.materializeConsolidated(inputDelta.deriveDelta(storedColumns, sql));
    outputState.applyDelta(result);
    return storedColumns.equals(outputColumns) ? result : result.projectColumns(outputColumns);
  }

  private Expr getColumnExpr(PlanColumn column) {
    return windowCalls.getOrDefault(column, column.toExpr());
  }
}
