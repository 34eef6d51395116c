package io.shoveler.core;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A Postgres column type.
 *
 * @param schema the schema of the type, or null for built-in types and arrays
 * @param name the name in {@code pg_type}, such as {@code int4}; empty for an array
 * @param modifier the type modifier without parentheses, such as {@code 10,2}, or empty. For an
 *     array, it is the declared number of dimensions if that exceeds 1.
 * @param members the labels of an enum, the attributes of a composite, or the single inner type of
 *     an array, range, multirange or domain
 */
public record ColumnType(
    TypeKind kind,
    @Nullable String schema,
    String name,
    String modifier,
    List<TypeMember> members) {
  private static final Pattern GENERIC_MODIFIER = Pattern.compile("[A-Za-z0-9_,-]*");
  private static final Pattern NUMERIC_MODIFIER = Pattern.compile("(\\d{1,6}(,-?\\d{1,5})?)?");
  private static final Pattern LENGTH_MODIFIER = Pattern.compile("\\d{0,9}");
  private static final Pattern COUNT_MODIFIER = Pattern.compile("\\d{0,2}");

  public static final ColumnType BOOLEAN = ofBuiltIn("bool", "");
  public static final ColumnType INT16 = ofBuiltIn("int2", "");
  public static final ColumnType INT32 = ofBuiltIn("int4", "");
  public static final ColumnType INT64 = ofBuiltIn("int8", "");
  public static final ColumnType FLOAT32 = ofBuiltIn("float4", "");
  public static final ColumnType FLOAT64 = ofBuiltIn("float8", "");
  public static final ColumnType NUMERIC = ofBuiltIn("numeric", "");
  public static final ColumnType TEXT = ofBuiltIn("text", "");
  public static final ColumnType BYTES = ofBuiltIn("bytea", "");
  public static final ColumnType DATE = ofBuiltIn("date", "");
  public static final ColumnType TIME = ofBuiltIn("time", "");
  public static final ColumnType TIMESTAMP = ofBuiltIn("timestamp", "");
  public static final ColumnType TIMESTAMPTZ = ofBuiltIn("timestamptz", "");

  /** An enum label, composite attribute or inner type. {@code type} is null for an enum label. */
  public record TypeMember(
      @JsonProperty("name") String name, @JsonProperty("type") @Nullable ColumnType type) {}

  public ColumnType {
    // Types are read from Kafka records, and the modifier is the only part that is unquoted in SQL.
    Pattern modifierPattern =
        switch (kind) {
          case NUMERIC -> NUMERIC_MODIFIER;
          case TEXT, CHAR -> LENGTH_MODIFIER;
          case MONEY, ARRAY -> COUNT_MODIFIER;
          case BOOLEAN,
              INT16,
              INT32,
              INT64,
              FLOAT32,
              FLOAT64,
              BYTES,
              UUID,
              DATE,
              TIME,
              TIMESTAMP,
              TIMESTAMPTZ,
              JSON,
              TIMETZ,
              INTERVAL,
              INET,
              ENUM,
              RANGE,
              MULTIRANGE,
              COMPOSITE,
              DOMAIN,
              OTHER ->
              GENERIC_MODIFIER;
        };
    if (!modifierPattern.matcher(modifier).matches()) {
      throw BadDataException.ofIncompatibleValue("type " + name + " has an invalid type modifier");
    }
    members = List.copyOf(members);
  }

  public static ColumnType ofBuiltIn(String name, String modifier) {
    return new ColumnType(getKindByName(name), null, name, modifier, List.of());
  }

  public static ColumnType ofNumeric(int precision, int scale) {
    return ofBuiltIn("numeric", precision + "," + scale);
  }

  public static ColumnType ofArray(ColumnType element) {
    return new ColumnType(TypeKind.ARRAY, null, "", "", List.of(new TypeMember("", element)));
  }

  private static TypeKind getKindByName(String name) {
    return switch (name) {
      case "bool" -> TypeKind.BOOLEAN;
      case "int2" -> TypeKind.INT16;
      case "int4" -> TypeKind.INT32;
      case "int8", "oid" -> TypeKind.INT64;
      case "float4" -> TypeKind.FLOAT32;
      case "float8" -> TypeKind.FLOAT64;
      case "numeric" -> TypeKind.NUMERIC;
      case "money" -> TypeKind.MONEY;
      case "bytea" -> TypeKind.BYTES;
      case "uuid" -> TypeKind.UUID;
      case "date" -> TypeKind.DATE;
      case "time" -> TypeKind.TIME;
      case "timestamp" -> TypeKind.TIMESTAMP;
      case "timestamptz" -> TypeKind.TIMESTAMPTZ;
      case "text", "varchar", "name" -> TypeKind.TEXT;
      case "bpchar" -> TypeKind.CHAR;
      case "json", "jsonb" -> TypeKind.JSON;
      case "timetz" -> TypeKind.TIMETZ;
      case "interval" -> TypeKind.INTERVAL;
      case "inet", "cidr" -> TypeKind.INET;
      default -> TypeKind.OTHER;
    };
  }

  /** Returns the inner type of an array, range, multirange or domain. */
  public ColumnType getInnerType() {
    return requireNonNull(members.getFirst().type());
  }

  /** Returns the base type of a (possibly nested) domain, or this type if it is not a domain. */
  public ColumnType getBaseType() {
    return kind == TypeKind.DOMAIN ? getInnerType().getBaseType() : this;
  }

  /** Returns the precision of a numeric or the maximum length of a text type, or 0 if unbounded. */
  public int getPrecision() {
    int commaIndex = modifier.indexOf(',');
    return modifier.isEmpty()
        ? 0
        : Integer.parseInt(modifier, 0, commaIndex < 0 ? modifier.length() : commaIndex, 10);
  }

  /** Returns the scale of a bounded numeric, which may be negative or exceed the precision. */
  public int getScale() {
    int commaIndex = modifier.indexOf(',');
    return commaIndex < 0 ? 0 : Integer.parseInt(modifier, commaIndex + 1, modifier.length(), 10);
  }

  /** Returns the type in Postgres DDL syntax. */
  public String toSql() {
    if (kind == TypeKind.ARRAY) {
      return getInnerType().toSql() + "[]".repeat(Math.max(1, getPrecision()));
    }
    return modifier.isEmpty() || kind == TypeKind.MONEY
        ? toSqlWithoutModifier()
        : toSqlWithoutModifier() + "(" + modifier + ")";
  }

  /** Returns the type without its modifier, so that a cast to it never truncates or rounds. */
  public String toSqlWithoutModifier() {
    return kind == TypeKind.ARRAY
        ? getInnerType().toSqlWithoutModifier() + "[]"
        : new TableName(requireNonNullElse(schema, "pg_catalog"), name).toSql();
  }

  @Override
  public String toString() {
    if (kind == TypeKind.ARRAY) {
      return getInnerType() + "[]";
    }
    return (schema == null ? "" : schema + ".")
        + name
        + (modifier.isEmpty() ? "" : "(" + modifier + ")");
  }

  /**
   * Serializes a simple built-in type as a short string, because the schema of every record repeats
   * its types.
   */
  @JsonValue
  Object toJson() {
    if (schema == null && members.isEmpty()) {
      return toString();
    }
    return Arrays.asList(kind, schema, name, modifier, members);
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static ColumnType fromJson(JsonNode json) {
    if (json.isTextual()) {
      String text = json.asText();
      int parenthesisIndex = text.indexOf('(');
      return parenthesisIndex < 0
          ? ofBuiltIn(text, "")
          : ofBuiltIn(
              text.substring(0, parenthesisIndex),
              text.substring(parenthesisIndex + 1, text.length() - 1));
    }
    List<TypeMember> members = new ArrayList<>();
    for (JsonNode member : json.get(4)) {
      members.add(
          new TypeMember(
              member.get("name").asText(),
              member.hasNonNull("type") ? fromJson(member.get("type")) : null));
    }
    return new ColumnType(
        TypeKind.valueOf(json.get(0).asText()),
        json.get(1).textValue(),
        json.get(2).asText(),
        json.get(3).asText(),
        members);
  }
}
