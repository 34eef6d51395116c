package io.shoveler.connect.json;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.ConnectException;
import org.junit.jupiter.api.Test;

/** Pins the private layout of Kafka's {@link Struct}. */
final class StructAccessorTest {
  private static final Schema SCHEMA =
      SchemaBuilder.struct()
          .field("id", Schema.INT32_SCHEMA)
          .field("name", SchemaBuilder.string().optional().defaultValue("unknown").build())
          .build();

  /** A further field, such as a cached hash code, would not reflect writes to the array. */
  @Test
  void requiresStructWithOnlySchemaAndValues() {
    StructAccessor.checkCompatibility();
    assertThat(
            Arrays.stream(Struct.class.getDeclaredFields())
                .filter(field -> !Modifier.isStatic(field.getModifiers()))
                .map(Field::getName))
        .containsExactlyInAnyOrder("schema", "values");
  }

  @Test
  void readsValuesByIndexWithoutDefaults() {
    assertThat(StructAccessor.getValues(new Struct(SCHEMA).put("id", 7))).containsExactly(7, null);
  }

  @Test
  void writesStructEqualToOneBuiltWithPut() {
    Struct struct = new Struct(SCHEMA);
    StructAccessor.getValues(struct)[0] = 7;
    StructAccessor.getValues(struct)[1] = "a";
    Struct expected = new Struct(SCHEMA).put("id", 7).put("name", "a");
    assertThat(struct).isEqualTo(expected).hasSameHashCodeAs(expected);
  }

  @Test
  void reportsMissingFieldOrDifferentType() {
    for (String fieldName : new String[] {"renamed", "schema"}) {
      assertThatThrownBy(() -> StructAccessor.findValuesField(fieldName))
          .isInstanceOf(ConnectException.class)
          .hasMessageContainingAll(
              "Kafka Connect is not supported", fieldName, "data.Struct", "Upgrade Shoveler");
    }
  }
}
