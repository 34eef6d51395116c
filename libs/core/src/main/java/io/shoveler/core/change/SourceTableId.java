package io.shoveler.core.change;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.stream.Stream;

/**
 * Identifies a source table among all sources of a target. Components that the records do not
 * provide are empty.
 *
 * @param server the topic prefix of the source connector
 */
public record SourceTableId(
    @JsonProperty("server") String server,
    @JsonProperty("database") String database,
    @JsonProperty("schema") String schema,
    @JsonProperty("table") String table) {
  @Override
  public String toString() {
    return Stream.of(server, database, schema, table)
        .filter(part -> !part.isEmpty())
        .collect(joining("."));
  }
}
