package io.shoveler.connect.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;

/** Serializes a Connect value to a JSON message. */
public final class MessageWriter {
  private final boolean writeEnvelope;
  private final boolean numericDecimals;
  private final MessageFormatter schemalessFormat;

  /** Schema equality is slow, so it is evaluated only for instances that are not in this cache. */
  private final Cache<Schema, MessageFormatter> formatsByIdentity;

  private final Cache<Schema, MessageFormatter> formatsByEquality;

  /** Avoids cache lookups for consecutive records with the same schema. */
  private volatile @Nullable LastUsedFormat lastUsed;

  private record LastUsedFormat(Schema schema, MessageFormatter format) {}

  /**
   * The bytes before the payload, and the payload writer, which is null for a schemaless payload.
   */
  private record MessageFormatter(byte[] prefix, @Nullable JsonValueWriter writer) {}

  public MessageWriter(boolean writeEnvelope, boolean numericDecimals, int cacheSize) {
    this.writeEnvelope = writeEnvelope;
    this.numericDecimals = numericDecimals;
    schemalessFormat = new MessageFormatter(buildPrefix("null"), null);
    // Weak keys are compared by identity.
    formatsByIdentity =
        CacheBuilder.newBuilder().concurrencyLevel(1).maximumSize(cacheSize).weakKeys().build();
    formatsByEquality =
        CacheBuilder.newBuilder().concurrencyLevel(1).maximumSize(cacheSize).build();
  }

  public byte[] writeMessage(
      @Nullable String topic, @Nullable Schema schema, @Nullable Object value) {
    try {
      MessageFormatter format = schema == null ? schemalessFormat : getFormat(schema);
      var payload = new PayloadBuffer();
      try (JsonGenerator json = JacksonFactory.FACTORY.createGenerator(payload)) {
        if (format.writer == null) {
          SchemalessCodec.writeValue(json, value);
        } else {
          format.writer.writeValue(json, value);
        }
      }
      return writeEnvelope ? payload.toEnvelope(format.prefix) : payload.toByteArray();
    } catch (JsonMismatchException e) {
      throw createWriteException(topic, e.getMessageWithPath());
    } catch (IOException e) {
      throw createWriteException(topic, e.toString());
    }
  }

  @SuppressWarnings("ReferenceEquality") // The identity check avoids a deep comparison per record.
  private MessageFormatter getFormat(Schema schema) throws IOException {
    LastUsedFormat last = lastUsed;
    if (last != null && last.schema() == schema) {
      return last.format();
    }
    MessageFormatter format = formatsByIdentity.getIfPresent(schema);
    if (format == null) {
      format = formatsByEquality.getIfPresent(schema);
      if (format == null) {
        format =
            new MessageFormatter(
                buildPrefix(serializeSchema(schema)), new JsonValueWriter(schema, numericDecimals));
        formatsByEquality.put(schema, format);
      }
      formatsByIdentity.put(schema, format);
    }
    lastUsed = new LastUsedFormat(schema, format);
    return format;
  }

  private String serializeSchema(Schema schema) throws IOException {
    var out = new ByteArrayOutputStream();
    try (JsonGenerator json = JacksonFactory.FACTORY.createGenerator(out)) {
      SchemaJsonCodec.writeSchema(json, schema, null, numericDecimals);
    }
    return out.toString(UTF_8);
  }

  private static byte[] buildPrefix(String schemaJson) {
    return ("{\"schema\":" + schemaJson + ",\"payload\":").getBytes(UTF_8);
  }

  private static DataException createWriteException(@Nullable String topic, String problem) {
    return new DataException(
        "Cannot write a message of topic %s: %s. Fix the connector or transform that produced it."
            .formatted(topic, problem));
  }

  /** Jackson writes a small payload in one call, so this buffer starts empty and grows once. */
  private static final class PayloadBuffer extends ByteArrayOutputStream {
    PayloadBuffer() {
      super(0);
    }

    byte[] toEnvelope(byte[] prefix) {
      byte[] message = Arrays.copyOf(prefix, prefix.length + count + 1);
      System.arraycopy(buf, 0, message, prefix.length, count);
      message[message.length - 1] = '}';
      return message;
    }
  }
}
