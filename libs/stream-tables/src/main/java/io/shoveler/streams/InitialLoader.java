package io.shoveler.streams;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.shoveler.core.ColumnType;
import io.shoveler.core.Sql;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.streams.compiler.InputTable;
import io.shoveler.streams.compiler.InvalidQueryException;
import io.shoveler.streams.compiler.ResultTable;
import io.shoveler.streams.compiler.StreamInput;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Performs the initial load of a new build, within the caller's REPEATABLE READ transaction.
 * Writers queue a delta in the transaction that makes the change, so the queued deltas visible in
 * the MVCC snapshot are exactly those that the input tables already contain. The load never blocks
 * a writer.
 */
record InitialLoader(
    PostgresConnection database, InputTableProvider inputProvider, StreamTable stream) {
  /** Describes {@code upstream} as an input of another stream table. */
  static InputTable toInputTable(StreamTable upstream) {
    List<ResultTable.ResultColumn> resultColumns =
        requireNonNull(upstream.compiledQuery()).columns();
    List<InputTable.InputColumn> columns = new ArrayList<>();
    for (ResultTable.ResultColumn resultColumn : resultColumns) {
      ColumnType type = ColumnType.ofBuiltIn(resultColumn.type().replaceAll("\\W", "_"), "");
      columns.add(new InputTable.InputColumn(columns.size(), resultColumn.name(), type, false));
    }
    return new InputTable(InputTable.STREAM_TARGET, upstream.getName(), true, columns, List.of());
  }

  void runInitialLoad() {
    database.execute("SELECT " + stream.requireBuildSchema() + ".stage()");
    for (StreamInput input : stream.getInputs()) {
      database.execute("DELETE FROM " + input.getQueueTableName(stream.requireBuildSchema()));
      InputTable table = input.isStreamTable() ? input.table() : resolveCurrentTable(input);
      if (table.local()) {
        stageLocalTable(input, table);
      } else {
        stageScannedTable(input, table);
      }
    }
    new ResultTable(stream.getName(), requireNonNull(stream.compiledQuery()).columns())
        .resetTable(database);
    database.execute("SELECT " + stream.requireBuildSchema() + ".apply_staged(true)");
    // This fails with a serialization error if an input was altered concurrently, since that also
    // updates this row.
    database.execute("UPDATE shoveler.streams SET loaded = true WHERE id = ?", stream.id());
  }

  private InputTable resolveCurrentTable(StreamInput input) {
    return inputProvider.findTables(database, Set.of(input.table().name().name())).stream()
        .filter(table -> table.isSameTable(input.table()) && input.isCompatibleWith(table))
        .findFirst()
        .orElseThrow(() ->
            new InvalidQueryException(
                "input table " + input.table().name() + " was altered or dropped", true));
  }

  private void stageLocalTable(StreamInput input, InputTable table) {
    String columns =
        input.capturedColumnIds().stream()
            .map(columnId ->
                Sql.quoteIdentifier(table.columns().get(table.indexOfColumn(columnId)).name())
                    + ", ")
            .collect(joining());
    database.executeVerbatim(
        "INSERT INTO %s SELECT %s1 FROM %s"
            .formatted(input.getStagingTableName(), columns, table.name().toSql()));
  }

  private void stageScannedTable(StreamInput input, InputTable table) {
    InputDelta delta = new InputDelta(input);

    inputProvider.scanTable(
        database,
        table,
        delta
            .createRowAppender(table, 1)
            .andThen(_ -> {
              if (delta.isFull()) {
                delta.flushToStagingTable(database);
              }
            }));
    delta.flushToStagingTable(database);
  }
}
