package io.shoveler.streams.delta;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * One scan of a source. Each scan has its own output columns, so that a self-join has no name
 * conflicts.
 */
public record ScanOperator(ScanSource source, List<PlanColumn> outputs)
    implements RelationalOperator {
  public static ScanOperator of(ScanSource source, TypeResolver typeResolver) {
    return new ScanOperator(
        source,
        source.getColumns().stream().map(c -> typeResolver.createColumn(c.type())).toList());
  }

  @Override
  public Set<PlanColumn> getColumns() {
    return new LinkedHashSet<>(outputs);
  }

  @Override
  public Optional<List<PlanColumn>> getUniqueKey() {
    return Optional.of(source.getKeyIndexes().stream().map(outputs::get).toList())
        .filter(k -> !k.isEmpty());
  }

  @Override
  public Delta compileDelta(RefreshProgram program, List<PlanColumn> outputColumns) {
    outputColumns.forEach(column -> source.requireColumn(getSourceColumn(column)));
    Delta sourceDelta = program.getSourceDelta(source);
    String selectList =
        PlanColumn.formatEach(
            outputColumns, column -> getSourceColumn(column).toSql() + " AS " + column.toSql());
    return sourceDelta.deriveDelta(
        outputColumns, "SELECT " + selectList + "w FROM " + sourceDelta.toFromItem());
  }

  private PlanColumn getSourceColumn(PlanColumn output) {
    return source.getColumns().get(outputs.indexOf(output));
  }
}
