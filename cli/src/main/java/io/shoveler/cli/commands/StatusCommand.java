package io.shoveler.cli.commands;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.Ticker;
import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Uninterruptibles;
import io.shoveler.cli.pipeline.ConnectorPair;
import io.shoveler.cli.pipeline.ConnectorResolver;
import io.shoveler.core.Json;
import io.shoveler.core.change.SourceTableId;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.engine.status.TableReport;
import io.shoveler.sink.SinkComponentFactory;
import io.shoveler.sink.metrics.ChangeRateTracker;
import io.shoveler.sink.metrics.SinkReport;
import io.shoveler.source.postgres.catalog.SlotReport;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * {@code shoveler status}: prints each table's state. It reads the databases, so it requires no
 * running connector.
 */
@Command(name = "status", description = "Shows each table's state, lag and rates.")
public final class StatusCommand implements Runnable {
  private static final Duration FIRST_SAMPLE_INTERVAL = Duration.ofSeconds(1);
  private static final Duration WATCH_INTERVAL = Duration.ofSeconds(2);
  private static final String CLEAR_SCREEN = "\033[H\033[2J";

  @Mixin private SinkArguments files = new SinkArguments();

  @Option(names = "--watch", description = "Refresh the output every 2 seconds.")
  private boolean watch;

  @Option(names = "--json", description = "Print each report as one line of JSON.")
  private boolean json;

  private final Ticker ticker = Ticker.systemTicker();
  private final ChangeRateTracker rateTracker = new ChangeRateTracker();

  @Override
  public void run() {
    Map<String, String> sinkSettings = files.readSinkSettings();
    Optional<Map<String, String>> sourceSettings = files.readSourceSettings();
    SinkComponentFactory sink = ConnectorResolver.createSinkComponents(sinkSettings);
    try (PostgresConnection database = DatabaseChecks.connectTo("target", sink::openConnection)) {
      // A rate requires two samples. The connection to the source is opened between them.
      var _ = readStatus(sink, database, null, Map.of());
      long firstPrintNanos = ticker.read() + FIRST_SAMPLE_INTERVAL.toNanos();
      if (sourceSettings.isEmpty()) {
        printPeriodically(firstPrintNanos, () -> readStatus(sink, database, null, Map.of()));
      } else {
        try (PipelineConnections connections =
            new PipelineConnections(new ConnectorPair(sourceSettings.get(), sinkSettings))) {
          printPeriodically(
              firstPrintNanos,
              () ->
                  readStatus(
                      sink,
                      database,
                      connections.source.readSlotReport(),
                      readRowEstimates(connections)));
        }
      }
    }
  }

  private void printPeriodically(long firstPrintNanos, Supplier<PipelineStatus> statusSupplier) {
    Uninterruptibles.sleepUninterruptibly(Duration.ofNanos(firstPrintNanos - ticker.read()));
    printStatus(statusSupplier.get());
    while (watch && !System.out.checkError()) {
      Uninterruptibles.sleepUninterruptibly(WATCH_INTERVAL);
      printStatus(statusSupplier.get());
    }
  }

  private void printStatus(PipelineStatus status) {
    if (json) {
      System.out.println(Json.serialize(status));
    } else {
      String prefix = !watch ? "" : Ansi.AUTO.enabled() ? CLEAR_SCREEN : "\n";
      System.out.println(prefix + String.join("\n", status.formatLines()));
    }
  }

  private static Map<SourceTableId, Long> readRowEstimates(PipelineConnections connections) {
    Map<SourceTableId, Long> rowEstimates = new LinkedHashMap<>();
    connections
        .listTables()
        .forEach(table ->
            rowEstimates.put(table.schema().tableId(), table.sourceTable().estimatedRowCount()));
    return rowEstimates;
  }

  private PipelineStatus readStatus(
      SinkComponentFactory sink,
      PostgresConnection database,
      @Nullable SlotReport slot,
      Map<SourceTableId, Long> rowEstimates) {
    DatabaseChecks.requireStateSchema(database);
    SinkReport report = sink.readReport(database).orElseThrow();
    Map<String, Double> changeRates = rateTracker.updateRates(report.tables(), ticker.read());
    return new PipelineStatus(
        sink.getConnectorName(),
        slot,
        report.tables().stream()
            .map(table ->
                new PipelineStatus.TableStatusRow(
                    table,
                    changeRates.getOrDefault(table.table(), 0.0),
                    rowEstimates.get(table.source())))
            .toList(),
        Sets.difference(
                rowEstimates.keySet(),
                report.tables().stream().map(TableReport::source).collect(toSet()))
            .stream()
            .map(sourceTableId -> sourceTableId.schema() + "." + sourceTableId.table())
            .toList(),
        report.streamTables(),
        report.partitionFailures());
  }
}
