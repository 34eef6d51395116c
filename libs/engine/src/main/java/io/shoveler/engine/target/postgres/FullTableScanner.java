package io.shoveler.engine.target.postgres;

import static java.util.stream.Collectors.joining;

import io.shoveler.core.Position;
import io.shoveler.core.RowId;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.engine.target.MirrorRow;
import io.shoveler.engine.target.TableLayout;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.function.Consumer;

/** Reads all rows of a table, including those that the sink did not write. */
final class FullTableScanner {
  private static final int MAX_FETCH_ROWS = 10_000;

  private FullTableScanner() {}

  static void scanTable(
      PostgresConnection database, TableLayout layout, Consumer<MirrorRow> consumer) {
    database.executeVerbatim(
        RowCursor.DECLARE_PREFIX
            + "SELECT coalesce(_row_id, ''), _position"
            + layout.columns().stream()
                .map(column -> ", " + TableStatements.buildTextExpression(column))
                .collect(joining())
            + " FROM "
            + layout.name().toSql());
    RowCursor.fetchAllRows(database, MAX_FETCH_ROWS, result -> readRow(layout, result), consumer);
  }

  private static MirrorRow readRow(TableLayout layout, ResultSet result) throws SQLException {
    byte[] position = result.getBytes(2);
    return new MirrorRow(
        new RowId(result.getBytes(1)),
        position == null ? Position.ZERO : Position.fromBytes(position),
        0,
        RowCursor.readValues(layout, result, 3));
  }
}
