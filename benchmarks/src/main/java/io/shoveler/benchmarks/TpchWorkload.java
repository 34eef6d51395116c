package io.shoveler.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import com.google.common.io.Resources;
import io.shoveler.core.ColumnType;
import io.shoveler.core.ColumnValues;
import io.shoveler.core.change.Operation;
import io.shoveler.core.change.SourceColumn;
import io.shoveler.core.change.SourceTable;
import io.shoveler.core.db.PostgresConnection;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.postgresql.PGConnection;
import org.postgresql.copy.PGCopyOutputStream;

/**
 * The TPC-H data set in two copies: ordinary tables in schema {@code plain}, with the indexes that
 * TPC-H allows, and their mirrors in {@code public}, over which each query is a stream table.
 */
final class TpchWorkload {
  static final List<Integer> QUERY_NUMBERS = IntStream.rangeClosed(1, 22).boxed().toList();

  private static final Map<String, List<String>> COMPOSITE_KEYS =
      Map.of(
          "lineitem", List.of("l_orderkey", "l_linenumber"),
          "partsupp", List.of("ps_partkey", "ps_suppkey"));

  private static final List<String> INDEXES =
      List.of(
          "lineitem (l_partkey, l_suppkey)",
          "lineitem (l_suppkey)",
          "lineitem (l_shipdate)",
          "orders (o_custkey)",
          "orders (o_orderdate)",
          "partsupp (ps_suppkey)",
          "customer (c_nationkey)",
          "supplier (s_nationkey)");

  private final ApplyWorkerDriver driver;
  private final PostgresConnection database;
  private final Map<String, SourceTable> tables = new HashMap<>();
  private int round;

  TpchWorkload(ApplyWorkerDriver driver, double scaleFactor) throws IOException, SQLException {
    this.driver = driver;
    this.database = driver.database;
    database.execute("CREATE SCHEMA plain");
    database.execute("SET search_path = plain");
    for (TpchTable<?> table : TpchTable.getTables()) {
      loadTable(table, scaleFactor);
    }
    driver.commitAndGetMillis();
    INDEXES.forEach(index -> database.execute("CREATE INDEX ON " + index));
    database.execute("VACUUM ANALYZE");
  }

  private <E extends TpchEntity> void loadTable(TpchTable<E> table, double scaleFactor)
      throws IOException, SQLException {
    String name = table.getTableName();
    Map<String, ColumnType> types = new LinkedHashMap<>();
    table.getColumns().forEach(column -> types.put(column.getColumnName(), toColumnType(column)));
    List<String> keyColumns =
        COMPOSITE_KEYS.getOrDefault(name, List.of(table.getColumns().getFirst().getColumnName()));
    SourceTable source = ApplyWorkerDriver.createSourceTable(name, keyColumns, types);
    tables.put(name, source);
    StringJoiner columns = new StringJoiner(", ");
    types.forEach((column, type) -> columns.add(column + " " + type.toSql() + " NOT NULL"));
    database.execute(
        "CREATE TABLE %s (%s, PRIMARY KEY (%s))"
            .formatted(name, columns, String.join(", ", keyColumns)));
    PGConnection connection = database.getJdbcConnection().unwrap(PGConnection.class);
    try (OutputStream copyStream =
        new PGCopyOutputStream(connection, "COPY " + name + " FROM STDIN (DELIMITER '|')")) {
      for (E entity : table.createGenerator(scaleFactor, 1, 1)) {
        String line = entity.toLine().substring(0, entity.toLine().length() - 1);
        copyStream.write((line + "\n").getBytes(UTF_8));
        driver.addChange(
            source, Operation.INSERT, parseRow(source, Splitter.on('|').splitToList(line)));
      }
    }
  }

  private static ColumnType toColumnType(TpchColumn<?> column) {
    return switch (column.getType().getBase()) {
      case IDENTIFIER -> ColumnType.INT64;
      case INTEGER -> ColumnType.INT32;
      case DATE -> ColumnType.DATE;
      case DOUBLE -> ColumnType.ofNumeric(15, 2);
      case VARCHAR -> ColumnType.TEXT;
    };
  }

  private static Object[] parseRow(SourceTable table, List<String> textValues) {
    return IntStream.range(0, textValues.size())
        .mapToObj(i -> ColumnValues.parseValue(table.columns().get(i).type(), textValues.get(i)))
        .toArray();
  }

  /**
   * Returns the TPC-H library's SQL for {@code queryNumber}, with the view of query 15 rewritten as
   * a WITH clause.
   */
  static String loadQuery(int queryNumber) {
    try {
      return Resources.toString(
              Resources.getResource("io/trino/tpch/queries/q" + queryNumber + ".sql"), UTF_8)
          .replaceAll("(?s)CREATE OR REPLACE VIEW (\\w+) AS(.*?);", "WITH $1 AS ($2)")
          .replace(";", "");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Changes {@code changeRatio} of the orders and their line items: one third each is inserted,
   * deleted and updated.
   */
  void changeOrders(double changeRatio) {
    round++;
    long orderCount =
        database.queryFirst("SELECT count(*) FROM orders", row -> row.getLong(1)).orElseThrow();
    int ordersPerOperation = (int) Math.max(1, Math.round(orderCount * changeRatio / 3));
    List<String> keys =
        database.queryRows(
            "SELECT o_orderkey FROM orders ORDER BY hashint8extended(o_orderkey, ?) LIMIT ?",
            row -> row.getString(1),
            round,
            3 * ordersPerOperation);
    List<String> inClauses =
        Lists.transform(
            Lists.partition(keys, ordersPerOperation),
            part -> " IN (" + String.join(",", part) + ")");
    String keyShiftSql = " + " + round * 10_000_000_000L;

    executeChange("DELETE FROM lineitem WHERE l_orderkey" + inClauses.getFirst());
    executeChange("DELETE FROM orders WHERE o_orderkey" + inClauses.get(0));
    executeChange(
        "UPDATE orders SET o_totalprice = o_totalprice + 1, o_orderdate = o_orderdate + 20,"
            + " o_orderpriority = '2-HIGH' WHERE o_orderkey"
            + inClauses.get(1));
    executeChange(
        "UPDATE lineitem SET l_quantity = 51 - l_quantity, l_extendedprice = l_extendedprice + 3,"
            + " l_shipdate = l_shipdate + 20, l_receiptdate = l_receiptdate + 20 WHERE l_orderkey"
            + inClauses.get(1));
    // New orders are copies of existing ones, with different prices to avoid ties in rankings.
    insertModifiedCopies("orders", "o_orderkey", inClauses.get(2), keyShiftSql, "o_totalprice");
    insertModifiedCopies(
        "lineitem", "l_orderkey", inClauses.get(2), keyShiftSql, "l_extendedprice");
  }

  private void insertModifiedCopies(
      String table, String keyColumn, String inClause, String keyShiftSql, String priceColumn) {
    String values =
        requireNonNull(tables.get(table)).columns().stream()
            .map(SourceColumn::name)
            .map(name ->
                name
                    + (name.equals(keyColumn)
                        ? " % 10000000000" + keyShiftSql
                        : name.equals(priceColumn) ? " * 1.01" : ""))
            .collect(joining(", "));
    executeChange(
        "INSERT INTO %1$s SELECT %2$s FROM %1$s WHERE %3$s%4$s ON CONFLICT DO NOTHING"
            .formatted(table, values, keyColumn, inClause));
  }

  /**
   * Executes an INSERT, a DELETE or an UPDATE that does not change keys, and passes the resulting
   * changes to the sink.
   */
  void executeChange(String statement) {
    List<String> tokens = Splitter.on(' ').splitToList(statement);
    Operation operation = Operation.valueOf(tokens.getFirst());
    SourceTable table =
        requireNonNull(tables.get(tokens.get(operation == Operation.UPDATE ? 1 : 2)));
    PostgresConnection.RowMapper<Object[]> rowMapper =
        row -> {
          List<String> textValues = new ArrayList<>();
          while (textValues.size() < table.columns().size()) {
            textValues.add(row.getString(textValues.size() + 1));
          }
          return parseRow(table, textValues);
        };
    database
        .queryVerbatim(statement + " RETURNING *", rowMapper)
        .forEach(row -> driver.addChange(table, operation, row));
  }

  /**
   * Returns the size of the symmetric difference between the stream table of {@code queryNumber}
   * and the result of {@code expectedQuery}.
   */
  long countDifferences(int queryNumber, String expectedQuery) {
    driver.requireActive("q" + queryNumber);
    String sql =
        """
        WITH ours AS (SELECT (to_jsonb(t) - '_row_id')::text FROM public.q%d t),
          theirs AS (SELECT to_jsonb(t)::text FROM (%s) t)
        SELECT count(*) FROM ((TABLE ours EXCEPT ALL TABLE theirs) UNION ALL (TABLE theirs EXCEPT ALL TABLE ours)) d\
        """;
    return database
        .queryVerbatim(sql.formatted(queryNumber, expectedQuery), row -> row.getLong(1))
        .getFirst();
  }
}
