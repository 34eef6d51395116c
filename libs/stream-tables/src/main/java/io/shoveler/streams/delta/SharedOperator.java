package io.shoveler.streams.delta;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A subplan that is computed once for all its consumers, because two instances of an operator that
 * breaks ties could return different rows. As for a {@link ScanSource}, a first compilation pass
 * determines the required columns.
 */
public final class SharedOperator implements RelationalOperator {
  private final RelationalOperator input;
  private final Set<PlanColumn> requiredColumns = new HashSet<>();

  public SharedOperator(RelationalOperator input) {
    this.input = input;
  }

  @Override
  public Set<PlanColumn> getColumns() {
    return input.getColumns();
  }

  @Override
  public Optional<List<PlanColumn>> getUniqueKey() {
    return input.getUniqueKey();
  }

  @Override
  public Delta compileDelta(RefreshProgram program, List<PlanColumn> outputColumns) {
    requiredColumns.addAll(outputColumns);
    Delta delta = program.compileOnce(input, intersectColumns(requiredColumns));
    return delta.columns().equals(outputColumns) ? delta : delta.projectColumns(outputColumns);
  }
}
