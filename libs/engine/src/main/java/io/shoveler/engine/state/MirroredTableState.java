package io.shoveler.engine.state;

import io.shoveler.core.TableName;
import io.shoveler.core.change.SourceTableId;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A mirrored table's registration, as last read from {@code shoveler.table_states}.
 *
 * @param version is incremented with each new definition
 * @param definition null while the table has received only truncates
 */
public record MirroredTableState(
    int id,
    TableName name,
    SourceTableId sourceTableId,
    long version,
    @Nullable TableDefinition definition) {

  /** Returns the names of the mirror and of its history table, if it has one. */
  public Stream<TableName> getTargetTables() {
    return definition == null || definition.historySchema() == null
        ? Stream.of(name)
        : Stream.of(name, definition.historySchema().name());
  }
}
