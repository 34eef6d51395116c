package io.shoveler.cli.run;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.shoveler.core.Json;
import io.shoveler.engine.apply.ApplyWorker;
import io.shoveler.engine.state.KafkaPartition;
import io.shoveler.engine.state.StoredOffset;
import io.shoveler.source.EmbeddedSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The source's offset, stored in {@code shoveler.offsets} as two partitions. Partition 0 has the
 * position. Partition 1 has the source's table state, which is large and rarely changes.
 */
final class PersistedSourceOffset {
  private static final String TABLES_KEY = "tables";

  record SourceOffsetJson(@JsonProperty("offset") Map<String, Object> offset) {}

  private final KafkaPartition positionPartition;
  private final KafkaPartition tablesPartition;
  private final Map<KafkaPartition, StoredOffset> storedOffsets = new HashMap<>();

  PersistedSourceOffset(String topic, Map<KafkaPartition, StoredOffset> offsets) {
    positionPartition = new KafkaPartition(topic, 0);
    tablesPartition = new KafkaPartition(topic, 1);
    for (KafkaPartition partition : List.of(positionPartition, tablesPartition)) {
      storedOffsets.put(partition, offsets.getOrDefault(partition, new StoredOffset(null, null)));
    }
  }

  /**
   * Acquires both partitions. Returns false if another process has changed the offset since it was
   * read.
   */
  boolean acquirePartitions(ApplyWorker applyWorker) {
    return applyWorker.acquirePartitions(storedOffsets.keySet()).equals(storedOffsets);
  }

  /** Returns the source offset, or null before the first commit. */
  @Nullable Map<String, ?> getSourceOffset() {
    String offsetJson = getStoredOffset(positionPartition).readerState();
    if (offsetJson == null) {
      return null;
    }
    Map<String, Object> offset =
        new HashMap<>(Json.deserialize(offsetJson, SourceOffsetJson.class).offset());
    offset.put(TABLES_KEY, requireNonNull(getStoredOffset(tablesPartition).readerState()));
    return offset;
  }

  long getRecordCount() {
    return requireNonNullElse(getStoredOffset(positionPartition).nextOffset(), 0L);
  }

  /** Returns the offsets to commit with the transaction that ends in {@code lastSegment}. */
  Map<KafkaPartition, StoredOffset> buildOffsetsAfter(TransactionSegment lastSegment) {
    Map<String, Object> offset =
        new HashMap<>(EmbeddedSource.toStorableOffset(requireNonNull(lastSegment.sourceOffset())));
    StoredOffset tablesOffset = new StoredOffset(0L, (String) offset.remove(TABLES_KEY));
    StoredOffset positionOffset =
        new StoredOffset(
            lastSegment.totalRecordCount(), Json.serialize(new SourceOffsetJson(offset)));
    return tablesOffset.equals(getStoredOffset(tablesPartition))
        ? Map.of(positionPartition, positionOffset)
        : Map.of(positionPartition, positionOffset, tablesPartition, tablesOffset);
  }

  void recordCommit(TransactionSegment lastSegment) {
    storedOffsets.putAll(buildOffsetsAfter(lastSegment));
  }

  private StoredOffset getStoredOffset(KafkaPartition partition) {
    return requireNonNull(storedOffsets.get(partition));
  }
}
