package io.shoveler.engine.target;

import io.shoveler.core.ColumnValues;
import io.shoveler.core.Position;
import io.shoveler.core.RowId;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One version of a mirrored row.
 *
 * @param changedAtMicros the source's commit time; see {@link io.shoveler.core.Temporals}
 * @param values one for each column of the layout; see {@link io.shoveler.core.TypeKind}
 */
public record MirrorRow(
    RowId id, Position position, long changedAtMicros, @Nullable Object[] values) {

  /** Returns this version with the value at {@code columnIndex} replaced. */
  public MirrorRow withValue(int columnIndex, @Nullable Object value) {
    @Nullable Object[] newValues = values.clone();
    newValues[columnIndex] = value;
    return new MirrorRow(id, position, changedAtMicros, newValues);
  }

  /** Returns the approximate heap size of the row. */
  public long estimateSizeBytes() {
    return Arrays.stream(values).mapToLong(ColumnValues::estimateSizeBytes).sum();
  }
}
