package io.shoveler.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Futures;
import io.shoveler.cli.config.ConnectorFile;
import io.shoveler.cli.config.SinkLakeFactory;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.Lake;
import io.shoveler.ducklake.LakeReader;
import io.shoveler.stack.ConnectClient;
import io.shoveler.stack.JdbcSession;
import io.shoveler.stack.LocalS3;
import io.shoveler.stack.ProjectPaths;
import io.shoveler.stack.SqlSessionException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs every connector in {@code config-examples}, overriding only its addresses. */
final class ExamplesIT {
  /** The build sets these environment variables for this JVM, and the worker inherits them. */
  private static final String PASSWORD = System.getenv("POSTGRES_PASSWORD");

  private static final String S3_SECRET = System.getenv("S3_SECRET_KEY");

  private final ConnectClient connect = SharedStack.getConnectClient();
  private final Map<String, Map<String, String>> examples = new TreeMap<>();

  @TempDir private Path tempDirectory;

  @Test
  void runsAllExamplesWithoutLeakingSecrets() throws Exception {
    try (PipelineFixture pipeline = new PipelineFixture();
        LocalS3 s3 = new LocalS3("lake", "shoveler", S3_SECRET)) {
      pipeline.executeOnSource(
          "CREATE TABLE prices (gpu text PRIMARY KEY, price numeric(8,2)); CREATE TABLE rentals (id int PRIMARY KEY, gpu text, status text)",
          "INSERT INTO prices VALUES ('H100', 2.50); INSERT INTO rentals VALUES (1, 'H100', 'running'), (2, 'H100', 'running')");
      readExamples();
      examples.values().forEach(settings -> rewriteAddresses(settings, pipeline, s3.getPort()));
      produceClickEvent();
      Map<String, String> lakeSource = examples.remove("lake-source");
      examples.forEach(pipeline::putConnector);
      awaitResults(pipeline);
      verifyLakeSource(pipeline, lakeSource);
      assertNoSecretLeaked();
      examples.keySet().forEach(connect::stopConnector);
    }
  }

  private void readExamples() throws IOException {
    try (Stream<Path> files = Files.list(ProjectPaths.getConfigExample(""))) {
      files
          .filter(file -> file.toString().endsWith(".json"))
          .map(ConnectorFile::readUnresolved)
          .forEach(settings -> examples.put(settings.get("name"), settings));
    }
    try (MappingIterator<JsonNode> resources =
        new YAMLMapper()
            .readerFor(JsonNode.class)
            .readValues(ProjectPaths.getConfigExample("strimzi.yaml").toFile())) {
      for (JsonNode resource : resources.readAll()) {
        if (resource.path("kind").asText().equals("KafkaConnector")) {
          Map<String, String> settings = new HashMap<>();
          settings.put("name", resource.at("/metadata/name").asText());
          settings.put("connector.class", resource.at("/spec/class").asText());
          settings.put("tasks.max", resource.at("/spec/tasksMax").asText());
          resource
              .at("/spec/config")
              .forEachEntry((key, value) -> settings.put(key, value.asText()));
          examples.put(settings.get("name"), settings);
        }
      }
    }
  }

  private void rewriteAddresses(
      Map<String, String> settings, PipelineFixture pipeline, int s3Port) {
    settings.replace("database.hostname", SharedStack.getPostgres().getHost());
    settings.replace("database.port", String.valueOf(SharedStack.getPostgres().getPort()));
    settings.replace("database.dbname", pipeline.name);
    settings.computeIfPresent(
        "connection.url", (_, _) -> SharedStack.getPostgres().createDatabase());
    settings.replace("ducklake.s3.endpoint", "http://127.0.0.1:" + s3Port);
    settings.computeIfPresent(
        "ducklake.data.path",
        (_, path) ->
            path.startsWith("s3:") ? path : tempDirectory.resolve(settings.get("name")).toString());
  }

  private static void produceClickEvent() {
    try (KafkaProducer<byte[], byte[]> producer = SharedStack.getKafka().createProducer(Map.of())) {
      byte[] click = "{\"page\": \"/\", \"at\": \"2026-03-01T12:00:00Z\"}".getBytes(UTF_8);
      Futures.getUnchecked(producer.send(new ProducerRecord<>("clicks", click)));
    }
  }

  private void awaitResults(PipelineFixture pipeline) {
    String runningCountQuery = "SELECT count(*) FROM rentals WHERE status = 'running'";
    Map<String, String> queriesBySink =
        Map.of(
            "postgres-sink", runningCountQuery,
            "lake-sink", runningCountQuery,
            "lake-s3-sink", runningCountQuery,
            "debezium-sink", runningCountQuery,
            "strimzi-sink", runningCountQuery,
            "history-sink", "SELECT count(*) FROM rentals_history WHERE _is_current",
            "stream-tables-sink", "SELECT (revenue / 2.50)::int FROM hourly_revenue",
            "plain-records-sink", "SELECT 2 * count(*) FROM clicks WHERE year(\"at\") = 2026");
    assertThat(examples.keySet().stream().filter(name -> !name.endsWith("source")))
        .containsExactlyInAnyOrderElementsOf(queriesBySink.keySet());
    queriesBySink.forEach((name, query) ->
        pipeline.waitUntilAsserted(
            () -> assertThat(queryExampleTarget(name, query)).as(name).isEqualTo("2")));

    try (CliDriver cli = new CliDriver(examples.get("source"), examples.get("lake-s3-sink"))) {
      try (Lake lake = SinkLakeFactory.of(ConnectorFile.readResolved(cli.sinkFile)).openLake()) {
        lake.flushInlinedData();
      }
      assertThat(cli.runExpectingSuccess("check")).doesNotContain("Note:");
      assertThat(cli.runExpectingSuccess("verify")).contains("public.rentals: 2 rows, equal");
      assertThat(cli.getStatus().at("/tables/0/storage/files").asInt()).isEqualTo(1);
    }
  }

  /**
   * Runs the lake source example, after creating the table in schema {@code main} that it reads.
   */
  private void verifyLakeSource(PipelineFixture pipeline, Map<String, String> source) {
    Map<String, String> clicksSinkSettings = examples.get("plain-records-sink");
    pipeline.startConnector(
        "main-clicks",
        PipelineFixture.withOverrides(
            clicksSinkSettings, "name", "main-clicks", "table.name.format", "main.clicks"));
    pipeline.startConnector(
        "lake-source",
        PipelineFixture.withOverrides(
            source, "connection.url", clicksSinkSettings.get("connection.url")));
    pipeline.waitUntilAsserted(
        () -> assertThat(TestTopicReader.sumEndOffsets("lake.main.clicks")).isPositive());
  }

  private String queryExampleTarget(String example, String query) {
    Map<String, String> settings =
        new HashMap<>(
            Maps.transformValues(
                examples.get(example), value -> value.replace("${env:S3_SECRET_KEY}", S3_SECRET)));
    try {
      if (settings.containsKey("ducklake.data.path")) {
        try (LakeReader lake = SinkLakeFactory.of(settings).openReader()) {
          return new JdbcSession(lake.getConnection()).queryRows(query).getFirst().getFirst();
        }
      }
      try (PostgresConnection database =
          PipelineFixture.openConnection(settings.get("connection.url"))) {
        return database.queryFirst(query, row -> String.valueOf(row.getString(1))).orElse("");
      }
    } catch (SqlSessionException | ShovelerException e) {
      throw new AssertionError(example + ": " + e.getMessage(), e);
    }
  }

  private void assertNoSecretLeaked() throws IOException {
    List<Object> exposedOutputs = new ArrayList<>();
    exposedOutputs.add(connect.sendRequest("GET", "/connectors?expand=status&expand=info", null));
    examples
        .keySet()
        .forEach(name ->
            exposedOutputs.add(connect.sendRequest("GET", "/connectors/" + name + "/tasks", null)));
    for (String url :
        List.of(
            "jdbc:postgresql://127.0.0.1/db?password=%z",
            "jdbc:postgresql://postgres:", "jdbc:postgresql://127.0.0.1?password=")) {
      Map<String, List<String>> validationErrors =
          connect.validateConfig(
              PipelineFixture.withOverrides(
                  examples.get("postgres-sink"),
                  "connection.url",
                  url + "${env:POSTGRES_PASSWORD}"));
      assertThat(validationErrors).containsOnlyKeys("connection.url");
      exposedOutputs.add(validationErrors);
    }
    exposedOutputs.addAll(Files.readAllLines(SharedStack.getWorker().getLogFile()));
    assertThat(
            exposedOutputs.stream()
                .map(Object::toString)
                .filter(text -> text.contains(PASSWORD) || text.contains(S3_SECRET)))
        .isEmpty();
  }
}
