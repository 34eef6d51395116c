package io.shoveler.source.records;

import io.debezium.config.CommonConnectorConfig;
import io.debezium.connector.postgresql.PostgresSchemaFactory;
import io.debezium.data.Envelope;
import io.debezium.schema.SchemaFactory;
import io.debezium.schema.SchemaNameAdjuster;
import io.shoveler.connect.events.EventFormat;
import io.shoveler.core.Json;
import io.shoveler.core.TableName;
import io.shoveler.core.Temporals;
import io.shoveler.core.change.Watermark;
import io.shoveler.source.postgres.wal.WalMessage;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * Builds the Debezium records that are not row changes: heartbeats, logical messages and
 * transaction markers.
 */
public final class ControlRecordFactory {
  private final EnvelopeFactory envelopeFactory;
  private final SchemaNameAdjuster nameAdjuster;
  private final Schema heartbeatSchema;
  private final boolean providesTransactionMetadata;
  private final Map<String, Long> eventCountsByTable = new LinkedHashMap<>();
  private long totalEventCount;

  public ControlRecordFactory(EnvelopeFactory envelopeFactory) {
    this.envelopeFactory = envelopeFactory;
    nameAdjuster = envelopeFactory.config.getDebeziumConfig().schemaNameAdjuster();
    heartbeatSchema =
        EnvelopeFactory.copySchema(SchemaFactory.get().heartbeatValueSchema(nameAdjuster))
            .field(EventFormat.WATERMARK_FIELD, Schema.OPTIONAL_STRING_SCHEMA)
            .build();
    providesTransactionMetadata =
        envelopeFactory.config.getDebeziumConfig().shouldProvideTransactionMetadata();
  }

  public SourceRecord buildHeartbeat(Map<String, ?> offset, @Nullable Watermark watermark) {
    Struct key =
        new Struct(SchemaFactory.get().heartbeatKeySchema(nameAdjuster))
            .put("serverName", envelopeFactory.config.getTopicPrefix());
    Struct value =
        new Struct(heartbeatSchema)
            .put("ts_ms", envelopeFactory.clock.millis())
            .put(
                EventFormat.WATERMARK_FIELD,
                watermark == null ? null : Json.serializeCompressed(watermark));
    return buildRecord(offset, envelopeFactory.getHeartbeatTopic(), key, value);
  }

  public void emitLogicalMessage(
      WalMessage.LogicalMessage message, EventMetadata metadata, Consumer<SourceRecord> output) {
    if (!envelopeFactory
        .config
        .getDebeziumConfig()
        .getMessageFilter()
        .isIncluded(message.prefix())) {
      return;
    }
    Struct block =
        new Struct(
                PostgresSchemaFactory.get()
                    .logicalDecodingMessageMonitorBlockSchema(
                        nameAdjuster, CommonConnectorConfig.BinaryHandlingMode.BYTES))
            .put("prefix", message.prefix())
            .put("content", message.content());
    Schema schema =
        SchemaBuilder.struct()
            .name("io.debezium.connector.postgresql.MessageValue")
            .field("op", Schema.STRING_SCHEMA)
            .field("ts_ms", Schema.OPTIONAL_INT64_SCHEMA)
            .field("source", envelopeFactory.sourceSchema)
            .field("message", block.schema())
            .build();
    Struct value =
        new Struct(schema)
            .put("op", "m")
            .put("ts_ms", envelopeFactory.clock.millis())
            .put("message", block)
            .put(
                "source",
                envelopeFactory.buildSourceBlock(
                    new TableName("", ""), metadata, "false", EventFormat.EventAnnotations.NONE));
    Struct key =
        new Struct(PostgresSchemaFactory.get().logicalDecodingMessageMonitorKeySchema(nameAdjuster))
            .put("prefix", message.prefix());
    output.accept(
        buildRecord(
            metadata.offset(), envelopeFactory.config.getTopicPrefix() + ".message", key, value));
  }

  /**
   * Returns a consumer that adds transaction metadata to each change event and passes it to {@code
   * output}. Returns {@code output} itself unless {@code provide.transaction.metadata} is set.
   */
  public Consumer<SourceRecord> withTransactionMetadata(
      TableName table, EventMetadata metadata, Consumer<SourceRecord> output) {
    return !providesTransactionMetadata
        ? output
        : record -> {
          if (record.value() instanceof Struct envelope) {
            if (totalEventCount++ == 0) {
              output.accept(buildTransactionMarker("BEGIN", metadata));
            }
            envelope.put(
                Envelope.FieldName.TRANSACTION,
                new Struct(envelope.schema().field(Envelope.FieldName.TRANSACTION).schema())
                    .put("id", formatTransactionId(metadata))
                    .put("total_order", totalEventCount)
                    .put(
                        "data_collection_order",
                        eventCountsByTable.merge(table.toString(), 1L, Long::sum)));
          }
          output.accept(record);
        };
  }

  public void endTransaction(EventMetadata metadata, Consumer<SourceRecord> output) {
    if (totalEventCount > 0) {
      SourceRecord endMarker = buildTransactionMarker("END", metadata);
      Schema itemSchema = endMarker.valueSchema().field("data_collections").schema().valueSchema();
      ((Struct) endMarker.value())
          .put("event_count", totalEventCount)
          .put(
              "data_collections",
              eventCountsByTable.entrySet().stream()
                  .map(tableCount ->
                      new Struct(itemSchema)
                          .put("data_collection", tableCount.getKey())
                          .put("event_count", tableCount.getValue()))
                  .toList());
      output.accept(endMarker);
      totalEventCount = 0;
      eventCountsByTable.clear();
    }
  }

  private SourceRecord buildTransactionMarker(String status, EventMetadata metadata) {
    Struct key =
        new Struct(SchemaFactory.get().transactionKeySchema(nameAdjuster))
            .put("id", formatTransactionId(metadata));
    Struct value =
        new Struct(SchemaFactory.get().transactionValueSchema(nameAdjuster))
            .put("status", status)
            .put("id", formatTransactionId(metadata))
            .put(
                "ts_ms", (metadata.commitTimeMicros() + Temporals.UNIX_EPOCH_OFFSET_MICROS) / 1000);
    return buildRecord(
        metadata.offset(), envelopeFactory.topicNaming.transactionTopic(), key, value);
  }

  private static String formatTransactionId(EventMetadata metadata) {
    return metadata.xid() + ":" + metadata.position().transaction();
  }

  private SourceRecord buildRecord(Map<String, ?> offset, String topic, Struct key, Struct value) {
    return new SourceRecord(
        envelopeFactory.sourcePartition, offset, topic, key.schema(), key, value.schema(), value);
  }
}
