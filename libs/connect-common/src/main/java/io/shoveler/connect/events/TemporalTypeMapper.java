package io.shoveler.connect.events;

import io.shoveler.core.BadDataException;
import io.shoveler.core.ColumnType;
import io.shoveler.core.ColumnValues;
import io.shoveler.core.Temporals;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Date;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.function.LongUnaryOperator;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Maps the date, time and interval types of Connect and of every Debezium mode to column types. */
final class TemporalTypeMapper {
  // The Postgres JDBC driver represents infinity as this number of milliseconds.
  private static final long INFINITE_MILLIS = 9_223_372_036_825_200_000L;

  // Postgres dates range from 4714 BC to 5874897 AD.
  private static final long MAX_DATE_DAYS = 2_145_031_948;
  private static final long MIN_DATE_DAYS = -2_451_545;

  private static final Pattern ISO_INTERVAL =
      Pattern.compile("P(-?\\d+)Y(-?\\d+)M(-?\\d+)DT(-?\\d+)H(-?\\d+)M(-?[\\d.]+)S");

  private TemporalTypeMapper() {}

  static @Nullable FieldType of(String schemaName) {
    return switch (schemaName
        .replace("io.debezium.time.", "")
        .replace("org.apache.kafka.connect.data.", "Connect")) {
      case "Date" -> new FieldType(ColumnType.DATE, value -> toPostgresDays((Integer) value));
      case "ConnectDate" ->
          new FieldType(
              ColumnType.DATE,
              value -> toPostgresDays(Math.floorDiv(getEpochMillis(value), 86_400_000)));
      case "IsoDate" ->
          new FieldType(
              ColumnType.DATE,
              value -> clampToInfinity(Temporals.parseDate(stripUtcSuffix(value))));
      case "StructuredDate" ->
          new FieldType(
              ColumnType.DATE,
              value -> decodeInfinity((Struct) value).orElseGet(() -> decodeDays((Struct) value)));
      case "Time" -> new FieldType(ColumnType.TIME, value -> (Integer) value * 1000L);
      case "ConnectTime" -> new FieldType(ColumnType.TIME, value -> getEpochMillis(value) * 1000);
      case "MicroTime" -> new FieldType(ColumnType.TIME, Long.class::cast);
      case "NanoTime" -> new FieldType(ColumnType.TIME, value -> toMicrosExact((Long) value));
      case "IsoTime" ->
          new FieldType(
              ColumnType.TIME,
              value -> ColumnValues.parseValue(ColumnType.TIME, stripUtcSuffix(value)));
      case "StructuredTime" ->
          new FieldType(ColumnType.TIME, value -> decodeTimeOfDay((Struct) value));
      case "Timestamp" ->
          createTimestampType(value -> (Long) value, millis -> Math.multiplyExact(millis, 1000));
      case "ConnectTimestamp" ->
          createTimestampType(
              TemporalTypeMapper::getEpochMillis, millis -> Math.multiplyExact(millis, 1000));
      case "MicroTimestamp" -> createTimestampType(value -> (Long) value, micros -> micros);
      case "NanoTimestamp" ->
          createTimestampType(value -> (Long) value, TemporalTypeMapper::toMicrosExact);
      case "IsoTimestamp" ->
          new FieldType(ColumnType.TIMESTAMP, TemporalTypeMapper::parseIsoTimestamp);
      case "ZonedTimestamp" ->
          new FieldType(ColumnType.TIMESTAMPTZ, TemporalTypeMapper::parseIsoTimestamp);
      case "StructuredTimestamp" ->
          new FieldType(ColumnType.TIMESTAMP, value -> decodeStructuredTimestamp((Struct) value));
      case "StructuredZonedTimestamp" ->
          new FieldType(ColumnType.TIMESTAMPTZ, value -> decodeStructuredTimestamp((Struct) value));
      case "ZonedTime" ->
          FieldType.ofBuiltIn(
                  "timetz",
                  value -> Temporals.formatTime(Temporals.parseTime(stripUtcSuffix(value))) + "+00")
              .withLossError(
                  "Debezium has converted the time to UTC and dropped its offset",
                  "time.precision.mode=structured");
      case "StructuredZonedTime" ->
          FieldType.ofBuiltIn(
              "timetz",
              value ->
                  Temporals.formatTime(decodeTimeOfDay((Struct) value))
                      + formatOffset((int) getLongField((Struct) value, "offsetSeconds")));
      case "MicroDuration" ->
          FieldType.ofBuiltIn("interval", value -> formatInterval(0, 0, (Long) value))
              .withLossError(
                  "Debezium has converted the interval's months and days to microseconds",
                  "interval.handling.mode=string");
      case "Interval" ->
          FieldType.ofBuiltIn("interval", value -> decodeIsoInterval((String) value));
      case "StructuredDuration" ->
          FieldType.ofBuiltIn("interval", value -> decodeStructuredInterval((Struct) value));
      default -> null;
    };
  }

  @SuppressWarnings("JavaUtilDate") // Connect represents dates and times as java.util.Date.
  private static long getEpochMillis(Object value) {
    return ((Date) value).getTime();
  }

  private static long toPostgresDays(long unixDays) {
    return clampToInfinity(unixDays - Temporals.UNIX_EPOCH_OFFSET_DAYS);
  }

  /**
   * Maps dates outside the Postgres range to infinity or -infinity, which Debezium encodes that
   * way.
   */
  private static long clampToInfinity(long days) {
    return days > MAX_DATE_DAYS
        ? Temporals.INFINITY
        : days < MIN_DATE_DAYS ? Temporals.MINUS_INFINITY : days;
  }

  private static FieldType createTimestampType(
      ToLongFunction<Object> extractor, LongUnaryOperator toMicros) {
    return new FieldType(
        ColumnType.TIMESTAMP,
        value -> {
          long rawValue = extractor.applyAsLong(value);
          if (rawValue >= INFINITE_MILLIS || rawValue <= -INFINITE_MILLIS) {
            return rawValue > 0 ? Temporals.INFINITY : Temporals.MINUS_INFINITY;
          }
          return toMicros.applyAsLong(rawValue) - Temporals.UNIX_EPOCH_OFFSET_MICROS;
        });
  }

  private static Object parseIsoTimestamp(Object value) {
    String text = (String) value;
    // An infinity that is formatted as a date has a nine-digit year.
    if (text.indexOf('-', 1) > 8) {
      return text.startsWith("-") ? Temporals.MINUS_INFINITY : Temporals.INFINITY;
    }
    return ColumnValues.parseValue(ColumnType.TIMESTAMPTZ, text);
  }

  private static long toMicrosExact(long nanos) {
    if (nanos % 1000 != 0) {
      throw new BadDataException(
          "the time has sub-microsecond precision, or its nanosecond count has overflowed",
          "Set time.precision.mode=microseconds on the source");
    }
    return nanos / 1000;
  }

  private static String stripUtcSuffix(Object value) {
    String text = (String) value;
    return text.endsWith("Z") ? text.substring(0, text.length() - 1) : text;
  }

  private static Optional<Long> decodeInfinity(Struct value) {
    return Optional.ofNullable(
            value.schema().field("specialValue") == null ? null : value.getString("specialValue"))
        .map(name -> name.startsWith("NEGATIVE") ? Temporals.MINUS_INFINITY : Temporals.INFINITY);
  }

  private static long decodeStructuredTimestamp(Struct value) {
    return decodeInfinity(value)
        .orElseGet(() ->
            decodeDays(value) * Temporals.MICROS_PER_DAY
                + decodeTimeOfDay(value)
                - getLongField(value, "offsetSeconds") * Temporals.MICROS_PER_SECOND);
  }

  private static long decodeDays(Struct value) {
    return LocalDate.of(
                (int) getLongField(value, "year"),
                (int) getLongField(value, "month"),
                (int) getLongField(value, "day"))
            .toEpochDay()
        - Temporals.UNIX_EPOCH_OFFSET_DAYS;
  }

  private static long decodeTimeOfDay(Struct value) {
    return toMicros(
            getLongField(value, "hour"),
            getLongField(value, "minute"),
            getLongField(value, "second"))
        + toMicrosExact(getLongField(value, "nanos"));
  }

  private static long getLongField(Struct value, String name) {
    return value.schema().field(name) != null && value.get(name) instanceof Number number
        ? number.longValue()
        : 0;
  }

  private static long toMicros(long hours, long minutes, long seconds) {
    return ((hours * 60 + minutes) * 60 + seconds) * Temporals.MICROS_PER_SECOND;
  }

  private static String formatOffset(int seconds) {
    String offsetText = seconds == 0 ? "+00" : ZoneOffset.ofTotalSeconds(seconds).getId();
    return offsetText.length() == 6 && offsetText.endsWith(":00")
        ? offsetText.substring(0, 3)
        : offsetText;
  }

  private static String decodeIsoInterval(String text) {
    Matcher matcher = ISO_INTERVAL.matcher(text);
    if (!matcher.matches()) {
      throw BadDataException.ofIncompatibleValue("the value is not an ISO interval");
    }
    IntFunction<Long> parseGroup = group -> Long.parseLong(matcher.group(group));
    // The JDBC driver stores the seconds as a double, so they are rounded to microseconds.
    long micros =
        new BigDecimal(matcher.group(6))
            .movePointRight(6)
            .setScale(0, RoundingMode.HALF_UP)
            .longValueExact();
    return formatInterval(
        parseGroup.apply(1) * 12 + parseGroup.apply(2),
        parseGroup.apply(3),
        toMicros(parseGroup.apply(4), parseGroup.apply(5), 0) + micros);
  }

  private static String decodeStructuredInterval(Struct value) {
    return formatInterval(
        getLongField(value, "years") * 12 + getLongField(value, "months"),
        getLongField(value, "days"),
        toMicros(
                getLongField(value, "hours"),
                getLongField(value, "minutes"),
                getLongField(value, "seconds"))
            + Math.round(getLongField(value, "nanos") / 1000.0));
  }

  /**
   * Returns the Postgres text representation, in which a field after a negative field has an
   * explicit sign.
   */
  private static String formatInterval(long months, long days, long micros) {
    StringJoiner text = new StringJoiner(" ");
    long[] amounts = {months / 12, months % 12, days};
    String[] units = {" year", " mon", " day"};
    String positiveSign = "";
    for (int i = 0; i < amounts.length; i++) {
      if (amounts[i] != 0) {
        text.add(
            (amounts[i] > 0 ? positiveSign : "")
                + amounts[i]
                + units[i]
                + (amounts[i] == 1 ? "" : "s"));
        positiveSign = amounts[i] < 0 ? "+" : "";
      }
    }
    if (micros != 0 || text.length() == 0) {
      long hours = Math.abs(micros) / toMicros(1, 0, 0);
      text.add(
          (micros < 0 ? "-" : positiveSign)
              + (hours < 10 ? "0" : "")
              + hours
              + Temporals.formatTime(Math.abs(micros) % toMicros(1, 0, 0)).substring(2));
    }
    return text.toString();
  }
}
