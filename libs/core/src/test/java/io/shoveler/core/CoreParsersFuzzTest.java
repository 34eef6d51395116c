package io.shoveler.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.shoveler.stack.MutationFuzzer;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Fuzzes the parsers of values, keys, positions and type names. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
final class CoreParsersFuzzTest {
  private static final List<Class<? extends RuntimeException>> EXPECTED_EXCEPTIONS =
      List.of(BadDataException.class);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          bool|true
          int2|-32768
          int8|9223372036854775807
          float4|1.5e-3
          float8|-Infinity
          numeric|-123.4500e2
          money|$1,234.50
          bytea|\\x00ff
          uuid|a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11
          date|0044-03-15 BC
          time|24:00:00.000000
          timestamp|2026-01-02T03:04:05.678
          timestamptz|294276-12-31 23:59:59.999999+05:45:30
          """)
  void roundTripsParsedValues(String typeName, String sample) {
    ColumnType type = ColumnType.ofBuiltIn(typeName, typeName.equals("money") ? "2" : "");
    MutationFuzzer.run(
        List.of(sample),
        EXPECTED_EXCEPTIONS,
        text -> {
          Object value = ColumnValues.parseValue(type, text);
          assertThat(ColumnValues.parseValue(type, ColumnValues.formatValue(type, value)))
              .as(text)
              .isEqualTo(value);
        });
  }

  @Test
  void parsesOrRejectsArrays() {
    MutationFuzzer.run(
        List.of("{}", "{1,NULL,\"a \\\"b\"}", "[0:1][2:3]={{1,2},{3,4}}"),
        EXPECTED_EXCEPTIONS,
        PostgresLiterals::parseArray);
  }

  /** Covers the types that are parsed only to encode a key. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          interval|1 year -2 mons +3 days -04:05:06.789
          timetz|12:34:56.7+05:45
          inet|::ffff:1.2.3.4/120
          xid8|18446744073709551615
          pg_lsn|16/B374D848
          tid|(12,3)
          ARRAY|[0:1]={1.5,NULL}
          RANGE|[1.5,2)
          MULTIRANGE|{[1,2),(3,)}
          COMPOSITE|("1.5")
          """)
  void encodesOrRejectsKeys(String typeName, String sample) {
    ColumnType type =
        switch (typeName) {
          case "ARRAY", "RANGE", "COMPOSITE" ->
              createWrapperType(TypeKind.valueOf(typeName), ColumnType.NUMERIC);
          case "MULTIRANGE" ->
              createWrapperType(
                  TypeKind.MULTIRANGE, createWrapperType(TypeKind.RANGE, ColumnType.NUMERIC));
          default -> ColumnType.ofBuiltIn(typeName, "");
        };
    MutationFuzzer.run(
        List.of(sample),
        EXPECTED_EXCEPTIONS,
        text -> RowIdEncoder.of(List.of(type), new Object[] {text}));
  }

  @Test
  void roundTripsParsedPositions() {
    MutationFuzzer.run(
        List.of("6b00100-16b3748-2"),
        EXPECTED_EXCEPTIONS,
        text -> {
          Position position = Position.parse(text);
          assertThat(Position.parse(position.toString())).isEqualTo(position);
        });
  }

  @Test
  void convertsToEveryParsedType() {
    MutationFuzzer.run(
        List.of("decimal(12, 2)", "timestamp with time zone[]", "varchar(10)", "numeric(5)"),
        List.of(IllegalArgumentException.class, BadDataException.class),
        text -> ColumnValues.convertValue(1L, ColumnType.INT64, TypeNameParser.parseType(text)));
  }

  private static ColumnType createWrapperType(TypeKind kind, ColumnType inner) {
    return new ColumnType(kind, null, "t", "", List.of(new ColumnType.TypeMember("m", inner)));
  }
}
