package io.shoveler.cli.commands;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import io.shoveler.cli.verify.RowDifference;
import io.shoveler.cli.verify.TableComparison;
import io.shoveler.core.Position;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.TableName;
import io.shoveler.core.change.SourceTable;
import io.shoveler.core.change.Watermark;
import io.shoveler.engine.apply.TablePlan;
import io.shoveler.engine.schema.MirrorColumn;
import io.shoveler.engine.state.MirroredTableState;
import io.shoveler.source.postgres.snapshot.SourceTableReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code shoveler verify}: compares target tables with the source, and optionally repairs them. */
@Command(
    name = "verify",
    description =
        "Compares source and target value by value during replication. Exits with 1 if rows differ.")
public final class VerifyCommand implements Callable<Integer> {
  @Mixin private ConnectorPairArguments files = new ConnectorPairArguments();

  @Parameters(index = "2..*", paramLabel = "TABLE", description = "A source table (default: all).")
  private List<String> tableNames = List.of();

  @Option(names = "--repair", description = "Repair the rows that differ, and compare again.")
  private boolean repair;

  @Option(
      names = "--limit",
      paramLabel = "ROWS",
      description = "Maximum number of rows to list for each table (default: ${DEFAULT-VALUE}).")
  private int maxListedRows = 20;

  @Mixin private CatchUpWaiter catchUpWaiter = new CatchUpWaiter();
  @Mixin private ProgressBarOptions progressOptions = new ProgressBarOptions();

  @Override
  public Integer call() {
    try (PipelineConnections connections = new PipelineConnections(files.readPair())) {
      DatabaseChecks.requireStateSchema(connections.targetDatabase);
      List<PipelineConnections.SubscribedTable> tables = connections.selectTables(tableNames);
      // Fail once if the source connector is not running, instead of timing out for each table.
      catchUpWaiter.requestWatermark(connections, tables.getFirst());
      int failedTableCount = 0;
      for (PipelineConnections.SubscribedTable table : tables) {
        failedTableCount += verifyTable(connections, table) ? 0 : 1;
      }
      System.out.println(
          failedTableCount == 0
              ? "No differences."
              : "%d of %d tables differ, or could not be compared."
                  .formatted(failedTableCount, tables.size()));
      return failedTableCount == 0 ? 0 : 1;
    }
  }

  private boolean verifyTable(
      PipelineConnections connections, PipelineConnections.SubscribedTable table) {
    try {
      if (table.sourceTable().getIncomparableReason() != null) {
        throw new ShovelerException(table.sourceTable().getIncomparableReason() + ".");
      }
      return compareTable(connections, table, repair)
          || (repair && compareTable(connections, table, false));
    } catch (ShovelerException e) {
      System.out.println(table.getName() + ": not compared: " + e.getMessage());
      return false;
    }
  }

  private boolean compareTable(
      PipelineConnections connections,
      PipelineConnections.SubscribedTable table,
      boolean repairRows) {
    // Catching up first shortens the time for which the MVCC snapshot is held.
    catchUpWaiter.awaitCatchUp(connections, table, () -> {});
    long lsn = connections.source.awaitVisibleLsn();
    DifferenceCollector differences;
    TableComparison.ComparisonResult result;
    try (SourceTableReader reader = connections.source.openTableReader(table.getName());
        ProgressBarOptions.OptionalProgressBar bar =
            progressOptions.openProgressBar(
                table.getName().toString(), table.sourceTable().estimatedRowCount())) {
      Watermark watermark = catchUpWaiter.awaitCatchUp(connections, table, () -> {});
      SourceTable schema =
          requireNonNull(connections.relay.transformAndDecode(reader.buildSchemaRecord(), 0))
              .changes()
              .getFirst()
              .table();
      differences = new DifferenceCollector(bar);
      result =
          new TableComparison(
                  connections.sink.getEngineSettings().database(),
                  connections.target,
                  requireMatchingColumns(
                      connections.planTable(
                          new PipelineConnections.SubscribedTable(
                              table.sourceTable(), table.topic(), schema))),
                  schema,
                  new TransformedSourceRows(reader, connections.relay),
                  new Position(watermark.position().epoch(), lsn, 0),
                  differences)
              .compareRows(repairRows ? watermark.timestampMicros() : null);
    }
    printResult(table.getName(), result, differences, repairRows);
    connections.refreshStreamTables(result.invalidatedStreamTables());
    return differences.countsByType.isEmpty();
  }

  private static TablePlan requireMatchingColumns(TablePlan plan) {
    MirroredTableState existingState = plan.existingState();
    if (existingState == null) {
      throw new ShovelerException(
          "the target has no table " + plan.mirrorSchema().name() + ". Run `shoveler resync`.");
    }
    List<String> expectedColumns =
        Lists.transform(plan.mirrorSchema().columns(), MirrorColumn::sourceName);
    List<String> actualColumns =
        Lists.transform(
            requireNonNull(existingState.definition()).mirrorSchema().columns(),
            MirrorColumn::sourceName);
    if (!expectedColumns.equals(actualColumns)) {
      throw new ShovelerException(
          "the target has the columns "
              + actualColumns
              + ", not "
              + expectedColumns
              + ". Run `shoveler resync`.");
    }
    return plan;
  }

  private static void printResult(
      TableName table,
      TableComparison.ComparisonResult result,
      DifferenceCollector differences,
      boolean repaired) {
    System.out.printf(
        "%s: %,d rows, %s%s%n",
        table,
        result.rowCount(),
        differences.countsByType.isEmpty()
            ? "equal"
            : differences.countsByType.entrySet().stream()
                .map(count ->
                    "%,d %s"
                        .formatted(
                            count.getCount(),
                            formatDifferenceType(requireNonNull(count.getElement()))))
                .collect(joining(", ", "", repaired ? "; repaired" : "")),
        result.changedRowCount() == 0
            ? ""
            : " (%,d changed meanwhile)".formatted(result.changedRowCount()));
    RowFormat.alignColumns(
            Lists.transform(
                differences.listedRows,
                difference ->
                    List.of(
                        formatDifferenceType(difference.type()),
                        difference.rowDescription(),
                        difference.detail())))
        .forEach(line -> System.out.println("  " + line));
    if (differences.countsByType.size() > differences.listedRows.size()) {
      System.out.printf(
          "  and %,d more%n", differences.countsByType.size() - differences.listedRows.size());
    }
  }

  private static String formatDifferenceType(RowDifference.DifferenceType differenceType) {
    return differenceType.name().toLowerCase(Locale.ROOT);
  }

  private final class DifferenceCollector implements TableComparison.ComparisonListener {
    final Multiset<RowDifference.DifferenceType> countsByType =
        EnumMultiset.create(RowDifference.DifferenceType.class);
    final List<RowDifference> listedRows = new ArrayList<>();
    private final ProgressBarOptions.OptionalProgressBar bar;
    private long readRowCount;

    DifferenceCollector(ProgressBarOptions.OptionalProgressBar bar) {
      this.bar = bar;
    }

    @Override
    public void onRowRead() {
      // Each row is read on both sides.
      if (++readRowCount % 1024 == 0) {
        bar.setProgress(readRowCount / 2);
      }
    }

    @Override
    public void onDifference(RowDifference difference) {
      countsByType.add(difference.type());
      if (listedRows.size() < maxListedRows) {
        listedRows.add(difference);
      }
    }
  }
}
