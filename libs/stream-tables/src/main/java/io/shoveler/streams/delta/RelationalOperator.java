package io.shoveler.streams.delta;

import io.shoveler.streams.sql.Expr;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A node of a query plan. Columns that no consumer requires are never computed or stored. */
public interface RelationalOperator {
  Set<PlanColumn> getColumns();

  /** Returns columns that uniquely identify the output rows, if any are known. */
  Optional<List<PlanColumn>> getUniqueKey();

  /**
   * Adds the statements that compute this operator's delta to {@code program}. The delta has {@code
   * outputColumns}, in that order.
   */
  Delta compileDelta(RefreshProgram program, List<PlanColumn> outputColumns);

  /**
   * Compiles, consolidates and materializes the delta for those {@code requiredColumns} that this
   * operator has.
   */
  default Delta compileConsolidatedDelta(RefreshProgram program, Set<PlanColumn> requiredColumns) {
    return program.materializeConsolidated(
        compileDelta(program, intersectColumns(requiredColumns)));
  }

  default List<PlanColumn> intersectColumns(Set<PlanColumn> requiredColumns) {
    return getColumns().stream().filter(requiredColumns::contains).toList();
  }

  /**
   * Estimates whether few rows are equal in {@code projectedColumns}. It assumes so for a unique
   * key, or a composite one without its last column, as for the lines of an order.
   */
  default boolean hasFewDuplicates(Collection<PlanColumn> projectedColumns) {
    return getUniqueKey()
        .filter(key ->
            projectedColumns.containsAll(
                key.subList(0, key.size() > 1 ? key.size() - 1 : key.size())))
        .isPresent();
  }

  /** Estimates whether this operator outputs only a subset of its tables' rows. */
  default boolean isFiltered() {
    return false;
  }

  /**
   * Filters by {@code condition}, which must have no subqueries, and pushes it down as far as
   * possible.
   */
  default RelationalOperator applyFilter(Expr condition) {
    return new ProjectOperator(this, Map.of(), List.of(condition));
  }

  default RelationalOperator applyFilter(List<Expr> conditions) {
    RelationalOperator result = this;
    for (Expr condition : conditions) {
      result = result.applyFilter(condition);
    }
    return result;
  }

  default RelationalOperator withComputedColumns(Map<PlanColumn, Expr> computedColumns) {
    return computedColumns.isEmpty() ? this : new ProjectOperator(this, computedColumns, List.of());
  }

  /** Adds a NULL column for each of {@code allColumns} that this operator lacks. */
  default RelationalOperator padWithNulls(Collection<PlanColumn> allColumns) {
    Map<PlanColumn, Expr> nulls = new LinkedHashMap<>();
    allColumns.stream()
        .filter(column -> !getColumns().contains(column))
        .forEach(column -> nulls.put(column, Expr.parse("NULL")));
    return withComputedColumns(nulls);
  }

  /** Returns whether {@code expr} can be evaluated from this operator's columns alone. */
  default boolean canEvaluate(Expr expr) {
    return getColumns().containsAll(SubqueryRows.getOuterColumns(expr));
  }

  /** Returns the concatenated unique keys of {@code inputs}, or empty if any input has none. */
  static Optional<List<PlanColumn>> concatUniqueKeys(List<RelationalOperator> inputs) {
    List<Optional<List<PlanColumn>>> uniqueKeys =
        inputs.stream().map(RelationalOperator::getUniqueKey).toList();
    return uniqueKeys.contains(Optional.<List<PlanColumn>>empty())
        ? Optional.empty()
        : Optional.of(uniqueKeys.stream().flatMap(Optional::stream).flatMap(List::stream).toList());
  }

  static Set<PlanColumn> collectColumns(List<RelationalOperator> inputs) {
    Set<PlanColumn> columns = new LinkedHashSet<>();
    inputs.forEach(input -> columns.addAll(input.getColumns()));
    return columns;
  }
}
