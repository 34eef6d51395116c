package io.shoveler.ducklake.types;

import com.google.common.base.Utf8;
import io.shoveler.core.BadDataException;
import io.shoveler.core.ColumnType;
import io.shoveler.core.ColumnValues;
import io.shoveler.core.PostgresLiterals;
import io.shoveler.core.Temporals;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Converts values (see {@link io.shoveler.core.TypeKind}) to and from the text format of DuckDB's
 * casts.
 */
public final class DuckDbValues {
  private static final HexFormat ESCAPED_BYTES = HexFormat.of().withPrefix("\\x");
  private static final String POSTGRES_BC = " BC";
  private static final String DUCKDB_BC = " (BC)";
  // DuckDB's timestamps use the Unix epoch, and their minimum is 290309-12-22 BC.
  private static final long MIN_TIMESTAMP_MICROS =
      -9_223_372_022_400_000_000L + Temporals.UNIX_EPOCH_OFFSET_MICROS;

  private DuckDbValues() {}

  /** Rejects a value that a lake cannot store without loss. */
  public static void checkStorable(ColumnType type, Object value) {
    switch (StorageKind.of(type)) {
      case NUMERIC -> {
        if (!(value instanceof BigDecimal)) {
          throw BadDataException.ofIncompatibleValue(
              "a DuckLake decimal cannot represent NaN or infinity");
        }
      }
      case DATE ->
          checkRange(
              (Long) value,
              1L - Integer.MAX_VALUE,
              Integer.MAX_VALUE - Temporals.UNIX_EPOCH_OFFSET_DAYS,
              "date");
      case TIMESTAMP, TIMESTAMPTZ ->
          checkRange(
              (Long) value,
              MIN_TIMESTAMP_MICROS,
              Long.MAX_VALUE - Temporals.UNIX_EPOCH_OFFSET_MICROS,
              "timestamp");
      case TIME -> {
        if ((Long) value < 0 || (Long) value > Temporals.MICROS_PER_DAY) {
          throw BadDataException.ofIncompatibleValue(
              "the time is outside the range 00:00:00 to 24:00:00");
        }
      }
      case TEXT -> checkUnicode((String) value);
      case ARRAY -> {
        for (Object element : parseArrayElements(type, (String) value)) {
          if (element != null) {
            checkStorable(type.getInnerType(), element);
          }
        }
      }
      case BOOLEAN, INT16, INT32, INT64, FLOAT32, FLOAT64, BYTES, UUID, JSON, OTHER -> {}
    }
  }

  public static String formatValue(ColumnType type, Object value) {
    return switch (StorageKind.of(type)) {
      case BOOLEAN -> value.toString();
      case FLOAT32, FLOAT64 -> value.toString().replace("Infinity", "inf");
      case BYTES -> ESCAPED_BYTES.formatHex((byte[]) value);
      case DATE, TIMESTAMP, TIMESTAMPTZ -> moveEraSuffix(ColumnValues.formatValue(type, value));
      case ARRAY -> formatList(type, (String) value);
      case INT16, INT32, INT64, NUMERIC, UUID, TIME, TEXT, JSON, OTHER ->
          ColumnValues.formatValue(type, value);
    };
  }

  public static Object parseValue(ColumnType type, String text) {
    try {
      return parseUnchecked(type, text);
    } catch (IndexOutOfBoundsException | IllegalArgumentException _) {
      throw BadDataException.ofIncompatibleValue(
          "the text stored in the lake is not a valid " + type);
    }
  }

  private static Object parseUnchecked(ColumnType type, String text) {
    return switch (StorageKind.of(type)) {
      case BOOLEAN -> text.equals("true") || text.equals("1");
      case FLOAT32, FLOAT64 ->
          ColumnValues.parseValue(type, text.replace("inf", "Infinity").replace("nan", "NaN"));
      case BYTES -> parseBlob(text);
      case DATE, TIMESTAMP, TIMESTAMPTZ ->
          ColumnValues.parseValue(
              type, text.contains(DUCKDB_BC) ? text.replace(DUCKDB_BC, "") + POSTGRES_BC : text);
      case ARRAY -> parseList(type.getInnerType(), text);
      case INT16, INT32, INT64, NUMERIC, UUID, TIME, TEXT, JSON, OTHER ->
          ColumnValues.parseValue(type, text);
    };
  }

  /** Converts a date to DuckDB's representation, in days since the Unix epoch. */
  public static int toUnixDays(long days) {
    return Temporals.isInfinite(days)
        ? Long.signum(days) * Integer.MAX_VALUE
        : (int) (days + Temporals.UNIX_EPOCH_OFFSET_DAYS);
  }

  /** Converts a timestamp to DuckDB's representation, in microseconds since the Unix epoch. */
  public static long toUnixMicros(long micros) {
    return Temporals.isInfinite(micros)
        ? Long.signum(micros) * Long.MAX_VALUE
        : micros + Temporals.UNIX_EPOCH_OFFSET_MICROS;
  }

  private static void checkRange(
      long value, long minInclusive, long maxExclusive, String typeName) {
    if ((value < minInclusive || value >= maxExclusive) && !Temporals.isInfinite(value)) {
      throw BadDataException.ofIncompatibleValue("the " + typeName + " is outside DuckDB's range");
    }
  }

  private static void checkUnicode(String text) {
    try {
      var _ = Utf8.encodedLength(text);
    } catch (IllegalArgumentException _) {
      throw new BadDataException(
          "the text contains an unpaired surrogate, which UTF-8 cannot encode", "Send it as bytes");
    }
  }

  /**
   * Moves the BC suffix from the end, where Postgres prints it, to after the date, where DuckDB
   * expects it.
   */
  private static String moveEraSuffix(String text) {
    if (!text.endsWith(POSTGRES_BC)) {
      return text;
    }
    int dayEnd = text.indexOf(' ');
    return text.substring(0, dayEnd)
        + DUCKDB_BC
        + text.substring(dayEnd, text.length() - POSTGRES_BC.length());
  }

  private static List<@Nullable Object> parseArrayElements(ColumnType type, String text) {
    PostgresLiterals.ArrayValue array = PostgresLiterals.parseArray(text);
    if (!array.isList()) {
      throw BadDataException.ofIncompatibleValue(
          "a DuckLake list must have one dimension with lower bound 1");
    }
    List<@Nullable Object> elements = new ArrayList<>(array.elements().size());
    for (String element : array.elements()) {
      elements.add(element == null ? null : ColumnValues.parseValue(type.getInnerType(), element));
    }
    return elements;
  }

  private static String formatList(ColumnType type, String text) {
    StringJoiner list = new StringJoiner(", ", "[", "]");
    for (Object element : parseArrayElements(type, text)) {
      list.add(
          element == null
              ? "NULL"
              : "'"
                  + formatValue(type.getInnerType(), element)
                      .replace("\\", "\\\\")
                      .replace("'", "\\'")
                  + "'");
    }
    return list.toString();
  }

  private static String parseList(ColumnType elementType, String text) {
    List<@Nullable String> elements = new ArrayList<>();
    int end = text.length() - 1;
    for (int index = 1; index < end; index += ", ".length()) {
      boolean quoted = text.charAt(index) == '\'';
      StringBuilder item = new StringBuilder();
      if (quoted) {
        for (index++; text.charAt(index) != '\''; index++) {
          item.append(text.charAt(text.charAt(index) == '\\' ? ++index : index));
        }
        index++;
      } else {
        for (; index < end && text.charAt(index) != ','; index++) {
          item.append(text.charAt(index));
        }
      }
      elements.add(
          !quoted && "NULL".contentEquals(item)
              ? null
              : ColumnValues.formatValue(elementType, parseValue(elementType, item.toString())));
    }
    return PostgresLiterals.formatArray(elements);
  }

  private static byte[] parseBlob(String text) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (int index = 0; index < text.length(); ) {
      if (text.charAt(index) == '\\') {
        bytes.write(HexFormat.fromHexDigits(text, index + 2, index + 4));
        index += 4;
      } else {
        bytes.write(text.charAt(index++));
      }
    }
    return bytes.toByteArray();
  }
}
