package io.shoveler.engine.status;

import io.shoveler.core.change.SourceTableId;
import io.shoveler.engine.apply.EngineSettings;
import java.util.function.Predicate;

/**
 * Distinguishes one connector's tables from those of other connectors in the same target.
 *
 * @param topicFilter matches the topics that the connector reads
 */
public record ConnectorScope(EngineSettings sinkSettings, Predicate<String> topicFilter) {
  /**
   * Returns whether the connector writes {@code topic} to {@code requestedName}. Another sink may
   * write the same topic to a different table.
   */
  public boolean writesTable(String topic, SourceTableId sourceTableId, String requestedName) {
    return topicFilter.test(topic)
        && sinkSettings.tableNames().apply(sourceTableId, topic).toSql().equals(requestedName);
  }
}
