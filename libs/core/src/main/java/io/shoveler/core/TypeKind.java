package io.shoveler.core;

/**
 * A family of column types, which determines the Java class of their values.
 *
 * <p>Dates and timestamps use the Postgres epoch, 2000-01-01, so that the full Postgres range is
 * representable. See {@link Temporals}.
 */
public enum TypeKind {
  /** {@link Boolean}. */
  BOOLEAN,
  /** {@link Long}, as for the other integer kinds. */
  INT16,
  INT32,
  INT64,
  /** {@link Float}. */
  FLOAT32,
  /** {@link Double}. */
  FLOAT64,
  /** {@link java.math.BigDecimal}, or a {@link Double} for NaN and the infinities. */
  NUMERIC,
  /** {@link java.math.BigDecimal}. The type's modifier is its number of fraction digits. */
  MONEY,
  /** {@code byte[]}. */
  BYTES,
  /** {@link java.util.UUID}. */
  UUID,
  /** {@link Long} days. */
  DATE,
  /** {@link Long} microseconds since midnight, up to 24:00:00. */
  TIME,
  /** {@link Long} microseconds. */
  TIMESTAMP,
  /** {@link Long} microseconds, in UTC. */
  TIMESTAMPTZ,
  /**
   * {@link String}. Every kind below is also a {@code String}, in the Postgres text representation.
   */
  TEXT,
  /** Blank-padded text. */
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
  /** Never the kind of a value: see {@link ColumnType#getBaseType}. */
  DOMAIN,
  OTHER;

  /** Returns whether values of this kind are strings. */
  public boolean isText() {
    return switch (this) {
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
          TIMESTAMPTZ ->
          false;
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
          true;
    };
  }

  public boolean isInteger() {
    return this == INT16 || this == INT32 || this == INT64;
  }
}
