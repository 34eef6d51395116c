package io.shoveler.cli.commands;

import static java.util.stream.Collectors.joining;

import io.shoveler.cli.pipeline.ConnectorResolver;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.engine.state.PartitionFailure;
import io.shoveler.engine.state.PartitionFailureStore;
import io.shoveler.sink.SinkComponentFactory;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code shoveler resume}: retries or skips the record on which a table has failed. */
@Command(
    name = "resume",
    description = "Resumes parked tables by retrying or skipping the failed record.")
public final class ResumeCommand implements Runnable {
  @Parameters(
      index = "0",
      paramLabel = "SINK.json",
      description = "The sink connector's JSON file.")
  private Path sinkFile = Path.of("");

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "TABLE",
      description = "A table name as `status` prints it (default: all).")
  private @Nullable String table;

  @Option(
      names = "--skip",
      description = "Skip the failed record. `verify --repair` repairs its row.")
  private boolean skip;

  @Override
  public void run() {
    SinkComponentFactory sink =
        ConnectorResolver.createSinkComponents(ConnectorResolver.readSinkSettings(sinkFile));
    try (PostgresConnection database = DatabaseChecks.connectTo("target", sink::openConnection)) {
      DatabaseChecks.requireStateSchema(database);
      PartitionFailureStore failureStore =
          new PartitionFailureStore(database, sink.getConnectorName());
      List<PartitionFailure> allFailures = failureStore.listFailures();
      List<PartitionFailure> selectedFailures =
          allFailures.stream()
              .filter(failure ->
                  table == null
                      || failure.table().equals(table)
                      || failure.table().endsWith("." + table))
              .toList();
      if (selectedFailures.isEmpty()) {
        throw new ShovelerException(
            allFailures.isEmpty()
                ? "Sink " + sink.getConnectorName() + " has no table that is parked or stopped."
                : table
                    + " is neither parked nor stopped. Parked or stopped tables: "
                    + allFailures.stream()
                        .map(PartitionFailure::table)
                        .distinct()
                        .collect(joining(", ")));
      }
      for (PartitionFailure failure : selectedFailures) {
        if (skip) {
          failureStore.skipFailedRecord(failure);
        } else {
          failureStore.clearFailure(failure.partition());
        }
        System.out.printf(
            "%s: %s offset %d of %s.%s%n",
            failure.table(),
            skip ? "resumes after" : "retries at",
            failure.offset(),
            failure.partition(),
            failure.parked() ? "" : " Its task has failed and must be restarted.");
      }
    }
  }
}
