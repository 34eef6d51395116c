package io.shoveler.benchmarks;

import static java.util.stream.Collectors.joining;

import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.StatementBatch;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Runs inserts, updates and deletes on the table {@code orders}, and on any further tables with the
 * same schema.
 */
final class OrdersWorkload {
  private static final int INSERTS_PER_TRANSACTION = 1_000;
  private static final int UPDATES_PER_ROUND = 4_000;
  private static final int DELETES_PER_ROUND = 1_000;

  private static final String UPDATE_SQL =
      "UPDATE %s SET status = 'shipped', amount = amount + 1, paid = true";
  private static final String DELETE_SQL = "DELETE FROM %s";

  private static final String FIRST_TABLE = "orders";

  final List<String> tables;
  private final PostgresConnection source;
  private final SourceTableType tableType;
  private final int insertCount;
  private final SplittableRandom random = new SplittableRandom(1);
  private long changeCount;
  private long newestKey = -1;
  private long updatedKeyBound = Long.MAX_VALUE;
  private String lastChangeTime = "-infinity";

  OrdersWorkload(
      PostgresConnection source, SourceTableType tableType, int insertCount, int tableCount) {
    this.source = source;
    this.tableType = tableType;
    this.insertCount = insertCount;
    tables =
        IntStream.range(0, tableCount)
            .mapToObj(n -> n == 0 ? FIRST_TABLE : FIRST_TABLE + n)
            .toList();
    for (String table : tables) {
      source.execute(
          "CREATE TABLE "
              + table
              + " ("
              + joinColumns(column -> column.name() + " " + column.type())
              + ")");
      if (tableType == SourceTableType.TOAST) {
        // Otherwise the baseline overwrites unchanged TOAST values with Debezium's placeholder.
        source.execute("ALTER TABLE " + table + " REPLICA IDENTITY FULL");
      }
      // Once the source's snapshot has read this row, all later changes are streamed.
      executeChange(buildInsertSql(table), -1L, -1L);
    }
  }

  long getChangeCount() {
    return changeCount;
  }

  /** Restricts updates to the keys below {@code keyBound}, which makes them hot keys. */
  void restrictUpdatesToKeysBelow(long keyBound) {
    updatedKeyBound = keyBound;
  }

  /**
   * Runs the inserts, then about two updates or deletes per three inserts. Returns the total change
   * count.
   */
  long runBulkChanges() {
    for (long firstKey = 1; firstKey <= insertCount; firstKey += INSERTS_PER_TRANSACTION) {
      insertRange(firstKey, Math.min(insertCount, firstKey + INSERTS_PER_TRANSACTION - 1));
    }

    while (changeCount < insertCount * 5L / 3) {
      executeChange(addKeyFilter(UPDATE_SQL, FIRST_TABLE), pickRandomKeys(UPDATES_PER_ROUND));
      executeChange(addKeyFilter(DELETE_SQL, FIRST_TABLE), pickRandomKeys(DELETES_PER_ROUND));
    }
    insertRange(0, 0);
    return changeCount;
  }

  /**
   * Runs transactions that each insert 10 rows, update 8 random rows and delete 2. Returns the
   * number of changes.
   */
  long runSmallTransactions(int transactionCount) {
    long initialChangeCount = changeCount;
    // The final synchronous commit makes all of these transactions durable.
    source.execute("SET synchronous_commit = off");
    for (int i = 0; i < transactionCount; i++) {
      StatementBatch transaction = source.newBatch();
      String table = tables.get((int) ((newestKey + 1) / 10 % tables.size()));
      addChange(transaction, buildInsertSql(table), newestKey + 1, newestKey + 10);
      newestKey += 10;
      addChange(
          transaction,
          addKeyFilter(UPDATE_SQL, table),
          (Object) pickEarlierKeys(8, Math.min(newestKey, updatedKeyBound)));
      addChange(
          transaction, addKeyFilter(DELETE_SQL, table), (Object) pickEarlierKeys(2, newestKey));
      transaction.execute();
    }
    source.execute("RESET synchronous_commit");
    appendRows(1);
    return changeCount - initialChangeCount;
  }

  /** Inserts {@code rowCount} new rows in one transaction. */
  void appendRows(int rowCount) {
    StatementBatch transaction = source.newBatch();
    addChange(transaction, buildInsertSql(FIRST_TABLE), newestKey + 1, newestKey + rowCount);
    transaction.addQuery("SELECT now()::text", row -> lastChangeTime = row.getString(1)).execute();
    newestKey += rowCount;
  }

  /** Returns the start time of the last {@link #appendRows} transaction. */
  String getLastChangeTime() {
    return lastChangeTime;
  }

  /** Returns a query for the last appended row. */
  String buildNewestRowQuery() {
    return buildRowQuery(newestKey);
  }

  /**
   * Returns a query that aggregates every updated or unique column, with the same result in
   * Postgres and DuckDB.
   */
  String buildChecksumQuery() {
    return """
    SELECT status, paid, quantity, count(*), sum(amount * customer_id), min(note), max(note),
           sum(ascii(note) * customer_id)::bigint, min(created_at), max(created_at)
    FROM (%s) o GROUP BY 1, 2, 3\
    """
        .formatted(
            tables.stream()
                .map(table -> "SELECT * FROM public." + table)
                .collect(joining(" UNION ALL ")));
  }

  /** Returns a query for the unique note of the row that {@link #runBulkChanges} inserts last. */
  String buildEndMarkerQuery() {
    return buildRowQuery(0);
  }

  String buildAllRowsQuery() {
    return "SELECT "
        + joinColumns(SourceTableType.GeneratedColumnSpec::name)
        + " FROM public.orders";
  }

  private String buildRowQuery(long rowNumber) {
    return "SELECT note FROM orders, (SELECT "
        + rowNumber
        + "::int8 AS n) last WHERE id = "
        + tableType.keyExpression;
  }

  /**
   * Returns random keys that belong to the table of the newest key. Keys are assigned to tables
   * round-robin in blocks of ten.
   */
  private long[] pickEarlierKeys(int count, long bound) {
    long keyBlockIndex = (newestKey - 9) / 10;
    return random
        .longs(count, 0, bound)
        .map(key -> key - 10L * Math.floorMod(key / 10 - keyBlockIndex, tables.size()))
        .toArray();
  }

  private String addKeyFilter(String statement, String table) {
    return statement.formatted(table)
        + " WHERE id = ANY (ARRAY(SELECT "
        + tableType.keyExpression
        + " FROM unnest(?::int8[]) n))";
  }

  private void insertRange(long firstKey, long lastKey) {
    executeChange(buildInsertSql(FIRST_TABLE), firstKey, lastKey);
  }

  private String buildInsertSql(String table) {
    return "INSERT INTO "
        + table
        + " SELECT "
        + joinColumns(SourceTableType.GeneratedColumnSpec::valueExpression)
        + " FROM generate_series(?::int8, ?::int8) n";
  }

  private Object pickRandomKeys(int count) {
    return random
        .longs(Math.min(count, 1 + count * (long) insertCount / 20_000), 1, insertCount + 1)
        .toArray();
  }

  private void executeChange(String sql, Object... parameters) {
    StatementBatch transaction = source.newBatch();
    addChange(transaction, sql, parameters);
    transaction.execute();
  }

  private void addChange(StatementBatch transaction, String sql, Object... parameters) {
    String countingSql = "WITH changed AS (" + sql + " RETURNING 1) SELECT count(*) FROM changed";
    transaction.addQuery(countingSql, row -> changeCount += row.getLong(1), parameters);
  }

  private String joinColumns(Function<SourceTableType.GeneratedColumnSpec, String> formatter) {
    return tableType.listColumns().stream().map(formatter).collect(joining(", "));
  }
}
