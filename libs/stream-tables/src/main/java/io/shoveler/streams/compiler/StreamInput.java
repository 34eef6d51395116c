package io.shoveler.streams.compiler;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.shoveler.core.ColumnType;
import java.util.List;

/**
 * One input of a stream table, with the names of the database objects that carry its deltas.
 *
 * @param ordinal distinguishes its queue and its parameter from those of the other inputs
 * @param capturedColumnIds the ids of the captured columns, in the queue's column order
 */
public record StreamInput(
    @JsonProperty("table") InputTable table,
    @JsonProperty("number") int ordinal,
    @JsonProperty("used") List<Integer> capturedColumnIds) {
  public String getParameterName() {
    return "input" + ordinal;
  }

  /** Returns the name of the composite type of one weighted row. */
  public String getDeltaTypeName(String buildSchema) {
    return buildSchema + ".change$" + ordinal;
  }

  /**
   * Returns the name of the table that queues its deltas until the next refresh, with one array for
   * each batch.
   */
  public String getQueueTableName(String buildSchema) {
    return buildSchema + ".queue$" + ordinal;
  }

  /**
   * Returns the name of the temporary table from which an initial load or a large refresh reads its
   * delta.
   */
  public String getStagingTableName() {
    return "pg_temp.input$" + ordinal;
  }

  public boolean isStreamTable() {
    return table.target().equals(InputTable.STREAM_TARGET);
  }

  /**
   * Returns whether {@code currentTable} still has the same key and the captured columns with the
   * same types.
   */
  public boolean isCompatibleWith(InputTable currentTable) {
    return currentTable.key().equals(table.key())
        && capturedColumnIds.stream()
            .allMatch(columnId ->
                currentTable.indexOfColumn(columnId) >= 0
                    && getColumnType(currentTable, columnId)
                        .equals(getColumnType(table, columnId)));
  }

  public ColumnType getColumnType(int columnId) {
    return getColumnType(table, columnId);
  }

  private static ColumnType getColumnType(InputTable inputTable, int columnId) {
    return inputTable.columns().get(inputTable.indexOfColumn(columnId)).type();
  }
}
