package io.shoveler.engine.target.postgres;

import static java.util.stream.Collectors.joining;

import io.shoveler.core.ColumnType;
import io.shoveler.core.RowIdEncoder;
import io.shoveler.core.Sql;
import io.shoveler.core.TypeKind;
import io.shoveler.core.db.ColumnArrays;
import io.shoveler.engine.target.TableLayout;
import io.shoveler.engine.target.TargetColumn;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The SQL statements for one table. Rows are looked up through the key's index and then modified by
 * {@code ctid}, which avoids a second index search and leaves the planner no slow plan to choose.
 *
 * @param lookupKeyIndexes the indexes of the columns by which rows are looked up; empty for the row
 *     id
 */
record TableStatements(
    List<Integer> lookupKeyIndexes,
    LookupQueries positionLookup,
    LookupQueries rowLookup,
    String prefixLookupSql,
    String insertSql,
    String copySql,
    String updateSql,
    String deleteSql,
    String scanSql) {
  /**
   * Two lookup queries whose results differ only in their first column.
   *
   * @param ordinalSql returns each key's ordinal among the requested keys
   * @param rowIdSql returns the stored row id. It is a single index scan, and thus several times
   *     faster; null unless the key is one scalar column.
   */
  record LookupQueries(String ordinalSql, @Nullable String rowIdSql) {}

  static final List<TargetColumn> ADDED_COLUMNS =
      List.of(
          new TargetColumn(0, TableLayout.ROW_ID, ColumnType.BYTES, true, null),
          new TargetColumn(0, TableLayout.POSITION, ColumnType.BYTES, true, null),
          new TargetColumn(0, TableLayout.CHANGED_AT, ColumnType.TIMESTAMPTZ, true, null));

  /**
   * Returns the source's key columns, or an empty list if Postgres treats values with different row
   * ids as equal, as for citext. Such rows must be able to coexist during a primary-key update.
   */
  static List<Integer> getLookupKeyIndexes(TableLayout layout) {
    return layout.keyIndexes().stream()
            .allMatch(columnIndex ->
                RowIdEncoder.matchesPostgresEquality(layout.columns().get(columnIndex).type()))
        ? layout.keyIndexes()
        : List.of();
  }

  /** Returns the layout's columns, followed by those that are added to every table. */
  static List<TargetColumn> getStoredColumns(TableLayout layout) {
    return Stream.concat(layout.columns().stream(), ADDED_COLUMNS.stream()).toList();
  }

  static TableStatements of(TableLayout layout) {
    String table = layout.name().toSql();
    List<Integer> keyIndexes = getLookupKeyIndexes(layout);
    List<TargetColumn> keyColumns =
        keyIndexes.isEmpty()
            ? ADDED_COLUMNS.subList(0, 1)
            : keyIndexes.stream().map(layout.columns()::get).toList();
    String lateralSelect =
        "SELECT k.n, t.* FROM "
            + buildUnnestSubquery(keyColumns, ", generate_series(1, ?::int)")
            + " k("
            + buildAliasList(keyColumns)
            + ", n), LATERAL (SELECT tableoid::int8, ctid::text, _position";
    String lateralFilter =
        " FROM "
            + table
            + " t WHERE "
            + joinColumnFragments(
                keyColumns, " AND ", (column, value) -> "t." + column + " = " + value)
            + " LIMIT 1) t";
    ColumnType keyType = keyColumns.getFirst().type();
    String rowIdSelect = "SELECT _row_id, tableoid::int8, ctid::text, _position";
    String anyKeyFilter =
        keyColumns.size() > 1 || keyType.getBaseType().kind() == TypeKind.ARRAY
            ? null
            : " FROM "
                + table
                + " WHERE "
                + Sql.quoteIdentifier(keyColumns.getFirst().name())
                + " = ANY ("
                + ColumnArrays.buildCastSql(ColumnArrays.buildPlaceholderSql(keyType), keyType)
                + "[])";
    String valueColumns =
        ", _row_id, concat(_changed_at)"
            + layout.columns().stream()
                .map(column -> ", " + buildTextExpression(column))
                .collect(joining());
    List<TargetColumn> storedColumns = getStoredColumns(layout);
    String addressArrays = ", unnest(?::int8[]), unnest(?::text[])";
    String addressFilter =
        " WHERE t.ctid = k.address::tid AND t.tableoid = k.holder::oid RETURNING 1) SELECT count(*) FROM changed";
    return new TableStatements(
        keyIndexes,
        new LookupQueries(
            lateralSelect + lateralFilter,
            anyKeyFilter == null ? null : rowIdSelect + anyKeyFilter),
        new LookupQueries(
            lateralSelect + valueColumns + lateralFilter,
            anyKeyFilter == null ? null : rowIdSelect + valueColumns + anyKeyFilter),
        "SELECT t.* FROM unnest(?::bytea[]) k(prefix), LATERAL (SELECT tableoid::int8, ctid::text, _position, _row_id FROM "
            + table
            + " WHERE _row_id >= k.prefix AND _row_id < k.prefix || decode(repeat('ff', 32), 'hex') OFFSET 0) t",
        "INSERT INTO "
            + table
            + " ("
            + joinColumnFragments(storedColumns, ", ", (column, _) -> column)
            + ") OVERRIDING SYSTEM VALUE SELECT "
            + joinColumnFragments(storedColumns, ", ", (_, value) -> value)
            + " FROM "
            + buildUnnestSubquery(storedColumns, "")
            + " k("
            + buildAliasList(storedColumns)
            + ")",
        "COPY "
            + table
            + " ("
            + joinColumnFragments(storedColumns, ", ", (column, _) -> column)
            + ") FROM STDIN",
        "WITH changed AS (UPDATE "
            + table
            + " t SET "
            + IntStream.range(0, storedColumns.size())
                .mapToObj(i -> buildAssignment(storedColumns.get(i), "k.c" + i))
                .collect(joining(", "))
            + " FROM "
            + buildUnnestSubquery(storedColumns, addressArrays)
            + " k("
            + buildAliasList(storedColumns)
            + ", holder, address)"
            + addressFilter,
        "WITH changed AS (DELETE FROM "
            + table
            + " t USING unnest(?::int8[], ?::text[]) k(holder, address)"
            + addressFilter,
        "SELECT _position" + valueColumns + " FROM " + table + " WHERE _position < ?");
  }

  /**
   * Returns the statement for {@link io.shoveler.engine.target.InPlaceVersionCloser}. Run it as a
   * merge join, which needs a single index scan.
   */
  static String buildCloseVersionsSql(TableLayout layout, int firstColumnIndex) {
    List<TargetColumn> updatedColumns =
        layout.columns().subList(firstColumnIndex, layout.columns().size());
    return
"""
UPDATE %1$s t SET %2$s, _row_id = t._row_id || t._position
FROM %3$s k(%4$s, id, position, n)
WHERE t._row_id = ANY (?::bytea[]) AND t._row_id = k.id AND t._position <> k.position RETURNING k.n\
"""
        .formatted(
            layout.name().toSql(),
            joinColumnFragments(updatedColumns, ", ", (column, value) -> column + " = " + value),
            buildUnnestSubquery(
                updatedColumns,
                ", unnest(?::bytea[]), unnest(?::bytea[]), generate_series(1, ?::int)"),
            buildAliasList(updatedColumns));
  }

  /**
   * Returns a SET item that reuses an unchanged TOAST value. Postgres rewrites the value unless it
   * is assigned the stored datum itself.
   */
  private static String buildAssignment(TargetColumn column, String element) {
    String name = Sql.quoteIdentifier(column.name());
    String value = ColumnArrays.buildCastSql(element, column.type());
    TypeKind kind = column.type().getBaseType().kind();
    if (TableLayout.ADDED_COLUMNS.contains(column.name())
        || (kind != TypeKind.TEXT && kind != TypeKind.JSON && kind != TypeKind.BYTES)) {
      return name + " = " + value;
    }
    String storedValue = "t." + name;
    return "%s = CASE WHEN pg_column_size(%s) > 1000 AND %s = %s THEN %s ELSE %s END"
        .formatted(
            name,
            storedValue,
            kind == TypeKind.BYTES ? storedValue : storedValue + "::text COLLATE \"C\"",
            element,
            storedValue,
            value);
  }

  /**
   * Returns an expression for the column's text. Unlike a cast to text, concat uses the output
   * function, as the source does.
   */
  static String buildTextExpression(TargetColumn column) {
    String name = Sql.quoteIdentifier(column.name());
    TypeKind kind = column.type().getBaseType().kind();
    // For these types both give the same text, and the cast is faster.
    return kind.isInteger() || kind == TypeKind.NUMERIC || kind == TypeKind.TEXT
        ? name + "::text"
        : "CASE WHEN num_nulls(" + name + ") = 0 THEN concat(" + name + ") END";
  }

  /**
   * Returns a subquery that unnests in the select list, which streams the values. In FROM, unnest
   * materializes each array first.
   */
  private static String buildUnnestSubquery(List<TargetColumn> columns, String extraSelectItems) {
    return columns.stream()
        .map(column -> "unnest(" + ColumnArrays.buildPlaceholderSql(column.type()) + ")")
        .collect(joining(", ", "(SELECT ", extraSelectItems + ")"));
  }

  private static String buildAliasList(List<TargetColumn> columns) {
    return IntStream.range(0, columns.size()).mapToObj(i -> "c" + i).collect(joining(", "));
  }

  /** Joins one fragment for each column, built from its name and its unnested value. */
  private static String joinColumnFragments(
      List<TargetColumn> columns, String separator, BiFunction<String, String, String> fragment) {
    return IntStream.range(0, columns.size())
        .mapToObj(i ->
            fragment.apply(
                Sql.quoteIdentifier(columns.get(i).name()),
                ColumnArrays.buildCastSql("k.c" + i, columns.get(i).type())))
        .collect(joining(separator));
  }
}
