package io.shoveler.source.records;

import static java.util.stream.Collectors.joining;

import io.debezium.data.Uuid;
import io.debezium.data.VariableScaleDecimal;
import io.debezium.data.Xml;
import io.debezium.time.MicroTime;
import io.debezium.time.MicroTimestamp;
import io.debezium.time.ZonedTimestamp;
import io.shoveler.connect.events.EventFormat;
import io.shoveler.core.ColumnType;
import io.shoveler.core.ColumnValues;
import io.shoveler.core.PostgresLiterals;
import io.shoveler.core.Temporals;
import io.shoveler.core.TypeKind;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Creates the encoder for a column type: Debezium's default field type if that is exact, and text
 * otherwise.
 */
final class FieldEncoders {
  private static final Set<TypeKind> ELEMENT_KINDS =
      Set.of(
          TypeKind.BOOLEAN,
          TypeKind.INT16,
          TypeKind.INT32,
          TypeKind.INT64,
          TypeKind.FLOAT32,
          TypeKind.FLOAT64,
          TypeKind.NUMERIC,
          TypeKind.BYTES,
          TypeKind.UUID,
          TypeKind.DATE,
          TypeKind.TIME,
          TypeKind.TIMESTAMP,
          TypeKind.TIMESTAMPTZ,
          TypeKind.TEXT,
          TypeKind.CHAR,
          TypeKind.JSON,
          TypeKind.ENUM);

  private FieldEncoders() {}

  static FieldEncoder of(ColumnType declaredType) {
    ColumnType type = declaredType.getBaseType();
    boolean inMillis =
        (type.kind() == TypeKind.TIME || type.kind() == TypeKind.TIMESTAMP)
            && !type.modifier().isEmpty()
            && type.getPrecision() <= 3;
    return switch (type.kind()) {
      case BOOLEAN -> createNeverNullEncoder(SchemaBuilder::bool, text -> text.equals("t"));
      case INT16 -> createNeverNullEncoder(SchemaBuilder::int16, Short::valueOf);
      case INT32 -> createNeverNullEncoder(SchemaBuilder::int32, Integer::valueOf);
      case INT64 -> createNeverNullEncoder(SchemaBuilder::int64, Long::valueOf);
      case FLOAT32 ->
          createNeverNullEncoder(
              SchemaBuilder::float32, text -> encodeFloat(text, Float.valueOf(text)));
      case FLOAT64 ->
          createNeverNullEncoder(
              SchemaBuilder::float64, text -> encodeFloat(text, Double.valueOf(text)));
      case NUMERIC -> createNumericEncoder(type);
      case MONEY ->
          createNeverNullEncoder(
              () -> Decimal.builder(type.getPrecision()),
              text -> ColumnValues.parseValue(type, text));
      case BYTES ->
          createNeverNullEncoder(SchemaBuilder::bytes, text -> ColumnValues.parseValue(type, text));
      case UUID -> createNeverNullEncoder(Uuid::builder, text -> text);
      case JSON -> createNeverNullEncoder(io.debezium.data.Json::builder, text -> text);
      case DATE ->
          createTemporalEncoder(
              io.debezium.time.Date::builder,
              type,
              days -> (int) (days + Temporals.UNIX_EPOCH_OFFSET_DAYS));
      case TIME ->
          inMillis
              ? createTemporalEncoder(
                  io.debezium.time.Time::builder, type, micros -> (int) (micros / 1000))
              : createTemporalEncoder(MicroTime::builder, type, micros -> micros);
      case TIMESTAMP ->
          createTemporalEncoder(
              inMillis ? io.debezium.time.Timestamp::builder : MicroTimestamp::builder,
              type,
              micros -> (micros + Temporals.UNIX_EPOCH_OFFSET_MICROS) / (inMillis ? 1000 : 1));
      case TIMESTAMPTZ ->
          new FieldEncoder(ZonedTimestamp::builder, false, FieldEncoders::encodeZonedTimestamp);
      case ENUM ->
          createNeverNullEncoder(
              () ->
                  io.debezium.data.Enum.builder(
                      type.members().stream()
                          .map(ColumnType.TypeMember::name)
                          .collect(joining(","))),
              text -> text);
      case ARRAY ->
          type.modifier().isEmpty()
                  && ELEMENT_KINDS.contains(type.getInnerType().getBaseType().kind())
              ? createArrayEncoder(of(type.getInnerType()))
              : createNeverNullEncoder(SchemaBuilder::string, text -> text);
      case TEXT, CHAR, TIMETZ, INTERVAL, INET, RANGE, MULTIRANGE, COMPOSITE, DOMAIN, OTHER ->
          createNeverNullEncoder(
              type.name().equals("xml") ? Xml::builder : SchemaBuilder::string, text -> text);
    };
  }

  private static FieldEncoder createNeverNullEncoder(
      Supplier<SchemaBuilder> schema, Function<String, Object> encode) {
    return new FieldEncoder(schema, true, encode);
  }

  /**
   * Marks NaN, infinities and negative zero as inexact, because Kafka's JsonConverter reads them as
   * 0.
   */
  private static Object encodeFloat(String text, Number value) {
    return Double.isFinite(value.doubleValue()) && !text.equals("-0")
        ? value
        : new FieldEncoder.InexactValue(value);
  }

  private static FieldEncoder createNumericEncoder(ColumnType type) {
    if (!type.modifier().isEmpty()) {
      int scale = type.getScale();
      return new FieldEncoder(
          () ->
              Decimal.builder(scale)
                  .parameter("connect.decimal.precision", Integer.toString(type.getPrecision())),
          false,
          text ->
              ColumnValues.parseValue(type, text) instanceof BigDecimal number
                  ? number.setScale(scale)
                  : FieldEncoder.InexactValue.UNREPRESENTABLE);
    }
    Schema schema = VariableScaleDecimal.optionalSchema();
    return new FieldEncoder(
        VariableScaleDecimal::builder,
        false,
        text ->
            ColumnValues.parseValue(type, text) instanceof BigDecimal number
                ? new Struct(schema)
                    .put("scale", number.scale())
                    .put("value", number.unscaledValue().toByteArray())
                : FieldEncoder.InexactValue.UNREPRESENTABLE);
  }

  /**
   * Creates an encoder that marks infinities and the highest Postgres years as inexact. Those years
   * overflow microseconds since 1970 or collide with Debezium's value for infinity.
   */
  private static FieldEncoder createTemporalEncoder(
      Supplier<SchemaBuilder> schema, ColumnType type, LongFunction<Object> encode) {
    return new FieldEncoder(
        schema,
        false,
        text -> {
          long value = (Long) ColumnValues.parseValue(type, text);
          return value == Temporals.MINUS_INFINITY
                  || value > Long.MAX_VALUE - 2 * Temporals.UNIX_EPOCH_OFFSET_MICROS
              ? FieldEncoder.InexactValue.UNREPRESENTABLE
              : encode.apply(value);
        });
  }

  private static Object encodeZonedTimestamp(String text) {
    return text.charAt(4) == '-' && text.endsWith("+00")
        ? text.substring(0, 10) + 'T' + text.substring(11, text.length() - 3) + 'Z'
        : FieldEncoder.InexactValue.UNREPRESENTABLE;
  }

  private static FieldEncoder createArrayEncoder(FieldEncoder elementEncoder) {
    Supplier<SchemaBuilder> schema =
        () -> SchemaBuilder.array(elementEncoder.schemaSupplier().get().optional().build());
    UnaryOperator<Object> decoder = EventFormat.getValueDecoder(schema.get().build());
    return new FieldEncoder(
        schema,
        false,
        text -> {
          PostgresLiterals.ArrayValue array = PostgresLiterals.parseArray(text);
          List<@Nullable Object> items = new ArrayList<>(array.elements().size());
          boolean exact = array.isList();
          for (String item : array.elements()) {
            Object value = item == null ? null : elementEncoder.encode().apply(item);
            exact &= !(value instanceof FieldEncoder.InexactValue);
            items.add(
                value instanceof FieldEncoder.InexactValue inexact
                    ? inexact.approximation()
                    : value);
          }
          return exact && decoder.apply(items).equals(text)
              ? items
              : new FieldEncoder.InexactValue(array.lengths().size() > 1 ? null : items);
        });
  }
}
