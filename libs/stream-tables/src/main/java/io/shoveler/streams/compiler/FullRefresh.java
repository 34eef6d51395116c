package io.shoveler.streams.compiler;

import static java.util.stream.Collectors.joining;

import io.shoveler.core.Sql;
import io.shoveler.core.TableName;
import io.shoveler.streams.delta.Delta;
import io.shoveler.streams.delta.PlanColumn;
import io.shoveler.streams.delta.RefreshProgram;
import io.shoveler.streams.delta.ScanSource;
import java.util.List;
import java.util.Set;

/**
 * Refreshes a stream table by re-executing its query over private copies of the referenced input
 * columns.
 */
final class FullRefresh {
  private FullRefresh() {}

  /** Applies the delta of {@code source} to the placeholder table that the query's view reads. */
  static void applySourceDelta(RefreshProgram program, ScanSource source, TableName placeholder) {
    Delta delta = program.materializeConsolidated(program.getSourceDelta(source));
    List<String> columnNames =
        source.getRequiredColumns().stream()
            .map(column ->
                Sql.quoteIdentifier(
                    source.getColumnNames().get(source.getColumns().indexOf(column))))
            .toList();
    String values = delta.columns().stream().map(c -> "d." + c.toSql()).collect(joining(", "));
    program.addStatement(
        delta,
        """
        DELETE FROM %1$s WHERE ctid = ANY (ARRAY(SELECT place FROM (
          SELECT t.ctid AS place, d.w, row_number() OVER (PARTITION BY ROW(%3$s)::text) AS copy
          FROM %1$s t JOIN %2$s ON ROW(%4$s)::text = ROW(%3$s)::text) m WHERE copy <= -w))\
        """
            .formatted(
                placeholder.toSql(),
                delta.selectRemovals().toFromItem(),
                values,
                columnNames.stream().map(name -> "t." + name).collect(joining(", "))));
    program.addStatement(
        delta,
        "INSERT INTO %s%s SELECT %s FROM %s, generate_series(1, d.w)"
            .formatted(
                placeholder.toSql(),
                columnNames.isEmpty() ? "" : "(" + String.join(", ", columnNames) + ")",
                values,
                delta.toFromItem()));
  }

  /**
   * Returns the multiset difference between the view's current rows and the rows of {@code
   * resultTable}.
   */
  static Delta buildResultDelta(
      String viewName, ResultTable resultTable, List<PlanColumn> outputs) {
    StringBuilder selectList = new StringBuilder();
    for (int i = 0; i < outputs.size(); i++) {
      String name = "t." + Sql.quoteIdentifier(resultTable.columns().get(i).name());
      selectList.append(name).append(" AS ").append(outputs.get(i).toSql()).append(", ");
    }
    return new Delta(
        outputs,
        "SELECT %1$s1 AS w FROM %2$s t UNION ALL SELECT %1$s-1 FROM %3$s t"
            .formatted(selectList, viewName, resultTable.name().toSql()),
        Set.of("true"),
        false);
  }
}
