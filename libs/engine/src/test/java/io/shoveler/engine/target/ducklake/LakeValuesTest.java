package io.shoveler.engine.target.ducklake;

import static io.shoveler.engine.target.ducklake.LakeTargetFixture.createLayout;
import static io.shoveler.engine.target.ducklake.LakeTargetFixture.createRow;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shoveler.core.BadDataException;
import io.shoveler.core.ColumnType;
import io.shoveler.core.ColumnValues;
import io.shoveler.core.PostgresLiterals;
import io.shoveler.core.TypeKind;
import io.shoveler.ducklake.settings.InliningSettings;
import io.shoveler.engine.target.MirrorRow;
import io.shoveler.engine.target.TableLayout;
import io.shoveler.stack.oracle.RequiresOracle;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests the edge values of every type when inlined, flushed, compacted and written directly to
 * Parquet.
 */
class LakeValuesTest {
  private static final Map<ColumnType, List<String>> EDGE_VALUES = new LinkedHashMap<>();

  static {
    addEdgeValues("bool", "t", "f");
    addEdgeValues("int2", "-32768", "32767");
    addEdgeValues("int4", "-2147483648", "2147483647");
    addEdgeValues("int8", "-9223372036854775808", "9223372036854775807");
    addEdgeValues("float4", "0", "-0", "NaN", "Infinity", "-Infinity", "0.1", "1.4E-45");
    addEdgeValues("float8", "0", "-0", "NaN", "Infinity", "-Infinity", "0.1", "4.9E-324");
    addEdgeValues(
        "text", "", "a\0b", "\0", "NULL", "it's \\ \"x\", [y]", "\uFFFD", "🦆".repeat(200));
    addEdgeValues("bytea", "\\x", "\\x00ff5c27");
    addEdgeValues(
        "uuid", "00000000-0000-0000-0000-000000000000", "ffffffff-ffff-ffff-ffff-ffffffffffff");
    addEdgeValues(
        "date",
        "4713-01-01 BC",
        "0001-12-31 BC",
        "1582-10-10",
        "5874897-12-31",
        "infinity",
        "-infinity");
    addEdgeValues("time", "00:00:00", "24:00:00", "12:34:56.000001");
    for (String type : List.of("timestamp", "timestamptz")) {
      addEdgeValues(
          type,
          "4713-01-01 00:00:00.000001 BC",
          "1582-10-10 01:02:03",
          "294246-12-31 23:59:59.999999",
          "infinity",
          "-infinity");
    }
    EDGE_VALUES.put(ColumnType.ofNumeric(4, 2), List.of("-99.99", "0.01"));
    EDGE_VALUES.put(
        ColumnType.ofNumeric(38, 10),
        List.of("-9999999999999999999999999999.9999999999", "0.0000000001"));
    EDGE_VALUES.put(
        ColumnType.ofBuiltIn("json", ""),
        List.of("\"\\ud800\"", "1e999999", " {\"a\": 1, \"a\": 2}"));
  }

  @TempDir Path dataDirectory;

  /** Unique values are delta-encoded instead of dictionary-encoded, and the deltas can overflow. */
  @RequiresOracle
  @Test
  void roundTripsFullRangeNumbers() throws Exception {
    TableLayout layout =
        createLayout(
            "t",
            List.of(),
            ColumnType.INT64,
            ColumnType.INT64,
            ColumnType.INT32,
            ColumnType.INT16,
            ColumnType.ofBuiltIn("float8", ""));
    Random random = new Random(1);
    List<MirrorRow> rows = new ArrayList<>();
    for (long key = 0; key < 10_000; key++) {
      long bits = random.nextInt(4) > 0 ? random.nextLong() : Long.MAX_VALUE + random.nextInt(2);
      rows.add(createRow(key, bits, bits >> 32, bits >> 48, (double) bits));
    }
    try (LakeTargetFixture lake =
        new LakeTargetFixture(LakeTargetFixture.createSettings(dataDirectory))) {
      lake.createTable(layout);
      lake.upsertRows(layout, rows.subList(0, 5000));
      lake.upsertRows(layout, rows.subList(5000, 10_000));
      lake.lake.runFullMaintenance();

      assertThat(lake.readRows(layout, rows).stream().map(row -> List.of(row.values())))
          .isEqualTo(rows.stream().map(row -> List.of(row.values())).toList());
      assertThat(lake.queryDuckDb("SELECT c1, c2 FROM public.t ORDER BY c0"))
          .isEqualTo(rows.stream().map(row -> row.values()[1] + " " + row.values()[2]).toList());
    }
  }

  @RequiresOracle
  @ParameterizedTest
  @ValueSource(ints = {0, 1000})
  void roundTripsEdgeValues(int maxInlinedRows) throws Exception {
    List<ColumnType> types = new ArrayList<>(List.of(ColumnType.INT64));
    List<List<Object>> values = new ArrayList<>();
    EDGE_VALUES.forEach((type, texts) -> {
      types.add(type);
      values.add(texts.stream().map(text -> ColumnValues.parseValue(type, text)).toList());
      types.add(ColumnType.ofArray(type));
      List<String> elements =
          new ArrayList<>(
              texts.stream()
                  .filter(text -> maxInlinedRows == 0 || text.indexOf(0) < 0)
                  .map(text -> ColumnValues.formatValue(type, ColumnValues.parseValue(type, text)))
                  .toList());
      elements.add(null);
      values.add(List.of("{}", PostgresLiterals.formatArray(elements)));
    });
    TableLayout layout = createLayout("t", List.of(), types.toArray(ColumnType[]::new));
    // Values repeat often enough for Parquet to use dictionary encoding.
    List<MirrorRow> rows =
        IntStream.range(0, 400)
            .mapToObj(i ->
                createRow(
                    Stream.concat(
                            Stream.of((long) i),
                            values.stream()
                                .map(edgeValues ->
                                    i % 8 < edgeValues.size() ? edgeValues.get(i % 8) : null))
                        .toArray()))
            .toList();
    try (LakeTargetFixture lake =
        new LakeTargetFixture(
            LakeTargetFixture.createSettings(dataDirectory)
                .withInlining(
                    new InliningSettings(maxInlinedRows, 10_000, 1 << 30, Duration.ofDays(1))))) {
      lake.createTable(layout);
      lake.upsertRows(layout, rows.subList(0, 200));
      lake.upsertRows(layout, rows.subList(200, 400));
      assertThat(lake.getTableStatus().inlinedRowCount()).isEqualTo(maxInlinedRows == 0 ? 0 : 400);
      String selectAllQuery = "SELECT COLUMNS(*)::varchar FROM public.t t ORDER BY t.c0";
      List<String> initialRows = lake.queryLakeReader(selectAllQuery);
      String oracleQuery = buildVersionIndependentQuery(types);
      List<String> expectedOracleRows = lake.queryLakeReader(oracleQuery);
      for (int round = 0; round < 2; round++) {
        List<MirrorRow> storedRows = lake.readRows(layout, rows);
        for (int i = 0; i < rows.size(); i++) {
          assertThat(storedRows.get(i).values()).isEqualTo(rows.get(i).values());
        }
        assertThat(lake.queryLakeReader(selectAllQuery)).isEqualTo(initialRows);
        assertThat(lake.queryDuckDb(oracleQuery)).isEqualTo(expectedOracleRows);
        assertStatisticsPruneNoMatches(lake, types);
        lake.lake.runFullMaintenance();
      }
      assertThat(lake.getTableStatus().fileCount()).isEqualTo(1);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "numeric|NaN",
        "timestamp|294276-01-01 00:00:00",
        "list|{{1},{2}}",
        "list|[0:1]={1,2}"
      })
  void rejectsUnrepresentableValues(String name, String text) throws Exception {
    ColumnType type =
        switch (name) {
          case "numeric" -> ColumnType.ofNumeric(10, 2);
          case "list" -> ColumnType.ofArray(ColumnType.INT32);
          default -> ColumnType.TIMESTAMP;
        };
    TableLayout layout = createLayout("t", List.of(), ColumnType.INT64, type);
    try (LakeTargetFixture lake =
        new LakeTargetFixture(LakeTargetFixture.createSettings(dataDirectory))) {
      lake.createTable(layout);
      assertThatThrownBy(() ->
              lake.upsertRows(layout, List.of(createRow(1L, ColumnValues.parseValue(type, text)))))
          .isInstanceOf(BadDataException.class)
          .hasMessageContainingAll("\"c1\"", "column-types");
    }
  }

  /**
   * Selects every value as text, and lists as JSON, because DuckDB 1.5 and 2.0 quote their elements
   * differently.
   */
  private static String buildVersionIndependentQuery(List<ColumnType> types) {
    return IntStream.range(0, types.size())
        .mapToObj(i ->
            types.get(i).kind() == TypeKind.ARRAY
                ? "to_json(list_transform(c%s, lambda e: %s))::varchar"
                    .formatted(i, buildTextSql("e", types.get(i).getInnerType()))
                : buildTextSql("c" + i, types.get(i)))
        .collect(joining(", ", "SELECT ", " FROM public.t t ORDER BY t.c0"));
  }

  /** Selects a timestamptz as microseconds, because DuckDB 1.5 rounds the text of a distant one. */
  private static String buildTextSql(String expression, ColumnType type) {
    return type.kind() == TypeKind.TIMESTAMPTZ
        ? "if(isinf(%1$s), %1$s::varchar, epoch_us(%1$s)::varchar)".formatted(expression)
        : expression + "::varchar";
  }

  private static void assertStatisticsPruneNoMatches(
      LakeTargetFixture lake, List<ColumnType> types) {
    String filterQuery =
        IntStream.range(1, types.size())
            .filter(
                i -> types.get(i).kind() != TypeKind.ARRAY && types.get(i).kind() != TypeKind.JSON)
            .mapToObj(i ->
                ("SELECT %1$s, min(c%1$s)::varchar, max(c%1$s)::varchar, (SELECT count(*) FROM public.t WHERE c%1$s IS NULL),"
                        + " (SELECT count(*) FROM public.t WHERE c%1$s >= (SELECT max(c%1$s) FROM public.t WHERE c0 % 2 < 2)) FROM public.t")
                    .replace("%1$s", "" + i))
            .collect(joining(" UNION ALL ", "", " ORDER BY 1"));
    assertThat(lake.queryDuckDb(filterQuery)).isEqualTo(lake.queryLakeReader(filterQuery));
  }

  private static void addEdgeValues(String type, String... texts) {
    EDGE_VALUES.put(ColumnType.ofBuiltIn(type, ""), List.of(texts));
  }
}
