package io.shoveler.core.change;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.shoveler.core.Position;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * A guarantee from the source that all changes up to a WAL position have been produced, with the
 * last offset in each partition. A target that has applied all partitions of a table through those
 * offsets is complete up to that position.
 *
 * @param timestampMicros the source's clock at {@code position}; see {@link
 *     io.shoveler.core.Temporals}
 */
public record Watermark(
    @JsonProperty("position") Position position,
    @JsonProperty("time") long timestampMicros,
    @JsonProperty("tables") List<TableWatermark> tables) {
  /**
   * The last offsets of one table.
   *
   * @param complete false while rows that are not in the WAL are pending, such as those of a table
   *     snapshot
   */
  public record TableWatermark(
      @JsonProperty("origin") SourceTableId tableId,
      @JsonProperty("settled") boolean complete,
      @JsonProperty("ends") List<PartitionEnd> partitionEnds) {}

  /** The offset of a table's last record in one partition. */
  public record PartitionEnd(
      @JsonProperty("topic") String topic,
      @JsonProperty("partition") int partition,
      @JsonProperty("offset") long offset) {}

  /**
   * Returns this watermark restricted to the topics that match {@code topicFilter}. A table whose
   * records are all in other topics is omitted.
   */
  public Watermark filterByTopics(Predicate<String> topicFilter) {
    List<TableWatermark> visibleTables = new ArrayList<>();
    for (TableWatermark table : tables) {
      List<PartitionEnd> partitionEnds =
          table.partitionEnds().stream().filter(end -> topicFilter.test(end.topic())).toList();
      if (!partitionEnds.isEmpty() || table.partitionEnds().isEmpty()) {
        visibleTables.add(new TableWatermark(table.tableId(), table.complete(), partitionEnds));
      }
    }
    return new Watermark(position, timestampMicros, visibleTables);
  }
}
