package io.shoveler.streams;

import static org.assertj.core.api.Assertions.assertThat;

import io.shoveler.core.ColumnType;
import io.shoveler.core.ColumnValues;
import io.shoveler.core.RowId;
import io.shoveler.core.RowIdEncoder;
import io.shoveler.core.Sql;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * Tests that the row ids that Postgres computes for a stream table equal those that the sink
 * computes for a mirror.
 */
class RowIdParityTest {
  private static final Map<String, List<String>> VALUES_BY_TYPE = new LinkedHashMap<>();

  static {
    VALUES_BY_TYPE.put("bool", List.of("t", "f"));
    VALUES_BY_TYPE.put(
        "int8",
        List.of(
            "0",
            "1",
            "-501",
            "100",
            "10100",
            "1000001",
            "9223372036854775807",
            "-9223372036854775808"));
    VALUES_BY_TYPE.put(
        "numeric",
        List.of(
            "12.30",
            "0.001",
            "-0.05",
            "1e300",
            "-1e300",
            "1e-300",
            "-1e-300",
            "NaN",
            "Infinity",
            "-Infinity"));
    VALUES_BY_TYPE.put("float8", List.of("1.5", "-1.5", "-0", "NaN", "Infinity", "-Infinity"));
    VALUES_BY_TYPE.put("float4", List.of("0.1"));
    VALUES_BY_TYPE.put("text", List.of("", "a\1é", "long".repeat(100)));
    VALUES_BY_TYPE.put("bpchar", List.of("a  "));
    VALUES_BY_TYPE.put("bytea", List.of("\\x", "\\x1000011001ff"));
    VALUES_BY_TYPE.put("uuid", List.of("f0000000-0000-0000-0000-000000000001"));
    VALUES_BY_TYPE.put("date", List.of("2000-01-02", "0044-03-15 BC", "infinity", "-infinity"));
    VALUES_BY_TYPE.put("time", List.of("00:00:01.5", "24:00:00"));
    VALUES_BY_TYPE.put("timetz", List.of("01:00:00+02", "23:00:00-03:30"));
    VALUES_BY_TYPE.put("timestamp", List.of("1999-12-31 23:59:59.999999", "infinity"));
    VALUES_BY_TYPE.put("timestamptz", List.of("2024-01-01 00:00:00+00", "-infinity"));
    VALUES_BY_TYPE.put("interval", List.of("1 day", "-2 years -1 mons +03:00:00.5"));
  }

  @Test
  void computesSameIdsAndProbesForGroupKeys() {
    try (StreamTableFixture fixture = new StreamTableFixture()) {
      VALUES_BY_TYPE.forEach((typeName, texts) -> {
        ColumnType type = ColumnType.ofBuiltIn(typeName, "");
        fixture.createTable("of_" + typeName, "v " + typeName);
        fixture.createImmediateStream("ids_" + typeName, "SELECT DISTINCT v FROM of_" + typeName);
        fixture.commitStatements("INSERT INTO of_" + typeName + " VALUES (NULL)");
        List<RowId> expectedIds =
            new ArrayList<>(List.of(RowIdEncoder.of(List.of(type), new Object[1])));
        for (String text : texts) {
          fixture.commitStatements(
              "INSERT INTO of_" + typeName + " VALUES (" + Sql.quoteLiteral(text) + ")");
          expectedIds.add(
              RowIdEncoder.of(List.of(type), new Object[] {ColumnValues.parseValue(type, text)}));
        }
        assertThat(
                fixture.queryFirstColumn(
                    "SELECT encode(_row_id, 'hex') || encode(shoveler.id_probe(_row_id), 'hex') FROM ids_"
                        + typeName))
            .as(typeName)
            .containsExactlyInAnyOrderElementsOf(
                expectedIds.stream()
                    .map(id -> id + HexFormat.of().formatHex(RowIdEncoder.toIndexKey(id)))
                    .toList());
      });
    }
  }

  @Test
  void concatenatesKeysOfJoinedTables() {
    try (StreamTableFixture fixture = new StreamTableFixture()) {
      fixture
          .createTable("a", "id int PRIMARY KEY, v int")
          .createTable("b", "id text PRIMARY KEY, v int");
      fixture.createImmediateStream("joined", "SELECT v FROM a LEFT JOIN b USING (v)");
      fixture.commitStatements(
          "INSERT INTO a VALUES (1, 5), (501, 6)", "INSERT INTO b VALUES ('a', 5)");
      assertThat(
              fixture.queryFirstColumn(
                  "SELECT encode(_row_id, 'hex') FROM joined ORDER BY _row_id"))
          .containsExactly("01138102206100", "0113820b02fe");
    }
  }
}
