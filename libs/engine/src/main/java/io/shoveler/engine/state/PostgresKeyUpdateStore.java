package io.shoveler.engine.state;

import io.shoveler.core.Position;
import io.shoveler.core.RowId;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.StatementBatch;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Stores old rows in {@code shoveler.handovers} and waiting changes in {@code
 * shoveler.waiting_changes}. Each method takes at most one round trip.
 */
public record PostgresKeyUpdateStore(PostgresConnection database, int tableId)
    implements KeyUpdateStore {
  @Override
  public StoredKeyUpdates findKeyUpdates(List<Position> keyUpdateIds, List<RowId> rowIds) {
    StatementBatch statementBatch = database.newBatch();
    Map<Position, Optional<String>> oldRows = new HashMap<>();
    if (!keyUpdateIds.isEmpty()) {
      statementBatch.addQuery(
          "SELECT handover, old_row FROM shoveler.handovers WHERE table_id = ? AND handover = ANY (?::bytea[])",
          row ->
              oldRows.put(
                  Position.fromBytes(row.getBytes(1)), Optional.ofNullable(row.getString(2))),
          tableId,
          toByteArrays(keyUpdateIds));
    }
    List<RowId> blockedRowIds = new ArrayList<>();
    if (!rowIds.isEmpty()) {
      statementBatch.addQuery(
          """
          SELECT n FROM unnest(?::bytea[]) WITH ORDINALITY k(probe, n),
            LATERAL (SELECT FROM shoveler.waiting_changes WHERE table_id = ? AND probe = k.probe LIMIT 1) w\
          """,
          row -> blockedRowIds.add(rowIds.get(row.getInt(1) - 1)),
          PostgresTombstoneStore.toLookupKeys(rowIds),
          tableId);
    }
    statementBatch.execute();
    return new StoredKeyUpdates(oldRows, blockedRowIds);
  }

  @Override
  public void saveKeyUpdates(
      Collection<Position> consumedKeyUpdateIds,
      Map<Position, Optional<String>> oldRows,
      List<WaitingChange> waitingChanges) {
    StatementBatch statementBatch = database.newBatch();
    if (!consumedKeyUpdateIds.isEmpty()) {
      statementBatch.add(
          "DELETE FROM shoveler.handovers WHERE table_id = ? AND handover = ANY (?::bytea[])",
          tableId,
          toByteArrays(consumedKeyUpdateIds));
    }
    if (!oldRows.isEmpty()) {
      statementBatch.add(
          "INSERT INTO shoveler.handovers SELECT ?, * FROM unnest(?::bytea[], ?::text[]) ON CONFLICT DO NOTHING",
          tableId,
          toByteArrays(oldRows.keySet()),
          oldRows.values().stream().map(json -> json.orElse(null)).toArray(String[]::new));
    }
    if (!waitingChanges.isEmpty()) {
      statementBatch.add(
          "INSERT INTO shoveler.waiting_changes SELECT ?, * FROM unnest(?::bytea[], ?::bytea[], ?::bytea[], ?::text[]) ON CONFLICT DO NOTHING",
          tableId,
          PostgresTombstoneStore.toLookupKeys(
              waitingChanges.stream().map(WaitingChange::rowId).toList()),
          toByteArrays(waitingChanges.stream().map(WaitingChange::position).toList()),
          waitingChanges.stream()
              .map(change -> change.keyUpdateId() == null ? null : change.keyUpdateId().toBytes())
              .toArray(byte[][]::new),
          waitingChanges.stream().map(WaitingChange::json).toArray(String[]::new));
    }
    statementBatch.execute();
  }

  @Override
  public List<String> takeChangesWaitingFor(Collection<Position> keyUpdateIds) {
    return takeWaitingChanges(
        "probe = ANY (ARRAY(SELECT probe FROM shoveler.waiting_changes WHERE table_id = ? AND awaits = ANY (?::bytea[])))",
        tableId,
        tableId,
        toByteArrays(keyUpdateIds));
  }

  @Override
  public List<String> takeAllWaitingChanges() {
    return takeWaitingChanges("true", tableId);
  }

  @Override
  public boolean hasWaitingChanges() {
    return database.hasRows(
        "SELECT FROM shoveler.waiting_changes WHERE table_id = ? LIMIT 1", tableId);
  }

  private List<String> takeWaitingChanges(String condition, Object... parameters) {
    return database.queryRows(
        "WITH deleted AS (DELETE FROM shoveler.waiting_changes WHERE table_id = ? AND "
            + condition
            + " RETURNING *) SELECT change FROM deleted ORDER BY position",
        row -> row.getString(1),
        parameters);
  }

  private static byte[][] toByteArrays(Collection<Position> positions) {
    return positions.stream().map(Position::toBytes).toArray(byte[][]::new);
  }
}
