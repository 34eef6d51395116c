package io.shoveler.streams.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.shoveler.streams.delta.AggregateOperator;
import io.shoveler.streams.delta.PlanColumn;
import io.shoveler.streams.delta.RelationalOperator;
import io.shoveler.streams.delta.SubqueryRows;
import io.shoveler.streams.delta.TypeResolver;
import io.shoveler.streams.delta.UnionAllOperator;
import io.shoveler.streams.delta.ValueType;
import io.shoveler.streams.sql.BracketGroup;
import io.shoveler.streams.sql.Expr;
import io.shoveler.streams.sql.FunctionCall;
import io.shoveler.streams.sql.ParsedQuery;
import io.shoveler.streams.sql.ParsedQuery.Clause;
import io.shoveler.streams.sql.SortKey;
import io.shoveler.streams.sql.SqlTerm;
import io.shoveler.streams.sql.UnsupportedQueryException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Extracts the aggregate calls and GROUP BY expressions from a select list, and plans the
 * aggregation.
 */
final class AggregationPlanner {
  private static final Set<String> DUPLICATE_INSENSITIVE_AGGREGATES =
      Set.of("bool_and", "bool_or", "every", "bit_and", "bit_or", "any_value");

  private final ExpressionBinder binder;
  private final TypeResolver typeResolver;
  private final ComputedColumns inputColumns;
  private final Set<PlanColumn> groupKeys = new LinkedHashSet<>();
  private final Map<Expr, PlanColumn> keysByText = new LinkedHashMap<>();
  private final List<Expr> rewrittenExprs = new ArrayList<>();
  private final InvertibleAggregates invertibleAggregates;
  private final Map<PlanColumn, InvertibleAggregates> distinctAggregates = new LinkedHashMap<>();
  private final Map<AggregateOperator.RecomputedAggregate, PlanColumn> recomputedAggregates =
      new LinkedHashMap<>();

  static boolean hasAggregation(QueryPlanner planner, ParsedQuery query) {
    return query.hasAnyClause(Clause.GROUP, Clause.HAVING)
        || Stream.of(Clause.SELECT, Clause.WINDOW, Clause.ORDER)
            .anyMatch(
                clause -> FunctionCall.containsCall(query.getClause(clause), planner::isAggregate));
  }

  AggregationPlanner(ExpressionBinder binder, List<Expr> groupBy) {
    this.binder = binder;
    this.typeResolver = binder.planner().getTypeResolver();
    this.inputColumns = new ComputedColumns(typeResolver);
    this.invertibleAggregates = new InvertibleAggregates(typeResolver);
    for (Expr entry : groupBy) {
      if (entry.startsWith("GROUPING", "ROLLUP", "CUBE", "DISTINCT")
          || entry.stripParentheses().isEmpty()) {
        throw new UnsupportedQueryException("grouping sets");
      }
      Expr key = binder.bindExpr(entry);
      PlanColumn column = addKey(key);
      if (!PlanColumn.collectFrom(key).isEmpty()
          || !SubqueryRows.collectFrom(List.of(key)).isEmpty()) {
        keysByText.put(entry.stripParentheses(), column);
      }
    }
  }

  PlanColumn addKey(Expr boundExpr) {
    PlanColumn column = inputColumns.getOrCreateColumn(boundExpr);
    groupKeys.add(column);
    return column;
  }

  /** Rewrites the unbound expression {@code value} in terms of the aggregation's output columns. */
  Expr rewriteExpr(Expr value) {
    Expr result =
        replaceKeys(
            FunctionCall.replaceCalls(
                value,
                call ->
                    Optional.of(call)
                        .filter(binder.planner()::isAggregate)
                        .map(this::addAggregate)));
    rewrittenExprs.add(result);
    return result;
  }

  private Expr replaceKeys(Expr expr) {
    List<SqlTerm> terms = new ArrayList<>();
    int i = 0;
    while (i < expr.size()) {
      int index = i;
      Optional<Expr> key =
          keysByText.keySet().stream()
              .filter(text -> matchesAt(text, expr, index))
              .max(Comparator.comparingInt(Expr::size));
      if (key.isPresent()) {
        terms.add(requireNonNull(keysByText.get(key.get())));
        i += key.get().size();
      } else {
        terms.addAll(Expr.of(expr.getTerm(i++)).mapGroups(this::replaceKeys).terms());
      }
    }
    return new Expr(terms);
  }

  /**
   * Returns whether {@code text} occurs in {@code expr} at {@code index}, other than as part of a
   * type name or the prefix of a call.
   */
  private static boolean matchesAt(Expr text, Expr expr, int index) {
    int end = index + text.size();
    SqlTerm next = expr.getTerm(end);
    return end <= expr.size()
        && expr.slice(index, end).equals(text)
        && !expr.getTerm(index - 1).isWord("::")
        && !(next instanceof BracketGroup)
        && !next.toSql().matches("[a-z]+");
  }

  private Expr addAggregate(FunctionCall call) {
    String function = call.function().toSql();
    boolean distinct = call.arguments().startsWith("DISTINCT");
    Expr argument = call.arguments().sliceFrom(distinct ? 1 : 0);
    // An anonymous record cannot be the type of a column.
    boolean hasSingleArgument = argument.indexOf(",", "ORDER", "ROW") < 0;
    if (hasSingleArgument && function.matches("count|sum|avg|min|max")) {
      Expr value = argument.startsWith("*") ? Expr.parse("1") : binder.bindExpr(argument);
      if (!call.filter().isEmpty()) {
        value = Expr.format("CASE WHEN ? THEN ? END", binder.bindExpr(call.filter()), value);
      }
      if (function.matches("min|max")) {
        return addMinOrMax(function, inputColumns.getOrCreateColumn(value));
      } else if (function.equals("count") && !distinct) {
        return invertibleAggregates.buildCount(
            value.toSql().equals("1") ? value : inputColumns.getOrCreateColumn(value).toExpr());
      } else if (function.equals("count")
          || InvertibleAggregates.canSum(typeResolver.resolveType(value))) {
        PlanColumn input = inputColumns.getOrCreateColumn(value);
        return distinct
            ? distinctAggregates
                .computeIfAbsent(input, _ -> new InvertibleAggregates(typeResolver))
                .buildAggregate(function, input, value)
            : invertibleAggregates.buildAggregate(function, input, value);
      }
    }
    Expr boundExpr = binder.bindExpr(call.text());
    if (!SubqueryRows.collectFrom(List.of(boundExpr)).isEmpty()) {
      throw new UnsupportedQueryException("a subquery inside " + function + "()");
    }
    boolean duplicateSensitive = !distinct && !DUPLICATE_INSENSITIVE_AGGREGATES.contains(function);
    return addRecomputedAggregate(
        new AggregateOperator.RecomputedAggregate(
            boundExpr, List.of(), List.of(), duplicateSensitive));
  }

  private Expr addMinOrMax(String function, PlanColumn input) {
    return addRecomputedAggregate(
        new AggregateOperator.RecomputedAggregate(
            Expr.format(function + "(?)", input.toExpr()),
            List.of(Expr.format("num_nulls(?) = 0", input.toExpr())),
            List.of(new SortKey(input.toExpr(), function.equals("max") ? "DESC" : "")),
            false));
  }

  private Expr addRecomputedAggregate(AggregateOperator.RecomputedAggregate aggregate) {
    // The call is wrapped in its own subquery, so that it does not aggregate the type resolver's
    // query.
    Expr call = aggregate.call();
    Expr row =
        Expr.join(",", PlanColumn.collectFrom(call).stream().map(PlanColumn::toExpr).toList());
    Expr query = Expr.format("(SELECT ? FROM (SELECT ?) r)", call, row);
    return recomputedAggregates
        .computeIfAbsent(aggregate, _ -> typeResolver.createColumnFor(query))
        .toExpr();
  }

  /** Returns whether a missing group, read as a row of NULLs, is equivalent to an empty group. */
  boolean isNullWhenEmpty() {
    return recomputedAggregates.keySet().stream()
        .allMatch(aggregate -> !aggregate.order().isEmpty());
  }

  RelationalOperator planAggregation(RelationalOperator input) {
    addDependentKeys(input);
    Map<PlanColumn, Expr> sums = new LinkedHashMap<>(invertibleAggregates.getDefinitions());
    if (recomputedAggregates.isEmpty() && distinctAggregates.isEmpty()) {
      return new AggregatePushdown(
              typeResolver, inputColumns.getDefinitions(), List.copyOf(groupKeys), sums)
          .planAggregate(input);
    }
    RelationalOperator rows = input.withComputedColumns(inputColumns.getDefinitions());
    Map<PlanColumn, AggregateOperator.RecomputedAggregate> recomputedByColumn =
        new LinkedHashMap<>();
    recomputedAggregates.forEach((aggregate, column) -> recomputedByColumn.put(column, aggregate));
    return distinctAggregates.isEmpty()
        ? new AggregateOperator(rows, List.copyOf(groupKeys), sums, recomputedByColumn)
        : planDistinctAggregation(rows, recomputedByColumn);
  }

  /**
   * Adds the functionally dependent columns: SQL lets a query select any column of a table whose
   * primary key it groups by.
   */
  private void addDependentKeys(RelationalOperator input) {
    List<PlanColumn> referencedColumns =
        rewrittenExprs.stream()
            .flatMap(Expr::streamAllTerms)
            .flatMap(term -> binder.scope().resolveColumn(term).stream())
            .flatMap(value -> PlanColumn.collectFrom(value).stream())
            .filter(input.getColumns()::contains)
            .toList();
    for (PlanColumn column : referencedColumns) {
      if (!groupKeys.contains(column)
          && binder.planner().functionallyDetermines(groupKeys, column)) {
        if (column.type().exact()) {
          groupKeys.add(column);
        } else {
          // The type may have no equality operator, so the column cannot be a group key. Each group
          // has only one value for it.
          recomputedAggregates.put(
              new AggregateOperator.RecomputedAggregate(
                  column.toExpr(), List.of(), List.of(), false),
              column);
        }
      }
    }
  }

  /**
   * Plans a union with one branch for each DISTINCT argument, which has one row for each value in
   * each group. Every sum reads a column that is NULL in all other branches.
   */
  private RelationalOperator planDistinctAggregation(
      RelationalOperator rows,
      Map<PlanColumn, AggregateOperator.RecomputedAggregate> recomputedByColumn) {
    Map<PlanColumn, Expr> sums = new LinkedHashMap<>();
    PlanColumn isOriginal = typeResolver.createColumn(ValueType.BOOLEAN);
    List<RelationalOperator> branches = new ArrayList<>();
    branches.add(
        projectSumInputs(
            rows.withComputedColumns(Map.of(isOriginal, Expr.parse("true"))),
            invertibleAggregates,
            sums));
    distinctAggregates.forEach((argument, branchAggregates) -> {
      Set<PlanColumn> distinctColumns = Sets.union(groupKeys, Set.of(argument));
      branches.add(
          projectSumInputs(
              AggregateOperator.createDistinct(rows, distinctColumns), branchAggregates, sums));
    });
    recomputedByColumn.replaceAll((_, aggregate) -> {
      List<Expr> conditions = new ArrayList<>(aggregate.conditions());
      conditions.add(isOriginal.toExpr());
      return new AggregateOperator.RecomputedAggregate(
          aggregate.call(), conditions, aggregate.order(), aggregate.duplicateSensitive());
    });
    Set<PlanColumn> allColumns = RelationalOperator.collectColumns(branches);
    UnionAllOperator union =
        new UnionAllOperator(
            branches.stream().map(branch -> branch.padWithNulls(allColumns)).toList(), allColumns);
    return new AggregateOperator(union, List.copyOf(groupKeys), sums, recomputedByColumn);
  }

  private RelationalOperator projectSumInputs(
      RelationalOperator rows, InvertibleAggregates branchAggregates, Map<PlanColumn, Expr> sums) {
    Map<PlanColumn, Expr> computedColumns = new LinkedHashMap<>();
    branchAggregates
        .getDefinitions()
        .forEach((sumColumn, value) -> {
          PlanColumn input = typeResolver.createColumnFor(value);
          computedColumns.put(input, value);
          sums.put(sumColumn, input.toExpr());
        });
    return rows.withComputedColumns(computedColumns);
  }
}
