package io.shoveler.core.change;

import io.shoveler.core.ColumnType;
import io.shoveler.core.ColumnValues;
import io.shoveler.core.Temporals;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Detects the zero values that Debezium substitutes when it has no value for a required field. */
public final class DebeziumDefaultValues {
  private DebeziumDefaultValues() {}

  /**
   * Returns whether {@code value} is NULL, equals {@code backfill}, or is the zero value of {@code
   * type}.
   */
  public static boolean mayBeSubstituted(
      ColumnType type, @Nullable String backfill, @Nullable Object value) {
    if (value == null || ColumnValues.formatValue(type, value).equals(backfill)) {
      return true;
    }
    return switch (type.getBaseType().kind()) {
      case BOOLEAN -> value.equals(false);
      case INT16, INT32, INT64, FLOAT32, FLOAT64, NUMERIC, MONEY, TIME ->
          ((Number) value).doubleValue() == 0;
      case BYTES -> ((byte[]) value).length == 0;
      case UUID -> value.equals(new UUID(0, 0));
      case DATE -> value.equals(-Temporals.UNIX_EPOCH_OFFSET_DAYS);
      case TIMESTAMP, TIMESTAMPTZ -> value.equals(-Temporals.UNIX_EPOCH_OFFSET_MICROS);
      case TEXT,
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
          value.equals("") || value.equals("{}");
    };
  }
}
