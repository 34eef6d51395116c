package io.shoveler.streams.plan;

import static java.util.Objects.requireNonNull;

import io.shoveler.streams.delta.AggregateOperator;
import io.shoveler.streams.delta.PartitionRecomputeOperator;
import io.shoveler.streams.delta.PlanColumn;
import io.shoveler.streams.delta.RelationalOperator;
import io.shoveler.streams.sql.Expr;
import io.shoveler.streams.sql.LimitClause;
import io.shoveler.streams.sql.ParsedQuery;
import io.shoveler.streams.sql.ParsedQuery.Clause;
import io.shoveler.streams.sql.SortKey;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Plans the clauses of an uncorrelated SELECT in SQL's logical evaluation order. */
final class SelectPlanner {
  private final QueryPlanner planner;
  private final ParsedQuery query;
  private final NameScope scope;
  private final ExpressionBinder binder;

  SelectPlanner(QueryPlanner planner, ParsedQuery query, NameScope scope) {
    this.planner = planner;
    this.query = query;
    this.scope = scope;
    this.binder = new ExpressionBinder(planner, scope);
  }

  QueryPlan planSelect() {
    FromPlanner fromPlanner = new FromPlanner(planner, scope);
    RelationalOperator operator = fromPlanner.planFromClause(query);
    operator =
        ExpressionBinder.applyConditions(
            operator, binder.bindConditions(query.getClause(Clause.WHERE)));

    Optional<LimitClause> limit = LimitClause.of(query);
    List<ParsedQuery.SelectItem> items = query.getSelectItems();
    List<Expr> distinctOn = query.getDistinctOn();
    List<SortKey> order =
        limit.isEmpty() && distinctOn.isEmpty()
            ? List.of()
            : query.getClause(Clause.ORDER).split(",").stream().map(SortKey::parse).toList();
    WindowPlanner windowPlanner = new WindowPlanner(binder, query.getClause(Clause.WINDOW));
    List<Expr> values =
        Stream.of(
                items.stream().map(ParsedQuery.SelectItem::value),
                distinctOn.stream(),
                order.stream().map(SortKey::value))
            .flatMap(exprs -> exprs)
            .map(value -> windowPlanner.inlineNamedWindows(value.stripParentheses()))
            .toList();

    // Before binding, expressions with the same text are equal, so each is planned once.
    Map<Expr, Expr> rewrittenExprs = new LinkedHashMap<>();
    values.forEach(value -> rewrittenExprs.put(value, value));
    if (AggregationPlanner.hasAggregation(planner, query)) {
      AggregationPlanner aggregationPlanner =
          new AggregationPlanner(binder, query.getClause(Clause.GROUP).split(","));
      rewrittenExprs.replaceAll((value, _) -> aggregationPlanner.rewriteExpr(value));
      Expr having = aggregationPlanner.rewriteExpr(query.getClause(Clause.HAVING));
      operator =
          ExpressionBinder.applyConditions(
              aggregationPlanner.planAggregation(operator), binder.bindConditions(having));
    }
    rewrittenExprs.replaceAll((_, grouped) -> binder.bindExpr(windowPlanner.rewriteExpr(grouped)));
    ComputedColumns computedColumns = new ComputedColumns(planner.getTypeResolver());
    List<PlanColumn> columns =
        values.stream()
            .map(value ->
                computedColumns.getOrCreateColumn(requireNonNull(rewrittenExprs.get(value))))
            .toList();
    operator =
        windowPlanner.planWindows(operator).withComputedColumns(computedColumns.getDefinitions());

    List<PlanColumn> outputs = columns.subList(0, items.size());
    int firstSortKeyIndex = items.size() + distinctOn.size();
    List<SortKey> sortKeys =
        IntStream.range(0, order.size())
            .mapToObj(i ->
                new SortKey(columns.get(firstSortKeyIndex + i).toExpr(), order.get(i).direction()))
            .toList();
    if (!distinctOn.isEmpty()) {
      List<PlanColumn> keys =
          columns.subList(items.size(), firstSortKeyIndex).stream().distinct().toList();
      operator =
          PartitionRecomputeOperator.createTopN(operator, keys, sortKeys, LimitClause.FIRST_ROW);
    } else if (query.isDistinct()) {
      operator = AggregateOperator.createDistinct(operator, outputs);
    }
    if (limit.isPresent()) {
      operator = PartitionRecomputeOperator.createTopN(operator, List.of(), sortKeys, limit.get());
    }
    List<String> names = items.stream().map(ParsedQuery.SelectItem::name).toList();
    return new QueryPlan(
        operator, names, outputs, query.hasAnyClause(Clause.ORDER) || fromPlanner.isSorted());
  }
}
