package io.shoveler.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the sinks with Debezium's own Postgres connector as the source, in each of its modes. */
final class DebeziumSourceIT {
  private static final String COLUMNS =
      "id int PRIMARY KEY, b bool, s smallint, f float8, n numeric(10,2), big numeric, t text, bin bytea, u uuid, j json, bits bit(10), a int[], d date, tm time, tm3 time(3), ts timestamp, ts3 timestamp(3), tz timestamptz";
  private static final String INSERT_ROWS_SQL =
      """
      INSERT INTO t VALUES
        (? + 1, true, -1, 0.1, -12.3, 0.1234567890123456789012345, 'naïve 🦆', '\\x00ff', gen_random_uuid(), '{"a":  1}', '0000000101', '{1,NULL}',
         '2024-02-29', '12:30:00.123', '23:59:59.999', '2024-03-31 02:30:00.123', '1969-12-31 23:59:59.999', '2024-10-27 02:30:00.123456+02'),
        (? + 2, NULL, NULL, NULL, NULL, 1e40, '', '', NULL, NULL, NULL, '{}', '1969-12-31', '00:00', NULL, '1900-01-01', NULL, 'infinity')\
      """;

  private static PipelineFixture startDebeziumSource(PipelineFixture pipeline, String... settings) {
    return pipeline.startConnector(
        pipeline.getSourceName(),
        PipelineFixture.withOverrides(
            pipeline.buildSourceSettings(
                "connector.class",
                "io.debezium.connector.postgresql.PostgresConnector",
                "plugin.name",
                "pgoutput",
                "slot.name",
                pipeline.name,
                "poll.interval.ms",
                "20",
                "key.converter",
                PipelineFixture.KAFKA_JSON_CONVERTER,
                "value.converter",
                PipelineFixture.KAFKA_JSON_CONVERTER),
            settings));
  }

  private static String awaitFailureAndDeleteSinks(PipelineFixture pipeline) {
    List<String> traces =
        pipeline.getTargetTypes().stream()
            .map(targetType ->
                SharedStack.getConnectClient().awaitFailure(pipeline.getSinkName(targetType)))
            .toList();
    pipeline
        .getTargetTypes()
        .forEach(targetType ->
            SharedStack.getConnectClient().deleteConnector(pipeline.getSinkName(targetType)));
    return traces.getFirst();
  }

  @ParameterizedTest
  @CsvSource({
    "adaptive,precise",
    "adaptive_time_microseconds,string",
    "connect,precise",
    "isostring,string",
    "microseconds,precise",
    "nanoseconds,precise",
    "structured,precise"
  })
  void readsEveryTimeAndDecimalMode(String timeMode, String decimalMode) {
    try (PipelineFixture pipeline = new PipelineFixture()) {
      pipeline
          .executeOnSource("CREATE TABLE t (" + COLUMNS + ", i interval)")
          .source
          .execute(INSERT_ROWS_SQL, 0, 0);
      pipeline.executeOnSource(
          "UPDATE t SET i = '-1 year 2 mons -3 days 04:05:06.789' WHERE id = 1");
      startDebeziumSource(
              pipeline,
              "time.precision.mode",
              timeMode,
              "decimal.handling.mode",
              decimalMode,
              "interval.handling.mode",
              "string",
              "skipped.operations",
              "none")
          .startSinks(
              "key.converter",
              PipelineFixture.KAFKA_JSON_CONVERTER,
              "value.converter",
              PipelineFixture.KAFKA_JSON_CONVERTER)
          .awaitTablesEqual("t");
      pipeline.source.execute(INSERT_ROWS_SQL, 10, 10);
      pipeline
          .executeOnSource(
              "UPDATE t SET id = 5 WHERE id = 1",
              "DELETE FROM t WHERE id = 2",
              "UPDATE t SET s = 3")
          .awaitTablesEqual("t");
      if (!timeMode.equals("nanoseconds")) {
        pipeline
            .executeOnSource(
                "INSERT INTO t (id, d, ts, ts3, tz) VALUES (20, 'infinity', 'infinity', '-infinity', '-infinity'), (21, '-infinity', '-infinity', 'infinity', NULL)")
            .awaitTablesEqual("t");
      }
    }
  }

  @Test
  void rejectsLossyEventsWithSettingHint() {
    try (PipelineFixture pipeline = new PipelineFixture()) {
      pipeline.executeOnSource(
          "CREATE TABLE t (id int PRIMARY KEY, v text, f numeric, n int DEFAULT 7, i interval, doc text)",
          "INSERT INTO t VALUES (1, 'a', 0.5, 7, '1 day', "
              + RowAndSchemaChangesIT.TOAST_VALUE_SQL
              + ")");
      startDebeziumSource(
          pipeline,
          "topic.creation.default.partitions",
          "1",
          "decimal.handling.mode",
          "double",
          "value.converter.replace.null.with.default",
          "false");
      List<String> settings = new ArrayList<>();
      BiConsumer<String, String> addSinkSetting =
          (key, value) -> {
            Collections.addAll(settings, key, value);
            pipeline
                .getTargetTypes()
                .forEach(targetType ->
                    pipeline.putConnector(
                        pipeline.getSinkName(targetType),
                        pipeline.buildSinkSettings(targetType, settings.toArray(String[]::new))));
          };
      addSinkSetting.accept("tasks.max", "1");
      assertThat(awaitFailureAndDeleteSinks(pipeline))
          .contains("\"n\"", "replace.null.with.default=false");
      addSinkSetting.accept("value.converter.replace.null.with.default", "false");
      assertThat(awaitFailureAndDeleteSinks(pipeline))
          .contains("\"i\"", "interval.handling.mode=string");
      addSinkSetting.accept("table.t.exclude-columns", "i");
      pipeline
          .executeOnSource("UPDATE t SET n = NULL", "UPDATE t SET id = 2")
          .awaitRows("SELECT id, f, n, length(doc) FROM public.t", "2|0.5|null|102400");

      pipeline
          .executeOnSource(
              "ALTER TABLE t ADD c text NOT NULL DEFAULT 'foo'",
              "INSERT INTO t (id, v) VALUES (3, 'b')")
          .awaitRows("SELECT c FROM public.t", "foo", "foo");
      pipeline.executeOnSource(
          "ALTER TABLE t RENAME v TO w", "INSERT INTO t (id, w) VALUES (4, 'c')");
      assertThat(awaitFailureAndDeleteSinks(pipeline)).contains("renamed-columns=v:w");
      addSinkSetting.accept("table.t.renamed-columns", "v:w");
      pipeline.awaitRows("SELECT w FROM public.t ORDER BY id", "a", "b", "c");

      pipeline.executeOnSource(
          "ALTER TABLE t ADD r text DEFAULT random()::text", "INSERT INTO t (id) VALUES (5)");
      assertThat(awaitFailureAndDeleteSinks(pipeline)).contains("\"r\"", "backfill");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"tombstone", "rewrite"})
  void upsertsAndDeletesFlattenedEvents(String deleteHandlingMode) {
    try (PipelineFixture pipeline = new PipelineFixture()) {
      pipeline.executeOnSource(
          "CREATE TABLE t (id int PRIMARY KEY, n numeric(10,2), doc text, d date NOT NULL)",
          "INSERT INTO t SELECT n, n, "
              + RowAndSchemaChangesIT.TOAST_VALUE_SQL
              + ", '2024-01-01' FROM generate_series(1, 6) n");
      startDebeziumSource(
              pipeline,
              "transforms",
              "flat",
              "transforms.flat.type",
              "io.debezium.transforms.ExtractNewRecordState",
              "transforms.flat.delete.tombstone.handling.mode",
              deleteHandlingMode)
          .startSinks()
          .awaitTablesEqual("t")
          .executeOnSource(
              "UPDATE t SET n = NULL WHERE id < 3",
              "DELETE FROM t WHERE id > 4",
              "INSERT INTO t VALUES (6, 0, 'back', '2025-01-01')")
          .awaitTablesEqual("t");
    }
  }
}
