package io.shoveler.source.records;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.debezium.relational.Column;
import io.debezium.relational.Key;
import io.debezium.relational.Table;
import io.shoveler.connect.events.EventFormat;
import io.shoveler.connect.json.StructAccessor;
import io.shoveler.core.Json;
import io.shoveler.core.Position;
import io.shoveler.core.change.Operation;
import io.shoveler.core.change.RecordFormat;
import io.shoveler.core.change.SnapshotInfo;
import io.shoveler.core.change.SourceTable;
import io.shoveler.core.change.SourceTableId;
import io.shoveler.source.config.SourceConfig;
import io.shoveler.source.postgres.wal.TextTuple;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Builds the change records for one version of a table's schema. */
public final class ChangeRecordFactory {
  private static final String NOT_SNAPSHOT = "false";

  private final EnvelopeFactory envelopeFactory;
  private final RelationSchema relationSchema;
  private final String topic;
  private final RowEncoder rowEncoder;
  private final Schema valueSchema;
  private final @Nullable Schema keySchema;
  private final List<Field> keyFields;
  private final Set<Operation> skippedOperations;
  private final boolean emitsTombstones;

  ChangeRecordFactory(EnvelopeFactory envelopeFactory, RelationSchema relationSchema) {
    this.envelopeFactory = envelopeFactory;
    this.relationSchema = relationSchema;
    SourceConfig config = envelopeFactory.config;
    topic = envelopeFactory.topicNaming.dataChangeTopic(config.toTableId(relationSchema.name()));
    UnaryOperator<String> toSchemaName =
        suffix -> config.getDebeziumConfig().schemaNameAdjuster().adjust(topic + suffix);
    rowEncoder = new RowEncoder(envelopeFactory, relationSchema, toSchemaName.apply(".Value"));
    SourceTable description =
        new SourceTable(
            new SourceTableId("", "", "", ""),
            RecordFormat.SHOVELER,
            relationSchema.oid(),
            rowEncoder.columns,
            relationSchema.keyIndexes().stream()
                .map(index -> requireNonNull(rowEncoder.findField(index)).name())
                .toList(),
            false,
            relationSchema.staleReason());
    valueSchema =
        envelopeFactory.buildEnvelopeSchema(
            toSchemaName.apply(".Envelope"), rowEncoder.schema, Json.serialize(description));
    keyFields =
        resolveRecordKeyIndexes(config).stream()
            .map(rowEncoder::findField)
            .filter(Objects::nonNull)
            .toList();
    SchemaBuilder keySchemaBuilder = SchemaBuilder.struct().name(toSchemaName.apply(".Key"));
    keyFields.forEach(field -> keySchemaBuilder.field(field.name(), field.schema()));
    keySchema = keyFields.isEmpty() ? null : keySchemaBuilder.build();
    skippedOperations = Stream.of(Operation.values()).filter(config::isSkipped).collect(toSet());
    emitsTombstones = keySchema != null && config.getDebeziumConfig().isEmitTombstoneOnDelete();
  }

  public RelationSchema getSchema() {
    return relationSchema;
  }

  /**
   * Emits an insert, update or delete. A primary-key update is emitted as a delete and an insert,
   * at two positions.
   */
  public void emitChange(
      Operation operation,
      @Nullable TextTuple before,
      @Nullable TextTuple after,
      EventMetadata metadata,
      @Nullable SnapshotInfo snapshotInfo,
      Consumer<SourceRecord> output) {
    if (skippedOperations.contains(operation)
        || (before != null
            && after != null
            && after.unchangedIndexes().isEmpty()
            && envelopeFactory.config.getDebeziumConfig().skipMessagesWithoutChange()
            && rowEncoder.hasEqualEmittedValues(before, after))) {
      return;
    }
    RowEncoder.EncodedRow oldRow = before == null ? null : rowEncoder.encodeRow(before);
    RowEncoder.EncodedRow newRow = after == null ? null : rowEncoder.encodeRow(after);
    if (oldRow == null
        || newRow == null
        || relationSchema
            .extractKey(requireNonNull(before))
            .equals(relationSchema.extractKey(requireNonNull(after)))) {
      emitWithTombstone(
          buildRecord(operation, oldRow, newRow, metadata, NOT_SNAPSHOT, null, snapshotInfo),
          operation,
          output);
      return;
    }
    Position keyUpdatePosition = newRow.unchangedFields() == null ? null : metadata.position();
    SourceRecord delete =
        buildRecord(
            Operation.DELETE,
            oldRow,
            null,
            metadata,
            NOT_SNAPSHOT,
            keyUpdatePosition,
            snapshotInfo);
    SourceRecord insert =
        buildRecord(
            Operation.INSERT,
            null,
            newRow,
            metadata.withPosition(metadata.position().nextOrdinal()),
            NOT_SNAPSHOT,
            keyUpdatePosition,
            snapshotInfo);
    delete.headers().add(EventFormat.NEW_KEY_HEADER, insert.key(), keySchema);
    insert.headers().add(EventFormat.OLD_KEY_HEADER, delete.key(), keySchema);
    emitWithTombstone(delete, Operation.DELETE, output);
    output.accept(insert);
  }

  /**
   * Builds the record for a snapshot row, or for a row that is emitted only to propagate a new
   * schema.
   */
  public SourceRecord buildReadRecord(
      TextTuple row, EventMetadata metadata, @Nullable SnapshotInfo snapshotInfo) {
    return buildRecord(
        Operation.READ,
        null,
        rowEncoder.encodeRow(row),
        metadata,
        snapshotInfo != null && snapshotInfo.endPositions() != null
            ? "last_in_data_collection"
            : "true",
        null,
        snapshotInfo);
  }

  public void emitTruncate(EventMetadata metadata, Consumer<SourceRecord> output) {
    if (!skippedOperations.contains(Operation.TRUNCATE)) {
      output.accept(buildTruncateRecord(metadata));
    }
  }

  public SourceRecord buildTruncateRecord(EventMetadata metadata) {
    Struct value =
        envelopeFactory.buildEnvelope(
            valueSchema,
            Operation.TRUNCATE,
            null,
            null,
            envelopeFactory.buildSourceBlock(
                relationSchema.name(), metadata, NOT_SNAPSHOT, EventFormat.EventAnnotations.NONE));
    // With a key schema, JSON converters serialize even this null key as bytes, which compacted
    // topics require.
    return new SourceRecord(
        envelopeFactory.sourcePartition,
        metadata.offset(),
        topic,
        0,
        Schema.OPTIONAL_STRING_SCHEMA,
        null,
        valueSchema,
        value);
  }

  private void emitWithTombstone(
      SourceRecord record, Operation operation, Consumer<SourceRecord> output) {
    output.accept(record);
    if (emitsTombstones && operation == Operation.DELETE) {
      output.accept(
          record.newRecord(
              topic,
              record.kafkaPartition(),
              keySchema,
              record.key(),
              null,
              null,
              null,
              record.headers()));
    }
  }

  private SourceRecord buildRecord(
      Operation operation,
      RowEncoder.@Nullable EncodedRow before,
      RowEncoder.@Nullable EncodedRow after,
      EventMetadata metadata,
      String snapshotFlag,
      @Nullable Position keyUpdatePosition,
      @Nullable SnapshotInfo snapshotInfo) {
    EventFormat.EventAnnotations annotations =
        new EventFormat.EventAnnotations(
            before == null ? null : before.exactValues(),
            after == null ? null : after.exactValues(),
            after == null ? null : after.unchangedFields(),
            keyUpdatePosition,
            snapshotInfo);
    Struct value =
        envelopeFactory.buildEnvelope(
            valueSchema,
            operation,
            before == null ? null : before.struct(),
            after == null ? null : after.struct(),
            envelopeFactory.buildSourceBlock(
                relationSchema.name(), metadata, snapshotFlag, annotations));
    // A keyless table uses one partition, because duplicate rows can be counted only if their
    // changes stay in order.
    Integer partition = relationSchema.keyIndexes().isEmpty() ? 0 : null;
    SourceRecord record =
        new SourceRecord(
            envelopeFactory.sourcePartition,
            metadata.offset(),
            topic,
            partition,
            keySchema,
            buildKey(requireNonNull(after == null ? before : after).struct()),
            valueSchema,
            value);
    if (after != null && after.exactValues() != null) {
      record.headers().addBoolean(EventFormat.INEXACT_HEADER, true);
    }
    return record;
  }

  private @Nullable Struct buildKey(Struct row) {
    if (keySchema == null) {
      return null;
    }
    Struct key = new Struct(keySchema);
    for (int i = 0; i < keyFields.size(); i++) {
      StructAccessor.getValues(key)[i] = StructAccessor.getValues(row)[keyFields.get(i).index()];
    }
    return key;
  }

  /**
   * Returns the column indexes of the Kafka record key. {@code message.key.columns} need not be
   * unique, so it selects the partition but does not identify rows.
   */
  private List<Integer> resolveRecordKeyIndexes(SourceConfig config) {
    Key.KeyMapper mapper = config.getDebeziumConfig().getKeyMapper();
    List<String> columnNames =
        relationSchema.columns().stream().map(RelationSchema.RelationColumn::name).toList();
    List<Column> configuredColumns =
        mapper == null
            ? List.of()
            : mapper.getKeyColumns(
                Table.editor()
                    .tableId(config.toTableId(relationSchema.name()))
                    .addColumns(
                        columnNames.stream()
                            .map(name -> Column.editor().name(name).create())
                            .toList())
                    .create());
    return configuredColumns.isEmpty()
        ? relationSchema.keyIndexes()
        : configuredColumns.stream().map(column -> columnNames.indexOf(column.name())).toList();
  }
}
