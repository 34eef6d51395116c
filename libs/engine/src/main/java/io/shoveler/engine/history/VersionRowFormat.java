package io.shoveler.engine.history;

import static java.util.Objects.requireNonNull;

import io.shoveler.core.ColumnValues;
import io.shoveler.core.Position;
import io.shoveler.core.RowId;
import io.shoveler.core.RowIdEncoder;
import io.shoveler.core.Temporals;
import io.shoveler.core.change.UnavailableValue;
import io.shoveler.engine.schema.HistorySchema;
import io.shoveler.engine.schema.MirrorSchema;
import io.shoveler.engine.target.MirrorRow;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Builds and inspects the rows of a history table. The current version has the mirror's row id, so
 * a point lookup finds it. A closed version has its position appended to that id.
 */
final class VersionRowFormat {
  private final int[] mirrorIndexes;
  private final int validFromIndex;
  private final int validToIndex;
  private final int isCurrentIndex;

  VersionRowFormat(HistorySchema historySchema, MirrorSchema mirrorSchema) {
    mirrorIndexes =
        historySchema.mirrorColumnIds().stream().mapToInt(mirrorSchema::indexOfColumn).toArray();
    validFromIndex = mirrorIndexes.length;
    validToIndex = mirrorIndexes.length + 1;
    isCurrentIndex = mirrorIndexes.length + 2;
  }

  /** Returns the id prefix that all versions of a row share. It is short enough for any index. */
  static RowId toIdPrefix(RowId id) {
    return id.getBytes().length <= RowIdEncoder.INDEX_KEY_PREFIX_BYTES
        ? id
        : new RowId(RowIdEncoder.toIndexKey(id));
  }

  static RowId buildClosedId(RowId idPrefix, Position position) {
    return new RowId(
        ByteBuffer.allocate(idPrefix.getBytes().length + Position.BYTES)
            .put(idPrefix.getBytes())
            .put(position.toBytes())
            .array());
  }

  static MirrorRow createLookupRow(RowId id) {
    return new MirrorRow(id, Position.ZERO, 0, new Object[0]);
  }

  RowId getIdPrefix(MirrorRow version) {
    byte[] id = version.id().getBytes();
    return isCurrent(version)
        ? version.id()
        : new RowId(Arrays.copyOf(id, id.length - Position.BYTES));
  }

  /**
   * Returns the current version that {@code event} starts. Unchanged TOAST values are taken from
   * {@code previous}.
   */
  MirrorRow openVersion(HistoryEvent event, @Nullable MirrorRow previous) {
    @Nullable Object[] eventValues = requireNonNull(event.values());
    @Nullable Object[] values = new Object[isCurrentIndex + 1];
    for (int i = 0; i < mirrorIndexes.length; i++) {
      Object value = mirrorIndexes[i] < 0 ? null : eventValues[mirrorIndexes[i]];
      values[i] =
          !(value instanceof UnavailableValue)
              ? value
              : value == UnavailableValue.UNCHANGED && previous != null
                  ? previous.values()[i]
                  : null;
    }
    values[validFromIndex] = event.timestampMicros();
    values[isCurrentIndex] = true;
    return new MirrorRow(toIdPrefix(event.id()), event.position(), event.timestampMicros(), values);
  }

  MirrorRow closeVersion(MirrorRow version, long validToMicros) {
    @Nullable Object[] values = version.values().clone();
    values[validToIndex] = validToMicros;
    values[isCurrentIndex] = false;
    return new MirrorRow(
        buildClosedId(getIdPrefix(version), version.position()),
        version.position(),
        version.changedAtMicros(),
        values);
  }

  /**
   * Returns the values that {@code event} sets in the version that it closes: the columns from
   * {@link #getFirstClosingIndex} onward.
   */
  MirrorRow createClosingRow(HistoryEvent event) {
    @Nullable Object[] values = new Object[isCurrentIndex + 1];
    values[validToIndex] = event.timestampMicros();
    values[isCurrentIndex] = false;
    return new MirrorRow(toIdPrefix(event.id()), event.position(), event.timestampMicros(), values);
  }

  int getFirstClosingIndex() {
    return validToIndex;
  }

  boolean isCurrent(MirrorRow version) {
    return version.values()[validToIndex] == null;
  }

  /** Returns when {@code version} was closed, or infinity if it is current. */
  long getValidToMicros(MirrorRow version) {
    return version.values()[validToIndex] instanceof Long validToMicros
        ? validToMicros
        : Temporals.INFINITY;
  }

  /** Returns whether the versions are equal in every column that is not retired. */
  boolean haveSameValues(MirrorRow left, MirrorRow right) {
    return IntStream.range(0, mirrorIndexes.length)
        .allMatch(i ->
            mirrorIndexes[i] < 0 || ColumnValues.areIdentical(left.values()[i], right.values()[i]));
  }
}
