package io.shoveler.source.postgres.offsets;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.shoveler.core.Position;
import io.shoveler.core.change.SnapshotInfo;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The progress of a table snapshot. Stored as JSON in the offset.
 *
 * @param startPosition null until the stream has reached the first chunk's marker
 * @param lastKey the last key that was read
 * @param scanComplete whether the chunks have reached the end of the table
 * @param rereadKeys the keys to read again: the new keys of primary-key updates that omitted TOAST
 *     values that the sink needs
 * @param endPositions see {@link SnapshotInfo#endPositions}
 */
public record TableSnapshotProgress(
    @JsonProperty("start") @Nullable Position startPosition,
    @JsonProperty("after") List<String> lastKey,
    @JsonProperty("scanned") boolean scanComplete,
    @JsonProperty("revisit") List<List<String>> rereadKeys,
    @JsonProperty("ends") Map<Integer, Position> endPositions) {
  public static final TableSnapshotProgress REQUESTED =
      new TableSnapshotProgress(null, List.of(), false, List.of(), Map.of());

  public TableSnapshotProgress withRereadKey(List<String> key) {
    return new TableSnapshotProgress(
        startPosition,
        lastKey,
        scanComplete,
        Stream.concat(rereadKeys.stream(), Stream.of(key)).toList(),
        endPositions);
  }

  /** Returns the snapshot information that the table's change events carry. */
  public SnapshotInfo toSnapshotInfo() {
    return new SnapshotInfo(requireNonNullElse(startPosition, Position.ZERO), null);
  }
}
