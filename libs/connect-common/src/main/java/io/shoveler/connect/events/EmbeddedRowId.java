package io.shoveler.connect.events;

import io.shoveler.connect.json.ConnectBytes;
import io.shoveler.core.BadDataException;
import io.shoveler.core.Json;
import io.shoveler.core.RowId;
import java.io.UncheckedIOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * The row id that {@link io.shoveler.transforms.OrderedRowId} adds to a record, with its key
 * columns.
 */
public record EmbeddedRowId(RowId rowId, List<String> columns) {
  public static final String ROW_ID_FIELD = "_row_id";

  /**
   * Lists the key columns. It is a schema parameter of the row id field, or a sibling field in a
   * schemaless record.
   */
  public static final String COLUMNS_FIELD = "_row_id_fields";

  static @Nullable EmbeddedRowId extractFrom(RecordView record) {
    Object fieldValue = record.getField(ROW_ID_FIELD);
    try {
      if (fieldValue != null && record.value() instanceof Struct struct) {
        Map<String, String> parameters = struct.schema().field(ROW_ID_FIELD).schema().parameters();
        String columns = parameters == null ? null : parameters.get(COLUMNS_FIELD);
        return columns == null
            ? null
            : new EmbeddedRowId(
                new RowId(ConnectBytes.of(fieldValue)),
                List.of(Json.deserialize(columns, String[].class)));
      }
      return fieldValue instanceof String hex
              && record.getField(COLUMNS_FIELD) instanceof List<?> columns
          ? new EmbeddedRowId(
              new RowId(HexFormat.of().parseHex(hex)),
              columns.stream().map(String::valueOf).toList())
          : null;
    } catch (IllegalArgumentException | ClassCastException | UncheckedIOException _) {
      throw new BadDataException(
          ROW_ID_FIELD,
          "the value is not a row id in the format of OrderedRowId",
          "Remove the field, and let the sink compute it");
    }
  }
}
