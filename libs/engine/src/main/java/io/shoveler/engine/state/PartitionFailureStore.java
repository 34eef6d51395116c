package io.shoveler.engine.state;

import io.shoveler.core.TableName;
import io.shoveler.core.db.PostgresConnection;
import java.util.List;

/** Stores one connector's partition failures, and the operator's resolutions of them. */
public record PartitionFailureStore(PostgresConnection database, String connector) {
  private static final String WHERE_PARTITION = " WHERE (connector, topic, partition) = (?, ?, ?)";

  public List<PartitionFailure> listFailures() {
    return database.queryRows(
        """
        SELECT topic, partition, table_name, last_offset, kind = 'gap', parked, reason
        FROM shoveler.stops WHERE connector = ? ORDER BY table_name, topic, partition\
        """,
        row ->
            new PartitionFailure(
                new KafkaPartition(row.getString(1), row.getInt(2)),
                row.getString(3),
                row.getLong(4),
                row.getBoolean(5),
                row.getBoolean(6),
                row.getString(7)),
        connector);
  }

  public void recordFailure(PartitionFailure failure, String targetId, TableName requestedName) {
    database.execute(
        "INSERT INTO shoveler.stops VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
        connector,
        failure.partition().topic(),
        failure.partition().number(),
        targetId,
        requestedName.toSql(),
        failure.table(),
        failure.offset(),
        failure.needsResnapshot() ? "gap" : "record",
        failure.parked(),
        failure.reason());
  }

  /** Sets {@link ResyncState#missedChanges}, if the target has the table. */
  public void recordMissedChanges(String targetId, TableName requestedName) {
    database.execute(
"""
UPDATE shoveler.table_progress SET progress = jsonb_set(progress::jsonb, '{missedChanges}', 'true')
WHERE table_id IN (SELECT id FROM shoveler.table_states WHERE (target, wanted_name) = (?, ?))\
""",
        targetId,
        requestedName.toSql());
  }

  public void incrementDeadLetterCount(String targetId, TableName requestedName) {
    database.execute(
        """
        INSERT INTO shoveler.dead_letters AS d VALUES (?, ?, 1)
        ON CONFLICT (target, wanted_name) DO UPDATE SET records = d.records + 1\
        """,
        targetId,
        requestedName.toSql());
  }

  /** Deletes the failure of {@code partition}, so that the task retries the record. */
  public void clearFailure(KafkaPartition partition) {
    database.execute(
        "DELETE FROM shoveler.stops" + WHERE_PARTITION,
        connector,
        partition.topic(),
        partition.number());
  }

  /** Advances the stored offset past the failed record, and clears {@code failure}. */
  public void skipFailedRecord(PartitionFailure failure) {
    if (failure.offset() == PartitionFailure.RECREATED_TOPIC_OFFSET) {
      resetTopicOffsets(failure.partition().topic());
      return;
    }
    // Without a timestamp, the task does not verify the record that precedes its offset.
    database.execute(
        "UPDATE shoveler.offsets SET owner = NULL, next_offset = ?, memo = memo::jsonb - 'timestamp'"
            + WHERE_PARTITION
            + " AND coalesce(next_offset, 0) <= ?",
        failure.offset() + 1,
        connector,
        failure.partition().topic(),
        failure.partition().number(),
        failure.offset());
    clearFailure(failure.partition());
  }

  /**
   * Resets all partitions of a recreated {@code topic}, including those whose tasks have not
   * detected the recreation yet.
   */
  private void resetTopicOffsets(String topic) {
    database
        .newBatch()
        .add(
            "UPDATE shoveler.offsets SET owner = NULL, next_offset = NULL, memo = NULL, waived_below = 0 WHERE (connector, topic) = (?, ?)",
            connector,
            topic)
        .add("DELETE FROM shoveler.stops WHERE (connector, topic) = (?, ?)", connector, topic)
        .execute();
  }

  /** Allows the task to skip any offset gap that ends below {@code offset}. */
  public void allowGapsBelow(KafkaPartition partition, long offset) {
    database.execute(
        "UPDATE shoveler.offsets SET waived_below = ?" + WHERE_PARTITION,
        offset,
        connector,
        partition.topic(),
        partition.number());
  }

  public boolean isGapAllowed(KafkaPartition partition, long offset) {
    return database.hasRows(
        "SELECT FROM shoveler.offsets" + WHERE_PARTITION + " AND ? < waived_below",
        connector,
        partition.topic(),
        partition.number(),
        offset);
  }
}
