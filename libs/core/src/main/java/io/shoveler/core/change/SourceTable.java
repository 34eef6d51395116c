package io.shoveler.core.change;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.Iterables;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The schema of a source table at the time of a change.
 *
 * @param lineage changes when the table is dropped and recreated; column ids are unique within one
 *     lineage
 * @param keyColumns the names of the key columns, in key order
 * @param keyOverridden whether the key columns were configured instead of taken from the record key
 * @param staleReason the reason why previously sent rows may be incorrect until a re-snapshot is
 *     requested, or null
 */
public record SourceTable(
    @JsonProperty("origin") SourceTableId tableId,
    @JsonProperty("producer") RecordFormat recordFormat,
    @JsonProperty("lineage") long lineage,
    @JsonProperty("columns") List<SourceColumn> columns,
    @JsonProperty("key") List<String> keyColumns,
    @JsonProperty("keyIsChosen") @JsonInclude(JsonInclude.Include.NON_DEFAULT)
        boolean keyOverridden,
    @JsonProperty("stale") @Nullable String staleReason) {

  /** Returns the index of the column named {@code columnName}, or -1 if there is none. */
  public int indexOfColumn(String columnName) {
    return Iterables.indexOf(columns, column -> column.name().equals(columnName));
  }

  public SourceTable withKeyOverride(List<String> columnNames) {
    if (columnNames.equals(keyColumns)) {
      return this;
    }
    return new SourceTable(tableId, recordFormat, lineage, columns, columnNames, true, staleReason);
  }
}
