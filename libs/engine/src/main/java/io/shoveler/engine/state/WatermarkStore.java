package io.shoveler.engine.state;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.Lists;
import io.shoveler.core.ColumnType;
import io.shoveler.core.ColumnValues;
import io.shoveler.core.Json;
import io.shoveler.core.change.Watermark;
import io.shoveler.core.db.StatementBatch;
import java.util.List;

/**
 * Stores one connector's watermarks, from which {@code shoveler.tables} derives {@code
 * complete_through}.
 */
public record WatermarkStore(String connector, String targetId) {
  private record WatermarkRow(
      @JsonProperty("origin") String origin,
      @JsonProperty("topics") List<String> topics,
      @JsonProperty("partitions") List<Integer> partitions,
      @JsonProperty("offsets") List<Long> offsets) {}

  /**
   * Stores {@code watermark}. Of each table's earlier watermarks, it keeps the newest reached one
   * and the oldest unreached one, so that a lagging sink still shows progress.
   */
  public void recordWatermark(StatementBatch statementBatch, Watermark watermark) {
    statementBatch.add(
        """
        DELETE FROM shoveler.watermarks WHERE connector = ? AND (origin, source_time) NOT IN (
          SELECT origin, CASE WHEN reached THEN max(source_time) ELSE min(source_time) END
          FROM shoveler.watermark_states WHERE connector = ? GROUP BY origin, reached)\
        """,
        connector,
        connector);
    statementBatch.add(
        """
        INSERT INTO shoveler.watermarks
        SELECT origin, ?, ?::timestamptz, ?, topics, partitions, offsets
        FROM json_to_recordset(?::json) w(origin text, topics text[], partitions int[], offsets int8[])
        ON CONFLICT DO NOTHING\
        """,
        connector,
        ColumnValues.formatValue(ColumnType.TIMESTAMPTZ, watermark.timestampMicros()),
        targetId,
        Json.serialize(
            watermark.tables().stream()
                .filter(Watermark.TableWatermark::complete)
                .map(table ->
                    new WatermarkRow(
                        Json.serialize(table.tableId()),
                        Lists.transform(table.partitionEnds(), Watermark.PartitionEnd::topic),
                        Lists.transform(table.partitionEnds(), Watermark.PartitionEnd::partition),
                        Lists.transform(table.partitionEnds(), Watermark.PartitionEnd::offset)))
                .toList()));
  }
}
