package io.shoveler.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the text representation of values and conversions between types. */
final class ColumnValuesTest {

  private static String convertText(String from, String text, String to) {
    ColumnType source = TypeNameParser.parseType(from);
    ColumnType target = TypeNameParser.parseType(to);
    return ColumnValues.formatValue(
        target, ColumnValues.convertValue(ColumnValues.parseValue(source, text), source, target));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          double | 100000000000000 | text | 100000000000000
          double | 1e15 | text | 1e+15
          double | -0.00001234 | text | -1.234e-05
          double | -0 | text | -0
          real | 1234567 | text | 1.234567e+06
          numeric | 1.50 | decimal(5,1) | 1.5
          numeric | 7.0 | int | 7
          numeric | NaN | double | NaN
          bigint | 9007199254740992 | double | 9.007199254740992e+15
          text | 2024-01-01T01:00:00+02:00 | timestamptz | 2023-12-31 23:00:00+00
          date | 0001-12-31 BC | timestamp | 0001-12-31 00:00:00 BC
          timestamp | 294276-12-31 23:59:59.999999 | text | 294276-12-31 23:59:59.999999
          """)
  void convertsRepresentableValue(String from, String text, String to, String expected) {
    assertThat(convertText(from, text, to)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          numeric | 1.25 | decimal(5,1)
          numeric | 123456 | decimal(5,0)
          numeric | 7.5 | int
          numeric | NaN | bigint
          bigint | 9007199254740993 | double
          int | 32768 | smallint
          timestamp | 2024-01-01 10:00:00 | date
          text | 2024-02-30 | date
          text | 10:00:00.0000001 | time
          text | 1-2-3-4-5 | uuid
          text | 17d | float8
          text | 2020-01-01 00:00+05:99 | timestamptz
          """)
  void rejectsLossyConversionWithoutLeakingValue(String from, String text, String to) {
    assertThatThrownBy(() -> convertText(from, text, to))
        .isInstanceOf(BadDataException.class)
        .hasMessageContaining("column-types")
        .hasMessageNotContaining(text.equals("NaN") ? "\0" : text);
  }

  @Test
  void rejectsOutOfRangeNumberBeforeExpandingIt() {
    assertThatThrownBy(() -> ColumnValues.parseValue(ColumnType.NUMERIC, "1e999999999"))
        .hasMessageContaining("131072");
  }

  @Test
  void quotesElementsLikePostgres() {
    List<String> elements = Arrays.asList("", null, "Null", "\u2028", "null\u0085", "a b");
    assertThat(PostgresLiterals.formatArray(elements))
        .isEqualTo("{\"\",NULL,\"Null\",\u2028,null\u0085,\"a b\"}");
    assertThat(PostgresLiterals.formatFields(elements))
        .isEqualTo("(\"\",,Null,\u2028,null\u0085,\"a b\")");
  }

  @Test
  void preventsSqlInjectionThroughTypeNames() {
    assertThatThrownBy(() -> ColumnType.ofBuiltIn("numeric", "1); DROP TABLE t; --"))
        .isInstanceOf(BadDataException.class);
    assertThat(Json.deserialize("\"int4\\\"; DROP\"", ColumnType.class).toSql())
        .isEqualTo("\"pg_catalog\".\"int4\"\"; DROP\"");
  }
}
