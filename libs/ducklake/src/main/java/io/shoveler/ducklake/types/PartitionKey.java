package io.shoveler.ducklake.types;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.shoveler.core.ColumnType;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.Sql;
import io.shoveler.core.TableName;
import io.shoveler.core.Temporals;
import io.shoveler.core.TypeKind;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One field of a table's partition spec.
 *
 * @param transform the transform as the catalog stores it: {@code identity}, {@code year}, {@code
 *     month}, {@code day}, {@code hour} or {@code bucket(N)}
 */
public record PartitionKey(long columnId, String transform) {
  private static final String IDENTITY = "identity";
  private static final String BUCKET = "bucket";
  private static final int MAX_INT64_PRECISION = 18;
  private static final Pattern UNARY_TRANSFORM_PATTERN =
      Pattern.compile("(?is)(identity|year|month|day|hour)\\((.+)\\)");
  private static final Pattern BUCKET_TRANSFORM_PATTERN =
      Pattern.compile("(?is)bucket\\(\\s*([1-9]\\d{0,8})\\s*,(.+)\\)");

  /**
   * Parses one expression of {@code partition-by}, such as {@code day(at)} or {@code bucket(8,
   * id)}.
   */
  static PartitionKey parseExpression(
      TableName table, String expression, List<LakeColumn> columns) {
    String columnName = expression;
    String transform = IDENTITY;
    Matcher unaryMatcher = UNARY_TRANSFORM_PATTERN.matcher(expression);
    Matcher bucketMatcher = BUCKET_TRANSFORM_PATTERN.matcher(expression);
    if (unaryMatcher.matches()) {
      transform = LakeColumn.foldCase(unaryMatcher.group(1));
      columnName = unaryMatcher.group(2).strip();
    } else if (bucketMatcher.matches()) {
      transform = BUCKET + "(" + bucketMatcher.group(1) + ")";
      columnName = bucketMatcher.group(2).strip();
    }
    for (LakeColumn column : columns) {
      if (LakeColumn.foldCase(column.name()).equals(LakeColumn.foldCase(columnName))) {
        PartitionKey key = new PartitionKey(column.id(), transform);
        key.checkColumnType(table, column);
        return key;
      }
    }
    throw new ShovelerException(
        ("Table %s cannot be partitioned by %s, which matches none of its columns. In"
                + " table.<name>.partition-by, specify a column, year(column), month(column),"
                + " day(column), hour(column) or bucket(N, column).")
            .formatted(table, expression));
  }

  /** Rejects a column type for which Shoveler cannot compute the same partition value as DuckDB. */
  void checkColumnType(TableName table, LakeColumn column) {
    if (!getSupportedTransforms(column.type()).contains(getTransformName())) {
      throw new ShovelerException(
          ("Table %s cannot be partitioned by %s of column %s, which has type %s. Choose another"
                  + " column or transform in table.<name>.partition-by.")
              .formatted(table, transform, Sql.quoteIdentifier(column.name()), column.typeName()));
    }
  }

  private static Set<String> getSupportedTransforms(ColumnType type) {
    return switch (StorageKind.of(type)) {
      case BOOLEAN, INT16, INT32, INT64, NUMERIC, UUID, TIME, TEXT, JSON ->
          Set.of(IDENTITY, BUCKET);
      case BYTES -> Set.of(BUCKET);
      case DATE -> Set.of(IDENTITY, BUCKET, "year", "month", "day");
      case TIMESTAMP, TIMESTAMPTZ -> Set.of(IDENTITY, BUCKET, "year", "month", "day", "hour");
      case FLOAT32, FLOAT64, ARRAY, OTHER -> Set.of();
    };
  }

  boolean isIdentity() {
    return transform.equals(IDENTITY);
  }

  /** Returns the part of this field's directory name that precedes the {@code =}. */
  String getDirectoryLabel(LakeColumn column) {
    return isIdentity() ? column.name() : getTransformName();
  }

  /**
   * Returns the partition value for {@code value}. A timestamp with time zone is evaluated in UTC.
   */
  @Nullable String applyTransform(ColumnType type, Object value) {
    if (isIdentity()) {
      return DuckDbValues.formatValue(type, value);
    }
    if (transform.startsWith(BUCKET)) {
      int bucketCount =
          Integer.parseInt(transform, BUCKET.length() + 1, transform.length() - 1, 10);
      return Integer.toString((computeBucketHash(type, value) & Integer.MAX_VALUE) % bucketCount);
    }
    long time = (Long) value;
    if (Temporals.isInfinite(time)) {
      return null;
    }
    LocalDateTime dateTime =
        type.kind() == TypeKind.DATE
            ? LocalDate.ofEpochDay(DuckDbValues.toUnixDays(time)).atStartOfDay()
            : Temporals.toLocalDateTime(time);
    return Integer.toString(
        switch (transform) {
          case "year" -> dateTime.getYear();
          case "month" -> dateTime.getMonthValue();
          case "day" -> dateTime.getDayOfMonth();
          case "hour" -> dateTime.getHour();
          default ->
              throw new IllegalStateException(
                  "Unknown partition transform " + transform + " on column id " + columnId);
        });
  }

  private String getTransformName() {
    return transform.startsWith(BUCKET) ? BUCKET : transform;
  }

  /**
   * Hashes by physical type, as DuckDB does: a value that fits in a long is hashed as a long, and a
   * wider value as its text.
   */
  private static int computeBucketHash(ColumnType type, Object value) {
    Object physicalValue =
        switch (StorageKind.of(type)) {
          case BOOLEAN -> (Boolean) value ? 1L : 0L;
          case DATE -> (long) DuckDbValues.toUnixDays((Long) value);
          case TIMESTAMP, TIMESTAMPTZ -> DuckDbValues.toUnixMicros((Long) value);
          case NUMERIC ->
              type.getPrecision() <= MAX_INT64_PRECISION
                  ? (Object) ((BigDecimal) value).movePointRight(type.getScale()).longValueExact()
                  : formatWideDecimal(type, (BigDecimal) value);
          case INT16, INT32, INT64, TIME, BYTES, UUID, TEXT, JSON -> value;
          case FLOAT32, FLOAT64, ARRAY, OTHER ->
              throw new IllegalArgumentException("Type " + type + " has no bucket hash");
        };
    var murmur = Hashing.murmur3_32_fixed();
    if (physicalValue instanceof Long number) {
      return murmur.hashLong(number).asInt();
    }
    return murmur
        .hashBytes(
            physicalValue instanceof byte[] bytes
                ? bytes
                : physicalValue.toString().getBytes(UTF_8))
        .asInt();
  }

  /**
   * Formats a decimal as DuckDB does, which omits the leading zero if the type has no integer
   * digits.
   */
  private static String formatWideDecimal(ColumnType type, BigDecimal value) {
    String text = value.setScale(type.getScale(), RoundingMode.UNNECESSARY).toPlainString();
    return type.getPrecision() == type.getScale() ? text.replace("0.", ".") : text;
  }
}
