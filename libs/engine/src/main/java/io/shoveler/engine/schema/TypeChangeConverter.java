package io.shoveler.engine.schema;

import io.shoveler.core.BadDataException;
import io.shoveler.core.ColumnType;
import io.shoveler.core.ColumnValues;
import io.shoveler.core.TypeWidening;
import org.jspecify.annotations.Nullable;

/**
 * Converts values across a type change in the source, until the re-snapshot delivers the exact
 * values.
 */
public final class TypeChangeConverter {
  private TypeChangeConverter() {}

  /**
   * Returns {@code value} in {@code newType}, or null unless it is known to be valid in that type.
   */
  public static @Nullable Object convertOrNull(
      Object value, ColumnType oldType, ColumnType newType) {
    // Only Postgres can validate text as, for example, JSON or an enum label.
    if (newType.getBaseType().kind().isText()
        && !newType.equals(ColumnType.TEXT)
        && !TypeWidening.canRepresent(newType, oldType)) {
      return null;
    }
    try {
      return ColumnValues.convertValue(value, oldType, newType);
    } catch (BadDataException _) {
      return null;
    }
  }

  static @Nullable String convertText(
      @Nullable String text, ColumnType oldType, ColumnType newType) {
    return text == null
        ? null
        : ColumnValues.formatValue(
            newType,
            ColumnValues.convertValue(ColumnValues.parseValue(oldType, text), oldType, newType));
  }
}
