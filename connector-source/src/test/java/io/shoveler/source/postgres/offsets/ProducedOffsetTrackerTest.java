package io.shoveler.source.postgres.offsets;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ticker;
import io.shoveler.core.TableName;
import io.shoveler.core.change.Watermark.PartitionEnd;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class ProducedOffsetTrackerTest {
  private static final TableName ORDERS = new TableName("public", "orders");
  private static final TableName ITEMS = new TableName("public", "items");
  private static final Schema SOURCE_SCHEMA =
      SchemaBuilder.struct()
          .field("schema", Schema.STRING_SCHEMA)
          .field("table", Schema.STRING_SCHEMA)
          .build();
  private static final Schema ENVELOPE_SCHEMA =
      SchemaBuilder.struct()
          .field("after", Schema.OPTIONAL_STRING_SCHEMA)
          .field("source", SOURCE_SCHEMA)
          .build();

  private final ProducedOffsetTracker tracker = createTracker(null);

  @Test
  void countsFilteredAndControlRecordsWithoutRecordingTheirOffsets() {
    tracker.recordPending(2);
    tracker.acknowledgeRecord(buildChangeRecord(ORDERS), null);
    assertThat(tracker.isFullyAcknowledged()).isFalse();

    tracker.acknowledgeRecord(
        new SourceRecord(Map.of(), Map.of(), "a", null, null), buildMetadata("a", 0, 5));
    assertThat(tracker.isFullyAcknowledged()).isTrue();
    assertThat(tracker.getEndOffsets(ORDERS)).isEmpty();
  }

  @Test
  void tracksLastOffsetByTableAndPartition() {
    produceRecord(ORDERS, "a", 0, 5);
    produceRecord(ORDERS, "a", 1, 2);
    produceRecord(ORDERS, "a", 0, 6);
    produceRecord(ITEMS, "a", 0, 7);

    assertThat(tracker.getEndOffsets(ORDERS))
        .containsExactlyInAnyOrder(new PartitionEnd("a", 0, 6), new PartitionEnd("a", 1, 2));
    assertThat(tracker.getEndOffsets(ITEMS)).containsExactly(new PartitionEnd("a", 0, 7));
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 5})
  void discardsOtherPartitionsOfRecreatedTopic(long newOffset) {
    produceRecord(ORDERS, "a", 0, 5);
    produceRecord(ORDERS, "a", 1, 9);
    produceRecord(ORDERS, "b", 1, 3);
    produceRecord(ORDERS, "a", 0, newOffset);

    assertThat(tracker.getEndOffsets(ORDERS))
        .containsExactlyInAnyOrder(
            new PartitionEnd("a", 0, newOffset), new PartitionEnd("b", 1, 3));
  }

  @Test
  void retainsOnlyCapturedTables() {
    produceRecord(ORDERS, "a", 0, 5);
    produceRecord(ITEMS, "b", 0, 7);
    tracker.retainTables(Set.of(ITEMS));

    assertThat(tracker.getEndOffsets(ORDERS)).isEmpty();
    assertThat(tracker.getEndOffsets(ITEMS)).containsExactly(new PartitionEnd("b", 0, 7));
  }

  @Test
  void storesAcknowledgementsThatArriveAfterOffsetWasBuilt() {
    Map<String, ?> offset = tracker.addToOffset(Map.of("lsn", 1000L));
    produceRecord(ORDERS, "a", 0, 5);

    assertThat(createTracker(Map.copyOf(offset)).getEndOffsets(ORDERS))
        .containsExactly(new PartitionEnd("a", 0, 5));
    assertThat(ProducedOffsetTracker.removeFromOffset(offset)).isEqualTo(Map.of("lsn", 1000L));
  }

  private void produceRecord(TableName table, String topic, int partition, long offset) {
    tracker.recordPending(1);
    tracker.acknowledgeRecord(buildChangeRecord(table), buildMetadata(topic, partition, offset));
  }

  private static ProducedOffsetTracker createTracker(@Nullable Map<String, ?> offset) {
    return new ProducedOffsetTracker("shop", offset, Ticker.systemTicker());
  }

  private static RecordMetadata buildMetadata(String topic, int partition, long offset) {
    return new RecordMetadata(new TopicPartition(topic, partition), offset, 0, 0, 0, 0);
  }

  private static SourceRecord buildChangeRecord(TableName table) {
    Struct source =
        new Struct(SOURCE_SCHEMA).put("schema", table.schema()).put("table", table.name());
    return new SourceRecord(
        Map.of(),
        Map.of(),
        "unrouted",
        ENVELOPE_SCHEMA,
        new Struct(ENVELOPE_SCHEMA).put("source", source));
  }
}
