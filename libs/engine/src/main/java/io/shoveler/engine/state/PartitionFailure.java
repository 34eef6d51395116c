package io.shoveler.engine.state;

import com.fasterxml.jackson.annotation.JsonProperty;

/**
 * A partition that cannot advance past a record.
 *
 * @param table the name that {@code table.name.format} gives the table
 * @param needsResnapshot true if records are lost or out of order, which a re-snapshot repairs;
 *     false if a record is invalid
 * @param parked whether the task continues with its other partitions
 */
public record PartitionFailure(
    @JsonProperty("partition") KafkaPartition partition,
    @JsonProperty("table") String table,
    @JsonProperty("offset") long offset,
    @JsonProperty("gap") boolean needsResnapshot,
    @JsonProperty("parked") boolean parked,
    @JsonProperty("reason") String reason) {
  /** The {@code offset} of a failure that is caused by a recreated topic. */
  public static final long RECREATED_TOPIC_OFFSET = -1;
}
