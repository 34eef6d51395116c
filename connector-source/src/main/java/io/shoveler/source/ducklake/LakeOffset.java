package io.shoveler.source.ducklake;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.shoveler.core.Json;
import io.shoveler.core.Position;
import io.shoveler.core.ShovelerException;
import io.shoveler.ducklake.feed.FeedOffset;
import io.shoveler.ducklake.feed.SnapshotRowScan;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The source offset of the DuckLake connector: how far each table has been delivered. After a
 * restart, all changes of a table's next lake snapshot are delivered.
 *
 * @param epoch the time in milliseconds at which the connector started reading this lake's history
 * @param tables the table offsets, by quoted table name
 */
public record LakeOffset(
    @JsonProperty("epoch") long epoch,
    @JsonProperty("tables") Map<String, LakeTableOffset> tables) {
  private static final long FORMAT_VERSION = 1;

  /**
   * The offset of one table.
   *
   * @param keyColumnIds the ids of the key columns; empty if the key is the lake's row id
   * @param snapshotProgress the progress of the table snapshot, or null once all rows at {@code
   *     feedOffset} have been delivered
   */
  record LakeTableOffset(
      @JsonProperty("uuid") UUID uuid,
      @JsonProperty("key") List<Long> keyColumnIds,
      @JsonProperty("place") FeedOffset feedOffset,
      @JsonProperty("copy") @Nullable LakeTableSnapshotProgress snapshotProgress) {
    LakeTableOffset withPosition(
        FeedOffset newFeedOffset, @Nullable LakeTableSnapshotProgress progress) {
      return new LakeTableOffset(uuid, keyColumnIds, newFeedOffset, progress);
    }
  }

  /**
   * The progress of a table snapshot.
   *
   * @param lastPosition the position of the last row before {@code cursor}
   * @param endPositions the position of the last row in each Kafka partition
   */
  record LakeTableSnapshotProgress(
      @JsonProperty("start") Position startPosition,
      @JsonProperty("reached") Position lastPosition,
      @JsonProperty("cursor") SnapshotRowScan.RowScanCursor cursor,
      @JsonProperty("ends") Map<Integer, Position> endPositions) {}

  /** Returns an offset with no tables and an epoch greater than {@code previousEpoch}. */
  static LakeOffset createWithEpochAfter(long previousEpoch, InstantSource clock) {
    return new LakeOffset(Math.max(previousEpoch + 1, clock.millis()), Map.of());
  }

  /** Parses {@code map}, or returns null if it is not an offset of this connector. */
  public static @Nullable LakeOffset from(@Nullable Map<String, ?> map) {
    if (map == null
        || !(map.get("format") instanceof Number format)
        || !(map.get("lake") instanceof String json)) {
      return null;
    }
    if (format.longValue() != FORMAT_VERSION) {
      throw new ShovelerException(
          "The connector's offset has format %s, but this release supports format %s. Install the release that wrote it, or a later one."
              .formatted(format, FORMAT_VERSION));
    }
    return Json.deserialize(json, LakeOffset.class);
  }

  Map<String, ?> toMap() {
    return Map.of("format", FORMAT_VERSION, "lake", Json.serialize(this));
  }

  /** Returns the id of the oldest lake snapshot that is still needed. */
  long findOldestSnapshotId() {
    return tables.values().stream()
        .mapToLong(table -> table.feedOffset.snapshotId())
        .min()
        .orElse(Long.MAX_VALUE);
  }
}
