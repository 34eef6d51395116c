package io.shoveler.connect.json;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.Map;
import org.apache.kafka.connect.data.Date;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Time;
import org.apache.kafka.connect.data.Timestamp;
import org.jspecify.annotations.Nullable;

/** Writes values of one Connect schema as JSON. */
final class JsonValueWriter {
  private final Schema schema;
  private final Schema.Type type;
  private final ConnectLogicalType logicalType;
  private final boolean numericDecimals;
  private final int scale;

  /** The writers of the struct fields, of the array elements, or of the map keys and values. */
  private final JsonValueWriter[] childWriters;

  private final EncodedFieldName[] fieldNames;

  JsonValueWriter(Schema schema, boolean numericDecimals) {
    this.schema = schema;
    this.numericDecimals = numericDecimals;
    type = schema.type();
    logicalType = ConnectLogicalType.of(schema);
    scale =
        logicalType == ConnectLogicalType.DECIMAL && !numericDecimals
            ? ConnectLogicalType.getDecimalScale(schema)
            : 0;
    childWriters =
        SchemaJsonCodec.getChildSchemas(schema).stream()
            .map(childSchema -> new JsonValueWriter(childSchema, numericDecimals))
            .toArray(JsonValueWriter[]::new);
    fieldNames = SchemaJsonCodec.encodeFieldNames(schema);
  }

  void writeValue(JsonGenerator json, @Nullable Object input) throws IOException {
    Object value = input == null ? NullValueResolver.resolveNull(schema) : input;
    if (value == null) {
      json.writeNull();
      return;
    }
    try {
      switch (logicalType) {
        case NONE -> writePhysicalValue(json, value);
        case DECIMAL -> writeDecimal(json, (BigDecimal) value);
        case DATE -> json.writeNumber(Date.fromLogical(schema, (java.util.Date) value));
        case TIME -> json.writeNumber(Time.fromLogical(schema, (java.util.Date) value));
        case TIMESTAMP -> json.writeNumber(Timestamp.fromLogical(schema, (java.util.Date) value));
      }
    } catch (ClassCastException _) {
      throw new JsonMismatchException(
          "a " + value.getClass().getName() + " does not match its " + type + " schema");
    }
  }

  private void writePhysicalValue(JsonGenerator json, Object value) throws IOException {
    switch (type) {
      case BOOLEAN -> json.writeBoolean((Boolean) value);
      case INT8 -> json.writeNumber((int) (Byte) value);
      case INT16 -> json.writeNumber((short) (Short) value);
      case INT32 -> json.writeNumber((int) (Integer) value);
      case INT64 -> json.writeNumber((long) (Long) value);
      case FLOAT32 -> json.writeNumber((float) (Float) value);
      case FLOAT64 -> json.writeNumber((double) (Double) value);
      // Casting strings to different interfaces makes threads contend for the JVM's secondary super
      // cache.
      case STRING ->
          json.writeString(value instanceof String text ? text : ((CharSequence) value).toString());
      case BYTES -> json.writeBinary(ConnectBytes.of(value));
      case ARRAY -> writeArray(json, (Collection<?>) value);
      case MAP -> writeMap(json, (Map<?, ?>) value);
      case STRUCT -> writeStruct(json, (Struct) value);
    }
  }

  private void writeDecimal(JsonGenerator json, BigDecimal value) throws IOException {
    if (numericDecimals) {
      json.writeNumber(value);
    } else if (value.scale() == scale) {
      json.writeBinary(value.unscaledValue().toByteArray());
    } else {
      throw new JsonMismatchException(
          "a decimal has scale " + value.scale() + ", but its schema has " + scale);
    }
  }

  private void writeArray(JsonGenerator json, Collection<?> elements) throws IOException {
    json.writeStartArray();
    for (Object element : elements) {
      childWriters[0].writeValue(json, element);
    }
    json.writeEndArray();
  }

  private void writeMap(JsonGenerator json, Map<?, ?> map) throws IOException {
    if (childWriters[0].type == Schema.Type.STRING) {
      json.writeStartObject();
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        if (!(entry.getKey() instanceof String key)) {
          throw new JsonMismatchException("a key of a JSON object must be text and not null");
        }
        json.writeFieldName(key);
        childWriters[1].writeValue(json, entry.getValue());
      }
      json.writeEndObject();
    } else {
      json.writeStartArray();
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        json.writeStartArray();
        childWriters[0].writeValue(json, entry.getKey());
        childWriters[1].writeValue(json, entry.getValue());
        json.writeEndArray();
      }
      json.writeEndArray();
    }
  }

  @SuppressWarnings("ReferenceEquality") // The identity check avoids a deep comparison per row.
  private void writeStruct(JsonGenerator json, Struct struct) throws IOException {
    // Only the fields are compared, because the schema of a default value is the SchemaBuilder.
    if (struct.schema() != schema && !struct.schema().fields().equals(schema.fields())) {
      throw new JsonMismatchException("the fields of a struct differ from those of its schema");
    }
    @Nullable Object[] values = StructAccessor.getValues(struct);
    boolean isSubclass = struct.getClass() != Struct.class;
    json.writeStartObject();
    for (int i = 0; i < fieldNames.length; i++) {
      json.writeFieldName(fieldNames[i]);
      try {
        childWriters[i].writeValue(
            json, isSubclass ? struct.getWithoutDefault(fieldNames[i].getValue()) : values[i]);
      } catch (JsonMismatchException e) {
        throw e.prependField(schema.fields().get(i));
      }
    }
    json.writeEndObject();
  }
}
