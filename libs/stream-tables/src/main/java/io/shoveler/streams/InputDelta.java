package io.shoveler.streams;

import io.shoveler.core.ColumnType;
import io.shoveler.core.ColumnValues;
import io.shoveler.core.db.ColumnArrays;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.StatementBatch;
import io.shoveler.streams.compiler.InputTable;
import io.shoveler.streams.compiler.StreamInput;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Buffers the delta of one input: weighted rows, projected to the captured columns. */
final class InputDelta {
  private static final int MAX_ROWS = 20_000;
  private static final long MAX_BYTES = 16 << 20;

  private record WeightedRow(@Nullable Object[] values, long weight) {}

  private final StreamInput input;
  private final List<WeightedRow> rows = new ArrayList<>();
  private long sizeBytes;

  InputDelta(StreamInput input) {
    this.input = input;
  }

  /**
   * Returns a consumer that appends rows in the column order of {@code table}, each with {@code
   * weight}.
   */
  Consumer<@Nullable Object[]> createRowAppender(InputTable table, int weight) {
    int[] columnIndexes =
        input.capturedColumnIds().stream().mapToInt(table::indexOfColumn).toArray();
    return row -> {
      @Nullable Object[] values = new Object[columnIndexes.length];
      for (int i = 0; i < columnIndexes.length; i++) {
        values[i] = row[columnIndexes[i]];
        sizeBytes += ColumnValues.estimateSizeBytes(values[i]);
      }
      rows.add(new WeightedRow(values, weight));
    };
  }

  boolean isEmpty() {
    return rows.isEmpty();
  }

  boolean isFull() {
    return rows.size() >= MAX_ROWS || sizeBytes >= MAX_BYTES;
  }

  /** Moves the buffered rows to the staging table that the initial load reads. */
  void flushToStagingTable(PostgresConnection database) {
    List<Object> parameters = new ArrayList<>();
    database.execute(
        "INSERT INTO " + input.getStagingTableName() + " SELECT " + drainToSelect("%s", parameters),
        parameters.toArray());
  }

  void flushToQueue(String buildSchema, StatementBatch batch) {
    List<Object> parameters = new ArrayList<>();
    batch.add(
        "INSERT INTO "
            + input.getQueueTableName(buildSchema)
            + " SELECT "
            + drainToArray(buildSchema, parameters),
        parameters.toArray());
  }

  /**
   * Returns a named argument of the refresh function, moves the buffered rows to {@code
   * parameters}, and clears the buffer.
   */
  String drainToArgument(String buildSchema, List<Object> parameters) {
    return input.getParameterName() + " => " + drainToArray(buildSchema, parameters);
  }

  private String drainToArray(String buildSchema, List<Object> parameters) {
    return "ARRAY(SELECT "
        + drainToSelect("ROW(%s)::" + input.getDeltaTypeName(buildSchema), parameters)
        + ")";
  }

  private String drainToSelect(String selectListFormat, List<Object> parameters) {
    StringBuilder values = new StringBuilder();
    StringBuilder arrays = new StringBuilder();
    StringBuilder names = new StringBuilder();
    for (int i = 0; i < input.capturedColumnIds().size(); i++) {
      int columnIndex = i;
      ColumnType type = input.getColumnType(input.capturedColumnIds().get(i));
      values.append(ColumnArrays.buildCastSql("v" + i, type)).append(", ");
      arrays.append(ColumnArrays.buildPlaceholderSql(type)).append(", ");
      names.append('v').append(i).append(", ");
      parameters.add(ColumnArrays.of(type, rows, row -> row.values[columnIndex]));
    }
    parameters.add(rows.stream().mapToLong(WeightedRow::weight).toArray());
    rows.clear();
    sizeBytes = 0;
    return selectListFormat.formatted(values + "w")
        + " FROM unnest("
        + arrays
        + "?::int8[]) u("
        + names
        + "w)";
  }
}
