package io.shoveler.sink;

import io.shoveler.engine.apply.DecodedRecord;
import io.shoveler.engine.state.KafkaPartition;
import io.shoveler.engine.state.StoredOffset;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The target as a {@link GroupCommitter} uses it, from one thread at a time. */
interface CommitTarget extends AutoCloseable {
  /** Acquires the {@code partitions} that are not parked, and returns their stored offsets. */
  Map<KafkaPartition, StoredOffset> acquirePartitions(Collection<KafkaPartition> partitions);

  Set<KafkaPartition> getParkedPartitions();

  /** Commits {@code batch}, and returns false if the task was fenced. */
  boolean commitBatch(List<DecodedRecord> batch);

  /**
   * Runs periodic maintenance. Returns false instead if the target has lost any of {@code
   * committedOffsets}, which an idle partition has no commit to detect.
   */
  boolean runMaintenance(Map<KafkaPartition, Long> committedOffsets);

  @Override
  void close();
}
