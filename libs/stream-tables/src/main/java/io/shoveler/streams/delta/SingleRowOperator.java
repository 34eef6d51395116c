package io.shoveler.streams.delta;

import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Produces the single row without columns that a SELECT without FROM reads. */
public record SingleRowOperator() implements RelationalOperator {
  @Override
  public Set<PlanColumn> getColumns() {
    return Set.of();
  }

  @Override
  public Optional<List<PlanColumn>> getUniqueKey() {
    return Optional.of(List.of());
  }

  @Override
  public Delta compileDelta(RefreshProgram program, List<PlanColumn> outputColumns) {
    return new Delta(
        outputColumns,
        "SELECT 1::int8 AS w WHERE " + RefreshProgram.LOADING_FLAG,
        Set.of(RefreshProgram.LOADING_FLAG),
        false);
  }
}
