package io.shoveler.connect.events;

import io.shoveler.core.BadDataException;
import io.shoveler.core.Hint;
import io.shoveler.core.RowId;
import io.shoveler.core.change.Operation;
import io.shoveler.core.change.RecordFormat;
import io.shoveler.core.change.SourceTableId;
import java.time.InstantSource;
import java.util.List;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Parses records whose value is a row without an envelope: plain records and flattened change
 * events.
 *
 * @param useRecordKeys whether the record key identifies the row of every record, instead of only
 *     that of a flattened Debezium event
 */
record FlatRecordParser(RowDecoderCache decoders, boolean useRecordKeys, InstantSource clock) {
  ParsedEvent parseEvent(ConnectRecord<?> record, RecordView value) {
    if (record.headers().lastWithName(EventFormat.INEXACT_HEADER) != null) {
      throw new BadDataException(
          "flattening has dropped the values that were in the event's source block",
          "Remove ExtractNewRecordState: the sink reads change events itself");
    }
    boolean flattened = isFlattened(record);
    SourceTableId tableId = deriveSourceTableId(record.topic(), flattened);
    EmbeddedRowId embeddedId = EmbeddedRowId.extractFrom(value);
    Object key = flattened || useRecordKeys || embeddedId != null ? record.key() : null;
    Schema schema = value.value() instanceof Struct struct ? struct.schema() : null;
    RowDecoder decoder =
        decoders.getDecoder(
            new RowDecoderCache.DecoderRequest(
                tableId,
                record.topic(),
                RecordFormat.PLAIN,
                flattened,
                true,
                schema,
                schema,
                key == null ? null : record.keySchema(),
                embeddedId == null ? null : embeddedId.columns()),
            key,
            List.of(value));
    boolean deleted = value.getText("__deleted").equals("true");
    @Nullable Object[] row =
        deleted
            ? decoder.decodeOldRow(value.value(), key, null)
            : decoder.decodeRow(
                value.value(),
                key,
                flattened
                    ? RowDecoder.PlaceholderMode.PLACEHOLDERS_AND_NULLS
                    : RowDecoder.PlaceholderMode.NONE,
                null);
    RowId rowId = embeddedId == null ? decoder.computeRowId(row) : embeddedId.rowId();
    if (rowId == null && (deleted || value.getText("__op").equals("u"))) {
      throw new BadDataException(
          "the record updates or deletes a row of a table without a key, and flattening has dropped the old row",
          Hint.ofIdColumns("Remove ExtractNewRecordState, or set %s"));
    }
    return new ParsedEvent(
        decoder,
        deleted ? Operation.DELETE : Operation.INSERT,
        new RecordView(null),
        EventTimestamps.readTimestampMicros(
            value, "__source_", EventTimestamps.getRecordTimestampMicros(record, clock)),
        rowId,
        deleted ? row : null,
        deleted ? null : row,
        false,
        EventFormat.EventAnnotations.NONE);
  }

  /** Parses a tombstone as a delete of its key. Returns null if the table has no key. */
  @Nullable ParsedEvent parseTombstone(ConnectRecord<?> record, boolean flattened) {
    SourceTableId tableId = deriveSourceTableId(record.topic(), flattened);
    if (record.key() == null
        || !(flattened
            || !decoders.getTableOptions(tableId, record.topic()).idColumns().isEmpty())) {
      return null;
    }
    RowDecoder decoder =
        decoders.getDecoder(
            new RowDecoderCache.DecoderRequest(
                tableId,
                record.topic(),
                RecordFormat.PLAIN,
                flattened,
                true,
                null,
                null,
                record.keySchema(),
                null),
            record.key(),
            List.of());
    return createDeleteFromKey(record, decoder);
  }

  ParsedEvent createDeleteFromKey(ConnectRecord<?> record, RowDecoder decoder) {
    @Nullable Object[] before =
        decoder.decodeRow(null, record.key(), RowDecoder.PlaceholderMode.NONE, null);
    return new ParsedEvent(
        decoder,
        Operation.DELETE,
        new RecordView(null),
        EventTimestamps.getRecordTimestampMicros(record, clock),
        decoder.computeRowId(before),
        before,
        null,
        false,
        EventFormat.EventAnnotations.NONE);
  }

  /** Returns whether {@code record} is a change event that ExtractNewRecordState has flattened. */
  static boolean isFlattened(ConnectRecord<?> record) {
    return new RecordView(record.value()).hasField("__deleted")
        || (schemaNameEndsWith(record.keySchema(), ".Key")
            && (record.value() == null || schemaNameEndsWith(record.valueSchema(), ".Value")));
  }

  /**
   * Derives the source table from {@code topic}. Debezium topics are named {@code
   * prefix.schema.table}.
   */
  static SourceTableId deriveSourceTableId(String topic, boolean flattened) {
    int lastDotIndex = topic.lastIndexOf('.');
    int previousDotIndex = topic.lastIndexOf('.', lastDotIndex - 1);
    return flattened && previousDotIndex > 0
        ? new SourceTableId(
            topic.substring(0, previousDotIndex),
            "",
            topic.substring(previousDotIndex + 1, lastDotIndex),
            topic.substring(lastDotIndex + 1))
        : new SourceTableId("", "", "", topic);
  }

  static boolean schemaNameEndsWith(@Nullable Schema schema, String suffix) {
    return schema != null && schema.name() != null && schema.name().endsWith(suffix);
  }
}
