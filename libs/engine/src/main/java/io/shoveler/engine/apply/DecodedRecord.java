package io.shoveler.engine.apply;

import io.shoveler.core.ShovelerException;
import io.shoveler.core.TableName;
import io.shoveler.core.change.ChangeEvent;
import io.shoveler.core.change.SourceTableId;
import io.shoveler.engine.state.KafkaPartition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The decoded contents of one Kafka record.
 *
 * @param changes empty for a heartbeat or another control record; a delete and an insert if the
 *     record changed its row's identity
 * @param readerState stored as JSON with the offset, and returned by {@link
 *     ApplyWorker#acquirePartitions}
 */
public record DecodedRecord(
    KafkaPartition partition,
    long offset,
    List<ChangeEvent> changes,
    @Nullable Object readerState,
    @Nullable ControlEvent controlEvent) {
  public DecodedRecord(
      KafkaPartition partition,
      long offset,
      List<ChangeEvent> changes,
      @Nullable Object readerState) {
    this(partition, offset, changes, readerState, null);
  }

  /** Returns the source table that the record refers to, or null if there is none. */
  @Nullable SourceTableId getSourceTableId() {
    if (controlEvent instanceof ControlEvent.ReadFailure failure) {
      return failure.sourceTableId();
    }
    return changes.isEmpty() ? null : changes.getFirst().table().tableId();
  }

  /** Returns the approximate heap size of the record's changes. */
  public long estimateSizeBytes() {
    long sizeBytes = 0;
    for (ChangeEvent change : changes) {
      sizeBytes += change.estimateSizeBytes();
    }
    return sizeBytes;
  }

  /** Returns a record that advances the offset and applies no changes. */
  public DecodedRecord toSkippedRecord() {
    return new DecodedRecord(partition, offset, List.of(), readerState);
  }

  /** Returns an error that names this record, the target {@code table} and the {@code cause}. */
  ShovelerException createApplyError(TableName table, ShovelerException cause) {
    return new ShovelerException(
        "The record at "
            + this
            + " cannot be applied to table "
            + table
            + ": "
            + cause.getMessage(),
        cause);
  }

  @Override
  public String toString() {
    return "topic "
        + partition.topic()
        + ", partition "
        + partition.number()
        + ", offset "
        + Math.max(0, offset);
  }
}
