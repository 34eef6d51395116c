package io.shoveler.connect.events;

import io.shoveler.core.BadDataException;
import io.shoveler.core.ColumnType;
import io.shoveler.core.Hint;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The column type of a Connect field, and the function that decodes its values.
 *
 * @param lossError if the encoding of the field is lossy, an error that names the loss and the
 *     setting that prevents it
 */
record FieldType(
    ColumnType type, UnaryOperator<Object> decoder, @Nullable BadDataException lossError) {

  FieldType(ColumnType type, UnaryOperator<Object> decoder) {
    this(type, decoder, null);
  }

  static FieldType ofBuiltIn(String name, UnaryOperator<Object> decoder) {
    return new FieldType(ColumnType.ofBuiltIn(name, ""), decoder);
  }

  FieldType withLossError(String problem, String setting) {
    return new FieldType(
        type,
        decoder,
        new BadDataException(
            problem,
            Hint.ofColumnTypes(
                "Set "
                    + setting
                    + " on the source, or accept the loss by listing the column in %s")));
  }
}
