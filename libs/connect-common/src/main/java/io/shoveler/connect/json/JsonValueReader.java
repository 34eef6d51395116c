package io.shoveler.connect.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Date;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Time;
import org.apache.kafka.connect.data.Timestamp;
import org.jspecify.annotations.Nullable;

/** Reads JSON values of one Connect schema. */
final class JsonValueReader {
  private final Schema schema;
  private final Schema.Type type;
  private final ConnectLogicalType logicalType;
  private final int scale;

  /** The readers of the struct fields, of the array elements, or of the map keys and values. */
  private final JsonValueReader[] childReaders;

  private final Field[] fields;
  private final EncodedFieldName[] fieldNames;

  JsonValueReader(Schema schema) {
    this.schema = schema;
    type = schema.type();
    logicalType = ConnectLogicalType.of(schema);
    scale =
        logicalType == ConnectLogicalType.DECIMAL ? ConnectLogicalType.getDecimalScale(schema) : 0;
    childReaders =
        SchemaJsonCodec.getChildSchemas(schema).stream()
            .map(JsonValueReader::new)
            .toArray(JsonValueReader[]::new);
    fields = SchemaJsonCodec.getFields(schema).toArray(Field[]::new);
    fieldNames = SchemaJsonCodec.encodeFieldNames(schema);
  }

  Schema getSchema() {
    return schema;
  }

  /** Reads the value that starts at the current token, and leaves the parser on its last token. */
  @Nullable Object readValue(JsonParser json) throws IOException {
    if (json.currentToken() == JsonToken.VALUE_NULL) {
      return NullValueResolver.resolveNull(schema);
    }
    return switch (logicalType) {
      case NONE -> readPhysicalValue(json);
      case DECIMAL -> JsonTokenReader.readDecimal(json, scale);
      case DATE -> Date.toLogical(schema, JsonTokenReader.readInt32(json));
      case TIME -> Time.toLogical(schema, JsonTokenReader.readInt32(json));
      case TIMESTAMP -> Timestamp.toLogical(schema, JsonTokenReader.readInt64(json));
    };
  }

  private Object readPhysicalValue(JsonParser json) throws IOException {
    return switch (type) {
      case BOOLEAN -> JsonTokenReader.readBoolean(json);
      case INT8 ->
          (Object) (byte) JsonTokenReader.readInteger(json, Byte.MIN_VALUE, Byte.MAX_VALUE);
      case INT16 ->
          (Object) (short) JsonTokenReader.readInteger(json, Short.MIN_VALUE, Short.MAX_VALUE);
      case INT32 -> JsonTokenReader.readInt32(json);
      case INT64 -> JsonTokenReader.readInt64(json);
      case FLOAT32 -> JsonTokenReader.readFloat32(json);
      case FLOAT64 -> JsonTokenReader.readFloat64(json);
      case STRING -> JsonTokenReader.readString(json);
      case BYTES -> JsonTokenReader.readBytes(json);
      case ARRAY -> readArray(json);
      case MAP ->
          childReaders[0].type == Schema.Type.STRING
              ? readMapFromObject(json)
              : readMapFromPairs(json);
      case STRUCT -> readStruct(json);
    };
  }

  private List<@Nullable Object> readArray(JsonParser json) throws IOException {
    JsonTokenReader.expectToken(json, JsonToken.START_ARRAY);
    List<@Nullable Object> elements = new ArrayList<>();
    while (json.nextToken() != JsonToken.END_ARRAY) {
      elements.add(childReaders[0].readValue(json));
    }
    return elements;
  }

  private Map<String, @Nullable Object> readMapFromObject(JsonParser json) throws IOException {
    JsonTokenReader.expectToken(json, JsonToken.START_OBJECT);
    Map<String, @Nullable Object> map = new LinkedHashMap<>();
    for (String key; (key = json.nextFieldName()) != null; ) {
      json.nextToken();
      map.put(key, childReaders[1].readValue(json));
    }
    return map;
  }

  private Map<@Nullable Object, @Nullable Object> readMapFromPairs(JsonParser json)
      throws IOException {
    JsonTokenReader.expectToken(json, JsonToken.START_ARRAY);
    Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
    while (json.nextToken() != JsonToken.END_ARRAY) {
      JsonTokenReader.expectToken(json, JsonToken.START_ARRAY);
      json.nextToken();
      Object key = childReaders[0].readValue(json);
      json.nextToken();
      map.put(key, childReaders[1].readValue(json));
      json.nextToken();
      JsonTokenReader.expectToken(json, JsonToken.END_ARRAY);
    }
    return map;
  }

  /**
   * Reads a struct. Converters write fields in schema order, so the fast path compares each name
   * only with the next expected one.
   */
  private Struct readStruct(JsonParser json) throws IOException {
    JsonTokenReader.expectToken(json, JsonToken.START_OBJECT);
    var struct = new Struct(schema);
    @Nullable Object[] values = StructAccessor.getValues(struct);
    int nextIndex = 0;
    while (nextIndex < fieldNames.length && json.nextFieldName(fieldNames[nextIndex])) {
      values[nextIndex] = readField(json, nextIndex);
      nextIndex++;
    }
    if (nextIndex < fieldNames.length || json.nextToken() != JsonToken.END_OBJECT) {
      readRemainingFields(json, values, nextIndex);
    }
    return struct;
  }

  /** Reads fields in any order, skips unknown fields, and sets missing fields to their defaults. */
  private void readRemainingFields(JsonParser json, @Nullable Object[] values, int startIndex)
      throws IOException {
    boolean[] present = new boolean[fields.length];
    for (; json.currentToken() == JsonToken.FIELD_NAME; json.nextToken()) {
      Field field = schema.field(json.currentName());
      if (field == null) {
        json.nextToken();
        json.skipChildren();
      } else {
        values[field.index()] = readField(json, field.index());
        present[field.index()] = true;
      }
    }
    for (int i = startIndex; i < fields.length; i++) {
      if (!present[i]) {
        values[i] = fields[i].schema().defaultValue();
        if (values[i] == null && !fields[i].schema().isOptional()) {
          throw new JsonMismatchException("missing, but its schema is not optional")
              .prependField(fields[i]);
        }
      }
    }
  }

  private @Nullable Object readField(JsonParser json, int index) throws IOException {
    try {
      json.nextToken();
      return childReaders[index].readValue(json);
    } catch (JsonMismatchException e) {
      throw e.prependField(fields[index]);
    }
  }
}
