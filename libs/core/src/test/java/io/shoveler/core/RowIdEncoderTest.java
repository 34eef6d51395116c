package io.shoveler.core;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.TypeCatalog;
import io.shoveler.stack.LocalPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests the persistent format of row ids, and compares their order with the Postgres sort order.
 */
final class RowIdEncoderTest {
  private static LocalPostgres postgres;
  private static PostgresConnection database;

  @BeforeAll
  static void startPostgres() {
    postgres = LocalPostgres.start();
    database = new DatabaseSettings(postgres.createDatabase(), LocalPostgres.USER, null).connect();
    database.executeVerbatim(
        """
        SET TimeZone = 'UTC';
        CREATE TYPE pair AS (n int, t text);
        CREATE FUNCTION n(bound int) RETURNS int RETURN floor(random() * (2 * bound + 1)) - bound;
        CREATE FUNCTION pick(VARIADIC choices anycompatiblearray) RETURNS anycompatible LANGUAGE sql
          AS 'SELECT choices[1 + floor(random() * cardinality(choices))]';
        CREATE FUNCTION word() RETURNS text RETURN concat(
          pick('', 'a', 'b', ' ', chr(1), chr(2), 'é', '🦆', U&'\\FFFD'), pick('', 'a', ',', '"', chr(1)), pick('', ' ', 'z'))\
        """);
  }

  @AfterAll
  static void stopPostgres() {
    database.close();
    postgres.close();
  }

  private static RowId encodeRowId(String type, String text) {
    ColumnType columnType = TypeNameParser.parseType(type);
    return RowIdEncoder.of(
        List.of(columnType), new Object[] {ColumnValues.parseValue(columnType, text)});
  }

  @Test
  void matchesDocumentedTestVectors() throws IOException {
    Matcher vector =
        Pattern.compile("(?m)^\\| `(\\w+)` ([^|]+) \\| `(01\\p{XDigit}+)` \\|$")
            .matcher(Files.readString(Path.of("../../docs/row-ids.md")));
    assertThat(vector.results().toList())
        .hasSize(9)
        .allSatisfy(
            row -> assertThat(encodeRowId(row.group(1), row.group(2))).hasToString(row.group(3)));
  }

  @Test
  void preservesRowIdWhenKeyIsWidened() {
    assertThat(
            List.of(
                encodeRowId("int", "-300"),
                encodeRowId("bigint", "-300"),
                encodeRowId("numeric", "-300.00")))
        .containsOnly(encodeRowId("smallint", "-300"));
    assertThat(encodeRowId("real", "0.5")).isEqualTo(encodeRowId("double", "0.5"));
  }

  @Test
  void buildsBoundedDistinctIndexKeysForLongIds() {
    byte[] indexKey = RowIdEncoder.toIndexKey(encodeRowId("text", "k".repeat(9000) + "1"));
    assertThat(indexKey)
        .hasSize(160)
        .isNotEqualTo(RowIdEncoder.toIndexKey(encodeRowId("text", "k".repeat(9000) + "2")));
  }

  /**
   * Each key has a second column, which verifies that the encoding of the first column is
   * prefix-free.
   */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "random() < 0.5",
        "n(300)::int2",
        "pick(n(200), n(2000000)::int8 * n(1000000000), -9223372036854775808, 9223372036854775807)",
        "pick((n(999) || 'e' || n(4))::numeric, (n(99) || 'e' || n(300))::numeric, 0.00, 'NaN', 'Infinity', '-Infinity')",
        "pick(n(99) * 10::float8 ^ n(300), 0, '-0', 'NaN', 'Infinity', '-Infinity')",
        "(n(99) / 7.0)::float4",
        "word()",
        "word()::char(4)",
        "decode(concat(pick('', '00', '01', 'ff'), pick('', '00', '01', '02'), pick('', '00')), 'hex')",
        "md5(n(50)::text)::uuid",
        "pick(date '0001-01-01' + n(800), date '2000-01-01' + n(3), 'infinity', '-infinity')",
        "time '12:00' + n(99999) * interval '0.37 s'",
        "(time '12:00' + n(3) * interval '1 h' || pick('+00', '+01', '-02', '+05:30'))::timetz",
        "pick(timestamp '0001-01-01' + n(99999) * interval '1000.000001 s', '294276-01-01', 'infinity', '-infinity')",
        "timestamptz '2000-01-01' + n(9) * interval '0.5 s'",
        "n(13) * interval '1 mon' + n(2) * interval '30 days' + n(2) * interval '24 h' + n(1) * interval '0.5 s'",
        "set_masklen(pick('10.0.0.0', '10.1.255.255', '::ffff:10.0.0.0', '::9', '8000::'::inet) + n(2), pick(0, 8, 15, 16, 31, 32))",
        "substring(n(9)::bit(6)::varbit FOR 3 + n(3))",
        "concat(to_hex(20 + n(20)), '/', to_hex(20 + n(20)))::pg_lsn",
        "(ARRAY[n(1), nullif(n(1), 0), n(200)])[1:1 + n(2)]",
        "pick('{1,2}', '{{1,2}}', '{{1},{2}}', '[0:1]={1,2}', '{}', '{1,2,3,4}', '{{1,2},{3,4}}')::int[]",
        "ARRAY[word(), nullif(word(), '')]",
        "ROW(nullif(n(1), 0), nullif(word(), ' '))::pair",
        "numrange(nullif(n(2) - 2, -3), nullif(n(2) + 2, 3), pick('[]', '[)', '(]', '()'))",
        "int4multirange(int4range(n(2) - 2, n(1) + 1), int4range(n(1) + 3, nullif(n(1) + 5, 6)))"
      })
  void matchesPostgresOrderAndEquality(String expression) {
    database.executeVerbatim(
        "DROP TABLE IF EXISTS k; SELECT setseed(0.42); CREATE TABLE k AS SELECT "
            + expression
            + " AS a, pick('', 'a', chr(1)) AS b FROM generate_series(1, 1500)");
    ColumnType type =
        database
            .queryVerbatim(
                "SELECT atttypid::int8 FROM pg_attribute WHERE attrelid = 'k'::regclass AND attname = 'a'",
                row -> new TypeCatalog(database).resolveType(row.getLong(1), -1, 1))
            .getFirst();
    record RankedKey(long rank, String text, RowId id) {}
    List<RankedKey> keys =
        database.queryVerbatim(
            "SELECT dense_rank() OVER (ORDER BY a, b), concat(a), b FROM k ORDER BY 1",
            row ->
                new RankedKey(
                    row.getLong(1),
                    row.getString(2),
                    RowIdEncoder.of(
                        List.of(type, ColumnType.TEXT),
                        new Object[] {
                          ColumnValues.parseValue(type, row.getString(2)), row.getString(3)
                        })));
    assertThat(Iterables.getLast(keys).rank()).isGreaterThan(5);
    for (int i = 1; i < keys.size(); i++) {
      RankedKey previous = keys.get(i - 1);
      RankedKey current = keys.get(i);
      assertThat(Integer.signum(previous.id().compareTo(current.id())))
          .as("%s, %s", previous, current)
          .isEqualTo(Long.compare(previous.rank(), current.rank()));
    }
  }
}
