package io.shoveler.streams.plan;

import static java.util.Objects.requireNonNull;

import io.shoveler.streams.delta.Conjuncts;
import io.shoveler.streams.delta.InnerJoinOperator;
import io.shoveler.streams.delta.ProjectOperator;
import io.shoveler.streams.delta.RelationalOperator;
import io.shoveler.streams.delta.SubqueryRows;
import io.shoveler.streams.sql.BracketGroup;
import io.shoveler.streams.sql.Expr;
import io.shoveler.streams.sql.FunctionCall;
import io.shoveler.streams.sql.SqlTerm;
import io.shoveler.streams.sql.SqlWord;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Resolves the names in expressions to plan columns, and plans their subqueries with {@link
 * SubqueryPlan}.
 */
record ExpressionBinder(QueryPlanner planner, NameScope scope) {
  /** Maps each comparison operator to its commutator. */
  private static final Map<String, String> COMMUTED_OPERATORS =
      Map.of("=", "=", "<", ">", "<=", ">=", ">", "<", ">=", "<=");

  Expr bindExpr(Expr expr) {
    return bindExpr(expr, false);
  }

  /** Binds the conjuncts of a WHERE, HAVING or ON clause, where NULL is equivalent to false. */
  List<Expr> bindConditions(Expr condition) {
    return Conjuncts.of(condition).stream().map(part -> bindExpr(part, true)).toList();
  }

  private Expr bindExpr(Expr expr, boolean nullIsFalse) {
    int lastIndex = expr.size() - 1;
    if (isRelationalSubquery(expr, lastIndex) && expr.getTerm(lastIndex - 1).isWord("IN")) {
      return planSubquery(expr, lastIndex)
          .toInExpr(bindExpr(expr.slice(0, lastIndex - 1)), nullIsFalse);
    }
    if (nullIsFalse
        && isRelationalSubquery(expr, lastIndex)
        && COMMUTED_OPERATORS.containsKey(expr.getTerm(lastIndex - 1).toSql())) {
      return planSubquery(expr, lastIndex)
          .toComparisonExpr(
              bindExpr(expr.slice(0, lastIndex - 1)), expr.getTerm(lastIndex - 1).toSql());
    }
    String commutedOperator = COMMUTED_OPERATORS.get(expr.getTerm(1).toSql());
    if (nullIsFalse
        && isRelationalSubquery(expr, 0)
        && commutedOperator != null
        && expr.indexOf("ANY", "ALL") < 0) {
      return planSubquery(expr, 0).toComparisonExpr(bindExpr(expr.sliceFrom(2)), commutedOperator);
    }
    List<SqlTerm> terms = new ArrayList<>();
    for (int i = 0; i <= lastIndex; i++) {
      terms.addAll(bindTerm(expr, i).terms());
    }
    return new Expr(terms);
  }

  private Expr bindTerm(Expr expr, int index) {
    SqlTerm term = expr.getTerm(index);
    SqlTerm previousTerm = expr.getTerm(index - 1);
    if (isRelationalSubquery(expr, index)) {
      SubqueryPlan subquery = planSubquery(expr, index);
      return previousTerm.isWord("EXISTS")
          ? subquery.toExistsOperand()
          : subquery.toSubqueryExpr(!previousTerm.isWord("ANY") && !previousTerm.isWord("ALL"));
    }
    if (term.isQuery()) {
      return Expr.of(term)
          .mapLeaves(leaf ->
              scope
                  .resolveColumn(leaf)
                  .<SqlTerm>map(value -> new BracketGroup(value, false))
                  .orElse(leaf));
    }

    boolean isNonColumnName =
        Stream.of("::", ".", "AS", "COLLATE").anyMatch(previousTerm::isWord)
            || (expr.getTerm(index + 1) instanceof BracketGroup next && !next.squareBrackets());
    Optional<Expr> column = isNonColumnName ? Optional.empty() : scope.resolveColumn(term);
    return column.orElseGet(() -> Expr.of(term).mapGroups(this::bindExpr));
  }

  /**
   * Returns whether the term at {@code index} is a subquery that needs its own plan. One that reads
   * no table, such as a subquery over {@code unnest(tags)}, is an ordinary expression.
   */
  private boolean isRelationalSubquery(Expr expr, int index) {
    if (!expr.getTerm(index).isQuery()) {
      return false;
    }
    Expr query = expr.getGroupContents(index);
    List<Expr> nestedExprs =
        query.streamAllTerms().flatMap(term -> term.getChildren().stream()).toList();
    Predicate<FunctionCall> mayBeOuterAggregate =
        call -> planner.isAggregate(call) && scope.isReferencedBy(call.text());
    // An unqualified name could be confused between the subquery's own columns and the plan's
    // columns.
    Predicate<SqlTerm> ambiguous =
        term ->
            term instanceof SqlWord word
                && word.getNameParts().size() == 1
                && (word.getUnqualifiedName().matches("c\\d+")
                    || scope.resolveColumn(word).isPresent());
    return planner.mayReadTables(query, scope)
        || query.streamAllTerms().anyMatch(ambiguous)
        || Stream.concat(Stream.of(query), nestedExprs.stream())
            .anyMatch(nestedExpr -> FunctionCall.containsCall(nestedExpr, mayBeOuterAggregate));
  }

  private SubqueryPlan planSubquery(Expr expr, int index) {
    return SubqueryPlan.planSubquery(
        planner, expr.getGroupContents(index), scope, expr.getTerm(index - 1).isWord("ARRAY"));
  }

  /** Filters {@code input} by {@code conditions}, applying those that contain subqueries last. */
  static RelationalOperator applyConditions(RelationalOperator input, List<Expr> conditions) {
    Map<Boolean, List<Expr>> conditionsBySubqueryAbsence =
        conditions.stream()
            .collect(
                Collectors.partitioningBy(c -> SubqueryRows.collectFrom(List.of(c)).isEmpty()));
    RelationalOperator filtered =
        input.applyFilter(requireNonNull(conditionsBySubqueryAbsence.get(true)));
    List<Expr> remainingConditions = new ArrayList<>();
    for (Expr condition : requireNonNull(conditionsBySubqueryAbsence.get(false))) {
      // Only a semi-join is pushed down. Other subqueries might fail on a row that the join
      // eliminates.
      Optional<RelationalOperator> pushedDown =
          filtered instanceof InnerJoinOperator join && isSemiJoin(condition)
              ? join.pushDownSemiJoin(condition)
              : Optional.empty();
      filtered = pushedDown.orElse(filtered);
      if (pushedDown.isEmpty()) {
        remainingConditions.add(condition);
      }
    }
    return remainingConditions.isEmpty()
        ? filtered
        : new ProjectOperator(filtered, Map.of(), remainingConditions);
  }

  private static boolean isSemiJoin(Expr condition) {
    return condition.startsWith("EXISTS")
        && SubqueryRows.collectFrom(List.of(condition)).stream()
            .allMatch(rows -> rows.access() == SubqueryRows.SubqueryAccess.DISTINCT);
  }
}
