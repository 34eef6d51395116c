package io.shoveler.connect.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.util.TokenBuffer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The JSON attributes of a schema. They are buffered before the schema is built, because they may
 * occur in any order.
 */
final class SchemaAttributes {
  final List<SchemaAttributes> fields = new ArrayList<>();
  final Map<String, String> parameters = new LinkedHashMap<>();
  @Nullable String type;
  @Nullable String fieldName;
  @Nullable String name;
  @Nullable String doc;
  @Nullable Integer version;
  @Nullable TokenBuffer defaultValue;
  boolean optional;

  private final Map<String, SchemaAttributes> childSchemas = new HashMap<>();

  private SchemaAttributes() {}

  static SchemaAttributes readFrom(JsonParser json) throws IOException {
    JsonTokenReader.expectToken(json, JsonToken.START_OBJECT);
    var attributes = new SchemaAttributes();
    for (String key; (key = json.nextFieldName()) != null; ) {
      if (json.nextToken() != JsonToken.VALUE_NULL) {
        attributes.readAttribute(key, json);
      }
    }
    return attributes;
  }

  SchemaAttributes getChildSchema(String key) {
    SchemaAttributes childSchema = childSchemas.get(key);
    if (childSchema == null) {
      throw new JsonMismatchException("a schema of type " + type + " needs \"" + key + "\"");
    }
    return childSchema;
  }

  private void readAttribute(String key, JsonParser json) throws IOException {
    switch (key) {
      case "type" -> type = JsonTokenReader.readString(json);
      case "field" -> fieldName = JsonTokenReader.readString(json);
      case "name" -> name = JsonTokenReader.readString(json);
      case "doc" -> doc = JsonTokenReader.readString(json);
      case "version" -> version = JsonTokenReader.readInt32(json);
      case "optional" -> optional = JsonTokenReader.readBoolean(json);
      case "default" -> defaultValue = TokenBuffer.asCopyOfValue(json);
      case "items", "keys", "values" -> childSchemas.put(key, readFrom(json));
      case "fields" -> {
        JsonTokenReader.expectToken(json, JsonToken.START_ARRAY);
        while (json.nextToken() != JsonToken.END_ARRAY) {
          fields.add(readFrom(json));
        }
      }
      case "parameters" -> {
        JsonTokenReader.expectToken(json, JsonToken.START_OBJECT);
        for (String parameter; (parameter = json.nextFieldName()) != null; ) {
          json.nextToken();
          parameters.put(parameter, JsonTokenReader.readString(json));
        }
      }
      default -> json.skipChildren();
    }
  }
}
