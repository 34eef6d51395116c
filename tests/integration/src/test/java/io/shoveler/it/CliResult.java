package io.shoveler.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.shoveler.cli.Shoveler;
import io.shoveler.stack.ProjectPaths;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine;

/** The exit code and output of a completed {@code ./shoveler} command. */
record CliResult(int exitCode, String output, String errors) {
  /** Runs the command in {@code workingDirectory}, where its output files are also written. */
  static CliResult runSubprocess(Path workingDirectory, String... arguments)
      throws IOException, InterruptedException {
    Path output = workingDirectory.resolve("output.txt");
    Path errors = workingDirectory.resolve("errors.txt");
    Process process =
        new ProcessBuilder(
                Lists.asList(ProjectPaths.getRoot().resolve("shoveler").toString(), arguments))
            .directory(workingDirectory.toFile())
            .redirectOutput(output.toFile())
            .redirectError(errors.toFile())
            .start();
    try {
      assertThat(process.waitFor(5, TimeUnit.MINUTES))
          .as("the command exits within 5 minutes")
          .isTrue();
    } finally {
      process.destroy();
    }
    return new CliResult(process.exitValue(), Files.readString(output), Files.readString(errors));
  }

  /** Runs the command in this JVM, which avoids the JVM startup time. */
  static CliResult runInProcess(String... arguments) {
    var output = new ByteArrayOutputStream();
    var errors = new ByteArrayOutputStream();
    PrintStream originalStdout = System.out;
    System.setOut(new PrintStream(output, true, UTF_8));
    try {
      CommandLine commandLine =
          Shoveler.createCommandLine().setErr(new PrintWriter(errors, true, UTF_8));
      return new CliResult(
          commandLine.execute(arguments), output.toString(UTF_8), errors.toString(UTF_8));
    } finally {
      System.setOut(originalStdout);
    }
  }
}
