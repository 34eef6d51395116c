package io.shoveler.streams.delta;

import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The properties of a column type that the compiler needs. Two values are <em>equal</em> if SQL's
 * {@code =} and GROUP BY treat them as the same, and <em>identical</em> if their representation is
 * also the same: 1.0 and 1.00 are equal but not identical.
 *
 * @param name the name in {@code pg_type}, of the base type for a domain; {@code enum} for any enum
 * @param sql the type with its modifier
 * @param collation a COLLATE clause, or empty for the default
 * @param exact whether equal values are identical
 */
public record ValueType(String name, String sql, String collation, boolean exact) {
  public static final ValueType BIGINT = new ValueType("int8", "bigint", "", true);
  public static final ValueType BOOLEAN = new ValueType("bool", "boolean", "", true);

  /** The type of a stored sum: a numeric without trailing zeros. */
  public static final ValueType TRIMMED_NUMERIC = new ValueType("numeric", "numeric", "", true);

  private static final Pattern CONSTRAINED_NUMERIC = Pattern.compile("numeric\\(\\d+,(-?\\d+)\\)");
  private static final Pattern HASHABLE_TYPES =
      Pattern.compile(
          "_?(bool|int[248]|oid|float[48]|numeric|text|varchar|name|bpchar|citext|bytea|uuid|date"
              + "|time|timetz|timestamp|timestamptz|interval|inet|cidr|macaddr8?|jsonb"
              + "|(int[48]|num|ts|tstz|date)(multi)?range)");
  // These types have no hash function, or one whose results a dump and restore would change.
  private static final Set<String> TYPES_HASHED_AS_TEXT = Set.of("enum", "money", "bit", "varbit");

  public boolean isInteger() {
    return name.matches("int[248]");
  }

  /** Returns the scale if this is a numeric type with a declared scale. */
  public Optional<Integer> getFixedScale() {
    Matcher modifier = CONSTRAINED_NUMERIC.matcher(sql);
    return modifier.matches()
        ? Optional.of(Math.max(0, Integer.parseInt(modifier.group(1))))
        : Optional.empty();
  }

  /** Returns the type and collation as written in a column definition. */
  String toDefinitionSql() {
    return sql + collation;
  }

  public String buildCastSql(String valueSql) {
    return "((" + valueSql + ")::" + toDefinitionSql() + ")";
  }

  /**
   * Returns an expression whose results are equal if and only if the values of {@code valueSql} are
   * identical.
   */
  String buildCanonicalSql(String valueSql) {
    if (exact) {
      return valueSql;
    }
    // A cast of bpchar to text would remove the trailing spaces.
    String text =
        name.equals("bpchar") ? "textin(bpcharout(" + valueSql + "))" : valueSql + "::text";
    return "(" + text + " COLLATE \"C\")";
  }

  /**
   * Returns a hashable expression that has the same hash for equal values, or empty if the type has
   * none.
   */
  Optional<String> buildHashableSql(String valueSql) {
    if (TYPES_HASHED_AS_TEXT.contains(name)) {
      return Optional.of("(" + valueSql + ")::text");
    }
    return HASHABLE_TYPES.matcher(name).matches() ? Optional.of(valueSql) : Optional.empty();
  }

  /**
   * Returns a generator of SQL that converts a value to float8 monotonically, or empty if the type
   * has no such conversion.
   */
  Optional<UnaryOperator<String>> getMonotonicConversion() {
    String sql;
    if (isInteger() || name.matches("float[48]")) {
      sql = "(%s)::float8";
    } else if (name.equals("numeric")) {
      // A direct cast fails for values outside the range of float8.

      sql =
          "CASE WHEN %1$s IS NOT NULL THEN round(least(greatest(%1$s, -1e30), 1e30), 30)::float8 END";
    } else if (name.matches("date|timestamp|timestamptz")) {
      sql = "extract(epoch FROM %s)::float8";
    } else {
      return Optional.empty();
    }
    return Optional.of(sql::formatted);
  }

  /**
   * Returns whether {@code =} between this type and {@code other} is the equality that GROUP BY
   * uses for each of them.
   */
  public boolean hasCompatibleEquality(ValueType other) {
    boolean sameFamily =
        name.equals(other.name)
            || (isInteger() && other.isInteger())
            || (isText() && other.isText());
    return sameFamily && (collation.equals(other.collation) || (exact && other.exact));
  }

  private boolean isText() {
    return name.equals("text") || name.equals("varchar");
  }
}
