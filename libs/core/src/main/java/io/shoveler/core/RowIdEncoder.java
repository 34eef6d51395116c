package io.shoveler.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.hash.Hashing;
import com.google.common.net.InetAddresses;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Encodes keys as row ids. The format is persistent: read docs/row-ids.md before changing it. */
public final class RowIdEncoder {
  /** A row id of at most this many bytes is its own index key. */
  public static final int INDEX_KEY_PREFIX_BYTES = 128;

  private static final int VERSION = 0x01;

  private static final int END = 0x00;
  private static final int FALSE = 0x08;
  private static final int FLOAT = 0x18;
  private static final int TEXT = 0x20;
  private static final int BYTES = 0x21;
  private static final int UUID_TAG = 0x22;
  private static final int INET = 0x23;
  private static final int DATE = 0x30;
  private static final int TIME = 0x31;
  private static final int TIMESTAMP = 0x32;
  private static final int TIMETZ = 0x33;
  private static final int ARRAY = 0x40;
  private static final int COMPOSITE = 0x41;
  private static final int EMPTY_RANGE = 0x42;
  private static final int RANGE = 0x43;
  private static final int MULTIRANGE = 0x44;
  private static final int NULL = 0xFE;

  private static final Pattern INTERVAL_PART =
      Pattern.compile(
          "([+-]?\\d{1,19}) (year|mon|day)|([+-]?)(\\d{1,19}):(\\d\\d?):([\\d.]{1,30})");

  private RowIdEncoder() {}

  /** Returns the row id of {@code key}, whose values have the given {@code types}. */
  public static RowId of(List<ColumnType> types, @Nullable Object[] key) {
    OrderPreservingEncoder out = new OrderPreservingEncoder().writeByte(VERSION);
    for (int i = 0; i < key.length; i++) {
      try {
        writeValue(out, types.get(i), key[i]);
      } catch (IllegalArgumentException | IndexOutOfBoundsException | DateTimeException _) {
        throw BadDataException.ofIncompatibleValue("the key is not a valid " + types.get(i));
      }
    }
    return new RowId(out.toBytes());
  }

  /**
   * Returns whether row ids stay the same when the type of a key column changes from {@code from}
   * to {@code to}.
   */
  public static boolean preservesRowIds(ColumnType from, ColumnType to) {
    ColumnType oldType = from.getBaseType();
    ColumnType newType = to.getBaseType();
    return switch (oldType.kind()) {
      case INT16, INT32, INT64, NUMERIC ->
          newType.kind().isInteger() || newType.kind() == TypeKind.NUMERIC;
      case FLOAT32, FLOAT64 ->
          newType.kind() == TypeKind.FLOAT32 || newType.kind() == TypeKind.FLOAT64;
      case TEXT, ENUM -> newType.kind() == TypeKind.TEXT || newType.kind() == TypeKind.ENUM;
      case ARRAY ->
          newType.kind() == TypeKind.ARRAY
              && preservesRowIds(oldType.getInnerType(), newType.getInnerType());
      case BOOLEAN,
          MONEY,
          BYTES,
          UUID,
          DATE,
          TIME,
          TIMESTAMP,
          TIMESTAMPTZ,
          CHAR,
          JSON,
          TIMETZ,
          INTERVAL,
          INET,
          RANGE,
          MULTIRANGE,
          COMPOSITE,
          DOMAIN,
          OTHER ->
          oldType.kind() == newType.kind() && oldType.name().equals(newType.name());
    };
  }

  /**
   * Returns whether two values of {@code type} have the same row id if and only if they are equal
   * in Postgres.
   */
  public static boolean matchesPostgresEquality(ColumnType type) {
    return switch (type.kind()) {
      case JSON, OTHER -> false;
      case BOOLEAN,
          INT16,
          INT32,
          INT64,
          FLOAT32,
          FLOAT64,
          NUMERIC,
          MONEY,
          BYTES,
          UUID,
          DATE,
          TIME,
          TIMESTAMP,
          TIMESTAMPTZ,
          TEXT,
          CHAR,
          TIMETZ,
          INTERVAL,
          INET,
          ENUM,
          ARRAY,
          RANGE,
          MULTIRANGE,
          COMPOSITE,
          DOMAIN ->
          type.members().stream()
              .allMatch(member -> member.type() == null || matchesPostgresEquality(member.type()));
    };
  }

  /**
   * Returns a B-tree key of bounded size: {@code id} itself or, if it is too long, its prefix
   * followed by its SHA-256 hash.
   */
  public static byte[] toIndexKey(RowId id) {
    byte[] bytes = id.getBytes();
    if (bytes.length <= INDEX_KEY_PREFIX_BYTES) {
      return bytes;
    }
    byte[] digest = Hashing.sha256().hashBytes(bytes).asBytes();
    return ByteBuffer.allocate(INDEX_KEY_PREFIX_BYTES + digest.length)
        .put(bytes, 0, INDEX_KEY_PREFIX_BYTES)
        .put(digest)
        .array();
  }

  private static OrderPreservingEncoder writeValue(
      OrderPreservingEncoder out, ColumnType declaredType, @Nullable Object value) {
    if (value == null) {
      return out.writeByte(NULL);
    }
    ColumnType type = declaredType.getBaseType();
    return switch (type.kind()) {
      case BOOLEAN -> out.writeByte(FALSE + ((Boolean) value ? 1 : 0));
      case INT16, INT32, INT64, NUMERIC, MONEY -> out.writeNumber(value);
      case FLOAT32, FLOAT64 -> out.writeByte(FLOAT).writeDouble(((Number) value).doubleValue());
      case BYTES -> out.writeByte(BYTES).writeEscapedBytes((byte[]) value);
      case UUID ->
          out.writeByte(UUID_TAG)
              .writeUnsignedLong(((UUID) value).getMostSignificantBits())
              .writeUnsignedLong(((UUID) value).getLeastSignificantBits());
      case DATE -> out.writeByte(DATE).writeSignedLong((Long) value);
      case TIME -> out.writeByte(TIME).writeSignedLong((Long) value);
      case TIMESTAMP, TIMESTAMPTZ -> out.writeByte(TIMESTAMP).writeSignedLong((Long) value);
      case TEXT, ENUM, JSON, DOMAIN -> writeText(out, (String) value);
      case CHAR -> writeText(out, CharMatcher.is(' ').trimTrailingFrom((String) value));
      case TIMETZ -> writeZonedTime(out, Temporals.parseZonedTime((String) value));
      case INTERVAL -> out.writeNumber(parseIntervalSeconds((String) value));
      case INET -> writeInet(out, (String) value);
      case ARRAY ->
          writeArray(out, type.getInnerType(), PostgresLiterals.parseArray((String) value));
      case COMPOSITE -> writeComposite(out, type, PostgresLiterals.parseFields((String) value));
      case RANGE -> writeRange(out, type.getInnerType(), (String) value);
      case MULTIRANGE -> writeMultirange(out, type.getInnerType().getInnerType(), (String) value);
      case OTHER -> writeOtherType(out, type.name(), (String) value);
    };
  }

  private static OrderPreservingEncoder writeNestedValue(
      OrderPreservingEncoder out, ColumnType type, @Nullable String text) {
    return writeValue(out, type, text == null ? null : ColumnValues.parseValue(type, text));
  }

  private static OrderPreservingEncoder writeText(OrderPreservingEncoder out, String text) {
    return out.writeByte(TEXT).writeEscapedBytes(text.getBytes(UTF_8));
  }

  private static OrderPreservingEncoder writeZonedTime(
      OrderPreservingEncoder out, Temporals.ZonedTime time) {
    return out.writeByte(TIMETZ)
        .writeSignedLong(time.micros() - time.offsetSeconds() * Temporals.MICROS_PER_SECOND)
        .writeSignedLong(-time.offsetSeconds());
  }

  /** Converts an interval to seconds with 30-day months, as Postgres does to compare intervals. */
  private static Object parseIntervalSeconds(String text) {
    if (text.endsWith("infinity")) {
      return text.startsWith("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
    }
    BigDecimal totalSeconds = BigDecimal.ZERO;
    Matcher partMatcher = INTERVAL_PART.matcher(text);
    while (partMatcher.find()) {
      if (partMatcher.group(1) != null) {
        long days =
            partMatcher.group(2).equals("year") ? 360 : partMatcher.group(2).equals("mon") ? 30 : 1;
        totalSeconds =
            totalSeconds.add(
                BigDecimal.valueOf(Long.parseLong(partMatcher.group(1)) * days * 86_400));
      } else {
        long minutes =
            Long.parseLong(partMatcher.group(4)) * 60 + Long.parseLong(partMatcher.group(5));
        BigDecimal seconds =
            BigDecimal.valueOf(minutes * 60).add(new BigDecimal(partMatcher.group(6)));
        totalSeconds =
            partMatcher.group(3).equals("-")
                ? totalSeconds.subtract(seconds)
                : totalSeconds.add(seconds);
      }
    }
    return totalSeconds;
  }

  /** Writes an address so that it sorts by family, network, prefix length and full address. */
  private static OrderPreservingEncoder writeInet(OrderPreservingEncoder out, String text) {
    int slashIndex = text.indexOf('/');
    String host = slashIndex < 0 ? text : text.substring(0, slashIndex);
    BigInteger address = InetAddresses.toBigInteger(InetAddresses.forString(host));
    int addressBits = host.contains(":") ? 128 : 32;
    if (addressBits == 128 && InetAddresses.isMappedIPv4Address(host)) {
      // Java converts ::ffff:1.2.3.4 to an IPv4 address, but Postgres does not.
      address = address.or(BigInteger.valueOf(0xFFFFL << 32));
    }
    int prefixBits =
        slashIndex < 0
            ? addressBits
            : Objects.checkIndex(Integer.parseInt(text.substring(slashIndex + 1)), addressBits + 1);
    BigInteger network =
        address.shiftRight(addressBits - prefixBits).shiftLeft(addressBits - prefixBits);
    return out.writeByte(INET)
        .writeByte(addressBits)
        .writeNumber(new BigDecimal(network))
        .writeByte(prefixBits)
        .writeNumber(new BigDecimal(address));
  }

  private static OrderPreservingEncoder writeArray(
      OrderPreservingEncoder out, ColumnType element, PostgresLiterals.ArrayValue array) {
    out.writeByte(ARRAY);
    array.elements().forEach(text -> writeNestedValue(out, element, text));
    out.writeByte(END).writeByte(array.lengths().size());
    array.lengths().forEach(length -> out.writeNumber((long) length));
    array.lowerBounds().forEach(bound -> out.writeNumber((long) bound));
    return out;
  }

  private static OrderPreservingEncoder writeComposite(
      OrderPreservingEncoder out, ColumnType type, List<@Nullable String> fields) {
    out.writeByte(COMPOSITE);
    for (int i = 0; i < type.members().size(); i++) {
      writeNestedValue(
          out,
          requireNonNull(type.members().get(i).type()),
          i < fields.size() ? fields.get(i) : null);
    }
    return out.writeByte(END);
  }

  private static OrderPreservingEncoder writeRange(
      OrderPreservingEncoder out, ColumnType element, String text) {
    if (text.equals("empty")) {
      return out.writeByte(EMPTY_RANGE);
    }
    List<@Nullable String> bounds = PostgresLiterals.parseFields(text);
    out.writeByte(RANGE);
    // A missing lower bound sorts first. A missing upper bound is written as NULL and sorts last.
    if (bounds.get(0) == null) {
      out.writeByte(END);
    } else {
      writeNestedValue(out, element, bounds.get(0)).writeByte(text.startsWith("[") ? 0 : 1);
    }
    return writeNestedValue(out, element, bounds.get(1)).writeByte(text.endsWith("]") ? 1 : 0);
  }

  private static OrderPreservingEncoder writeMultirange(
      OrderPreservingEncoder out, ColumnType element, String text) {
    out.writeByte(MULTIRANGE);
    PostgresLiterals.parseRanges(text).forEach(range -> writeRange(out, element, range));
    return out.writeByte(END);
  }

  private static OrderPreservingEncoder writeOtherType(
      OrderPreservingEncoder out, String typeName, String text) {
    return switch (typeName) {
      case "xid8" -> out.writeNumber(ColumnValues.parseValue(ColumnType.NUMERIC, text));
      case "pg_lsn" -> writeNumbers(out, Splitter.on('/').splitToList(text), 16);
      case "tid" ->
          writeNumbers(out, Splitter.on(',').splitToList(text.substring(1, text.length() - 1)), 10);
      // Bit strings and MAC addresses sort in the order of their text representation.
      default -> writeText(out, text);
    };
  }

  private static OrderPreservingEncoder writeNumbers(
      OrderPreservingEncoder out, List<String> parts, int radix) {
    parts.forEach(part -> out.writeNumber(Long.parseLong(part, radix)));
    return out;
  }
}
