package io.shoveler.connect.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.NumberInput;
import com.fasterxml.jackson.core.io.NumberOutput;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads and writes schemaless values: maps, lists, strings, booleans and numbers. */
final class SchemalessCodec {
  /** Every decimal number with at most this many digits round-trips through a double. */
  private static final int MAX_EXACT_DOUBLE_DIGITS = 15;

  private SchemalessCodec() {}

  static @Nullable Object readValue(JsonParser json) throws IOException {
    return switch (json.currentToken()) {
      case START_OBJECT -> readMap(json);
      case START_ARRAY -> readList(json);
      case VALUE_NUMBER_INT ->
          json.getNumberType() == JsonParser.NumberType.BIG_INTEGER
              ? json.getDecimalValue()
              : (Object) json.getLongValue();
      case VALUE_NUMBER_FLOAT -> readFloatingPoint(json);
      case VALUE_TRUE, VALUE_FALSE -> json.getBooleanValue();
      case VALUE_NULL -> null;
      default -> JsonTokenReader.readString(json);
    };
  }

  static void writeValue(JsonGenerator json, @Nullable Object value) throws IOException {
    switch (value) {
      case null -> json.writeNull();
      case String text -> json.writeString(text);
      case Number _, Boolean _, byte[] _ -> json.writeObject(value);
      case ByteBuffer bytes -> json.writeBinary(ConnectBytes.of(bytes));
      case Map<?, ?> map -> writeMap(json, map);
      case Collection<?> elements -> {
        json.writeStartArray();
        for (Object element : elements) {
          writeValue(json, element);
        }
        json.writeEndArray();
      }
      default ->
          throw new JsonMismatchException("a " + value.getClass().getName() + " needs a schema");
    }
  }

  private static void writeMap(JsonGenerator json, Map<?, ?> map) throws IOException {
    if (map.keySet().stream().allMatch(String.class::isInstance)) {
      json.writeStartObject();
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        json.writeFieldName((String) entry.getKey());
        writeValue(json, entry.getValue());
      }
      json.writeEndObject();
    } else {
      writeValue(
          json, map.entrySet().stream().map(e -> Arrays.asList(e.getKey(), e.getValue())).toList());
    }
  }

  private static Map<String, @Nullable Object> readMap(JsonParser json) throws IOException {
    Map<String, @Nullable Object> map = new LinkedHashMap<>();
    for (String key; (key = json.nextFieldName()) != null; ) {
      json.nextToken();
      map.put(key, readValue(json));
    }
    return map;
  }

  private static List<@Nullable Object> readList(JsonParser json) throws IOException {
    List<@Nullable Object> list = new ArrayList<>();
    while (json.nextToken() != JsonToken.END_ARRAY) {
      list.add(readValue(json));
    }
    return list;
  }

  /**
   * Returns a {@code Double} if the number round-trips through one, and otherwise a {@code
   * BigDecimal}.
   */
  private static Object readFloatingPoint(JsonParser json) throws IOException {
    double value = json.getDoubleValue();
    if (Double.isFinite(value)
        && Math.abs(value) >= Double.MIN_NORMAL
        && json.getTextLength() <= MAX_EXACT_DOUBLE_DIGITS) {
      return value;
    }
    var exactValue = NumberInput.parseBigDecimal(json.getText(), true);
    // Producers on Java 17 sometimes format a double with more digits than other writers do.
    boolean isExactAsDouble =
        Double.isFinite(value)
            && (exactValue.compareTo(new BigDecimal(NumberOutput.toString(value, true))) == 0
                || exactValue.compareTo(BigDecimal.valueOf(value)) == 0);
    return isExactAsDouble ? (Object) value : exactValue;
  }
}
