package io.shoveler.engine.target;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.shoveler.core.TableName;
import java.util.List;
import java.util.Optional;

/**
 * The physical layout of a mirrored table in its target. The three {@link #ADDED_COLUMNS} follow
 * {@code columns}.
 *
 * @param keyIndexes the indexes in {@code columns} of the identity columns; empty if row ids are
 *     not derived from key columns, as in a keyless table
 * @param partitionBy the items of the table's {@code partition-by} setting, such as {@code day(at)}
 */
public record TableLayout(
    @JsonProperty("name") TableName name,
    @JsonProperty("columns") List<TargetColumn> columns,
    @JsonProperty("key") List<Integer> keyIndexes,
    @JsonProperty("partitionBy") List<String> partitionBy) {
  public static final String ROW_ID = "_row_id";
  public static final String POSITION = "_position";
  public static final String CHANGED_AT = "_changed_at";
  public static final List<String> ADDED_COLUMNS = List.of(ROW_ID, POSITION, CHANGED_AT);

  public Optional<TargetColumn> findColumn(int columnId) {
    return columns.stream().filter(column -> column.id() == columnId).findFirst();
  }
}
