package io.shoveler.source.postgres.snapshot;

import io.shoveler.source.records.ChangeRecordFactory;
import io.shoveler.source.records.EventMetadata;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.connect.source.SourceRecord;

/**
 * One step of a table snapshot: rows that are read in an MVCC snapshot and emitted when the stream
 * reaches the step's marker in the WAL.
 */
interface SnapshotStep {
  /**
   * Handles a change to the table that is not visible in the step's MVCC snapshot.
   *
   * @return whether the step will emit the change itself
   */
  boolean handleChange(StreamedChange change);

  /** Notifies the step that the stream has reached its marker. */
  void handleMarker(ChangeRecordFactory recordFactory, EventMetadata markerMetadata);

  /**
   * Emits the rows that are ready. Called only after the marker was reached.
   *
   * @param offset the current offset of the stream
   * @return whether the step is complete
   */
  boolean emitRows(Map<String, ?> offset, Consumer<SourceRecord> output);

  /** Returns whether the stream must pause until {@link #emitRows} completes the step. */
  boolean blocksStream();

  /** Returns whether {@link #emitRows} can emit more rows without waiting for the producer. */
  default boolean hasImmediateWork() {
    return false;
  }
}
