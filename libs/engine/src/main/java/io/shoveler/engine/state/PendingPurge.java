package io.shoveler.engine.state;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.shoveler.core.Position;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A table snapshot whose last row has arrived. The rows absent from it are purged once every
 * partition has delivered its snapshot rows. Stored as JSON.
 *
 * @param endPositions the position that each partition must reach, keyed by {@link
 *     KafkaPartition#toString}
 * @param deadlineMicros when to stop waiting, if the producer did not report where the snapshot
 *     ends. It is wall-clock time, because it is stored across restarts.
 */
public record PendingPurge(
    @JsonProperty("start") Position snapshotStart,
    @JsonProperty("changedAt") long changedAtMicros,
    @JsonProperty("ends") Map<String, Position> endPositions,
    @JsonProperty("deadline") @Nullable Long deadlineMicros) {

  boolean isDue(Function<String, Position> getPartitionPosition, long nowMicros) {
    return endPositions.entrySet().stream()
            .noneMatch(end -> end.getValue().isAfter(getPartitionPosition.apply(end.getKey())))
        || (deadlineMicros != null && nowMicros > deadlineMicros);
  }
}
