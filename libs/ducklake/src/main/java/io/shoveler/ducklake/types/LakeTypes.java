package io.shoveler.ducklake.types;

import static com.google.common.base.Preconditions.checkArgument;

import io.shoveler.core.ColumnType;
import io.shoveler.core.Sql;
import io.shoveler.core.TypeKind;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Maps between Postgres types, DuckLake type names and DuckDB type names. */
public final class LakeTypes {
  /** Represents any type that the sink never writes. Its values are in DuckDB's text format. */
  static final ColumnType UNSUPPORTED_TYPE = ColumnType.ofBuiltIn("unknown", "");

  private static final int MAX_DECIMAL_PRECISION = 38;
  private static final int MONEY_PRECISION = 19;
  private static final Pattern DECIMAL_PATTERN = Pattern.compile("decimal\\((\\d+), ?(\\d+)\\)");
  private static final Map<String, ColumnType> SCALAR_TYPES_BY_NAME =
      Stream.of(StorageKind.values())
          .flatMap(kind -> kind.findScalarType().stream())
          .collect(Collectors.toUnmodifiableMap(LakeTypes::toDuckLakeName, type -> type));

  private LakeTypes() {}

  /** Returns the type in which a lake stores all values of {@code sourceType}. */
  public static ColumnType toStorageType(ColumnType sourceType) {
    ColumnType baseType = sourceType.getBaseType();
    if (baseType.kind() != TypeKind.ARRAY) {
      return findLosslessType(baseType).orElse(ColumnType.TEXT);
    }
    ColumnType elementType = baseType.getInnerType().getBaseType();
    if (baseType.getPrecision() > 1 || elementType.kind() == TypeKind.MONEY) {
      return ColumnType.TEXT;
    }
    return findLosslessType(elementType).map(ColumnType::ofArray).orElse(ColumnType.TEXT);
  }

  /**
   * Returns whether readers can cast the files and statistics of one storage type to another
   * without loss.
   */
  public static boolean canPromote(ColumnType from, ColumnType to) {
    if (from.kind() == TypeKind.NUMERIC && to.kind() == TypeKind.NUMERIC) {
      return to.getScale() >= from.getScale()
          && to.getPrecision() - to.getScale() >= from.getPrecision() - from.getScale();
    }
    return from.equals(to)
        || (from.kind().isInteger()
            && to.kind().isInteger()
            && from.kind().compareTo(to.kind()) < 0)
        || (from.kind() == TypeKind.FLOAT32 && to.kind() == TypeKind.FLOAT64);
  }

  public static boolean isFloat(ColumnType type) {
    return type.kind() == TypeKind.FLOAT32 || type.kind() == TypeKind.FLOAT64;
  }

  /** Returns the DuckLake name of a storage type. */
  static String toDuckLakeName(ColumnType storageType) {
    StorageKind kind = StorageKind.of(storageType);
    checkArgument(kind != StorageKind.OTHER, "%s is not a storage type", storageType);
    return kind == StorageKind.NUMERIC
        ? kind.getDuckLakeName()
            + "("
            + storageType.getPrecision()
            + ","
            + storageType.getScale()
            + ")"
        : kind.getDuckLakeName();
  }

  /** Returns the value type of a column without children, given its DuckLake type name. */
  static ColumnType parseScalarType(String name) {
    Matcher decimalMatcher = DECIMAL_PATTERN.matcher(name);
    if (decimalMatcher.matches()) {
      return ColumnType.ofNumeric(
          Integer.parseInt(decimalMatcher.group(1)), Integer.parseInt(decimalMatcher.group(2)));
    }
    return SCALAR_TYPES_BY_NAME.getOrDefault(
        name.equals("timestamp_us") ? "timestamp" : name, UNSUPPORTED_TYPE);
  }

  /** Returns the DuckDB name of a scalar type. Most DuckLake names are also DuckDB aliases. */
  static String toDuckDbName(String name) {
    return switch (name) {
      case "int8" -> "tinyint";
      case "float32" -> "float";
      case "float64" -> "double";
      default -> DECIMAL_PATTERN.matcher(name).matches() ? name : Sql.quoteIdentifier(name);
    };
  }

  private static Optional<ColumnType> findLosslessType(ColumnType type) {
    return switch (type.kind()) {
      // One JSON value that Postgres accepts and DuckDB rejects would make the entire file
      // unreadable.
      case CHAR, JSON -> Optional.of(ColumnType.TEXT);
      case MONEY -> Optional.of(ColumnType.ofNumeric(MONEY_PRECISION, type.getPrecision()));
      case NUMERIC -> toDecimalType(type);
      case BOOLEAN, INT16, INT32, INT64, FLOAT32, FLOAT64, BYTES, UUID, TEXT ->
          StorageKind.of(type).findScalarType();
      case DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> StorageKind.of(type).findScalarType();
      case TIMETZ, INTERVAL, INET, ENUM, ARRAY, RANGE, MULTIRANGE, COMPOSITE, DOMAIN, OTHER ->
          Optional.empty();
    };
  }

  /**
   * Normalizes precision and scale. Postgres allows a scale that is negative or exceeds the
   * precision, and DuckDB does not.
   */
  private static Optional<ColumnType> toDecimalType(ColumnType type) {
    int scale = Math.max(0, type.getScale());
    int precision = Math.max(0, type.getPrecision() - type.getScale()) + scale;
    return type.modifier().isEmpty() || precision > MAX_DECIMAL_PRECISION
        ? Optional.empty()
        : Optional.of(ColumnType.ofNumeric(precision, scale));
  }
}
