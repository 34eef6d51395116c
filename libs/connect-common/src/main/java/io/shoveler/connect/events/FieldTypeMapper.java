package io.shoveler.connect.events;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.shoveler.connect.json.ConnectBytes;
import io.shoveler.core.BadDataException;
import io.shoveler.core.ColumnType;
import io.shoveler.core.ColumnValues;
import io.shoveler.core.Json;
import io.shoveler.core.PostgresLiterals;
import io.shoveler.core.RecordLimits;
import io.shoveler.core.TypeKind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Maps Connect and Debezium schemas to column types. */
final class FieldTypeMapper {
  private static final String SOURCE_TYPE_PARAMETER = "__debezium.source.column.type";

  private static final int MAX_KEY_NESTING_DEPTH = 16;
  private static final int MAX_BIT_STRING_LENGTH = 83_886_080;

  private FieldTypeMapper() {}

  static FieldType of(Schema schema) {
    String name = requireNonNullElse(schema.name(), "");
    FieldType temporalType = TemporalTypeMapper.of(name);
    if (temporalType != null) {
      return temporalType;
    }
    return switch (name) {
      case Decimal.LOGICAL_NAME -> mapDecimal(schema);
      case "io.debezium.data.VariableScaleDecimal" ->
          new FieldType(
              ColumnType.NUMERIC,
              value ->
                  ColumnValues.checkNumericRange(
                      new BigDecimal(
                          new BigInteger(ConnectBytes.of(((Struct) value).get("value"))),
                          ((Struct) value).getInt32("scale"))));
      case "io.debezium.data.Uuid" -> ofTextEncoded(ColumnType.ofBuiltIn("uuid", ""));
      case "io.debezium.data.Json" -> FieldType.ofBuiltIn("json", String.class::cast);
      case "io.debezium.data.Bits" -> mapBitString(schema);
      case "io.debezium.data.geometry.Point" ->
          FieldType.ofBuiltIn(
              "point",
              value ->
                  "("
                      + ColumnValues.formatValue(ColumnType.FLOAT64, ((Struct) value).get("x"))
                      + ","
                      + ColumnValues.formatValue(ColumnType.FLOAT64, ((Struct) value).get("y"))
                      + ")");
      default -> mapPhysicalType(schema);
    };
  }

  /** Infers the type of a schemaless {@code value}. */
  static FieldType ofValue(Object value) {
    if (value instanceof BigDecimal || value instanceof BigInteger) {
      return new FieldType(
          ColumnType.NUMERIC,
          number -> ColumnValues.checkNumericRange(new BigDecimal(number.toString())));
    }
    if (value instanceof Number) {
      return of(
          value instanceof Double || value instanceof Float
              ? Schema.FLOAT64_SCHEMA
              : Schema.INT64_SCHEMA);
    }
    if (value instanceof String || value instanceof Boolean) {
      return of(value instanceof String ? Schema.STRING_SCHEMA : Schema.BOOLEAN_SCHEMA);
    }
    return value instanceof byte[] || value instanceof ByteBuffer
        ? of(Schema.BYTES_SCHEMA)
        : createJsonType();
  }

  static FieldType ofTextEncoded(ColumnType type) {
    return new FieldType(type, value -> ColumnValues.parseValue(type, (String) value));
  }

  private static FieldType mapPhysicalType(Schema schema) {
    boolean sourceIsNumeric = getParameter(schema, SOURCE_TYPE_PARAMETER).equals("NUMERIC");
    return switch (schema.type()) {
      case BOOLEAN -> new FieldType(ColumnType.BOOLEAN, value -> value);
      case INT8, INT16 -> new FieldType(ColumnType.INT16, FieldTypeMapper::toLong);
      case INT32 -> new FieldType(ColumnType.INT32, FieldTypeMapper::toLong);
      case INT64 -> new FieldType(ColumnType.INT64, FieldTypeMapper::toLong);
      case FLOAT32 -> new FieldType(ColumnType.FLOAT32, value -> value);
      case FLOAT64 -> {
        FieldType type = new FieldType(ColumnType.FLOAT64, value -> ((Number) value).doubleValue());
        yield sourceIsNumeric
            ? type.withLossError(
                "Debezium has rounded the number to a double", "decimal.handling.mode=string")
            : type;
      }
      case STRING ->
          sourceIsNumeric
              ? new FieldType(ColumnType.NUMERIC, FieldTypeMapper::parseNumericText)
              : new FieldType(ColumnType.TEXT, value -> value);
      case BYTES -> new FieldType(ColumnType.BYTES, ConnectBytes::of);
      case ARRAY -> mapArray(schema.valueSchema());
      case MAP, STRUCT -> createJsonType();
    };
  }

  private static Object toLong(Object value) {
    return value instanceof Long ? value : (Object) ((Number) value).longValue();
  }

  private static Object parseNumericText(Object value) {
    return switch ((String) value) {
      case "NAN" -> Double.NaN;
      case "POSITIVE_INFINITY" -> Double.POSITIVE_INFINITY;
      case "NEGATIVE_INFINITY" -> Double.NEGATIVE_INFINITY;
      default -> ColumnValues.parseValue(ColumnType.NUMERIC, (String) value);
    };
  }

  private static FieldType mapDecimal(Schema schema) {
    int scale = Integer.parseInt(getParameter(schema, Decimal.SCALE_FIELD));
    String precision = getParameter(schema, "connect.decimal.precision");
    // DuckLake decimals have a maximum precision of 38.
    ColumnType type =
        !precision.isEmpty()
            ? ColumnType.ofNumeric(Integer.parseInt(precision), scale)
            : scale >= 0 && scale <= 20 ? ColumnType.ofNumeric(38, scale) : ColumnType.NUMERIC;
    return new FieldType(
        type,
        value ->
            ColumnValues.convertValue(
                ColumnValues.checkNumericRange((BigDecimal) value), ColumnType.NUMERIC, type));
  }

  private static FieldType mapBitString(Schema schema) {
    int length = Integer.parseInt(getParameter(schema, "length"));
    boolean varying =
        length <= 0
            || length == Integer.MAX_VALUE
            || getParameter(schema, SOURCE_TYPE_PARAMETER).equals("VARBIT");
    if (!varying && length > MAX_BIT_STRING_LENGTH) {
      throw new BadDataException("a bit string is longer than Postgres allows", "Send it as bytes");
    }
    FieldType type =
        FieldType.ofBuiltIn(
            "varbit",
            value -> {
              BitSet bits = BitSet.valueOf(ConnectBytes.of(value));
              StringBuilder text = new StringBuilder();
              for (int bit = (varying ? bits.length() : length) - 1; bit >= 0; bit--) {
                text.append(bits.get(bit) ? '1' : '0');
              }
              return text.toString();
            });
    return varying
        ? type.withLossError(
            "Debezium drops the leading zeros of a varbit",
            "connector.class=io.shoveler.source.PostgresSourceConnector")
        : type;
  }

  private static FieldType mapArray(Schema elementSchema) {
    FieldType element = of(elementSchema);
    if (element.type().kind() == TypeKind.ARRAY
        || (element.type().kind() == TypeKind.JSON && elementSchema.type() != Schema.Type.STRING)) {
      return createJsonType();
    }
    return new FieldType(
        ColumnType.ofArray(element.type()),
        value -> {
          List<@Nullable String> elementTexts = new ArrayList<>();
          for (Object item : (List<?>) value) {
            elementTexts.add(
                item == null
                    ? null
                    : ColumnValues.formatValue(element.type(), element.decoder().apply(item)));
          }
          return PostgresLiterals.formatArray(elementTexts);
        },
        element.lossError());
  }

  private static FieldType createJsonType() {
    return FieldType.ofBuiltIn(
        "json", value -> Json.serialize(requireNonNull(toJsonTree(value, 0))));
  }

  private static @Nullable Object toJsonTree(@Nullable Object value, int depth) {
    if (!RecordView.isStructOrMap(value) && !(value instanceof List)) {
      return value instanceof ByteBuffer ? ConnectBytes.of(value) : value;
    }
    if (depth >= RecordLimits.MAX_NESTING_DEPTH) {
      throw new BadDataException(
          "the value nests deeper than "
              + RecordLimits.MAX_NESTING_DEPTH
              + " levels, or "
              + MAX_KEY_NESTING_DEPTH
              + " within a map's key",
          "Send it as a string");
    }
    // Uses loops, because streams would consume too much stack per nesting level.
    if (value instanceof List<?> list) {
      List<@Nullable Object> items = new ArrayList<>();
      for (Object item : list) {
        items.add(toJsonTree(item, depth + 1));
      }
      return items;
    }
    Map<String, @Nullable Object> object = new LinkedHashMap<>();
    if (value instanceof Struct struct) {
      for (Field field : struct.schema().fields()) {
        object.put(field.name(), toJsonTree(struct.getWithoutDefault(field.name()), depth + 1));
      }
    } else if (value instanceof Map<?, ?> map) {
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        object.put(
            formatMapKey(entry.getKey(), depth + 1), toJsonTree(entry.getValue(), depth + 1));
      }
    }
    return object;
  }

  /**
   * Formats a map key as text. A key nested in a key is escaped again, which doubles its length at
   * each level, so keys have a lower depth limit.
   */
  private static String formatMapKey(@Nullable Object key, int depth) {
    if (key instanceof String text) {
      return text;
    }
    return Json.serialize(
        requireNonNullElse(
            toJsonTree(
                key, Math.max(depth + 1, RecordLimits.MAX_NESTING_DEPTH - MAX_KEY_NESTING_DEPTH)),
            "null"));
  }

  private static String getParameter(Schema schema, String name) {
    return schema.parameters() == null ? "" : schema.parameters().getOrDefault(name, "");
  }
}
