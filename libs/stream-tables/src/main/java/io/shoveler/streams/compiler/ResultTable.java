package io.shoveler.streams.compiler;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.shoveler.core.Sql;
import io.shoveler.core.TableName;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.streams.delta.Delta;
import io.shoveler.streams.delta.PlanColumn;
import io.shoveler.streams.delta.RefreshProgram;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;

/** The table that users read. It has the query's columns, followed by {@code _row_id}. */
public record ResultTable(TableName name, List<ResultColumn> columns) {
  public static final String ROW_ID = "_row_id";

  /** A result column. Its {@code type} includes the collation, if any. */
  public record ResultColumn(
      @JsonProperty("name") String name, @JsonProperty("type") String type) {}

  public static List<ResultColumn> readColumns(PostgresConnection database, String relation) {
    return database.queryRows(
        """
        SELECT attname, format_type(atttypid, atttypmod)
          || CASE WHEN attcollation <> typcollation THEN ' COLLATE ' || attcollation::regcollation ELSE '' END
        FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
        WHERE attrelid = ?::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum\
        """,
        row -> new ResultColumn(row.getString(1), row.getString(2)),
        relation);
  }

  /**
   * Deletes all rows and alters the table to have {@code columns}. The table is not recreated, so
   * it keeps its grants, and the indexes and views on the columns before the first one whose name
   * differs.
   */
  public void resetTable(PostgresConnection database) {
    database.executeVerbatim(
        "CREATE TABLE IF NOT EXISTS %1$s (); DELETE FROM %1$s".formatted(name.toSql()));
    List<ResultColumn> expectedColumns = new ArrayList<>(columns);
    expectedColumns.add(new ResultColumn(ROW_ID, "bytea"));
    List<ResultColumn> existingColumns = readColumns(database, name.toSql());
    if (existingColumns.equals(expectedColumns)) {
      return;
    }
    StringJoiner alterStatement = new StringJoiner(", ", "ALTER TABLE " + name.toSql() + " ", "");
    int keptCount = 0;
    while (keptCount < Math.min(existingColumns.size(), columns.size())
        && existingColumns.get(keptCount).name.equals(columns.get(keptCount).name)) {
      ResultColumn column = columns.get(keptCount);
      if (!existingColumns.get(keptCount++).equals(column)) {
        alterStatement.add(
            "ALTER " + Sql.quoteIdentifier(column.name) + " TYPE " + column.type + " USING NULL");
      }
    }
    existingColumns.stream()
        .skip(keptCount)
        .forEach(column -> alterStatement.add("DROP " + Sql.quoteIdentifier(column.name)));
    expectedColumns.stream()
        .skip(keptCount)
        .forEach(column ->
            alterStatement.add("ADD " + Sql.quoteIdentifier(column.name) + " " + column.type));
    database.executeVerbatim(
        alterStatement + "; CREATE INDEX ON " + name.toSql() + " (shoveler.id_probe(_row_id))");
  }

  /**
   * Applies a consolidated delta, and counts the written rows in {@code rows_out}. Equal rows may
   * share a row id. A row to delete that is not found leaves a NULL in {@code places$}, which
   * raises an error.
   */
  void applyDelta(
      RefreshProgram program, Delta delta, List<PlanColumn> outputs, List<PlanColumn> uniqueKey) {
    String rowIdSql =
        uniqueKey.stream()
            .map(ResultTable::buildRowIdPartSql)
            .collect(joining("", "'\\x01'::bytea", ""));
    Function<PlanColumn, String> storedValueSql =
        column -> "t." + Sql.quoteIdentifier(columns.get(outputs.indexOf(column)).name);
    Delta removals = delta.selectRemovals();
    program.addStatement(
        removals,
        """
        DECLARE
          places$ tid[] := ARRAY(SELECT place FROM (SELECT generate_series(d.w, -1), unnest(ARRAY(
              SELECT ctid FROM %1$s t WHERE shoveler.id_probe(t._row_id) = shoveler.id_probe(d.id)
                AND t._row_id = d.id AND %4$s LIMIT -d.w)) AS place
            FROM (SELECT *, %2$s AS id FROM %3$s OFFSET 0) d) d);
        BEGIN
          DELETE FROM %1$s t WHERE t.ctid = ANY (places$);
          GET DIAGNOSTICS rows_out = ROW_COUNT;
          IF rows_out < cardinality(places$) THEN
            RAISE data_corrupted USING MESSAGE = 'something else has changed its rows';
          END IF;
        END\
        """
            .formatted(
                name.toSql(),
                rowIdSql,
                removals.toFromItem(),
                PlanColumn.buildIdenticalCondition(outputs, storedValueSql)));
    Delta additions = delta.selectAdditions();
    program.addStatement(
        additions,
        """
        INSERT INTO %s SELECT %s%s FROM (SELECT *, generate_series(1, w) FROM %s) d;
          GET DIAGNOSTICS written = ROW_COUNT;
          rows_out := rows_out + written\
        """
            .formatted(
                name.toSql(), PlanColumn.formatNames(outputs), rowIdSql, additions.toFromItem()));
  }

  private static String buildRowIdPartSql(PlanColumn column) {
    String type = column.type().name();
    String cast = "::text";
    if (type.matches("int[248]|oid")) {
      cast = "::int8";
    } else if (type.equals("money")) {
      cast = "::numeric";
    } else if (type.matches("float[48]")) {
      cast = "::float8";
    } else if (type.matches(
        "numeric|bool|bytea|uuid|date|time|timetz|timestamp|timestamptz|interval")) {
      cast = "";
    }
    return " || coalesce(shoveler.id_part(d." + column.toSql() + cast + "), '\\xfe')";
  }
}
