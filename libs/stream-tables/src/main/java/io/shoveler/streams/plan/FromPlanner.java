package io.shoveler.streams.plan;

import static java.util.Objects.requireNonNull;

import io.shoveler.core.Sql;
import io.shoveler.streams.delta.InnerJoinOperator;
import io.shoveler.streams.delta.LateralJoinOperator;
import io.shoveler.streams.delta.LeftJoinOperator;
import io.shoveler.streams.delta.RelationalOperator;
import io.shoveler.streams.delta.SingleRowOperator;
import io.shoveler.streams.delta.SubqueryRows;
import io.shoveler.streams.delta.UnionAllOperator;
import io.shoveler.streams.sql.BracketGroup;
import io.shoveler.streams.sql.Expr;
import io.shoveler.streams.sql.ParsedQuery;
import io.shoveler.streams.sql.SqlWord;
import io.shoveler.streams.sql.UnsupportedQueryException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Plans a FROM clause, and adds the names that it defines to the scope. */
final class FromPlanner {
  /** A planned FROM item, with its columns keyed by the names that USING can reference. */
  private record FromItem(RelationalOperator operator, Map<String, Expr> columns) {}

  private final QueryPlanner planner;
  private final NameScope scope;
  private final List<QueryPlan> itemPlans = new ArrayList<>();

  FromPlanner(QueryPlanner planner, NameScope scope) {
    this.planner = planner;
    this.scope = scope;
  }

  RelationalOperator planFromClause(ParsedQuery query) {
    RelationalOperator operator = new SingleRowOperator();
    for (Expr item : query.getClause(ParsedQuery.Clause.FROM).split(",")) {
      operator =
          isLateral(item)
              ? planLateralItem(operator, item, Expr.parse("true"), false).operator
              : InnerJoinOperator.of(operator, planItem(item).operator);
    }
    if (isSorted() && RowOrderAnalyzer.dependsOnInputOrder(query)) {
      throw RowOrderAnalyzer.createUnsupportedError();
    }
    return operator;
  }

  /** Returns whether the planned clause is a single sorted subquery. A join preserves no order. */
  boolean isSorted() {
    return itemPlans.size() == 1 && itemPlans.getFirst().sorted();
  }

  /**
   * Returns whether {@code text} is a function, or a subquery that references preceding FROM items.
   */
  private boolean isLateral(Expr text) {
    Expr item = text.startsWith("LATERAL") ? text.sliceFrom(1) : text;
    return item.getTerm(0).isQuery()
        ? text.startsWith("LATERAL") && scope.isReferencedBy(item.getGroupContents(0))
        : item.startsWith("ROWS")
            || (item.getTerm(0) instanceof SqlWord && item.getTerm(1) instanceof BracketGroup);
  }

  private FromItem planItem(Expr text) {
    Expr item = text.startsWith("ONLY", "LATERAL") ? text.sliceFrom(1) : text;
    if (isLateral(text)) {
      return planLateralItem(new SingleRowOperator(), text, Expr.parse("true"), false);

    } else if (item.getTerm(0) instanceof SqlWord name) {
      return registerAlias(
          planner.planTableReference(name, scope), item.size() > 1 ? item.sliceFrom(1) : item);
    } else if (!item.getTerm(0).isQuery()) {
      if (item.size() > 1) {
        throw new UnsupportedQueryException("an alias for a join");
      }
      return planJoin(item.getGroupContents(0));
    }
    return registerAlias(planner.planQuery(item.getGroupContents(0), scope), item.sliceFrom(1));
  }

  /**
   * Adds the columns of {@code plan} to the scope. {@code alias} is a name, optionally followed by
   * a list of column aliases.
   */
  private FromItem registerAlias(QueryPlan plan, Expr alias) {
    itemPlans.add(plan);
    Map<String, Expr> columns =
        (alias.size() > 1 ? plan.withColumnAliases(alias.getGroupContents(1)) : plan)
            .getColumnsByName();
    columns.forEach((name, value) -> scope.addColumn(List.of(alias.getNameAt(0), name), value));
    return new FromItem(plan.operator(), columns);
  }

  /** Plans a FROM item that is evaluated for each row of {@code input}. */
  private FromItem planLateralItem(
      RelationalOperator input, Expr text, Expr condition, boolean leftOuter) {
    Expr item = text.startsWith("LATERAL") ? text.sliceFrom(1) : text;
    Expr rowSource;
    Expr columnNames;
    Expr alias;
    if (item.getTerm(0).isQuery()) {
      rowSource =
          SubqueryPlan.planSubquery(planner, item.getGroupContents(0), scope, false)
              .toSubqueryExpr(true);
      columnNames =
          Expr.join(
              ",",
              new ParsedQuery(item.getGroupContents(0))
                  .getSelectItems().stream()
                      .map(selectItem -> Expr.parse(Sql.quoteIdentifier(selectItem.name())))
                      .toList());
      alias = item.sliceFrom(1);
    } else {
      // Postgres deparses a function with its alias and the names of all its columns.
      alias = item.sliceFrom(item.size() - 2);
      rowSource = planner.bindExpr(item.slice(0, item.size() - 2), scope);
      columnNames = alias.getGroupContents(1);
    }
    if (!input.canEvaluate(rowSource)) {
      throw new UnsupportedQueryException("LATERAL across a nested join");
    }
    Expr query = Expr.format("SELECT * FROM ? f (?)", rowSource, columnNames);
    QueryPlan plan = planner.planLateralQuery(input, query).withColumnAliases(columnNames);
    FromItem aliasedItem = registerAlias(plan, alias);
    Expr joinCondition = planner.bindExpr(condition, scope);
    return new FromItem(
        new LateralJoinOperator(input, query, plan.outputs(), joinCondition, leftOuter),
        aliasedItem.columns);
  }

  /** Plans one join. Postgres deparses each join in its own parentheses. */
  private FromItem planJoin(Expr join) {
    int keywordIndex = join.indexOf("JOIN");
    String joinType =
        join.sliceFrom(keywordIndex - 1).startsWith("LEFT", "RIGHT", "FULL", "CROSS")
            ? join.getTerm(keywordIndex - 1).toSql()
            : "";
    int conditionIndex =
        join.indexOf("ON", "USING") < 0 ? join.size() : join.indexOf("ON", "USING");
    FromItem left = planItem(join.slice(0, joinType.isEmpty() ? keywordIndex : keywordIndex - 1));
    Expr rightText = join.slice(keywordIndex + 1, conditionIndex);
    Expr joinCondition =
        join.getTerm(conditionIndex).isWord("ON")
            ? join.sliceFrom(conditionIndex + 1)
            : Expr.parse("true");
    boolean hasUsing = join.getTerm(conditionIndex).isWord("USING");
    boolean isLateralJoin = isLateral(rightText) && !hasUsing && !joinType.matches("RIGHT|FULL");
    FromItem right =
        isLateralJoin
            ? planLateralItem(left.operator, rightText, joinCondition, joinType.equals("LEFT"))
            : planItem(rightText);
    Map<String, Expr> columns = new HashMap<>(left.columns);
    columns.putAll(right.columns);
    if (isLateralJoin) {
      return new FromItem(right.operator, columns);
    }

    List<Expr> conditions = new ArrayList<>();
    if (hasUsing) {
      for (Expr entry : join.getGroupContents(conditionIndex + 1).split(",")) {
        String name = entry.getNameAt(0);
        Expr first = requireNonNull((joinType.equals("RIGHT") ? right : left).columns.get(name));
        Expr second = requireNonNull((joinType.equals("RIGHT") ? left : right).columns.get(name));
        conditions.add(Expr.format("? = ?", first, second));
        Expr merged = Expr.format("COALESCE(?, ?)", first, second);
        columns.put(name, resolveUsingColumn(merged, joinType, first, second));
        scope.addColumn(List.of(name), merged);
      }
    } else if (!joinType.equals("CROSS")) {
      conditions.addAll(new ExpressionBinder(planner, scope).bindConditions(joinCondition));
    }
    return new FromItem(createJoin(joinType, left.operator, right.operator, conditions), columns);
  }

  /**
   * Resolves a USING column as Postgres does: to a side that is never NULL-padded, if that side has
   * the type of {@code merged}.
   */
  private Expr resolveUsingColumn(Expr merged, String joinType, Expr first, Expr second) {
    String type = planner.getTypeResolver().resolveType(merged).name();
    return Stream.of(first, second)
        .limit(joinType.isEmpty() ? 2 : joinType.equals("FULL") ? 0 : 1)
        .filter(side -> planner.getTypeResolver().resolveType(side).name().equals(type))
        .findFirst()
        .orElse(merged);
  }

  private static RelationalOperator createJoin(
      String joinType, RelationalOperator left, RelationalOperator right, List<Expr> conditions) {
    return switch (joinType) {
      case "LEFT" -> createLeftJoin(left, right, conditions);
      case "RIGHT" -> createLeftJoin(right, left, conditions);
      case "FULL" -> {
        RelationalOperator leftJoin = createLeftJoin(left, right, conditions);
        SubqueryRows leftMatches =
            new SubqueryRows(left, conditions, SubqueryRows.SubqueryAccess.DISTINCT);
        Expr hasNoMatch = Expr.format("NOT EXISTS (SELECT FROM ?)", Expr.of(leftMatches));
        RelationalOperator unmatchedRight =
            ExpressionBinder.applyConditions(right, List.of(hasNoMatch))
                .padWithNulls(left.getColumns());
        yield new UnionAllOperator(List.of(leftJoin, unmatchedRight), leftJoin.getColumns());
      }
      default -> ExpressionBinder.applyConditions(InnerJoinOperator.of(left, right), conditions);
    };
  }

  private static RelationalOperator createLeftJoin(
      RelationalOperator left, RelationalOperator right, List<Expr> conditions) {
    RelationalOperator filteredRight =
        ExpressionBinder.applyConditions(
            right, conditions.stream().filter(right::canEvaluate).toList());
    List<Expr> joinConditions =
        conditions.stream()
            .filter(c -> !right.canEvaluate(c))
            .map(FromPlanner::requireNoSubqueries)
            .toList();
    return new LeftJoinOperator(left, filteredRight, joinConditions);
  }

  private static Expr requireNoSubqueries(Expr condition) {
    if (!SubqueryRows.collectFrom(List.of(condition)).isEmpty()) {
      throw new UnsupportedQueryException("a subquery in the condition of an outer join");
    }
    return condition;
  }
}
