package io.shoveler.cli.commands;

import io.shoveler.cli.pipeline.ConnectorResolver;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Parameters;

/** The sink connector's file, optionally preceded by the file of a Shoveler source connector. */
final class SinkArguments {
  @Parameters(
      arity = "1..2",
      paramLabel = "[SOURCE.json] SINK.json",
      hideParamSyntax = true,
      description =
          "The connectors' JSON files. If only the sink's file is given, the source is skipped.")
  private List<Path> files = List.of();

  Map<String, String> readSinkSettings() {
    return ConnectorResolver.readSinkSettings(files.getLast());
  }

  Optional<Map<String, String>> readSourceSettings() {
    return files.size() == 1
        ? Optional.empty()
        : Optional.of(ConnectorResolver.readSourceSettings(files.getFirst()));
  }
}
