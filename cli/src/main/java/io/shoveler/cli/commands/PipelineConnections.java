package io.shoveler.cli.commands;

import com.google.common.collect.Lists;
import io.shoveler.cli.pipeline.ConnectorPair;
import io.shoveler.cli.pipeline.RecordRelay;
import io.shoveler.core.NameSuggester;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.TableName;
import io.shoveler.core.change.SourceTable;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.catalog.DuckLakeCatalog;
import io.shoveler.ducklake.catalog.LakeTable;
import io.shoveler.engine.apply.TablePlan;
import io.shoveler.engine.state.PartitionFailure;
import io.shoveler.engine.state.PartitionFailureStore;
import io.shoveler.engine.target.Target;
import io.shoveler.sink.SinkComponentFactory;
import io.shoveler.sink.config.LakeSinkConfig;
import io.shoveler.source.SourceInspector;
import io.shoveler.streams.StreamTableManager;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Connections to the source and the target of a pipeline, whether Connect or {@code shoveler run}
 * runs it.
 */
final class PipelineConnections implements AutoCloseable {
  /**
   * A source table that the sink reads.
   *
   * @param schema the table's schema as the sink receives it, after transforms
   */
  record SubscribedTable(
      SourceInspector.InspectedTable sourceTable, String topic, SourceTable schema) {
    TableName getName() {
      return sourceTable.name();
    }
  }

  final SinkComponentFactory sink;
  final SourceInspector source;
  final PostgresConnection targetDatabase;
  final Target target;
  final RecordRelay relay;

  /** Matches the topics whose offsets the sink stores. */
  final Predicate<String> topicFilter;

  private final ConnectorPair pair;

  PipelineConnections(ConnectorPair pair) {
    this.pair = pair;
    sink = pair.createSinkComponents();
    topicFilter = sink.getTopicFilter().or(pair.getRunTopic()::equals);
    relay = new RecordRelay(pair);
    source = DatabaseChecks.connectTo("source", () -> new SourceInspector(pair.source()));
    targetDatabase = DatabaseChecks.connectTo("target", sink::openConnection);
    target = sink.createTarget();
  }

  /** Returns the sink's view of {@code table}, or empty if the sink does not read it. */
  Optional<SubscribedTable> findSubscribedTable(SourceInspector.InspectedTable table) {
    return Optional.ofNullable(relay.transformAndDecode(table.schemaRecord(), 0))
        .map(decodedRecord ->
            new SubscribedTable(
                table,
                decodedRecord.partition().topic(),
                decodedRecord.changes().getFirst().table()));
  }

  /** Returns all source tables that the sink reads. */
  List<SubscribedTable> listTables() {
    return source.listTables().stream()
        .flatMap(table -> findSubscribedTable(table).stream())
        .toList();
  }

  /**
   * Returns the tables with the given names.
   *
   * @param names source table names, optionally schema-qualified; empty selects all tables that the
   *     sink reads
   */
  List<SubscribedTable> selectTables(List<String> names) {
    List<SubscribedTable> allTables = listTables();
    if (allTables.isEmpty()) {
      throw new ShovelerException(
          "The sink reads no table of this source. `shoveler check` shows their topics.");
    }
    return names.isEmpty()
        ? allTables
        : names.stream().map(name -> findTableByName(name, allTables)).distinct().toList();
  }

  TablePlan planTable(SubscribedTable table) {
    return TablePlan.of(
        sink.getEngineSettings(), target, targetDatabase, table.topic(), table.schema());
  }

  /**
   * Returns whether the target has {@code table}. A lake's catalog is read directly, because a call
   * to its {@link Target} would create the lake.
   */
  boolean targetTableExists(TableName table) {
    String lakeSchema = sink.getLakeSchema();
    if (lakeSchema == null) {
      return target.tableExists(targetDatabase, table);
    }
    return targetDatabase.hasRows(
            "SELECT WHERE to_regclass(?) IS NOT NULL",
            new TableName(lakeSchema, "ducklake_metadata").toSql())
        && LakeTable.findByName(
                DuckLakeCatalog.openForReading(
                    targetDatabase, LakeSinkConfig.of(pair.sink()).getLakeSettings()),
                targetDatabase,
                table)
            .isPresent();
  }

  PartitionFailureStore getFailureStore() {
    return new PartitionFailureStore(targetDatabase, sink.getConnectorName());
  }

  List<PartitionFailure> listFailures(SubscribedTable table) {
    return getFailureStore().listFailures().stream()
        .filter(failure -> failure.partition().topic().equals(table.topic()))
        .toList();
  }

  /** Refreshes invalidated stream tables and waits for completion. */
  void refreshStreamTables(Collection<TableName> streamTableNames) {
    StreamTableManager streamTables =
        new StreamTableManager(targetDatabase, sink.createStreamInputs());
    for (TableName name : streamTableNames) {
      streamTables.refreshStream(name, false);
      System.out.println("Stream table " + name + " was recomputed.");
    }
  }

  @Override
  public void close() {
    try (source;
        targetDatabase;
        target) {
      relay.close();
    }
  }

  private static SubscribedTable findTableByName(String name, List<SubscribedTable> allTables) {
    List<SubscribedTable> matches =
        allTables.stream()
            .filter(table ->
                name.equals(table.getName().toString()) || name.equals(table.getName().name()))
            .toList();
    if (matches.size() == 1) {
      return matches.getFirst();
    }
    if (!matches.isEmpty()) {
      throw new ShovelerException(
          name
              + " is ambiguous: it matches "
              + Lists.transform(matches, SubscribedTable::getName)
              + ". Qualify it with a schema.");
    }
    throw new ShovelerException(
        "The sink reads no source table %s.%s"
            .formatted(
                name,
                NameSuggester.formatSuggestion(
                    name,
                    allTables.stream()
                        .flatMap(
                            table -> Stream.of(table.getName().toString(), table.getName().name()))
                        .toList())));
  }
}
