package io.shoveler.source.records;

import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Converts a column's text representation to the value of its Connect field.
 *
 * @param neverNull whether every non-null column value has a non-null field value, so that a key
 *     field can be required
 * @param encode returns the field value or an {@link InexactValue}
 */
record FieldEncoder(
    Supplier<SchemaBuilder> schemaSupplier, boolean neverNull, Function<String, Object> encode) {

  /**
   * A value that the field cannot represent exactly. The event's notes carry its text
   * representation.
   */
  record InexactValue(@Nullable Object approximation) {
    static final InexactValue UNREPRESENTABLE = new InexactValue(null);
  }
}
