package io.shoveler.ducklake.feed;

import io.shoveler.core.ColumnType;
import io.shoveler.core.TypeKind;
import io.shoveler.core.TypeWidening;
import io.shoveler.ducklake.types.DuckDbValues;
import io.shoveler.ducklake.types.LakeColumn;
import io.shoveler.ducklake.types.LakeTableSchema;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Converts a lake's rows to Postgres types that represent their values exactly. */
public final class PostgresRowConverter {
  private static final Map<String, ColumnType> SUBSTITUTE_TYPES =
      Map.of(
          "int8", ColumnType.INT16,
          "uint8", ColumnType.INT16,
          "uint16", ColumnType.INT32,
          "uint32", ColumnType.INT64,
          "uint64", ColumnType.ofNumeric(20, 0),
          "int128", ColumnType.ofNumeric(39, 0),
          "uint128", ColumnType.ofNumeric(39, 0),
          "timestamp_s", ColumnType.TIMESTAMP,
          "timestamp_ms", ColumnType.TIMESTAMP,
          "timetz", ColumnType.ofBuiltIn("timetz", ""));
  private static final ColumnType INTERVAL = ColumnType.ofBuiltIn("interval", "");

  private final List<ColumnType> types;
  private final int[] convertedIndexes;

  public PostgresRowConverter(LakeTableSchema schema) {
    List<LakeColumn> columns = schema.columns();
    types = columns.stream().map(PostgresRowConverter::toPostgresType).toList();
    convertedIndexes =
        IntStream.range(0, columns.size())
            .filter(i -> !types.get(i).equals(columns.get(i).type()))
            .toArray();
  }

  /**
   * Returns the Postgres type for {@code column}. A type without a Postgres equivalent, such as a
   * struct or a nanosecond timestamp, maps to DuckDB's text representation.
   */
  public static ColumnType toPostgresType(LakeColumn column) {
    if (column.type().kind() != TypeKind.OTHER) {
      return column.type();
    }
    if (column.typeName().equals("list")) {
      ColumnType elementType = SUBSTITUTE_TYPES.get(column.children().getFirst().typeName());
      return elementType == null ? ColumnType.TEXT : ColumnType.ofArray(elementType);
    }
    return column.typeName().equals("interval")
        ? INTERVAL
        : SUBSTITUTE_TYPES.getOrDefault(column.typeName(), ColumnType.TEXT);
  }

  /**
   * Returns whether existing rows keep their values in all columns that are in both {@code before}
   * and {@code after}.
   */
  public static boolean preservesValues(LakeTableSchema before, LakeTableSchema after) {
    return after.columns().stream()
        .allMatch(column ->
            before.indexOfColumn(column.id()) < 0
                || preservesValues(
                    before.columns().get(before.indexOfColumn(column.id())), column));
  }

  private static boolean preservesValues(LakeColumn before, LakeColumn after) {
    return before.getDuckDbType().equals(after.getDuckDbType())
        || (Stream.of(before, after)
                .map(column -> toPostgresType(column).kind())
                .allMatch(kind -> kind.isInteger() || kind == TypeKind.NUMERIC)
            && TypeWidening.canRepresent(toPostgresType(after), toPostgresType(before)));
  }

  /** Converts both row images of {@code change} in place, and returns {@code change}. */
  public RowChange convertChange(RowChange change) {
    if (change.before() != null) {
      convertRow(change.before());
    }
    if (change.after() != null) {
      convertRow(change.after());
    }
    return change;
  }

  /** Converts {@code row} in place, and returns it. */
  public @Nullable Object[] convertRow(@Nullable Object[] row) {
    for (int index : convertedIndexes) {
      ColumnType type = types.get(index);
      if (row[index] instanceof String text) {
        row[index] =
            type.equals(INTERVAL)
                ? text.replace("month", "mon")
                : DuckDbValues.parseValue(type, text);
      }
    }
    return row;
  }
}
