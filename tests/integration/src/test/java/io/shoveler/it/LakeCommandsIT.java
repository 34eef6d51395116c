package io.shoveler.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.shoveler.cli.config.ExampleConfigs;
import io.shoveler.cli.config.SinkLakeFactory;
import io.shoveler.core.Json;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.LakeReader;
import io.shoveler.stack.ConnectorGroup;
import io.shoveler.stack.RowDigest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the {@code sql}, {@code flush} and {@code maintain} commands on a lake. */
class LakeCommandsIT {
  private static final String SINK_FILE = "my lake's sink.json";

  @TempDir private static Path tempDirectory;

  @BeforeAll
  static void populateLake() throws IOException {
    Map<String, String> source =
        ExampleConfigs.createSourceConfig(SharedStack.getPostgres(), "sql_command");
    source.putAll(
        Map.of("name", "sql-source", "topic.prefix", "sql_command", "slot.name", "sql_command"));
    Map<String, String> sink =
        ExampleConfigs.createLakeSinkConfig(
            SharedStack.getPostgres().createDatabase(), tempDirectory.resolve("lake data"));
    sink.putAll(Map.of("name", "sql-sink", "topics.regex", "sql_command\\..*"));
    Files.writeString(tempDirectory.resolve(SINK_FILE), Json.serialize(sink));

    String url = SharedStack.getPostgres().createDatabase("sql_command");
    try (PostgresConnection database = new DatabaseSettings(url, null, null).connect();
        var connectors = new ConnectorGroup(SharedStack.getConnectClient())) {
      database.execute(
          """
          CREATE TABLE prices (gpu text PRIMARY KEY, price numeric(8,2));
          INSERT INTO prices VALUES ('H100', 2.40), ('Größe', NULL)\
          """);
      connectors.createConnector("sql-source", source);
      connectors.createConnector("sql-sink", sink);
      String query = "SELECT gpu, price FROM public.prices";
      RowDigest expected = RowDigest.of(database.getJdbcConnection(), query);
      connectors
          .getPoller()
          .withBackoff(Duration.ofMillis(500))
          .waitUntilAsserted(() -> {
            try (LakeReader lake = SinkLakeFactory.of(sink).openReader()) {
              assertThat(RowDigest.of(lake.getConnection(), query)).isEqualTo(expected);
            } catch (RuntimeException e) {
              throw new AssertionError("The lake is not readable yet: " + e.getMessage(), e);
            }
          });
    }
  }

  @Test
  void printsQueryRows() throws Exception {
    String query = "SELECT gpu, price FROM prices WHERE gpu <> 'it''s' ORDER BY 1 DESC;";
    assertThat(CliResult.runSubprocess(tempDirectory, "sql", SINK_FILE, query, "--format", "csv"))
        .isEqualTo(new CliResult(0, "gpu,price\nH100,2.40\nGröße,\n", ""));
  }

  @ParameterizedTest
  @ValueSource(strings = {"flush", "maintain"})
  void flushesInlinedRowsToParquet(String command) {
    CliResult result = CliResult.runInProcess(command, tempDirectory.resolve(SINK_FILE).toString());
    assertThat(result.output())
        .as(result.errors())
        .startsWith("public.prices: inlined rows 0, Parquet files 1,");
  }

  @Test
  void reportsMissingTable() {
    CliResult result =
        CliResult.runInProcess(
            "sql", tempDirectory.resolve(SINK_FILE).toString(), "SELECT * FROM price");
    assertThat(result.exitCode()).isEqualTo(1);
    assertThat(result.errors()).contains("price does not exist").doesNotContain("\tat ");
  }
}
