package io.shoveler.engine.target.postgres;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.shoveler.core.TableName;
import io.shoveler.core.Temporals;
import io.shoveler.core.TypeKind;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.engine.target.TargetColumn;
import java.io.DataOutput;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Writes rows in COPY's binary format, so that Postgres need not parse numbers and timestamps. */
record BinaryCopyWriter(List<BinaryFieldEncoder> encoders) {
  private static final byte[] HEADER = "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0".getBytes(ISO_8859_1);

  /** Writes a value's length, followed by the value. */
  interface BinaryFieldEncoder {
    void writeField(DataOutput out, Object value) throws IOException;
  }

  /**
   * Returns a writer, or empty if any column has no binary encoder. Encoders are chosen by the
   * table's actual column types, and the table stays locked, because Postgres could accept the
   * bytes of one type as a value of another.
   */
  static Optional<BinaryCopyWriter> of(
      PostgresConnection database, TableName table, List<TargetColumn> columns) {
    Map<String, String> receiveFunctions = new HashMap<>();
    database
        .newBatch()
        .add("LOCK TABLE ONLY " + table.toSql() + " IN ROW EXCLUSIVE MODE")
        .addQuery(
            """
            SELECT attname, (SELECT typreceive::text FROM pg_type WHERE oid = atttypid)
            FROM pg_attribute WHERE attrelid = ?::regclass AND attnum > 0\
            """,
            row -> receiveFunctions.put(row.getString(1), row.getString(2)),
            table.toSql())
        .execute();
    List<BinaryFieldEncoder> encoders = new ArrayList<>();
    for (TargetColumn column : columns) {
      BinaryFieldEncoder encoder =
          getEncoders(column.type().kind()).get(receiveFunctions.getOrDefault(column.name(), ""));
      if (encoder == null) {
        return Optional.empty();
      }
      encoders.add(encoder);
    }
    return Optional.of(new BinaryCopyWriter(encoders));
  }

  void writeRows(DataOutput out, Iterable<@Nullable Object[]> rows) throws IOException {
    out.write(HEADER);
    for (@Nullable Object[] row : rows) {
      out.writeShort(row.length);
      for (int i = 0; i < row.length; i++) {
        Object value = row[i];
        if (value == null) {
          out.writeInt(-1);
        } else {
          encoders.get(i).writeField(out, value);
        }
      }
    }
    out.writeShort(-1);
  }

  /**
   * Returns the encoders for values of {@code kind}, keyed by the {@code typreceive} function of
   * the column's type. A kind without any is sent in the text format.
   */
  private static Map<String, BinaryFieldEncoder> getEncoders(TypeKind kind) {
    BinaryFieldEncoder int64Encoder = (out, value) -> writeInteger(out, (Long) value, 8);
    BinaryFieldEncoder textEncoder =
        (out, value) -> writeBytes(out, ((String) value).getBytes(UTF_8));
    return switch (kind) {
      case BOOLEAN ->
          Map.of("boolrecv", (out, value) -> writeInteger(out, (Boolean) value ? 1 : 0, 1));
      case INT16 -> Map.of("int2recv", (out, value) -> writeInteger(out, (Long) value, 2));
      case INT32 -> Map.of("int4recv", (out, value) -> writeInteger(out, (Long) value, 4));
      case INT64 -> Map.of("int8recv", int64Encoder);
      case FLOAT32 ->
          Map.of(
              "float4recv",
              (out, value) -> writeInteger(out, Float.floatToIntBits((Float) value), 4));
      case FLOAT64 ->
          Map.of(
              "float8recv",
              (out, value) -> writeInteger(out, Double.doubleToLongBits((Double) value), 8));
      case NUMERIC -> Map.of("numeric_recv", BinaryCopyWriter::writeNumeric);
      case BYTES -> Map.of("bytearecv", (out, value) -> writeBytes(out, (byte[]) value));
      case UUID -> Map.of("uuid_recv", BinaryCopyWriter::writeUuid);
      case DATE ->
          Map.of("date_recv", (out, value) -> writeInteger(out, toWireDays((Long) value), 4));
      case TIME -> Map.of("time_recv", int64Encoder);
      case TIMESTAMP -> Map.of("timestamp_recv", int64Encoder);
      case TIMESTAMPTZ -> Map.of("timestamptz_recv", int64Encoder);
      case TEXT -> Map.of("textrecv", textEncoder, "varcharrecv", textEncoder);
      case CHAR -> Map.of("bpcharrecv", textEncoder);
      case JSON -> Map.of("json_recv", textEncoder, "jsonb_recv", BinaryCopyWriter::writeJsonb);
      case ENUM -> Map.of("enum_recv", textEncoder);
      case MONEY, TIMETZ, INTERVAL, INET, ARRAY, RANGE, MULTIRANGE, COMPOSITE, DOMAIN, OTHER ->
          Map.of();
    };
  }

  /**
   * Writes {@code value} in {@code widthBytes} bytes. An out-of-range value is written in 8 bytes,
   * so that Postgres rejects it.
   */
  private static void writeInteger(DataOutput out, long value, int widthBytes) throws IOException {
    int unusedBits = Long.SIZE - Byte.SIZE * widthBytes;
    int length = (value << unusedBits) >> unusedBits == value ? widthBytes : Long.BYTES;
    out.writeInt(length);
    switch (length) {
      case 1 -> out.writeByte((int) value);
      case 2 -> out.writeShort((int) value);
      case 4 -> out.writeInt((int) value);
      default -> out.writeLong(value);
    }
  }

  /**
   * Maps infinite dates to the minimum and maximum int. A finite date that equals either is mapped
   * out of range.
   */
  private static long toWireDays(long date) {
    if (Temporals.isInfinite(date)) {
      return date > 0 ? Integer.MAX_VALUE : Integer.MIN_VALUE;
    }
    return date == Integer.MAX_VALUE || date == Integer.MIN_VALUE ? Long.MAX_VALUE : date;
  }

  /** Writes a numeric as base-10,000 digits. The driver's converter takes quadratic time. */
  private static void writeNumeric(DataOutput out, Object value) throws IOException {
    if (!(value instanceof BigDecimal decimal)) {
      double nonFiniteValue = (Double) value;
      writeNumericHeader(
          out,
          0,
          0,
          Double.isNaN(nonFiniteValue) ? 0xC000 : nonFiniteValue > 0 ? 0xD000 : 0xF000,
          0);
      return;
    }
    int scale = Math.max(0, decimal.scale());
    int fractionGroupCount = (scale + 3) / 4;
    String digits = decimal.abs().setScale(4 * fractionGroupCount).unscaledValue().toString();
    int groupCount = (digits.length() + 3) / 4;
    writeNumericHeader(
        out,
        groupCount,
        groupCount - fractionGroupCount - 1,
        decimal.signum() < 0 ? 0x4000 : 0,
        scale);
    for (int end = digits.length() - 4 * (groupCount - 1); end <= digits.length(); end += 4) {
      out.writeShort(Integer.parseInt(digits, Math.max(0, end - 4), end, 10));
    }
  }

  /**
   * Writes a numeric's header. An out-of-range weight or scale gets an invalid sign, so that
   * Postgres rejects it.
   */
  private static void writeNumericHeader(
      DataOutput out, int groupCount, int weight, int sign, int scale) throws IOException {
    out.writeInt(Short.BYTES * (4 + groupCount));
    out.writeShort(groupCount);
    out.writeShort(weight);
    out.writeShort(Math.max(weight, scale) > Short.MAX_VALUE ? -1 : sign);
    out.writeShort(scale);
  }

  private static void writeJsonb(DataOutput out, Object value) throws IOException {
    // The first byte is the format's version.
    writeBytes(out, ("\1" + value).getBytes(UTF_8));
  }

  private static void writeUuid(DataOutput out, Object value) throws IOException {
    out.writeInt(2 * Long.BYTES);
    out.writeLong(((UUID) value).getMostSignificantBits());
    out.writeLong(((UUID) value).getLeastSignificantBits());
  }

  private static void writeBytes(DataOutput out, byte[] value) throws IOException {
    out.writeInt(value.length);
    out.write(value);
  }
}
