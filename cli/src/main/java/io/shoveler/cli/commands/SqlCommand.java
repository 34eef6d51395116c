package io.shoveler.cli.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shoveler.cli.config.ConnectorFile;
import io.shoveler.cli.config.SinkLakeFactory;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.Sql;
import io.shoveler.ducklake.LakeReader;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code shoveler sql}: runs one SELECT on a lake and prints the result. */
@Command(
    name = "sql",
    description = "Queries a lake's tables in DuckDB SQL, without a DuckDB extension.")
public final class SqlCommand implements Runnable {
  /**
   * DuckDB's {@code query} function accepts only a single SELECT, and its cast to VARCHAR is
   * lossless.
   */
  private static final String CAST_TO_TEXT_SQL = "SELECT COLUMNS(*)::VARCHAR FROM query(%s)";

  @Parameters(paramLabel = "SINK.json", description = "The DuckLake sink connector's JSON file.")
  private Path sinkFile = Path.of("");

  @Parameters(paramLabel = "QUERY", description = "A single SELECT.")
  private String query = "";

  @Option(names = "--format", description = "${COMPLETION-CANDIDATES} (default: ${DEFAULT-VALUE}).")
  private RowFormat format = RowFormat.TABLE;

  @Override
  public void run() {
    try (LakeReader lakeReader =
            SinkLakeFactory.of(ConnectorFile.readResolved(sinkFile)).openReader();
        Statement statement = lakeReader.getConnection().createStatement();
        ResultSet rows =
            statement.executeQuery(CAST_TO_TEXT_SQL.formatted(Sql.quoteLiteral(query)))) {
      var out = new PrintWriter(System.out, false, UTF_8);
      format.printRows(rows, out);
      out.flush();
    } catch (SQLException e) {
      throw new ShovelerException(String.valueOf(e.getMessage()), e);
    }
  }
}
