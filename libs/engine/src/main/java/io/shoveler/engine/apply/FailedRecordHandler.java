package io.shoveler.engine.apply;

import io.shoveler.core.BadDataException;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.TableName;
import io.shoveler.core.change.SourceTableId;
import io.shoveler.core.db.DatabaseException;
import io.shoveler.engine.state.KafkaPartition;
import io.shoveler.engine.state.PartitionFailure;
import io.shoveler.engine.state.PartitionFailureStore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Handles a record that cannot be applied: skips or dead-letters it, parks its partition, or fails
 * the task.
 */
final class FailedRecordHandler {
  private static final Logger LOG = LoggerFactory.getLogger(FailedRecordHandler.class);

  private final EngineSettings settings;
  private final String targetId;
  private final TransactionRunner transactionRunner;
  private final RetryExecutor retryExecutor;

  FailedRecordHandler(
      EngineSettings settings,
      String targetId,
      TransactionRunner transactionRunner,
      RetryExecutor retryExecutor) {
    this.settings = settings;
    this.targetId = targetId;
    this.transactionRunner = transactionRunner;
    this.retryExecutor = retryExecutor;
  }

  static ShovelerException toException(
      DecodedRecord decodedRecord, ControlEvent.ReadFailure readFailure) {
    return switch (readFailure) {
      case ControlEvent.TopicRecreated _ ->
          new ShovelerException(
              "the topic has been recreated or truncated, so changes may be lost. Run `shoveler resync` to re-snapshot the table, or `shoveler resume --skip` to read the topic from its start. Then restart the task.");
      case ControlEvent.OffsetGap gap ->
          new ShovelerException(
              "Kafka no longer holds offsets %d to %d, which were never applied. Run `shoveler resync` to re-snapshot the table, or `shoveler resume --skip` to resume without them. Then restart the task.%s"
                  .formatted(
                      gap.firstOffset(),
                      decodedRecord.offset(),
                      gap.firstOffset() == 0
                          ? " If compaction or a filter has removed them, set first.record.required=false."
                          : ""));
      case ControlEvent.UndecodableRecord undecodableRecord -> undecodableRecord.cause();
    };
  }

  /**
   * Returns true if the record may be skipped, or false if its partition is now parked. Throws if
   * the task must fail.
   */
  boolean handleFailure(
      DecodedRecord decodedRecord, ShovelerException cause, RecordFailurePolicy failurePolicy) {
    SourceTableId sourceTableId = decodedRecord.getSourceTableId();
    if (sourceTableId == null) {
      throw cause;
    }
    KafkaPartition partition = decodedRecord.partition();
    TableName table = settings.tableNames().apply(sourceTableId, partition.topic());
    boolean topicRecreated = decodedRecord.controlEvent() instanceof ControlEvent.TopicRecreated;
    boolean needsResnapshot =
        topicRecreated
            || decodedRecord.controlEvent() instanceof ControlEvent.OffsetGap
            || (cause instanceof BadDataException dataError && dataError.isSnapshotRequired());
    if (needsResnapshot) {
      retryExecutor.runWithRetry(() -> createFailureStore().recordMissedChanges(targetId, table));
      if (!topicRecreated
          && retryExecutor.callWithRetry(
              () -> createFailureStore().isGapAllowed(partition, decodedRecord.offset()))) {
        return true;
      }
    }
    ShovelerException error = decodedRecord.createApplyError(table, addHint(cause));
    if (isBadData(cause)) {
      try {
        failurePolicy.rejectRecord(decodedRecord, error);
        retryExecutor.runWithRetry(
            () -> createFailureStore().incrementDeadLetterCount(targetId, table));
        return true;
      } catch (ShovelerException rejectionError) {
        error = rejectionError;
      }
    }
    boolean shouldPark = failurePolicy.shouldPark(sourceTableId, table);
    PartitionFailure partitionFailure =
        new PartitionFailure(
            partition,
            table.toString(),
            decodedRecord.offset(),
            needsResnapshot,
            shouldPark,
            error.getMessage());
    try {
      retryExecutor.runWithRetry(
          () -> createFailureStore().recordFailure(partitionFailure, targetId, table));
    } catch (ShovelerException storeError) {
      error.addSuppressed(storeError);
      throw error;
    }
    if (!shouldPark) {
      throw error;
    }
    LOG.error(
        "Table {} is parked until `shoveler resume` (connector {}). {}",
        table,
        settings.connector(),
        error.getMessage());
    return false;
  }

  static ShovelerException addHint(ShovelerException cause) {
    return cause instanceof DatabaseException databaseError && !databaseError.isBadData()
        ? new ShovelerException(
            "the target rejects it: "
                + cause.getMessage()
                + ". Fix the error in the target database.",
            cause)
        : cause;
  }

  private static boolean isBadData(ShovelerException error) {
    return error instanceof BadDataException
        || (error instanceof DatabaseException databaseError && databaseError.isBadData());
  }

  private PartitionFailureStore createFailureStore() {
    return new PartitionFailureStore(transactionRunner.getConnection(), settings.connector());
  }
}
