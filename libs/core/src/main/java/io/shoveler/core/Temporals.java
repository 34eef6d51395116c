package io.shoveler.core;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;

/**
 * Converts dates and times between numbers and the Postgres ISO text representation. Days and
 * microseconds are relative to 2000-01-01. {@code Long.MIN_VALUE} and {@code Long.MAX_VALUE}
 * represent -infinity and infinity.
 */
public final class Temporals {
  public static final long INFINITY = Long.MAX_VALUE;
  public static final long MINUS_INFINITY = Long.MIN_VALUE;
  public static final long MICROS_PER_SECOND = 1_000_000;
  public static final long MICROS_PER_DAY = 86_400 * MICROS_PER_SECOND;

  /** The number of days from 1970-01-01 to 2000-01-01. */
  public static final long UNIX_EPOCH_OFFSET_DAYS = 10_957;

  public static final long UNIX_EPOCH_OFFSET_MICROS = UNIX_EPOCH_OFFSET_DAYS * MICROS_PER_DAY;

  private Temporals() {}

  public static boolean isInfinite(long value) {
    return value == INFINITY || value == MINUS_INFINITY;
  }

  public static long toMicros(Instant instant) {
    return Math.addExact(
        Math.multiplyExact(
            instant.getEpochSecond() - UNIX_EPOCH_OFFSET_MICROS / MICROS_PER_SECOND,
            MICROS_PER_SECOND),
        instant.getNano() / 1000);
  }

  /** Converts a finite timestamp to a calendar date and time. */
  public static LocalDateTime toLocalDateTime(long micros) {
    return LocalDateTime.of(
        LocalDate.ofEpochDay(Math.floorDiv(micros, MICROS_PER_DAY) + UNIX_EPOCH_OFFSET_DAYS),
        LocalTime.ofNanoOfDay(Math.floorMod(micros, MICROS_PER_DAY) * 1000));
  }

  public static String formatDate(long days) {
    if (isInfinite(days)) {
      return formatInfinity(days);
    }
    StringBuilder out = new StringBuilder(16);
    return appendDate(out, days) ? out.append(" BC").toString() : out.toString();
  }

  public static String formatTime(long micros) {
    return appendTime(new StringBuilder(16), micros).toString();
  }

  /**
   * Returns the Postgres text representation of a timestamp.
   *
   * @param zoneSuffix {@code +00} or empty
   */
  public static String formatTimestamp(long micros, String zoneSuffix) {
    if (isInfinite(micros)) {
      return formatInfinity(micros);
    }
    StringBuilder out = new StringBuilder(32);
    boolean isBcEra = appendDate(out, Math.floorDiv(micros, MICROS_PER_DAY));
    appendTime(out.append(' '), Math.floorMod(micros, MICROS_PER_DAY)).append(zoneSuffix);
    return isBcEra ? out.append(" BC").toString() : out.toString();
  }

  public static long parseDate(String text) {
    if (isInfinity(text)) {
      return text.startsWith("-") ? MINUS_INFINITY : INFINITY;
    }
    DateTimeScanner scanner = new DateTimeScanner(text);
    long days = scanner.readDate();
    scanner.requireEnd();
    return days;
  }

  public static long parseTime(String text) {
    DateTimeScanner scanner = new DateTimeScanner(text);
    long micros = scanner.readTime();
    scanner.requireEnd();
    return micros;
  }

  /**
   * Parses a timestamp, also accepting the ISO 8601 {@code T} and {@code Z}. A value with an offset
   * is converted to UTC.
   */
  public static long parseTimestamp(String text) {
    if (isInfinity(text)) {
      return parseDate(text);
    }
    DateTimeScanner scanner = new DateTimeScanner(text);
    long micros = Math.multiplyExact(scanner.readDate(), MICROS_PER_DAY);
    if (!scanner.isAtEnd() && (scanner.consumeIf(' ') || scanner.consumeIf('T'))) {
      micros =
          Math.addExact(
              micros, scanner.readTime() - scanner.readOffsetSeconds() * MICROS_PER_SECOND);
    }
    scanner.requireEnd();
    return micros;
  }

  /** A time of day with its offset east of UTC. */
  record ZonedTime(long micros, long offsetSeconds) {}

  static ZonedTime parseZonedTime(String text) {
    DateTimeScanner scanner = new DateTimeScanner(text);
    ZonedTime time = new ZonedTime(scanner.readTime(), scanner.readOffsetSeconds());
    scanner.requireEnd();
    return time;
  }

  private static boolean isInfinity(String text) {
    return text.equals("infinity") || text.equals("-infinity") || text.equals("+infinity");
  }

  private static String formatInfinity(long value) {
    return value == INFINITY ? "infinity" : "-infinity";
  }

  /** Appends the date without its era, and returns whether it is BC. */
  private static boolean appendDate(StringBuilder out, long days) {
    LocalDate date = LocalDate.ofEpochDay(days + UNIX_EPOCH_OFFSET_DAYS);
    int year = date.getYear() > 0 ? date.getYear() : 1 - date.getYear();
    appendTwoDigits(appendTwoDigits(out, year / 100), year % 100).append('-');
    appendTwoDigits(appendTwoDigits(out, date.getMonthValue()).append('-'), date.getDayOfMonth());
    return date.getYear() <= 0;
  }

  private static StringBuilder appendTime(StringBuilder out, long micros) {
    int seconds = (int) (micros / MICROS_PER_SECOND);
    appendTwoDigits(out, seconds / 3600).append(':');
    appendTwoDigits(appendTwoDigits(out, seconds / 60 % 60).append(':'), seconds % 60);
    int fraction = (int) (micros % MICROS_PER_SECOND);
    if (fraction != 0) {
      out.append('.');
      for (int unit = 100_000; fraction != 0; unit /= 10) {
        out.append((char) ('0' + fraction / unit));
        fraction %= unit;
      }
    }
    return out;
  }

  private static StringBuilder appendTwoDigits(StringBuilder out, int value) {
    return value < 100
        ? out.append((char) ('0' + value / 10)).append((char) ('0' + value % 10))
        : out.append(value);
  }

  /**
   * Replaces the java.time parsers, which support neither 24:00 nor a trailing era and are many
   * times slower.
   */
  private static final class DateTimeScanner {
    private final String text;
    private final boolean isBcEra;
    private final int endIndex;
    private int index;

    DateTimeScanner(String text) {
      this.text = text;
      this.isBcEra = text.endsWith(" BC");
      this.endIndex = text.length() - (isBcEra ? 3 : 0);
    }

    long readDate() {
      int sign = readSign();
      int year = sign * readNumber();
      requireValid(consumeIf('-'));
      int month = readNumber();
      requireValid(consumeIf('-'));
      return LocalDate.of(isBcEra ? 1 - year : year, month, readNumber()).toEpochDay()
          - UNIX_EPOCH_OFFSET_DAYS;
    }

    long readTime() {
      int hours = readNumber();
      requireValid(consumeIf(':'));
      int minutes = readNumber();
      int seconds = consumeIf(':') ? readNumber() : 0;
      long micros = (hours * 3600L + minutes * 60L + seconds) * MICROS_PER_SECOND;
      if (consumeIf('.')) {
        for (long unit = 100_000; isAtDigit(); unit /= 10) {
          int digit = text.charAt(index++) - '0';
          requireValid(unit > 0 || digit == 0);
          micros += digit * unit;
        }
      }
      requireValid(minutes < 60 && seconds < 60 && micros <= MICROS_PER_DAY);
      return micros;
    }

    long readOffsetSeconds() {
      if (isAtEnd() || consumeIf('Z')) {
        return 0;
      }
      int sign = readSign();
      int hours = readNumber();
      requireValid(hours < 24);
      int minutes = consumeIf(':') ? readNumber() : 0;
      int seconds = consumeIf(':') ? readNumber() : 0;
      requireValid(minutes < 60 && seconds < 60);
      return sign * (hours * 3600L + minutes * 60L + seconds);
    }

    boolean consumeIf(char expected) {
      if (index < endIndex && text.charAt(index) == expected) {
        index++;
        return true;
      }
      return false;
    }

    boolean isAtEnd() {
      return index == endIndex;
    }

    void requireEnd() {
      requireValid(isAtEnd());
    }

    private int readSign() {
      return !consumeIf('+') && consumeIf('-') ? -1 : 1;
    }

    private int readNumber() {
      int start = index;
      int value = 0;
      while (isAtDigit()) {
        value = value * 10 + text.charAt(index++) - '0';
      }
      requireValid(index > start && index - start < 10);
      return value;
    }

    private boolean isAtDigit() {
      return index < endIndex && text.charAt(index) >= '0' && text.charAt(index) <= '9';
    }

    private static void requireValid(boolean condition) {
      if (!condition) {
        throw new DateTimeException("Not an ISO date or time of at most microsecond precision");
      }
    }
  }
}
