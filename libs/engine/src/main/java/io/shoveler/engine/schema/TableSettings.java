package io.shoveler.engine.schema;

import io.shoveler.core.ColumnType;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * One table's configuration overrides. Columns are identified by their source names.
 *
 * @param renamedColumns maps new names to old names, for producers that cannot report a rename
 * @param backfill the value of an added column in existing rows, for producers that cannot report
 *     it; the string {@code null} means NULL
 */
public record TableSettings(
    Map<String, ColumnType> columnTypes,
    Set<String> excludeColumns,
    Map<String, String> renamedColumns,
    Map<String, String> backfill,
    List<String> partitionBy,
    boolean softDelete,
    boolean history) {

  public static final TableSettings DEFAULTS =
      new TableSettings(Map.of(), Set.of(), Map.of(), Map.of(), List.of(), false, false);
}
