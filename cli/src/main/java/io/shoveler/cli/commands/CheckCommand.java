package io.shoveler.cli.commands;

import static java.util.Objects.requireNonNull;

import io.shoveler.core.ShovelerException;
import io.shoveler.core.TableName;
import io.shoveler.ducklake.types.LakeColumn;
import io.shoveler.engine.apply.TablePlan;
import io.shoveler.engine.schema.MirrorColumn;
import io.shoveler.engine.schema.MirrorSchema;
import io.shoveler.engine.state.MirroredTableState;
import io.shoveler.engine.target.TableLayout;
import io.shoveler.engine.target.TargetColumn;
import io.shoveler.source.SourceInspector;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code shoveler check}: validates both connectors and prints the planned target tables. */
@Command(
    name = "check",
    description =
        "Validates both connectors and prints the tables that they would create. Writes nothing.")
public final class CheckCommand implements Callable<Integer> {
  @Mixin private ConnectorPairArguments files = new ConnectorPairArguments();

  private final Map<String, TableName> sourceTablesByTarget = new HashMap<>();
  private int invalidTableCount;

  @Override
  public Integer call() {
    try (PipelineConnections connections = new PipelineConnections(files.readValidatedPair())) {
      for (SourceInspector.InspectedTable table : connections.source.listTables()) {
        connections
            .findSubscribedTable(table)
            .ifPresentOrElse(
                subscribedTable -> printTablePlan(connections, subscribedTable),
                () ->
                    System.out.printf(
                        "%s: not read by this sink (topic %s)%n%n",
                        table.name(), table.schemaRecord().topic()));
      }
      String heartbeatTopic = connections.source.getHeartbeatTopic();
      if (heartbeatTopic == null) {
        System.out.println(
            "Note: shoveler.tables will lack complete_through, since heartbeat.interval.ms is 0.");
      } else if (!connections.topicFilter.test(heartbeatTopic)) {
        System.out.printf(
            "Note: under Connect, shoveler.tables will lack complete_through unless the sink also reads topic %s.%n",
            heartbeatTopic);
      }
    }
    if (invalidTableCount > 0) {
      throw new ShovelerException(
          invalidTableCount + " of the tables cannot be mirrored with these settings.");
    }
    System.out.printf(
        "Both connectors are valid. Tables to mirror: %d.%n", sourceTablesByTarget.size());
    return 0;
  }

  private void printTablePlan(
      PipelineConnections connections, PipelineConnections.SubscribedTable table) {
    try {
      TablePlan plan = connections.planTable(table);
      TableName targetName = plan.mirrorSchema().name();
      TableName conflictingTable =
          sourceTablesByTarget.putIfAbsent(targetName.toSql(), table.getName());
      if (conflictingTable != null) {
        throw new ShovelerException(
            "%s also maps to target table %s. Map each to a separate table with table.name.format."
                .formatted(conflictingTable, targetName));
      }
      System.out.printf(
          "%s -> %s (%s%s, about %,d rows)%n",
          table.getName(),
          targetName,
          describeTargetState(connections, plan),
          plan.settings().history() ? ", with history" : "",
          table.sourceTable().estimatedRowCount());
      RowFormat.alignColumns(describeColumns(connections, plan.mirrorSchema()))
          .forEach(line -> System.out.println("  " + line));
    } catch (ShovelerException e) {
      invalidTableCount++;
      System.out.printf("%s cannot be mirrored: %s%n", table.getName(), e.getMessage());
    }
    System.out.println();
  }

  private static String describeTargetState(PipelineConnections connections, TablePlan plan) {
    MirroredTableState existingState = plan.existingState();
    if (existingState == null) {
      return connections.targetTableExists(plan.mirrorSchema().name())
          ? "exists, and is adopted if compatible"
          : "new";
    }
    return requireNonNull(existingState.definition())
            .mirrorSchema()
            .toLayout()
            .equals(plan.mirrorSchema().toLayout())
        ? "already mirrored"
        : "to be altered";
  }

  private static List<List<String>> describeColumns(
      PipelineConnections connections, MirrorSchema mirror) {
    TableLayout layout = mirror.toLayout();
    List<List<String>> rows = new ArrayList<>();
    for (int index = 0; index < layout.columns().size(); index++) {
      TargetColumn column = layout.columns().get(index);
      String type =
          connections.sink.getLakeSchema() == null
              ? column.type().toString()
              : LakeColumn.of(1, 1, column.name(), column.type(), null)
                  .getDuckDbType()
                  .replace("\"", "");
      List<String> notes = new ArrayList<>();
      if (layout.keyIndexes().contains(index)) {
        notes.add("key");
      }
      if (index < mirror.columns().size()) {
        MirrorColumn sourceColumn = mirror.columns().get(index);
        if (!sourceColumn.sourceType().equals(column.type())
            || !sourceColumn.sourceName().equals(column.name())) {
          notes.add("from " + sourceColumn.sourceName() + " " + sourceColumn.sourceType());
        }
      }
      rows.add(List.of(column.name(), type, String.join(", ", notes)));
    }
    return rows;
  }
}
