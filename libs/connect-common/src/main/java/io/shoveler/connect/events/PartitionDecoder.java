package io.shoveler.connect.events;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.shoveler.core.BadDataException;
import io.shoveler.core.ColumnType;
import io.shoveler.core.Position;
import io.shoveler.core.RecordLimits;
import io.shoveler.core.RowId;
import io.shoveler.core.RowIdEncoder;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.change.ChangeEvent;
import io.shoveler.core.change.Operation;
import io.shoveler.core.change.SnapshotInfo;
import io.shoveler.core.change.SourceTable;
import io.shoveler.core.change.UnavailableValue;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/** Decodes the records of one partition, in offset order, into change events. */
public final class PartitionDecoder {
  private static final List<ColumnType> SYNTHETIC_KEY_TYPES =
      List.of(ColumnType.INT64, ColumnType.TEXT, ColumnType.INT64, ColumnType.INT64);

  /** The kind of the previous record, which determines how a tombstone is interpreted. */
  public enum PreviousRecordKind {
    NOTHING,
    EVENT,
    DELETE_EVENT,
    FLATTENED,
    PLAIN
  }

  /** The state that decoding needs after a restart. It is stored as JSON. */
  public record DecoderState(
      @JsonProperty("previous") PreviousRecordKind previousKind,
      @JsonProperty("order") @Nullable DebeziumPositionTracker positionTracker) {
    public static final DecoderState INITIAL = new DecoderState(PreviousRecordKind.NOTHING, null);
  }

  private final EventParser parser;
  private DecoderState state;
  private @Nullable ParsedEvent lastEvent;
  private @Nullable Schema lastKeySchema;
  private long lastOffset;
  private Position lastPosition = Position.ZERO;

  public PartitionDecoder(EventParser parser, DecoderState state) {
    this.parser = parser;
    this.state = state;
  }

  public DecoderState getState() {
    return state;
  }

  /**
   * Returns the change events in {@code record}.
   *
   * @throws BadDataException if the record cannot be decoded without loss
   */
  public List<ChangeEvent> decodeRecord(SinkRecord record) {
    List<ChangeEvent> changes;
    try {
      changes = decodeChanges(record);
    } catch (ShovelerException e) {
      throw e;
    } catch (RuntimeException e) {
      // Only the record can have caused the exception. Its message is omitted, as it may contain a
      // value.
      throw new BadDataException(
          "the record's schema or envelope is malformed (" + e.getClass().getSimpleName() + ")",
          "Fix the producer");
    }
    long sizeBytes = 0;
    for (ChangeEvent change : changes) {
      sizeBytes += change.estimateSizeBytes();
    }
    if (sizeBytes > RecordLimits.MAX_RECORD_BYTES) {
      throw new BadDataException(
          "the decoded record " + RecordLimits.describeSizeViolation(sizeBytes),
          "Increase the worker's -Xmx, or exclude the large column at the source");
    }
    return changes;
  }

  private List<ChangeEvent> decodeChanges(SinkRecord record) {
    boolean afterOffsetGap = record.originalKafkaOffset() > lastOffset + 1;
    lastOffset = record.originalKafkaOffset();
    if (record.value() == null) {
      return decodeTombstone(record, afterOffsetGap);
    }
    boolean isEnvelope = EventParser.isEnvelope(new RecordView(record.value()));
    // Set before parsing, so that the tombstone after a malformed delete is not decoded as a
    // delete.
    updateState(
        isEnvelope
            ? PreviousRecordKind.DELETE_EVENT
            : FlatRecordParser.isFlattened(record)
                ? PreviousRecordKind.FLATTENED
                : PreviousRecordKind.PLAIN,
        state.positionTracker());
    ParsedEvent event = parser.parseEvent(record);
    if (event == null) {
      return List.of();
    }
    if (!isEnvelope) {
      return toChangeEvents(
          event.rowId() == null ? withSyntheticRowId(event, record) : event, Position.ZERO, null);
    }
    DebeziumPositionTracker positionTracker = state.positionTracker();
    SnapshotInfo snapshot = event.annotations().snapshot();
    switch (event.decoder().table.recordFormat()) {
      case SHOVELER ->
          lastPosition = Position.parse(event.source().getText(EventFormat.POSITION_FIELD));
      case PLAIN -> lastPosition = Position.ZERO;
      case DEBEZIUM, LSN_ONLY -> {
        DebeziumPositionTracker.PositionAssignment assignment =
            requireNonNullElse(positionTracker, DebeziumPositionTracker.INITIAL)
                .assignPosition(event);
        lastPosition = assignment.position();
        snapshot = assignment.snapshot();
        positionTracker = assignment.nextState();
      }
    }
    updateState(
        event.operation() == Operation.DELETE
            ? PreviousRecordKind.DELETE_EVENT
            : PreviousRecordKind.EVENT,
        positionTracker);
    if (event.operation() != Operation.TRUNCATE) {
      lastEvent = event;
      lastKeySchema = record.keySchema();
    }
    return toChangeEvents(event, lastPosition, snapshot);
  }

  private void updateState(
      PreviousRecordKind previousKind, @Nullable DebeziumPositionTracker positionTracker) {
    if (previousKind != state.previousKind()
        || !Objects.equals(positionTracker, state.positionTracker())) {
      state = new DecoderState(previousKind, positionTracker);
    }
  }

  private List<ChangeEvent> decodeTombstone(SinkRecord record, boolean afterOffsetGap) {
    PreviousRecordKind previousKind = state.previousKind();
    if (previousKind == PreviousRecordKind.FLATTENED || previousKind == PreviousRecordKind.PLAIN) {
      ParsedEvent delete =
          parser
              .getFlatRecordParser()
              .parseTombstone(record, previousKind == PreviousRecordKind.FLATTENED);
      return delete == null ? List.of() : toChangeEvents(delete, Position.ZERO, null);
    }
    updateState(
        previousKind == PreviousRecordKind.NOTHING ? previousKind : PreviousRecordKind.EVENT,
        state.positionTracker());
    // A tombstone follows its delete event, unless log compaction has removed that event.
    if (afterOffsetGap
        && previousKind == PreviousRecordKind.EVENT
        && lastEvent != null
        && record.key() != null
        && lastEvent.decoder().table.recordFormat().followsDeleteWithTombstone()
        && new RecordView(record.key())
            .getFieldNames()
            .equals(lastEvent.decoder().table.keyColumns())
        && Objects.equals(record.keySchema(), lastKeySchema)) {
      return toChangeEvents(
          parser.getFlatRecordParser().createDeleteFromKey(record, lastEvent.decoder()),
          lastPosition.nextOrdinal(),
          null);
    }
    return List.of();
  }

  private static ParsedEvent withSyntheticRowId(ParsedEvent event, SinkRecord record) {
    // The timestamp distinguishes the records of a recreated topic from earlier ones at the same
    // offset.
    Object[] key = {
      requireNonNullElse(record.timestamp(), 0L),
      record.originalTopic(),
      (long) record.originalKafkaPartition(),
      record.originalKafkaOffset()
    };
    return new ParsedEvent(
        event.decoder(),
        event.operation(),
        event.source(),
        event.commitTimeMicros(),
        RowIdEncoder.of(SYNTHETIC_KEY_TYPES, key),
        null,
        event.after(),
        false,
        event.annotations());
  }

  private static List<ChangeEvent> toChangeEvents(
      ParsedEvent event, Position position, @Nullable SnapshotInfo snapshot) {
    SourceTable table = event.decoder().table;
    long commitTimeMicros = event.commitTimeMicros();
    if (event.operation() == Operation.UPDATE && event.before() != null && table.keyOverridden()) {
      RowId oldRowId = event.decoder().computeRowId(event.before());
      if (!Objects.equals(oldRowId, event.rowId())) {
        Position keyUpdateId =
            Arrays.stream(requireNonNull(event.after()))
                    .anyMatch(UnavailableValue.class::isInstance)
                ? position
                : null;
        return List.of(
            new ChangeEvent(
                table,
                Operation.DELETE,
                position,
                commitTimeMicros,
                oldRowId,
                event.before(),
                null,
                keyUpdateId,
                snapshot),
            new ChangeEvent(
                table,
                Operation.INSERT,
                position,
                commitTimeMicros,
                event.rowId(),
                null,
                event.after(),
                keyUpdateId,
                snapshot));
      }
    }
    // The delete and the insert of a Debezium primary-key update have the same position.
    Position keyUpdateId =
        event.keyUpdate() && table.recordFormat().hasPositions()
            ? position
            : event.annotations().keyUpdateId();
    Position eventPosition =
        table.keyOverridden() && event.keyUpdate() && event.operation() == Operation.INSERT
            ? position.nextOrdinal()
            : position;
    return List.of(
        new ChangeEvent(
            table,
            event.operation(),
            eventPosition,
            commitTimeMicros,
            event.rowId(),
            event.before(),
            event.after(),
            keyUpdateId,
            snapshot));
  }
}
