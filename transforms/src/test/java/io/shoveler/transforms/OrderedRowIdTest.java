package io.shoveler.transforms;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import io.shoveler.connect.events.DecodeOptions;
import io.shoveler.connect.events.EventFormat;
import io.shoveler.connect.events.EventParser;
import io.shoveler.connect.events.PartitionDecoder;
import io.shoveler.core.RowId;
import io.shoveler.core.change.ChangeEvent;
import io.shoveler.core.change.SourceColumn;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.json.JsonConverter;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests {@link OrderedRowId}, and how a sink decodes the row ids that it adds. */
final class OrderedRowIdTest {
  private static final String ID_OF_501 = "0113820b02";
  private static final Schema KEY_SCHEMA =
      SchemaBuilder.struct().field("id", Schema.INT32_SCHEMA).build();
  private static final Schema ROW_SCHEMA =
      SchemaBuilder.struct()
          .optional()
          .field("id", Schema.INT32_SCHEMA)
          .field("code", Schema.OPTIONAL_STRING_SCHEMA)
          .build();
  private static final Schema SOURCE_SCHEMA =
      SchemaBuilder.struct()
          .field("table", Schema.STRING_SCHEMA)
          .field("lsn", Schema.INT64_SCHEMA)
          .build();
  private static final Schema ENVELOPE_SCHEMA =
      SchemaBuilder.struct()
          .field("before", ROW_SCHEMA)
          .field("after", ROW_SCHEMA)
          .field("source", SOURCE_SCHEMA)
          .field("op", Schema.STRING_SCHEMA)
          .build();

  private static Struct createRow(String code) {
    return new Struct(ROW_SCHEMA).put("id", 501).put("code", code);
  }

  private static SinkRecord createRecord(Schema schema, Object value) {
    return new SinkRecord(
        "t", 0, KEY_SCHEMA, new Struct(KEY_SCHEMA).put("id", 501), schema, value, 0);
  }

  private static SinkRecord createEvent(String op, String rowField) {
    Struct value =
        new Struct(ENVELOPE_SCHEMA)
            .put("op", op)
            .put("source", new Struct(SOURCE_SCHEMA).put("table", "t").put("lsn", 1L));
    return createRecord(
        ENVELOPE_SCHEMA, rowField == null ? value : value.put(rowField, createRow("a")));
  }

  private static SinkRecord applyTransform(SinkRecord record, String fields) {
    try (OrderedRowId<SinkRecord> transform = new OrderedRowId<>()) {
      transform.configure(Map.of("fields", fields));
      return transform.apply(record);
    }
  }

  private static ChangeEvent decodeAsSink(SinkRecord record) {
    EventParser parser =
        new EventParser(
            new DecodeOptions(
                EventFormat.DEFAULT_PLACEHOLDER,
                false,
                (_, _) -> DecodeOptions.TableDecodeOptions.DEFAULTS),
            false,
            InstantSource.fixed(Instant.EPOCH));
    return Iterables.getOnlyElement(
        new PartitionDecoder(parser, PartitionDecoder.DecoderState.INITIAL).decodeRecord(record));
  }

  private static SinkRecord roundTripThroughConverter(SinkRecord record, boolean schemasEnabled) {
    try (JsonConverter converter = new JsonConverter()) {
      converter.configure(Map.of("schemas.enable", schemasEnabled), false);
      SchemaAndValue value =
          converter.toConnectData(
              "t", converter.fromConnectData("t", record.valueSchema(), record.value()));
      return createRecord(value.schema(), value.value());
    }
  }

  @ParameterizedTest
  @CsvSource({"c,after", "u,after", "d,before"})
  void addsSameRowIdAsSinkComputes(String op, String rowField) {
    SinkRecord transformed = applyTransform(createEvent(op, rowField), "");
    assertThat(new RowId(((Struct) transformed.value()).getBytes("_row_id")))
        .hasToString(ID_OF_501)
        .isEqualTo(decodeAsSink(createEvent(op, rowField)).rowId());
    assertThat(applyTransform(transformed, "").value())
        .usingRecursiveComparison()
        .isEqualTo(transformed.value());
  }

  @Test
  void usesRowIdOfConfiguredFieldsInSink() {
    for (SinkRecord record :
        List.of(createEvent("c", "after"), createRecord(ROW_SCHEMA, createRow("a")))) {
      ChangeEvent change =
          decodeAsSink(roundTripThroughConverter(applyTransform(record, "code,id"), true));
      assertThat(change.rowId()).hasToString("0120610013820b02");
      assertThat(change.table().keyColumns()).containsExactly("code", "id");
      assertThat(change.table().columns())
          .extracting(SourceColumn::name)
          .containsExactly("id", "code");
    }
  }

  @Test
  void addsSameRowIdToSchemalessRecord() {
    SinkRecord transformed =
        applyTransform(
            roundTripThroughConverter(createRecord(ROW_SCHEMA, createRow("a")), false), "");
    assertThat(((Map<?, ?>) transformed.value()).get("_row_id")).isEqualTo(ID_OF_501);
    assertThat(decodeAsSink(roundTripThroughConverter(transformed, false)).rowId())
        .hasToString(ID_OF_501);
  }

  @Test
  void leavesRecordsWithoutRowUnchanged() {
    for (SinkRecord record : List.of(createEvent("t", null), createRecord(null, null))) {
      assertThat(applyTransform(record, "")).isSameAs(record);
    }
  }

  @Test
  void reportsMissingOrNullKeyField() {
    assertThatThrownBy(() -> applyTransform(createRecord(ROW_SCHEMA, createRow("a")), "nope"))
        .isInstanceOf(DataException.class)
        .hasMessageContainingAll("topic t", "\"nope\"", "Set the transform's fields to");
    assertThatThrownBy(() -> applyTransform(createRecord(ROW_SCHEMA, createRow(null)), "code"))
        .hasMessageContainingAll("\"code\"", "NULL");
  }
}
