package io.shoveler.connect.events;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shoveler.connect.json.ConnectBytes;
import io.shoveler.core.ColumnType;
import io.shoveler.core.Json;
import io.shoveler.core.TypeKind;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Schema;

/** Recognizes the placeholder that Debezium sends for an unchanged TOAST value. */
final class ToastPlaceholder {
  private final String text;
  private final byte[] bytes;
  private final String hstore;
  private final String uuid;

  ToastPlaceholder(String text) {
    this.text = text;
    bytes = text.getBytes(UTF_8);
    hstore = Json.serialize(Map.of(text, text));
    uuid = UUID.nameUUIDFromBytes(bytes).toString();
  }

  /**
   * Returns whether values of {@code schema} can be TOASTed but have no placeholder, so that
   * Debezium sends NULL for an unchanged value.
   */
  static boolean isSentAsNull(Schema schema, ColumnType type) {
    if (schema.type() != Schema.Type.ARRAY) {
      return type.name().equals("varbit")
          || (schema.type() == Schema.Type.STRUCT && type.kind() == TypeKind.JSON);
    }
    return type.kind() != TypeKind.ARRAY
        || "io.debezium.data.Enum".equals(schema.valueSchema().name())
        || !Set.of(
                TypeKind.TEXT,
                TypeKind.JSON,
                TypeKind.BYTES,
                TypeKind.INT32,
                TypeKind.INT64,
                TypeKind.DATE,
                TypeKind.UUID)
            .contains(type.getInnerType().kind());
  }

  boolean matches(Object value) {
    if (value instanceof String string) {
      return string.equals(text) || string.equals(hstore);
    }
    if (value instanceof byte[] || value instanceof ByteBuffer) {
      return Arrays.equals(ConnectBytes.of(value), bytes);
    }
    if (value instanceof List<?> list) {
      return list.size() == 1
          ? list.getFirst() != null && (uuid.equals(list.getFirst()) || matches(list.getFirst()))
          : list.size() == bytes.length
              && IntStream.range(0, bytes.length)
                  .allMatch(i -> list.get(i) instanceof Number n && n.longValue() == bytes[i]);
    }
    return value instanceof Map<?, ?> map && map.equals(Map.of(text, text));
  }
}
