package io.shoveler.engine.history;

import io.shoveler.core.Position;
import io.shoveler.core.RowId;
import io.shoveler.engine.target.MirrorRow;
import org.jspecify.annotations.Nullable;

/**
 * The start of a row version, or the end of the row.
 *
 * @param values the values of the mirror's columns; null for an end event
 * @param mayBeUnchanged whether the change may only repeat the existing row, as a snapshot read
 *     does
 */
public record HistoryEvent(
    RowId id,
    Position position,
    long timestampMicros,
    @Nullable Object @Nullable [] values,
    boolean mayBeUnchanged,
    ArrivalOrder arrivalOrder) {

  /** The event's order relative to the other events of its row, as determined by the merge. */
  public enum ArrivalOrder {
    /** The event is the latest, and the row did not exist. */
    FIRST,
    /** The event is the latest. */
    IN_ORDER,
    /** The event is a replay, or a later event has already been applied. */
    OUT_OF_ORDER
  }

  public static HistoryEvent ofVersion(
      MirrorRow row, boolean mayBeUnchanged, ArrivalOrder arrivalOrder) {
    return new HistoryEvent(
        row.id(),
        row.position(),
        row.changedAtMicros(),
        row.values(),
        mayBeUnchanged,
        arrivalOrder);
  }

  public static HistoryEvent ofEnd(
      RowId id, Position position, long timestampMicros, ArrivalOrder arrivalOrder) {
    return new HistoryEvent(id, position, timestampMicros, null, false, arrivalOrder);
  }
}
