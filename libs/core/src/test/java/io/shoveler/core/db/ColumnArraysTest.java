package io.shoveler.core.db;

import static org.assertj.core.api.Assertions.assertThat;

import io.shoveler.core.ColumnType;
import io.shoveler.core.ColumnValues;
import io.shoveler.core.TypeNameParser;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class ColumnArraysTest {
  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          boolean,  t,          ?::bool[],   Boolean[]
          smallint, 7,          ?::int8[],   Long[]
          real,     1.5,        ?::float4[], Float[]
          double,   1.5,        ?::float8[], Double[]
          bytea,    \\x00,      ?::bytea[],  byte[][]
          numeric,  1.50,       ?::text[],   String[]
          date,     2026-01-02, ?::text[],   String[]
          """)
  void bindsArrayThatMatchesPlaceholder(
      String typeName, String text, String placeholderSql, String arrayClassName) {
    ColumnType type = TypeNameParser.parseType(typeName);
    Object value = ColumnValues.parseValue(type, text);
    Object[] array = ColumnArrays.of(type, List.of(true, false), present -> present ? value : null);
    assertThat(ColumnArrays.buildPlaceholderSql(type)).isEqualTo(placeholderSql);
    assertThat(array.getClass().getSimpleName()).isEqualTo(arrayClassName);
    assertThat(array).containsExactly(array instanceof String[] ? text : value, null);
  }
}
