package io.shoveler.source.postgres.catalog;

import io.debezium.relational.Column;
import io.debezium.relational.TableId;
import io.debezium.relational.ValueConverter;
import io.debezium.relational.mapping.ColumnMappers;
import io.shoveler.core.ColumnType;
import io.shoveler.core.TableName;
import io.shoveler.core.TypeKind;
import io.shoveler.source.config.SourceConfig;
import java.sql.Types;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.jspecify.annotations.Nullable;

/** Applies Debezium's column exclusion, masking and truncation settings. */
public final class ColumnMasker {
  /** Signatures are stored in offsets, so this value must not change. */
  private static final String SIGNATURE_PROBE = "0".repeat(1 << 16);

  private final SourceConfig config;
  private final ColumnMappers masks;
  private final ColumnMappers truncations;

  public ColumnMasker(SourceConfig config) {
    this.config = config;
    // Debezium applies only the first matching rule, so a truncation rule could override a mask.
    masks =
        ColumnMappers.create(config.filterColumnSettings(key -> key.startsWith("column.mask.")));
    truncations =
        ColumnMappers.create(
            config.filterColumnSettings(key -> key.startsWith("column.truncate.")));
  }

  public boolean isExcluded(TableName table, String columnName) {
    return !config
        .getDebeziumConfig()
        .getColumnFilter()
        .matches(null, table.schema(), table.name(), columnName);
  }

  /** Returns whether the original values of the column must not be emitted. */
  public boolean isMaskedOrExcluded(TableName table, String columnName) {
    return isExcluded(table, columnName)
        || masks.mapperFor(config.toTableId(table), toTextColumn(columnName, 0)) != null;
  }

  /**
   * Returns the function that masks or truncates the column's text representation, if any. Masks
   * apply to columns of any type.
   */
  public Optional<UnaryOperator<@Nullable String>> findMask(
      TableName table, String columnName, ColumnType type) {
    TableId tableId = config.toTableId(table);
    TypeKind kind = type.getBaseType().kind();
    int length =
        kind == TypeKind.TEXT || kind == TypeKind.CHAR ? type.getBaseType().getPrecision() : 0;
    ValueConverter mask = masks.mappingConverterFor(tableId, toTextColumn(columnName, length));
    boolean truncatable =
        kind == TypeKind.TEXT
            || kind == TypeKind.CHAR
            || kind == TypeKind.JSON
            || kind == TypeKind.BYTES;
    ValueConverter converter =
        mask != null || !truncatable
            ? mask
            : truncations.mappingConverterFor(tableId, toTextColumn(columnName, Integer.MAX_VALUE));
    if (converter == null) {
      return Optional.empty();
    }
    if (mask == null && kind == TypeKind.BYTES) {
      // Debezium's truncation length counts bytes, and each byte is two hex digits.
      return Optional.of(hex ->
          hex == null
              ? null
              : hex.substring(
                  0,
                  2 + 2 * ((String) converter.convert(" ".repeat(hex.length() / 2 - 1))).length()));
    }
    return Optional.of(text -> (String) converter.convert(text));
  }

  /**
   * Returns a signature that changes when the effect of {@link #findMask} or {@link #isExcluded} on
   * the column changes, except between two lengths that {@link #findLongTruncationLength} reports.
   */
  String computeSignature(TableName table, String columnName, ColumnType type) {
    return isExcluded(table, columnName)
        ? "-"
        : findMask(table, columnName, type)
            .map(mask -> "=" + Objects.hashCode(mask.apply(SIGNATURE_PROBE)))
            .orElse("");
  }

  /**
   * Returns the column's truncation length if it is too large to affect {@link #computeSignature},
   * and null otherwise.
   */
  @Nullable Integer findLongTruncationLength(TableName table, String columnName, ColumnType type) {
    if (isMaskedOrExcluded(table, columnName)
        || findMask(table, columnName, type)
            .filter(truncation -> SIGNATURE_PROBE.equals(truncation.apply(SIGNATURE_PROBE)))
            .isEmpty()) {
      return null;
    }
    // Debezium exposes the length only as a schema parameter.
    Column column = toTextColumn(columnName, Integer.MAX_VALUE);
    SchemaBuilder schema = SchemaBuilder.string();
    truncations.mapperFor(config.toTableId(table), column).alterFieldSchema(column, schema);
    return Integer.valueOf(schema.parameters().get("truncateLength"));
  }

  private static Column toTextColumn(String name, int length) {
    return Column.editor().name(name).jdbcType(Types.VARCHAR).type("text").length(length).create();
  }
}
