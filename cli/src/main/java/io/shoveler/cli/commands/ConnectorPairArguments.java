package io.shoveler.cli.commands;

import io.shoveler.cli.pipeline.ConnectorPair;
import io.shoveler.cli.pipeline.ConnectorResolver;
import io.shoveler.core.ShovelerException;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Parameters;

/** The source and sink connector files, which are the first two arguments of most commands. */
final class ConnectorPairArguments {
  @Parameters(
      index = "0",
      paramLabel = "SOURCE.json",
      description = "The source connector's JSON file.")
  private Path sourceFile = Path.of("");

  @Parameters(
      index = "1",
      paramLabel = "SINK.json",
      description = "The sink connector's JSON file.")
  private Path sinkFile = Path.of("");

  ConnectorPair readPair() {
    return new ConnectorPair(
        ConnectorResolver.readSourceSettings(sourceFile),
        ConnectorResolver.readSinkSettings(sinkFile));
  }

  /** Reads both files, and rejects settings that a Connect worker would reject. */
  ConnectorPair readValidatedPair() {
    ConnectorPair pair = readPair();
    List<String> errors = pair.findValidationErrors();
    if (!errors.isEmpty()) {
      throw new ShovelerException("the settings are not valid.\n  " + String.join("\n  ", errors));
    }
    return pair;
  }
}
