package io.shoveler.streams.plan;

import com.google.common.collect.Sets;
import io.shoveler.streams.delta.EquiJoinCondition;
import io.shoveler.streams.delta.PlanColumn;
import io.shoveler.streams.delta.RelationalOperator;
import io.shoveler.streams.delta.SubqueryRows;
import io.shoveler.streams.delta.SubqueryRows.SubqueryAccess;
import io.shoveler.streams.delta.TypeResolver;
import io.shoveler.streams.delta.ValueType;
import io.shoveler.streams.sql.Expr;
import io.shoveler.streams.sql.FunctionCall;
import io.shoveler.streams.sql.ParsedQuery;
import io.shoveler.streams.sql.ParsedQuery.Clause;
import io.shoveler.streams.sql.UnsupportedQueryException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A planned subquery in an expression. Its uncorrelated part becomes an operator, and the remainder
 * is SQL that is evaluated over the matching {@link SubqueryRows}.
 *
 * @param conditions the predicates that correlate the operator's rows with the outer row
 * @param outputs the select list
 * @param trailingClauses the clauses after WHERE; if present, {@code outputs} has the entire select
 *     list as one expression
 * @param scalarAggregate whether it aggregates without GROUP BY, so that a missing group still
 *     produces a row
 */
record SubqueryPlan(
    TypeResolver typeResolver,
    RelationalOperator operator,
    List<Expr> conditions,
    List<Expr> outputs,
    Optional<Expr> trailingClauses,
    boolean scalarAggregate) {
  /**
   * Plans the subquery {@code text}. If {@code preserveOrder} is true, as for ARRAY, its ORDER BY
   * remains SQL, because an operator's output is unordered.
   */
  static SubqueryPlan planSubquery(
      QueryPlanner planner, Expr text, NameScope outerScope, boolean preserveOrder) {
    TypeResolver typeResolver = planner.getTypeResolver();
    ParsedQuery query = new ParsedQuery(text);
    boolean appliesOrderBy = preserveOrder && query.isSelect() && query.hasAnyClause(Clause.ORDER);
    if (!outerScope.isReferencedBy(text) && !appliesOrderBy) {
      QueryPlan plan = planner.planQuery(text, outerScope);
      if (preserveOrder && plan.sorted()) {
        throw RowOrderAnalyzer.createUnsupportedError();
      }
      List<Expr> outputs = plan.outputs().stream().map(PlanColumn::toExpr).toList();
      return new SubqueryPlan(
          typeResolver, plan.operator(), List.of(), outputs, Optional.empty(), false);
    }
    if (!query.isSelect()
        || outerScope.isReferencedBy(query.getClause(Clause.FROM))
        || outerScope.isReferencedBy(query.getClause(Clause.WITH))) {
      throw new UnsupportedQueryException(
          "a subquery that refers to the outer query from its FROM, its WITH or a set operation");
    }
    NameScope scope = planner.createScope(query, outerScope);
    ExpressionBinder binder = new ExpressionBinder(planner, scope);
    FromPlanner fromPlanner = new FromPlanner(planner, scope);
    RelationalOperator fromOperator = fromPlanner.planFromClause(query);
    if (preserveOrder && !appliesOrderBy && fromPlanner.isSorted()) {
      throw RowOrderAnalyzer.createUnsupportedError();
    }
    List<Expr> whereConditions = binder.bindConditions(query.getClause(Clause.WHERE));
    RelationalOperator filteredInput =
        ExpressionBinder.applyConditions(
            fromOperator, whereConditions.stream().filter(fromOperator::canEvaluate).toList());
    List<Expr> correlatedConditions =
        whereConditions.stream().filter(condition -> !fromOperator.canEvaluate(condition)).toList();

    Expr select = query.getClause(Clause.SELECT);
    Expr clausesAfterWhere = query.getClausesAfterWhere();
    boolean isSimple =
        clausesAfterWhere.isEmpty()
            && !query.isDistinct()
            && !FunctionCall.containsCall(select, FunctionCall::isWindow);
    if (isSimple && !AggregationPlanner.hasAggregation(planner, query)) {
      List<Expr> outputs =
          query.getSelectItems().stream().map(item -> binder.bindExpr(item.value())).toList();
      return new SubqueryPlan(
          typeResolver, filteredInput, correlatedConditions, outputs, Optional.empty(), false);
    }
    Predicate<FunctionCall> referencesOuter =
        c -> planner.isAggregate(c) && outerScope.isReferencedBy(c.text());
    Predicate<FunctionCall> isOuterAggregate =
        referencesOuter.and(c -> !referencesLocalColumn(c, scope, outerScope));
    if (FunctionCall.containsCall(select, isOuterAggregate)
        || FunctionCall.containsCall(clausesAfterWhere, isOuterAggregate)) {
      throw new UnsupportedQueryException("an aggregate of the outer query inside a subquery");
    }
    Optional<SubqueryPlan> decorrelated =
        isSimple && !FunctionCall.containsCall(select, referencesOuter)
            ? decorrelateAggregate(binder, query, filteredInput, correlatedConditions)
            : Optional.empty();
    return decorrelated.orElseGet(() ->
        new SubqueryPlan(
            typeResolver,
            filteredInput,
            correlatedConditions,
            List.of(binder.bindExpr(select)),
            Optional.of(binder.bindExpr(clausesAfterWhere)),
            false));
  }

  private static boolean referencesLocalColumn(
      FunctionCall call, NameScope scope, NameScope outerScope) {
    return call.text()
        .streamAllTerms()
        .anyMatch(t -> scope.resolveColumn(t).isPresent() && outerScope.resolveColumn(t).isEmpty());
  }

  /**
   * Decorrelates an aggregate whose correlated conditions are all equalities, by grouping on their
   * inner operands. Returns empty if that is not possible.
   */
  private static Optional<SubqueryPlan> decorrelateAggregate(
      ExpressionBinder binder,
      ParsedQuery query,
      RelationalOperator filteredInput,
      List<Expr> correlatedConditions) {
    TypeResolver typeResolver = binder.planner().getTypeResolver();
    AggregationPlanner aggregationPlanner = new AggregationPlanner(binder, List.of());
    Set<PlanColumn> outerColumns =
        Sets.difference(PlanColumn.collectFrom(correlatedConditions), filteredInput.getColumns());
    List<Expr> keyConditions = new ArrayList<>();
    for (Expr condition : correlatedConditions) {
      Optional<EquiJoinCondition> equality =
          EquiJoinCondition.of(condition, outerColumns, filteredInput.getColumns(), typeResolver);
      if (equality.isEmpty()) {
        return Optional.empty();
      }
      PlanColumn key = aggregationPlanner.addKey(equality.get().indexExpr());
      keyConditions.add(Expr.format("? = ?", equality.get().probeExpr(), key.toExpr()));
    }
    List<Expr> outputs =
        query.getSelectItems().stream()
            .map(item -> binder.bindExpr(aggregationPlanner.rewriteExpr(item.value())))
            .toList();
    return aggregationPlanner.isNullWhenEmpty()
        ? Optional.of(
            new SubqueryPlan(
                typeResolver,
                aggregationPlanner.planAggregation(filteredInput),
                keyConditions,
                outputs,
                Optional.empty(),
                true))
        : Optional.empty();
  }

  private boolean isSimpleSelect() {
    return trailingClauses.isEmpty() && !scalarAggregate;
  }

  /**
   * Returns the parenthesized subquery. Unless {@code keepDuplicates} is true, it may omit
   * duplicates.
   */
  Expr toSubqueryExpr(boolean keepDuplicates) {
    SubqueryAccess access =
        keepDuplicates || trailingClauses.isPresent()
            ? SubqueryAccess.MULTISET
            : SubqueryAccess.DISTINCT;
    SubqueryRows rows =
        new SubqueryRows(
            operator, conditions, scalarAggregate ? SubqueryAccess.NULL_PADDED : access);
    return Expr.format(
        "(SELECT ? FROM ? ?)",
        Expr.join(",", outputs),
        Expr.of(rows),
        trailingClauses.orElse(Expr.EMPTY));
  }

  /** Returns the subquery as the operand of EXISTS. */
  Expr toExistsOperand() {
    return isSimpleSelect() ? buildExistenceSubquery(operator, List.of()) : toSubqueryExpr(false);
  }

  /**
   * Rewrites {@code value IN (subquery)} as an index lookup. The result is NULL if no row matches
   * but a comparison is unknown because of a NULL on either side.
   */
  Expr toInExpr(Expr value, boolean nullIsFalse) {
    List<Expr> values =
        outputs.size() == 1 ? List.of(value) : value.getGroupContents(value.size() - 1).split(",");
    if (!isSimpleSelect()
        || !outputs.stream().allMatch(operator::canEvaluate)
        || !SubqueryRows.collectFrom(outputs).isEmpty()) {
      return Expr.format("? IN ?", value, toSubqueryExpr(false));
    }
    List<Expr> equalities = new ArrayList<>();
    for (int i = 0; i < values.size(); i++) {
      equalities.add(
          Expr.format(
              "(? = ?)", values.get(i).withParentheses(), outputs.get(i).withParentheses()));
    }
    Expr matches = Expr.format("EXISTS ?", buildExistenceSubquery(operator, equalities));
    if (nullIsFalse) {
      return matches;
    }
    PlanColumn hasNull = typeResolver.createColumn(ValueType.BOOLEAN);
    RelationalOperator withNullFlag =
        operator.withComputedColumns(
            Map.of(hasNull, Expr.format("num_nulls(?) > 0", Expr.join(",", outputs))));
    List<Expr> unknownConditions = new ArrayList<>();
    unknownConditions.add(
        Expr.format("? OR num_nulls(?) > 0", hasNull.toExpr(), Expr.join(",", values)));
    if (values.size() > 1) {
      unknownConditions.add(Expr.format("(?) IS NULL", Expr.join("AND", equalities)));
    }
    return Expr.format(
        "CASE WHEN ? THEN true WHEN EXISTS ? THEN NULL ELSE false END",
        matches,
        buildExistenceSubquery(withNullFlag, unknownConditions));
  }

  /**
   * Rewrites a comparison with a subquery that returns at most one row as an index lookup. The
   * result may be false where the comparison is NULL.
   */
  Expr toComparisonExpr(Expr value, String comparisonOperator) {
    if (!isSimpleSelect()
        || !conditions.isEmpty()
        || outputs.size() != 1
        || !operator.canEvaluate(outputs.getFirst())
        || !SubqueryRows.collectFrom(outputs).isEmpty()
        || !operator.getUniqueKey().equals(Optional.of(List.<PlanColumn>of()))) {
      return Expr.format("? " + comparisonOperator + " ?", value, toSubqueryExpr(true));
    }
    Expr condition = Expr.format("(?) " + comparisonOperator + " (?)", value, outputs.getFirst());
    SubqueryAccess access =
        comparisonOperator.equals("=") ? SubqueryAccess.DISTINCT : SubqueryAccess.INEQUALITY_BOUND;
    return Expr.format(
        "EXISTS (SELECT FROM ?)", Expr.of(new SubqueryRows(operator, List.of(condition), access)));
  }

  private Expr buildExistenceSubquery(RelationalOperator input, List<Expr> extraConditions) {
    List<Expr> allConditions =
        Stream.concat(conditions.stream(), extraConditions.stream()).toList();
    return Expr.format(
        "(SELECT FROM ?)",
        Expr.of(new SubqueryRows(input, allConditions, SubqueryAccess.DISTINCT)));
  }
}
