package io.shoveler.transforms;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Equivalence;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.shoveler.connect.events.DecodeOptions;
import io.shoveler.connect.events.EmbeddedRowId;
import io.shoveler.connect.events.EventFormat;
import io.shoveler.connect.events.EventParser;
import io.shoveler.connect.json.StructAccessor;
import io.shoveler.core.BadDataException;
import io.shoveler.core.Hint;
import io.shoveler.core.HintKind;
import io.shoveler.core.Json;
import io.shoveler.core.ShovelerVersion;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.connect.components.Versioned;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.errors.DataException;
import org.apache.kafka.connect.transforms.Transformation;
import org.jspecify.annotations.Nullable;

/**
 * Adds the order-preserving row id of a record's key, or of the configured fields, to the record's
 * value. See docs/row-ids.md.
 */
public final class OrderedRowId<R extends ConnectRecord<R>>
    implements Transformation<R>, Versioned {
  private static final String FIELDS = "fields";
  private static final ConfigDef CONFIG_DEF =
      new ConfigDef()
          .define(
              FIELDS,
              ConfigDef.Type.LIST,
              "",
              Importance.MEDIUM,
              "Fields that identify a row, in key order. Defaults to the fields of the record key.");

  private record SchemaCacheKey(Equivalence.Wrapper<Schema> schema, List<String> columns) {}

  private final Cache<SchemaCacheKey, Schema> extendedSchemas =
      CacheBuilder.newBuilder().maximumSize(10_000).build();
  private @Nullable EventParser parser;

  @Override
  public void configure(Map<String, ?> settings) {
    parser = createParser(new AbstractConfig(CONFIG_DEF, settings, false).getList(FIELDS));
  }

  @Override
  public R apply(R record) {
    EmbeddedRowId embeddedId;
    try {
      embeddedId = requireNonNull(parser, "configure must precede apply").computeRowId(record);
    } catch (BadDataException e) {
      Hint hint = e.getHint();
      throw new DataException(
          "OrderedRowId cannot compute the row id of a record of topic "
              + record.topic()
              + ": "
              + e.formatMessage(
                  hint.kind() == HintKind.CHANGE_ID_COLUMNS
                      ? hint.withSettingName("the transform's fields")
                      : hint),
          e);
    }
    if (embeddedId == null) {
      return record;
    }
    if (record.value() instanceof Struct struct) {
      Schema schema =
          extendedSchemas
              .asMap()
              .computeIfAbsent(
                  new SchemaCacheKey(
                      Equivalence.identity().wrap(struct.schema()), embeddedId.columns()),
                  _ -> addRowIdField(struct.schema(), embeddedId.columns(), record.topic()));
      Struct value = new Struct(schema);
      System.arraycopy(
          StructAccessor.getValues(struct),
          0,
          StructAccessor.getValues(value),
          0,
          struct.schema().fields().size());
      return copyWithValue(
          record, schema, value.put(EmbeddedRowId.ROW_ID_FIELD, embeddedId.rowId().getBytes()));
    }
    Map<Object, Object> value = new LinkedHashMap<>((Map<?, ?>) record.value());
    if (value.put(EmbeddedRowId.ROW_ID_FIELD, embeddedId.rowId().toString()) != null
        && !value.containsKey(EmbeddedRowId.COLUMNS_FIELD)) {
      throw createFieldConflictException(record.topic());
    }
    value.put(EmbeddedRowId.COLUMNS_FIELD, embeddedId.columns());
    return copyWithValue(record, null, value);
  }

  @Override
  public ConfigDef config() {
    return CONFIG_DEF;
  }

  @Override
  public String version() {
    return ShovelerVersion.getVersion();
  }

  @Override
  public void close() {}

  private static EventParser createParser(List<String> fields) {
    // Only the key columns must be decodable here.
    DecodeOptions.TableDecodeOptions tableOptions =
        new DecodeOptions.TableDecodeOptions(fields, _ -> true, _ -> true, true);
    return new EventParser(
        new DecodeOptions(EventFormat.DEFAULT_PLACEHOLDER, true, (_, _) -> tableOptions),
        true,
        InstantSource.system());
  }

  private static Schema addRowIdField(Schema schema, List<String> columns, String topic) {
    Field existingField = schema.field(EmbeddedRowId.ROW_ID_FIELD);
    if (existingField != null) {
      if (existingField.schema().parameters() == null
          || !existingField.schema().parameters().containsKey(EmbeddedRowId.COLUMNS_FIELD)) {
        throw createFieldConflictException(topic);
      }
      return schema;
    }
    SchemaBuilder builder =
        SchemaBuilder.struct().name(schema.name()).version(schema.version()).doc(schema.doc());
    if (schema.parameters() != null) {
      builder.parameters(schema.parameters());
    }
    if (schema.isOptional()) {
      builder.optional();
    }
    schema.fields().forEach(field -> builder.field(field.name(), field.schema()));
    return builder
        .field(
            EmbeddedRowId.ROW_ID_FIELD,
            SchemaBuilder.bytes()
                .optional()
                .parameter(EmbeddedRowId.COLUMNS_FIELD, Json.serialize(columns))
                .build())
        .build();
  }

  private static DataException createFieldConflictException(String topic) {
    return new DataException(
        "Records of topic "
            + topic
            + " already have a field named "
            + EmbeddedRowId.ROW_ID_FIELD
            + ". Rename it with ReplaceField before this transform.");
  }

  private R copyWithValue(R record, @Nullable Schema schema, Object value) {
    return record.newRecord(
        record.topic(),
        record.kafkaPartition(),
        record.keySchema(),
        record.key(),
        schema,
        value,
        record.timestamp());
  }
}
