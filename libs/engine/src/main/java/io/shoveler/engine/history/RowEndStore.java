package io.shoveler.engine.history;

import io.shoveler.core.Position;
import io.shoveler.core.RowId;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.engine.state.PostgresTombstoneStore;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Stores when the rows of one table were deleted. The end of an out-of-order version's validity is
 * derived from it.
 */
record RowEndStore(PostgresConnection database, int tableId) {
  /**
   * The markers are stored instead of a row's lookup key, for events that end many rows. No row id
   * starts with 0x00.
   */
  static final RowId TRUNCATE_MARKER = new RowId(new byte[] {0, 0});

  static final RowId PURGE_MARKER = new RowId(new byte[] {0, 1});

  /**
   * Ends no row. It marks a transaction whose versions may only repeat their rows, as those of a
   * table snapshot do.
   */
  static final RowId SNAPSHOT_READ_MARKER = new RowId(new byte[] {0, 2});

  /**
   * Inserts {@code endEvents}, and returns the id prefixes for which at least one was not stored
   * yet.
   */
  Set<RowId> insertEnds(List<HistoryEvent> endEvents) {
    if (endEvents.isEmpty()) {
      return Set.of();
    }
    return Set.copyOf(
        database.queryRows(
            """
            INSERT INTO shoveler.history_ends SELECT ?, * FROM unnest(?::bytea[], ?::bytea[], ?::int8[])
            ON CONFLICT DO NOTHING RETURNING probe\
            """,
            row -> new RowId(row.getBytes(1)),
            tableId,
            PostgresTombstoneStore.toLookupKeys(endEvents.stream().map(HistoryEvent::id).toList()),
            endEvents.stream()
                .map(endEvent -> endEvent.position().toBytes())
                .toArray(byte[][]::new),
            endEvents.stream().mapToLong(HistoryEvent::timestampMicros).toArray()));
  }

  /**
   * Returns the timestamp of each end event of {@code idPrefixes} and of the table-wide markers, by
   * position.
   */
  Map<RowId, TreeMap<Position, Long>> findEnds(Collection<RowId> idPrefixes) {
    Map<RowId, TreeMap<Position, Long>> endsByPrefix = new HashMap<>();
    database
        .newBatch()
        .addQuery(
            "SELECT probe, position, ended_at FROM shoveler.history_ends WHERE table_id = ? AND probe = ANY (?::bytea[])",
            row ->
                endsByPrefix
                    .computeIfAbsent(new RowId(row.getBytes(1)), _ -> new TreeMap<>())
                    .put(Position.fromBytes(row.getBytes(2)), row.getLong(3)),
            tableId,
            Stream.concat(
                    idPrefixes.stream(),
                    Stream.of(TRUNCATE_MARKER, PURGE_MARKER, SNAPSHOT_READ_MARKER))
                .map(RowId::getBytes)
                .toArray(byte[][]::new))
        .execute();
    return endsByPrefix;
  }

  void deleteEndsBefore(long timestampMicros) {
    database.execute(
        "DELETE FROM shoveler.history_ends WHERE table_id = ? AND ended_at < ?",
        tableId,
        timestampMicros);
  }
}
