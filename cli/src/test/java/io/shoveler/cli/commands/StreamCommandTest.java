package io.shoveler.cli.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shoveler.cli.Shoveler;
import io.shoveler.core.Json;
import io.shoveler.sink.PostgresSinkConnector;
import io.shoveler.stack.LocalPostgres;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.apache.kafka.common.config.ConfigValue;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests both ways to declare a stream table: the command and a sink's settings. */
class StreamCommandTest {
  private static LocalPostgres postgres;

  @TempDir Path tempDirectory;
  private final Map<String, String> settings = new HashMap<>();

  @BeforeAll
  static void startPostgres() {
    postgres = LocalPostgres.start();
  }

  @AfterAll
  static void stopPostgres() {
    postgres.close();
  }

  @BeforeEach
  void writeSinkFile() throws IOException {
    settings.put("connector.class", PostgresSinkConnector.class.getName());
    settings.put("connection.url", postgres.createDatabase());
    Files.writeString(tempDirectory.resolve("sink.json"), Json.serialize(settings));
  }

  /** Runs {@code shoveler stream}, and returns the exit code followed by the output. */
  private String runStreamCommand(String command, String... arguments) {
    List<String> commandLine =
        new ArrayList<>(List.of("stream", command, tempDirectory.resolve("sink.json").toString()));
    commandLine.addAll(List.of(arguments));
    StringWriter output = new StringWriter();
    PrintWriter out = new PrintWriter(output, true);
    int exitCode =
        Shoveler.createCommandLine()
            .setOut(out)
            .setErr(out)
            .execute(commandLine.toArray(String[]::new));
    return exitCode + " " + output.toString().strip();
  }

  @Test
  void createsAltersAndDropsStreamTables() {
    assertThat(runStreamCommand("create", "numbers", "SELECT n FROM generate_series(1, 3) n"))
        .isEqualTo("0 public.numbers: ACTIVE, DIFFERENTIAL, immediate");
    assertThat(runStreamCommand("create", "numbers", "SELECT 1"))
        .startsWith("1 ")
        .contains("already exists");
    assertThat(
            runStreamCommand(
                "create", "my.total", "SELECT sum(n), now() FROM numbers", "--schedule", "1m30s"))
        .startsWith("0 my.total: ACTIVE, FULL, 00:01:30")
        .contains("because it uses now()");
    assertThat(runStreamCommand("alter", "my.total", "--refresh-mode", "differential"))
        .startsWith("1 ")
        .contains("cannot be refreshed incrementally");
    assertThat(
            runStreamCommand(
                "alter", "my.total", "--query", "SELECT sum(1 / (n - 1)) FROM numbers"))
        .startsWith("1 my.total: SUSPENDED")
        .contains("division by zero");
    assertThat(runStreamCommand("alter", "numbers", "--query", "VALUES (2)")).startsWith("0 ");
    assertThat(runStreamCommand("refresh", "my.total"))
        .startsWith("1 ")
        .contains("column \"n\" does not exist");
    assertThat(runStreamCommand("alter", "numbers", "--query", "SELECT 2 AS n")).startsWith("0 ");
    assertThat(runStreamCommand("refresh", "my.total", "--rebuild"))
        .startsWith("0 my.total: ACTIVE");
    assertThat(runStreamCommand("explain", "my.total"))
        .contains("Reads public.numbers (n)", "Keeps ", "groups$");
    assertThat(runStreamCommand("drop", "my.total")).isEqualTo("0 Dropped my.total.");
    assertThat(runStreamCommand("list"))
        .isEqualTo("0 public.numbers: ACTIVE, DIFFERENTIAL, immediate");
    assertThat(runStreamCommand("drop", "my.total"))
        .startsWith("1 shoveler: There is no stream table my.total");
  }

  @ParameterizedTest
  @CsvSource({
    "stream.table.t.query, SELEKT 1, single SELECT",
    "stream.table.t.query, SELECT FROM WHERE, syntax error",
    "stream.table.t.schedule, soon, not a schedule",
    "stream.table.t.refresh-mode, fast, DIFFERENTIAL",
    "stream.table.t.shedule, 1s, 'query, schedule, refresh-mode and publish'",
    "stream.table.t.publish, yes, neither true nor false",
    "stream.table.u.schedule, 1s, stream.table.u.query",
    "stream.table.shoveler.t.query, SELECT 1, reserved"
  })
  void reportsInvalidSettingOnItsKey(String key, String value, String expectedMessage) {
    settings.put("stream.table.t.query", "SELECT * FROM not_mirrored_yet");
    assertThat(getValidationErrors()).isEmpty();
    settings.put(key, value);
    assertThat(getValidationErrors()).containsOnlyKeys(key);
    assertThat(getValidationErrors().get(key)).contains(expectedMessage);
  }

  @Test
  void servesStreamTablesFromSinkFile() throws Exception {
    settings.put("stream.table.t.query", "SELECT 1 AS n");
    Files.writeString(tempDirectory.resolve("sink.json"), Json.serialize(settings));
    ExecutorService executor = Executors.newSingleThreadExecutor();
    Future<String> serveOutput = executor.submit(() -> runStreamCommand("serve"));
    try {
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> runStreamCommand("list").startsWith("0 public.t: ACTIVE"));
    } finally {
      executor.shutdownNow();
    }
    assertThat(serveOutput.get()).contains("Serving");
  }

  @Test
  void validatesColumnsOfExistingTables() {
    assertThat(runStreamCommand("create", "numbers", "SELECT 1 AS n")).startsWith("0 ");
    settings.put("stream.table.t.query", "SELECT m FROM numbers");
    assertThat(getValidationErrors().get("stream.table.t.query"))
        .contains("column \"m\" does not exist");
  }

  private Map<String, String> getValidationErrors() {
    return new PostgresSinkConnector()
        .validate(settings).configValues().stream()
            .filter(value -> !value.errorMessages().isEmpty())
            .collect(
                Collectors.toMap(ConfigValue::name, value -> value.errorMessages().toString()));
  }
}
