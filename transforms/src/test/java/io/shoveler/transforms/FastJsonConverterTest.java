package io.shoveler.transforms;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the edge cases and error messages of {@link FastJsonConverter}. */
class FastJsonConverterTest {
  private static final Schema ROW_SCHEMA =
      SchemaBuilder.struct()
          .field("id", Schema.INT32_SCHEMA)
          .field("note", SchemaBuilder.string().optional().defaultValue("none").build())
          .build();
  private static final String ROW_SCHEMA_JSON =
      """
      {"type":"struct","fields":[{"type":"int32","field":"id"},
       {"type":"string","optional":true,"default":"none","field":"note"}]}\
      """;

  private final FastJsonConverter converter = createConverter(Map.of());
  private final FastJsonConverter schemalessConverter =
      createConverter(Map.of("schemas.enable", "false"));

  @Test
  void preservesNullInFieldWithDefault() {
    Struct row = new Struct(ROW_SCHEMA).put("id", 1);
    Struct actual = (Struct) roundTrip(ROW_SCHEMA, row);
    assertThat(actual).isEqualTo(row);
    assertThat(actual.getWithoutDefault("note")).isNull();
    assertThatThrownBy(() -> createConverter(Map.of("replace.null.with.default", "true")))
        .isInstanceOf(ConfigException.class);
  }

  @ParameterizedTest
  @ValueSource(doubles = {Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, -0.0})
  void preservesSpecialFloats(double value) {
    assertThat(roundTrip(Schema.FLOAT64_SCHEMA, value)).isEqualTo(value);
    assertThat(roundTrip(Schema.FLOAT32_SCHEMA, (float) value)).isEqualTo((float) value);
    Schema withDefault = SchemaBuilder.float64().defaultValue(value).build();
    byte[] message = converter.fromConnectData("t", withDefault, 1.0);
    assertThat(converter.toConnectData("t", message).schema()).isEqualTo(withDefault);
  }

  @Test
  void preservesStructDefault() {
    SchemaBuilder point = SchemaBuilder.struct().field("x", Schema.INT32_SCHEMA);
    Schema schema = point.defaultValue(new Struct(point).put("x", 1)).build();
    assertThat(((Struct) roundTrip(schema, null)).get("x")).isEqualTo(1);
  }

  @Test
  void reusesSchemaInstanceForIdenticalBytes() {
    Schema firstSchema = readMessage(converter, buildEnvelope("{\"id\":1}")).schema();
    for (int i = 0; i < 100; i++) {
      Schema otherSchema = SchemaBuilder.int32().name("other" + i).build();
      assertThat(roundTrip(otherSchema, i)).isEqualTo(i);
    }
    assertThat(readMessage(converter, buildEnvelope("{\"id\":2}")).schema()).isSameAs(firstSchema);
    assertThat(converter.toConnectData("u", buildEnvelope("{\"id\":3}").getBytes(UTF_8)).schema())
        .isSameAs(firstSchema);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"payload\":{\"note\":\"none\",\"other\":[{}],\"id\":7},\"schema\":SCHEMA}",
        " { \"schema\" : SCHEMA ,\r\n \"payload\" : { \"id\" : 7.0 } }\n",
        "\ufeff{\"schema\":SCHEMA,\"payload\":{\"id\":7,\"note\":\"none\",\"other\":1}}"
      })
  void readsEquivalentJsonRepresentations(String message) {
    for (int i = 0; i < 2; i++) {
      assertThat(readMessage(converter, message.replace("SCHEMA", ROW_SCHEMA_JSON)).value())
          .isEqualTo(new Struct(ROW_SCHEMA).put("id", 7).put("note", "none"));
    }
  }

  @Test
  void readsPayloadsOfAConfiguredSchema() {
    assertThat(
            readMessage(
                createConverter(Map.of("schema.content", ROW_SCHEMA_JSON)),
                "{\"id\":7,\"note\":\"a\"}"))
        .isEqualTo(
            new SchemaAndValue(ROW_SCHEMA, new Struct(ROW_SCHEMA).put("id", 7).put("note", "a")));
    assertThatThrownBy(() -> createConverter(Map.of("schema.content", "{\"type\":\"array\"}")))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("items");
  }

  @Test
  void convertsHeadersAndTombstones() {
    byte[] header = converter.fromConnectHeader("t", "h", Schema.INT64_SCHEMA, 5L);
    assertThat(converter.toConnectHeader("t", "h", header))
        .isEqualTo(new SchemaAndValue(Schema.INT64_SCHEMA, 5L));
    assertThat(converter.fromConnectData("t", null, null)).isNull();
    assertThat(converter.toConnectData("t", null)).isEqualTo(SchemaAndValue.NULL);
    assertThat(roundTrip(null, Map.of("a", List.of(1L)))).isEqualTo(Map.of("a", List.of(1L)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"9223372036854775808", "0.12345678901234567890", "1E+400", "1E-400"})
  void preservesPrecisionOfSchemalessNumbers(String number) {
    Object value = readMessage(schemalessConverter, number).value();
    assertThat(value).isEqualTo(new BigDecimal(number));
    assertThat(schemalessConverter.fromConnectData("t", null, value))
        .asString(UTF_8)
        .isEqualTo(number);
  }

  @Test
  void readsLongsAndDoublesWhenExact() {
    assertThat(readMessage(schemalessConverter, "[1, 0.1, 0.0, 0.30000000000000004, 2e23]").value())
        .isEqualTo(List.of(1L, 0.1, 0.0, 0.1 + 0.2, Double.parseDouble("2e23")));
  }

  @Test
  void roundTripsLongStrings() {
    String text = "é\"x".repeat(8_000_000);
    assertThat(text.equals(roundTrip(Schema.STRING_SCHEMA, text))).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"id":"secret"}            | field id: expected an integer, found text
          {"id":31337313373}         | field id: expected an integer from
          {"id":31337.5}             | field id: expected an integer from
          {"id":null}                | field id: null or missing
          {"note":"secret"}          | field id: missing
          {"id":1,"note":31337}      | field note: expected text, found a number
          {"id":secret}              | not valid JSON
          {"id":1,"note":"secret     | not valid JSON
          """)
  void rejectsInvalidPayloadsWithoutLeakingValues(String payload, String expectedError) {
    assertThatThrownBy(() -> readMessage(converter, buildEnvelope(payload)))
        .isInstanceOf(DataException.class)
        .hasMessageContainingAll("topic t", expectedError)
        .hasMessageNotContainingAny("secret", "31337")
        .hasNoCause();
  }

  @Test
  void rejectsFloatOverflow() {
    assertThatThrownBy(
            () -> readMessage(converter, "{\"schema\":{\"type\":\"float\"},\"payload\":1e39}"))
        .hasMessageContaining("too large");
  }

  @Test
  void suggestsSchemasEnableForPlainJson() {
    assertThatThrownBy(() -> readMessage(converter, "{\"id\":1}"))
        .hasMessageContaining("schemas.enable=false");
  }

  @Test
  void rejectsExcessiveNesting() {
    assertThatThrownBy(() -> readMessage(schemalessConverter, "[".repeat(100_000)))
        .isInstanceOf(DataException.class)
        .hasMessageContaining("1000 levels");
  }

  @Test
  void rejectsValueOfWrongTypeOnWrite() {
    assertThatThrownBy(() -> converter.fromConnectData("t", Schema.INT32_SCHEMA, "secret"))
        .isInstanceOf(DataException.class)
        .hasMessageContaining("java.lang.String does not match")
        .hasMessageNotContaining("secret");
  }

  private Object roundTrip(Schema schema, Object value) {
    return converter.toConnectData("t", converter.fromConnectData("t", schema, value)).value();
  }

  private static String buildEnvelope(String payload) {
    return "{\"schema\":" + ROW_SCHEMA_JSON + ",\"payload\":" + payload + "}";
  }

  private static SchemaAndValue readMessage(FastJsonConverter converter, String message) {
    return converter.toConnectData("t", message.getBytes(UTF_8));
  }

  private static FastJsonConverter createConverter(Map<String, String> settings) {
    var converter = new FastJsonConverter();
    converter.configure(settings, false);
    return converter;
  }
}
