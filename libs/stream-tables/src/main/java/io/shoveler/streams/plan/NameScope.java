package io.shoveler.streams.plan;

import io.shoveler.streams.sql.Expr;
import io.shoveler.streams.sql.SqlTerm;
import io.shoveler.streams.sql.SqlWord;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Resolves the column and CTE names of one query. Postgres deparses every column with its table's
 * alias, and never reuses an alias of an enclosing query. Only a column merged by USING can be
 * unqualified.
 */
final class NameScope {
  private final @Nullable NameScope outerScope;
  private final Map<List<String>, Expr> columns = new HashMap<>();
  private final Map<String, Supplier<QueryPlan>> ctePlans = new HashMap<>();

  NameScope(@Nullable NameScope outerScope) {
    this.outerScope = outerScope;
  }

  /** Returns a scope with the same CTEs and no columns. */
  NameScope withoutColumns() {
    NameScope scope = new NameScope(outerScope == null ? null : outerScope.withoutColumns());
    scope.ctePlans.putAll(ctePlans);
    return scope;
  }

  void addColumn(List<String> name, Expr value) {
    columns.put(name, value);
  }

  void addCte(String name, Supplier<QueryPlan> plan) {
    ctePlans.put(name, plan);
  }

  Optional<Expr> resolveColumn(SqlTerm term) {
    Expr localColumn = term instanceof SqlWord word ? columns.get(word.getNameParts()) : null;
    return localColumn != null || outerScope == null
        ? Optional.ofNullable(localColumn)
        : outerScope.resolveColumn(term);
  }

  /**
   * Returns a plan for one reference to the CTE {@code name}. Each reference has its own columns.
   */
  Optional<QueryPlan> resolveCte(String name) {
    Supplier<QueryPlan> localPlan = ctePlans.get(name);
    if (localPlan != null) {
      return Optional.of(localPlan.get());
    }
    return outerScope == null ? Optional.empty() : outerScope.resolveCte(name);
  }

  boolean hasCte(String name) {
    return ctePlans.containsKey(name) || (outerScope != null && outerScope.hasCte(name));
  }

  boolean isReferencedBy(Expr expr) {
    return expr.streamAllTerms().anyMatch(term -> resolveColumn(term).isPresent());
  }
}
