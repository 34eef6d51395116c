package io.shoveler.core;

import static io.shoveler.core.TypeNameParser.parseType;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class TypeWideningTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          smallint      | integer       | true  | true
          bigint        | integer       | false | true
          integer       | numeric(10)   | true  | true
          integer       | numeric(10,1) | false | true
          bigint        | numeric(18)   | false | true
          numeric(5,2)  | numeric(6,3)  | true  | true
          numeric(5,2)  | numeric(6,1)  | false | true
          numeric(5,2)  | numeric       | true  | true
          numeric       | numeric(38,9) | false | true
          real          | double        | true  | true
          double        | real          | false | true
          bigint        | double        | false | false
          varchar(5)    | text          | true  | true
          varchar(5)    | varchar(4)    | false | true
          text          | varchar(1000) | false | true
          timestamp     | timestamptz   | false | false
          json          | jsonb         | false | false
          uuid          | uuid          | true  | true
          integer[]     | bigint[]      | true  | true
          integer       | integer[]     | false | false
          """)
  void classifiesTypeChange(String from, String to, boolean lossless, boolean sameRowIds) {
    assertThat(TypeWidening.canRepresent(parseType(to), parseType(from))).isEqualTo(lossless);
    assertThat(RowIdEncoder.preservesRowIds(parseType(from), parseType(to))).isEqualTo(sameRowIds);
  }
}
