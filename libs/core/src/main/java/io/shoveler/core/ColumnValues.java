package io.shoveler.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.util.HexFormat;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Converts column values (see {@link TypeKind}) to and from the Postgres text representation, and
 * between types.
 */
public final class ColumnValues {
  private static final HexFormat HEX = HexFormat.of();
  // The limits of the Postgres numeric type. Formatting a larger number could exhaust the heap.
  private static final int MAX_INTEGER_DIGITS = 131_072;
  private static final int MAX_SCALE = 16_383;
  private static final int MAX_NUMERIC_TEXT_LENGTH = 150_000;

  private ColumnValues() {}

  /** Returns text that Postgres parses to the same value. Money requires {@code lc_monetary=C}. */
  public static String formatValue(ColumnType type, Object value) {
    return switch (type.getBaseType().kind()) {
      case BOOLEAN -> (Boolean) value ? "t" : "f";
      case NUMERIC ->
          value instanceof BigDecimal decimal ? decimal.toPlainString() : value.toString();
      case FLOAT32 -> formatFloat(NumberOutput.toString((Float) value, true), 6);
      case FLOAT64 -> formatFloat(NumberOutput.toString((Double) value, true), 15);
      case MONEY -> new BigDecimal(((BigDecimal) value).unscaledValue(), 2).toPlainString();
      case BYTES -> "\\x" + HEX.formatHex((byte[]) value);
      case DATE -> Temporals.formatDate((Long) value);
      case TIME -> Temporals.formatTime((Long) value);
      case TIMESTAMP -> Temporals.formatTimestamp((Long) value, "");
      case TIMESTAMPTZ -> Temporals.formatTimestamp((Long) value, "+00");
      case INT16,
          INT32,
          INT64,
          UUID,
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
          value.toString();
    };
  }

  /** Parses the text representation that {@link #formatValue} produces. */
  public static Object parseValue(ColumnType type, String text) {
    ColumnType base = type.getBaseType();
    try {
      return switch (base.kind()) {
        case BOOLEAN -> parseBoolean(text);
        case INT16 -> (long) Short.parseShort(text);
        case INT32 -> (long) Integer.parseInt(text);
        case INT64 -> Long.parseLong(text);
        case FLOAT32 -> Float.parseFloat(rejectTypeSuffix(text));
        case FLOAT64 -> Double.parseDouble(rejectTypeSuffix(text));
        case NUMERIC ->
            (text.equals("NaN") || text.endsWith("Infinity"))
                ? (Object) Double.valueOf(text)
                : parseDecimal(text);
        case MONEY ->
            new BigDecimal(
                parseDecimal(text.replace("$", "").replace(",", ""))
                    .movePointRight(2)
                    .toBigIntegerExact(),
                base.getPrecision());
        case BYTES ->
            text.startsWith("\\x") ? HEX.parseHex(text, 2, text.length()) : text.getBytes(UTF_8);
        case UUID -> parseUuid(text);
        case DATE -> Temporals.parseDate(text);
        case TIME -> Temporals.parseTime(text);
        case TIMESTAMP, TIMESTAMPTZ -> Temporals.parseTimestamp(text);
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
            text;
      };
    } catch (IllegalArgumentException | DateTimeException | ArithmeticException _) {
      throw BadDataException.ofIncompatibleValue("the value is not a valid " + type);
    }
  }

  /**
   * Converts {@code value} from type {@code from} to type {@code to}. Rejects a value that would be
   * rounded or is out of range.
   */
  public static Object convertValue(Object value, ColumnType from, ColumnType to) {
    ColumnType source = from.getBaseType();
    ColumnType target = to.getBaseType();
    Object converted =
        (source.kind() == target.kind() && source.kind() != TypeKind.MONEY)
            ? value
            : convertKind(value, source, target);
    if (converted instanceof BigDecimal decimal && target.kind() == TypeKind.NUMERIC) {
      return rescaleExactly(decimal, target);
    }
    return converted;
  }

  /**
   * Returns whether two values of the same type are identical, including the scale of a decimal.
   */
  public static boolean areIdentical(@Nullable Object left, @Nullable Object right) {
    return Objects.deepEquals(left, right);
  }

  /** Returns the approximate heap size of {@code value} in bytes. */
  public static int estimateSizeBytes(@Nullable Object value) {
    if (value instanceof String text) {
      return 48 + text.length();
    }
    if (value instanceof BigDecimal number) {
      return 24 + number.precision() / 2;
    }
    return value instanceof byte[] bytes ? 24 + bytes.length : 24;
  }

  /**
   * Returns {@code value} with a non-negative scale. Rejects a number with more integer or fraction
   * digits than a Postgres numeric allows.
   */
  public static BigDecimal checkNumericRange(BigDecimal value) {
    // precision() takes minutes on a huge number, so check the bit length first (under 4 bits per
    // digit).
    if (value.scale() > MAX_SCALE
        || value.unscaledValue().bitLength() > 4 * MAX_NUMERIC_TEXT_LENGTH
        || (long) value.precision() - value.scale() > MAX_INTEGER_DIGITS) {
      throw createTooManyDigitsException();
    }
    return value.scale() < 0 ? value.setScale(0) : value;
  }

  /**
   * Converts Java's shortest representation of a float to the Postgres one, which uses scientific
   * notation for exponents below -4 or of at least {@code exponentThreshold}.
   */
  private static String formatFloat(String javaText, int exponentThreshold) {
    if (javaText.endsWith("N") || javaText.endsWith("y")) {
      return javaText;
    }
    BigDecimal number = new BigDecimal(javaText).abs().stripTrailingZeros();
    String sign = javaText.startsWith("-") ? "-" : "";
    int exponent = number.precision() - number.scale() - 1;
    if (exponent >= -4 && exponent < exponentThreshold) {
      return sign + number.toPlainString();
    }
    return sign
        + number.movePointLeft(exponent).stripTrailingZeros().toPlainString()
        + (exponent < 0 ? "e-" : "e+")
        + (Math.abs(exponent) < 10 ? "0" : "")
        + Math.abs(exponent);
  }

  private static Object convertKind(Object value, ColumnType source, ColumnType target) {
    TypeKind from = source.kind();
    TypeKind to = target.kind();
    if (from == TypeKind.FLOAT32 && to == TypeKind.FLOAT64) {
      return (double) (Float) value;
    }
    if (from == TypeKind.BOOLEAN && to.isText()) {
      return value.toString();
    }
    String text =
        from == TypeKind.MONEY ? ((BigDecimal) value).toPlainString() : formatValue(source, value);
    if (to == TypeKind.MONEY) {
      return rescaleExactly(
          requireFinite(parseValue(ColumnType.NUMERIC, text), target),
          ColumnType.ofNumeric(19, target.getPrecision()));
    }
    if (to.isInteger()
        && (from == TypeKind.NUMERIC || from == TypeKind.FLOAT32 || from == TypeKind.FLOAT64)) {
      text =
          requireFinite(parseValue(ColumnType.NUMERIC, text), target)
              .stripTrailingZeros()
              .toPlainString();
    }
    Object converted = parseValue(target, text);
    if ((to == TypeKind.FLOAT32 || to == TypeKind.FLOAT64) && !isSameNumber(text, converted)) {
      throw BadDataException.ofIncompatibleValue(target + " would round the value");
    }
    return converted;
  }

  private static boolean isSameNumber(String text, Object rounded) {
    Object originalNumber = parseValue(ColumnType.NUMERIC, text);
    Object roundedNumber = parseValue(ColumnType.NUMERIC, rounded.toString());
    return (originalNumber instanceof BigDecimal a && roundedNumber instanceof BigDecimal b)
        ? a.compareTo(b) == 0
        : originalNumber.equals(roundedNumber);
  }

  private static BigDecimal requireFinite(Object number, ColumnType target) {
    if (number instanceof BigDecimal decimal) {
      return decimal;
    }
    throw BadDataException.ofIncompatibleValue(target + " cannot represent NaN or infinity");
  }

  private static BigDecimal rescaleExactly(BigDecimal value, ColumnType type) {
    if (type.modifier().isEmpty()) {
      return value;
    }
    BigDecimal scaled = value.setScale(type.getScale(), RoundingMode.DOWN);
    if (scaled.compareTo(value) != 0 || scaled.precision() > type.getPrecision()) {
      throw BadDataException.ofIncompatibleValue(
          "the number has more digits than " + type + " allows");
    }
    return checkNumericRange(scaled);
  }

  private static BigDecimal parseDecimal(String text) {
    if (text.length() > MAX_NUMERIC_TEXT_LENGTH) {
      throw createTooManyDigitsException();
    }
    return checkNumericRange(new BigDecimal(text));
  }

  private static BadDataException createTooManyDigitsException() {
    return new BadDataException(
        "the number has more than %d integer digits or %d fraction digits"
            .formatted(MAX_INTEGER_DIGITS, MAX_SCALE),
        "Send it as a string");
  }

  /** Rejects a Java type suffix, because Java would parse "1d" as 1. */
  private static String rejectTypeSuffix(String number) {
    String text = number.strip();
    if (!text.isEmpty() && "fFdD".indexOf(text.charAt(text.length() - 1)) >= 0) {
      throw new IllegalArgumentException();
    }
    return text;
  }

  private static boolean parseBoolean(String text) {
    return switch (text) {
      case "t", "true" -> true;
      case "f", "false" -> false;
      default -> throw new IllegalArgumentException();
    };
  }

  private static UUID parseUuid(String text) {
    // UUID.fromString also accepts short groups, such as 1-2-3-4-5.
    if (text.length() != 36) {
      throw new IllegalArgumentException();
    }
    return UUID.fromString(text);
  }
}
