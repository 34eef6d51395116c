package io.shoveler.streams.plan;

import io.shoveler.streams.delta.PlanColumn;
import io.shoveler.streams.delta.RelationalOperator;
import io.shoveler.streams.delta.SharedOperator;
import io.shoveler.streams.delta.TypeResolver;
import io.shoveler.streams.delta.UnionAllOperator;
import io.shoveler.streams.delta.UniqueKeyOperator;
import io.shoveler.streams.sql.Expr;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * A planned query: its root operator, and its output columns with their names.
 *
 * @param sorted whether Postgres would return its rows in the order of an ORDER BY clause
 */
public record QueryPlan(
    RelationalOperator operator,
    List<String> columnNames,
    List<PlanColumn> outputs,
    boolean sorted) {
  QueryPlan(RelationalOperator operator, List<String> columnNames, List<PlanColumn> outputs) {
    this(operator, columnNames, outputs, false);
  }

  QueryPlan withSharedOperator() {
    return new QueryPlan(new SharedOperator(operator), columnNames, outputs, sorted);
  }

  /**
   * Returns a plan for the same rows whose output columns are distinct from those of every other
   * plan.
   */
  QueryPlan withFreshColumns(TypeResolver typeResolver) {
    Map<PlanColumn, Expr> aliasDefinitions = new LinkedHashMap<>();
    Map<PlanColumn, PlanColumn> freshColumns = new HashMap<>();
    UnaryOperator<PlanColumn> toFreshColumn =
        column -> freshColumns.computeIfAbsent(column, c -> typeResolver.createColumn(c.type()));
    List<PlanColumn> freshOutputs = outputs.stream().map(toFreshColumn).toList();
    Optional<List<PlanColumn>> uniqueKey =
        operator.getUniqueKey().map(columns -> columns.stream().map(toFreshColumn).toList());
    operator
        .intersectColumns(freshColumns.keySet())
        .forEach(column -> aliasDefinitions.put(toFreshColumn.apply(column), column.toExpr()));
    // A union exposes only the given columns, which hides the original ones.
    RelationalOperator projection =
        new UnionAllOperator(
            List.of(operator.withComputedColumns(aliasDefinitions)), aliasDefinitions.keySet());
    return new QueryPlan(
        uniqueKey.isPresent() ? new UniqueKeyOperator(projection, uniqueKey.get()) : projection,
        columnNames,
        freshOutputs,
        sorted);
  }

  /** Renames the leading columns. {@code aliases} may be shorter than the list of columns. */
  QueryPlan withColumnAliases(Expr aliases) {
    List<String> newNames = new ArrayList<>(columnNames);
    List<Expr> aliasList = aliases.split(",");
    for (int i = 0; i < aliasList.size(); i++) {
      newNames.set(i, aliasList.get(i).getNameAt(0));
    }
    return new QueryPlan(operator, newNames, outputs, sorted);
  }

  Map<String, Expr> getColumnsByName() {
    Map<String, Expr> columns = new HashMap<>();
    for (int i = 0; i < columnNames.size(); i++) {
      columns.put(columnNames.get(i), outputs.get(i).toExpr());
    }
    return columns;
  }
}
