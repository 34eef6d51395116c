package io.shoveler.benchmarks;

import dev.failsafe.Failsafe;
import io.shoveler.core.ColumnType;
import io.shoveler.core.Position;
import io.shoveler.core.RowIdEncoder;
import io.shoveler.core.TableName;
import io.shoveler.core.Temporals;
import io.shoveler.core.TransientException;
import io.shoveler.core.concurrent.RetryPolicies;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.StatementBatch;
import io.shoveler.ducklake.Lake;
import io.shoveler.ducklake.LakeTableStatus;
import io.shoveler.ducklake.settings.LakeSettings;
import io.shoveler.engine.target.MirrorRow;
import io.shoveler.engine.target.TableLayout;
import io.shoveler.engine.target.TargetColumn;
import io.shoveler.engine.target.TargetTable;
import io.shoveler.engine.target.TargetTransaction;
import io.shoveler.engine.target.ducklake.LakeTarget;
import io.shoveler.stack.LocalPostgres;
import io.shoveler.stack.TempDirectory;
import io.shoveler.stack.oracle.InProcessDuckDb;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** A lake with default settings, whose {@code orders} table is written through the lake target. */
final class OrdersLake implements AutoCloseable {
  /**
   * A DuckDB select list that generates the same rows from the columns {@code id} and {@code
   * version}.
   */
  static final String ROW_SQL =
      """
      id, (id * 7919 + version) % 1000003 AS customer,
      ['new', 'paid', 'sent', 'done'][(id + version) % 4 + 1] AS status,
      'note ' || (id * 31 + version) AS note,
      (((id * 13 + version) % 100000) / 100)::decimal(12, 2) AS amount,
      make_timestamptz(1700000000000000 + id * 1000 + version) AS created,
      id % 2 = 0 AS gift, version::int AS quantity\
      """;

  private static final List<String> STATUSES = List.of("new", "paid", "sent", "done");
  private static final List<ColumnType> KEY_TYPES = List.of(ColumnType.INT64);
  // These are the planner settings that the merge uses.
  private static final String PLANNER_SETTINGS_SQL =
      """
      SELECT set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true),
        set_config('plan_cache_mode', 'force_generic_plan', true)\
      """;
  private static final int LOAD_ROWS_PER_BATCH = 50_000;
  private static final int LOAD_ROWS_PER_COMMIT = 1_000_000;
  private static final TableLayout LAYOUT =
      new TableLayout(
          new TableName("public", "orders"),
          List.of(
              createColumn(1, "id", ColumnType.INT64),
                  createColumn(2, "customer", ColumnType.INT64),
              createColumn(3, "status", ColumnType.TEXT), createColumn(4, "note", ColumnType.TEXT),
              createColumn(5, "amount", ColumnType.ofNumeric(12, 2)),
                  createColumn(6, "created", ColumnType.TIMESTAMPTZ),
              createColumn(7, "gift", ColumnType.BOOLEAN),
                  createColumn(8, "quantity", ColumnType.INT32)),
          List.of(0),
          List.of());

  private final TempDirectory tempDirectory = TempDirectory.create("lake");
  private final SplittableRandom random = new SplittableRandom(1);
  private final ExecutorService batchExecutor = Executors.newSingleThreadExecutor();
  private final DatabaseSettings catalog;
  private final LakeSettings settings;
  private final PostgresConnection database;
  private final byte[] rowVersions;
  private LakeTarget target;
  private long batchCount;

  /** Creates the table and loads {@code rowCount} rows. */
  OrdersLake(LocalPostgres postgres, int rowCount) {
    this.catalog = new DatabaseSettings(postgres.createDatabase(), null, null);
    this.settings = LakeSettings.of("public", tempDirectory.path().toString());
    this.database = catalog.connect();
    this.target = new LakeTarget(catalog, settings);
    this.rowVersions = new byte[rowCount];
    commitWithRetry(transaction -> transaction.createTable(LAYOUT));
    for (int commitStart = 0; commitStart < rowCount; commitStart += LOAD_ROWS_PER_COMMIT) {
      int firstKey = commitStart;
      int endKey = Math.min(rowCount, commitStart + LOAD_ROWS_PER_COMMIT);
      commitWithRetry(transaction -> {
        for (int batchStart = firstKey; batchStart < endKey; batchStart += LOAD_ROWS_PER_BATCH) {
          transaction
              .openTable(LAYOUT)
              .writeRows(
                  IntStream.range(batchStart, Math.min(endKey, batchStart + LOAD_ROWS_PER_BATCH))
                      .mapToObj(this::createRow)
                      .toList(),
                  List.of(),
                  List.of());
        }
      });
    }
    finishMaintenance();
  }

  /** Warms up the JIT compiler with commits of every size and all maintenance jobs. */
  static void warmUp(LocalPostgres postgres) {
    try (OrdersLake lake = new OrdersLake(postgres, 500_000)) {
      long startNanos = System.nanoTime();
      while (Benchmark.getSecondsSince(startNanos) < Benchmark.WARM_UP_SECONDS) {
        lake.commitUpdates(2_000, 10);
        lake.commitUpdates(100_000, 1000);
        lake.commitUpdates(100_000, 10_000);
      }
    }
  }

  /**
   * Commits updates of random keys, and returns the updates per second, including their
   * maintenance.
   */
  double measureUpdateRate(int updateCount, int updatesPerCommit) {
    long startNanos = System.nanoTime();
    commitUpdates(updateCount, updatesPerCommit);
    finishMaintenance();
    return updateCount / Benchmark.getSecondsSince(startNanos);
  }

  void commitUpdates(int updateCount, int updatesPerCommit) {
    // As in the sink, the next batch is prepared while the previous one commits.
    CompletableFuture<List<MirrorRow>> nextBatch =
        CompletableFuture.completedFuture(generateUpdates(updatesPerCommit));
    for (int remainingUpdates = updateCount;
        remainingUpdates > 0;
        remainingUpdates -= updatesPerCommit) {
      List<MirrorRow> rows = nextBatch.join();
      if (remainingUpdates > updatesPerCommit) {
        nextBatch =
            CompletableFuture.supplyAsync(() -> generateUpdates(updatesPerCommit), batchExecutor);
      }
      commitWithRetry(transaction -> {
        TargetTable table = transaction.openTable(LAYOUT);
        Benchmark.requireEqual("a key is missing", false, table.findPositions(rows).contains(null));
        table.writeRows(List.of(), rows, List.of());
      });
    }
  }

  /** Runs the maintenance that is due. Rows below the flush thresholds stay inlined. */
  void runDueMaintenance() {
    try (Lake lake = Lake.open(catalog, settings)) {
      lake.runDueMaintenance();
    }
  }

  /** Discards all caches, as a worker restart does. */
  void restartTarget() {
    target.close();
    target = new LakeTarget(catalog, settings);
  }

  Connection attachDuckDb() throws SQLException {
    return InProcessDuckDb.attachLake(catalog.url(), "public");
  }

  /** Verifies that DuckDB's own extension reads each row exactly once, at its latest version. */
  void verifyRows() throws SQLException {
    long expectedChecksum =
        IntStream.range(0, rowVersions.length).mapToLong(id -> (id + 1L) * rowVersions[id]).sum();
    try (Connection duckDb = attachDuckDb();
        Statement statement = duckDb.createStatement();
        ResultSet result =
            statement.executeQuery(
                "SELECT count(id), sum((id + 1) * quantity) FROM public.orders")) {
      result.next();
      Benchmark.requireEqual("rows", (long) rowVersions.length, result.getLong(1));
      Benchmark.requireEqual("checksum", expectedChecksum, result.getLong(2));
    }
  }

  LakeTableStatus readStatus() {
    return LakeTableStatus.readAll(database, "public").getFirst();
  }

  @Override
  public void close() {
    batchExecutor.shutdown();
    target.close();
    database.close();
    tempDirectory.close();
  }

  private List<MirrorRow> generateUpdates(int updateCount) {
    batchCount++;
    int[] keys =
        random
            .ints(0, rowVersions.length)
            .distinct()
            .limit(Math.min(updateCount, rowVersions.length))
            .toArray();
    IntStream.of(keys).forEach(key -> rowVersions[key]++);
    return IntStream.of(keys).mapToObj(this::createRow).toList();
  }

  private void finishMaintenance() {
    try (Lake lake = Lake.open(catalog, settings)) {
      lake.flushInlinedData();
      lake.runDueMaintenance();
    }
  }

  private void commitWithRetry(Consumer<TargetTransaction> action) {
    Failsafe.with(RetryPolicies.ofImmediate(101, TransientException.class::isInstance))
        .run(() -> {
          StatementBatch openingBatch = database.newBatch().add("BEGIN").add(PLANNER_SETTINGS_SQL);
          try (TargetTransaction transaction =
              target.beginTransaction(database, openingBatch, List.of(LAYOUT.name()))) {
            openingBatch.execute();
            action.accept(transaction);
            transaction.commit(database.newBatch());
          } catch (TransientException e) {
            database.execute("ROLLBACK");
            throw e;
          }
        });
  }

  private MirrorRow createRow(int key) {
    long id = key;
    long version = rowVersions[key];
    Object[] values = {
      id,
      (id * 7919 + version) % 1_000_003,
      STATUSES.get(Math.floorMod(id + version, 4)),
      "note " + (id * 31 + version),
      BigDecimal.valueOf((id * 13 + version) % 100_000, 2),
      1_700_000_000_000_000L - Temporals.UNIX_EPOCH_OFFSET_MICROS + id * 1000 + version,
      id % 2 == 0,
      version
    };
    return new MirrorRow(
        RowIdEncoder.of(KEY_TYPES, new Object[] {id}),
        new Position(1, batchCount, id),
        batchCount,
        values);
  }

  private static TargetColumn createColumn(int id, String name, ColumnType type) {
    return new TargetColumn(id, name, type, false, null);
  }
}
