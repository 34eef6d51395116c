package io.shoveler.sink;

import com.google.common.util.concurrent.Futures;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.TableName;
import io.shoveler.core.change.SourceTableId;
import io.shoveler.engine.apply.DecodedRecord;
import io.shoveler.engine.apply.RecordFailurePolicy;
import io.shoveler.sink.offsets.PartitionCursor;
import java.util.function.BiPredicate;
import org.apache.kafka.connect.sink.ErrantRecordReporter;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * Handles a record that cannot be applied: sends it to the dead-letter queue, parks its partition,
 * or fails the task.
 */
record ErrantRecordHandler(
    boolean toleratesErrors,
    @Nullable ErrantRecordReporter reporter,
    BiPredicate<SourceTableId, TableName> parkableTables)
    implements RecordFailurePolicy {
  boolean isDeadLetterQueueEnabled() {
    return toleratesErrors && reporter != null;
  }

  /**
   * Blocks until the broker has acknowledged the dead-letter record, because the offset is
   * committed next.
   */
  @Override
  public void rejectRecord(DecodedRecord decodedRecord, ShovelerException error) {
    if (!toleratesErrors) {
      throw error;
    }
    SinkRecord record =
        decodedRecord.readerState() instanceof PartitionCursor.CursorMetadata metadata
            ? metadata.record()
            : null;
    if (reporter == null || record == null) {
      throw new ShovelerException(
          error.getMessage()
              + " To skip such records, set errors.deadletterqueue.topic.name as well as errors.tolerance.",
          error);
    }
    Futures.getUnchecked(reporter.report(record, error));
  }

  @Override
  public boolean shouldPark(SourceTableId tableId, TableName table) {
    return parkableTables.test(tableId, table);
  }
}
