package io.shoveler.connect.events;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Maps;
import io.shoveler.connect.json.StructAccessor;
import io.shoveler.core.BadDataException;
import io.shoveler.core.Hint;
import io.shoveler.core.Json;
import io.shoveler.core.change.Operation;
import io.shoveler.core.change.RecordFormat;
import io.shoveler.core.change.SourceTableId;
import io.shoveler.core.change.UnavailableValue;
import io.shoveler.core.change.Watermark;
import java.io.UncheckedIOException;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Parses the value of a record as a change event envelope, and delegates other records to {@link
 * FlatRecordParser}.
 */
public final class EventParser {
  private static final Map<String, Operation> OPERATIONS_BY_CODE =
      Maps.uniqueIndex(List.of(Operation.values()), Operation::getCode);

  /**
   * Matches the schemas of Debezium's heartbeats, transaction markers, schema changes and logical
   * messages.
   */
  private static final Pattern CONTROL_SCHEMA_NAME =
      Pattern.compile(
          "io\\.debezium\\.connector\\..*(Heartbeat|TransactionMetadataValue|SchemaChangeValue|MessageValue)");

  private final RowDecoderCache decoders;
  private final FlatRecordParser flatRecordParser;
  private final InstantSource clock;

  // All rows of a table snapshot have the same annotations, so the last result is cached.
  private String lastAnnotationsJson = "";
  private EventFormat.EventAnnotations lastAnnotations = EventFormat.EventAnnotations.NONE;

  /**
   * Creates a parser.
   *
   * @param useFlatRecordKeys whether the record key identifies the row of every flat record,
   *     instead of only that of a flattened Debezium event
   * @param clock supplies the change time of a record that has no timestamp
   */
  public EventParser(DecodeOptions options, boolean useFlatRecordKeys, InstantSource clock) {
    StructAccessor.checkCompatibility();
    this.clock = clock;
    this.decoders = new RowDecoderCache(options);
    this.flatRecordParser = new FlatRecordParser(decoders, useFlatRecordKeys, clock);
  }

  /**
   * Returns the row id and key columns of {@code record}, or null if it has no row or its table has
   * no key.
   */
  public @Nullable EmbeddedRowId computeRowId(ConnectRecord<?> record) {
    ParsedEvent event = record.value() == null ? null : parseEvent(record);
    return event == null || event.rowId() == null
        ? null
        : new EmbeddedRowId(event.rowId(), event.decoder().table.keyColumns());
  }

  /**
   * Returns the source table of {@code record}. It also works, as far as possible, for a malformed
   * record.
   */
  public static SourceTableId getSourceTableId(ConnectRecord<?> record) {
    RecordView value = new RecordView(record.value());
    return isEnvelope(value)
        ? parseSourceTableId(value.getView("source"), record.topic())
        : FlatRecordParser.deriveSourceTableId(
            record.topic(), FlatRecordParser.isFlattened(record));
  }

  public static boolean isHeartbeat(ConnectRecord<?> record) {
    return FlatRecordParser.schemaNameEndsWith(record.valueSchema(), ".connector.common.Heartbeat");
  }

  /** Returns the watermark in a Shoveler heartbeat, or null if {@code record} has none. */
  public static @Nullable Watermark parseWatermark(ConnectRecord<?> record) {
    String compressed =
        isHeartbeat(record)
            ? new RecordView(record.value()).getText(EventFormat.WATERMARK_FIELD)
            : "";
    try {
      return compressed.isEmpty() ? null : Json.deserializeCompressed(compressed, Watermark.class);
    } catch (UncheckedIOException _) {
      throw new BadDataException(
          "the watermark of the heartbeat is malformed",
          "Do not modify it after the source connector writes it");
    }
  }

  /** Returns whether {@code record} is a change event, either an envelope or flattened. */
  public static boolean isChangeEvent(ConnectRecord<?> record) {
    return isEnvelope(new RecordView(record.value())) || FlatRecordParser.isFlattened(record);
  }

  /** Returns whether {@code record} is a change event from a Shoveler source. */
  public static boolean isShovelerEvent(ConnectRecord<?> record) {
    return isShovelerEvent(new RecordView(record.value()).getView("source"));
  }

  private static boolean isShovelerEvent(RecordView source) {
    return source.hasField(EventFormat.POSITION_FIELD)
        && source.hasField(EventFormat.ANNOTATIONS_FIELD);
  }

  /** Parses {@code record}, or returns null if it is a control record without a row. */
  @Nullable ParsedEvent parseEvent(ConnectRecord<?> record) {
    if (!RecordView.isStructOrMap(record.value())) {
      throw new BadDataException(
          "the record value is neither a struct nor a JSON object",
          "Set value.converter to the converter that wrote the topic");
    }
    RecordView value = new RecordView(record.value());
    if (isEnvelope(value)) {
      return value.getText("op").equals("m") ? null : parseEnvelope(record, value);
    }
    Schema schema = record.valueSchema();
    if (schema != null
        && schema.name() != null
        && CONTROL_SCHEMA_NAME.matcher(schema.name()).matches()) {
      return null;
    }
    if (schema == null
        && value.hasField("payload")
        && value.hasField("schema")
        && value.getFieldNames().size() == 2) {
      throw new BadDataException(
          "the record's schema was read as data",
          "Set schemas.enable=true on the key and value converters");
    }
    return flatRecordParser.parseEvent(record, value);
  }

  FlatRecordParser getFlatRecordParser() {
    return flatRecordParser;
  }

  static boolean isEnvelope(RecordView value) {
    return value.getField("op") instanceof String
        && (RecordView.isStructOrMap(value.getField("source"))
            || RecordView.isStructOrMap(value.getField("after"))
            || RecordView.isStructOrMap(value.getField("before")));
  }

  private ParsedEvent parseEnvelope(ConnectRecord<?> record, RecordView value) {
    Operation operation = OPERATIONS_BY_CODE.get(value.getText("op"));
    if (operation == null) {
      throw new BadDataException(
          "op", "the operation is not one of r, c, u, d and t", "Fix the producer");
    }
    RecordView source = value.getView("source");
    Schema schema = value.value() instanceof Struct struct ? struct.schema() : null;
    SourceTableId tableId = parseSourceTableId(source, record.topic());
    RecordFormat recordFormat = detectRecordFormat(source, schema, tableId, record.topic());
    RecordView before = value.getView("before");
    RecordView after = value.getView("after");
    if (operation != Operation.TRUNCATE
        && !RecordView.isStructOrMap(
            operation == Operation.DELETE
                ? requireNonNullElse(before.value(), Map.of())
                : after.value())) {
      throw new BadDataException(
          operation == Operation.DELETE ? "before" : "after",
          "the field does not contain a row",
          "Fix the producer");
    }
    EmbeddedRowId embeddedId = EmbeddedRowId.extractFrom(value);
    Object key = recordFormat.declaresTableSchema() ? null : record.key();
    Field rowField =
        schema == null
            ? null
            : schema.field(
                operation == Operation.DELETE && schema.field("before") != null
                    ? "before"
                    : "after");
    RowDecoder decoder =
        decoders.getDecoder(
            new RowDecoderCache.DecoderRequest(
                tableId,
                record.topic(),
                recordFormat,
                source.hasField("connector"),
                false,
                schema,
                rowField == null || rowField.schema().type() != Schema.Type.STRUCT
                    ? null
                    : rowField.schema(),
                key == null ? null : record.keySchema(),
                embeddedId == null ? null : embeddedId.columns()),
            key,
            List.of(after, before));
    EventFormat.EventAnnotations annotations =
        recordFormat.hasEventAnnotations()
            ? parseAnnotations(source.getText(EventFormat.ANNOTATIONS_FIELD))
            : EventFormat.EventAnnotations.NONE;
    long commitTimeMicros = EventTimestamps.getCommitTimeMicros(source, value, record, clock);
    if (operation == Operation.TRUNCATE) {
      return new ParsedEvent(
          decoder, operation, source, commitTimeMicros, null, null, null, false, annotations);
    }
    boolean keyUpdate =
        !recordFormat.hasEventAnnotations()
            && !record.headers().isEmpty()
            && record
                    .headers()
                    .lastWithName(
                        operation == Operation.DELETE
                            ? EventFormat.NEW_KEY_HEADER
                            : EventFormat.OLD_KEY_HEADER)
                != null;
    // For a keyed table, the old row of an update is needed only to detect a change of an
    // overridden key.
    boolean needsBefore =
        operation == Operation.DELETE
            || decoder.table.keyColumns().isEmpty()
            || decoder.table.keyOverridden();
    @Nullable Object[] oldRow =
        needsBefore && (before.value() != null || (operation == Operation.DELETE && key != null))
            ? decoder.decodeOldRow(before.value(), key, annotations.before())
            : null;
    @Nullable Object[] newRow =
        operation == Operation.DELETE
            ? null
            : decoder.decodeRow(
                after.value(),
                key,
                getPlaceholderMode(recordFormat, operation, before, keyUpdate),
                annotations.after());
    if (newRow != null && annotations.unchangedColumns() != null) {
      annotations.unchangedColumns().stream()
          .mapToInt(decoder.table::indexOfColumn)
          .filter(index -> index >= 0)
          .forEach(index -> newRow[index] = UnavailableValue.UNCHANGED);
    }
    if (oldRow != null && decoder.lacksOverriddenKey(oldRow)) {
      if (operation == Operation.DELETE) {
        throw new BadDataException(
            "the delete carries only the source's key "
                + decoder.recordKeyColumns
                + ", not "
                + decoder.table.keyColumns(),
            Hint.ofIdColumns(
                "Run ALTER TABLE ... REPLICA IDENTITY FULL on the source, or remove %s"));
      }
      oldRow = null;
    }
    @Nullable Object[] row = newRow != null ? newRow : oldRow;
    if (row == null) {
      throw new BadDataException(
          "the delete has neither a key nor an old row",
          "Run ALTER TABLE ... REPLICA IDENTITY FULL on the source");
    }
    return new ParsedEvent(
        decoder,
        operation,
        source,
        commitTimeMicros,
        embeddedId == null ? decoder.computeRowId(row) : embeddedId.rowId(),
        oldRow,
        newRow,
        keyUpdate,
        annotations);
  }

  private RecordFormat detectRecordFormat(
      RecordView source, @Nullable Schema schema, SourceTableId tableId, String topic) {
    if (isShovelerEvent(source)) {
      return RecordFormat.SHOVELER;
    }
    if (schema == null
        && source.hasField("connector")
        && source.hasField("version")
        && !decoders.getTableOptions(tableId, topic).hasAnyTypeOverride()) {
      throw new BadDataException(
          "the Debezium event has no schema, so decimals cannot be distinguished from text, nor dates from numbers",
          Hint.ofColumnTypes(
              "Set value.converter.schemas.enable=true on both connectors, or specify the column types in %s"));
    }
    if (!source.hasField("lsn")) {
      return RecordFormat.PLAIN;
    }
    return schema != null && source.hasField("sequence")
        ? RecordFormat.DEBEZIUM
        : RecordFormat.LSN_ONLY;
  }

  private static RowDecoder.PlaceholderMode getPlaceholderMode(
      RecordFormat recordFormat, Operation operation, RecordView before, boolean keyUpdate) {
    if (recordFormat.hasEventAnnotations() || operation == Operation.READ) {
      return RowDecoder.PlaceholderMode.NONE;
    }
    return (operation == Operation.UPDATE && before.value() == null) || keyUpdate
        ? RowDecoder.PlaceholderMode.PLACEHOLDERS_AND_NULLS
        : RowDecoder.PlaceholderMode.PLACEHOLDERS;
  }

  private EventFormat.EventAnnotations parseAnnotations(String json) {
    if (!json.equals(lastAnnotationsJson)) {
      try {
        lastAnnotations =
            json.isEmpty()
                ? EventFormat.EventAnnotations.NONE
                : Json.deserialize(json, EventFormat.EventAnnotations.class);
      } catch (UncheckedIOException _) {
        throw new BadDataException(
            "source.notes is malformed", "Do not modify it after the source connector writes it");
      }
      lastAnnotationsJson = json;
    }
    return lastAnnotations;
  }

  private static SourceTableId parseSourceTableId(RecordView source, String topic) {
    String table = source.getText("table");
    String server = source.getText("name");
    return table.isEmpty()
        ? FlatRecordParser.deriveSourceTableId(topic, false)
        : new SourceTableId(
            server.isEmpty() ? topic : server,
            source.getText("db"),
            source.getText("schema"),
            table);
  }
}
