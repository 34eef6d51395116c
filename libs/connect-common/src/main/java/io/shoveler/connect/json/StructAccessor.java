package io.shoveler.connect.json;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * Provides direct access to the values of a {@link Struct}. {@code Struct.put} revalidates every
 * nested value at each level, which costs more than parsing it, and a subclass would not equal a
 * plain struct.
 */
public final class StructAccessor {
  private static final String FIELD_NAME = "values";

  /**
   * Defers the lookup, so that {@link #checkCompatibility} can report its failure on every call.
   */
  private static final class ValuesHandleHolder {
    static final VarHandle VALUES = findValuesField(FIELD_NAME);
  }

  private StructAccessor() {}

  /**
   * Checks that the worker's {@link Struct} has the private field that this class requires. Every
   * plugin calls it at start, before the first record.
   *
   * @throws ConnectException if the field is missing or has a different layout
   */
  public static void checkCompatibility() {
    findValuesField(FIELD_NAME);
  }

  /**
   * Returns the backing array of {@code struct}, by field index and without defaults. Writes to it
   * are not validated.
   */
  public static @Nullable Object[] getValues(Struct struct) {
    return (Object[]) ValuesHandleHolder.VALUES.get(struct);
  }

  static VarHandle findValuesField(String fieldName) {
    VarHandle handle;
    try {
      handle =
          MethodHandles.privateLookupIn(Struct.class, MethodHandles.lookup())
              .findVarHandle(Struct.class, fieldName, Object[].class);
    } catch (ReflectiveOperationException e) {
      throw new ConnectException(describeMismatch(fieldName, "is missing or inaccessible"), e);
    }
    if (!storesValuesByIndex(handle)) {
      throw new ConnectException(describeMismatch(fieldName, "does not store the values by index"));
    }
    return handle;
  }

  private static boolean storesValuesByIndex(VarHandle handle) {
    Schema schema =
        SchemaBuilder.struct()
            .field("first", Schema.STRING_SCHEMA)
            .field("second", Schema.STRING_SCHEMA)
            .build();
    Struct struct = new Struct(schema).put("second", "b");
    @Nullable Object[] values = (Object[]) handle.get(struct);
    if (!Arrays.equals(values, new @Nullable Object[] {null, "b"})) {
      return false;
    }
    values[0] = "a";
    return "a".equals(struct.get("first"));
  }

  private static String describeMismatch(String fieldName, String problem) {
    return "This release of Kafka Connect is not supported: the field Object[] %s of %s %s. Upgrade Shoveler, or run it on a Kafka release that it supports."
        .formatted(fieldName, Struct.class.getName(), problem);
  }
}
