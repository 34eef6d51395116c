package io.shoveler.it;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import io.shoveler.core.Sql;
import io.shoveler.core.TableName;
import io.shoveler.engine.target.TableLayout;
import io.shoveler.stack.SqlSession;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The two target types, each with its sink connector and its SQL for reading values in Postgres's
 * text representation.
 */
enum TargetType {
  POSTGRES("io.shoveler.sink.PostgresSinkConnector") {

    @Override
    String toTextExpression(String column, String type) {
      return "CASE WHEN num_nulls(" + column + ") = 0 THEN concat(" + column + ") END";
    }
  },

  LAKE("io.shoveler.sink.DuckLakeSinkConnector") {

    @Override
    String toTextExpression(String column, String type) {
      if (type.endsWith("[]")) {
        String element = toTextExpression("x", type.substring(0, type.length() - 2));
        return "'{' || coalesce(array_to_string(list_transform("
            + column
            + ", lambda x: coalesce('\"' || replace(replace("
            + element
            + ", '\\', '\\\\'), '\"', '\\\"') || '\"', 'NULL')), ','), '') || CASE WHEN "
            + column
            + " IS NOT NULL THEN '}' END";
      }
      if (type.equals("BLOB")) {
        return "'\\x' || hex(" + column + ")";
      }
      return type.startsWith("DATE") || type.startsWith("TIMESTAMP")
          ? "regexp_replace(" + column + "::VARCHAR, '(.*) \\(BC\\)(.*)', '\\1\\2 BC')"
          : column + "::VARCHAR";
    }
  };

  final String connectorClass;

  TargetType(String connectorClass) {
    this.connectorClass = connectorClass;
  }

  /**
   * Returns a SQL expression that formats {@code column} as text that Postgres parses to the same
   * value.
   */
  abstract String toTextExpression(String column, String type);

  /**
   * Returns every row of {@code table} as text. Asserts that its source columns are exactly {@code
   * columns}.
   */
  List<List<String>> readTableRows(SqlSession session, TableName table, List<String> columns) {
    Map<String, String> columnTypes =
        session.queryColumnTypes("SELECT * FROM " + table.toSql() + " LIMIT 0");
    Set<String> dataColumns =
        Sets.filter(columnTypes.keySet(), name -> !TableLayout.ADDED_COLUMNS.contains(name));
    assertThat(dataColumns)
        .as("the columns of %s in %s", table, this)
        .containsExactlyInAnyOrderElementsOf(columns);
    return session.queryRows(
        columns.stream()
            .map(name -> toTextExpression(Sql.quoteIdentifier(name), columnTypes.get(name)))
            .collect(joining(", ", "SELECT ", " FROM " + table.toSql())));
  }
}
