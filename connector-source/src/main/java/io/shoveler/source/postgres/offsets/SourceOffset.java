package io.shoveler.source.postgres.offsets;

import static java.util.Objects.requireNonNull;

import io.shoveler.core.ShovelerException;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The source offset of the Postgres connector, which is always at a transaction boundary. After a
 * restart, the next transaction is delivered completely, with the same positions.
 *
 * @param clusterId the system identifier and timeline
 * @param endLsn the end LSN of the last delivered transaction
 * @param commitLsn identifies that transaction, together with {@code commitTimeMicros}; 0 if there
 *     is none
 * @param serializedTables the captured tables, from {@link CapturedTableRegistry#serializeTables}
 * @param serializedSnapshots the pending table snapshots, from {@link
 *     CapturedTableRegistry#serializeSnapshots}
 */
public record SourceOffset(
    long epoch,
    String clusterId,
    long endLsn,
    long commitLsn,
    long commitTimeMicros,
    String serializedTables,
    String serializedSnapshots) {
  private static final long FORMAT_VERSION = 1;

  /**
   * Parses {@code map}. Returns null if there is no offset, or if it is Debezium's, which does not
   * record what the topics are missing.
   */
  public static @Nullable SourceOffset from(@Nullable Map<String, ?> map) {
    if (map == null || !(map.get("format") instanceof Number format)) {
      return null;
    }
    if (format.longValue() != FORMAT_VERSION) {
      throw new ShovelerException(
          "The connector's offset has format "
              + format
              + ", but this release supports format "
              + FORMAT_VERSION
              + ". Install the release that wrote it, or a later one.");
    }
    Function<String, Object> getField = key -> requireNonNull(map.get(key), key);
    Function<String, Long> getLong = key -> ((Number) getField.apply(key)).longValue();
    return new SourceOffset(
        getLong.apply("epoch"),
        (String) getField.apply("cluster"),
        getLong.apply("lsn"),
        getLong.apply("commit_lsn"),
        getLong.apply("commit_time"),
        (String) getField.apply("tables"),
        (String) getField.apply("copies"));
  }

  public Map<String, ?> toMap() {
    return Map.of(
        "format",
        FORMAT_VERSION,
        "epoch",
        epoch,
        "cluster",
        clusterId,
        "lsn",
        endLsn,
        "commit_lsn",
        commitLsn,
        "commit_time",
        commitTimeMicros,
        "tables",
        serializedTables,
        "copies",
        serializedSnapshots);
  }

  /** Returns this offset with the given state of the {@link CapturedTableRegistry}. */
  public SourceOffset withTables(String newTables, String newSnapshots) {
    return new SourceOffset(
        epoch, clusterId, endLsn, commitLsn, commitTimeMicros, newTables, newSnapshots);
  }

  /**
   * Returns this offset with an empty cluster id, so that it matches no cluster and a new epoch
   * starts.
   */
  public SourceOffset withoutClusterId() {
    return new SourceOffset(
        epoch, "", endLsn, commitLsn, commitTimeMicros, serializedTables, serializedSnapshots);
  }
}
