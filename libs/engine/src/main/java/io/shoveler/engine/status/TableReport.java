package io.shoveler.engine.status;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.Maps;
import io.shoveler.core.Json;
import io.shoveler.core.TableName;
import io.shoveler.core.change.SourceTableId;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.LakeTableStatus;
import io.shoveler.engine.state.TableActivity;
import io.shoveler.engine.state.TableProgress;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The status of one mirrored table. Timestamps are ISO 8601, and ages use the target's clock.
 *
 * @param behindMs the age of {@code completeThrough}
 * @param lagMs how long the latest change took from the source's commit to the target
 * @param storage null unless the target is a lake
 */
public record TableReport(
    @JsonProperty("table") String table,
    @JsonProperty("source") SourceTableId source,
    @JsonProperty("state") String state,
    @JsonProperty("reason") @Nullable String reason,
    @JsonProperty("completeThrough") @Nullable String completeThrough,
    @JsonProperty("behindMs") @Nullable Long behindMs,
    @JsonProperty("lastChangedAt") @Nullable String lastChangedAt,
    @JsonProperty("lagMs") double lagMs,
    @JsonProperty("changes") long changes,
    @JsonProperty("staleChanges") long staleChanges,
    @JsonProperty("deadLetters") long deadLetters,
    @JsonProperty("waitingChanges") long waitingChanges,
    @JsonProperty("commits") long commits,
    @JsonProperty("commitMs") double commitMs,
    @JsonProperty("copiedRows") long copiedRows,
    @JsonProperty("storage") @Nullable LakeStorageReport storage) {
  /**
   * The storage metrics of a lake table.
   *
   * @param oldestInlinedMs how long the oldest inlined row or delete has waited for a flush
   * @param newFiles the number of files that compaction has not examined yet
   */
  public record LakeStorageReport(
      @JsonProperty("inlinedRows") long inlinedRows,
      @JsonProperty("inlinedDeletes") long inlinedDeletes,
      @JsonProperty("files") long files,
      @JsonProperty("fileBytes") long fileBytes,
      @JsonProperty("oldestInlinedMs") long oldestInlinedMs,
      @JsonProperty("newFiles") long newFiles) {}

  private static final String TABLE_STATUS_SQL =
      """
      SELECT t.table_schema, t.table_name, s.origin, p.progress, t.state, t.reason,
             to_json(complete_through) #>> '{}', (extract(epoch FROM now() - complete_through) * 1000)::int8,
             to_json(last_changed_at) #>> '{}', waiting_changes, d.records,
             ARRAY(SELECT topic FROM shoveler.stops WHERE (target, wanted_name) = (s.target, s.wanted_name)), s.wanted_name
      FROM shoveler.tables t
      JOIN shoveler.table_states s USING (target, table_schema, table_name)
      JOIN shoveler.table_progress p ON p.table_id = s.id
      LEFT JOIN shoveler.dead_letters d ON (d.target, d.wanted_name) = (s.target, s.wanted_name)
      WHERE t.target = ? ORDER BY 1, 2\
      """;

  /**
   * Returns a report for each table that the connector of {@code scope} writes.
   *
   * @param lakeStatuses the storage status of the lake's tables; empty if the target is not a lake
   */
  public static List<TableReport> readReports(
      PostgresConnection database,
      String targetId,
      ConnectorScope scope,
      List<LakeTableStatus> lakeStatuses) {
    Map<TableName, LakeTableStatus> lakeStatusByName =
        Maps.uniqueIndex(lakeStatuses, LakeTableStatus::name);
    List<TableReport> reports = new ArrayList<>();
    database
        .newBatch()
        .addQuery(
            TABLE_STATUS_SQL,
            row -> {
              TableProgress progress = Json.deserialize(row.getString(4), TableProgress.class);
              SourceTableId sourceTableId = Json.deserialize(row.getString(3), SourceTableId.class);
              String requestedName = row.getString(13);
              if (Stream.concat(
                      progress.getTopics(), Stream.of((String[]) row.getArray(12).getArray()))
                  .anyMatch(topic -> scope.writesTable(topic, sourceTableId, requestedName))) {
                TableName name = new TableName(row.getString(1), row.getString(2));
                reports.add(of(name, row, progress.getActivity(), lakeStatusByName.get(name)));
              }
            },
            targetId)
        .execute();
    return reports;
  }

  private static TableReport of(
      TableName name, ResultSet row, TableActivity activity, @Nullable LakeTableStatus lakeStatus)
      throws SQLException {
    return new TableReport(
        name.toString(),
        Json.deserialize(row.getString(3), SourceTableId.class),
        row.getString(5),
        row.getString(6),
        row.getString(7),
        row.getObject(8, Long.class),
        row.getString(9),
        activity.getLagMicros() / 1000.0,
        activity.getChangeCount(),
        activity.getStaleChangeCount(),
        row.getLong(11),
        row.getLong(10),
        activity.getCommitCount(),
        activity.getCommitMicros() / 1000.0,
        activity.getSnapshotRowCount(),
        lakeStatus == null
            ? null
            : new LakeStorageReport(
                lakeStatus.inlinedRowCount(),
                lakeStatus.inlinedDeleteCount(),
                lakeStatus.fileCount(),
                lakeStatus.fileBytes(),
                lakeStatus.oldestInlinedMillis(),
                lakeStatus.newFileCount()));
  }
}
