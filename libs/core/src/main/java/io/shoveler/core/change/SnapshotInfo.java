package io.shoveler.core.change;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.shoveler.core.Position;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Describes the table snapshot that was in progress when a change was produced.
 *
 * @param startPosition the start of the snapshot. Once the snapshot is complete, rows with a lower
 *     position no longer exist in the source.
 * @param endPositions the position of the last snapshot row in each partition that received one. It
 *     is set only on the last row of the snapshot, and is empty if the record format does not
 *     provide it.
 */
public record SnapshotInfo(
    @JsonProperty("start") Position startPosition,
    @JsonProperty("ends") @Nullable Map<Integer, Position> endPositions) {
  public SnapshotInfo {
    // Instances are deserialized from Kafka records, so nullness must be checked at run time.
    requireNonNull(startPosition);
  }
}
