package io.shoveler.streams.plan;

import static java.util.Objects.requireNonNull;

import io.shoveler.streams.delta.LateralJoinOperator;
import io.shoveler.streams.delta.PartitionRecomputeOperator;
import io.shoveler.streams.delta.PlanColumn;
import io.shoveler.streams.delta.RelationalOperator;
import io.shoveler.streams.delta.ScanOperator;
import io.shoveler.streams.delta.ScanSource;
import io.shoveler.streams.delta.SingleRowOperator;
import io.shoveler.streams.delta.TypeResolver;
import io.shoveler.streams.sql.Expr;
import io.shoveler.streams.sql.FunctionCall;
import io.shoveler.streams.sql.LimitClause;
import io.shoveler.streams.sql.ParsedQuery;
import io.shoveler.streams.sql.ParsedQuery.Clause;
import io.shoveler.streams.sql.SortKey;
import io.shoveler.streams.sql.SqlWord;
import io.shoveler.streams.sql.UnsupportedQueryException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The entry point of the planner. Plans one query, delegating its clauses and subqueries to the
 * other classes of this package.
 */
public final class QueryPlanner {
  private static final Pattern TIE_BREAKING_CONSTRUCTS =
      Pattern.compile("OVER|LIMIT|OFFSET|FETCH|DISTINCT ON");

  private final TypeResolver typeResolver;
  private final Map<String, ScanSource> sources;
  private final Set<String> aggregateNames;
  private final Map<PlanColumn, List<PlanColumn>> tableKeys = new HashMap<>();

  /**
   * {@code sources} and {@code aggregateNames} are the tables and aggregate functions that the
   * query uses, by unqualified name.
   */
  public QueryPlanner(
      TypeResolver typeResolver, Map<String, ScanSource> sources, Set<String> aggregateNames) {
    this.typeResolver = typeResolver;
    this.sources = sources;
    this.aggregateNames = aggregateNames;
  }

  public QueryPlan planQuery(Expr query) {
    return planQuery(query, new NameScope(null));
  }

  /** Plans an uncorrelated query, which references no column of an enclosing query. */
  QueryPlan planQuery(Expr text, NameScope outerScope) {
    ParsedQuery query = new ParsedQuery(text);
    NameScope scope = createScope(query, outerScope.withoutColumns());
    if (query.isSelect()) {
      return new SelectPlanner(this, query, scope).planSelect();
    }
    Expr body = query.getBody();
    int operatorIndex = query.indexOfLastSetOperator();
    QueryPlan plan;
    if (operatorIndex >= 0) {
      boolean keepDuplicates = body.getTerm(operatorIndex + 1).isWord("ALL");
      QueryPlan left = planQuery(body.slice(0, operatorIndex), scope);
      QueryPlan right = planQuery(body.sliceFrom(operatorIndex + (keepDuplicates ? 2 : 1)), scope);
      plan =
          new SetOperationPlanner(typeResolver, left, right)
              .planSetOperation(body.getTerm(operatorIndex).toSql(), keepDuplicates);
    } else if (body.startsWith("VALUES")) {
      plan = planLateralQuery(new SingleRowOperator(), bindExpr(body, scope));
    } else {
      plan = planQuery(body.getGroupContents(0), scope);
    }
    return new QueryPlan(
        applyLimit(plan, query),
        plan.columnNames(),
        plan.outputs(),
        query.hasAnyClause(Clause.ORDER));
  }

  /**
   * Applies the ORDER BY and limit that follow a set operation, where Postgres deparses sort keys
   * as column ordinals.
   */
  private static RelationalOperator applyLimit(QueryPlan plan, ParsedQuery query) {
    Optional<LimitClause> limit = LimitClause.of(query);
    if (limit.isEmpty()) {
      return plan.operator();
    }
    List<SortKey> order = new ArrayList<>();
    for (Expr entry : query.getClause(Clause.ORDER).split(",")) {
      SortKey key = SortKey.parse(entry);
      if (!key.value().toSql().matches("\\d+")) {
        throw new UnsupportedQueryException("VALUES with ORDER BY and a limit");
      }
      PlanColumn column = plan.outputs().get(Integer.parseInt(key.value().toSql()) - 1);
      order.add(new SortKey(column.toExpr(), key.direction()));
    }
    return PartitionRecomputeOperator.createTopN(plan.operator(), List.of(), order, limit.get());
  }

  /** Creates a scope that contains the CTEs of {@code query}. */
  NameScope createScope(ParsedQuery query, NameScope outerScope) {
    NameScope scope = new NameScope(outerScope);
    for (Expr entry : query.getClause(Clause.WITH).split(",")) {
      NameScope cteScope = scope.withoutColumns();
      Expr aliases = entry.getTerm(1).isWord("AS") ? Expr.EMPTY : entry.getGroupContents(1);
      Expr text = entry.getGroupContents(entry.size() - 1);
      Supplier<QueryPlan> planFactory = () -> planQuery(text, cteScope).withColumnAliases(aliases);
      // The name occurs once in the definition and once for each reference.
      if (new ParsedQuery(text).hasAnyClause(Clause.GROUP)
          && query.countReferences(entry.getNameAt(0)) > 2) {
        scope.addCte(entry.getNameAt(0), memoizePlan(() -> planFactory.get().withSharedOperator()));
      } else {
        // Each reference is planned separately, unless all references must break ties identically.
        scope.addCte(
            entry.getNameAt(0),
            TIE_BREAKING_CONSTRUCTS.matcher(text.toSql()).find()
                ? memoizePlan(planFactory)
                : planFactory);
      }
    }
    return scope;
  }

  private Supplier<QueryPlan> memoizePlan(Supplier<QueryPlan> planFactory) {
    AtomicReference<QueryPlan> firstPlan = new AtomicReference<>();
    return () -> {
      QueryPlan cachedPlan = firstPlan.get();
      return cachedPlan == null
          ? firstPlan.updateAndGet(_ -> planFactory.get())
          : cachedPlan.withFreshColumns(typeResolver);
    };
  }

  QueryPlan planTableReference(SqlWord name, NameScope scope) {
    List<String> parts = name.getNameParts();
    if (parts.size() == 1) {
      return scope.resolveCte(parts.get(0)).orElseThrow();
    }
    ScanSource source = requireNonNull(sources.get(parts.get(1)));
    ScanOperator scan = ScanOperator.of(source, typeResolver);
    scan.getUniqueKey()
        .ifPresent(key -> scan.outputs().forEach(column -> tableKeys.put(column, key)));
    return new QueryPlan(scan, source.getColumnNames(), scan.outputs());
  }

  /** Plans the evaluation of the bound {@code query} for each row of {@code input}. */
  QueryPlan planLateralQuery(RelationalOperator input, Expr query) {
    List<PlanColumn> outputs =
        typeResolver.resolveResultTypes(query).stream().map(typeResolver::createColumn).toList();
    List<String> names =
        IntStream.rangeClosed(1, outputs.size()).mapToObj(ordinal -> "column" + ordinal).toList();
    return new QueryPlan(
        new LateralJoinOperator(input, query, outputs, Expr.parse("true"), false), names, outputs);
  }

  /** Replaces the column names in {@code expr} with plan columns, and plans its subqueries. */
  Expr bindExpr(Expr expr, NameScope scope) {
    return new ExpressionBinder(this, scope).bindExpr(expr);
  }

  /** Returns whether a name in {@code query} may refer to a table or a CTE. */
  boolean mayReadTables(Expr query, NameScope scope) {
    return query
        .streamAllTerms()
        .anyMatch(term ->
            term instanceof SqlWord word
                && !scope.resolveColumn(word).isPresent()
                && (word.getNameParts().size() == 1
                    ? scope.hasCte(word.getUnqualifiedName())
                    : sources.containsKey(word.getUnqualifiedName())));
  }

  boolean isAggregate(FunctionCall call) {
    return !call.isWindow()
        && (aggregateNames.contains(call.function().getUnqualifiedName())
            || call.text().startsWith("JSON_ARRAYAGG", "JSON_OBJECTAGG"));
  }

  /**
   * Returns whether {@code columns} contain the key of the table that {@code column} belongs to.
   */
  boolean functionallyDetermines(Collection<PlanColumn> columns, PlanColumn column) {
    List<PlanColumn> key = tableKeys.get(column);
    return key != null && columns.containsAll(key);
  }

  TypeResolver getTypeResolver() {
    return typeResolver;
  }
}
