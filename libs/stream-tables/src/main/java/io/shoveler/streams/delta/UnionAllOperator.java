package io.shoveler.streams.delta;

import io.shoveler.streams.sql.Expr;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The multiset sum of {@code inputs}, each of which must have all of {@code commonColumns}. */
public record UnionAllOperator(List<RelationalOperator> inputs, Set<PlanColumn> commonColumns)
    implements RelationalOperator {
  @Override
  public Set<PlanColumn> getColumns() {
    return commonColumns;
  }

  @Override
  public Optional<List<PlanColumn>> getUniqueKey() {
    return Optional.empty();
  }

  @Override
  public RelationalOperator applyFilter(Expr condition) {
    return new UnionAllOperator(
        inputs.stream().map(input -> input.applyFilter(condition)).toList(), commonColumns);
  }

  @Override
  public Delta compileDelta(RefreshProgram program, List<PlanColumn> outputColumns) {
    List<Delta> inputDeltas =
        inputs.stream().map(input -> input.compileDelta(program, outputColumns)).toList();
    return inputDeltas.stream().reduce(Delta::unionAll).orElseThrow();
  }
}
