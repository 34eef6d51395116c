package io.shoveler.source.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.debezium.DebeziumException;
import io.debezium.connector.postgresql.PostgresType;
import io.debezium.connector.postgresql.PostgresValueConverter;
import io.debezium.connector.postgresql.TypeRegistry;
import io.debezium.connector.postgresql.connection.PostgresConnection;
import io.debezium.connector.postgresql.connection.pgoutput.PgOutputReplicationMessage;
import io.debezium.relational.Column;
import io.debezium.relational.ValueConverter;
import io.debezium.relational.mapping.ColumnMapper;
import io.debezium.relational.mapping.ColumnMappers;
import io.shoveler.core.ColumnType;
import io.shoveler.core.TableName;
import io.shoveler.core.TypeKind;
import io.shoveler.source.config.SourceConfig;
import java.time.DateTimeException;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;

/**
 * Delegates to Debezium's converters for the types whose handling mode the user has configured.
 * Most modes are lossy, so events also carry the exact text representation for Shoveler's sinks.
 */
final class DebeziumTypeHandling implements AutoCloseable {
  /** The length that Debezium uses to denote an unconstrained numeric. */
  private static final int UNCONSTRAINED_NUMERIC_LENGTH = 131_089;

  private record DebeziumConverters(
      PostgresConnection connection,
      TypeRegistry typeRegistry,
      PostgresValueConverter valueConverter) {}

  private final SourceConfig config;
  private final ColumnMappers propagationMappers;
  private @Nullable DebeziumConverters converters;

  DebeziumTypeHandling(SourceConfig config) {
    this.config = config;
    propagationMappers =
        ColumnMappers.create(config.filterColumnSettings(key -> key.contains(".propagate.")));
  }

  Optional<FieldEncoder> findEncoder(RelationSchema.RelationColumn column) {
    if (!hasConfiguredMode(column.type())) {
      return Optional.empty();
    }
    DebeziumConverters debezium = getConverters();
    Column debeziumColumn = toDebeziumColumn(column);
    if (debezium.valueConverter().schemaBuilder(debeziumColumn) == null) {
      return Optional.empty();
    }
    PostgresType type = debezium.typeRegistry().get((int) column.typeOid());
    Supplier<SchemaBuilder> builder = () -> debezium.valueConverter().schemaBuilder(debeziumColumn);
    ValueConverter converter =
        debezium
            .valueConverter()
            .converter(
                debeziumColumn, new Field(column.name(), 0, builder.get().optional().build()));
    return Optional.of(
        new FieldEncoder(
            builder,
            false,
            text -> {
              try {
                Object value =
                    PgOutputReplicationMessage.getValue(
                        column.name(),
                        type,
                        type.getName(),
                        text,
                        () -> (BaseConnection) debezium.connection().connection(),
                        false,
                        debezium.typeRegistry());
                return new FieldEncoder.InexactValue(converter.convert(value));
              } catch (IllegalArgumentException
                  | ArithmeticException
                  | DateTimeException
                  | ConnectException
                  | DebeziumException _) {
                return FieldEncoder.InexactValue.UNREPRESENTABLE;
              }
            }));
  }

  /**
   * Applies {@code column.propagate.source.type} and {@code datatype.propagate.source.type} to
   * {@code schema}.
   */
  void propagateType(TableName table, RelationSchema.RelationColumn column, SchemaBuilder schema) {
    if (config.isExplicitlySet("column.propagate.source.type")
        || config.isExplicitlySet("datatype.propagate.source.type")) {
      Column debeziumColumn = toDebeziumColumn(column);
      ColumnMapper mapper = propagationMappers.mapperFor(config.toTableId(table), debeziumColumn);
      if (mapper != null) {
        mapper.alterFieldSchema(debeziumColumn, schema);
      }
    }
  }

  @Override
  public void close() {
    if (converters != null) {
      converters.connection().close();
    }
  }

  private boolean hasConfiguredMode(ColumnType declaredType) {
    ColumnType type = declaredType.getBaseType();
    return switch (type.kind()) {
      case NUMERIC, MONEY -> isNonDefault("decimal.handling.mode", "precise");
      case DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> isNonDefault("time.precision.mode", "adaptive");
      case TIMETZ -> config.isExplicitlySet("time.precision.mode");
      case INTERVAL -> config.isExplicitlySet("interval.handling.mode");
      case BYTES -> isNonDefault("binary.handling.mode", "bytes");
      case ARRAY -> type.modifier().isEmpty() && hasConfiguredMode(type.getInnerType());
      case BOOLEAN,
          INT16,
          INT32,
          INT64,
          FLOAT32,
          FLOAT64,
          UUID,
          TEXT,
          CHAR,
          JSON,
          INET,
          ENUM,
          RANGE,
          MULTIRANGE,
          COMPOSITE,
          DOMAIN,
          OTHER ->
          type.name().equals("hstore") && config.isExplicitlySet("hstore.handling.mode");
    };
  }

  private boolean isNonDefault(String key, String defaultValue) {
    return config.isExplicitlySet(key) && !config.getString(key).equalsIgnoreCase(defaultValue);
  }

  private Column toDebeziumColumn(RelationSchema.RelationColumn column) {
    PostgresType type = getConverters().typeRegistry().get((int) column.typeOid());
    ColumnType valueType =
        (column.type().getBaseType().kind() == TypeKind.ARRAY
                ? column.type().getBaseType().getInnerType()
                : column.type())
            .getBaseType();
    boolean hasPrecision =
        valueType.kind() != TypeKind.INTERVAL && valueType.modifier().matches("\\d+(,-?\\d+)?");
    return Column.editor()
        .name(column.name())
        .jdbcType(type.getRootType().getJdbcId())
        .nativeType(type.getRootType().getOid())
        .type(type.getName())
        .optional(true)
        .length(
            hasPrecision
                ? valueType.getPrecision()
                : valueType.kind() == TypeKind.NUMERIC
                    ? UNCONSTRAINED_NUMERIC_LENGTH
                    : type.getDefaultLength())
        .scale(
            valueType.kind() == TypeKind.NUMERIC
                ? valueType.getScale()
                : hasPrecision
                        && valueType.kind() != TypeKind.TEXT
                        && valueType.kind() != TypeKind.CHAR
                    ? valueType.getPrecision()
                    : type.getDefaultScale())
        .create();
  }

  private DebeziumConverters getConverters() {
    if (converters == null) {
      PostgresConnection connection =
          new PostgresConnection(config.getDebeziumConfig().getJdbcConfig(), "shoveler");
      TypeRegistry typeRegistry = new TypeRegistry(connection);
      converters =
          new DebeziumConverters(
              connection,
              typeRegistry,
              PostgresValueConverter.of(config.getDebeziumConfig(), UTF_8, typeRegistry));
    }
    return converters;
  }
}
