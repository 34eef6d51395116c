package io.shoveler.connect.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.google.common.base.Strings;
import io.shoveler.core.RecordLimits;
import java.io.IOException;
import java.util.Optional;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.errors.DataException;
import org.jspecify.annotations.Nullable;

/** Deserializes a JSON message to a Connect value. */
public abstract class MessageReader {
  MessageReader() {}

  /** Returns a reader for messages of the form {@code {"schema":…,"payload":…}}. */
  public static MessageReader forEnvelopes(int cacheSize) {
    return new EnvelopeReader(cacheSize);
  }

  /**
   * Returns a reader for messages that contain only a payload, which is schemaless if {@code
   * schemaJson} is null.
   */
  public static MessageReader forPayloads(@Nullable String schemaJson) {
    Optional<JsonValueReader> valueReader;
    try {
      valueReader = JsonSlice.of(Strings.nullToEmpty(schemaJson).getBytes(UTF_8)).parseSchema();
    } catch (IOException | JsonMismatchException | DataException e) {
      throw new ConfigException("schema.content is not a Connect schema: " + e.getMessage());
    }
    return new MessageReader() {
      @Override
      SchemaAndValue parseMessage(String topic, byte[] message) throws IOException {
        return JsonSlice.of(message).parsePayload(valueReader);
      }
    };
  }

  public final SchemaAndValue readMessage(@Nullable String topic, byte[] message) {
    if (message.length > RecordLimits.MAX_RECORD_BYTES) {
      throw createReadException(
          topic, "the message " + RecordLimits.describeSizeViolation(message.length));
    }
    try {
      return parseMessage(Strings.nullToEmpty(topic), message);
    } catch (JsonMismatchException e) {
      throw createReadException(topic, e.getMessageWithPath());
    } catch (DataException e) {
      throw createReadException(topic, String.valueOf(e.getMessage()));
    } catch (StreamConstraintsException _) {
      throw createReadException(
          topic,
          "the message nests deeper than %d levels, or has a number with more than %d digits"
              .formatted(RecordLimits.MAX_NESTING_DEPTH, JacksonFactory.MAX_NUMBER_LENGTH));
    } catch (IOException | NumberFormatException _) {
      // Jackson's messages contain the input, so both the message and the cause are omitted.
      throw createReadException(topic, "the message is not valid JSON");
    }
  }

  abstract SchemaAndValue parseMessage(String topic, byte[] message) throws IOException;

  private static DataException createReadException(@Nullable String topic, String problem) {
    return new DataException(
        "Cannot read a message of topic %s: %s. Fix the producer or the converter settings, or set errors.tolerance=all to skip the message."
            .formatted(topic, problem));
  }
}
