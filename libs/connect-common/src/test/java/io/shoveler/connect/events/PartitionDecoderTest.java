package io.shoveler.connect.events;

import static org.assertj.core.api.Assertions.assertThat;

import io.shoveler.core.Position;
import io.shoveler.core.change.ChangeEvent;
import io.shoveler.core.change.Operation;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;

final class PartitionDecoderTest {
  private static final Instant POSTGRES_EPOCH = Instant.parse("2000-01-01T00:00:00Z");
  private static final Schema ROW_SCHEMA =
      SchemaBuilder.struct().optional().field("id", Schema.INT32_SCHEMA).build();
  private static final Schema SOURCE_SCHEMA =
      SchemaBuilder.struct()
          .field("table", Schema.STRING_SCHEMA)
          .field("ts_ms", Schema.INT64_SCHEMA)
          .field("lsn", Schema.INT64_SCHEMA)
          .field("sequence", Schema.STRING_SCHEMA)
          .build();
  private static final Schema ENVELOPE_SCHEMA =
      SchemaBuilder.struct()
          .field("op", Schema.STRING_SCHEMA)
          .field("before", ROW_SCHEMA)
          .field("after", ROW_SCHEMA)
          .field("source", SOURCE_SCHEMA)
          .build();
  private static final Struct ROW = new Struct(ROW_SCHEMA).put("id", 1);

  private final PartitionDecoder decoder =
      new PartitionDecoder(
          new EventParser(
              new DecodeOptions(
                  EventFormat.DEFAULT_PLACEHOLDER,
                  true,
                  (_, _) -> DecodeOptions.TableDecodeOptions.DEFAULTS),
              false,
              InstantSource.fixed(POSTGRES_EPOCH.plusSeconds(9))),
          PartitionDecoder.DecoderState.INITIAL);
  private long nextOffset;

  @Test
  void readsClockOnlyForRecordWithoutTimestamp() {
    var undated = new SinkRecord("t", 0, null, null, null, Map.of("id", 1), 0);
    var dated =
        new SinkRecord(
            "t",
            0,
            null,
            null,
            null,
            Map.of("id", 1),
            1,
            POSTGRES_EPOCH.toEpochMilli() + 2,
            TimestampType.CREATE_TIME);
    assertThat(decoder.decodeRecord(undated).getFirst().commitTimeMicros()).isEqualTo(9_000_000);
    assertThat(decoder.decodeRecord(dated).getFirst().commitTimeMicros()).isEqualTo(2_000);
  }

  @Test
  void ordersDebeziumTransactionsByCommitNotByLsn() {
    Position firstCommitted = decodeEnvelope("u", 100, 500, 1).position();
    Position secondCommitted = decodeEnvelope("u", 600, 200, 2).position();
    assertThat(secondCommitted).isGreaterThan(firstCommitted);
  }

  @Test
  void distinguishesReplayFromRestoredSource() {
    Position original = decodeEnvelope("u", 100, 150, 1).position();
    Position latest = decodeEnvelope("u", 600, 650, 2).position();
    assertThat(decodeEnvelope("u", 100, 150, 1).position()).isEqualTo(original);
    assertThat(decodeEnvelope("u", 100, 150, 3600).position()).isGreaterThan(latest);
  }

  @Test
  void ignoresTombstoneAfterDelete() {
    decodeEnvelope("d", 100, 150, 1);
    assertThat(decodeTombstone()).isEmpty();
  }

  @Test
  void decodesTombstoneAsDeleteAfterCompaction() {
    ChangeEvent insert = decodeEnvelope("c", 100, 150, 1);
    nextOffset++;
    ChangeEvent delete = decodeTombstone().getFirst();
    assertThat(delete.operation()).isEqualTo(Operation.DELETE);
    assertThat(delete.rowId()).isNotNull().isEqualTo(insert.rowId());
    assertThat(delete.position()).isGreaterThan(insert.position());
  }

  private ChangeEvent decodeEnvelope(
      String operation, long previousCommitLsn, long lsn, long timestampSeconds) {
    Struct source =
        new Struct(SOURCE_SCHEMA)
            .put("table", "t")
            .put("ts_ms", timestampSeconds * 1000)
            .put("lsn", lsn)
            .put("sequence", "[\"%d\",\"%d\"]".formatted(previousCommitLsn, lsn));
    Struct envelope =
        new Struct(ENVELOPE_SCHEMA)
            .put("op", operation)
            .put(operation.equals("d") ? "before" : "after", ROW)
            .put("source", source);
    return decoder
        .decodeRecord(
            new SinkRecord("t", 0, ROW_SCHEMA, ROW, ENVELOPE_SCHEMA, envelope, nextOffset++))
        .getFirst();
  }

  private List<ChangeEvent> decodeTombstone() {
    return decoder.decodeRecord(new SinkRecord("t", 0, ROW_SCHEMA, ROW, null, null, nextOffset++));
  }
}
