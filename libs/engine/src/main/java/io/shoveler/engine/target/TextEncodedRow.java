package io.shoveler.engine.target;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.shoveler.core.ColumnValues;
import io.shoveler.core.Position;
import io.shoveler.core.RowId;
import io.shoveler.core.change.UnavailableValue;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A row's values as text, keyed by column id so that it remains readable after schema changes.
 * Stored as JSON.
 *
 * @param unavailableColumnIds the columns whose value is not known yet
 */
public record TextEncodedRow(
    @JsonProperty("id") byte[] id,
    @JsonProperty("position") Position position,
    @JsonProperty("changedAt") long changedAtMicros,
    @JsonProperty("values") Map<Integer, String> values,
    @JsonProperty("nulls") Set<Integer> nullColumnIds,
    @JsonProperty("missing") Set<Integer> unavailableColumnIds) {

  public static TextEncodedRow of(TableLayout layout, MirrorRow row) {
    TextEncodedRow encodedRow =
        new TextEncodedRow(
            row.id().getBytes(),
            row.position(),
            row.changedAtMicros(),
            new HashMap<>(),
            new HashSet<>(),
            new HashSet<>());
    for (int i = 0; i < row.values().length; i++) {
      TargetColumn column = layout.columns().get(i);
      Object value = row.values()[i];
      if (value == null) {
        encodedRow.nullColumnIds.add(column.id());
      } else if (value instanceof UnavailableValue) {
        encodedRow.unavailableColumnIds.add(column.id());
      } else {
        encodedRow.values.put(column.id(), ColumnValues.formatValue(column.type(), value));
      }
    }
    return encodedRow;
  }

  /**
   * Decodes the row. Columns that were added to {@code layout} after it was encoded get their
   * backfill value.
   */
  public MirrorRow toRow(TableLayout layout) {
    @Nullable Object[] rowValues = new Object[layout.columns().size()];
    for (int i = 0; i < rowValues.length; i++) {
      TargetColumn column = layout.columns().get(i);
      String text =
          nullColumnIds.contains(column.id())
              ? null
              : values.getOrDefault(column.id(), column.backfill());
      rowValues[i] =
          unavailableColumnIds.contains(column.id())
              ? UnavailableValue.UNCHANGED
              : text == null ? null : ColumnValues.parseValue(column.type(), text);
    }
    return new MirrorRow(new RowId(id), position, changedAtMicros, rowValues);
  }
}
