package io.shoveler.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.shoveler.core.Json;
import io.shoveler.stack.Poller;
import io.shoveler.stack.ProjectPaths;
import io.shoveler.stack.TempDirectory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * Writes a pipeline's source and sink config files and runs CLI commands on them. Short-lived
 * commands run in this JVM for speed.
 */
final class CliDriver implements AutoCloseable {
  private static final Path LAUNCHER_SCRIPT = ProjectPaths.getRoot().resolve("shoveler");

  private final TempDirectory tempDirectory = TempDirectory.create("operator");
  final Path sourceFile = tempDirectory.path().resolve("source.json");
  final Path sinkFile = tempDirectory.path().resolve("sink.json");

  CliDriver(Map<String, String> source, Map<String, String> sink) {
    try {
      Files.writeString(sourceFile, Json.serialize(source));
      Files.writeString(sinkFile, Json.serialize(sink));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns a driver for connectors with the default names of {@code pipeline}. */
  static CliDriver of(PipelineFixture pipeline, TargetType targetType, String... sinkSettings) {
    return new CliDriver(
        pipeline.buildSourceSettings("name", pipeline.getSourceName()),
        PipelineFixture.withOverrides(
            pipeline.buildSinkSettings(targetType, sinkSettings),
            "name",
            pipeline.getSinkName(targetType)));
  }

  /**
   * Runs {@code command} with both config files, except {@code resume}, which takes only the
   * sink's.
   */
  CliResult runCommand(String command, String... extraArguments) {
    List<String> arguments =
        new ArrayList<>(List.of(command, sourceFile.toString(), sinkFile.toString()));
    if (command.equals("resume")) {
      arguments.remove(1);
    }
    arguments.addAll(List.of(extraArguments));
    return CliResult.runInProcess(arguments.toArray(String[]::new));
  }

  /** Runs {@code command}, asserts that it exits with code 0, and returns its standard output. */
  String runExpectingSuccess(String command, String... extraArguments) {
    CliResult result = runCommand(command, extraArguments);
    assertThat(result.exitCode())
        .as("%s: %s%s", command, result.output(), result.errors())
        .isZero();
    return result.output();
  }

  JsonNode getStatus() {
    return Json.deserialize(runExpectingSuccess("status", "--json"), JsonNode.class);
  }

  /** Starts {@code ./shoveler run}. */
  CliProcess startRunCommand(String... jvmOptions) {
    return new CliProcess(LAUNCHER_SCRIPT, List.of("run"), jvmOptions);
  }

  CliProcess startRunCommand(Path launcher) {
    return new CliProcess(launcher, List.of("run"));
  }

  CliProcess startStatusWatch() {
    return new CliProcess(LAUNCHER_SCRIPT, List.of("status", "--watch"));
  }

  @Override
  public void close() {
    tempDirectory.close();
  }

  /** A CLI subprocess that is killed on close. */
  final class CliProcess implements AutoCloseable {
    final Process process;
    private final Path logFile = tempDirectory.path().resolve(UUID.randomUUID() + ".log");

    CliProcess(Path launcher, List<String> command, String... jvmOptions) {
      List<String> commandLine = new ArrayList<>(List.of(launcher.toString()));
      commandLine.addAll(command);
      commandLine.addAll(List.of(sourceFile.toString(), sinkFile.toString()));
      var builder =
          new ProcessBuilder(commandLine)
              .directory(tempDirectory.path().toFile())
              .redirectErrorStream(true)
              .redirectOutput(logFile.toFile());
      builder
          .environment()
          .put("JAVA_OPTS", "-XX:TieredStopAtLevel=1 " + String.join(" ", jvmOptions));
      try {
        process = builder.start();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    /** Waits until the process starts reading the replication slot. */
    CliProcess awaitStart() {
      return awaitLogMessage("Running ");
    }

    CliProcess awaitLogMessage(String expectedText) {
      getPoller().waitUntil(expectedText, this::readLog, text -> text.contains(expectedText));
      requireAlive();
      return this;
    }

    /** Returns a poller whose waits fail as soon as this process has exited. */
    Poller getPoller() {
      return Poller.DEFAULT.withFailureCheck(this::requireAlive);
    }

    private void requireAlive() {
      if (!process.isAlive()) {
        throw new IllegalStateException(
            "The command exited with code " + process.exitValue() + ":\n" + readLog());
      }
    }

    String readLog() {
      try {
        return Files.readString(logFile);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void close() {
      process.destroyForcibly().onExit().join();
    }
  }
}
