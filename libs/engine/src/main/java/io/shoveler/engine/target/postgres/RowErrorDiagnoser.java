package io.shoveler.engine.target.postgres;

import io.shoveler.core.BadDataException;
import io.shoveler.core.ColumnType;
import io.shoveler.core.TypeKind;
import io.shoveler.core.db.DatabaseException;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.SqlState;
import io.shoveler.engine.target.MirrorRow;
import io.shoveler.engine.target.TableLayout;
import io.shoveler.engine.target.TargetColumn;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/**
 * Finds the column that caused Postgres to reject a row, and reports the cause without quoting the
 * value.
 */
final class RowErrorDiagnoser {
  private RowErrorDiagnoser() {}

  /**
   * Rolls back the failed transaction, and returns an error that explains why {@code row} was
   * rejected.
   */
  static BadDataException diagnoseError(
      PostgresConnection database, TableLayout layout, MirrorRow row, DatabaseException error) {
    database.execute("ROLLBACK");
    if (error.hasSqlState(SqlState.DATA_EXCEPTION_CLASS)) {
      for (int i = 0; i < row.values().length; i++) {
        TargetColumn column = layout.columns().get(i);
        if (row.values()[i] instanceof String text) {
          if (text.indexOf('\0') >= 0) {
            return new BadDataException(
                column.name(),
                "Postgres cannot store a NUL character in text",
                "Make the column bytea in table.<name>.column-types");
          }
          if (!isValidValue(database, column.type(), text)) {
            return BadDataException.ofIncompatibleValue("the value is not a valid " + column.type())
                .withColumn(column.name());
          }
        }
      }
      return BadDataException.ofIncompatibleValue(
          "a value is out of its column's range (SQLSTATE " + error.getSqlState() + ")");
    }
    ServerErrorMessage serverError =
        error.getCause() instanceof PSQLException cause ? cause.getServerErrorMessage() : null;
    return serverError == null
        ? new BadDataException(String.valueOf(error.getMessage()), "Fix the target table")
        : new BadDataException(
            findConstrainedColumns(database, layout, serverError),
            String.valueOf(serverError.getMessage()),
            "Drop or relax that constraint, index or trigger in the target, or exclude the column with table.<name>.exclude-columns");
  }

  private static @Nullable String findConstrainedColumns(
      PostgresConnection database, TableLayout layout, ServerErrorMessage serverError) {
    if (serverError.getColumn() != null || serverError.getConstraint() == null) {
      return serverError.getColumn();
    }
    List<String> columns =
        database.queryRows(
            """
            SELECT attname FROM pg_attribute WHERE attrelid = to_regclass(?) AND attnum IN (
              SELECT unnest(conkey) FROM pg_constraint WHERE conrelid = attrelid AND conname = ?
              UNION SELECT unnest(indkey) FROM pg_index JOIN pg_class c ON c.oid = indexrelid
              WHERE indrelid = attrelid AND relname = ?)\
            """,
            result -> result.getString(1),
            layout.name().toSql(),
            serverError.getConstraint(),
            serverError.getConstraint());
    return columns.isEmpty() ? null : String.join("\", \"", columns);
  }

  private static boolean isValidValue(PostgresConnection database, ColumnType type, String text) {
    try {
      // The explicit cast truncates an overlong value, which the comparison then detects.
      return database.hasRows(
          "SELECT WHERE concat(?::text::"
              + type.toSql()
              + ") = concat(?::text::"
              + type.toSqlWithoutModifier()
              + ") OR "
              + (type.kind() != TypeKind.TEXT),
          text,
          text);
    } catch (DatabaseException e) {
      if (e.isBadData()) {
        return false;
      }
      throw e;
    }
  }
}
