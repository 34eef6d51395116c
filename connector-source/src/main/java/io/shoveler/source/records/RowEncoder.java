package io.shoveler.source.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.debezium.relational.Column;
import io.shoveler.connect.json.StructAccessor;
import io.shoveler.core.ColumnType;
import io.shoveler.core.TypeKind;
import io.shoveler.core.change.SourceColumn;
import io.shoveler.source.postgres.wal.TextTuple;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Encodes one table's rows as Connect structs, omitting excluded columns and applying masks. */
final class RowEncoder {
  /**
   * Maps a tuple column to a struct field.
   *
   * @param tupleIndex the index of the column in the tuple
   */
  private record FieldMapping(
      int tupleIndex,
      String name,
      FieldEncoder encoder,
      @Nullable UnaryOperator<@Nullable String> mask,
      @Nullable Object placeholder) {}

  /**
   * An encoded row.
   *
   * @param exactValues the text representations of the values that their fields cannot represent
   *     exactly, or null
   * @param unchangedFields the names of the fields with an unchanged TOAST value, or null
   */
  record EncodedRow(
      Struct struct,
      @Nullable Map<String, String> exactValues,
      @Nullable List<String> unchangedFields) {}

  final Schema schema;
  final List<SourceColumn> columns = new ArrayList<>();
  private final List<FieldMapping> mappings = new ArrayList<>();

  RowEncoder(EnvelopeFactory envelopeFactory, RelationSchema relationSchema, String schemaName) {
    SchemaBuilder rowSchema = SchemaBuilder.struct().name(schemaName).optional();
    byte[] placeholder =
        envelopeFactory.config.getDebeziumConfig().getUnavailableValuePlaceholder();
    for (int tupleIndex = 0; tupleIndex < relationSchema.columns().size(); tupleIndex++) {
      RelationSchema.RelationColumn column = relationSchema.columns().get(tupleIndex);
      if (envelopeFactory.masks.isExcluded(relationSchema.name(), column.name())) {
        continue;
      }
      boolean inKey = relationSchema.keyIndexes().contains(tupleIndex);
      // Key columns are never masked, and truncating them would make distinct keys collide.
      UnaryOperator<@Nullable String> mask =
          inKey
              ? null
              : envelopeFactory
                  .masks
                  .findMask(relationSchema.name(), column.name(), column.type())
                  .orElse(null);
      boolean keepsType =
          mask == null
              || (column.type().getBaseType().kind() == TypeKind.BYTES
                  && !envelopeFactory.masks.isMaskedOrExcluded(
                      relationSchema.name(), column.name()));
      ColumnType type = keepsType ? column.type() : ColumnType.TEXT;
      FieldEncoder encoder =
          (keepsType
                  ? envelopeFactory.typeHandling.findEncoder(column)
                  : Optional.<FieldEncoder>empty())
              .orElseGet(() -> FieldEncoders.of(type));
      // Fields have no default value, because converters would substitute it for NULL.
      SchemaBuilder field =
          inKey && encoder.neverNull()
              ? encoder.schemaSupplier().get()
              : encoder.schemaSupplier().get().optional();
      envelopeFactory.typeHandling.propagateType(relationSchema.name(), column, field);
      String name =
          envelopeFactory
              .config
              .getDebeziumConfig()
              .getFieldNamer()
              .fieldNameFor(Column.editor().name(column.name()).create());
      rowSchema.field(name, field.build());
      mappings.add(
          new FieldMapping(
              tupleIndex,
              name,
              encoder,
              mask,
              field.type() == Schema.Type.STRING
                  ? new String(placeholder, UTF_8)
                  : field.type() == Schema.Type.BYTES && field.name() == null
                      ? placeholder
                      : null));
      columns.add(
          new SourceColumn(
              column.number(),
              name,
              type,
              column.notNull(),
              mask == null ? column.missingValue() : mask.apply(column.missingValue()),
              false));
    }
    schema = rowSchema.build();
  }

  /** Returns the field of the column at {@code tupleIndex}, or null if the column is excluded. */
  @Nullable Field findField(int tupleIndex) {
    return mappings.stream()
        .filter(mapping -> mapping.tupleIndex() == tupleIndex)
        .findFirst()
        .map(mapping -> schema.field(mapping.name()))
        .orElse(null);
  }

  EncodedRow encodeRow(TextTuple tuple) {
    Struct struct = new Struct(schema);
    @Nullable Object[] fields = StructAccessor.getValues(struct);
    Map<String, String> exactValues = null;
    List<String> unchangedFields = null;
    for (int i = 0; i < fields.length; i++) {
      FieldMapping mapping = mappings.get(i);
      String text = tuple.values()[mapping.tupleIndex()];
      if (text == null && tuple.unchangedIndexes().contains(mapping.tupleIndex())) {
        unchangedFields = unchangedFields == null ? new ArrayList<>() : unchangedFields;
        unchangedFields.add(mapping.name());
        fields[i] = mapping.placeholder();
        continue;
      }
      text = mapping.mask() == null ? text : mapping.mask().apply(text);
      fields[i] = text == null ? null : mapping.encoder().encode().apply(text);
      if (text != null && fields[i] instanceof FieldEncoder.InexactValue inexact) {
        exactValues = exactValues == null ? new LinkedHashMap<>() : exactValues;
        exactValues.put(mapping.name(), text);
        fields[i] = inexact.approximation();
      }
    }
    return new EncodedRow(struct, exactValues, unchangedFields);
  }

  /**
   * Returns whether {@code before} and {@code after} are equal in all columns that are not
   * excluded.
   */
  boolean hasEqualEmittedValues(TextTuple before, TextTuple after) {
    return mappings.stream()
        .allMatch(mapping ->
            Objects.equals(
                before.values()[mapping.tupleIndex()], after.values()[mapping.tupleIndex()]));
  }
}
