package io.shoveler.transforms;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.connect.data.ConnectSchema;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.json.JsonConverter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Compares the converter with a test oracle: Kafka's {@code JsonConverter}, configured to preserve
 * NULL.
 */
class FastJsonConverterPropertyTest {
  private static final int SCHEMA_COUNT = 600;

  private final JsonConverter kafkaConverter = new JsonConverter();
  private final FastJsonConverter fastConverter = new FastJsonConverter();

  @ParameterizedTest
  @CsvSource({"true, BASE64", "true, numeric", "false, BASE64"})
  void writesAndReadsLikeKafka(boolean schemasEnabled, String decimalFormat) {
    configureConverters(schemasEnabled, decimalFormat);
    for (int seed = 0; seed < SCHEMA_COUNT; seed++) {
      var generator = new RandomConnectData(seed * 7919L);
      Schema schema = generator.nextSchema(3);
      for (int i = 0; i < 3; i++) {
        Object value = generator.nextValue(schema);
        byte[] message = kafkaConverter.fromConnectData("t", schema, value);
        assertThat(new String(fastConverter.fromConnectData("t", schema, value), UTF_8))
            .isEqualTo(new String(message, UTF_8));

        SchemaAndValue expected = kafkaConverter.toConnectData("t", message);
        SchemaAndValue actual = fastConverter.toConnectData("t", message);
        assertThat(actual.schema()).isEqualTo(expected.schema());
        assertThat(toComparable(actual.value())).isEqualTo(toComparable(expected.value()));
        assertThat(toComparable(kafkaConverter.toConnectData("t", serializeValue(actual)).value()))
            .isEqualTo(toComparable(expected.value()));
      }
    }
  }

  @Test
  void readsOrRejectsCorruptedMessages() {
    configureConverters(true, "BASE64");
    var random = new Random(1);
    byte[] replacementBytes = "{}[]\",:0-.e9ntf\\ \0ÿ".getBytes(UTF_8);
    int rejectedCount = 0;
    for (int seed = 0; seed < SCHEMA_COUNT; seed++) {
      var generator = new RandomConnectData(seed * 7919L);
      Schema schema = generator.nextSchema(2);
      byte[] message = kafkaConverter.fromConnectData("t", schema, generator.nextValue(schema));
      fastConverter.toConnectData("t", message);
      for (int i = 0; i < 20; i++) {
        byte[] corrupted = message.clone();
        corrupted[corrupted.length - 1 - random.nextInt(1 + random.nextInt(corrupted.length))] =
            replacementBytes[random.nextInt(replacementBytes.length)];
        try {
          SchemaAndValue actual = fastConverter.toConnectData("t", corrupted);
          if (actual.schema() != null) {
            ConnectSchema.validateValue(actual.schema(), actual.value());
          }
        } catch (DataException e) {
          assertThat(e).hasMessageStartingWith("Cannot read a message of topic t: ");
          rejectedCount++;
        }
      }
    }
    assertThat(rejectedCount).isGreaterThan(SCHEMA_COUNT);
  }

  private void configureConverters(boolean schemasEnabled, String decimalFormat) {
    Map<String, ?> settings =
        Map.of(
            "schemas.enable",
            schemasEnabled,
            "decimal.format",
            decimalFormat,
            "replace.null.with.default",
            false,
            "schemas.cache.size",
            50);
    kafkaConverter.configure(settings, false);
    fastConverter.configure(settings, false);
  }

  private byte[] serializeValue(SchemaAndValue value) {
    return fastConverter.fromConnectData("t", value.schema(), value.value());
  }

  /** Wraps byte arrays, which are compared by identity inside lists and maps. */
  private static Object toComparable(Object value) {
    return switch (value) {
      case byte[] bytes -> ByteBuffer.wrap(bytes);
      case List<?> list -> list.stream().map(FastJsonConverterPropertyTest::toComparable).toList();
      case Map<?, ?> map -> Maps.transformValues(map, FastJsonConverterPropertyTest::toComparable);
      case Struct struct ->
          toComparable(
              Lists.transform(struct.schema().fields(), f -> struct.getWithoutDefault(f.name())));
      case null, default -> value;
    };
  }
}
