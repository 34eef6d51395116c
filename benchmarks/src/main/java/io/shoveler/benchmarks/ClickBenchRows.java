package io.shoveler.benchmarks;

import static java.util.stream.Collectors.joining;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Date;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Timestamp;

/**
 * Generates deterministic rows with the 105 column types of the ClickBench table. The first column
 * is the key.
 */
final class ClickBenchRows {
  private static final long DAY_MILLIS = 86_400_000;
  private static final long FIRST_EPOCH_DAY = 15_900;

  enum ClickBenchColumnType {
    BIGINT(6, SchemaBuilder.int64()),
    SMALLINT(32, SchemaBuilder.int16()),
    TEXT(28, SchemaBuilder.string()),
    INTEGER(19, SchemaBuilder.int32()),
    BOOLEAN(16, SchemaBuilder.bool()),
    TIMESTAMP(3, Timestamp.builder()),
    DATE(1, Date.builder());

    private final int columnCount;

    @SuppressWarnings("ImmutableEnumChecker") // A built schema never changes.
    private final Schema schema;

    ClickBenchColumnType(int columnCount, SchemaBuilder schema) {
      this.columnCount = columnCount;
      this.schema = schema.optional().build();
    }
  }

  static final List<ClickBenchColumnType> COLUMN_TYPES =
      Stream.of(ClickBenchColumnType.values())
          .flatMap(columnType -> Collections.nCopies(columnType.columnCount, columnType).stream())
          .toList();
  static final Schema KEY_SCHEMA = SchemaBuilder.struct().field("c0", Schema.INT64_SCHEMA).build();
  static final Schema ROW_SCHEMA = buildRowSchema();

  private ClickBenchRows() {}

  static Struct generateRow(long id) {
    var random = new SplittableRandom(id);
    Struct row = new Struct(ROW_SCHEMA).put("c0", id);
    for (Field field : ROW_SCHEMA.fields().subList(1, COLUMN_TYPES.size())) {
      row.put(field, generateValue(COLUMN_TYPES.get(field.index()), random));
    }
    return row;
  }

  /** Returns the values of {@link #generateRow} as JDBC parameters. */
  static List<Object> generateJdbcRow(long id) {
    Struct row = generateRow(id);
    return ROW_SCHEMA.fields().stream()
        .map(field -> toJdbcValue(COLUMN_TYPES.get(field.index()), row.get(field)))
        .toList();
  }

  static String buildColumnsSql() {
    return ROW_SCHEMA.fields().stream()
        .map(field -> field.name() + " " + COLUMN_TYPES.get(field.index()))
        .collect(joining(", ", "(", ")"));
  }

  private static Object toJdbcValue(ClickBenchColumnType columnType, Object value) {
    if (!(value instanceof java.util.Date date)) {
      return value;
    }
    LocalDateTime time = LocalDateTime.ofInstant(date.toInstant(), ZoneOffset.UTC);
    return columnType == ClickBenchColumnType.DATE ? time.toLocalDate() : time;
  }

  private static Schema buildRowSchema() {
    SchemaBuilder row = SchemaBuilder.struct().optional().field("c0", Schema.INT64_SCHEMA);
    for (int i = 1; i < COLUMN_TYPES.size(); i++) {
      row.field("c" + i, COLUMN_TYPES.get(i).schema);
    }
    return row.build();
  }

  private static Object generateValue(ClickBenchColumnType columnType, SplittableRandom random) {
    return switch (columnType) {
      case BIGINT -> random.nextLong();
      case SMALLINT -> (Object) (short) random.nextInt(2_000);
      case TEXT -> random.nextBoolean() ? "" : "https://example.com/" + random.nextLong(1L << 40);
      case INTEGER -> random.nextInt();
      case BOOLEAN -> random.nextBoolean();
      case TIMESTAMP -> toDate(FIRST_EPOCH_DAY * DAY_MILLIS + random.nextLong(30 * 86_400) * 1_000);
      case DATE -> toDate((FIRST_EPOCH_DAY + random.nextInt(30)) * DAY_MILLIS);
    };
  }

  private static Object toDate(long epochMillis) {
    return java.util.Date.from(Instant.ofEpochMilli(epochMillis));
  }
}
