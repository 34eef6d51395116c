package io.shoveler.benchmarks;

import com.google.common.base.Ticker;
import io.shoveler.core.ColumnType;
import io.shoveler.core.Position;
import io.shoveler.core.RowId;
import io.shoveler.core.RowIdEncoder;
import io.shoveler.core.TableName;
import io.shoveler.core.change.ChangeEvent;
import io.shoveler.core.change.Operation;
import io.shoveler.core.change.RecordFormat;
import io.shoveler.core.change.SourceColumn;
import io.shoveler.core.change.SourceTable;
import io.shoveler.core.change.SourceTableId;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.engine.apply.ApplyWorker;
import io.shoveler.engine.apply.DecodedRecord;
import io.shoveler.engine.apply.EngineSettings;
import io.shoveler.engine.apply.RecordFailurePolicy;
import io.shoveler.engine.schema.TableSettings;
import io.shoveler.engine.state.KafkaPartition;
import io.shoveler.sink.PostgresSinkConnector;
import io.shoveler.sink.ShovelerSinkConnector;
import io.shoveler.sink.config.SinkConfig;
import io.shoveler.streams.StreamDefinition;
import io.shoveler.streams.StreamTableManager;
import io.shoveler.streams.compiler.RefreshMode;
import io.shoveler.streams.runtime.MirrorInputProvider;
import io.shoveler.streams.runtime.StreamTableObserver;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Passes changes directly to a sink's {@link ApplyWorker}, so that the caller controls each commit.
 */
final class ApplyWorkerDriver implements AutoCloseable {
  private static final KafkaPartition PARTITION = new KafkaPartition("feed", 0);
  private static final int MAX_BATCH_RECORDS = 50_000;

  final PostgresConnection database;
  final StreamTableManager streamTables;
  private final ApplyWorker applyWorker;
  private final List<DecodedRecord> pendingRecords = new ArrayList<>();
  private long offset;

  ApplyWorkerDriver(ShovelerSinkConnector connector, Map<String, String> settings) {
    SinkConfig config = new SinkConfig(connector.config(), settings);
    MirrorInputProvider inputs = connector.createStreamInputs(config);
    applyWorker =
        new ApplyWorker(
            EngineSettings.of("feed", config.getDatabaseSettings(), TableSettings.DEFAULTS),
            inputs.targetFactory().get(),
            new StreamTableObserver("feed", config.getDatabaseSettings(), inputs, List.of()),
            InstantSource.system(),
            Ticker.systemTicker());
    applyWorker.acquirePartitions(List.of(PARTITION));
    database = config.getDatabaseSettings().connect();
    streamTables = new StreamTableManager(database, inputs);
  }

  static ApplyWorkerDriver forPostgres(String url) {
    return new ApplyWorkerDriver(new PostgresSinkConnector(), Map.of("connection.url", url));
  }

  /** Returns the definition of a source table in schema {@code public}. */
  static SourceTable createSourceTable(
      String name, List<String> keyColumns, Map<String, ColumnType> types) {
    List<SourceColumn> columns = new ArrayList<>();
    types.forEach((column, type) ->
        columns.add(
            new SourceColumn(
                columns.size() + 1, column, type, keyColumns.contains(column), null, false)));
    return new SourceTable(
        new SourceTableId("feed", "feed", "public", name),
        RecordFormat.SHOVELER,
        1,
        columns,
        keyColumns,
        false,
        null);
  }

  /**
   * Buffers a change. Commits automatically only when {@link #MAX_BATCH_RECORDS} changes are
   * pending.
   */
  void addChange(SourceTable table, Operation operation, @Nullable Object... values) {
    List<Integer> keyIndexes = table.keyColumns().stream().map(table::indexOfColumn).toList();
    RowId rowId =
        RowIdEncoder.of(
            keyIndexes.stream().map(index -> table.columns().get(index).type()).toList(),
            keyIndexes.stream().map(index -> values[index]).toArray());
    boolean isDelete = operation == Operation.DELETE;
    Position position = new Position(1, ++offset, 0);
    ChangeEvent change =
        new ChangeEvent(
            table,
            operation,
            position,
            0,
            rowId,
            isDelete ? values : null,
            isDelete ? null : values,
            null,
            null);
    pendingRecords.add(new DecodedRecord(PARTITION, offset, List.of(change), null));
    if (pendingRecords.size() == MAX_BATCH_RECORDS) {
      commitAndGetMillis();
    }
  }

  /** Commits the pending changes, and returns the elapsed milliseconds. */
  double commitAndGetMillis() {
    long startNanos = System.nanoTime();
    applyWorker.applyRecords(pendingRecords, RecordFailurePolicy.FAIL_TASK);
    pendingRecords.clear();
    return Benchmark.getSecondsSince(startNanos) * 1000;
  }

  /** Creates and loads a stream table, which must be incremental. */
  void createStreamTable(String name, String query, Duration schedule) {
    TableName table = new TableName("public", name);
    streamTables.createOrAlter(
        new StreamDefinition(table, query, schedule, RefreshMode.DIFFERENTIAL));
    streamTables.refreshStream(table, false);
    requireActive(name);
  }

  void requireActive(String name) {
    Benchmark.requireEqual(
        "The status of " + name,
        "ACTIVE",
        queryStreamTableProperty(name, "concat_ws(': ', status, error)"));
  }

  /**
   * Evaluates {@code expression} on the row of stream table {@code name} in {@code
   * shoveler.stream_tables}.
   */
  String queryStreamTableProperty(String name, String expression) {
    String query = "SELECT " + expression + " FROM shoveler.stream_tables WHERE table_name = ?";
    return database.queryFirst(query, row -> row.getString(1), name).orElseThrow();
  }

  @Override
  public void close() {
    try (database) {
      applyWorker.close();
    }
  }
}
