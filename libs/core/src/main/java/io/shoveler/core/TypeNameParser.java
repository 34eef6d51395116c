package io.shoveler.core;

import static java.util.Objects.requireNonNullElse;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses a user-supplied type name in Postgres or DuckDB syntax. */
public final class TypeNameParser {
  private static final Pattern TYPE_PATTERN =
      Pattern.compile("([a-z][a-z0-9 ]*?) ?(?:\\( ?(\\d+(?: ?, ?\\d+)?) ?\\))?(\\[\\])?");

  private TypeNameParser() {}

  /**
   * Returns the type that {@code text} names.
   *
   * @throws IllegalArgumentException if the type is not supported in a column type override
   */
  public static ColumnType parseType(String text) {
    Matcher matcher =
        TYPE_PATTERN.matcher(text.strip().toLowerCase(Locale.ROOT).replaceAll("\\s+", " "));
    if (!matcher.matches()) {
      throw createUnknownTypeException(text);
    }
    String modifier = requireNonNullElse(matcher.group(2), "").replace(" ", "");
    String name =
        switch (matcher.group(1)) {
          case "boolean", "bool" -> "bool";
          case "smallint", "int2", "int16" -> "int2";
          case "integer", "int", "int4", "int32" -> "int4";
          case "bigint", "int8", "int64" -> "int8";
          case "real", "float4", "float32" -> "float4";
          case "double", "double precision", "float8", "float64" -> "float8";
          case "numeric", "decimal" -> "numeric";
          case "text", "string", "varchar", "character varying" ->
              modifier.isEmpty() ? "text" : "varchar";
          case "bytea", "blob" -> "bytea";
          case "timestamp", "timestamp without time zone" -> "timestamp";
          case "timestamptz", "timestamp with time zone" -> "timestamptz";
          case "uuid", "date", "time", "timetz", "interval", "json", "jsonb", "inet" ->
              matcher.group(1);
          default -> throw createUnknownTypeException(text);
        };
    // Any other modifier would make Postgres round values silently.
    String modifierPattern =
        name.equals("numeric") ? "\\d{0,4}(,\\d{1,4})?" : name.equals("varchar") ? "\\d{0,8}" : "";
    if (!modifier.matches(modifierPattern)) {
      throw createUnknownTypeException(text);
    }
    ColumnType type =
        ColumnType.ofBuiltIn(
            name, name.equals("numeric") && modifier.matches("\\d+") ? modifier + ",0" : modifier);
    return matcher.group(3) == null ? type : ColumnType.ofArray(type);
  }

  private static IllegalArgumentException createUnknownTypeException(String text) {
    return new IllegalArgumentException(
        "'"
            + text
            + "' is not one of boolean, smallint, integer, bigint, real, double, numeric, decimal(p,s), text, varchar(n), bytea, uuid, date, time, timetz, timestamp, timestamptz, interval, json, jsonb, inet, or one of these followed by []");
  }
}
