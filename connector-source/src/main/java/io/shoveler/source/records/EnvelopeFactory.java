package io.shoveler.source.records;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.debezium.config.CommonConnectorConfig;
import io.debezium.connector.postgresql.Module;
import io.debezium.data.Envelope;
import io.debezium.spi.schema.DataCollectionId;
import io.debezium.spi.topic.TopicNamingStrategy;
import io.shoveler.connect.events.EventFormat;
import io.shoveler.connect.json.StructAccessor;
import io.shoveler.core.Json;
import io.shoveler.core.TableName;
import io.shoveler.core.Temporals;
import io.shoveler.core.change.Operation;
import io.shoveler.source.config.SourceConfig;
import io.shoveler.source.postgres.catalog.ColumnMasker;
import java.time.InstantSource;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * Builds the parts that the events of all tables share: topic names, the source block and the
 * Debezium envelope.
 */
public final class EnvelopeFactory implements AutoCloseable {
  final SourceConfig config;
  final ColumnMasker masks;
  final DebeziumTypeHandling typeHandling;
  final TopicNamingStrategy<DataCollectionId> topicNaming;
  final Map<String, String> sourcePartition;
  final Schema sourceSchema;
  final InstantSource clock;

  private final Cache<RelationSchema, ChangeRecordFactory> recordFactories =
      CacheBuilder.newBuilder().maximumSize(10_000).build();
  private final String connectorType;
  private final String version = Module.version();
  private final String serverName;
  private final String databaseName;
  private final int[] sourceFieldIndexes;
  private final int[] envelopeFieldIndexes;
  private EventFormat.EventAnnotations lastAnnotations = EventFormat.EventAnnotations.NONE;
  private @Nullable String lastAnnotationsJson;

  public EnvelopeFactory(SourceConfig config, InstantSource clock) {
    this(config, Module.name(), clock);
  }

  /**
   * @param connectorType the value of {@code source.connector}
   */
  @SuppressWarnings("unchecked") // Debezium returns the raw type.
  public EnvelopeFactory(SourceConfig config, String connectorType, InstantSource clock) {
    StructAccessor.checkCompatibility();
    this.clock = clock;
    this.connectorType = connectorType;
    this.config = config;
    serverName = config.getTopicPrefix();
    databaseName = config.getDebeziumConfig().databaseName();
    masks = new ColumnMasker(config);
    typeHandling = new DebeziumTypeHandling(config);
    topicNaming =
        config
            .getDebeziumConfig()
            .getTopicNamingStrategy(CommonConnectorConfig.TOPIC_NAMING_STRATEGY);
    sourcePartition = buildSourcePartition(config);
    sourceSchema =
        copySchema(config.getDebeziumConfig().getSourceInfoStructMaker().schema())
            .field(EventFormat.POSITION_FIELD, Schema.STRING_SCHEMA)
            .field(EventFormat.ANNOTATIONS_FIELD, Schema.OPTIONAL_STRING_SCHEMA)
            .build();
    sourceFieldIndexes =
        Stream.of(
                "version",
                "connector",
                "name",
                "ts_ms",
                "snapshot",
                "db",
                "sequence",
                "ts_us",
                "ts_ns",
                "schema",
                "table",
                "txId",
                "lsn",
                EventFormat.POSITION_FIELD,
                EventFormat.ANNOTATIONS_FIELD)
            .mapToInt(name -> sourceSchema.field(name).index())
            .toArray();
    Schema envelope =
        buildEnvelopeSchema("Envelope", SchemaBuilder.struct().optional().build(), "");
    envelopeFieldIndexes =
        Stream.of(
                Envelope.FieldName.BEFORE,
                Envelope.FieldName.AFTER,
                Envelope.FieldName.SOURCE,
                Envelope.FieldName.OPERATION,
                Envelope.FieldName.TIMESTAMP,
                Envelope.FieldName.TIMESTAMP_US,
                Envelope.FieldName.TIMESTAMP_NS)
            .mapToInt(name -> envelope.field(name).index())
            .toArray();
  }

  /** Returns the source partition under which Connect stores the connector's offset. */
  public static Map<String, String> buildSourcePartition(SourceConfig config) {
    return Map.of("server", config.getTopicPrefix());
  }

  /** Returns the table of {@code record}, or null if it is not a change event. */
  public static @Nullable TableName findTableName(SourceRecord record) {
    if (record.value() instanceof Struct value
        && value.schema().field(Envelope.FieldName.AFTER) != null
        && value.get(Envelope.FieldName.SOURCE) instanceof Struct source) {
      return new TableName((String) source.get("schema"), (String) source.get("table"));
    }
    return null;
  }

  public String getHeartbeatTopic() {
    return topicNaming.heartbeatTopic();
  }

  /**
   * Returns the cached factory for {@code relationSchema}. Equal schemas share their Connect
   * schemas, which converters cache by identity.
   */
  public ChangeRecordFactory getRecordFactory(RelationSchema relationSchema) {
    return recordFactories
        .asMap()
        .computeIfAbsent(relationSchema, key -> new ChangeRecordFactory(this, key));
  }

  @Override
  public void close() {
    typeHandling.close();
  }

  Schema buildEnvelopeSchema(String name, Schema rowSchema, String description) {
    return copySchema(
            Envelope.defineSchema()
                .withName(name)
                .withRecord(rowSchema)
                .withSource(sourceSchema)
                .build()
                .schema())
        .parameter(EventFormat.TABLE_PARAMETER, description)
        .build();
  }

  Struct buildEnvelope(
      Schema schema,
      Operation operation,
      @Nullable Struct before,
      @Nullable Struct after,
      Struct source) {
    long nowMicros = Temporals.toMicros(clock.instant()) + Temporals.UNIX_EPOCH_OFFSET_MICROS;
    return buildStruct(
        schema,
        envelopeFieldIndexes,
        before,
        after,
        source,
        operation.getCode(),
        nowMicros / 1000,
        nowMicros,
        nowMicros * 1000);
  }

  Struct buildSourceBlock(
      TableName table,
      EventMetadata metadata,
      String snapshotFlag,
      EventFormat.EventAnnotations annotations) {
    if (!annotations.equals(lastAnnotations)) {
      lastAnnotations = annotations;
      lastAnnotationsJson =
          annotations.equals(EventFormat.EventAnnotations.NONE)
              ? null
              : Json.serialize(annotations);
    }
    long commitTimeMicros = metadata.commitTimeMicros() + Temporals.UNIX_EPOCH_OFFSET_MICROS;
    return buildStruct(
        sourceSchema,
        sourceFieldIndexes,
        version,
        connectorType,
        serverName,
        commitTimeMicros / 1000,
        snapshotFlag,
        databaseName,
        "[\"" + metadata.previousCommitLsn() + "\",\"" + metadata.lsn() + "\"]",
        commitTimeMicros,
        commitTimeMicros * 1000,
        table.schema(),
        table.name(),
        metadata.xid(),
        metadata.lsn(),
        metadata.position().toString(),
        lastAnnotationsJson);
  }

  private static Struct buildStruct(Schema schema, int[] fieldIndexes, @Nullable Object... values) {
    Struct struct = new Struct(schema);
    @Nullable Object[] fields = StructAccessor.getValues(struct);
    for (int i = 0; i < values.length; i++) {
      fields[fieldIndexes[i]] = values[i];
    }
    return struct;
  }

  static SchemaBuilder copySchema(Schema structSchema) {
    SchemaBuilder copy =
        SchemaBuilder.struct().name(structSchema.name()).version(structSchema.version());
    structSchema.fields().forEach(field -> copy.field(field.name(), field.schema()));
    return copy;
  }
}
