package io.shoveler.connect.events;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Equivalence;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import io.shoveler.core.BadDataException;
import io.shoveler.core.ColumnType;
import io.shoveler.core.ColumnValues;
import io.shoveler.core.Json;
import io.shoveler.core.RecordLimits;
import io.shoveler.core.TypeKind;
import io.shoveler.core.change.DebeziumDefaultValues;
import io.shoveler.core.change.RecordFormat;
import io.shoveler.core.change.SourceColumn;
import io.shoveler.core.change.SourceTable;
import io.shoveler.core.change.SourceTableId;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** Builds and caches the {@link RowDecoder} for each distinct record schema. */
final class RowDecoderCache {
  /**
   * The fields added by flattening or {@link io.shoveler.transforms.OrderedRowId}, which are not
   * columns.
   */
  private static final Set<String> METADATA_FIELDS =
      Set.of("__deleted", EmbeddedRowId.ROW_ID_FIELD, EmbeddedRowId.COLUMNS_FIELD);

  /**
   * The inputs that determine a decoder.
   *
   * @param schema the schema of the envelope or flat record, or null if it is schemaless
   * @param rowSchema the schema of the row within {@code schema}
   * @param keySchema the schema of the record key, or null if the key is schemaless or ignored
   * @param idColumns the key columns of a row id embedded in the record, or null
   */
  record DecoderRequest(
      SourceTableId tableId,
      String topic,
      RecordFormat recordFormat,
      boolean fromDebezium,
      boolean flat,
      @Nullable Schema schema,
      @Nullable Schema rowSchema,
      @Nullable Schema keySchema,
      @Nullable List<String> idColumns) {

    @SuppressWarnings("ReferenceEquality") // See DecoderCacheKey.
    boolean isSameAs(@Nullable DecoderRequest other) {
      return other != null
          && schema == other.schema
          && keySchema == other.keySchema
          && recordFormat == other.recordFormat
          && topic.equals(other.topic)
          && tableId.equals(other.tableId)
          && Objects.equals(idColumns, other.idColumns);
    }
  }

  /**
   * Compares schemas by identity, because {@code equals} is slow and converters reuse schema
   * instances.
   */
  private record DecoderCacheKey(
      SourceTableId tableId,
      String topic,
      RecordFormat recordFormat,
      Equivalence.Wrapper<@Nullable Schema> schema,
      Equivalence.Wrapper<@Nullable Schema> keySchema,
      @Nullable List<String> idColumns,
      List<Object> inferredSignature) {}

  private final DecodeOptions options;
  private final ToastPlaceholder placeholder;
  private final Cache<DecoderCacheKey, RowDecoder> decoders =
      CacheBuilder.newBuilder().concurrencyLevel(1).maximumSize(10_000).build();

  /** Interns equal tables, so that the engine can compare table schemas by identity. */
  private final Interner<SourceTable> tableInterner = Interners.newWeakInterner();

  // Consecutive records usually belong to the same table.
  private @Nullable DecoderRequest lastRequest;
  private @Nullable RowDecoder lastDecoder;

  RowDecoderCache(DecodeOptions options) {
    this.options = options;
    this.placeholder = new ToastPlaceholder(options.toastPlaceholder());
  }

  DecodeOptions.TableDecodeOptions getTableOptions(SourceTableId tableId, String topic) {
    return options.tableOptions().apply(tableId, topic);
  }

  /**
   * Returns the decoder for {@code request}.
   *
   * @param key the record key, or null if it is ignored
   * @param rows the rows of the record, from which types are inferred if they are schemaless
   */
  RowDecoder getDecoder(DecoderRequest request, @Nullable Object key, List<RecordView> rows) {
    boolean hasSchemas =
        request.rowSchema() != null && (key == null || request.keySchema() != null);
    if (hasSchemas && lastDecoder != null && request.isSameAs(lastRequest)) {
      return lastDecoder;
    }
    RowDecoder decoder = getOrBuildDecoder(request, key, rows);
    lastDecoder = hasSchemas ? decoder : null;
    lastRequest = request;
    return decoder;
  }

  private RowDecoder getOrBuildDecoder(
      DecoderRequest request, @Nullable Object key, List<RecordView> rows) {
    int columnCount =
        Stream.concat(rows.stream(), Stream.of(new RecordView(key)))
            .mapToInt(RecordView::getFieldCount)
            .max()
            .orElse(0);
    if (columnCount > RecordLimits.MAX_COLUMNS) {
      throw new BadDataException(
          "the record has "
              + columnCount
              + " columns, and the limit is "
              + RecordLimits.MAX_COLUMNS,
          "Move some columns into a nested object, which is stored as JSON");
    }
    Map<String, FieldType> inferredTypes = new LinkedHashMap<>();
    if (request.rowSchema() == null) {
      rows.forEach(row -> inferColumnTypes(row, request, inferredTypes));
    }
    Map<String, FieldType> keyTypes =
        request.keySchema() == null && key != null ? resolveKeyTypes(null, key) : Map.of();
    List<Object> signature = new ArrayList<>();
    for (Map<String, FieldType> types : List.of(inferredTypes, keyTypes)) {
      types.forEach((name, type) -> Collections.addAll(signature, name, type.type()));
      signature.add(types.size());
    }
    DecoderCacheKey cacheKey =
        new DecoderCacheKey(
            request.tableId(),
            request.topic(),
            request.recordFormat(),
            Equivalence.identity().wrap(request.schema()),
            Equivalence.identity().wrap(request.keySchema()),
            request.idColumns(),
            signature);
    RowDecoder decoder = decoders.getIfPresent(cacheKey);
    if (decoder == null) {
      decoder =
          buildDecoder(
              request,
              inferredTypes,
              request.keySchema() == null ? keyTypes : resolveKeyTypes(request.keySchema(), key));
      decoders.put(cacheKey, decoder);
    }
    return decoder;
  }

  /**
   * Infers the column types of {@code row}. A NULL has no type, so its column is omitted unless it
   * has a type override.
   */
  private void inferColumnTypes(
      RecordView row, DecoderRequest request, Map<String, FieldType> inferredTypes) {
    for (String name : row.getFieldNames()) {
      Object value = row.getField(name);
      if (value != null) {
        inferredTypes.merge(name, FieldTypeMapper.ofValue(value), RowDecoderCache::mergeTypes);
      } else if (!inferredTypes.containsKey(name)
          && getTableOptions(request.tableId(), request.topic()).hasTypeOverride().test(name)) {
        inferredTypes.put(name, new FieldType(ColumnType.TEXT, String::valueOf));
      }
    }
  }

  /**
   * Returns the type of a column whose inferred types may differ between the new and the old row of
   * an update.
   */
  private static FieldType mergeTypes(FieldType after, FieldType before) {
    return after.type().equals(before.type())
        ? after
        : new FieldType(
            after.type(),
            value -> {
              FieldType valueType = FieldTypeMapper.ofValue(value);
              return ColumnValues.convertValue(
                  valueType.decoder().apply(value), valueType.type(), after.type());
            });
  }

  private static Map<String, FieldType> resolveKeyTypes(
      @Nullable Schema schema, @Nullable Object key) {
    Map<String, FieldType> types = new LinkedHashMap<>();
    if (schema != null && schema.type() == Schema.Type.STRUCT) {
      schema.fields().forEach(field -> types.put(field.name(), FieldTypeMapper.of(field.schema())));
    } else if (key instanceof Map<?, ?> map) {
      // The iteration order of a map is unspecified, and the row id must not depend on it.
      map.keySet().stream()
          .map(String::valueOf)
          .sorted()
          .forEach(name ->
              types.put(name, FieldTypeMapper.ofValue(requireNonNullElse(map.get(name), ""))));
    } else if (key != null) {
      types.put(
          RowDecoder.KEY_COLUMN,
          schema == null ? FieldTypeMapper.ofValue(key) : FieldTypeMapper.of(schema));
    }
    return types;
  }

  private RowDecoder buildDecoder(
      DecoderRequest request,
      Map<String, FieldType> inferredTypes,
      Map<String, FieldType> keyTypes) {
    DecodeOptions.TableDecodeOptions tableOptions =
        getTableOptions(request.tableId(), request.topic());
    SourceTable declaredTable =
        request.recordFormat().declaresTableSchema() ? parseTableParameter(request.schema()) : null;
    Map<String, RowDecoder.ColumnBinding> bindings = new LinkedHashMap<>();
    for (Field field :
        request.rowSchema() == null ? List.<Field>of() : request.rowSchema().fields()) {
      FieldType type = FieldTypeMapper.of(field.schema());
      bindings.put(
          field.name(),
          new RowDecoder.ColumnBinding(
              declaredTable == null
                  ? toSourceColumn(field, type, request)
                  : findOrCreateColumn(declaredTable, field, type),
              type,
              field));
    }
    inferredTypes.forEach((name, type) ->
        bindings.put(
            name, new RowDecoder.ColumnBinding(SourceColumn.of(name, type.type()), type, null)));
    if (request.flat()) {
      bindings
          .keySet()
          .removeIf(name ->
              METADATA_FIELDS.contains(name)
                  && (request.idColumns() != null || name.equals("__deleted")));
    }
    List<String> keyOverride =
        tableOptions.idColumns().isEmpty() ? request.idColumns() : tableOptions.idColumns();
    if (request.idColumns() != null && !request.idColumns().equals(keyOverride)) {
      throw new BadDataException(
          "the record's "
              + EmbeddedRowId.ROW_ID_FIELD
              + " is built from "
              + request.idColumns()
              + ", but id-columns names "
              + keyOverride,
          "Configure OrderedRowId with the same fields");
    }
    Map<String, FieldType> keyFields =
        keyTypes.containsKey(RowDecoder.KEY_COLUMN) && keyOverride != null
            ? keyOverride.size() == 1
                ? Map.of(
                    keyOverride.getFirst(), requireNonNull(keyTypes.get(RowDecoder.KEY_COLUMN)))
                : Map.of()
            : keyTypes;
    List<String> recordKeyColumns =
        declaredTable == null ? List.copyOf(keyFields.keySet()) : declaredTable.keyColumns();
    if (declaredTable == null) {
      keyFields.forEach((name, type) -> {
        if (keyOverride == null || keyOverride.contains(name)) {
          bindings.putIfAbsent(
              name, new RowDecoder.ColumnBinding(SourceColumn.of(name, type.type()), type, null));
        }
      });
    }
    SourceTable sourceTable =
        new SourceTable(
            request.tableId(),
            request.recordFormat(),
            declaredTable == null ? 0 : declaredTable.lineage(),
            bindings.values().stream().map(RowDecoder.ColumnBinding::column).toList(),
            recordKeyColumns,
            false,
            declaredTable == null ? null : declaredTable.staleReason());
    return new RowDecoder(
        tableInterner.intern(
            keyOverride == null ? sourceTable : sourceTable.withKeyOverride(keyOverride)),
        List.copyOf(bindings.values()),
        recordKeyColumns,
        tableOptions,
        request.fromDebezium() && declaredTable == null && !options.nullsPreserved(),
        placeholder);
  }

  private static SourceTable parseTableParameter(@Nullable Schema envelopeSchema) {
    String json =
        envelopeSchema == null || envelopeSchema.parameters() == null
            ? null
            : envelopeSchema.parameters().get(EventFormat.TABLE_PARAMETER);
    if (json == null) {
      throw new BadDataException(
          "the record has lost its schema, which is required to decode its types and values",
          "Set value.converter.schemas.enable=true on both connectors, and use no transform that drops schema parameters");
    }
    try {
      return Json.deserialize(json, SourceTable.class);
    } catch (UncheckedIOException _) {
      throw new BadDataException(
          "the schema parameter " + EventFormat.TABLE_PARAMETER + " cannot be parsed",
          "Run the same release of Shoveler for the source and the sink");
    }
  }

  private static SourceColumn findOrCreateColumn(
      SourceTable declaredTable, Field field, FieldType type) {
    int index = declaredTable.indexOfColumn(field.name());
    // A field added by a transform gets a negative id, because Postgres column ids are positive.
    return index >= 0
        ? declaredTable.columns().get(index)
        : new SourceColumn(
            field.name().hashCode() | Integer.MIN_VALUE,
            field.name(),
            type.type(),
            false,
            null,
            false);
  }

  private static SourceColumn toSourceColumn(Field field, FieldType type, DecoderRequest request) {
    boolean required = !field.schema().isOptional();
    Object defaultValue;
    try {
      defaultValue =
          field.schema().defaultValue() == null
              ? null
              : type.decoder().apply(field.schema().defaultValue());
    } catch (BadDataException _) {
      return new SourceColumn(0, field.name(), type.type(), required, null, true);
    }
    boolean backfillUncertain =
        request.fromDebezium()
            && !field.name().startsWith("__")
            && (defaultValue == null
                ? required || !field.schema().type().isPrimitive()
                : type.type().kind() != TypeKind.BOOLEAN
                    && DebeziumDefaultValues.mayBeSubstituted(type.type(), null, defaultValue));
    return new SourceColumn(
        0,
        field.name(),
        type.type(),
        required,
        defaultValue == null ? null : ColumnValues.formatValue(type.type(), defaultValue),
        backfillUncertain);
  }
}
