package io.shoveler.engine.apply;

import io.shoveler.core.BadDataException;
import io.shoveler.core.change.SourceTableId;
import io.shoveler.core.change.Watermark;

/** What a {@link DecodedRecord} carries instead of change events. */
public sealed interface ControlEvent {
  /** A condition that prevents a table's partition from advancing. */
  sealed interface ReadFailure extends ControlEvent {
    SourceTableId sourceTableId();
  }

  record UndecodableRecord(SourceTableId sourceTableId, BadDataException cause)
      implements ReadFailure {}

  /**
   * The records from {@code firstOffset} to this record's offset were deleted from Kafka before
   * they were read.
   */
  record OffsetGap(SourceTableId sourceTableId, long firstOffset) implements ReadFailure {}

  /**
   * The stored offsets belong to an earlier incarnation of the topic. The carrying record has a
   * negative offset.
   */
  record TopicRecreated(SourceTableId sourceTableId) implements ReadFailure {}

  record WatermarkEvent(Watermark watermark) implements ControlEvent {}
}
