package io.shoveler.ducklake.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import io.shoveler.core.ColumnType;
import io.shoveler.core.Sql;
import io.shoveler.ducklake.types.DuckDbValues;
import io.shoveler.ducklake.types.LakeColumn;
import io.shoveler.ducklake.types.StorageKind;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Converts values to and from the column types of an inlined data table. DuckDB defines those
 * types: text is stored as bytea, and a date as text.
 */
final class InlinedValueCodec {
  private static final int MAX_COLUMNS = 1597;
  // A row must fit in a page after its long values move to TOAST, which leaves 24 bytes of each.
  private static final int MAX_ROW_BYTES = 7800;
  private static final int VARIABLE_LENGTH_BYTES = 28;
  private static final Set<String> RESERVED_COLUMN_NAMES =
      Set.of(
          DuckLakeFormat.ROW_ID_COLUMN,
          DuckLakeFormat.BEGIN_SNAPSHOT_COLUMN,
          DuckLakeFormat.END_SNAPSHOT_COLUMN,
          "xmin",
          "xmax",
          "cmin",
          "cmax",
          "ctid",
          "tableoid");

  private InlinedValueCodec() {}

  /** Returns whether Postgres can create a table with these columns and store any row in it. */
  static boolean canInline(List<LakeColumn> columns) {
    int rowBytes = 0;
    for (LakeColumn column : columns) {
      if (RESERVED_COLUMN_NAMES.contains(LakeColumn.foldCase(column.name()))
          || Utf8.encodedLength(column.name()) > Sql.MAX_NAME_BYTES) {
        return false;
      }
      int widthBytes =
          switch (StorageKind.of(column.type())) {
            case BOOLEAN -> 1;
            case INT16 -> 2;
            case INT32, FLOAT32 -> 4;
            case INT64, FLOAT64, TIME -> 8;
            case NUMERIC, BYTES, UUID, TEXT, JSON, OTHER -> VARIABLE_LENGTH_BYTES;
            case DATE, TIMESTAMP, TIMESTAMPTZ, ARRAY -> VARIABLE_LENGTH_BYTES;
          };
      int alignment = widthBytes == VARIABLE_LENGTH_BYTES ? 1 : widthBytes;
      rowBytes += Math.floorMod(-rowBytes, alignment) + widthBytes;
    }
    return columns.size() <= MAX_COLUMNS && rowBytes <= MAX_ROW_BYTES;
  }

  /** Returns the Postgres column type that stores {@code type}. */
  static ColumnType toPostgresType(ColumnType type) {
    return switch (StorageKind.of(type)) {
      case TEXT, JSON -> ColumnType.BYTES;
      case DATE, TIMESTAMP, TIMESTAMPTZ, ARRAY -> ColumnType.ofBuiltIn("varchar", "");
      case BOOLEAN, INT16, INT32, INT64, FLOAT32, FLOAT64, NUMERIC, BYTES, UUID, TIME, OTHER ->
          type;
    };
  }

  /** Converts {@code value} to the type that {@link #toPostgresType} returns. */
  static @Nullable Object encodeValue(ColumnType type, @Nullable Object value) {
    if (value == null) {
      return null;
    }
    return switch (StorageKind.of(type)) {
      case TEXT, JSON -> ((String) value).getBytes(UTF_8);
      case DATE, TIMESTAMP, TIMESTAMPTZ, ARRAY -> DuckDbValues.formatValue(type, value);
      case BOOLEAN, INT16, INT32, INT64, FLOAT32, FLOAT64, NUMERIC, BYTES, UUID, TIME, OTHER ->
          value;
    };
  }

  /** Returns the select-list expression whose result {@link #decodeValue} reads. */
  static String buildSelectExpression(LakeColumn column) {
    String name = column.getAlias();
    if (column.typeName().equals("interval")) {
      // DuckDB cannot parse every interval that Postgres prints, such as one with mixed signs.
      return """
      (extract(year FROM %1$s) * 12 + extract(month FROM %1$s)) || ' months '
        || extract(day FROM %1$s) || ' days '
        || (extract(hour FROM %1$s) * 3600e6 + extract(minute FROM %1$s) * 60e6
          + extract(microseconds FROM %1$s)) || ' microseconds'\
      """
          .formatted(name);
    }
    return switch (StorageKind.of(column.type())) {
      case TIME, OTHER -> name + "::text";
      case BOOLEAN, INT16, INT32, INT64, FLOAT32, FLOAT64, NUMERIC, BYTES, UUID -> name;
      case TEXT, JSON, DATE, TIMESTAMP, TIMESTAMPTZ, ARRAY -> name;
    };
  }

  static @Nullable Object decodeValue(ColumnType type, ResultSet row, int index)
      throws SQLException {
    Object storedValue = row.getObject(index);
    if (storedValue == null) {
      return null;
    }
    return switch (StorageKind.of(type)) {
      case INT16, INT32 -> ((Number) storedValue).longValue();
      case TEXT, JSON -> new String((byte[]) storedValue, UTF_8);
      case DATE, TIME, TIMESTAMP, TIMESTAMPTZ, ARRAY ->
          DuckDbValues.parseValue(type, (String) storedValue);
      case BOOLEAN, INT64, FLOAT32, FLOAT64, NUMERIC, BYTES, UUID, OTHER -> storedValue;
    };
  }
}
