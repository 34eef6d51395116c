package io.shoveler.ducklake.types;

import static org.assertj.core.api.Assertions.assertThat;

import io.shoveler.core.BadDataException;
import io.shoveler.core.ColumnType;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.TableName;
import io.shoveler.core.TypeNameParser;
import io.shoveler.stack.MutationFuzzer;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Fuzzes the parsers of DuckDB values and partition keys. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
final class LakeTypeParsingFuzzTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          bool|true
          double|-inf
          blob|a\\x00\\xFF
          timestamp|0044-03-15 (BC) 12:00:00.5
          text[]|['a\\'b', NULL, c]
          blob[]|['\\\\x00', a]
          """)
  void parsesOrRejectsMutatedValues(String typeName, String sample) {
    ColumnType type = TypeNameParser.parseType(typeName);
    MutationFuzzer.run(
        List.of(sample),
        List.of(BadDataException.class),
        text -> DuckDbValues.formatValue(type, DuckDbValues.parseValue(type, text)));
  }

  @Test
  void evaluatesEveryAcceptedPartitionKey() {
    List<LakeColumn> columns = List.of(LakeColumn.of(1, 1, "at", ColumnType.TIMESTAMP, null));
    MutationFuzzer.run(
        List.of("at", "year(at)", "HOUR( at )", "bucket(16, at)"),
        List.of(ShovelerException.class),
        text ->
            assertThat(
                    PartitionKey.parseExpression(new TableName("public", "t"), text, columns)
                        .applyTransform(ColumnType.TIMESTAMP, 0L))
                .isNotEmpty());
  }
}
