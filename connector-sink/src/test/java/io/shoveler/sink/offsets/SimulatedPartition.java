package io.shoveler.sink.offsets;

import com.google.common.base.Ticker;
import io.shoveler.connect.events.EventFormat;
import io.shoveler.core.ColumnType;
import io.shoveler.core.Json;
import io.shoveler.core.Position;
import io.shoveler.core.change.RecordFormat;
import io.shoveler.core.change.SourceColumn;
import io.shoveler.core.change.SourceTable;
import io.shoveler.core.change.SourceTableId;
import io.shoveler.engine.apply.ControlEvent;
import io.shoveler.engine.apply.DecodedRecord;
import io.shoveler.engine.state.KafkaPartition;
import io.shoveler.engine.state.StoredOffset;
import io.shoveler.sink.PostgresSinkConnector;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;

/** One Kafka partition, a consumer that feeds it to a {@link PartitionCursor}, and their clocks. */
final class SimulatedPartition {
  enum SimulatedRecordKind {
    SHOVELER_EVENT,
    FOREIGN_EVENT,
    PLAIN_ROW,
    HEARTBEAT,
    TOMBSTONE
  }

  private static final KafkaPartition PARTITION = new KafkaPartition("shop.public.orders", 0);
  private static final Instant START_TIME = Instant.parse("2030-01-01T00:00:00Z");
  private static final Schema HEARTBEAT_SCHEMA =
      SchemaBuilder.struct().name("io.debezium.connector.common.Heartbeat").build();
  private static final SourceTable TABLE =
      new SourceTable(
          new SourceTableId("shop", "shop", "public", "orders"),
          RecordFormat.SHOVELER,
          0,
          List.of(SourceColumn.of("id", ColumnType.INT64)),
          List.of("id"),
          false,
          null);
  private static final Schema ROW_SCHEMA =
      SchemaBuilder.struct().field("id", Schema.INT64_SCHEMA).build();
  private static final Schema SOURCE_SCHEMA =
      SchemaBuilder.struct()
          .field(EventFormat.POSITION_FIELD, Schema.STRING_SCHEMA)
          .field(EventFormat.ANNOTATIONS_FIELD, Schema.STRING_SCHEMA)
          .build();
  private static final Schema ENVELOPE_SCHEMA =
      SchemaBuilder.struct()
          .parameter(EventFormat.TABLE_PARAMETER, Json.serialize(TABLE))
          .field("op", Schema.STRING_SCHEMA)
          .field("after", ROW_SCHEMA)
          .field("source", SOURCE_SCHEMA)
          .build();
  private static final int MAX_POLL_RECORDS = 500;

  /** The records in the partition, by offset. */
  final NavigableMap<Long, SinkRecord> log = new TreeMap<>();

  final List<DecodedRecord> decodedRecords = new ArrayList<>();

  /** The offsets to which the cursor has moved the consumer since it was created. */
  final List<Long> seekOffsets = new ArrayList<>();

  PartitionCursor cursor;

  private final DecodeContext decodeContext;
  private Duration elapsed = Duration.ZERO;
  private long consumerPosition;

  SimulatedPartition(boolean firstRecordRequired) {
    decodeContext =
        new PostgresSinkConnector()
            .createComponentFactory(
                Map.of(
                    "connection.url",
                    "jdbc:postgresql://localhost/unused",
                    "first.record.required",
                    String.valueOf(firstRecordRequired)))
            .createDecodeContext(false);
    resumeFrom(new StoredOffset(null, null));
  }

  void advanceTime(Duration duration) {
    elapsed = elapsed.plus(duration);
  }

  /** Appends Shoveler events at {@code offsets}. Their timestamp is the current time. */
  void appendEvents(long... offsets) {
    appendRecords(SimulatedRecordKind.SHOVELER_EVENT, offsets);
  }

  void appendRecords(SimulatedRecordKind kind, long... offsets) {
    for (long offset : offsets) {
      Object value = createValue(kind, offset);
      log.put(
          offset,
          new SinkRecord(
              PARTITION.topic(),
              PARTITION.number(),
              null,
              null,
              value instanceof Struct struct ? struct.schema() : null,
              value,
              offset,
              START_TIME.plus(elapsed).toEpochMilli(),
              TimestampType.CREATE_TIME));
    }
  }

  /** Polls until the consumer is at the end of the partition. */
  void consumeAll() {
    for (int pollCount = 0; log.ceilingKey(consumerPosition) != null; pollCount++) {
      if (pollCount > 100) {
        throw new AssertionError("The cursor does not stop seeking: " + seekOffsets);
      }
      pollOnce();
    }
  }

  void pollOnce() {
    deliverRecords(
        log.tailMap(consumerPosition).values().stream().limit(MAX_POLL_RECORDS).toList());
  }

  /** Delivers one poll as the task does: a seek discards the rest of it. */
  void deliverRecords(List<SinkRecord> records) {
    for (int i = 0; i < records.size(); i++) {
      OptionalLong seekOffset =
          cursor.processRecord(records.get(i), i == 0, records.size(), decodedRecords);
      if (seekOffset.isPresent()) {
        seekTo(seekOffset.getAsLong());
        return;
      }
      consumerPosition = records.get(i).kafkaOffset() + 1;
    }
  }

  void seekTo(long offset) {
    seekOffsets.add(offset);
    consumerPosition = offset;
  }

  /** Replaces the cursor with one that resumes from what the last decoded record would commit. */
  void restartTask() {
    DecodedRecord lastRecord = decodedRecords.getLast();
    resumeFrom(new StoredOffset(lastRecord.offset() + 1, Json.serialize(lastRecord.readerState())));
  }

  void resumeFrom(StoredOffset storedOffset) {
    Ticker ticker =
        new Ticker() {
          @Override
          public long read() {
            // A monotonic clock has an arbitrary origin, and may overflow.
            return Long.MAX_VALUE + elapsed.toNanos();
          }
        };
    cursor =
        new PartitionCursor(
            PARTITION, storedOffset, decodeContext, ticker, () -> START_TIME.plus(elapsed));
    consumerPosition = cursor.getSeekOffset();
    seekOffsets.clear();
  }

  /** Describes each decoded record by its offset, or by the failure that it reports. */
  List<String> describeOutput() {
    return decodedRecords.stream()
        .map(record ->
            switch (record.controlEvent()) {
              case null -> String.valueOf(record.offset());
              case ControlEvent.WatermarkEvent _ -> "watermark " + record.offset();
              case ControlEvent.OffsetGap gap ->
                  "lost " + gap.firstOffset() + "-" + record.offset();
              case ControlEvent.TopicRecreated _ -> "recreated";
              case ControlEvent.UndecodableRecord _ -> "undecodable " + record.offset();
            })
        .toList();
  }

  private static Object createValue(SimulatedRecordKind kind, long offset) {
    Map<String, Object> row = Map.of("id", offset);
    return switch (kind) {
      case SHOVELER_EVENT ->
          new Struct(ENVELOPE_SCHEMA)
              .put("op", "c")
              .put("after", new Struct(ROW_SCHEMA).put("id", offset))
              .put(
                  "source",
                  new Struct(SOURCE_SCHEMA)
                      .put(EventFormat.POSITION_FIELD, new Position(0, offset, 0).toString())
                      .put(EventFormat.ANNOTATIONS_FIELD, ""));
      case FOREIGN_EVENT -> Map.of("op", "c", "after", row, "source", Map.of("table", "orders"));
      case PLAIN_ROW -> row;
      case HEARTBEAT -> new Struct(HEARTBEAT_SCHEMA);
      case TOMBSTONE -> null;
    };
  }
}
