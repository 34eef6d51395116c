package io.shoveler.cli.commands;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.TableName;
import io.shoveler.core.change.SourceTableId;
import io.shoveler.core.change.Watermark;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.engine.apply.LockedTable;
import io.shoveler.engine.merge.MergeContext;
import io.shoveler.engine.state.KafkaPartition;
import io.shoveler.engine.state.MirroredTableState;
import io.shoveler.engine.state.PartitionFailure;
import io.shoveler.engine.state.ResyncRequest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/**
 * {@code shoveler resync}: requests a new snapshot of tables and waits for the sink to apply it.
 */
@Command(
    name = "resync",
    description = "Re-snapshots tables. They stay readable, and other tables continue streaming.")
public final class ResyncCommand implements Runnable {
  @Mixin private ConnectorPairArguments files = new ConnectorPairArguments();

  @Parameters(index = "2..*", paramLabel = "TABLE", description = "A source table.")
  private List<String> tableNames = List.of();

  @Option(names = "--all", description = "Every table that the sink reads.")
  private boolean allTables;

  @Spec private @Nullable CommandSpec spec;

  @Option(
      names = "--no-wait",
      description = "Return as soon as the source has received the request.")
  private boolean noWait;

  @Mixin private CatchUpWaiter catchUpWaiter = new CatchUpWaiter();
  @Mixin private ProgressBarOptions progressOptions = new ProgressBarOptions();

  @Override
  public void run() {
    if (allTables != tableNames.isEmpty()) {
      throw new ParameterException(
          requireNonNull(spec).commandLine(), "Specify either table names or --all.");
    }
    try (PipelineConnections connections = new PipelineConnections(files.readPair())) {
      DatabaseChecks.requireStateSchema(connections.targetDatabase);

      List<PipelineConnections.SubscribedTable> tables = connections.selectTables(tableNames);
      boolean taskFailed = false;
      for (PipelineConnections.SubscribedTable table : tables) {
        taskFailed |= requestSnapshot(connections, table);
      }
      if (taskFailed) {
        System.out.println("The sink's task has failed. Restart it to apply the snapshot.");
      } else if (!noWait) {
        tables.stream()
            .filter(table -> table.sourceTable().replicable())
            .forEach(table -> awaitSnapshot(connections, table));
      }
    }
  }

  /**
   * Requests a snapshot of {@code table}. Returns whether a task has failed on an offset gap that
   * the snapshot repairs.
   */
  private boolean requestSnapshot(
      PipelineConnections connections, PipelineConnections.SubscribedTable table) {
    List<PartitionFailure> failures = connections.listFailures(table);
    PartitionFailure recordFailure =
        Iterables.tryFind(failures, failure -> !failure.needsResnapshot()).orNull();
    if (recordFailure != null) {
      throw new ShovelerException(
          "The snapshot would be blocked by a failed record. Run `shoveler resume` first, with --skip to skip the record. "
              + recordFailure.reason());
    }
    Watermark watermarkBefore = catchUpWaiter.requestWatermark(connections, table);
    connections.source.requestSnapshot(table.getName());
    Watermark watermarkAfter = catchUpWaiter.requestWatermark(connections, table);
    runWithTableLock(
        connections,
        table,
        (_, context) ->
            context
                .progress()
                .requestResync(
                    new ResyncRequest(
                        watermarkAfter.position(),
                        watermarkAfter.timestampMicros(),
                        watermarkBefore.position())));
    failures.stream()
        .filter(gap -> gap.offset() == PartitionFailure.RECREATED_TOPIC_OFFSET)
        .forEach(connections.getFailureStore()::skipFailedRecord);
    // The snapshot supersedes all records sent before the request, so they may be missing from
    // Kafka.
    Map<KafkaPartition, Long> gapWaiverOffsets = new HashMap<>();
    watermarkBefore
        .tables()
        .getFirst()
        .partitionEnds()
        .forEach(endOffset ->
            gapWaiverOffsets.put(CatchUpWaiter.toPartition(endOffset), endOffset.offset() + 1));
    failures.forEach(gap -> gapWaiverOffsets.merge(gap.partition(), gap.offset() + 1, Math::max));
    gapWaiverOffsets.forEach(connections.getFailureStore()::allowGapsBelow);
    failures.forEach(gap -> connections.getFailureStore().clearFailure(gap.partition()));
    System.out.println("Requested a snapshot of " + table.getName() + ".");
    return failures.stream().anyMatch(gap -> !gap.parked());
  }

  private void awaitSnapshot(
      PipelineConnections connections, PipelineConnections.SubscribedTable table) {
    try (ProgressBarOptions.OptionalProgressBar bar =
        progressOptions.openProgressBar(
            table.getName().toString(), table.sourceTable().estimatedRowCount())) {
      catchUpWaiter.awaitCatchUp(
          connections, table, () -> bar.setProgress(querySnapshotRowCount(connections, table)));
    }
    System.out.println("Snapshot of " + table.getName() + " is complete.");
    List<TableName> invalidatedStreamTables = new ArrayList<>();
    runWithTableLock(
        connections,
        table,
        (database, context) ->
            invalidatedStreamTables.addAll(
                LockedTable.invalidateStreamTables(
                    database, connections.target.getId(), context.mirrorSchema().name())));
    connections.refreshStreamTables(invalidatedStreamTables);
  }

  private static long querySnapshotRowCount(
      PipelineConnections connections, PipelineConnections.SubscribedTable table) {
    SourceTableId sourceTableId = table.schema().tableId();
    return connections
        .targetDatabase
        .queryFirst(
            """
            SELECT copied_rows FROM shoveler.tables
            WHERE (target, source_server, source_schema, source_table, state) = (?, ?, ?, ?, 'copying')\
            """,
            row -> row.getLong(1),
            connections.target.getId(),
            sourceTableId.server(),
            sourceTableId.schema(),
            sourceTableId.table())
        .orElse(0L);
  }

  /**
   * Runs {@code action} under the table's lock. Does nothing if the target table does not exist
   * yet.
   */
  private static void runWithTableLock(
      PipelineConnections connections,
      PipelineConnections.SubscribedTable table,
      BiConsumer<PostgresConnection, MergeContext> action) {
    MirroredTableState state = connections.planTable(table).existingState();
    if (state != null) {
      try (var lockedTable =
          new LockedTable(
              connections.sink.getEngineSettings().database(), connections.target, state)) {
        lockedTable.runInTransaction((transaction, context) -> {
          action.accept(transaction.database(), context);
          return true;
        });
      }
    }
  }
}
