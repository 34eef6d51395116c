package io.shoveler.engine.target.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.google.common.base.Splitter;
import io.shoveler.core.ColumnType;
import io.shoveler.core.ColumnValues;
import io.shoveler.core.Position;
import io.shoveler.core.RowId;
import io.shoveler.core.TableName;
import io.shoveler.core.db.DatabaseException;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.engine.target.MirrorRow;
import io.shoveler.engine.target.TableLayout;
import io.shoveler.engine.target.TargetColumn;
import io.shoveler.stack.LocalPostgres;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Tests that text and binary COPY both store the value that Postgres parses from its text
 * representation.
 */
class CopyInserterTest {
  private static LocalPostgres postgres;
  private static PostgresConnection database;

  @BeforeAll
  static void startPostgres() {
    postgres = LocalPostgres.start();
    database = new DatabaseSettings(postgres.createDatabase(), null, null).connect();
  }

  @AfterAll
  static void stopPostgres() {
    database.close();
    postgres.close();
  }

  @BeforeEach
  void beginTransaction() {
    database.execute("BEGIN");
  }

  @AfterEach
  void rollBackTransaction() {
    database.execute("ROLLBACK");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "bool        | true  | t;f",
        "int2        | true  | -32768;32767;0;-1",
        "int4        | true  | -2147483648;2147483647",
        "int8        | true  | -9223372036854775808;9223372036854775807",
        "float4      | true  | NaN;-Infinity;-0;1e-45;3.4028235e38;0.1",
        "float8      | true  | NaN;Infinity;-0;5e-324;1.7976931348623157e308",
        "numeric     | true  | NaN;Infinity;-Infinity;0;0.000;-0.00010;10000;1e131071;-1e-16383",
        "uuid        | true  | ffffffff-0000-4000-8000-0123456789ab",
        "date        | true  | infinity;-infinity;4713-01-01 BC;5874897-12-31;1999-12-31",
        "time        | true  | 00:00:00;24:00:00;12:34:56.000001",
        "timestamp   | true  | infinity;-infinity;4713-01-01 00:00:00 BC;294276-12-31 23:59:59.999999",
        "timestamptz | true  | -infinity;1999-12-31 23:59:59.5+00",
        "bytea       | true  | \\x;\\x005cff",
        "text        | true  | ;\\N;\\.;a\tb;é😀",
        "varchar     | true  | a ;b",
        "bpchar      | true  | a  ;b",
        "json        | true  | {\"b\":1,  \"b\":2};null",
        "jsonb       | true  | {\"a\": 1.00, \"é\": \"\\n\"};null",
        "oid         | false | 4294967295",
        "interval    | false | 1 mon;-00:00:01"
      })
  void copiesEdgeValues(String typeName, boolean expectBinaryFormat, String texts) {
    ColumnType type = ColumnType.ofBuiltIn(typeName, "");
    List<String> valueTexts = Splitter.on(';').splitToList(texts);
    assertThat(
            copyAndReadBack(
                type,
                typeName,
                valueTexts.stream().map(text -> ColumnValues.parseValue(type, text)).toList()))
        .isEqualTo(parseInPostgres(typeName, valueTexts));
    TableLayout layout = createLayout(type);
    assertThat(BinaryCopyWriter.of(database, layout.name(), layout.columns()).isPresent())
        .isEqualTo(expectBinaryFormat);
  }

  @Test
  void preservesNumericDigits() {
    Random random = new Random(1);
    List<Object> numbers = new ArrayList<>(List.of(new BigDecimal("9".repeat(131_072) + ".5")));
    for (int i = 0; i < 20_000; i++) {
      BigInteger digits =
          new BigInteger(random.nextInt(i % 2 == 0 ? 20 : 200), random)
              .multiply(BigInteger.TEN.pow(random.nextInt(10)));
      numbers.add(
          new BigDecimal(random.nextBoolean() ? digits : digits.negate(), random.nextInt(50) - 10));
    }
    List<String> texts =
        numbers.stream().map(n -> ColumnValues.formatValue(ColumnType.NUMERIC, n)).toList();
    assertThat(copyAndReadBack(ColumnType.NUMERIC, "numeric", numbers))
        .isEqualTo(parseInPostgres("numeric", texts));
  }

  @ParameterizedTest
  @CsvSource({"float8", "numeric", "int4", "text"})
  void copiesIntoColumnWithAlteredType(String actualType) {
    assertThat(copyAndReadBack(ColumnType.INT64, actualType, List.of(42L)))
        .containsExactly("42", null);
  }

  @ParameterizedTest
  @CsvSource({
    "int2, 32768",
    "int4, -2147483649",
    "date, 2147483647",
    "date, 4294967296",
    "time, 86400000001",
    "timestamp, 9223372036854775806"
  })
  void rejectsOutOfRangeValue(String typeName, long value) {
    assertThatExceptionOfType(DatabaseException.class)
        .isThrownBy(
            () -> copyAndReadBack(ColumnType.ofBuiltIn(typeName, ""), typeName, List.of(value)))
        .matches(DatabaseException::isBadData);
  }

  @ParameterizedTest
  @CsvSource({"1e131072", "1e262144", "1e-16384", "1e-65537"})
  void rejectsOutOfRangeNumeric(BigDecimal value) {
    assertThatExceptionOfType(DatabaseException.class)
        .isThrownBy(() -> copyAndReadBack(ColumnType.NUMERIC, "numeric", List.of(value)))
        .matches(DatabaseException::isBadData);
  }

  /**
   * Writes {@code values} and a NULL with COPY to a column of {@code actualType}, and returns the
   * stored values as text.
   */
  private static List<String> copyAndReadBack(
      ColumnType type, String actualType, List<Object> values) {
    database.execute(
        "CREATE TABLE \"t?\" (n serial, v %s, _row_id bytea, _position bytea, _changed_at timestamptz)"
            .formatted(actualType));
    List<MirrorRow> rows =
        IntStream.rangeClosed(0, values.size())
            .mapToObj(i -> new Object[] {i < values.size() ? values.get(i) : null})
            .map(row -> new MirrorRow(new RowId(new byte[] {1}), Position.ZERO, 0, row))
            .toList();
    TableLayout layout = createLayout(type);
    CopyInserter.insertRows(database, TableStatements.of(layout).copySql(), layout, rows);
    return queryStrings("SELECT v FROM \"t?\" ORDER BY n");
  }

  private static TableLayout createLayout(ColumnType type) {
    TargetColumn column = new TargetColumn(1, "v", type, false, null);
    return new TableLayout(new TableName("public", "t?"), List.of(column), List.of(), List.of());
  }

  private static List<String> parseInPostgres(String type, List<String> texts) {
    return queryStrings(
        "SELECT v::" + type + " FROM unnest(?::text[] || NULL::text) v",
        (Object) texts.toArray(String[]::new));
  }

  private static List<String> queryStrings(String query, Object... parameters) {
    return database.queryRows(
        "SELECT CASE WHEN v IS NOT NULL THEN concat(v) END FROM (" + query + ") t",
        row -> row.getString(1),
        parameters);
  }
}
