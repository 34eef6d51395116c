package io.shoveler.engine.target;

import io.shoveler.core.Position;
import io.shoveler.core.RowId;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads and writes one target table within a transaction. */
public interface TargetTable {
  /**
   * Returns the stored position of each of {@code rows}, in the same order, or null for a row that
   * does not exist.
   *
   * @param rows distinct rows, of which only the id and the key columns are used
   */
  List<@Nullable Position> findPositions(List<MirrorRow> rows);

  /** Like {@link #findPositions}, but returns the complete stored rows. */
  List<@Nullable MirrorRow> readRows(List<MirrorRow> rows);

  /**
   * Returns the ids and positions of the rows whose id starts with any of the distinct {@code
   * prefixes}.
   */
  Map<RowId, Position> findPositionsByPrefix(List<byte[]> prefixes);

  /**
   * Writes three disjoint lists of rows. The {@code inserts} must not exist yet, and the {@code
   * updates} and {@code deletes} must exist. Only the id and the key columns of the {@code deletes}
   * are used.
   *
   * @throws io.shoveler.core.BadDataException naming the column, if a value cannot be stored
   *     exactly
   */
  void writeRows(List<MirrorRow> inserts, List<MirrorRow> updates, List<MirrorRow> deletes);

  /**
   * Adapts {@code values} to the table's current column types, which may have changed while the
   * values were in transit.
   */
  default @Nullable Object[] adaptValues(@Nullable Object[] values) {
    return values;
  }

  /** Deletes the rows whose position is below {@code lowWaterMark}. */
  void deleteRowsBelow(Position lowWaterMark);

  /** Streams the rows whose position is below {@code limit}, in bounded memory. */
  void scanRowsBelow(Position limit, Consumer<MirrorRow> consumer);
}
