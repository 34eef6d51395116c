package io.shoveler.connect.events;

import io.shoveler.connect.json.StructAccessor;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Provides uniform field access to a Connect struct or a schemaless map. */
record RecordView(@Nullable Object value) {

  static boolean isStructOrMap(@Nullable Object value) {
    return value instanceof Struct || value instanceof Map;
  }

  boolean hasField(String name) {
    return value instanceof Struct struct
        ? struct.schema().field(name) != null
        : value instanceof Map<?, ?> map && map.containsKey(name);
  }

  @Nullable Object getField(String name) {
    if (value instanceof Struct struct) {
      Field field = struct.schema().field(name);
      return field == null ? null : StructAccessor.getValues(struct)[field.index()];
    }
    return value instanceof Map<?, ?> map ? map.get(name) : null;
  }

  RecordView getView(String name) {
    return new RecordView(getField(name));
  }

  /** Returns the field as text, or an empty string if it is null or absent. */
  String getText(String name) {
    return Objects.toString(getField(name), "");
  }

  @Nullable Long getLong(String name) {
    return getField(name) instanceof Number number ? number.longValue() : null;
  }

  int getFieldCount() {
    return value instanceof Struct struct
        ? struct.schema().fields().size()
        : value instanceof Map<?, ?> map ? map.size() : 0;
  }

  List<String> getFieldNames() {
    if (value instanceof Struct struct) {
      return struct.schema().fields().stream().map(Field::name).toList();
    }
    return value instanceof Map<?, ?> map
        ? map.keySet().stream().map(String::valueOf).toList()
        : List.of();
  }
}
