package io.shoveler.cli.commands;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the table and CSV output formats. */
class RowFormatTest {
  private static final String EDGE_CASE_QUERY =
      "FROM (VALUES (1, NULL), (22, ''), (333, 'a,\"b\"' || chr(10) || 'c')) t(id, \"a,b\")";

  @Test
  void alignsTableColumnsAndEscapesNewlines() throws SQLException {
    assertThat(formatQueryResult(RowFormat.TABLE, EDGE_CASE_QUERY))
        .isEqualTo("id   a,b\n---  --------\n1    NULL\n22   \n333  a,\"b\"\\nc\n");
  }

  @Test
  void distinguishesNullFromEmptyStringInCsv() throws SQLException {
    assertThat(formatQueryResult(RowFormat.CSV, EDGE_CASE_QUERY))
        .isEqualTo("id,\"a,b\"\n1,\n22,\"\"\n333,\"a,\"\"b\"\"\nc\"\n");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1_000, 1_001, 2_500})
  void printsEveryRowAsTable(int rowCount) throws SQLException {
    assertThat(formatQueryResult(RowFormat.TABLE, "FROM range(" + rowCount + ")").lines().skip(2))
        .isEqualTo(IntStream.range(0, rowCount).mapToObj(String::valueOf).toList());
  }

  private static String formatQueryResult(RowFormat format, String query) throws SQLException {
    var output = new StringWriter();
    try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:")) {
      format.printRows(duckDb.createStatement().executeQuery(query), new PrintWriter(output));
    }
    return output.toString();
  }
}
