package io.shoveler.engine.schema;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.shoveler.core.ColumnType;
import io.shoveler.core.TableName;
import io.shoveler.core.TypeWidening;
import io.shoveler.engine.target.TableLayout;
import io.shoveler.engine.target.Target;
import io.shoveler.engine.target.TargetColumn;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The columns of a history table. They track the mirror's columns but preserve old values: a column
 * that is dropped, or changed to a type that may not hold its old values, is retired instead.
 * Stored as JSON.
 *
 * @param mirrorColumnIds for each column, the id of the mirror column that populates it; 0 if it is
 *     retired
 * @param active false while {@code history.tables} excludes the table
 */
public record HistorySchema(
    @JsonProperty("name") TableName name,
    @JsonProperty("columns") List<TargetColumn> columns,
    @JsonProperty("feeds") List<Integer> mirrorColumnIds,
    @JsonProperty("active") boolean active) {
  private static final List<TargetColumn> VALIDITY_COLUMNS =
      List.of(
          new TargetColumn(1, "_valid_from", ColumnType.TIMESTAMPTZ, false, null),
          new TargetColumn(2, "_valid_to", ColumnType.TIMESTAMPTZ, false, null),
          new TargetColumn(3, "_is_current", ColumnType.BOOLEAN, false, null));

  public static HistorySchema createEmpty(TableName name) {
    return new HistorySchema(name, List.of(), List.of(), false);
  }

  /** Returns a layout with the source's columns followed by the validity columns. */
  public TableLayout toLayout() {
    return new TableLayout(
        name,
        Stream.concat(columns.stream(), VALIDITY_COLUMNS.stream()).toList(),
        List.of(),
        List.of());
  }

  public HistorySchema asInactive() {
    return new HistorySchema(name, columns, mirrorColumnIds, false);
  }

  public HistorySchema evolveTo(MirrorSchema mirrorSchema, Target target) {
    ColumnNameAllocator nameAllocator =
        new ColumnNameAllocator(target, VALIDITY_COLUMNS.stream().map(TargetColumn::name).toList());
    Map<Integer, TargetColumn> unmatchedMirrorColumns = new LinkedHashMap<>();
    mirrorSchema
        .columns()
        .forEach(column ->
            unmatchedMirrorColumns.put(
                column.targetColumn().id(),
                column
                    .targetColumn()
                    .withName(nameAllocator.allocateName(column.targetColumn().name()))));
    List<TargetColumn> newColumns = new ArrayList<>();
    List<Integer> newMirrorColumnIds = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      TargetColumn oldColumn = columns.get(i);
      TargetColumn mirrorColumn = unmatchedMirrorColumns.get(mirrorColumnIds.get(i));
      if (mirrorColumn != null
          && TypeWidening.canRepresent(mirrorColumn.type(), oldColumn.type())) {
        newColumns.add(
            new TargetColumn(
                oldColumn.id(),
                mirrorColumn.name(),
                mirrorColumn.type(),
                false,
                oldColumn.backfill()));
        newMirrorColumnIds.add(mirrorColumn.id());
        unmatchedMirrorColumns.remove(mirrorColumn.id());
      } else {
        newColumns.add(oldColumn.withName(nameAllocator.allocateName(oldColumn.name())));
        newMirrorColumnIds.add(0);
      }
    }
    for (TargetColumn mirrorColumn : unmatchedMirrorColumns.values()) {
      newColumns.add(
          new TargetColumn(
              VALIDITY_COLUMNS.size() + newColumns.size() + 1,
              mirrorColumn.name(),
              mirrorColumn.type(),
              false,
              mirrorColumnIds.contains(mirrorColumn.id()) ? null : mirrorColumn.backfill()));
      newMirrorColumnIds.add(mirrorColumn.id());
    }
    return new HistorySchema(name, newColumns, newMirrorColumnIds, true);
  }
}
