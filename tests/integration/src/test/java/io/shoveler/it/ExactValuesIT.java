package io.shoveler.it;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import io.shoveler.core.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests every type through the snapshot and streaming paths, with FastJsonConverter and with
 * Kafka's JsonConverter.
 */
final class ExactValuesIT {
  private static final List<SampleValues.TypeSample> SAMPLES = SampleValues.ALL;
  private static final int ROW_COUNT =
      1 + SAMPLES.stream().mapToInt(sample -> sample.values().size()).max().orElseThrow();
  private static final String COLUMNS =
      IntStream.range(0, SAMPLES.size())
          .mapToObj(i -> "c" + i + " " + SAMPLES.get(i).type())
          .collect(joining(", "));

  @ParameterizedTest
  @ValueSource(
      strings = {PipelineFixture.FAST_JSON_CONVERTER, PipelineFixture.KAFKA_JSON_CONVERTER})
  void replicatesAllTypesExactly(String converter) {
    try (PipelineFixture pipeline = createPipelineWithSamples()) {
      String[] converters = {"key.converter", converter, "value.converter", converter};
      pipeline.startSource(converters).startSinks(converters).awaitTablesEqual("typed", "keyless");
      modifyAllRows(pipeline);
      for (TargetType targetType : pipeline.getTargetTypes()) {
        try (CliDriver cli = CliDriver.of(pipeline, targetType)) {
          assertThat(cli.runExpectingSuccess("verify")).doesNotContain("meanwhile");
        }
      }
      String columnTypesQuery =
          "SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = 'typed'::regclass AND attname ~ '^c\\d' AND attname <> 'c"
              + indexOfType("regclass")
              + "' ORDER BY 1";
      assertThat(pipeline.queryTarget(TargetType.POSTGRES, columnTypesQuery))
          .isEqualTo(
              pipeline.source.queryVerbatim(
                  columnTypesQuery, row -> row.getString(1) + "|" + row.getString(2)));
    }
  }

  @Test
  void keepsTargetsExactInLossyDebeziumModes() {
    try (PipelineFixture pipeline = createPipelineWithSamples()) {
      pipeline
          .startSource(
              "decimal.handling.mode",
              "double",
              "time.precision.mode",
              "connect",
              "interval.handling.mode",
              "numeric",
              "binary.handling.mode",
              "hex",
              "column.propagate.source.type",
              ".*",
              "tombstones.on.delete",
              "true",
              "provide.transaction.metadata",
              "true")
          .startSinks()
          .awaitTablesEqual("typed", "keyless");
      modifyAllRows(pipeline);

      JsonNode row =
          TestTopicReader.readJsonValues(pipeline.getTopicName("typed")).stream()
              .map(value -> value.at("/payload/after"))
              .filter(after -> after.path("id").asInt() == 2)
              .findFirst()
              .orElseThrow();
      assertThat(row.get("c" + indexOfType("numeric(10,2)"))).hasToString("12.3");
      assertThat(row.get("c" + indexOfType("bytea")).asText()).isEqualTo("00ff015c2722");
      assertThat(TestTopicReader.readJsonValues(pipeline.name + ".transaction"))
          .extracting(value -> value.at("/payload/status").asText())
          .contains("BEGIN", "END");
    }
  }

  @Test
  void identifiesAndSortsRowsByEveryKeyType() {
    try (PipelineFixture pipeline = new PipelineFixture()) {
      pipeline.executeOnSource(SampleValues.USER_TYPES_DDL);
      List<SampleValues.TypeSample> keySamples =
          SAMPLES.stream().filter(SampleValues.TypeSample::validAsKey).toList();
      List<String> tables = new ArrayList<>();
      for (SampleValues.TypeSample sample : keySamples) {
        String table = "k" + tables.size();
        tables.add(table);
        pipeline.executeOnSource(
            "CREATE TABLE "
                + table
                + " (k "
                + sample.type()
                + ", n int, v int, PRIMARY KEY (k, n))",
            "INSERT INTO "
                + table
                + " SELECT k::"
                + sample.type()
                + ", n, 0 FROM generate_series(1, 2) n, unnest(ARRAY["
                + sample.values().stream().map(Sql::quoteLiteral).collect(joining(", "))
                + "]) k");
      }
      // Small chunks use each key as a chunk boundary. Routing to one topic avoids creating sixty
      // topics.
      pipeline
          .startSource(
              "incremental.snapshot.chunk.size",
              "5",
              "transforms",
              "one,id",
              "transforms.id.type",
              "io.shoveler.transforms.OrderedRowId",
              "transforms.one.type",
              "org.apache.kafka.connect.transforms.RegexRouter",
              "transforms.one.regex",
              "p.*\\.k\\d+",
              "transforms.one.replacement",
              pipeline.getTopicName("all"))
          .startSinks()
          .awaitTablesEqual(tables.toArray(String[]::new));
      tables.forEach(table ->
          pipeline.executeOnSource(
              "UPDATE "
                  + table
                  + " SET v = 1; UPDATE "
                  + table
                  + " SET n = 3 WHERE n = 1; DELETE FROM "
                  + table
                  + " WHERE n = 2"));
      pipeline.awaitTablesEqual(tables.toArray(String[]::new));

      for (int i = 0; i < tables.size(); i++) {
        if (!keySamples.get(i).type().equals("jsonb")
            && !keySamples.get(i).type().equals("\"char\"")) {
          String keysQuery = "SELECT concat(k) FROM " + tables.get(i);
          assertThat(pipeline.queryTarget(TargetType.POSTGRES, keysQuery + " ORDER BY _row_id"))
              .as(keySamples.get(i).type())
              .isEqualTo(pipeline.queryTarget(TargetType.POSTGRES, keysQuery + " ORDER BY k"));
        }
      }
    }
  }

  private static PipelineFixture createPipelineWithSamples() {
    return new PipelineFixture()
        .executeOnSource(
            SampleValues.USER_TYPES_DDL,
            "CREATE TABLE typed (id int PRIMARY KEY, " + COLUMNS + ")",
            "CREATE TABLE keyless (id int, " + COLUMNS + ")",
            "ALTER TABLE keyless REPLICA IDENTITY FULL",
            buildInsertSql("typed", 0),
            buildInsertSql("keyless", 0));
  }

  private static void modifyAllRows(PipelineFixture pipeline) {
    for (String table : List.of("typed", "keyless")) {
      pipeline.executeOnSource(
          buildInsertSql(table, 100),
          buildInsertSql(table, 200),
          "UPDATE " + table + " SET id = id + 1000 WHERE id < 100",
          "UPDATE " + table + " SET c1 = 7 WHERE id < 200",
          "DELETE FROM " + table + " WHERE id BETWEEN 200 AND 299",
          // Large batches use a different write path than small ones.
          IntStream.range(0, 100)
              .mapToObj(round -> buildInsertSql(table, 10_000 + round * ROW_COUNT))
              .collect(joining(";")));
    }
    pipeline.awaitTablesEqual("typed", "keyless");
  }

  private static String buildInsertSql(String table, int firstId) {
    return IntStream.range(0, ROW_COUNT)
        .mapToObj(row ->
            SAMPLES.stream()
                .map(sample ->
                    row < sample.values().size()
                        ? Sql.quoteLiteral(sample.values().get(row))
                        : "NULL")
                .collect(joining(", ", "(" + (firstId + row) + ", ", ")")))
        .collect(joining(", ", "INSERT INTO " + table + " VALUES ", ""));
  }

  private static int indexOfType(String type) {
    return Iterables.indexOf(SAMPLES, sample -> sample.type().equals(type));
  }
}
