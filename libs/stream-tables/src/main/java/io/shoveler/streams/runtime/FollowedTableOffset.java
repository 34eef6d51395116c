package io.shoveler.streams.runtime;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.shoveler.core.Json;
import io.shoveler.core.TableName;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.StatementBatch;
import io.shoveler.ducklake.feed.FeedOffset;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;

/**
 * The change feed offset up to which a lake table has been captured. Stored as JSON in {@code
 * shoveler.followed_tables}.
 *
 * @param schemaSnapshotId the id of the lake snapshot whose table schema the stream tables were
 *     last notified of
 */
record FollowedTableOffset(
    @JsonProperty("tableId") long tableId,
    @JsonProperty("uuid") UUID tableUuid,
    @JsonProperty("place") FeedOffset feedOffset,
    @JsonProperty("shapedAt") long schemaSnapshotId) {
  static Map<TableName, FollowedTableOffset> readAll(PostgresConnection database, String target) {
    Map<TableName, FollowedTableOffset> offsets = new HashMap<>();
    addReadQuery(database.newBatch(), target, offsets).execute();
    return offsets;
  }

  static StatementBatch addReadQuery(
      StatementBatch batch, String target, Map<TableName, FollowedTableOffset> offsets) {
    return batch.addQuery(
        "SELECT table_schema, table_name, progress FROM shoveler.followed_tables WHERE target = ?",
        row ->
            offsets.put(
                new TableName(row.getString(1), row.getString(2)),
                Json.deserialize(row.getString(3), FollowedTableOffset.class)),
        target);
  }

  static void deleteOffset(StatementBatch batch, String target, TableName table) {
    batch.add(
        "DELETE FROM shoveler.followed_tables WHERE (target, table_schema, table_name) = (?, ?, ?)",
        target,
        table.schema(),
        table.name());
  }

  void saveOffset(StatementBatch batch, String target, TableName table) {
    batch.add(
        """
        INSERT INTO shoveler.followed_tables (target, table_schema, table_name, progress) VALUES (?, ?, ?, ?)
        ON CONFLICT (target, table_schema, table_name) DO UPDATE SET progress = excluded.progress\
        """,
        target,
        table.schema(),
        table.name(),
        Json.serialize(this));
  }
}
