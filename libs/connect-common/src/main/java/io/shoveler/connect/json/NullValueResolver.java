package io.shoveler.connect.json;

import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** Resolves a null value against its schema. */
final class NullValueResolver {
  private NullValueResolver() {}

  /**
   * Returns null if {@code schema} is optional. Otherwise null can only mean "not set", so the
   * default value is returned.
   */
  static @Nullable Object resolveNull(Schema schema) {
    if (schema.isOptional()) {
      return null;
    }
    if (schema.defaultValue() == null) {
      throw new JsonMismatchException("null or missing, but its schema is not optional");
    }
    return schema.defaultValue();
  }
}
