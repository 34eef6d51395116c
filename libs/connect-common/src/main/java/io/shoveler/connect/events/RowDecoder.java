package io.shoveler.connect.events;

import io.shoveler.connect.json.StructAccessor;
import io.shoveler.core.BadDataException;
import io.shoveler.core.ColumnType;
import io.shoveler.core.ColumnValues;
import io.shoveler.core.Hint;
import io.shoveler.core.RowId;
import io.shoveler.core.RowIdEncoder;
import io.shoveler.core.change.DebeziumDefaultValues;
import io.shoveler.core.change.SourceColumn;
import io.shoveler.core.change.SourceTable;
import io.shoveler.core.change.UnavailableValue;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Decodes the column values of one source table schema from the row and key of a record. */
final class RowDecoder {
  /** The name of the column that stores a primitive record key. */
  static final String KEY_COLUMN = "_key";

  /**
   * Binds a column to the Connect field that contains its values.
   *
   * @param field null if the row is schemaless or lacks the column
   */
  record ColumnBinding(SourceColumn column, FieldType type, @Nullable Field field) {}

  /** The kinds of placeholder that a row may contain instead of a value. */
  enum PlaceholderMode {
    NONE,
    /** An old row, in which Debezium substitutes zero values and defaults for missing values. */
    SUBSTITUTED_DEFAULTS,
    PLACEHOLDERS,
    PLACEHOLDERS_AND_NULLS
  }

  final SourceTable table;

  /**
   * The columns of the record key, which are the only ones that a delete is guaranteed to contain.
   */
  final List<String> recordKeyColumns;

  private final ColumnBinding[] bindings;
  private final int[] keyIndexes;
  private final List<ColumnType> keyTypes;
  private final DecodeOptions.TableDecodeOptions options;
  private final boolean defaultsMayBeNull;
  private final ToastPlaceholder placeholder;

  RowDecoder(
      SourceTable table,
      List<ColumnBinding> bindings,
      List<String> recordKeyColumns,
      DecodeOptions.TableDecodeOptions options,
      boolean defaultsMayBeNull,
      ToastPlaceholder placeholder) {
    this.table = table;
    this.bindings = bindings.toArray(ColumnBinding[]::new);
    this.recordKeyColumns = recordKeyColumns;
    this.options = options;
    this.defaultsMayBeNull = defaultsMayBeNull;
    this.placeholder = placeholder;
    keyIndexes = table.keyColumns().stream().mapToInt(table::indexOfColumn).toArray();
    for (int i = 0; i < keyIndexes.length; i++) {
      if (keyIndexes[i] < 0) {
        throw new BadDataException(
            table.keyColumns().get(i),
            "it is a key column, but the record has no value for it",
            Hint.ofIdColumns("Set %s to columns that every record has"));
      }
    }
    keyTypes =
        Arrays.stream(keyIndexes).mapToObj(index -> table.columns().get(index).type()).toList();
  }

  /**
   * Returns one value per column, taken from {@code row} or, for a missing key column, from {@code
   * key}.
   *
   * @param exactValues the Postgres text of values that their fields cannot represent exactly, by
   *     column name
   */
  @Nullable Object[] decodeRow(
      @Nullable Object row,
      @Nullable Object key,
      PlaceholderMode placeholderMode,
      @Nullable Map<String, String> exactValues) {
    @Nullable Object[] fieldValues =
        row instanceof Struct struct ? StructAccessor.getValues(struct) : null;
    @Nullable Object[] values = new Object[bindings.length];
    for (int i = 0; i < bindings.length; i++) {
      ColumnBinding binding = bindings[i];
      String name = binding.column().name();
      Object value =
          fieldValues != null && binding.field() != null
              ? fieldValues[binding.field().index()]
              : new RecordView(row).getField(name);
      if (value == null
          && key != null
          && !table.recordFormat().declaresTableSchema()
          && recordKeyColumns.contains(name)) {
        value = RecordView.isStructOrMap(key) ? new RecordView(key).getField(name) : key;
      }
      try {
        String text = exactValues == null ? null : exactValues.get(name);
        values[i] =
            text != null
                ? ColumnValues.parseValue(binding.column().type(), text)
                : decodeValue(binding, value, placeholderMode);
      } catch (BadDataException e) {
        values[i] = rejectUnlessExcluded(name, e);
      } catch (RuntimeException _) {
        values[i] =
            rejectUnlessExcluded(
                name,
                new BadDataException(
                    "the value is not a valid " + binding.column().type(),
                    "Fix the producer, or exclude the column with table.<name>.exclude-columns"));
      }
    }
    return values;
  }

  @Nullable Object[] decodeOldRow(
      @Nullable Object row, @Nullable Object key, @Nullable Map<String, String> exactValues) {
    return decodeRow(
        row,
        key,
        keyIndexes.length == 0 ? PlaceholderMode.NONE : PlaceholderMode.SUBSTITUTED_DEFAULTS,
        exactValues);
  }

  /** Returns the id of {@code row}, or null if the table has no key. */
  @Nullable RowId computeRowId(@Nullable Object[] row) {
    if (keyIndexes.length == 0) {
      return null;
    }
    Object[] key = new Object[keyIndexes.length];
    for (int i = 0; i < key.length; i++) {
      Object value = row[keyIndexes[i]];
      if (value == null || value instanceof UnavailableValue) {
        throw new BadDataException(
            table.keyColumns().get(i),
            "it is a key column, but is NULL or missing from the change event",
            Hint.ofIdColumns(
                "Set %s to columns that are never NULL; if they are not the source's key, set REPLICA IDENTITY FULL on the source table"));
      }
      key[i] = value;
    }
    return RowIdEncoder.of(keyTypes, key);
  }

  /**
   * Returns whether the old row {@code before} contains only the record key, and that key does not
   * cover the overridden key.
   */
  boolean lacksOverriddenKey(@Nullable Object[] before) {
    return !recordKeyColumns.isEmpty()
        && !recordKeyColumns.containsAll(table.keyColumns())
        && IntStream.range(0, bindings.length)
            .allMatch(i -> {
              SourceColumn column = bindings[i].column();
              return recordKeyColumns.contains(column.name())
                  || before[i] == null
                  || (table.recordFormat().substitutesDefaultValues()
                      && column.required()
                      && DebeziumDefaultValues.mayBeSubstituted(
                          column.type(), column.backfill(), before[i]));
            });
  }

  private @Nullable Object decodeValue(
      ColumnBinding binding, @Nullable Object value, PlaceholderMode placeholderMode) {
    Field field = binding.field();
    if (value == null) {
      return placeholderMode == PlaceholderMode.PLACEHOLDERS_AND_NULLS
              && field != null
              && ToastPlaceholder.isSentAsNull(field.schema(), binding.type().type())
          ? UnavailableValue.NULL_OR_UNCHANGED
          : null;
    }
    if (placeholderMode == PlaceholderMode.SUBSTITUTED_DEFAULTS) {
      return binding.type().decoder().apply(value);
    }
    if (placeholderMode != PlaceholderMode.NONE && placeholder.matches(value)) {
      return UnavailableValue.UNCHANGED;
    }
    if (binding.type().lossError() != null
        && !options.hasTypeOverride().test(binding.column().name())) {
      throw binding.type().lossError();
    }
    if (defaultsMayBeNull
        && field != null
        && field.schema().isOptional()
        && Objects.deepEquals(value, field.schema().defaultValue())) {
      throw new BadDataException(
          "the value is the column's default, which Kafka's converters also write instead of NULL",
          "Set value.converter.replace.null.with.default=false on the source connector (or use FastJsonConverter there), and set it on this connector too as confirmation");
    }
    return binding.type().decoder().apply(value);
  }

  private @Nullable Object rejectUnlessExcluded(String column, BadDataException error) {
    if (options.isExcluded().test(column)) {
      return null;
    }
    throw error.withColumn(column);
  }
}
