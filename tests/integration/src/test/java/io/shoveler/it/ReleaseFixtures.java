package io.shoveler.it;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.shoveler.it.InMemoryTopics.TopicRecord;
import io.shoveler.it.SourceTaskDriver.OffsetEntry;
import io.shoveler.stack.ProjectPaths;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Reads and restores the state that one release wrote. The README beside the files lists them. */
final class ReleaseFixtures {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  private final Path directory;

  ReleaseFixtures(String version) {
    directory =
        ProjectPaths.getRoot()
            .resolve("tests/integration/src/test/resources/io/shoveler/it/released")
            .resolve(version);
  }

  /** Returns the config of {@code connectorName}, with the entries of {@code address} added. */
  Map<String, String> readConfig(String connectorName, Map<String, String> address)
      throws IOException {
    Map<String, Map<String, String>> configs =
        MAPPER.readValue(readFile("connectors.json"), new TypeReference<>() {});
    Map<String, String> config = new HashMap<>(configs.get(connectorName));
    config.put("name", connectorName);
    config.putAll(address);
    return config;
  }

  OffsetEntry readOffset(String connectorName) throws IOException {
    return MAPPER.readValue(readFile(connectorName + "-offset.json"), OffsetEntry.class);
  }

  /** Returns the topic records, with each payload wrapped in its schema envelope again. */
  List<TopicRecord> readTopicRecords() throws IOException {
    JsonNode schemas = MAPPER.readTree(readFile("topic-schemas.json"));
    List<TopicRecord> records = new ArrayList<>();
    for (String line : readFile("topic-records.jsonl").lines().toList()) {
      ObjectNode record = MAPPER.readValue(line, ObjectNode.class);
      for (String field : List.of("key", "value")) {
        JsonNode payload = record.get(field);
        if (!payload.isNull()) {
          ObjectNode envelope = record.putObject(field);
          envelope.set("schema", schemas.get(record.get("topic").asText()).get(field));
          envelope.set("payload", payload);
        }
      }
      records.add(MAPPER.treeToValue(record, TopicRecord.class));
    }
    return records;
  }

  /**
   * Restores the source tables with the OIDs and the creating transaction id (1000) that the
   * Postgres source's offset holds. The server of {@code url} must be new.
   */
  void restoreSource(String url) throws IOException, SQLException {
    executeScripts(
        url,
        "DO $$ BEGIN WHILE pg_current_xact_id() < '999' LOOP COMMIT; END LOOP; END $$",
        readFile("source-schema.sql"),
        readFile("source-data.sql"));
  }

  void restorePostgresTarget(String url) throws IOException, SQLException {
    executeScripts(url, readFile("postgres-target.sql"));
  }

  void restoreLake(String catalogUrl, Path dataDirectory) throws IOException, SQLException {
    Path origin = directory.resolve("lake-data");
    try (Stream<Path> paths = Files.walk(origin)) {
      for (Path file : paths.filter(Files::isRegularFile).toList()) {
        Path copy = dataDirectory.resolve(origin.relativize(file));
        Files.createDirectories(copy.getParent());
        Files.copy(file, copy);
      }
    }
    String dataPath = dataDirectory.toString().replace("'", "''");
    executeScripts(catalogUrl, readFile("lake-catalog.sql").replace("${DATA_PATH}", dataPath));
  }

  private String readFile(String fileName) throws IOException {
    return Files.readString(directory.resolve(fileName));
  }

  private static void executeScripts(String url, String... scripts) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url + "&preferQueryMode=simple");
        Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      for (String script : scripts) {
        statement.execute(script);
      }
    }
  }
}
