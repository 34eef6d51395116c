package io.shoveler.it;

import static io.shoveler.it.DebeziumEventBuilder.deleteEvent;
import static io.shoveler.it.DebeziumEventBuilder.insertEvent;
import static io.shoveler.it.DebeziumEventBuilder.truncateEvent;
import static io.shoveler.it.DebeziumEventBuilder.updateEvent;
import static io.shoveler.it.SinkTaskHarness.createJsonRecord;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shoveler.core.db.PostgresConnection;
import io.shoveler.it.SinkTaskHarness.TestRecord;
import io.shoveler.stack.Poller;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Date;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Timestamp;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tests records from producers other than the Shoveler source, and the per-table settings. */
final class OtherProducersIT {

  @ParameterizedTest
  @EnumSource
  void appendsPlainRecordsAndAddsColumns(TargetType targetType) {
    try (SinkTaskHarness sink = new SinkTaskHarness(targetType, "table.name.format", "t")) {
      sink.deliverBatch(
          createJsonRecord(null, "{'n': 1, 'later': null}"),
          createJsonRecord("'k'", "{'n': 1}"),
          createJsonRecord(null, "{'n': 2.5, 'later': 'x', 'nested': {'a': [1, null]}}"),
          createJsonRecord("'k'", null));
      assertThat(
              sink.target.queryRows(
                  "SELECT (n * 10)::int, later, nested::text FROM public.t ORDER BY n"))
          .containsExactly("10|null|null", "10|null|null", "25|x|{\"a\":[1,null]}");

      assertThatThrownBy(() ->
              sink.deliverBatch(
                  createJsonRecord(null, "{'n': 3}"), createJsonRecord(null, "{'n': 'many'}")))
          .hasMessageContainingAll(
              "topic db.public.t", "partition 0", "offset 5", "public.t", "\"n\"", "column-types")
          .hasMessageNotContaining("many");
      assertThat(sink.queryRows("n")).hasSize(4);
    }
  }

  @ParameterizedTest
  @EnumSource
  void upsertsAndDeletesPlainRecordsByIdColumns(TargetType targetType) {
    try (SinkTaskHarness sink =
        new SinkTaskHarness(
            targetType,
            "table.name.format",
            "t",
            "table.t.id-columns",
            "id",
            "table.t.column-types",
            "day:date, amount:decimal(10,2)")) {
      sink.deliverIndividually(
          createJsonRecord("1", "{'id': 1, 'day': '2024-02-29', 'amount': 0.1}"),
          createJsonRecord("2", "{'id': 2, 'day': null}"),
          createJsonRecord("1", "{'id': 1, 'day': '2025-01-01', 'amount': 12.3}"),
          createJsonRecord("2", null));
      assertThat(sink.queryRows("id, day, amount")).containsExactly("1|2025-01-01|12.30");
      assertThatThrownBy(
              () -> sink.deliverBatch(createJsonRecord("1", "{'id': 1, 'amount': 0.125}")))
          .hasMessageContainingAll("\"amount\"", "more digits");
    }
  }

  @ParameterizedTest
  @EnumSource
  void keysSchemalessEnvelopesByIdColumns(TargetType targetType) {
    String eventTemplate =
        "{'op': '%s', 'ts_ms': 1, 'source': {'table': 't', 'lsn': %d}, 'before': %s, 'after': %s}";
    try (SinkTaskHarness sink = new SinkTaskHarness(targetType, "table.t.id-columns", "id")) {
      sink.deliverIndividually(
          createJsonRecord(null, eventTemplate.formatted("c", 20, null, "{'id': 1, 'v': 'new'}")),
          createJsonRecord(null, eventTemplate.formatted("u", 10, null, "{'id': 1, 'v': 'older'}")),
          createJsonRecord(null, eventTemplate.formatted("c", 15, null, "{'id': 2, 'v': 'b'}")),
          createJsonRecord(
              null,
              eventTemplate.formatted("u", 30, "{'id': 2, 'v': 'b'}", "{'id': 3, 'v': null}")));
      assertThat(sink.queryRows("id, v")).containsExactly("1|new", "3|null");
    }
  }

  @ParameterizedTest
  @EnumSource
  @SuppressWarnings("JavaUtilDate") // Connect represents timestamps as java.util.Date.
  void readsAvroStyleRecords(TargetType targetType) {
    Schema schema =
        SchemaBuilder.struct()
            .name("com.example.Order")
            .field("id", Schema.INT64_SCHEMA)
            .field("total", Decimal.builder(2).parameter("connect.decimal.precision", "9").build())
            .field("at", Timestamp.SCHEMA)
            .field("raw", Schema.OPTIONAL_BYTES_SCHEMA)
            .field("tags", SchemaBuilder.array(Schema.STRING_SCHEMA).build())
            .field("note", SchemaBuilder.string().optional().defaultValue("none").build())
            .build();
    Struct order =
        new Struct(schema)
            .put("id", 1L)
            .put("total", new BigDecimal("12.30"))
            .put("at", new Date(1500))
            .put("raw", ByteBuffer.wrap(new byte[] {9, 1, 2}, 1, 2))
            .put("tags", List.of("a,b", ""));
    try (SinkTaskHarness sink = new SinkTaskHarness(targetType, "table.name.format", "t")) {
      sink.deliverBatch(
          new TestRecord(0, SchemaAndValue.NULL, new SchemaAndValue(schema, order), List.of()));
      assertThat(
              sink.target.queryRows(
                  "SELECT total, (extract(epoch FROM \"at\") * 1000)::int, octet_length(raw), tags[1], note FROM public.t"))
          .containsExactly("12.30|1500|2|a,b|null");
    }
  }

  @ParameterizedTest
  @EnumSource
  void rejectsChangedIdColumns(TargetType targetType) {
    try (SinkTaskHarness sink = new SinkTaskHarness(targetType)) {
      sink.deliverBatch(insertEvent(1, "a").buildAt(11, 10)).restartTask("table.t.id-columns", "v");
      assertThatThrownBy(() -> sink.deliverBatch(insertEvent(2, "b").buildAt(21, 20)))
          .hasMessageContainingAll("identified by (id int4)", "built from (v text)");
    }
  }

  @ParameterizedTest
  @EnumSource
  void keepsLastValuesOnSoftDelete(TargetType targetType) {
    String rowsQuery =
        "SELECT id, v, extract(epoch FROM _deleted_at)::int FROM public.t ORDER BY id";
    try (SinkTaskHarness sink =
        new SinkTaskHarness(targetType, "table.public.t.delete-mode", "soft")) {
      sink.deliverBatch(
              insertEvent(1, "a").buildAt(11, 10),
              insertEvent(2, "b").buildAt(12, 10),
              insertEvent(3, "c").buildAt(13, 10),
              updateEvent(1, "last").buildAt(21, 20),
              deleteEvent(1, null).buildAt(31, 30))
          .deliverBatch(deleteEvent(2, null).buildAt(41, 40));
      assertThat(sink.target.queryRows(rowsQuery))
          .containsExactly("1|last|30", "2|b|40", "3|c|null");
      sink.deliverBatch(
          truncateEvent().buildAt(51, 50),
          insertEvent(2, "back").buildAt(61, 60),
          insertEvent(1, "a").buildAt(11, 10));
      assertThat(sink.target.queryRows(rowsQuery))
          .containsExactly("1|last|30", "2|back|null", "3|c|50");
    }
  }

  @ParameterizedTest
  @EnumSource
  void requiresBackfillForReincludedColumn(TargetType targetType) {
    try (SinkTaskHarness sink = new SinkTaskHarness(targetType, "table.t.exclude-columns", "doc")) {
      sink.deliverBatch(insertEvent(1, "a").withDoc("secret").buildAt(11, 10));
      assertThat(sink.target.queryRows("SELECT * FROM public.t").getFirst())
          .startsWith("1|a|")
          .doesNotContain("secret");
      assertThatThrownBy(() -> sink.restartTask().deliverBatch(insertEvent(2, "b").buildAt(21, 20)))
          .hasMessageContainingAll("\"doc\"", "backfill");
      assertThat(
              sink.restartTask("table.t.backfill", "doc:unknown")
                  .deliverBatch(insertEvent(2, "b").buildAt(21, 20))
                  .queryRows("id, doc"))
          .containsExactly("1|unknown", "2|null");
    }
  }

  @Test
  void isolatesRecordRejectedByPostgres() {
    try (SinkTaskHarness sink =
        new SinkTaskHarness(
            TargetType.POSTGRES,
            "table.name.format",
            "t",
            "table.t.column-types",
            "v:varchar(3)")) {
      TestRecord[] records =
          IntStream.range(0, 500)
              .mapToObj(n -> createJsonRecord(null, "{'v': '" + (n == 321 ? "long" : n) + "'}"))
              .toArray(TestRecord[]::new);
      assertThatThrownBy(() -> sink.deliverBatch(records))
          .hasMessageContainingAll("offset 321", "column \"v\"", "column-types");
      assertThat(sink.queryRows("v")).hasSize(321);
    }
  }

  @Test
  void adoptsOnlyCompatibleExistingTable() {
    try (SinkTaskHarness sink = new SinkTaskHarness(TargetType.POSTGRES);
        PostgresConnection target = sink.target.openConnection()) {
      target.executeVerbatim(
          "CREATE TABLE t (id smallint, v text NOT NULL, mine int NOT NULL); INSERT INTO t VALUES (1, 'old', 7), (9, 'kept', 8)");
      assertThatThrownBy(() -> sink.deliverBatch(insertEvent(1, "a").buildAt(11, 10)))
          .hasMessageContainingAll(
              "\"id\" is smallint, not int4",
              "\"v\" is NOT NULL",
              "lacks column \"doc\"",
              "\"mine\" is NOT NULL without a default",
              "no primary key");

      target.executeVerbatim(
          "ALTER TABLE t ALTER id TYPE bigint, ALTER v DROP NOT NULL, ADD doc text, ALTER mine SET DEFAULT 0, ADD PRIMARY KEY (id)");
      sink.restartTask()
          .deliverBatch(
              DebeziumEventBuilder.readEvent(1, "a").buildAt(20, null),
              DebeziumEventBuilder.readEvent(2, "b").withSnapshot("last").buildAt(20, null));
      assertThat(sink.queryRows("id, v, mine")).containsExactly("1|a|7", "2|b|0", "9|kept|8");
    }
  }

  @Test
  void waitsForDdlLockWithoutBlockingReaders() {
    try (SinkTaskHarness sink = new SinkTaskHarness(TargetType.POSTGRES, "table.name.format", "t");
        PostgresConnection readerConnection = sink.target.openConnection()) {
      sink.deliverBatch(createJsonRecord(null, "{'a': 1}"));
      readerConnection.executeVerbatim("BEGIN; SELECT * FROM t");
      CompletableFuture<?> schemaChangeFuture =
          CompletableFuture.runAsync(
              () -> sink.deliverBatch(createJsonRecord(null, "{'a': 2, 'b': 3}")));
      Poller.DEFAULT.waitUntil(
          "the DDL to wait for its lock",
          () ->
              readerConnection.hasRows(
                  "SELECT FROM pg_locks WHERE NOT granted AND relation = 't'::regclass"));
      assertThat(sink.queryRows("a")).containsExactly("1");
      readerConnection.execute("COMMIT");
      schemaChangeFuture.join();
      assertThat(sink.queryRows("a, b")).containsExactly("1|null", "2|3");
    }
  }
}
