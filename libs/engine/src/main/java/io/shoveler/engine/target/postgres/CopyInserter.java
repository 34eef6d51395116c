package io.shoveler.engine.target.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shoveler.core.ColumnType;
import io.shoveler.core.ColumnValues;
import io.shoveler.core.db.DatabaseException;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.engine.target.MirrorRow;
import io.shoveler.engine.target.TableLayout;
import io.shoveler.engine.target.TargetColumn;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.PGCopyOutputStream;

/**
 * Inserts rows with COPY, which needs more round trips than INSERT but is much faster for many
 * rows.
 */
final class CopyInserter {
  private CopyInserter() {}

  static void insertRows(
      PostgresConnection database, String sql, TableLayout layout, List<MirrorRow> rows) {
    List<TargetColumn> columns = TableStatements.getStoredColumns(layout);
    Optional<BinaryCopyWriter> binaryWriter = BinaryCopyWriter.of(database, layout.name(), columns);
    Iterable<@Nullable Object[]> storedRows =
        () -> rows.stream().map(CopyInserter::toStoredValues).iterator();
    try {
      // Postgres processes one buffer while the next is filled.
      PGCopyOutputStream copyStream =
          new PGCopyOutputStream(
              database.getJdbcConnection().unwrap(PGConnection.class),
              binaryWriter.isPresent() ? sql + " (FORMAT binary)" : sql);
      if (binaryWriter.isPresent()) {
        binaryWriter.get().writeRows(new DataOutputStream(copyStream), storedRows);
      } else {
        for (@Nullable Object[] row : storedRows) {
          copyStream.write(formatTextRow(columns, row).getBytes(UTF_8));
        }
      }
      copyStream.endCopy();
    } catch (SQLException e) {
      throw new DatabaseException(e);
    } catch (IOException e) {
      throw e.getCause() instanceof SQLException cause
          ? new DatabaseException(cause)
          : new UncheckedIOException(e);
    }
  }

  private static @Nullable Object[] toStoredValues(MirrorRow row) {
    int columnCount = row.values().length;
    @Nullable Object[] storedValues = Arrays.copyOf(row.values(), columnCount + 3, Object[].class);
    storedValues[columnCount] = row.id().getBytes();
    storedValues[columnCount + 1] = row.position().toBytes();
    storedValues[columnCount + 2] = row.changedAtMicros();
    return storedValues;
  }

  private static String formatTextRow(List<TargetColumn> columns, @Nullable Object[] row) {
    StringBuilder line = new StringBuilder();
    for (int i = 0; i < row.length; i++) {
      appendTextField(line, columns.get(i).type(), row[i]).append(i < row.length - 1 ? '\t' : '\n');
    }
    return line.toString();
  }

  private static StringBuilder appendTextField(
      StringBuilder out, ColumnType type, @Nullable Object value) {
    if (value == null) {
      return out.append("\\N");
    }
    String text = ColumnValues.formatValue(type, value);
    if (value instanceof String) {
      return out.append(
          text.replace("\\", "\\\\")
              .replace("\t", "\\t")
              .replace("\n", "\\n")
              .replace("\r", "\\r"));
    }
    return (value instanceof byte[] ? out.append('\\') : out).append(text);
  }
}
