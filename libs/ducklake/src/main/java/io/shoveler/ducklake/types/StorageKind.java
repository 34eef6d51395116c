package io.shoveler.ducklake.types;

import io.shoveler.core.ColumnType;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The kinds of value that a lake column holds. Each of the lake's formats switches over this enum
 * without a default, so a new kind does not compile until every format handles it.
 */
public enum StorageKind {
  BOOLEAN("boolean", "bool"),
  INT16("int16", "int2"),
  INT32("int32", "int4"),
  INT64("int64", "int8"),
  FLOAT32("float32", "float4"),
  FLOAT64("float64", "float8"),
  NUMERIC("decimal", null),
  BYTES("blob", "bytea"),
  UUID("uuid", "uuid"),
  DATE("date", "date"),
  TIME("time", "time"),
  TIMESTAMP("timestamp", "timestamp"),
  TIMESTAMPTZ("timestamptz", "timestamptz"),
  TEXT("varchar", "text"),
  JSON("json", "json"),
  ARRAY("list", null),
  /** A type that the sink never writes. Its values are strings. */
  OTHER("unknown", null);

  private final String duckLakeName;
  private final @Nullable String postgresName;

  StorageKind(String duckLakeName, @Nullable String postgresName) {
    this.duckLakeName = duckLakeName;
    this.postgresName = postgresName;
  }

  /**
   * Returns the kind of a lake column's type. For a source type, call {@link
   * LakeTypes#toStorageType} first.
   */
  public static StorageKind of(ColumnType type) {
    return switch (type.kind()) {
      case BOOLEAN -> BOOLEAN;
      case INT16 -> INT16;
      case INT32 -> INT32;
      case INT64 -> INT64;
      case FLOAT32 -> FLOAT32;
      case FLOAT64 -> FLOAT64;
      case NUMERIC -> NUMERIC;
      case BYTES -> BYTES;
      case UUID -> UUID;
      case DATE -> DATE;
      case TIME -> TIME;
      case TIMESTAMP -> TIMESTAMP;
      case TIMESTAMPTZ -> TIMESTAMPTZ;
      case TEXT -> TEXT;
      case JSON -> JSON;
      case ARRAY -> ARRAY;
      case MONEY, CHAR, TIMETZ, INTERVAL, INET, ENUM -> OTHER;
      case RANGE, MULTIRANGE, COMPOSITE, DOMAIN, OTHER -> OTHER;
    };
  }

  /** Returns the DuckLake type name, without parameters. */
  String getDuckLakeName() {
    return duckLakeName;
  }

  /** Returns the only column type of this kind, or empty if the kind has more than one. */
  Optional<ColumnType> findScalarType() {
    return Optional.ofNullable(postgresName).map(name -> ColumnType.ofBuiltIn(name, ""));
  }
}
