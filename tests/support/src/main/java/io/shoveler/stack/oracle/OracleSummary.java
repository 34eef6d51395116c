package io.shoveler.stack.oracle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * Prints the last lines of a Maven build: which DuckDB was the oracle, or how many tests lacked it.
 * Each test JVM appends to its own file in a results directory, one line for each test.
 */
public final class OracleSummary {
  enum OracleOutcome {
    PASSED,
    FAILED,
    SKIPPED,
    PASSED_WITHOUT_ORACLE,
    FAILED_WITHOUT_ORACLE,
    SKIPPED_WITHOUT_ORACLE
  }

  private static final String PRESENT_FORMAT =
      """
      Lake oracle: DuckDB %s with its ducklake extension read the lakes. Tests that used it: %d (passed: %d, failed: %d, skipped: %d).
      """;

  private static final String ABSENT_FORMAT =
      """
      Lake oracle: ABSENT. DuckDB %1$s has no ducklake or postgres extension installed.
        Tests that would have used it: %2$d (skipped: %3$d, passed without their oracle check: %4$d, failed: %5$d).
        To enable it, run in DuckDB %1$s: INSTALL ducklake; INSTALL postgres
        -Doracle.version=<duckdb_jdbc version> selects another DuckDB. -Doracle.required makes its absence a failure.
      """;

  private final Path resultsDirectory;
  private final Map<OracleOutcome, Integer> testCounts = new EnumMap<>(OracleOutcome.class);

  /** Deletes the results of earlier builds from {@code resultsDirectory}. */
  OracleSummary(Path resultsDirectory) throws IOException {
    this.resultsDirectory = resultsDirectory;
    for (Path file : listResultFiles()) {
      Files.delete(file);
    }
  }

  /**
   * Runs in Maven's JVM before any test, with the results directory as its argument. The summary is
   * printed by a shutdown hook, because a plugin execution in the last module would not run after a
   * failure or with {@code --projects}. Maven closes the class loader before the hook runs, so the
   * hook can use only the JDK and the classes that the constructor has loaded.
   */
  public static void main(String[] arguments) throws IOException {
    var summary = new OracleSummary(Path.of(arguments[0]));
    // Maven replaces System.out during the build.
    var output = new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8);
    Runtime.getRuntime()
        .addShutdownHook(new Thread(() -> output.print(summary.formatResults()), "oracle-summary"));
  }

  static synchronized void appendResult(
      Path resultsDirectory, String version, OracleOutcome outcome) {
    try {
      Path file =
          Files.createDirectories(resultsDirectory)
              .resolve(ProcessHandle.current().pid() + ".results");
      Files.writeString(file, outcome + " " + version + "\n", CREATE, APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns the summary, which is empty if no test used the oracle. */
  String formatResults() {
    String version = "";
    testCounts.clear();
    for (String line : readResultLines()) {
      String[] fields = line.split(" ", 2);
      testCounts.merge(OracleOutcome.valueOf(fields[0]), 1, Integer::sum);
      version = fields[1];
    }
    return formatCounts(
            PRESENT_FORMAT,
            version,
            OracleOutcome.PASSED,
            OracleOutcome.FAILED,
            OracleOutcome.SKIPPED)
        + formatCounts(
            ABSENT_FORMAT,
            version,
            OracleOutcome.SKIPPED_WITHOUT_ORACLE,
            OracleOutcome.PASSED_WITHOUT_ORACLE,
            OracleOutcome.FAILED_WITHOUT_ORACLE);
  }

  /** Formats the version, the total and the count of each of three {@code outcomes}. */
  private String formatCounts(String format, String version, OracleOutcome... outcomes) {
    List<Integer> counts =
        List.of(outcomes).stream().map(outcome -> testCounts.getOrDefault(outcome, 0)).toList();
    int totalCount = counts.stream().mapToInt(Integer::intValue).sum();
    return totalCount == 0
        ? ""
        : format.formatted(version, totalCount, counts.get(0), counts.get(1), counts.get(2));
  }

  private List<String> readResultLines() {
    try {
      List<String> lines = new ArrayList<>();
      for (Path file : listResultFiles()) {
        lines.addAll(Files.readAllLines(file));
      }
      return lines;
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read the oracle results in " + resultsDirectory, e);
    }
  }

  private List<Path> listResultFiles() throws IOException {
    List<Path> files = new ArrayList<>();
    try (DirectoryStream<Path> entries =
        Files.newDirectoryStream(Files.createDirectories(resultsDirectory), "*.results")) {
      entries.forEach(files::add);
    }
    return files;
  }
}
