package io.shoveler.engine.state;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Maps;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.StatementBatch;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Stores one task's partition ownership and offsets in {@code shoveler.offsets}. */
public final class OffsetStore {
  private final String connector;
  private final UUID ownerId = UUID.randomUUID();
  private final Map<KafkaPartition, StoredOffset> cachedOffsets = new HashMap<>();
  private final Set<KafkaPartition> partitionsReadFromStart = new HashSet<>();

  public OffsetStore(String connector) {
    this.connector = connector;
  }

  /**
   * Acquires the {@code partitions} that are not parked, and returns their offsets. Their previous
   * owner can no longer commit.
   */
  public Map<KafkaPartition, StoredOffset> acquirePartitions(
      PostgresConnection database, Collection<KafkaPartition> partitions) {
    Map<KafkaPartition, StoredOffset> acquiredOffsets = new HashMap<>();
    database
        .newBatch()
        // A previous owner that hangs in a transaction would otherwise keep its locks.
        .add(
            """
            SELECT pg_terminate_backend(pid) FROM pg_stat_activity
            WHERE usename = current_user AND pid <> pg_backend_pid() AND backend_xid IN (
              SELECT xmax FROM shoveler.offsets
              WHERE connector = ? AND (topic, partition) IN (SELECT * FROM unnest(?::text[], ?::int[])))\
            """,
            connector,
            toTopicArray(partitions),
            toPartitionArray(partitions))
        .add(
            "DELETE FROM shoveler.stops WHERE connector = ? AND NOT parked AND (topic, partition) IN (SELECT * FROM unnest(?::text[], ?::int[]))",
            connector,
            toTopicArray(partitions),
            toPartitionArray(partitions))
        .addQuery(
            """
            INSERT INTO shoveler.offsets (connector, owner, topic, partition)
            SELECT c.*, p.* FROM (VALUES (?, ?::uuid)) c(connector, owner), unnest(?::text[], ?::int[]) p(topic, partition)
            WHERE (c.connector, p.topic, p.partition) NOT IN (SELECT connector, topic, partition FROM shoveler.stops)
            ORDER BY 3, 4
            ON CONFLICT (connector, topic, partition) DO UPDATE SET owner = excluded.owner
            RETURNING topic, partition, next_offset, memo\
            """,
            createOffsetCollector(acquiredOffsets),
            connector,
            ownerId,
            toTopicArray(partitions),
            toPartitionArray(partitions))
        .execute();
    cachedOffsets.putAll(acquiredOffsets);
    partitionsReadFromStart.removeAll(partitions);
    partitions.stream()
        .filter(partition -> Objects.equals(requireNonNullElse(getCachedOffset(partition), 0L), 0L))
        .forEach(partitionsReadFromStart::add);
    return acquiredOffsets;
  }

  /**
   * Returns whether nothing had been applied when this task acquired {@code partition}, as after an
   * offset reset.
   */
  public boolean readsFromStart(KafkaPartition partition) {
    return partitionsReadFromStart.contains(partition);
  }

  /**
   * Adds a compare-and-set of the offsets to {@code statementBatch}.
   *
   * @return a check to run after the batch is sent, which throws {@link FencedException} if the
   *     compare-and-set failed
   */
  public Runnable advanceOffsets(
      StatementBatch statementBatch, Map<KafkaPartition, StoredOffset> nextOffsets) {
    Set<KafkaPartition> fencedPartitions = new HashSet<>(nextOffsets.keySet());
    statementBatch.addQuery(
        """
        UPDATE shoveler.offsets o SET next_offset = n.next_offset, memo = n.memo
        FROM unnest(?::text[], ?::int[], ?::int8[], ?::int8[], ?::text[])
          n(topic, partition, expected, next_offset, memo)
        WHERE (o.connector, o.topic, o.partition, o.owner) = (?, n.topic, n.partition, ?)
          AND o.next_offset IS NOT DISTINCT FROM n.expected
        RETURNING o.topic, o.partition\
        """,
        row -> fencedPartitions.remove(new KafkaPartition(row.getString(1), row.getInt(2))),
        toTopicArray(nextOffsets.keySet()),
        toPartitionArray(nextOffsets.keySet()),
        nextOffsets.keySet().stream().map(this::getCachedOffset).toArray(Long[]::new),
        nextOffsets.values().stream().map(StoredOffset::nextOffset).toArray(Long[]::new),
        nextOffsets.values().stream().map(StoredOffset::readerState).toArray(String[]::new),
        connector,
        ownerId);
    return () -> {
      if (!fencedPartitions.isEmpty()) {
        throw new FencedException(fencedPartitions);
      }
    };
  }

  /**
   * Verifies that this task still owns {@code partition}.
   *
   * @throws FencedException if its owner or its stored offset has changed
   */
  public void checkOwnership(PostgresConnection database, KafkaPartition partition) {
    StatementBatch statementBatch = database.newBatch();
    Runnable fencingCheck =
        advanceOffsets(statementBatch, Maps.filterKeys(cachedOffsets, partition::equals));
    statementBatch.execute();
    fencingCheck.run();
  }

  public void recordCommitted(Map<KafkaPartition, StoredOffset> nextOffsets) {
    cachedOffsets.putAll(nextOffsets);
  }

  /** Sets a stopped connector's offsets. A null offset resets its partition. */
  public void overwriteOffsets(
      PostgresConnection database, Map<KafkaPartition, StoredOffset> offsets) {
    database.execute(
        """
        INSERT INTO shoveler.offsets (connector, topic, partition, next_offset)
        SELECT ?, * FROM unnest(?::text[], ?::int[], ?::int8[])
        ON CONFLICT (connector, topic, partition)
        DO UPDATE SET next_offset = excluded.next_offset, owner = NULL, memo = NULL, waived_below = 0\
        """,
        connector,
        toTopicArray(offsets.keySet()),
        toPartitionArray(offsets.keySet()),
        offsets.values().stream().map(StoredOffset::nextOffset).toArray(Long[]::new));
    offsets.keySet().forEach(new PartitionFailureStore(database, connector)::clearFailure);
  }

  /** Returns all stored offsets of the connector, regardless of their owner. */
  public Map<KafkaPartition, StoredOffset> readOffsets(PostgresConnection database) {
    Map<KafkaPartition, StoredOffset> storedOffsets = new HashMap<>();
    database
        .newBatch()
        .addQuery(
            "SELECT topic, partition, next_offset, memo FROM shoveler.offsets WHERE connector = ?",
            createOffsetCollector(storedOffsets),
            connector)
        .execute();
    return storedOffsets;
  }

  public void deleteAllOffsets(PostgresConnection database) {
    database
        .newBatch()
        .add("DELETE FROM shoveler.offsets WHERE connector = ?", connector)
        .add("DELETE FROM shoveler.stops WHERE connector = ?", connector)
        .execute();
  }

  private static StatementBatch.RowCallback createOffsetCollector(
      Map<KafkaPartition, StoredOffset> storedOffsets) {
    return row ->
        storedOffsets.put(
            new KafkaPartition(row.getString(1), row.getInt(2)),
            new StoredOffset(row.getObject(3, Long.class), row.getString(4)));
  }

  private @Nullable Long getCachedOffset(KafkaPartition partition) {
    StoredOffset storedOffset = cachedOffsets.get(partition);
    return storedOffset == null ? null : storedOffset.nextOffset();
  }

  private static String[] toTopicArray(Collection<KafkaPartition> partitions) {
    return partitions.stream().map(KafkaPartition::topic).toArray(String[]::new);
  }

  private static int[] toPartitionArray(Collection<KafkaPartition> partitions) {
    return partitions.stream().mapToInt(KafkaPartition::number).toArray();
  }
}
