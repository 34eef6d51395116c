package io.shoveler.source.postgres.offsets;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.base.Stopwatch;
import com.google.common.base.Ticker;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.shoveler.core.Json;
import io.shoveler.core.TableName;
import io.shoveler.core.change.Watermark;
import io.shoveler.source.records.EnvelopeFactory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tracks the Kafka offset of each table's last record in each partition, from the producer's
 * acknowledgements. Thread-safe.
 *
 * <p>The state is stored in the connector's offset, because after a restart a sink may not yet have
 * consumed the records that were produced before it.
 */
public final class ProducedOffsetTracker {
  private static final Logger LOG = LoggerFactory.getLogger(ProducedOffsetTracker.class);
  private static final String OFFSET_KEY = "sent";

  record StoredEndOffsets(
      @JsonProperty("table") TableName table,
      @JsonProperty("ends") List<Watermark.PartitionEnd> endOffsets) {}

  private final Map<TableName, Map<TopicPartition, Long>> endOffsets = new HashMap<>();
  private final Stopwatch timeSinceProgress;
  private final String topicPrefix;
  private long unacknowledgedCount;

  /**
   * @param topicPrefix identifies the connector in log messages
   * @param offset the stored offset, from which the end offsets are restored, or null
   */
  public ProducedOffsetTracker(String topicPrefix, @Nullable Map<String, ?> offset, Ticker ticker) {
    this.topicPrefix = topicPrefix;
    timeSinceProgress = Stopwatch.createStarted(ticker);
    if (offset != null && offset.get(OFFSET_KEY) instanceof String serializedOffsets) {
      for (StoredEndOffsets storedEntry :
          Json.deserializeCompressed(serializedOffsets, StoredEndOffsets[].class)) {
        storedEntry
            .endOffsets()
            .forEach(end ->
                recordEndOffset(storedEntry.table(), end.topic(), end.partition(), end.offset()));
      }
    }
  }

  public synchronized void recordPending(int recordCount) {
    if (unacknowledgedCount == 0) {
      timeSinceProgress.reset().start();
    }
    unacknowledgedCount += recordCount;
  }

  /**
   * Records the acknowledgement of {@code record}.
   *
   * @param metadata null if the record was filtered out
   */
  public synchronized void acknowledgeRecord(
      SourceRecord record, @Nullable RecordMetadata metadata) {
    unacknowledgedCount--;
    timeSinceProgress.reset().start();
    TableName table = metadata == null ? null : EnvelopeFactory.findTableName(record);
    if (metadata != null && table != null) {
      recordEndOffset(table, metadata.topic(), metadata.partition(), metadata.offset());
    }
  }

  /** Returns whether every record that was passed to Connect has been acknowledged. */
  public synchronized boolean isFullyAcknowledged() {
    if (unacknowledgedCount > 0 && timeSinceProgress.elapsed().toSeconds() > 30) {
      timeSinceProgress.reset().start();
      LOG.warn(
          "Source {} is paused until Kafka acknowledges {} records. If the brokers are available, a topic may have been recreated with fewer partitions: restart this task.",
          topicPrefix,
          unacknowledgedCount);
    }
    return unacknowledgedCount == 0;
  }

  public synchronized List<Watermark.PartitionEnd> getEndOffsets(TableName table) {
    return endOffsets.getOrDefault(table, Map.of()).entrySet().stream()
        .map(end ->
            new Watermark.PartitionEnd(
                end.getKey().topic(), end.getKey().partition(), end.getValue()))
        .toList();
  }

  public synchronized void retainTables(Set<TableName> tables) {
    endOffsets.keySet().retainAll(tables);
  }

  /**
   * Returns a view of {@code offset} that includes the end offsets as of the time when it is read.
   * Connect reads an offset only to store it, and by then every record up to it has been
   * acknowledged.
   */
  public Map<String, ?> addToOffset(Map<String, ?> offset) {
    Map<String, Object> extendedOffset = new HashMap<>(offset);
    extendedOffset.put(OFFSET_KEY, "");
    return Maps.transformEntries(
        extendedOffset, (key, value) -> OFFSET_KEY.equals(key) ? serializeEndOffsets() : value);
  }

  /**
   * Returns {@code offset} without the end offsets. A consumer that stores the offset atomically
   * with the rows never lags it, and does not need them.
   */
  public static Map<String, ?> removeFromOffset(Map<String, ?> offset) {
    return Maps.toMap(
        Sets.difference(offset.keySet(), Set.of(OFFSET_KEY)),
        key -> requireNonNull(offset.get(key)));
  }

  private synchronized String serializeEndOffsets() {
    return Json.serializeCompressed(
        endOffsets.keySet().stream()
            .map(table -> new StoredEndOffsets(table, getEndOffsets(table)))
            .toList());
  }

  private void recordEndOffset(TableName table, String topic, int partition, long offset) {
    Map<TopicPartition, Long> partitionOffsets =
        endOffsets.computeIfAbsent(table, _ -> new HashMap<>());
    Long previousOffset = partitionOffsets.put(new TopicPartition(topic, partition), offset);
    if (previousOffset != null && previousOffset >= offset) {
      // The topic was recreated, so no sink will reach the end offsets of its other partitions.
      partitionOffsets
          .keySet()
          .removeIf(otherPartition ->
              otherPartition.topic().equals(topic) && otherPartition.partition() != partition);
    }
  }
}
