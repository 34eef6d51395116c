package io.shoveler.engine.target.postgres;

import static java.util.Objects.requireNonNull;

import io.shoveler.core.ColumnType;
import io.shoveler.core.PostgresLiterals;
import io.shoveler.core.TypeKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Adapts values to composite types that changed after the values were produced. Postgres reads
 * attributes by position and rejects a different attribute count. The source re-snapshots the table
 * after such a change.
 */
final class CompositeValueAdapter {
  private CompositeValueAdapter() {}

  /** Returns the composite types in {@code type}, including {@code type} itself. */
  static Stream<ColumnType> findCompositeTypes(ColumnType type) {
    Stream<ColumnType> nestedTypes =
        type.members().stream()
            .map(ColumnType.TypeMember::type)
            .filter(Objects::nonNull)
            .flatMap(CompositeValueAdapter::findCompositeTypes);
    return type.kind() == TypeKind.COMPOSITE
        ? Stream.concat(Stream.of(type), nestedTypes)
        : nestedTypes;
  }

  /**
   * Returns {@code text} with added attributes set to NULL. A value with too many attributes
   * becomes NULL, because the dropped ones cannot be identified.
   */
  static @Nullable String adaptValue(@Nullable String text, ColumnType currentType) {
    ColumnType type = currentType.getBaseType();
    if (text == null || findCompositeTypes(type).findAny().isEmpty()) {
      return text;
    }
    if (type.kind() == TypeKind.ARRAY) {
      PostgresLiterals.ArrayValue array = PostgresLiterals.parseArray(text);
      List<@Nullable String> elements = new ArrayList<>();
      array.elements().forEach(element -> elements.add(adaptValue(element, type.getInnerType())));
      if (elements.equals(array.elements())) {
        return text;
      }
      return array.isList() ? PostgresLiterals.formatArray(elements) : null;
    }
    return type.kind() == TypeKind.COMPOSITE && text.matches("(?s)\\(.*\\)")
        ? adaptAttributes(text, type.members())
        : text;
  }

  private static @Nullable String adaptAttributes(
      String text, List<ColumnType.TypeMember> attributes) {
    List<@Nullable String> inputFields = PostgresLiterals.parseFields(text);
    if (inputFields.size() > Math.max(1, attributes.size())) {
      return null;
    }
    List<@Nullable String> fields = new ArrayList<>();
    for (ColumnType.TypeMember attribute : attributes) {
      String field = fields.size() < inputFields.size() ? inputFields.get(fields.size()) : null;
      fields.add(adaptValue(field, requireNonNull(attribute.type())));
    }
    return fields.equals(inputFields) ? text : PostgresLiterals.formatFields(fields);
  }
}
