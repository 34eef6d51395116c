package io.shoveler.ducklake.write;

import io.shoveler.core.ShovelerException;
import io.shoveler.core.Sql;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.catalog.DataFile;
import io.shoveler.ducklake.catalog.LakeTable;
import io.shoveler.ducklake.types.ColumnSpec;
import io.shoveler.ducklake.types.LakeColumn;
import io.shoveler.ducklake.types.LakeTableSchema;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Validates that an existing lake table is compatible with a source table. */
final class TableAdoptionValidator {
  private TableAdoptionValidator() {}

  /**
   * Returns the schema for the adopted table. Rejects an incompatible table with an error that
   * lists the differences.
   */
  static LakeTableSchema resolveSchema(
      LakeContext lake,
      PostgresConnection database,
      LakeTable table,
      List<ColumnSpec> requestedColumns,
      List<String> partitionBy) {
    LakeTableSchema currentSchema = table.getCurrentSchema();
    boolean isEmpty =
        DataFile.listAtSnapshot(lake.catalog(), database, table, LakeTable.LATEST_SNAPSHOT)
                .isEmpty()
            && table.inlinedTables().stream()
                .noneMatch(inlinedTable -> inlinedTable.hasLiveRows(database));
    List<String> differences = new ArrayList<>();
    Set<LakeColumn> extraColumns = new LinkedHashSet<>(currentSchema.columns());
    List<ColumnSpec> columns = new ArrayList<>();
    for (ColumnSpec spec : requestedColumns) {
      LakeColumn column =
          currentSchema.indexOfColumn(spec.name()) < 0
              ? null
              : currentSchema.getColumn(spec.name());
      String columnName = Sql.quoteIdentifier(spec.name());
      String expectedType =
          LakeColumn.of(0, 0, "", spec.type(), null).getDuckDbType().replace("\"", "");
      if (column == null ? !isEmpty : !column.type().equals(spec.type())) {
        differences.add(
            column == null
                ? "it lacks column " + columnName + " " + expectedType
                : "column %s has type %s instead of %s"
                    .formatted(columnName, column.typeName(), expectedType));
      }
      extraColumns.remove(column);
      columns.add(
          new ColumnSpec(
              column == null ? spec.name() : column.name(), spec.type(), null, spec.name()));
    }
    extraColumns.forEach(
        column -> differences.add("it has the extra column " + Sql.quoteIdentifier(column.name())));
    if (differences.isEmpty()) {
      SchemaUpdate schemaUpdate =
          new SchemaUpdate(currentSchema, table.schemaHistory().getNextColumnId());
      LakeTableSchema newSchema =
          schemaUpdate.planSchema(
              table.name(), columns, partitionBy.isEmpty() ? null : partitionBy);
      if (isEmpty || schemaUpdate.isCompatibleWithExistingRows()) {
        return newSchema;
      }
      differences.add("it is not partitioned by " + String.join(", ", partitionBy));
    }
    throw new ShovelerException(
        "The lake already has a table %s, which is incompatible: %s. Alter or rename it, or choose another name with table.name.format."
            .formatted(table.name(), String.join("; ", differences)));
  }
}
