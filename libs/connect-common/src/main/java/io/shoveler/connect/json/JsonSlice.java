package io.shoveler.connect.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import org.apache.kafka.connect.data.SchemaAndValue;

/** The byte range of one JSON value within a message. */
record JsonSlice(byte[] message, int start, int end) {
  static JsonSlice of(byte[] message) {
    return new JsonSlice(message, 0, message.length);
  }

  /**
   * Skips the value after the current field name and returns its range. {@code json} must be a
   * parser over all of {@code message}.
   */
  static JsonSlice skipValue(JsonParser json, byte[] message) throws IOException {
    json.nextToken();
    int start = (int) json.currentTokenLocation().getByteOffset();
    if (start < 0) {
      throw new JsonMismatchException("the message is not UTF-8");
    }
    json.skipChildren().finishToken();
    return new JsonSlice(message, start, (int) json.currentLocation().getByteOffset());
  }

  ByteBuffer copyBytes() {
    return ByteBuffer.wrap(Arrays.copyOfRange(message, start, end));
  }

  /**
   * Parses this slice as a schema and returns its reader, or empty if the slice is empty or JSON
   * null.
   */
  Optional<JsonValueReader> parseSchema() throws IOException {
    try (JsonParser json = createParser()) {
      JsonToken firstToken = json.nextToken();
      return firstToken == null || firstToken == JsonToken.VALUE_NULL
          ? Optional.empty()
          : Optional.of(new JsonValueReader(SchemaJsonCodec.readSchema(json)));
    } catch (JsonMismatchException e) {
      throw new JsonMismatchException("invalid schema: " + e.getMessageWithPath());
    }
  }

  /** Parses this slice with {@code valueReader}, or as a schemaless value if that is empty. */
  SchemaAndValue parsePayload(Optional<JsonValueReader> valueReader) throws IOException {
    try (JsonParser json = createParser()) {
      if (json.nextToken() == null) {
        if (start > 0) {
          throw new JsonMismatchException("the payload is empty");
        }
        return SchemaAndValue.NULL;
      }
      SchemaAndValue value =
          valueReader.isPresent()
              ? new SchemaAndValue(valueReader.get().getSchema(), valueReader.get().readValue(json))
              : new SchemaAndValue(null, SchemalessCodec.readValue(json));
      if (json.nextToken() != null) {
        throw new JsonMismatchException("the message contains more than one JSON value");
      }
      return value;
    }
  }

  JsonParser createParser() throws IOException {
    return JacksonFactory.FACTORY.createParser(message, start, end - start);
  }
}
