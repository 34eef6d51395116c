package io.shoveler.streams.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Ticker;
import io.shoveler.core.ColumnType;
import io.shoveler.core.Position;
import io.shoveler.core.RowId;
import io.shoveler.core.RowIdEncoder;
import io.shoveler.core.TableName;
import io.shoveler.core.change.ChangeEvent;
import io.shoveler.core.change.Operation;
import io.shoveler.core.change.RecordFormat;
import io.shoveler.core.change.SnapshotInfo;
import io.shoveler.core.change.SourceColumn;
import io.shoveler.core.change.SourceTable;
import io.shoveler.core.change.SourceTableId;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.LakeReader;
import io.shoveler.ducklake.settings.LakeSettings;
import io.shoveler.engine.apply.ApplyWorker;
import io.shoveler.engine.apply.DecodedRecord;
import io.shoveler.engine.apply.EngineSettings;
import io.shoveler.engine.apply.RecordFailurePolicy;
import io.shoveler.engine.schema.TableSettings;
import io.shoveler.engine.state.KafkaPartition;
import io.shoveler.engine.target.ducklake.LakeTarget;
import io.shoveler.engine.target.postgres.PostgresTarget;
import io.shoveler.stack.JdbcSession;
import io.shoveler.stack.LocalPostgres;
import io.shoveler.stack.oracle.DuckDbClient;
import io.shoveler.stack.oracle.ReferenceDuckDb;
import io.shoveler.stack.oracle.RequiresOracle;
import io.shoveler.streams.StreamDefinition;
import io.shoveler.streams.StreamTableManager;
import io.shoveler.streams.compiler.RefreshMode;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Tests that stream tables stay correct on both targets across replays, schema changes, restarts
 * and concurrent tasks.
 */
class StreamTableObserverTest {
  enum LifecycleTargetType {
    POSTGRES,
    LAKE
  }

  private static final String AGGREGATE_QUERY =
      "SELECT s.name, sum(o.amount) AS total FROM shops s LEFT JOIN public.orders o ON o.shop = s.id GROUP BY s.name";
  private static final SourceColumn ID = createSourceColumn(1, "id", ColumnType.INT64);
  private static final SourceColumn SHOP = createSourceColumn(2, "shop", ColumnType.INT64);
  private static final SourceColumn AMOUNT = createSourceColumn(3, "amount", ColumnType.INT32);
  private static final SourceTable SHOPS =
      createSourceTable("shops", ID, createSourceColumn(2, "name", ColumnType.TEXT));
  private static final SourceTable ORDERS = createSourceTable("orders", ID, SHOP, AMOUNT);

  private static LocalPostgres postgres;

  @TempDir Path dataDirectory;
  private final AtomicLong sequenceCounter = new AtomicLong();
  private final List<ApplyWorker> workers = new ArrayList<>();
  private DatabaseSettings settings;
  private PostgresConnection database;
  private MirrorInputProvider inputs;

  @BeforeAll
  static void startPostgres() {
    postgres = LocalPostgres.start(Map.of("fsync", "off"));
  }

  @AfterAll
  static void stopPostgres() {
    postgres.close();
  }

  @AfterEach
  void tearDown() {
    workers.forEach(ApplyWorker::close);
    database.close();
  }

  @ParameterizedTest
  @EnumSource
  void handlesTruncatesReplaysAndResnapshots(LifecycleTargetType targetType) {
    ApplyWorker worker = startWithAggregateTable(targetType);
    ChangeEvent outOfOrderUpdate = createChange(ORDERS, Operation.UPDATE, 1L, 1L, 77L);
    applyChanges(
        worker,
        createChange(ORDERS, Operation.UPDATE, 1L, 2L, 5L),
        createChange(SHOPS, Operation.UPDATE, 1L, "one"));
    applyChanges(worker, outOfOrderUpdate, outOfOrderUpdate);
    assertThat(readAggregates()).containsExactly("b 25", "one");

    // The new table snapshot contains order 2 unchanged and omits order 1.
    Position snapshotStart = nextPosition();
    ChangeEvent snapshotRow = createChange(ORDERS, Operation.READ, 2L, 2L, 20L);
    SnapshotInfo completeSnapshot =
        new SnapshotInfo(snapshotStart, Map.of(0, snapshotRow.position()));
    applyChanges(
        worker,
        new ChangeEvent(
            ORDERS,
            Operation.READ,
            snapshotRow.position(),
            0,
            snapshotRow.rowId(),
            null,
            snapshotRow.after(),
            null,
            completeSnapshot));
    worker.runMaintenance();
    assertThat(readAggregates()).containsExactly("b 20", "one");

    ChangeEvent truncate =
        new ChangeEvent(
            ORDERS, Operation.TRUNCATE, nextPosition(), 0, null, null, null, null, null);
    applyChanges(worker, createChange(ORDERS, Operation.INSERT, 3L, 1L, 3L));
    applyChanges(worker, truncate, createChange(SHOPS, Operation.DELETE, 2L, "b"));
    assertThat(readAggregates()).containsExactly("one 3");
    assertThat(countFullLoads()).isEqualTo(1);
  }

  @ParameterizedTest
  @EnumSource
  void handlesSchemaChanges(LifecycleTargetType targetType) {
    ApplyWorker worker = startWithAggregateTable(targetType);
    SourceColumn note = createSourceColumn(4, "note", ColumnType.TEXT);
    applyChanges(
        worker,
        createChange(
            createSourceTable("orders", ID, SHOP, AMOUNT, note),
            Operation.INSERT,
            3L,
            1L,
            1L,
            "x"));
    SourceColumn renamedColumn = createSourceColumn(3, "price", ColumnType.INT32);
    applyChanges(
        worker,
        createChange(
            createSourceTable("orders", ID, SHOP, renamedColumn), Operation.UPDATE, 2L, 2L, 21L));
    assertThat(readAggregates()).containsExactly("a 11", "b 21");
    assertThat(countFullLoads()).isEqualTo(1);

    SourceColumn widenedColumn = createSourceColumn(3, "price", ColumnType.INT64);
    applyChanges(
        worker,
        createChange(
            createSourceTable("orders", ID, SHOP, widenedColumn),
            Operation.UPDATE,
            2L,
            2L,
            5_000_000_000L));
    awaitAggregates("a 11", "b 5000000000");

    applyChanges(
        worker, createChange(createSourceTable("orders", ID, SHOP), Operation.INSERT, 4L, 1L));
    await()
        .untilAsserted(() ->
            assertThat(readStatuses()).containsExactly("SUSPENDED column o.amount does not exist"));
    applyChanges(
        worker,
        createChange(
            createSourceTable(
                "orders", ID, SHOP, createSourceColumn(5, "amount", ColumnType.INT32)),
            Operation.INSERT,
            5L,
            1L,
            9L));
    awaitAggregates("a 9", "b");
  }

  @ParameterizedTest
  @EnumSource
  void handlesRestartsAndSettingChanges(LifecycleTargetType targetType) {
    ApplyWorker firstWorker = startWithAggregateTable(targetType);
    firstWorker.close();
    workers.clear();
    ApplyWorker secondWorker = startWorker(createAggregateDefinition(Duration.ofMillis(50)));
    applyChanges(secondWorker, createChange(ORDERS, Operation.DELETE, 1L, 1L, 10L));
    awaitAggregates("a", "b 20");
    assertThat(countFullLoads()).isEqualTo(1);

    secondWorker.close();
    workers.clear();
    startWorker();
    await().untilAsserted(() -> assertThat(readStatuses()).isEmpty());
    assertThat(database.hasRows("SELECT WHERE to_regclass('totals') IS NOT NULL")).isFalse();
  }

  @ParameterizedTest
  @EnumSource
  void loadsDuringConcurrentWrites(LifecycleTargetType targetType) throws Exception {
    openTarget(targetType);
    applyChanges(
        startWorker(),
        createChange(SHOPS, Operation.INSERT, 0L, "shop"),
        createChange(ORDERS, Operation.INSERT, 0L, 0L, 0L));
    AtomicBoolean stopRequested = new AtomicBoolean();
    AtomicLong orderCount = new AtomicLong();
    AtomicLong renameCount = new AtomicLong();
    ExecutorService executor = Executors.newCachedThreadPool();
    List<Future<?>> tasks = new ArrayList<>();
    for (int task = 1; task <= 3; task++) {
      ApplyWorker worker = startWorker();
      KafkaPartition partition = new KafkaPartition(task == 3 ? "shops" : "orders", task);
      worker.acquirePartitions(List.of(partition));
      Supplier<ChangeEvent> changeSupplier =
          task == 3
              ? () ->
                  createChange(SHOPS, Operation.UPDATE, 0L, "shop" + renameCount.incrementAndGet())
              : () -> createChange(ORDERS, Operation.INSERT, orderCount.incrementAndGet(), 0L, 1L);
      tasks.add(
          executor.submit(() -> {
            while (!stopRequested.get()) {
              worker.applyRecords(
                  List.of(createRecord(partition, changeSupplier.get())),
                  RecordFailurePolicy.FAIL_TASK);
            }
          }));
    }
    await().until(() -> orderCount.get() > 20);
    StreamTableManager streams = new StreamTableManager(database, inputs);
    streams.createOrAlter(createAggregateDefinition(Duration.ZERO));
    streams.refreshStream(new TableName("public", "totals"), false);
    long expectedOrderCount = orderCount.get() + 100;
    await().atMost(Duration.ofMinutes(1)).until(() -> orderCount.get() > expectedOrderCount);
    stopRequested.set(true);
    for (Future<?> task : tasks) {
      task.get();
    }
    executor.shutdown();
    assertThat(readAggregates()).containsExactly("shop" + renameCount + " " + orderCount);
  }

  @Test
  void joinsLakeAndPostgresMirrors() {
    openTarget(LifecycleTargetType.POSTGRES);
    ApplyWorker postgresWorker = startWorker();
    applyChanges(postgresWorker, createChange(SHOPS, Operation.INSERT, 1L, "a"));
    inputs = createLakeInputs();
    KafkaPartition partition = new KafkaPartition("lake", 0);
    ApplyWorker lakeWorker = startWorker("lake", createAggregateDefinition(Duration.ZERO));
    lakeWorker.acquirePartitions(List.of(partition));
    lakeWorker.applyRecords(
        List.of(createRecord(partition, createChange(ORDERS, Operation.INSERT, 1L, 1L, 10L))),
        RecordFailurePolicy.FAIL_TASK);
    awaitAggregates("a 10");
    applyChanges(postgresWorker, createChange(SHOPS, Operation.UPDATE, 1L, "one"));
    assertThat(readAggregates()).containsExactly("one 10");
  }

  @Test
  void publishesInSinkSnapshotAndSuspendsOnInvalidValue() {
    openTarget(LifecycleTargetType.LAKE);
    String query =
        "SELECT shop, CASE WHEN count(*) < 4 THEN count(*)::numeric ELSE 'NaN' END::numeric(9) AS n FROM orders GROUP BY 1";
    ApplyWorker worker =
        startWorker(
            new StreamDefinition(
                new TableName("public", "totals"), query, Duration.ZERO, RefreshMode.AUTO, true));
    applyChanges(worker, createChange(ORDERS, Operation.INSERT, 1L, 1L, 10L));
    await().atMost(Duration.ofMinutes(1)).until(() -> readStatuses().equals(List.of("ACTIVE")));
    long snapshotCount = queryStrings("SELECT snapshot_id FROM ducklake_snapshot").size();
    applyChanges(
        worker,
        createChange(ORDERS, Operation.INSERT, 2L, 1L, 10L),
        createChange(ORDERS, Operation.INSERT, 3L, 2L, 10L));
    assertThat(queryStrings("SELECT snapshot_id FROM ducklake_snapshot"))
        .hasSize((int) snapshotCount + 1);
    assertThat(queryLake("SELECT shop, n FROM totals ORDER BY 1")).isEqualTo("[[1, 2], [2, 1]]");

    applyChanges(
        worker,
        createChange(ORDERS, Operation.INSERT, 4L, 1L, 10L),
        createChange(ORDERS, Operation.INSERT, 5L, 1L, 10L));
    assertThat(readStatuses())
        .singleElement()
        .asString()
        .contains("SUSPENDED it cannot be published: column \"n\"", "in the query");
    assertThat(queryLake("SELECT count(*) FROM orders")).isEqualTo("[[5]]");
  }

  @Tag("long")
  @RequiresOracle
  @Test
  void reloadsMirrorModifiedByDuckDb() {
    startWithAggregateTable(LifecycleTargetType.LAKE);
    try (DuckDbClient duckDb = ReferenceDuckDb.attachLake(settings.url(), dataDirectory)) {
      duckDb.executeStatements("DELETE FROM public.orders WHERE id = 2");
    }
    awaitAggregates("a 10", "b");
  }

  private String queryLake(String query) {
    try (LakeReader reader = LakeReader.open(settings, LakeSettings.of("public", null))) {
      return new JdbcSession(reader.getConnection()).queryRows(query).toString();
    }
  }

  /** Declares the aggregate stream table before its input tables exist, and then populates them. */
  private ApplyWorker startWithAggregateTable(LifecycleTargetType targetType) {
    openTarget(targetType);
    ApplyWorker worker = startWorker(createAggregateDefinition(Duration.ZERO));
    await()
        .untilAsserted(
            () -> assertThat(readStatuses()).singleElement().asString().startsWith("WAITING"));
    applyChanges(
        worker,
        createChange(SHOPS, Operation.INSERT, 1L, "a"),
        createChange(SHOPS, Operation.INSERT, 2L, "b"));
    applyChanges(
        worker,
        createChange(ORDERS, Operation.INSERT, 1L, 1L, 10L),
        createChange(ORDERS, Operation.INSERT, 2L, 2L, 20L));
    awaitAggregates("a 10", "b 20");
    return worker;
  }

  private void openTarget(LifecycleTargetType targetType) {
    settings = new DatabaseSettings(postgres.createDatabase(), null, null);
    database = settings.connect();
    inputs =
        targetType == LifecycleTargetType.LAKE
            ? createLakeInputs()
            : MirrorInputProvider.of(PostgresTarget::new);
  }

  private MirrorInputProvider createLakeInputs() {
    return MirrorInputProvider.of(
        () -> new LakeTarget(settings, LakeSettings.of("public", dataDirectory.toString())));
  }

  private ApplyWorker startWorker(StreamDefinition... definitions) {
    return startWorker("sink", definitions);
  }

  private ApplyWorker startWorker(String connector, StreamDefinition... definitions) {
    ApplyWorker worker =
        new ApplyWorker(
            EngineSettings.of(connector, settings, TableSettings.DEFAULTS),
            inputs.targetFactory().get(),
            new StreamTableObserver(connector, settings, inputs, List.of(definitions)),
            InstantSource.system(),
            Ticker.systemTicker());
    workers.add(worker);
    worker.acquirePartitions(
        List.of(new KafkaPartition("shops", 0), new KafkaPartition("orders", 0)));
    return worker;
  }

  private static StreamDefinition createAggregateDefinition(Duration schedule) {
    return new StreamDefinition(
        new TableName("public", "totals"), AGGREGATE_QUERY, schedule, RefreshMode.DIFFERENTIAL);
  }

  private List<String> readAggregates() {
    assertThat(readStatuses()).containsExactly("ACTIVE");
    return queryStrings("SELECT concat_ws(' ', name, total) FROM totals ORDER BY 1");
  }

  private void awaitAggregates(String... expected) {
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(() -> assertThat(readAggregates()).containsExactly(expected));
  }

  private List<String> readStatuses() {
    return queryStrings("SELECT concat_ws(' ', status, error) FROM shoveler.stream_tables");
  }

  private int countFullLoads() {
    return queryStrings("SELECT mode FROM shoveler.refresh_history WHERE mode = 'LOAD'").size();
  }

  private List<String> queryStrings(String query) {
    return database.queryVerbatim(query, row -> row.getString(1));
  }

  private void applyChanges(ApplyWorker worker, ChangeEvent... changes) {
    worker.applyRecords(
        Stream.of(changes)
            .map(c -> createRecord(new KafkaPartition(c.table().tableId().table(), 0), c))
            .toList(),
        RecordFailurePolicy.FAIL_TASK);
  }

  private DecodedRecord createRecord(KafkaPartition partition, ChangeEvent change) {
    return new DecodedRecord(partition, sequenceCounter.incrementAndGet(), List.of(change), null);
  }

  private ChangeEvent createChange(SourceTable table, Operation operation, Object... values) {
    RowId id = RowIdEncoder.of(List.of(ColumnType.INT64), new Object[] {values[0]});
    boolean isDelete = operation == Operation.DELETE;
    return new ChangeEvent(
        table,
        operation,
        nextPosition(),
        0,
        id,
        isDelete ? values : null,
        isDelete ? null : values,
        null,
        null);
  }

  private Position nextPosition() {
    return new Position(1, sequenceCounter.incrementAndGet(), 0);
  }

  private static SourceTable createSourceTable(String name, SourceColumn... columns) {
    SourceTableId origin = new SourceTableId("test", "test", "public", name);
    return new SourceTable(
        origin, RecordFormat.SHOVELER, 1, List.of(columns), List.of("id"), false, null);
  }

  private static SourceColumn createSourceColumn(int id, String name, ColumnType type) {
    return new SourceColumn(id, name, type, id == 1, null, false);
  }
}
