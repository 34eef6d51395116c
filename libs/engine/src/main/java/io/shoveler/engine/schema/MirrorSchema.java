package io.shoveler.engine.schema;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.Iterables;
import io.shoveler.core.ColumnType;
import io.shoveler.core.ColumnValues;
import io.shoveler.core.RowId;
import io.shoveler.core.RowIdEncoder;
import io.shoveler.core.TableName;
import io.shoveler.core.change.SourceColumn;
import io.shoveler.core.change.SourceTable;
import io.shoveler.engine.target.TableLayout;
import io.shoveler.engine.target.TargetColumn;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The schema of a mirrored table. Stored as JSON.
 *
 * @param keyColumnIds the target column ids of the identity columns
 * @param deletedAtColumn the column that marks soft deletes
 * @param excludedColumns the source columns that are currently excluded, whose existing values are
 *     therefore unknown
 */
public record MirrorSchema(
    @JsonProperty("name") TableName name,
    @JsonProperty("lineage") long lineage,
    @JsonProperty("columns") List<MirrorColumn> columns,
    @JsonProperty("identity") RowIdentity identity,
    @JsonProperty("key") List<Integer> keyColumnIds,
    @JsonProperty("deletedAt") @Nullable TargetColumn deletedAtColumn,
    @JsonProperty("excluded") List<String> excludedColumns,
    @JsonProperty("partitionBy") List<String> partitionBy,
    @JsonProperty("nextColumnId") int nextColumnId) {

  /**
   * Returns a layout with the source's columns in the order of {@link #columns}, followed by {@link
   * #deletedAtColumn}.
   */
  public TableLayout toLayout() {
    List<TargetColumn> targetColumns =
        Stream.concat(
                columns.stream().map(MirrorColumn::targetColumn),
                Stream.ofNullable(deletedAtColumn))
            .toList();
    return new TableLayout(
        name, targetColumns, keyColumnIds.stream().map(this::indexOfColumn).toList(), partitionBy);
  }

  /** Returns the index of the column with {@code columnId}, or -1 if there is none. */
  public int indexOfColumn(int columnId) {
    return Iterables.indexOf(columns, column -> column.targetColumn().id() == columnId);
  }

  public List<MirrorColumn> getKeyColumns() {
    return keyColumnIds.stream().map(columnId -> columns.get(indexOfColumn(columnId))).toList();
  }

  /** Returns the row id for {@code rowValues}, or null if a key value is NULL. */
  public @Nullable RowId computeRowId(@Nullable Object[] rowValues) {
    List<MirrorColumn> keyColumns = getKeyColumns();
    Object[] keyValues = new Object[keyColumns.size()];
    for (int i = 0; i < keyValues.length; i++) {
      MirrorColumn column = keyColumns.get(i);
      Object value = rowValues[indexOfColumn(column.targetColumn().id())];
      if (value == null) {
        return null;
      }
      keyValues[i] =
          ColumnValues.convertValue(value, column.targetColumn().type(), column.sourceType());
    }
    return RowIdEncoder.of(keyColumns.stream().map(MirrorColumn::sourceType).toList(), keyValues);
  }

  /**
   * Returns the mirror column for a source {@code column}, matched by id if both have one,
   * otherwise by name.
   */
  Optional<MirrorColumn> findMatchingColumn(
      SourceTable sourceTable, SourceColumn column, TableSettings settings) {
    if (lineage != 0 && lineage == sourceTable.lineage()) {
      return columns.stream().filter(candidate -> candidate.sourceId() == column.id()).findFirst();
    }
    // Either name of a renamed column may appear while older events are still in transit.
    String oldName = settings.renamedColumns().get(column.name());
    return columns.stream()
        .filter(candidate -> candidate.sourceName().equals(column.name()))
        .findFirst()
        .or(() ->
            columns.stream()
                .filter(candidate -> sourceTable.indexOfColumn(candidate.sourceName()) < 0)
                .filter(candidate ->
                    candidate.sourceName().equals(oldName)
                        || column
                            .name()
                            .equals(settings.renamedColumns().get(candidate.sourceName())))
                .findFirst());
  }

  /** Returns whether {@code other} computes the same row ids as this schema. */
  public boolean hasSameRowIdsAs(MirrorSchema other) {
    return identity == other.identity
        && keyColumnIds.equals(other.keyColumnIds)
        && keyTypesPreserveRowIds(
            other.getKeyColumns().stream().map(MirrorColumn::sourceType).toList());
  }

  boolean keyTypesPreserveRowIds(List<ColumnType> keyTypes) {
    List<MirrorColumn> keyColumns = getKeyColumns();
    return IntStream.range(0, keyColumns.size())
        .allMatch(
            i -> RowIdEncoder.preservesRowIds(keyColumns.get(i).sourceType(), keyTypes.get(i)));
  }

  String describeIdentity() {
    return switch (identity) {
      case KEY ->
          getKeyColumns().stream()
              .map(c -> c.sourceName() + " " + c.sourceType())
              .collect(joining(", ", "(", ")"));
      case CONTENT -> "no key";
      case RECORD -> "the Kafka offset";
    };
  }
}
