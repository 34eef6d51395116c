package io.shoveler.engine.target.ducklake;

import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import io.shoveler.core.ColumnType;
import io.shoveler.core.Position;
import io.shoveler.core.RowIdEncoder;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.Sql;
import io.shoveler.core.TableName;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.StatementBatch;
import io.shoveler.ducklake.Lake;
import io.shoveler.ducklake.LakeReader;
import io.shoveler.ducklake.LakeTableStatus;
import io.shoveler.ducklake.settings.LakeSettings;
import io.shoveler.ducklake.settings.RetentionSettings;
import io.shoveler.ducklake.types.LakeTypes;
import io.shoveler.engine.target.MirrorRow;
import io.shoveler.engine.target.TableLayout;
import io.shoveler.engine.target.TableRewriter;
import io.shoveler.engine.target.TargetColumn;
import io.shoveler.engine.target.TargetTable;
import io.shoveler.engine.target.TargetTransaction;
import io.shoveler.stack.JdbcSession;
import io.shoveler.stack.LocalPostgres;
import io.shoveler.stack.oracle.DuckDbClient;
import io.shoveler.stack.oracle.ReferenceDuckDb;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Creates a lake and writes to it through the target API, as the merge does. Rows are keyed by
 * their first column.
 */
final class LakeTargetFixture implements AutoCloseable {
  static final TableLayout KEY_VALUE_LAYOUT =
      createLayout("t", List.of(), ColumnType.INT64, ColumnType.TEXT);

  private static final Supplier<LocalPostgres> POSTGRES =
      Suppliers.memoize(() -> LocalPostgres.start(Map.of("fsync", "off")));
  private static final AtomicLong POSITION_COUNTER = new AtomicLong();

  final DatabaseSettings catalog;
  final LakeSettings settings;
  final PostgresConnection database;
  final Lake lake;
  private final LakeTarget target;
  private DuckDbClient duckDb;

  LakeTargetFixture(LakeSettings settings) {
    this(new DatabaseSettings(POSTGRES.get().createDatabase(), null, null), settings);
  }

  LakeTargetFixture(DatabaseSettings catalog, LakeSettings settings) {
    this.catalog = catalog;
    this.settings = settings;
    this.database = catalog.connect();
    this.lake = Lake.open(catalog, settings);
    this.target = new LakeTarget(catalog, settings);
  }

  static LakeSettings createSettings(Path dataDirectory) {
    return LakeSettings.of("public", dataDirectory.toString());
  }

  /**
   * Returns a retention policy that keeps only the latest snapshot and the files that it
   * references.
   */
  static RetentionSettings createZeroRetention() {
    return new RetentionSettings(Duration.ZERO, Duration.ZERO, Duration.ZERO, true, Duration.ZERO);
  }

  /** Returns a layout with one column for each of {@code types}, named c0, c1 and so on. */
  static TableLayout createLayout(String name, List<String> partitionBy, ColumnType... types) {
    return new TableLayout(
        new TableName("public", name),
        IntStream.range(0, types.length)
            .mapToObj(
                i -> new TargetColumn(i, "c" + i, LakeTypes.toStorageType(types[i]), false, null))
            .toList(),
        List.of(0),
        partitionBy);
  }

  static TableLayout withColumn(TableLayout layout, TargetColumn column) {
    Map<Integer, TargetColumn> columns =
        new TreeMap<>(Maps.uniqueIndex(layout.columns(), TargetColumn::id));
    columns.put(column.id(), column);
    return new TableLayout(
        layout.name(), List.copyOf(columns.values()), layout.keyIndexes(), layout.partitionBy());
  }

  static MirrorRow createRow(Object... values) {
    return new MirrorRow(
        RowIdEncoder.of(
            List.of(ColumnType.INT64), values.length == 0 ? values : new Object[] {values[0]}),
        nextPosition(),
        0,
        values);
  }

  static Position nextPosition() {
    return new Position(1, POSITION_COUNTER.incrementAndGet(), 0);
  }

  static List<MirrorRow> createKeyValueRows(long startKey, long endKey, String value) {
    return LongStream.range(startKey, endKey).mapToObj(key -> createRow(key, value)).toList();
  }

  /**
   * Opens a writer on the same lake that shares no in-memory state with this one, as if in another
   * process.
   */
  LakeTargetFixture openIndependentWriter() {
    return new LakeTargetFixture(
        new DatabaseSettings(catalog.url(), LocalPostgres.USER, null), settings);
  }

  /**
   * Runs {@code action} in a transaction and commits it, retrying up to five times on a retriable
   * error.
   */
  void runTransaction(TableLayout layout, Consumer<TargetTransaction> action) {
    for (int attempt = 0; ; attempt++) {
      StatementBatch beginBatch = database.newBatch().add("BEGIN");
      try (TargetTransaction transaction =
          target.beginTransaction(database, beginBatch, List.of(layout.name()))) {
        beginBatch.execute();
        action.accept(transaction);
        transaction.commit(database.newBatch());
        return;
      } catch (RuntimeException e) {
        database.execute("ROLLBACK");
        if (attempt == 5
            || !(e instanceof ShovelerException shovelerException
                && shovelerException.isRetriable())) {
          throw e;
        }
      }
    }
  }

  void createTable(TableLayout layout) {
    runTransaction(layout, transaction -> transaction.createTable(layout));
  }

  void alterTable(TableLayout oldLayout, TableLayout newLayout) {
    runTransaction(
        oldLayout,
        transaction -> {
          if (!transaction.alterTable(oldLayout, newLayout)) {
            TableRewriter.rewriteTable(
                transaction, oldLayout, newLayout, TableRewriter::convertExactly, MirrorRow::id);
          }
        });
  }

  void upsertRows(TableLayout layout, List<MirrorRow> rows) {
    runTransaction(layout, transaction -> upsertRows(transaction.openTable(layout), rows));
  }

  static void upsertRows(TargetTable table, List<MirrorRow> rows) {
    List<Position> storedPositions = table.findPositions(rows);
    Map<Boolean, List<MirrorRow>> rowsByIsNew =
        IntStream.range(0, rows.size())
            .boxed()
            .collect(
                Collectors.partitioningBy(
                    i -> storedPositions.get(i) == null,
                    Collectors.mapping(rows::get, Collectors.toList())));
    table.writeRows(rowsByIsNew.get(true), rowsByIsNew.get(false), List.of());
  }

  void deleteRows(TableLayout layout, List<MirrorRow> rows) {
    runTransaction(
        layout, transaction -> transaction.openTable(layout).writeRows(List.of(), List.of(), rows));
  }

  List<MirrorRow> readRows(TableLayout layout, List<MirrorRow> keys) {
    AtomicReference<List<MirrorRow>> rows = new AtomicReference<>();
    runTransaction(layout, transaction -> rows.set(transaction.openTable(layout).readRows(keys)));
    return rows.get();
  }

  long queryLong(String sql) {
    return database.queryFirst(sql, row -> row.getLong(1)).orElseThrow();
  }

  long getLatestSnapshotId() {
    return queryLong("SELECT max(snapshot_id) FROM ducklake_snapshot");
  }

  LakeTableStatus getTableStatus() {
    return LakeTableStatus.readAll(database, settings.metadataSchema()).getFirst();
  }

  /** Runs {@code sql} through {@link LakeReader}. */
  List<String> queryLakeReader(String sql) {
    try (LakeReader reader = LakeReader.open(catalog, settings)) {
      return new JdbcSession(reader.getConnection()).queryLines(sql);
    }
  }

  /** Runs {@code sql} on an oracle session that stays attached. */
  List<String> queryDuckDb(String sql) {
    if (duckDb == null) {
      duckDb = attachDuckDb();
    }
    return duckDb.queryLines(sql);
  }

  DuckDbClient attachDuckDb() {
    return attachDuckDb(settings.dataPath());
  }

  DuckDbClient attachDuckDb(String dataPath) {
    return ReferenceDuckDb.attachLake(
        catalog.url(),
        "public",
        "DATA_PATH " + Sql.quoteLiteral(dataPath),
        "OVERRIDE_DATA_PATH " + !dataPath.equals(settings.dataPath()));
  }

  @Override
  public void close() throws SQLException {
    if (duckDb != null) {
      duckDb.close();
    }
    target.close();
    lake.close();
    database.close();
  }
}
