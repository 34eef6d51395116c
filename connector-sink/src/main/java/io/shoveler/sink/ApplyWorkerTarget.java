package io.shoveler.sink;

import io.shoveler.engine.apply.ApplyWorker;
import io.shoveler.engine.apply.DecodedRecord;
import io.shoveler.engine.apply.RecordFailurePolicy;
import io.shoveler.engine.state.FencedException;
import io.shoveler.engine.state.KafkaPartition;
import io.shoveler.engine.state.StoredOffset;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Commits through {@code applyWorker}, and invalidates its cached tables after fencing. */
record ApplyWorkerTarget(ApplyWorker applyWorker, RecordFailurePolicy failurePolicy)
    implements CommitTarget {
  @Override
  public Map<KafkaPartition, StoredOffset> acquirePartitions(
      Collection<KafkaPartition> partitions) {
    return applyWorker.acquirePartitions(partitions);
  }

  @Override
  public Set<KafkaPartition> getParkedPartitions() {
    return applyWorker.getParkedPartitions();
  }

  @Override
  public boolean commitBatch(List<DecodedRecord> batch) {
    try {
      applyWorker.applyRecords(batch, failurePolicy);
      return true;
    } catch (FencedException _) {
      applyWorker.invalidateTableCache();
      return false;
    }
  }

  @Override
  public boolean runMaintenance(Map<KafkaPartition, Long> committedOffsets) {
    if (applyWorker.hasLostCommits(committedOffsets)) {
      applyWorker.invalidateTableCache();
      return false;
    }
    applyWorker.runMaintenance();
    return true;
  }

  @Override
  public void close() {
    applyWorker.close();
  }
}
