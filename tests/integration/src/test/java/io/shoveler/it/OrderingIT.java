package io.shoveler.it;

import static io.shoveler.it.DebeziumEventBuilder.PLACEHOLDER;
import static io.shoveler.it.DebeziumEventBuilder.deleteEvent;
import static io.shoveler.it.DebeziumEventBuilder.insertEvent;
import static io.shoveler.it.DebeziumEventBuilder.readEvent;
import static io.shoveler.it.DebeziumEventBuilder.truncateEvent;
import static io.shoveler.it.DebeziumEventBuilder.updateEvent;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import io.shoveler.it.SinkTaskHarness.TestRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Tests sequences of Debezium events for which ordering by LSN alone gives a wrong result. */
final class OrderingIT {
  private static final String NEW_KEY_HEADER = "__debezium.newkey";
  private static final String OLD_KEY_HEADER = "__debezium.oldkey";

  /**
   * A sequence of events and its expected result.
   *
   * @param expectedVersionCount the expected number of rows in the history table
   */
  record OrderingScenario(
      String name, List<String> expectedRows, int expectedVersionCount, List<TestRecord> events) {
    @Override
    public String toString() {
      return name;
    }
  }

  private static OrderingScenario createScenario(
      String name, String expectedRows, int expectedVersionCount, TestRecord... events) {
    return new OrderingScenario(
        name,
        Splitter.on(' ').omitEmptyStrings().splitToList(expectedRows),
        expectedVersionCount,
        List.of(events));
  }

  static Stream<Arguments> provideScenarios() {
    return Stream.of(
            createScenario(
                "an insert was blocked by a concurrent delete",
                "1|c|null",
                2,
                updateEvent(1, "b").buildAt(100, 90),
                deleteEvent(1, null).buildAt(120, 90),
                insertEvent(1, "c").buildAt(110, 130)),
            createScenario(
                "a transaction was in progress at slot creation",
                "1|b|null",
                2,
                readEvent(1, "a").buildAt(200, null),
                updateEvent(1, "b").inTransaction(7, 201).buildAt(180, null)),
            createScenario(
                "a COPY's rows share an LSN",
                "1|a|null 2|b|null 3|c|null",
                3,
                insertEvent(1, "a").buildAt(100, 90),
                insertEvent(2, "b").buildAt(100, 90),
                insertEvent(3, "c").buildAt(100, 90)),
            createScenario(
                "interleaved commits",
                "1|a|null 2|b|null",
                2,
                insertEvent(1, "a").buildAt(120, 90),
                insertEvent(2, "b").buildAt(110, 130)),
            createScenario(
                "a deferrable swap",
                "1|B|null 2|A|null",
                4,
                insertEvent(1, "A").buildAt(50, 40),
                insertEvent(2, "B").buildAt(60, 40),
                deleteEvent(1, "A").buildAt(100, 90).withHeader(NEW_KEY_HEADER),
                insertEvent(2, "A").buildAt(100, 90).withHeader(OLD_KEY_HEADER),
                deleteEvent(2, "B").buildAt(110, 90).withHeader(NEW_KEY_HEADER),
                insertEvent(1, "B").buildAt(110, 90).withHeader(OLD_KEY_HEADER)),
            createScenario(
                "an unchanged TOAST value",
                "1|1|X",
                2,
                insertEvent(1, "0").withDoc("X").buildAt(100, 90),
                updateEvent(1, "1").withDoc(PLACEHOLDER).buildAt(110, 90)),
            createScenario(
                "a primary-key update with an unchanged TOAST value",
                "2|a|X",
                2,
                insertEvent(1, "a").withDoc("X").buildAt(50, 40),
                deleteEvent(1, null).buildAt(100, 90).withHeader(NEW_KEY_HEADER),
                new TestRecord(
                    0, deleteEvent(1, null).buildAt(100, 90).key(), SchemaAndValue.NULL, List.of()),
                insertEvent(2, "a")
                    .withDoc(PLACEHOLDER)
                    .buildAt(100, 90)
                    .withHeader(OLD_KEY_HEADER)),
            createScenario(
                "the deletes and inserts of primary-key updates arrive out of order",
                "3|b|Y",
                5,
                insertEvent(1, "a").withDoc("X").buildAt(50, 40),
                insertEvent(3, "b")
                    .withDoc(PLACEHOLDER)
                    .buildAt(120, 90)
                    .withHeader(OLD_KEY_HEADER)
                    .withPartition(2),
                insertEvent(2, "a")
                    .withDoc(PLACEHOLDER)
                    .buildAt(100, 90)
                    .withHeader(OLD_KEY_HEADER)
                    .withPartition(1),
                updateEvent(2, "b").withDoc(PLACEHOLDER).buildAt(110, 90).withPartition(1),
                deleteEvent(2, null).buildAt(120, 90).withHeader(NEW_KEY_HEADER).withPartition(1),
                updateEvent(1, "a").withDoc("Y").buildAt(60, 40),
                deleteEvent(1, null).buildAt(100, 90).withHeader(NEW_KEY_HEADER)),
            createScenario(
                "an insert is replayed after its delete",
                "",
                1,
                insertEvent(1, "a").buildAt(100, 90),
                deleteEvent(1, null).buildAt(110, 90),
                insertEvent(1, "a").buildAt(100, 90)),
            createScenario(
                "a truncate races other partitions",
                "2|b|null",
                2,
                insertEvent(2, "b").buildAt(120, 90).withPartition(1),
                truncateEvent().buildAt(110, 90).withPartition(2),
                insertEvent(1, "a").buildAt(100, 90)),
            createScenario(
                "a truncate arrives before the table's first row",
                "2|b|null",
                2,
                truncateEvent().buildAt(110, 90).withPartition(2),
                insertEvent(1, "a").buildAt(100, 90),
                insertEvent(2, "b").buildAt(120, 90).withPartition(1)),
            createScenario(
                "an incremental snapshot's row",
                "1|new|null",
                2,
                insertEvent(1, "old").buildAt(100, 90),
                readEvent(1, "new").withSnapshot("incremental").buildAt(null, 300)),
            createScenario(
                "a blocking snapshot after a backfill",
                "1|a|7",
                2,
                insertEvent(1, "a").buildAt(120, 90),
                readEvent(1, "a").withDoc("7").buildAt(110, 130)),
            createScenario(
                "a row was deleted before a second snapshot",
                "1|a|null",
                2,
                readEvent(1, "a").buildAt(100, null),
                readEvent(2, "b").withSnapshot("last").buildAt(100, null),
                readEvent(1, "a").withSnapshot("last").buildAt(500, null)),
            createScenario(
                "a second snapshot is interrupted",
                "1|a|null 2|b|null",
                2,
                readEvent(1, "a").buildAt(100, null),
                readEvent(2, "b").withSnapshot("last").buildAt(100, null),
                readEvent(1, "a").buildAt(500, null)),
            createScenario(
                "LSNs decrease after a restore",
                "1|c|null",
                3,
                updateEvent(1, "a").inTransaction(1, 10).buildAt(9000, 8990),
                readEvent(1, "b").inTransaction(2, 20).buildAt(300, null),
                updateEvent(1, "c").inTransaction(3, 30).buildAt(320, null)),
            createScenario(
                "a restart inside the first transaction",
                "1|d|null",
                4,
                insertEvent(1, "a").inTransaction(7, 200).buildAt(110, null),
                updateEvent(1, "b").inTransaction(7, 200).buildAt(120, null),
                updateEvent(1, "c").inTransaction(7, 200).buildAt(130, null),
                updateEvent(1, "b").inTransaction(7, 200).buildAt(120, 110),
                updateEvent(1, "c").inTransaction(7, 200).buildAt(130, 110),
                updateEvent(1, "d").inTransaction(7, 200).buildAt(140, 110)),
            createScenario(
                "duplicate rows in a keyless table, with a replay",
                "1|a|null 1|a|null 2|b|null",
                4,
                insertEvent(2, "b").withoutKey().buildAt(95, 90),
                insertEvent(1, "a").withoutKey().buildAt(100, 90),
                insertEvent(1, "a").withoutKey().buildAt(100, 90),
                insertEvent(2, "b").withoutKey().buildAt(95, 90),
                insertEvent(1, "a").withoutKey().buildAt(100, 90),
                insertEvent(1, "a").withoutKey().buildAt(100, 90),
                insertEvent(1, "a").withoutKey().buildAt(100, 90),
                deleteEvent(1, "a").withoutKey().buildAt(120, 110)))
        .flatMap(scenario ->
            Stream.of(TargetType.values()).map(targetType -> Arguments.of(scenario, targetType)));
  }

  @ParameterizedTest(name = "{0}, {1}")
  @MethodSource("provideScenarios")
  void convergesUnderAnyBatchingAndRedelivery(OrderingScenario scenario, TargetType targetType) {
    TestRecord[] events = scenario.events().toArray(TestRecord[]::new);
    for (boolean singleBatch : new boolean[] {true, false}) {
      try (SinkTaskHarness sink = new SinkTaskHarness(targetType, "history.tables", "t")) {
        for (int delivery = 0; delivery < 2; delivery++) {
          var _ = singleBatch ? sink.deliverBatch(events) : sink.deliverIndividually(events);
          assertThat(sink.queryRows("id, v, doc"))
              .as("delivery %d, single batch: %s", delivery, singleBatch)
              .isEqualTo(scenario.expectedRows());
          assertThat(
                  sink.target.queryRows(
                      "SELECT count(*), count(*) FILTER (WHERE _is_current) FROM public.t_history"))
              .as("history of delivery %d, single batch: %s", delivery, singleBatch)
              .containsExactly(
                  scenario.expectedVersionCount() + "|" + scenario.expectedRows().size());
        }
        assertThat(sink.target.queryPostgres("SELECT waiting_changes FROM shoveler.tables"))
            .containsExactly("0");
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void rejectsDeleteWithPlaceholderKey(TargetType targetType) {
    TestRecord[] events = {
      insertEvent(0, "z").withDoc("0").buildAt(50, 40),
      insertEvent(1, "a").withDoc("10").buildAt(60, 40),
      deleteEvent(0, null).withDoc("10").buildAt(100, 90)
    };
    try (SinkTaskHarness sink = new SinkTaskHarness(targetType)) {
      assertThatThrownBy(() -> sink.deliverBatch(events))
          .hasMessageContainingAll("offset 2", "public.t", "\"doc\"", "id-columns");
      assertThat(sink.queryRows("id, v")).containsExactly("0|z", "1|a");
    }
    try (SinkTaskHarness sink = new SinkTaskHarness(targetType, "table.t.id-columns", "doc")) {
      assertThat(sink.deliverBatch(events).queryRows("id, v")).containsExactly("0|z");
    }
  }

  @ParameterizedTest
  @EnumSource
  void deduplicatesKeylessSnapshotRowsAfterOffsetReset(TargetType targetType) {
    TestRecord row = readEvent(1, "a").withoutKey().buildAt(100, null);
    try (SinkTaskHarness sink = new SinkTaskHarness(targetType)) {
      assertThat(
              sink.deliverBatch(row, row)
                  .resetOffsets()
                  .deliverBatch(row, row, row)
                  .queryRows("id"))
          .hasSize(3);
    }
  }

  @ParameterizedTest
  @EnumSource
  void completesKeyUpdateAcrossTypeChange(TargetType targetType) {
    try (SinkTaskHarness sink =
        new SinkTaskHarness(targetType, "table.t.column-types", "doc:bytea")) {
      sink.deliverBatch(
          insertEvent(1, "a").withDoc("\\x3432").buildAt(50, 40),
          deleteEvent(1, null).buildAt(100, 90).withHeader(NEW_KEY_HEADER));
      sink.restartTask("table.t.column-types", "doc:text")
          .deliverBatch(
              insertEvent(2, "a")
                  .withDoc(PLACEHOLDER)
                  .buildAt(100, 90)
                  .withHeader(OLD_KEY_HEADER)
                  .withPartition(1));
      assertThat(sink.queryRows("id, doc")).containsExactly("2|\\x3432");
    }
  }

  @ParameterizedTest
  @EnumSource
  void failsOnIncompatibleTypeDuringKeyUpdate(TargetType targetType) {
    TestRecord insert =
        insertEvent(2, "a")
            .withDoc(PLACEHOLDER)
            .buildAt(100, 90)
            .withHeader(OLD_KEY_HEADER)
            .withPartition(1);
    try (SinkTaskHarness sink = new SinkTaskHarness(targetType)) {
      sink.deliverBatch(
          insertEvent(1, "a").withDoc("X").buildAt(50, 40),
          deleteEvent(1, null).buildAt(100, 90).withHeader(NEW_KEY_HEADER));
      sink.restartTask("table.t.column-types", "doc:int4");
      assertThatThrownBy(() -> sink.deliverBatch(insert))
          .hasMessageContainingAll("public.t", "doc", "column-types");
      sink.restartTask("table.t.column-types", "doc:varchar(5)").deliverBatch(insert);
      assertThat(sink.queryRows("id, doc")).containsExactly("2|X");
    }
  }

  @ParameterizedTest
  @EnumSource
  void appliesTruncateWithAnyLatePartition(TargetType targetType) {
    List<TestRecord> events = new ArrayList<>();
    IntStream.rangeClosed(1, 100)
        .forEach(
            id -> events.add(insertEvent(id, "old").buildAt(100 + id, 90).withPartition(id % 3)));
    events.add(truncateEvent().buildAt(310, 300));
    IntStream.rangeClosed(101, 110)
        .forEach(
            id -> events.add(insertEvent(id, "new").buildAt(400 + id, 400).withPartition(id % 3)));
    for (int latePartition : List.of(0, 1, 2)) {
      try (SinkTaskHarness sink = new SinkTaskHarness(targetType, "history.tables", "public\\.t")) {
        sink.deliverBatch(
            events.stream()
                .filter(event -> event.partition() != latePartition)
                .toArray(TestRecord[]::new));
        sink.deliverBatch(
            events.stream()
                .filter(event -> event.partition() == latePartition)
                .toArray(TestRecord[]::new));
        assertThat(sink.target.queryRows("SELECT min(id), max(id), count(*) FROM public.t"))
            .containsExactly("101|110|10");
        assertThat(
                sink.target.queryRows(
                    "SELECT v, count(*), max(extract(epoch FROM _valid_to))::int, min(extract(epoch FROM _valid_to))::int FROM public.t_history GROUP BY v ORDER BY v"))
            .containsExactly("new|10|null|null", "old|100|300|300");
      }
    }
  }
}
