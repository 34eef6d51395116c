package io.shoveler.source.postgres.wal;

import io.shoveler.core.ColumnValues;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row in Postgres's text representation.
 *
 * @param unchangedIndexes the indexes of the unchanged TOAST values, which pgoutput omits from an
 *     update
 */
public record TextTuple(@Nullable String[] values, List<Integer> unchangedIndexes) {

  public static TextTuple of(@Nullable String[] values) {
    return new TextTuple(values, List.of());
  }

  /**
   * Returns this row with its unchanged TOAST values taken from {@code otherVersion}, where that
   * contains them.
   */
  public TextTuple withToastValuesFrom(@Nullable TextTuple otherVersion) {
    if (unchangedIndexes.isEmpty() || otherVersion == null) {
      return this;
    }
    @Nullable String[] mergedValues = values.clone();
    unchangedIndexes.forEach(index -> mergedValues[index] = otherVersion.values[index]);
    return new TextTuple(
        mergedValues,
        unchangedIndexes.stream().filter(index -> mergedValues[index] == null).toList());
  }

  /** Returns the estimated heap size of the row in bytes. */
  public long estimateSizeBytes() {
    long sizeBytes = 0;
    for (String value : values) {
      sizeBytes += ColumnValues.estimateSizeBytes(value);
    }
    return sizeBytes;
  }
}
