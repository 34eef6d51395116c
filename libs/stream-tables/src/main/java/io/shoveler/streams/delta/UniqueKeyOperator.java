package io.shoveler.streams.delta;

import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Passes its input through, and declares that the planner has proven {@code keyColumns} to be a
 * unique key.
 */
public record UniqueKeyOperator(RelationalOperator input, List<PlanColumn> keyColumns)
    implements RelationalOperator {
  @Override
  public Set<PlanColumn> getColumns() {
    return input.getColumns();
  }

  @Override
  public Optional<List<PlanColumn>> getUniqueKey() {
    return Optional.of(keyColumns);
  }

  @Override
  public boolean isFiltered() {
    return input.isFiltered();
  }

  @Override
  public Delta compileDelta(RefreshProgram program, List<PlanColumn> outputColumns) {
    return input.compileDelta(program, outputColumns);
  }
}
