package io.shoveler.engine.state;

import io.shoveler.core.Position;
import io.shoveler.core.RowId;
import io.shoveler.core.RowIdEncoder;
import io.shoveler.core.db.PostgresConnection;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Stores tombstones in {@code shoveler.tombstones}. */
public record PostgresTombstoneStore(PostgresConnection database, int tableId)
    implements TombstoneStore {
  /**
   * Newer tombstones are not pruned, so that a delayed change is still compared with its own row's
   * tombstone.
   */
  private static final Duration MIN_RETENTION = Duration.ofHours(1);

  @Override
  public Map<RowId, Position> findTombstones(List<RowId> ids) {
    Map<RowId, Position> positionsById = new HashMap<>();
    if (!ids.isEmpty()) {
      database
          .newBatch()
          .addQuery(
              """
              SELECT k.n, t.position FROM unnest(?::bytea[]) WITH ORDINALITY k(probe, n),
                LATERAL (SELECT position FROM shoveler.tombstones
                         WHERE table_id = ? AND probe = k.probe LIMIT 1) t\
              """,
              row ->
                  positionsById.put(
                      ids.get(row.getInt(1) - 1), Position.fromBytes(row.getBytes(2))),
              toLookupKeys(ids),
              tableId)
          .execute();
    }
    return positionsById;
  }

  @Override
  public void writeTombstones(Map<RowId, Position> deletePositions) {
    if (!deletePositions.isEmpty()) {
      database.execute(
          """
          INSERT INTO shoveler.tombstones (table_id, probe, position)
          SELECT ?, * FROM unnest(?::bytea[], ?::bytea[])
          ON CONFLICT (table_id, probe) DO UPDATE SET position = excluded.position, written_at = now()\
          """,
          tableId,
          toLookupKeys(deletePositions.keySet()),
          deletePositions.values().stream().map(Position::toBytes).toArray(byte[][]::new));
    }
  }

  /**
   * Deletes old tombstones that every partition has passed, and records the highest pruned position
   * in {@code progress}.
   */
  public void pruneTombstones(TableProgress progress) {

    database
        .queryFirst(
            """
            WITH deleted AS (
              DELETE FROM shoveler.tombstones
              WHERE table_id = ? AND position <= ? AND written_at < now() - ? * interval '1 second'
              RETURNING position)
            SELECT position FROM deleted ORDER BY position DESC LIMIT 1\
            """,
            row -> Position.fromBytes(row.getBytes(1)),
            tableId,
            progress.getPrunablePosition().toBytes(),
            MIN_RETENTION.toSeconds())
        .ifPresent(progress::recordTombstonesPruned);
    // These rows remain from primary-key updates whose insert needed no value from the old row.
    if (!progress.hasWaitingChanges()) {
      database.execute(
          "DELETE FROM shoveler.handovers WHERE table_id = ? AND handover <= ?",
          tableId,
          progress.getPrunedTombstonePosition().toBytes());
    }
  }

  public static byte[][] toLookupKeys(Collection<RowId> ids) {
    return ids.stream().map(RowIdEncoder::toIndexKey).toArray(byte[][]::new);
  }
}
