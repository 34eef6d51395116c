package io.shoveler.streams.delta;

import com.google.common.collect.Sets;
import io.shoveler.streams.sql.Expr;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Multiplies each row's weight by {@code multiplicity}, and omits the rows for which that is not
 * positive.
 */
public record ReplicateRowsOperator(RelationalOperator input, Expr multiplicity)
    implements RelationalOperator {
  @Override
  public Set<PlanColumn> getColumns() {
    return input.getColumns();
  }

  @Override
  public Optional<List<PlanColumn>> getUniqueKey() {
    return Optional.empty();
  }

  @Override
  public Delta compileDelta(RefreshProgram program, List<PlanColumn> outputColumns) {
    Delta inputDelta =
        input.compileDelta(
            program,
            input.intersectColumns(
                Sets.union(PlanColumn.collectFrom(multiplicity), Set.copyOf(outputColumns))));
    String multiplicitySql = "(" + multiplicity.toSql() + ")";
    return inputDelta.selectFrom(
        outputColumns,
        "w * " + multiplicitySql,
        inputDelta.toFromItem() + " WHERE " + multiplicitySql + " > 0");
  }
}
