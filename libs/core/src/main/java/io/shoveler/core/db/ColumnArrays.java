package io.shoveler.core.db;

import io.shoveler.core.ColumnType;
import io.shoveler.core.ColumnValues;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Binds rows as one array parameter per column, for use with {@code unnest}. The statement text is
 * then independent of the row count, so Postgres plans it once.
 */
public final class ColumnArrays {
  /** The SQL type and the Java type of an array parameter. */
  private record ArrayBinding(String placeholderSql, IntFunction<Object[]> arrayFactory) {}

  private static final ArrayBinding TEXT_BINDING = new ArrayBinding("?::text[]", String[]::new);

  private ColumnArrays() {}

  /**
   * Returns the typed placeholder of the array parameter. Types without a matching Java array type
   * are bound as text.
   */
  public static String buildPlaceholderSql(ColumnType type) {
    return getBinding(type).placeholderSql();
  }

  /**
   * Returns SQL that casts an unnested element to {@code type} without truncating or rounding it.
   */
  public static String buildCastSql(String elementSql, ColumnType type) {
    return elementSql + "::" + type.getBaseType().toSqlWithoutModifier();
  }

  /** Returns the array parameter that contains the value extracted from each of {@code rows}. */
  public static <R> Object[] of(
      ColumnType type, List<R> rows, Function<R, @Nullable Object> valueExtractor) {
    ArrayBinding binding = getBinding(type);
    Object[] array = binding.arrayFactory().apply(rows.size());
    boolean asText = binding.equals(TEXT_BINDING);
    for (int i = 0; i < array.length; i++) {
      Object value = valueExtractor.apply(rows.get(i));
      if (value != null) {
        array[i] = asText ? ColumnValues.formatValue(type, value) : value;
      }
    }
    return array;
  }

  private static ArrayBinding getBinding(ColumnType type) {
    return switch (type.getBaseType().kind()) {
      case BOOLEAN -> new ArrayBinding("?::bool[]", Boolean[]::new);
      case INT16, INT32, INT64 -> new ArrayBinding("?::int8[]", Long[]::new);
      case FLOAT32 -> new ArrayBinding("?::float4[]", Float[]::new);
      case FLOAT64 -> new ArrayBinding("?::float8[]", Double[]::new);
      case BYTES -> new ArrayBinding("?::bytea[]", byte[][]::new);
      case NUMERIC,
          MONEY,
          UUID,
          DATE,
          TIME,
          TIMESTAMP,
          TIMESTAMPTZ,
          TEXT,
          CHAR,
          JSON,
          TIMETZ,
          INTERVAL,
          INET,
          ENUM,
          ARRAY,
          RANGE,
          MULTIRANGE,
          COMPOSITE,
          DOMAIN,
          OTHER ->
          TEXT_BINDING;
    };
  }
}
