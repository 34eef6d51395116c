package io.shoveler.engine.target.postgres;

import com.google.common.primitives.Longs;
import io.shoveler.core.ColumnValues;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.engine.target.MirrorRow;
import io.shoveler.engine.target.TableLayout;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads a table through a cursor. The fetch size starts at one row, and grows within a limit in
 * bytes.
 */
final class RowCursor {
  /** Declares the cursor when a query is appended. */
  static final String DECLARE_PREFIX = "DECLARE shoveler_scan NO SCROLL CURSOR FOR ";

  private static final long MAX_FETCH_BYTES = 8 << 20;

  private RowCursor() {}

  /**
   * Reads the open cursor to its end, and closes it.
   *
   * @param maxFetchRows the maximum number of rows in one fetch
   */
  static void fetchAllRows(
      PostgresConnection database,
      int maxFetchRows,
      PostgresConnection.RowMapper<MirrorRow> mapper,
      Consumer<MirrorRow> consumer) {
    long maxRowBytes = 1;
    for (long fetchSize = 1; fetchSize > 0; ) {
      // A prepared FETCH would retain the result columns of the first cursor with this name.
      List<MirrorRow> rows =
          database.queryVerbatim("FETCH " + fetchSize + " FROM shoveler_scan", mapper);
      for (MirrorRow row : rows) {
        maxRowBytes = Math.max(maxRowBytes, row.estimateSizeBytes());
        consumer.accept(row);
      }
      fetchSize =
          rows.size() < fetchSize
              ? 0
              : Longs.constrainToRange(
                  MAX_FETCH_BYTES / maxRowBytes, 1, Math.min(maxFetchRows, 2 * fetchSize));
    }
    database.execute("CLOSE shoveler_scan");
  }

  /**
   * Reads columns that were selected with {@link TableStatements#buildTextExpression}, starting at
   * result column {@code firstColumn}.
   */
  static @Nullable Object[] readValues(TableLayout layout, ResultSet result, int firstColumn)
      throws SQLException {
    @Nullable Object[] values = new Object[layout.columns().size()];
    for (int i = 0; i < values.length; i++) {
      String text = result.getString(firstColumn + i);
      values[i] =
          text == null ? null : ColumnValues.parseValue(layout.columns().get(i).type(), text);
    }
    return values;
  }
}
