package io.shoveler.source.postgres.snapshot;

import static java.util.stream.Collectors.joining;

import io.shoveler.core.Sql;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.source.postgres.catalog.CatalogTable;
import io.shoveler.source.postgres.catalog.ColumnMasker;
import io.shoveler.source.records.RelationSchema;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * Queries a table within one transaction's MVCC snapshot. The transaction holds a lock that
 * prevents changes to the table's definition until the marker has been written.
 *
 * @param fromSql the FROM item of the queries
 */
record SnapshotQueries(
    PostgresConnection database,
    CatalogTable table,
    RelationSchema tableSchema,
    MvccSnapshot mvccSnapshot,
    String selectListSql,
    String fromSql) {

  static SnapshotQueries of(
      PostgresConnection database,
      CatalogTable table,
      RelationSchema tableSchema,
      ColumnMasker masks,
      Optional<String> overrideQuery) {
    // The key types' schemas go on the search path: comparing keys with an operator other than the
    // index's would skip rows.
    String keySchemas =
        tableSchema.keyIndexes().stream()
            .map(index -> tableSchema.columns().get(index).type().getBaseType().schema())
            .filter(Objects::nonNull)
            .map(schema -> "," + Sql.quoteIdentifier(schema))
            .collect(joining());
    MvccSnapshot mvccSnapshot =
        database
            .queryFirst(
                "SELECT pg_current_snapshot()::text, set_config('search_path', trim(',' FROM current_setting('search_path') || ?), true)",
                row -> MvccSnapshot.parse(row.getString(1)),
                keySchemas)
            .orElseThrow();
    String selectListSql =
        tableSchema.columns().stream()
            .map(column ->
                masks.isExcluded(table.name(), column.name())
                    ? "NULL"
                    : Sql.quoteIdentifier(column.name()))
            .collect(joining(", "));
    String fromSql =
        overrideQuery.orElseGet(() ->
            table.rowFilter() == null
                ? ""
                : "SELECT * FROM " + table.toRelationSql() + " WHERE " + table.rowFilter());
    return new SnapshotQueries(
        database,
        table,
        tableSchema,
        mvccSnapshot,
        selectListSql,
        fromSql.isEmpty()
            ? table.toRelationSql()
            : "(" + Sql.escapeQuestionMarks(fromSql) + "\n) t");
  }

  AdaptiveRowCursor selectAllRows() {
    return openCursor("", List.of());
  }

  AdaptiveRowCursor selectAnyRow() {
    return openCursor(" LIMIT 1", List.of());
  }

  /**
   * Selects up to {@code limit} rows after {@code key} in key order, or from the first row if
   * {@code key} is empty.
   */
  AdaptiveRowCursor selectRowsAfterKey(List<String> key, int limit) {
    return openCursor(
        (key.isEmpty()
                ? ""
                : " WHERE (" + buildKeyColumnsSql() + ") > " + buildKeyPlaceholdersSql())
            + " ORDER BY "
            + buildKeyColumnsSql()
            + " LIMIT "
            + limit,
        key);
  }

  AdaptiveRowCursor selectRowsByKeys(List<List<String>> keys) {
    return openCursor(
        " WHERE ("
            + buildKeyColumnsSql()
            + ") IN ("
            + String.join(", ", Collections.nCopies(keys.size(), buildKeyPlaceholdersSql()))
            + ")",
        keys.stream().flatMap(List::stream).toList());
  }

  private AdaptiveRowCursor openCursor(String sqlSuffix, List<String> parameters) {
    return new AdaptiveRowCursor(
        database, "SELECT " + selectListSql + " FROM " + fromSql + sqlSuffix, parameters);
  }

  private String buildKeyColumnsSql() {
    return tableSchema.keyIndexes().stream()
        .map(index -> Sql.quoteIdentifier(tableSchema.columns().get(index).name()))
        .collect(joining(", "));
  }

  private String buildKeyPlaceholdersSql() {
    return tableSchema.keyIndexes().stream()
        .map(index -> "?::text::" + table.columns().get(index).castTypeSql())
        .collect(joining(", ", "(", ")"));
  }
}
