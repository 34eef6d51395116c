package io.shoveler.ducklake.catalog;

import io.shoveler.core.ColumnType;
import io.shoveler.ducklake.types.DuckDbValues;
import io.shoveler.ducklake.types.LakeColumn;
import io.shoveler.ducklake.types.LakeTypes;
import io.shoveler.ducklake.types.StorageKind;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * The lower and upper bounds of all values that a column has ever contained. DuckDB's optimizer
 * relies on them, and answers {@code min} and {@code max} of numeric and temporal columns from
 * them, so the bounds of those types are exact.
 */
final class ColumnBounds {
  private static final int MAX_TEXT_LENGTH = 128;

  private final long columnId;
  private final ColumnType type;
  private final StorageKind kind;
  private @Nullable Boolean hasNull;
  private @Nullable Boolean hasNan;
  private @Nullable Object min;
  private @Nullable Object max;

  ColumnBounds(
      LakeColumn column,
      @Nullable Boolean hasNull,
      @Nullable Boolean hasNan,
      @Nullable String min,
      @Nullable String max) {
    this.columnId = column.id();
    this.type = column.type();
    this.kind = StorageKind.of(type);
    this.hasNull = hasNull;
    this.hasNan = hasNan;
    this.min = min == null ? null : DuckDbValues.parseValue(type, min);
    this.max = max == null ? null : DuckDbValues.parseValue(type, max);
  }

  /**
   * Returns whether bounds are maintained for {@code type}. Readers assume nothing about a column
   * without bounds.
   */
  static boolean isSupported(ColumnType type) {
    return switch (StorageKind.of(type)) {
      case BOOLEAN, INT16, INT32, INT64, FLOAT32, FLOAT64, NUMERIC, UUID, TEXT -> true;
      case DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> true;
      case BYTES, JSON, ARRAY, OTHER -> false;
    };
  }

  /** Updates the statistics to include {@code value}, and returns whether they changed. */
  boolean includeValue(@Nullable Object value) {
    if (value == null) {
      boolean changed = Boolean.FALSE.equals(hasNull);
      hasNull = changed ? Boolean.TRUE : hasNull;
      return changed;
    }
    if (LakeTypes.isFloat(type) && Double.isNaN(((Number) value).doubleValue())) {
      boolean changed = Boolean.FALSE.equals(hasNan);
      hasNan = changed ? Boolean.TRUE : hasNan;
      return changed;
    }
    boolean changed = false;
    if (min == null || compareValues(value, min) < 0) {
      min = value instanceof String text ? text.substring(0, getTruncatedLength(text)) : value;
      changed = true;
    }
    if (max == null || compareValues(value, max) > 0) {
      max = value instanceof String text ? truncateUpperBound(text) : value;
      changed = true;
    }
    return changed;
  }

  long getColumnId() {
    return columnId;
  }

  @Nullable Boolean hasNull() {
    return hasNull;
  }

  @Nullable Boolean hasNan() {
    return hasNan;
  }

  @Nullable String formatMin() {
    return min == null ? null : DuckDbValues.formatValue(type, min);
  }

  @Nullable String formatMax() {
    return max == null ? null : DuckDbValues.formatValue(type, max);
  }

  private int compareValues(Object left, Object right) {
    return switch (kind) {
      case BOOLEAN -> Boolean.compare((Boolean) left, (Boolean) right);
      case FLOAT32, FLOAT64 ->
          Double.compare(((Number) left).doubleValue(), ((Number) right).doubleValue());
      case NUMERIC -> ((BigDecimal) left).compareTo((BigDecimal) right);
      case TEXT -> compareAsUtf8((String) left, (String) right);
      case UUID -> left.toString().compareTo(right.toString());
      case INT16, INT32, INT64, DATE, TIME, TIMESTAMP, TIMESTAMPTZ ->
          Long.compare((Long) left, (Long) right);
      case BYTES, JSON, ARRAY, OTHER ->
          throw new IllegalStateException(
              "Column id " + columnId + " of type " + type + " has no bounds");
    };
  }

  private static int compareAsUtf8(String left, String right) {
    int commonLength = Math.min(left.length(), right.length());
    for (int i = 0; i < commonLength; i++) {
      if (left.charAt(i) != right.charAt(i)) {
        return Integer.compare(left.codePointAt(i), right.codePointAt(i));
      }
    }
    return left.length() - right.length();
  }

  /**
   * Returns the length of the prefix that a bound stores. It ends on a code point boundary and
   * excludes NUL, which Postgres rejects.
   */
  private static int getTruncatedLength(String text) {
    int length = 0;
    while (length < Math.min(text.length(), MAX_TEXT_LENGTH) && text.charAt(length) != 0) {
      length += Character.charCount(text.codePointAt(length));
    }
    return length;
  }

  /** Returns {@code text} if it needs no truncation, or else a short string that sorts after it. */
  private static String truncateUpperBound(String text) {
    for (int index = getTruncatedLength(text); index < text.length(); index += 2) {
      int nextCodePoint = text.codePointAt(index) + 1;
      if (nextCodePoint <= Character.MAX_CODE_POINT) {
        return text.substring(0, index)
            + Character.toString(
                nextCodePoint == Character.MIN_SURROGATE
                    ? Character.MAX_SURROGATE + 1
                    : nextCodePoint);
      }
    }
    return text;
  }
}
