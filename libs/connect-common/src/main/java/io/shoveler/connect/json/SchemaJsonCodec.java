package io.shoveler.connect.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.google.common.base.Strings;
import com.google.common.collect.Maps;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/** Reads and writes the JSON representation of a Connect schema. */
final class SchemaJsonCodec {
  private static final Map<String, Schema.Type> TYPES_BY_NAME =
      Maps.uniqueIndex(List.of(Schema.Type.values()), SchemaJsonCodec::getTypeName);

  private SchemaJsonCodec() {}

  static List<Field> getFields(Schema schema) {
    return schema.type() == Schema.Type.STRUCT ? schema.fields() : List.of();
  }

  static EncodedFieldName[] encodeFieldNames(Schema schema) {
    return getFields(schema).stream()
        .map(field -> new EncodedFieldName(field.name()))
        .toArray(EncodedFieldName[]::new);
  }

  /** Returns the direct child schemas of {@code schema}. */
  static List<Schema> getChildSchemas(Schema schema) {
    return switch (schema.type()) {
      case ARRAY -> List.of(schema.valueSchema());
      case MAP -> List.of(schema.keySchema(), schema.valueSchema());
      default -> getFields(schema).stream().map(Field::schema).toList();
    };
  }

  /**
   * Writes the attributes in the same order as Kafka's {@code JsonConverter}, so that the output is
   * byte-identical.
   */
  static void writeSchema(
      JsonGenerator json, Schema schema, @Nullable String fieldName, boolean numericDecimals)
      throws IOException {
    json.writeStartObject();
    json.writeStringField("type", getTypeName(schema.type()));
    switch (schema.type()) {
      case ARRAY -> {
        json.writeFieldName("items");
        writeSchema(json, schema.valueSchema(), null, numericDecimals);
      }
      case MAP -> {
        json.writeFieldName("keys");
        writeSchema(json, schema.keySchema(), null, numericDecimals);
        json.writeFieldName("values");
        writeSchema(json, schema.valueSchema(), null, numericDecimals);
      }
      case STRUCT -> {
        json.writeArrayFieldStart("fields");
        for (Field structField : schema.fields()) {
          writeSchema(json, structField.schema(), structField.name(), numericDecimals);
        }
        json.writeEndArray();
      }
      default -> {}
    }
    json.writeBooleanField("optional", schema.isOptional());
    writeIfSet(json, "name", schema.name());
    writeIfSet(json, "version", schema.version());
    writeIfSet(json, "doc", schema.doc());
    writeIfSet(json, "parameters", schema.parameters());
    if (schema.defaultValue() != null) {
      json.writeFieldName("default");
      new JsonValueWriter(schema, numericDecimals).writeValue(json, schema.defaultValue());
    }
    writeIfSet(json, "field", fieldName);
    json.writeEndObject();
  }

  /** Reads the schema that starts at the current token. */
  static Schema readSchema(JsonParser json) throws IOException {
    return buildSchema(SchemaAttributes.readFrom(json));
  }

  private static Schema buildSchema(SchemaAttributes attributes) throws IOException {
    Schema.Type type = TYPES_BY_NAME.get(Strings.nullToEmpty(attributes.type));
    if (type == null) {
      throw new JsonMismatchException(
          "the type of a schema must be one of " + TYPES_BY_NAME.keySet());
    }
    SchemaBuilder builder =
        switch (type) {
          case ARRAY -> SchemaBuilder.array(buildSchema(attributes.getChildSchema("items")));
          case MAP ->
              SchemaBuilder.map(
                  buildSchema(attributes.getChildSchema("keys")),
                  buildSchema(attributes.getChildSchema("values")));
          default -> SchemaBuilder.type(type);
        };
    for (SchemaAttributes field : attributes.fields) {
      builder.field(field.fieldName, buildSchema(field));
    }
    if (attributes.optional) {
      builder.optional();
    }
    builder.name(attributes.name).version(attributes.version).doc(attributes.doc);
    builder.parameters(attributes.parameters);
    if (attributes.defaultValue != null) {
      try (JsonParser json = attributes.defaultValue.asParserOnFirstToken()) {
        builder.defaultValue(new JsonValueReader(builder).readValue(json));
      }
    }
    return builder.build();
  }

  private static void writeIfSet(JsonGenerator json, String name, @Nullable Object value)
      throws IOException {
    if (value != null) {
      json.writeFieldName(name);
      SchemalessCodec.writeValue(json, value);
    }
  }

  private static String getTypeName(Schema.Type type) {
    return switch (type) {
      case FLOAT32 -> "float";
      case FLOAT64 -> "double";
      default -> type.getName();
    };
  }
}
