package io.shoveler.connect.json;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.SchemaAndValue;

/**
 * Reads an envelope of a schema and a payload. Identical schema bytes yield the same {@link Schema}
 * instance.
 */
final class EnvelopeReader extends MessageReader {
  /** The values of a topic have one schema at a time, but its headers have several. */
  private static final int MAX_PREFIXES_PER_TOPIC = 8;

  private final Cache<ByteBuffer, Optional<JsonValueReader>> readersBySchemaJson;
  private final Cache<String, EnvelopePrefix[]> recentPrefixes;

  /**
   * The bytes before the payload. The schema of a message that starts with them need not be parsed.
   */
  private record EnvelopePrefix(byte[] bytes, Optional<JsonValueReader> valueReader) {
    boolean isPrefixOf(byte[] message) {
      return message.length > bytes.length
          && Arrays.equals(bytes, 0, bytes.length, message, 0, bytes.length);
    }
  }

  EnvelopeReader(int cacheSize) {
    readersBySchemaJson =
        CacheBuilder.newBuilder().concurrencyLevel(1).maximumSize(cacheSize).build();
    recentPrefixes = CacheBuilder.newBuilder().concurrencyLevel(1).maximumSize(cacheSize).build();
  }

  @Override
  SchemaAndValue parseMessage(String topic, byte[] message) throws IOException {
    EnvelopePrefix[] prefixes = recentPrefixes.getIfPresent(topic);
    if (prefixes != null && endsWithClosingBrace(message)) {
      for (EnvelopePrefix prefix : prefixes) {
        if (prefix.isPrefixOf(message)) {
          return new JsonSlice(message, prefix.bytes.length, message.length - 1)
              .parsePayload(prefix.valueReader);
        }
      }
    }
    return parseFullEnvelope(topic, message);
  }

  private SchemaAndValue parseFullEnvelope(String topic, byte[] message) throws IOException {
    Map<String, JsonSlice> fields = sliceFields(message);
    JsonSlice schemaJson = fields.get("schema");
    JsonSlice payload = fields.get("payload");
    if (schemaJson == null || payload == null || fields.size() != 2) {
      throw new JsonMismatchException(
          "with schemas.enable=true the message must be an object with only \"schema\" and \"payload\","
              + " and plain JSON needs schemas.enable=false");
    }
    ByteBuffer key = schemaJson.copyBytes();
    Optional<JsonValueReader> valueReader = readersBySchemaJson.asMap().get(key);
    if (valueReader == null) {
      valueReader = schemaJson.parseSchema();
      readersBySchemaJson.put(key, valueReader);
    }
    if (schemaJson.start() < payload.start() && endsWithClosingBrace(message)) {
      cachePrefix(topic, new EnvelopePrefix(Arrays.copyOf(message, payload.start()), valueReader));
    }
    return payload.parsePayload(valueReader);
  }

  private void cachePrefix(String topic, EnvelopePrefix prefix) {
    EnvelopePrefix[] olderPrefixes =
        requireNonNullElse(recentPrefixes.getIfPresent(topic), new EnvelopePrefix[0]);
    recentPrefixes.put(
        topic,
        Stream.concat(Stream.of(prefix), Stream.of(olderPrefixes))
            .limit(MAX_PREFIXES_PER_TOPIC)
            .toArray(EnvelopePrefix[]::new));
  }

  private static boolean endsWithClosingBrace(byte[] message) {
    return message.length > 0 && message[message.length - 1] == '}';
  }

  private static Map<String, JsonSlice> sliceFields(byte[] message) throws IOException {
    Map<String, JsonSlice> fields = new HashMap<>();
    try (JsonParser json = JsonSlice.of(message).createParser()) {
      if (json.nextToken() == JsonToken.START_OBJECT) {
        for (String name; (name = json.nextFieldName()) != null; ) {
          fields.put(name, JsonSlice.skipValue(json, message));
        }
        if (json.nextToken() != null) {
          throw new JsonMismatchException("the message contains more than one JSON value");
        }
      }
    }
    return fields;
  }
}
