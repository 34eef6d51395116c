package io.shoveler.engine.target.postgres;

import com.google.common.base.Suppliers;
import com.google.common.collect.Maps;
import io.shoveler.core.ColumnType;
import io.shoveler.core.Position;
import io.shoveler.core.RowId;
import io.shoveler.core.Sql;
import io.shoveler.core.Temporals;
import io.shoveler.core.TransientException;
import io.shoveler.core.db.ColumnArrays;
import io.shoveler.core.db.DatabaseException;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.StatementBatch;
import io.shoveler.engine.target.InPlaceVersionCloser;
import io.shoveler.engine.target.MirrorRow;
import io.shoveler.engine.target.RowMemoryLimiter;
import io.shoveler.engine.target.TableLayout;
import io.shoveler.engine.target.TargetColumn;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads and writes one table within a transaction. */
final class PostgresTargetTable implements InPlaceVersionCloser {
  private static final int MAX_SCAN_FETCH_ROWS = 100;
  private static final int MIN_BULK_ROWS = 100;
  private static final String SET_JOIN_METHODS_SQL =
      "SELECT set_config('enable_mergejoin', '%s', true), set_config('enable_nestloop', '%s', true)";

  /**
   * A row's physical location. In a partitioned table, {@code tableOid} is that of the partition.
   */
  private record TupleAddress(long tableOid, String ctid) {}

  private final PostgresConnection database;
  private final TableLayout layout;
  private final TableStatements sql;

  /** The addresses of the rows that were looked up since the last write. */
  private final Map<RowId, TupleAddress> addresses = new HashMap<>();

  /**
   * Composite types by column index. They are read from the catalog, because another table's task
   * may have altered a shared type.
   */
  private final Supplier<Map<Integer, ColumnType>> compositeColumns =
      Suppliers.memoize(this::readCompositeColumns);

  PostgresTargetTable(PostgresConnection database, TableLayout layout, TableStatements sql) {
    this.database = database;
    this.layout = layout;
    this.sql = sql;
  }

  @Override
  public List<@Nullable Position> findPositions(List<MirrorRow> rows) {
    @Nullable Position[] positions = new Position[rows.size()];
    lookUpRows(
        sql.positionLookup(), rows, (index, result) -> positions[index] = readPosition(result, 4));
    return Arrays.asList(positions);
  }

  @Override
  public List<@Nullable MirrorRow> readRows(List<MirrorRow> rows) {
    @Nullable MirrorRow[] storedRows = new MirrorRow[rows.size()];
    RowMemoryLimiter memoryLimiter = new RowMemoryLimiter();
    lookUpRows(
        sql.rowLookup(),
        rows,
        (index, result) ->
            storedRows[index] = memoryLimiter.trackRow(readRow(rows.get(index).id(), result, 4)));
    return Arrays.asList(storedRows);
  }

  @Override
  public Map<RowId, Position> findPositionsByPrefix(List<byte[]> prefixes) {
    Map<RowId, Position> positionsById = new HashMap<>();
    database
        .newBatch()
        .addQuery(
            sql.prefixLookupSql(),
            result -> {
              RowId id = new RowId(result.getBytes(4));
              addresses.put(id, new TupleAddress(result.getLong(1), result.getString(2)));
              positionsById.put(id, readPosition(result, 3));
            },
            (Object) prefixes.toArray(byte[][]::new))
        .execute();
    return positionsById;
  }

  @Override
  public void writeRows(List<MirrorRow> inserts, List<MirrorRow> updates, List<MirrorRow> deletes) {
    List<MirrorRow> rowsWithoutAddress =
        Stream.concat(updates.stream(), deletes.stream())
            .filter(row -> !addresses.containsKey(row.id()))
            .toList();
    if (!rowsWithoutAddress.isEmpty()) {
      findPositions(rowsWithoutAddress);
    }
    StatementBatch statementBatch = database.newBatch();
    if (!deletes.isEmpty()) {
      statementBatch.addQuery(
          sql.deleteSql(),
          result -> checkAffectedRowCount(deletes, result),
          buildAddressParameters(deletes).toArray());
    }
    if (!updates.isEmpty()) {
      statementBatch.addQuery(
          sql.updateSql(),
          result -> checkAffectedRowCount(updates, result),
          Stream.concat(buildRowParameters(updates), buildAddressParameters(updates)).toArray());
    }
    if (!inserts.isEmpty() && inserts.size() < MIN_BULK_ROWS) {
      statementBatch.add(sql.insertSql(), buildRowParameters(inserts).toArray());
    }
    addresses.clear();
    sendBatch(statementBatch, Stream.concat(inserts.stream(), updates.stream()).limit(2).toList());
    if (inserts.size() >= MIN_BULK_ROWS) {
      CopyInserter.insertRows(database, sql.copySql(), layout, inserts);
    }
  }

  @Override
  public BitSet closeVersions(List<MirrorRow> rows, int firstColumnIndex) {
    BitSet changedIndexes = new BitSet();
    Object ids = ColumnArrays.of(ColumnType.BYTES, rows, row -> row.id().getBytes());
    Stream<Object> parameters =
        Stream.concat(
            IntStream.range(firstColumnIndex, layout.columns().size())
                .mapToObj(columnIndex -> buildColumnArray(columnIndex, rows)),
            Stream.of(
                ids,
                ColumnArrays.of(ColumnType.BYTES, rows, row -> row.position().toBytes()),
                rows.size(),
                ids));
    addresses.clear();
    database
        .newBatch()
        .add(SET_JOIN_METHODS_SQL.formatted("on", "off"))
        .addQuery(
            TableStatements.buildCloseVersionsSql(layout, firstColumnIndex),
            result -> changedIndexes.set(result.getInt(1) - 1),
            parameters.toArray())
        .add(SET_JOIN_METHODS_SQL.formatted("off", "on"))
        .execute();
    return changedIndexes;
  }

  @Override
  public @Nullable Object[] adaptValues(@Nullable Object[] values) {
    if (compositeColumns.get().isEmpty()) {
      return values;
    }
    @Nullable Object[] adaptedValues = values.clone();
    compositeColumns
        .get()
        .forEach((columnIndex, type) -> {
          if (values[columnIndex] instanceof String text) {
            adaptedValues[columnIndex] = CompositeValueAdapter.adaptValue(text, type);
          }
        });
    return adaptedValues;
  }

  private Map<Integer, ColumnType> readCompositeColumns() {
    Map<Integer, ColumnType> types = new HashMap<>();
    for (int columnIndex = 0; columnIndex < layout.columns().size(); columnIndex++) {
      ColumnType type = layout.columns().get(columnIndex).type();
      if (!type.members().isEmpty()
          && CompositeValueAdapter.findCompositeTypes(type).findAny().isPresent()) {
        types.put(columnIndex, new UserTypeSynchronizer(database).readTargetType(type));
      }
    }
    return types;
  }

  @Override
  public void deleteRowsBelow(Position lowWaterMark) {
    addresses.clear();
    database.execute(
        "DELETE FROM " + layout.name().toSql() + " WHERE _position < ?",
        (Object) lowWaterMark.toBytes());
  }

  @Override
  public void scanRowsBelow(Position limit, Consumer<MirrorRow> consumer) {
    database.execute(RowCursor.DECLARE_PREFIX + sql.scanSql(), (Object) limit.toBytes());
    RowCursor.fetchAllRows(
        database,
        MAX_SCAN_FETCH_ROWS,
        result -> readRow(new RowId(result.getBytes(2)), result, 1),
        consumer);
  }

  private interface LookupResultHandler {
    void handleRow(int index, ResultSet result) throws SQLException;
  }

  private void lookUpRows(
      TableStatements.LookupQueries lookup,
      List<MirrorRow> requestedRows,
      LookupResultHandler handler) {
    List<MirrorRow> rows = requestedRows.subList(0, countPossiblyStoredRows(requestedRows));
    if (rows.isEmpty()) {
      return;
    }
    List<Object> keyArrays =
        sql.lookupKeyIndexes().isEmpty()
            ? List.of((Object) ColumnArrays.of(ColumnType.BYTES, rows, row -> row.id().getBytes()))
            : sql.lookupKeyIndexes().stream()
                .map(columnIndex -> buildColumnArray(columnIndex, rows))
                .toList();
    LookupResultHandler addressRecordingHandler =
        (index, result) -> {
          addresses.put(
              rows.get(index).id(), new TupleAddress(result.getLong(2), result.getString(3)));
          handler.handleRow(index, result);
        };
    if (lookup.rowIdSql() == null
        || !lookUpById(lookup.rowIdSql(), keyArrays.getFirst(), rows, addressRecordingHandler)) {
      Object[] parameters = Stream.concat(keyArrays.stream(), Stream.of(rows.size())).toArray();
      sendBatch(
          database
              .newBatch()
              .addQuery(
                  lookup.ordinalSql(),
                  result -> addressRecordingHandler.handleRow(result.getInt(1) - 1, result),
                  parameters),
          rows);
    }
  }

  /**
   * Returns false if a stored row has none of the requested ids, such as a row that predates the
   * sink.
   */
  private boolean lookUpById(
      String query, Object keys, List<MirrorRow> rows, LookupResultHandler handler) {
    Map<RowId, Integer> rowIndexesById = Maps.newHashMapWithExpectedSize(rows.size());
    rows.forEach(row -> rowIndexesById.put(row.id(), rowIndexesById.size()));
    AtomicBoolean allIdsMatched = new AtomicBoolean(true);
    sendBatch(
        database
            .newBatch()
            .addQuery(
                query,
                result -> {
                  byte[] id = result.getBytes(1);
                  Integer rowIndex = id == null ? null : rowIndexesById.get(new RowId(id));
                  if (rowIndex == null) {
                    allIdsMatched.set(false);
                  } else {
                    handler.handleRow(rowIndex, result);
                  }
                },
                keys),
        rows);
    return allIdsMatched.get();
  }

  /**
   * Returns how many leading rows need a lookup. New keys mostly ascend, so trailing rows above the
   * maximum stored key are skipped.
   */
  private int countPossiblyStoredRows(List<MirrorRow> rows) {
    TargetColumn firstKeyColumn =
        sql.lookupKeyIndexes().isEmpty()
            ? null
            : layout.columns().get(sql.lookupKeyIndexes().getFirst());
    if (rows.size() < MIN_BULK_ROWS
        || firstKeyColumn == null
        || !firstKeyColumn.type().kind().isInteger()) {
      return rows.size();
    }
    String name = Sql.quoteIdentifier(firstKeyColumn.name());
    long maxStoredKey =
        database
            .queryFirst(
                "SELECT "
                    + name
                    + "::int8 FROM "
                    + layout.name().toSql()
                    + " t WHERE "
                    + name
                    + " IS NOT NULL ORDER BY t."
                    + name
                    + " DESC LIMIT 1",
                row -> row.getLong(1))
            .orElse(Long.MIN_VALUE);
    int rowCount = rows.size();
    while (rowCount > 0
        && rows.get(rowCount - 1).values()[sql.lookupKeyIndexes().getFirst()] instanceof Long key
        && key > maxStoredKey) {
      rowCount--;
    }
    return rowCount;
  }

  private void sendBatch(StatementBatch statementBatch, List<MirrorRow> rows) {
    try {
      statementBatch.execute();
    } catch (DatabaseException e) {
      throw e.isBadData() && rows.size() == 1
          ? RowErrorDiagnoser.diagnoseError(database, layout, rows.getFirst(), e)
          : e;
    }
  }

  private Stream<Object> buildRowParameters(List<MirrorRow> rows) {
    return Stream.concat(
        IntStream.range(0, layout.columns().size())
            .mapToObj(columnIndex -> buildColumnArray(columnIndex, rows)),
        Stream.<Object>of(
            ColumnArrays.of(ColumnType.BYTES, rows, row -> row.id().getBytes()),
            ColumnArrays.of(ColumnType.BYTES, rows, row -> row.position().toBytes()),
            ColumnArrays.of(ColumnType.TIMESTAMPTZ, rows, MirrorRow::changedAtMicros)));
  }

  private Object buildColumnArray(int columnIndex, List<MirrorRow> rows) {
    return ColumnArrays.of(
        layout.columns().get(columnIndex).type(), rows, row -> row.values()[columnIndex]);
  }

  private Stream<Object> buildAddressParameters(List<MirrorRow> rows) {
    long[] tableOids = new long[rows.size()];
    String[] ctids = new String[rows.size()];
    for (int i = 0; i < ctids.length; i++) {
      TupleAddress address = addresses.get(rows.get(i).id());
      if (address == null) {
        throw createConcurrentChangeError();
      }
      tableOids[i] = address.tableOid();
      ctids[i] = address.ctid();
    }
    return Stream.of(tableOids, ctids);
  }

  private void checkAffectedRowCount(List<MirrorRow> rows, ResultSet countResult)
      throws SQLException {
    if (countResult.getLong(1) != rows.size()) {
      throw createConcurrentChangeError();
    }
  }

  private TransientException createConcurrentChangeError() {
    return new TransientException(
        "Another session, a trigger or a policy modified or filtered rows of "
            + layout.name()
            + " that the sink was writing.");
  }

  /** Reads a position. A row that predates the sink has none, and gets {@link Position#ZERO}. */
  private static Position readPosition(ResultSet result, int column) throws SQLException {
    byte[] bytes = result.getBytes(column);
    return bytes == null ? Position.ZERO : Position.fromBytes(bytes);
  }

  /**
   * Reads a row whose position, id, timestamp and values start at result column {@code
   * firstColumn}.
   */
  private MirrorRow readRow(RowId id, ResultSet result, int firstColumn) throws SQLException {
    String changedAt = result.getString(firstColumn + 2);
    return new MirrorRow(
        id,
        readPosition(result, firstColumn),
        changedAt.isEmpty() ? 0 : Temporals.parseTimestamp(changedAt),
        RowCursor.readValues(layout, result, firstColumn + 3));
  }
}
