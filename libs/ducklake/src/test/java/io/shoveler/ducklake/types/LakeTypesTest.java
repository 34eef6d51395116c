package io.shoveler.ducklake.types;

import static org.assertj.core.api.Assertions.assertThat;

import io.shoveler.core.ColumnType;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LakeTypesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          bool        | ''    | boolean
          int2        | ''    | int16
          int4        | ''    | int32
          int8        | ''    | int64
          oid         | ''    | int64
          float4      | ''    | float32
          float8      | ''    | float64
          numeric     | 12,2  | decimal(12,2)
          numeric     | 3,-2  | decimal(5,0)
          numeric     | 2,5   | decimal(5,5)
          numeric     | 39,0  | varchar
          numeric     | ''    | varchar
          money       | 2     | decimal(19,2)
          bytea       | ''    | blob
          uuid        | ''    | uuid
          date        | ''    | date
          time        | 3     | time
          timestamp   | ''    | timestamp
          timestamptz | ''    | timestamptz
          varchar     | 10    | varchar
          bpchar      | 10    | varchar
          jsonb       | ''    | varchar
          timetz      | ''    | varchar
          interval    | ''    | varchar
          inet        | ''    | varchar
          point       | ''    | varchar
          """)
  void mapsPostgresTypeToDuckLakeType(String postgresName, String modifier, String expectedName) {
    ColumnType storageType = LakeTypes.toStorageType(ColumnType.ofBuiltIn(postgresName, modifier));
    assertThat(LakeTypes.toDuckLakeName(storageType)).isEqualTo(expectedName);
    assertThat(LakeTypes.parseScalarType(expectedName)).isEqualTo(storageType);
  }

  @ParameterizedTest
  @ValueSource(strings = {"int8", "uint64", "interval", "struct", "decimal", "unknown"})
  void readsTypeThatSinkNeverWritesAsText(String duckLakeName) {
    LakeColumn column = LakeColumn.fromCatalog(1, 1, "c", duckLakeName, null, List.of());
    assertThat(StorageKind.of(column.type())).isEqualTo(StorageKind.OTHER);
  }

  /** DuckDB 2.0 quotes a list element that contains a backslash, and DuckDB 1.5 does not. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          text  | [a\\b, end\\]         | {"a\\\\b","end\\\\"}
          text  | ['a\\\\b', 'end\\\\'] | {"a\\\\b","end\\\\"}
          bytea | [\\x00a]              | {"\\\\x0061"}
          bytea | ['\\\\x00a']          | {"\\\\x0061"}
          """)
  void parsesListOfEitherDuckDbVersion(String elementName, String duckDbText, String expected) {
    ColumnType listType = ColumnType.ofArray(ColumnType.ofBuiltIn(elementName, ""));
    assertThat(DuckDbValues.parseValue(listType, duckDbText)).isEqualTo(expected);
  }
}
