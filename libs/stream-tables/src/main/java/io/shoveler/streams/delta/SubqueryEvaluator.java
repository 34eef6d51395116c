package io.shoveler.streams.delta;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.shoveler.streams.sql.Expr;
import io.shoveler.streams.sql.SqlWord;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Compiles expressions that contain subqueries. The outer rows and the rows of each subquery are
 * each stored as an {@link IndexedRelation}. When a subquery's rows change, the matching outer rows
 * are evaluated before the change to retract their old results, and again after it.
 */
final class SubqueryEvaluator {
  /**
   * Evaluates the expressions for outer {@code rows}, using {@code toSql} to render expressions
   * that contain subqueries.
   */
  interface ExpressionEvaluator {
    Delta evaluateRows(Delta rows, Function<Expr, String> toSql);
  }

  /**
   * The state and the lookup keys of one subquery.
   *
   * @param subqueryLookupKeys the keys that find the subquery's rows for an outer row
   * @param outerLookupKeys the keys that find the outer rows for a subquery row, derived from
   *     {@code directConditions}
   * @param directConditions the subquery's conditions that reference no other subquery's rows
   */
  private record SubqueryState(
      DeferredDelta deferredDelta,
      JoinKeys subqueryLookupKeys,
      JoinKeys outerLookupKeys,
      List<Expr> directConditions,
      Optional<InequalityBound> bound) {}

  private final RefreshProgram program;
  private final Delta outerDelta;
  private final IndexedMultiset outerState;
  private final Map<SubqueryRows, SubqueryState> statesBySubquery = new LinkedHashMap<>();

  /**
   * Compiles an operator that evaluates {@code exprs}, which may contain subqueries, for each row
   * of {@code input}.
   */
  static Delta compileExpressions(
      RefreshProgram program,
      RelationalOperator input,
      List<Expr> exprs,
      List<PlanColumn> outputColumns,
      ExpressionEvaluator evaluator) {
    Set<PlanColumn> requiredColumns = PlanColumn.collectFrom(exprs);
    List<SubqueryRows> subqueries = SubqueryRows.collectFrom(exprs);
    return subqueries.isEmpty()
        ? evaluator.evaluateRows(
            input.compileDelta(program, input.intersectColumns(requiredColumns)), Expr::toSql)
        : new SubqueryEvaluator(program, input, subqueries, requiredColumns)
            .compileDelta(outputColumns, evaluator);
  }

  private SubqueryEvaluator(
      RefreshProgram program,
      RelationalOperator input,
      List<SubqueryRows> subqueries,
      Set<PlanColumn> requiredColumns) {
    this.program = program;
    outerDelta = input.compileConsolidatedDelta(program, requiredColumns);
    for (SubqueryRows rows : subqueries) {
      Set<PlanColumn> subqueryColumns = rows.operator().getColumns();
      Set<PlanColumn> availableColumns = Sets.union(subqueryColumns, input.getColumns());
      List<Expr> directConditions =
          rows.conditions().stream()
              .filter(c ->
                  availableColumns.containsAll(PlanColumn.collectFrom(c))
                      && SubqueryRows.collectFrom(List.of(c)).isEmpty())
              .toList();
      JoinKeys subqueryLookupKeys =
          JoinKeys.of(
              rows.conditions(),
              Sets.difference(requiredColumns, subqueryColumns),
              subqueryColumns,
              program.getTypeResolver());
      JoinKeys outerLookupKeys =
          JoinKeys.of(
              directConditions, subqueryColumns, input.getColumns(), program.getTypeResolver());
      RelationalOperator operator = rows.operator();
      DeferredDelta deferredDelta =
          rows.access() == SubqueryRows.SubqueryAccess.DISTINCT
              ? IndexedMultiset.createDistinctDelta(
                  program,
                  operator.compileDelta(program, operator.intersectColumns(requiredColumns)),
                  subqueryLookupKeys.indexKey())
              : DeferredDelta.of(
                  program, operator, requiredColumns, List.of(subqueryLookupKeys.indexKey()));
      statesBySubquery.put(
          rows,
          new SubqueryState(
              deferredDelta,
              subqueryLookupKeys,
              outerLookupKeys,
              directConditions,
              InequalityBound.of(rows, program.getTypeResolver())
                  .filter(_ -> !directConditions.isEmpty())));
    }
    List<LookupKey> keys =
        statesBySubquery.values().stream().map(state -> state.outerLookupKeys.indexKey()).toList();
    List<InequalityBound> bounds =
        statesBySubquery.values().stream()
            .flatMap(state -> state.bound.stream())
            .distinct()
            .toList();
    outerState = IndexedMultiset.of(program, input, outerDelta.columns(), keys, bounds);
  }

  private Delta compileDelta(List<PlanColumn> outputColumns, ExpressionEvaluator evaluator) {
    outerState.applyRemovals(outerDelta);
    RefreshProgram.DeltaBuffer affectedRows = program.createBuffer(outerState.getColumns());
    affectedRows.appendDelta(findAffectedOuterRows());
    Delta retractedRows =
        affectedRows
            .toDelta()
            .selectFrom(outerState.getColumns(), "-w", affectedRows.toDelta().toFromItem());

    RefreshProgram.DeltaBuffer result = program.createBuffer(outputColumns);
    result.appendDelta(
        evaluator.evaluateRows(
            retractedRows.unionAll(outerDelta.selectRemovals()), this::resolveSubqueries));
    statesBySubquery.values().forEach(state -> state.deferredDelta.applyAction().run());
    result.appendDelta(
        evaluator.evaluateRows(
            affectedRows.toDelta().unionAll(outerDelta.selectAdditions()),
            this::resolveSubqueries));
    outerState.applyAdditions(outerDelta);
    return result.toDelta();
  }

  private Delta findAffectedOuterRows() {
    List<Delta> matches = new ArrayList<>();
    statesBySubquery.forEach((rows, state) -> {
      Delta delta = state.deferredDelta.delta();
      // Delta rows that are equal in the columns of the conditions match the same outer rows.
      List<PlanColumn> conditionColumns =
          rows.operator().intersectColumns(PlanColumn.collectFrom(state.directConditions));
      String distinctDeltaSql =
          delta
              .selectFrom(conditionColumns, "1", delta.toFromItem())
              .consolidateWeights()
              .toFromItem();
      String fromClause =
          state
              .bound
              .map(t ->
                  t.buildChangedRangeSql(delta) + ", LATERAL " + outerState.buildRangeLookupSql(t))
              .orElse(
                  distinctDeltaSql
                      + ", LATERAL "
                      + outerState.buildLookupSql(state.outerLookupKeys, state.directConditions));
      matches.add(
          delta.deriveDelta(outerState.getColumns(), "SELECT m.* FROM " + fromClause + " m"));
    });
    Delta allMatches = matches.stream().reduce(Delta::unionAll).orElseThrow();
    return allMatches.deriveDelta(
        outerState.getColumns(),
        "SELECT DISTINCT ON (place) "
            + PlanColumn.formatNames(outerState.getColumns())
            + "w FROM "
            + allMatches.toFromItem());
  }

  private String resolveSubqueries(Expr expr) {
    return expr.mapLeaves(
            term -> term instanceof SubqueryRows rows ? new SqlWord(buildFromItem(rows)) : term)
        .toSql();
  }

  private String buildFromItem(SubqueryRows rows) {
    SubqueryState state = requireNonNull(statesBySubquery.get(rows));
    List<Expr> conditions =
        rows.conditions().stream().map(c -> Expr.of(new SqlWord(resolveSubqueries(c)))).toList();
    String lookupSql =
        state.deferredDelta.state().buildLookupSql(state.subqueryLookupKeys, conditions);
    return switch (rows.access()) {
      case DISTINCT, INEQUALITY_BOUND -> lookupSql + " r";
      // A deterministic order makes a subquery with ties return the same result as before.
      case MULTISET ->
          IndexedMultiset.expandWeights("(SELECT * FROM " + lookupSql + " b ORDER BY h)");
      case NULL_PADDED -> "(SELECT) one LEFT JOIN " + lookupSql + " r ON true";
    };
  }
}
