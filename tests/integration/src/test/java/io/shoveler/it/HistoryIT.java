package io.shoveler.it;

import static io.shoveler.it.DebeziumEventBuilder.deleteEvent;
import static io.shoveler.it.DebeziumEventBuilder.insertEvent;
import static io.shoveler.it.DebeziumEventBuilder.updateEvent;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.shoveler.it.SinkTaskHarness.TestRecord;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Tests that history tables get the same row versions regardless of the delivery order of changes.
 */
final class HistoryIT {
  private static final String VERSIONS_QUERY =
      "SELECT id, v, extract(epoch FROM _valid_from)::int, extract(epoch FROM _valid_to)::int, _is_current::text FROM public.t_history ORDER BY id, _position";

  private static TestRecord createRentalEvent(String op, int id, String status, int lsn) {
    String row = "{'id': " + id + ", 'v': '" + status + "'}";
    return SinkTaskHarness.createJsonRecord(
        "{'id': " + id + "}",
        "{'op': '"
            + op
            + "', 'ts_ms': "
            + lsn * 1000
            + ", 'source': {'table': 't', 'lsn': "
            + lsn
            + "}, '"
            + (op.equals("d") ? "before" : "after")
            + "': "
            + row
            + "}");
  }

  @ParameterizedTest
  @EnumSource
  void writesSameVersionsInAnyDeliveryOrder(TargetType targetType) {
    List<TestRecord> events =
        new ArrayList<>(
            List.of(
                createRentalEvent("c", 501, "active", 10),
                createRentalEvent("u", 501, "paused", 20),
                createRentalEvent("u", 501, "completed", 40),
                createRentalEvent("u", 501, "active", 30),
                createRentalEvent("c", 502, "active", 50),
                createRentalEvent("d", 502, "active", 60),
                createRentalEvent("c", 503, "a", 70),
                createRentalEvent("d", 503, "a", 80),
                createRentalEvent("c", 503, "b", 90)));
    Random random = new Random(5);
    for (int round = 0; round < 6; round++, Collections.shuffle(events, random)) {
      try (SinkTaskHarness sink = new SinkTaskHarness(targetType, "history.tables", "t")) {
        for (int delivery = 0; delivery < 2; delivery++) {
          Lists.partition(events, 1 + random.nextInt(4))
              .forEach(batch -> sink.deliverBatch(batch.toArray(TestRecord[]::new)));
          assertThat(sink.queryRows("id, v")).containsExactly("501|completed", "503|b");
          assertThat(sink.target.queryRows(VERSIONS_QUERY))
              .as("round %d", round)
              .containsExactly(
                  "501|active|10|20|false",
                  "501|paused|20|30|false",
                  "501|active|30|40|false",
                  "501|completed|40|null|true",
                  "502|active|50|60|false",
                  "503|a|70|80|false",
                  "503|b|90|null|true");
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void recordsEveryVersionWithinBatch(TargetType targetType) {
    TestRecord[] events = {
      insertEvent(1, "a").buildAt(11, 10),
      updateEvent(1, "b").buildAt(21, 20),
      deleteEvent(1, null).buildAt(31, 30),
      insertEvent(1, "c").buildAt(41, 40)
    };
    try (SinkTaskHarness sink = new SinkTaskHarness(targetType, "history.tables", "t")) {
      assertThat(sink.deliverBatch(events).deliverBatch(events).target.queryRows(VERSIONS_QUERY))
          .containsExactly("1|a|10|20|false", "1|b|20|30|false", "1|c|40|null|true");
    }
  }

  @ParameterizedTest
  @EnumSource
  void addsNoVersionForOutOfOrderSnapshotRow(TargetType targetType) {
    try (SinkTaskHarness sink = new SinkTaskHarness(targetType, "history.tables", "t")) {
      sink.deliverIndividually(
          createRentalEvent("c", 1, "a", 10),
          createRentalEvent("c", 2, "a", 11),
          createRentalEvent("c", 3, "a", 12),
          createRentalEvent("r", 1, "b", 30),
          createRentalEvent("r", 2, "b", 30),
          createRentalEvent("d", 2, "b", 40),
          // A no-op update still opens a version.
          createRentalEvent("u", 3, "b", 50),
          createRentalEvent("u", 1, "b", 20),
          createRentalEvent("u", 2, "b", 21),
          createRentalEvent("u", 3, "b", 22),
          createRentalEvent("r", 1, "b", 30),
          createRentalEvent("r", 2, "b", 30));
      assertThat(sink.target.queryRows(VERSIONS_QUERY))
          .containsExactly(
              "1|a|10|20|false",
              "1|b|20|null|true",
              "2|a|11|21|false",
              "2|b|21|40|false",
              "3|a|12|22|false",
              "3|b|22|50|false",
              "3|b|50|null|true");
    }
  }

  @Test
  void skipsLateVersionWithUnknownToastValue() {
    try (SinkTaskHarness sink = new SinkTaskHarness(TargetType.POSTGRES, "history.tables", "t")) {
      sink.deliverIndividually(
          updateEvent(1, "c").withDoc("X").buildAt(31, 30),
          updateEvent(1, "b")
              .withDoc(DebeziumEventBuilder.PLACEHOLDER)
              .buildAt(21, 20)
              .withPartition(1));
      assertThat(sink.target.queryRows("SELECT v, doc FROM public.t_history"))
          .containsExactly("c|X");
    }
  }

  @ParameterizedTest
  @EnumSource
  void togglesHistoryOnPopulatedTable(TargetType targetType) {
    try (SinkTaskHarness sink = new SinkTaskHarness(targetType)) {
      sink.deliverBatch(insertEvent(1, "a").buildAt(11, 10), insertEvent(2, "b").buildAt(12, 10));
      sink.restartTask("history.tables", "t").deliverBatch(updateEvent(1, "c").buildAt(21, 20));
      assertThat(sink.target.queryRows(VERSIONS_QUERY))
          .containsExactly("1|a|10|20|false", "1|c|20|null|true", "2|b|10|null|true");

      sink.restartTask().deliverBatch(deleteEvent(2, null).buildAt(31, 30));
      sink.restartTask("history.tables", "t").deliverBatch(insertEvent(3, "d").buildAt(41, 40));
      assertThat(sink.target.queryRows(VERSIONS_QUERY))
          .containsExactly(
              "1|a|10|20|false",
              "1|c|20|40|false",
              "1|c|40|null|true",
              "2|b|10|40|false",
              "3|d|40|null|true");
    }
  }

  @ParameterizedTest
  @EnumSource
  void keepsHistoryOfExcludedColumn(TargetType targetType) {
    try (SinkTaskHarness sink = new SinkTaskHarness(targetType, "history.tables", "t")) {
      sink.deliverBatch(insertEvent(1, "a").withDoc("X").buildAt(11, 10));
      sink.restartTask("history.tables", "t", "table.t.exclude-columns", "doc")
          .deliverBatch(updateEvent(1, "b").withDoc("Y").buildAt(21, 20));
      assertThat(sink.target.queryRows("SELECT v, doc FROM public.t_history ORDER BY v"))
          .containsExactly("a|X", "b|null");
    }
  }
}
