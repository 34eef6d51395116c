package io.shoveler.connect.events;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shoveler.connect.json.MessageReader;
import io.shoveler.core.BadDataException;
import io.shoveler.core.ColumnType;
import io.shoveler.core.ColumnValues;
import io.shoveler.core.Json;
import io.shoveler.core.RecordLimits;
import io.shoveler.core.change.ChangeEvent;
import io.shoveler.core.change.RecordFormat;
import io.shoveler.core.change.SourceColumn;
import io.shoveler.core.change.SourceTable;
import io.shoveler.core.change.SourceTableId;
import io.shoveler.core.change.UnavailableValue;
import io.shoveler.stack.MutationFuzzer;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Fuzzes the path from message bytes to change events. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
final class RecordDecodingFuzzTest {
  private static final List<Class<? extends RuntimeException>> EXPECTED_EXCEPTIONS =
      List.of(DataException.class, BadDataException.class);

  private MessageReader reader = MessageReader.forEnvelopes(4096);
  private final EventParser parser =
      new EventParser(
          new DecodeOptions(
              EventFormat.DEFAULT_PLACEHOLDER,
              true,
              (_, _) -> DecodeOptions.TableDecodeOptions.DEFAULTS),
          false,
          InstantSource.fixed(Instant.EPOCH));

  private static String buildFieldSchema(String name, String type, String extraAttributes) {
    return "{'type':'%s','optional':true,'field':'%s'%s}".formatted(type, name, extraAttributes);
  }

  private static String buildRowMessage(String field, String value) {
    return "{'schema':{'type':'struct','fields':[%s]},'payload':{'v':%s}}"
        .formatted(field, value)
        .replace('\'', '"');
  }

  private static String buildLogicalTypeMessage(
      String type, String name, String extraAttributes, String value) {
    return buildRowMessage(
        buildFieldSchema("v", type, ",'name':'" + name + "'" + extraAttributes), value);
  }

  private List<ChangeEvent> decodeRecord(String text) {
    SchemaAndValue value = reader.readMessage("t", text.getBytes(ISO_8859_1));
    return decodeRecord(value.schema(), value.value());
  }

  private List<ChangeEvent> decodeRecord(Schema schema, Object value) {
    return new PartitionDecoder(parser, PartitionDecoder.DecoderState.INITIAL)
        .decodeRecord(new SinkRecord("t", 0, null, null, schema, value, 0));
  }

  @Test
  void decodesOrRejectsValuesWithSchemas() {
    MutationFuzzer.run(
        List.of(
            buildRowMessage(buildFieldSchema("v", "int32", ",'default':7"), "1"),
            buildRowMessage(buildFieldSchema("v", "double", ""), "'NaN'"),
            buildRowMessage(
                buildFieldSchema("v", "array", ",'items':{'type':'bytes'}"), "['AQ==']"),
            buildRowMessage(
                buildFieldSchema("v", "map", ",'keys':{'type':'int8'},'values':{'type':'string'}"),
                "[[1,'a']]"),
            buildLogicalTypeMessage(
                "bytes",
                Decimal.LOGICAL_NAME,
                ",'parameters':{'scale':'2','connect.decimal.precision':'9'}",
                "1.25"),
            buildLogicalTypeMessage("int32", "org.apache.kafka.connect.data.Time", "", "1000"),
            buildLogicalTypeMessage(
                "int64", "org.apache.kafka.connect.data.Timestamp", ",'default':1", "2"),
            buildLogicalTypeMessage("int64", "io.debezium.time.MicroTime", "", "3"),
            buildLogicalTypeMessage(
                "bytes", "io.debezium.data.Bits", ",'parameters':{'length':'4'}", "'AQ=='"),
            buildLogicalTypeMessage(
                "string", "io.debezium.time.Interval", "", "'P1Y2M3DT4H5M6.7S'"),
            buildLogicalTypeMessage(
                "string", "io.debezium.time.ZonedTimestamp", "", "'2026-01-02T03:04:05.6Z'"),
            buildLogicalTypeMessage(
                "struct",
                "io.debezium.data.VariableScaleDecimal",
                ",'fields':["
                    + buildFieldSchema("scale", "int32", "")
                    + ","
                    + buildFieldSchema("value", "bytes", "")
                    + "]",
                "{'scale':1,'value':'AQ=='}")),
        EXPECTED_EXCEPTIONS,
        text -> decodeRecord(text).forEach(RecordDecodingFuzzTest::formatValues));
  }

  @Test
  void decodesOrRejectsEnvelopesWithSchemas() {
    String table =
        Json.serialize(
            Json.serialize(
                new SourceTable(
                    new SourceTableId("a", "b", "c", "d"),
                    RecordFormat.SHOVELER,
                    1,
                    List.of(SourceColumn.of("id", ColumnType.ofNumeric(9, 2))),
                    List.of("id"),
                    false,
                    null)));
    String envelope =
        "{'schema':{'type':'struct','parameters':{'shoveler.table':%s},'fields':[%s,%s,%s]},'payload':{'op':'u','after':{'id':'1'},'source':{%s}}}";
    String after =
        buildFieldSchema(
            "after", "struct", ",'fields':[" + buildFieldSchema("id", "string", "") + "]");
    MutationFuzzer.run(
        Map.of(
                List.of("position", "notes"),
                    "'position':'1-2-3','notes':'{\\'after\\':{\\'id\\':\\'1.50\\'},\\'unchanged\\':[\\'x\\'],\\'handover\\':\\'1-2-3\\',\\'copy\\':{\\'start\\':\\'1-1-1\\'}}'",
                List.of("lsn", "sequence"), "'lsn':'0/16B3748','sequence':'[\\'12\\',\\'13\\']'")
            .entrySet()
            .stream()
            .map(source ->
                envelope
                    .formatted(
                        table,
                        buildFieldSchema("op", "string", ""),
                        after,
                        buildFieldSchema(
                            "source",
                            "struct",
                            source.getKey().stream()
                                .map(name -> buildFieldSchema(name, "string", ""))
                                .collect(joining(",", ",'fields':[", "]"))),
                        source.getValue())
                    .replace('\'', '"'))
            .sorted()
            .toList(),
        EXPECTED_EXCEPTIONS,
        text -> decodeRecord(text).forEach(RecordDecodingFuzzTest::formatValues));
  }

  @Test
  void decodesOrRejectsSchemalessRecords() {
    reader = MessageReader.forPayloads(null);
    MutationFuzzer.run(
        Stream.of(
                "{'n':1,'x':-2.5e3,'big':123456789012345678901.5,'t':'a\\u00e9','o':{'a':[1,null,{}]},'b':true}",
                "{'op':'u','ts_ms':5,'source':{'table':'t','lsn':10},'before':{'id':1},'after':{'id':1.5}}",
                "{'id':1,'_row_id':'0102','_row_id_fields':['id'],'__deleted':'true'}")
            .map(text -> text.replace('\'', '"'))
            .toList(),
        EXPECTED_EXCEPTIONS,
        text -> decodeRecord(text).forEach(RecordDecodingFuzzTest::formatValues));
  }

  @Test
  void enforcesRecordLimits() {
    reader = MessageReader.forPayloads(null);
    IntFunction<String> nestedJson = depth -> "{\"a\":".repeat(depth) + "1" + "}".repeat(depth);
    IntFunction<String> wideJson =
        columnCount ->
            IntStream.range(0, columnCount)
                .mapToObj(n -> "\"c" + n + "\":1")
                .collect(joining(",", "{", "}"));
    assertThat(decodeRecord(nestedJson.apply(1000)).getFirst().after())
        .containsExactly(nestedJson.apply(999));
    assertThatThrownBy(() -> decodeRecord(nestedJson.apply(1001)))
        .hasMessageContaining("deeper than 1000 levels");
    // Another converter may not enforce the nesting limit.
    Object nested =
        Stream.<Object>iterate(1, inner -> List.of(inner)).skip(50_000).findFirst().orElseThrow();
    assertThatThrownBy(() -> decodeRecord(null, Map.of("a", nested)))
        .hasMessageContainingAll("column \"a\"", "deeper than 1000 levels");

    assertThat(decodeRecord(wideJson.apply(1600)).getFirst().after()).hasSize(1600);
    assertThatThrownBy(() -> decodeRecord(wideJson.apply(200_000)))
        .hasMessageContaining("200000 columns, and the limit is 1600");

    byte[] oversizedBytes = new byte[(int) RecordLimits.MAX_RECORD_BYTES + 1];
    assertThatThrownBy(() -> reader.readMessage("t", oversizedBytes))
        .hasMessageContainingAll("topic t", "1/16 of the maximum heap size");
    assertThatThrownBy(() -> decodeRecord(null, Map.of("a", oversizedBytes)))
        .hasMessageContainingAll("1/16 of the maximum heap size", "-Xmx");
  }

  /** Formats every value of the new row, as a target would. */
  private static void formatValues(ChangeEvent change) {
    for (int i = 0; change.after() != null && i < change.after().length; i++) {
      Object value = change.after()[i];
      if (value != null && !(value instanceof UnavailableValue)) {
        assertThat(ColumnValues.formatValue(change.table().columns().get(i).type(), value))
            .isNotNull();
      }
    }
  }
}
