package io.shoveler.engine.schema;

import static io.shoveler.core.change.RecordFormat.DEBEZIUM;
import static io.shoveler.core.change.RecordFormat.PLAIN;
import static io.shoveler.core.change.RecordFormat.SHOVELER;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import io.shoveler.core.BadDataException;
import io.shoveler.core.ColumnType;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.TableName;
import io.shoveler.core.change.RecordFormat;
import io.shoveler.core.change.SourceColumn;
import io.shoveler.core.change.SourceTable;
import io.shoveler.core.change.SourceTableId;
import io.shoveler.engine.target.IdentifierRules;
import io.shoveler.engine.target.postgres.PostgresTarget;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Columns are written as {@code id name type [backfill]}, where the id is the source's attribute
 * number in the input and the target's column id in the result. The backfill {@code ?} is
 * uncertain.
 */
final class SchemaEvolutionPlannerTest {
  private static final class CaseInsensitiveRules implements IdentifierRules {
    @Override
    public String normalizeName(String name) {
      return Ascii.toLowerCase(name);
    }

    @Override
    public boolean isReservedColumnName(String name) {
      return false;
    }

    @Override
    public boolean isReservedSchemaName(String name) {
      return false;
    }
  }

  private final Map<String, ColumnType> columnTypes = new HashMap<>();
  private final Set<String> excludedColumns = new HashSet<>();
  private final Map<String, String> oldNamesByNewName = new HashMap<>();
  private final Map<String, String> backfill = new HashMap<>();
  private boolean softDelete;
  private IdentifierRules identifierRules = new PostgresTarget();
  private UnaryOperator<ColumnType> toStoredType = UnaryOperator.identity();
  private List<String> keyColumns = List.of();
  private boolean keyOverridden;
  private long lineage = 1;
  private @Nullable MirrorSchema schema;

  @ParameterizedTest(name = "{0}: {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SHOVELER | add                 | 1 a int4           | 1 a int4; 2 b text   | 1 a int4; 2 b text
          SHOVELER | add with a default  | 1 a int4           | 1 a int4; 2 b int4 7 | 1 a int4; 2 b int4 7
          SHOVELER | drop                | 1 a int4; 2 b text | 2 b text             | 2 b text
          SHOVELER | rename              | 1 a int4           | 1 b int4             | 1 b int4
          SHOVELER | swap names          | 1 a int4; 2 b text | 1 b int4; 2 a text   | 1 b int4; 2 a text
          SHOVELER | drop, add same name | 1 a int4           | 2 a int4             | 2 a int4
          SHOVELER | rename, reuse name  | 1 a int4           | 1 b int4; 2 a text   | 1 b int4; 2 a text
          SHOVELER | widen               | 1 a int4           | 1 a int8             | 1 a int8
          SHOVELER | narrow              | 1 a int8           | 1 a int2             | 1 a int2
          SHOVELER | unrelated type      | 1 a text           | 1 a uuid             | 1 a uuid
          DEBEZIUM | add with a default  | 1 a int4           | 1 a int4; 2 b int4 7 | 1 a int4; 2 b int4 7
          DEBEZIUM | drop                | 1 a int4; 2 b text | 2 b text             | 2 b text
          DEBEZIUM | reorder             | 1 a int4; 2 b text | 1 b text; 2 a int4   | 1 a int4; 2 b text
          DEBEZIUM | widen               | 1 a int4           | 1 a int8             | 1 a int8
          DEBEZIUM | widen               | 1 a varchar(5)     | 1 a text             | 1 a text
          DEBEZIUM | widen               | 1 a numeric(5,2)   | 1 a numeric(7,3)     | 1 a numeric(7,3)
          DEBEZIUM | narrow              | 1 a int8           | 1 a int4             | 1 a int8
          PLAIN    | omit a column       | 1 a int8; 2 b text | 1 b text; 2 c bool   | 1 a int8; 2 b text; 3 c bool
          LSN_ONLY | omit a column       | 1 a int8; 2 b text | 1 b text             | 1 a int8; 2 b text
          PLAIN    | first fraction      | 1 a int8           | 1 a float8           | 1 a float8
          PLAIN    | integer again       | 1 a float8         | 1 a int8             | 1 a float8
          PLAIN    | first long decimal  | 1 a float8         | 1 a numeric          | 1 a numeric
          PLAIN    | unrelated type      | 1 a int8           | 1 a text             | 1 a int8
          """)
  void plansSchemaChange(
      RecordFormat format,
      String description,
      String oldColumns,
      String newColumns,
      String expectedColumns) {
    planColumns(format, oldColumns);
    assertThat(planColumns(format, newColumns)).as(description).isEqualTo(expectedColumns);

    MirrorSchema evolvedSchema = schema;
    planColumns(format, newColumns);
    assertThat(schema).as("schema after planning again").isEqualTo(evolvedSchema);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1 a text         | 1 a int4             | column "a" changed from text to int4
          1 a numeric(5,2) | 1 a numeric(5,3)     | column "a" changed from numeric(5,2) to numeric(5,3)
          1 a int4         | 1 b int4             | renamed-columns=a:b
          1 a int4         | 1 a int4; 2 b int4 ? | backfill=b:<value or null>
          """)
  void rejectsChangeThatDebeziumReportsIncompletely(
      String oldColumns, String newColumns, String expectedMessage) {
    planColumns(DEBEZIUM, oldColumns);

    assertRejected(DEBEZIUM, newColumns, expectedMessage);
  }

  @Test
  void neverReusesColumnId() {
    planColumns(DEBEZIUM, "1 a int4; 2 b text");
    planColumns(DEBEZIUM, "1 a int4");

    assertThat(planColumns(DEBEZIUM, "1 a int4; 2 b text")).isEqualTo("1 a int4; 3 b text");
  }

  @Test
  void matchesColumnsOfRecreatedTableByName() {
    planColumns(SHOVELER, "1 a int4; 2 b text");
    lineage = 2;

    assertThat(planColumns(SHOVELER, "1 b text; 2 a int4")).isEqualTo("1 a int4; 2 b text");
    assertThat(planColumns(SHOVELER, "1 c text; 2 a int4")).isEqualTo("1 a int4; 2 c text");
  }

  @Test
  void appliesConfiguredRename() {
    planColumns(DEBEZIUM, "1 a int4");
    oldNamesByNewName.put("b", "a");

    assertThat(planColumns(DEBEZIUM, "1 b int4")).isEqualTo("1 b int4");
  }

  @ParameterizedTest
  @CsvSource({"7, 2 b int4 7", "null, 2 b int4"})
  void addsAmbiguousColumnWithConfiguredBackfill(String value, String expectedColumns) {
    planColumns(DEBEZIUM, "1 a int4");
    backfill.put("b", value);

    assertThat(planColumns(DEBEZIUM, "1 b int4 ?")).isEqualTo(expectedColumns);
  }

  @Test
  void rejectsBackfillOfAnotherType() {
    planColumns(SHOVELER, "1 a int4");
    backfill.put("b", "seven");

    assertRejected(SHOVELER, "1 a int4; 2 b int4", "column \"b\"");
  }

  @Test
  void convertsBackfillWithItsColumn() {
    assertThat(planColumns(SHOVELER, "1 a int4 5"))
        .as("a new table has no old rows")
        .isEqualTo("1 a int4");
    planColumns(SHOVELER, "1 a int4; 2 b int4 7");

    assertThat(planColumns(SHOVELER, "1 a int4; 2 b numeric(5,2)"))
        .isEqualTo("1 a int4; 2 b numeric(5,2) 7.00");
    assertThat(planColumns(SHOVELER, "1 a int4; 2 b uuid")).isEqualTo("1 a int4; 2 b uuid");
  }

  @Test
  void acceptsIncompatibleTypeWithConfiguredType() {
    planColumns(DEBEZIUM, "1 a int4");
    columnTypes.put("a", ColumnType.TEXT);

    assertThat(planColumns(DEBEZIUM, "1 a uuid")).isEqualTo("1 a text");
  }

  @Test
  void usesStoredTypeOfTarget() {
    toStoredType = type -> type.name().equals("inet") ? ColumnType.TEXT : type;

    assertThat(planColumns(SHOVELER, "1 a inet; 2 b int4")).isEqualTo("1 a text; 2 b int4");
    assertThat(schema.columns().getFirst().sourceType()).hasToString("inet");
  }

  @Test
  void keepsRowIdsWhenKeyIsRenamedAndWidened() {
    keyColumns = List.of("b", "a");
    planColumns(SHOVELER, "1 a int4; 2 b text");
    MirrorSchema oldSchema = schema;
    keyColumns = List.of("b", "c");
    planColumns(SHOVELER, "1 c int8; 2 b text");

    assertThat(schema.keyColumnIds()).containsExactly(2, 1);
    assertThat(schema.hasSameRowIdsAs(oldSchema)).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"b, int4", "a b, int4", "'', int4", "a, text"})
  void acceptsKeyChangeThatResnapshotFollows(String newKey, String typeOfOldKey) {
    keyColumns = List.of("a");
    planColumns(SHOVELER, "1 a int4; 2 b int4");
    MirrorSchema oldSchema = schema;
    keyColumns = Splitter.on(' ').omitEmptyStrings().splitToList(newKey);
    planColumns(SHOVELER, "1 a " + typeOfOldKey + "; 2 b int4");

    assertThat(schema.getKeyColumns()).map(MirrorColumn::sourceName).isEqualTo(keyColumns);
    assertThat(schema.hasSameRowIdsAs(oldSchema)).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"SHOVELER, true", "DEBEZIUM, false", "PLAIN, true"})
  void rejectsKeyChangeThatNoResnapshotFollows(RecordFormat format, boolean overridden) {
    keyColumns = List.of("a");
    planColumns(format, "1 a int4; 2 b text");
    keyColumns = List.of("b");
    keyOverridden = overridden;

    assertRejected(
        format,
        "1 a int4; 2 b text",
        "identified by (a int4), but this record's id is built from (b text)");
  }

  @ParameterizedTest
  @EnumSource
  void dropsExcludedColumn(RecordFormat format) {
    planColumns(format, "1 a int4; 2 b text");
    excludedColumns.add("b");

    assertThat(planColumns(format, "1 a int4; 2 b text")).isEqualTo("1 a int4");
  }

  @Test
  void includesExcludedColumnOnlyWithBackfill() {
    excludedColumns.add("b");
    planColumns(SHOVELER, "1 a int4; 2 b text");
    excludedColumns.clear();
    assertRejected(SHOVELER, "1 a int4; 2 b text", "column \"b\" was excluded until now");

    backfill.put("b", "null");
    assertThat(planColumns(SHOVELER, "1 a int4; 2 b text")).isEqualTo("1 a int4; 2 b text");
  }

  @Test
  void rejectsExcludedKeyColumn() {
    keyColumns = List.of("a");
    excludedColumns.add("a");

    assertRejected(SHOVELER, "1 a int4; 2 b text", "column \"a\" identifies its rows");
  }

  @Test
  void renamesOnlyColumnsThatPostgresTargetReserves() {
    assertThat(
            planColumns(
                SHOVELER, "1 _row_id text; 2 xmin int4; 3 a int4; 4 A int4; 5 _deleted_at text"))
        .isEqualTo("1 _row_id_ text; 2 xmin_ int4; 3 a int4; 4 A int4; 5 _deleted_at text");
  }

  @Test
  void keepsAssignedNamesInCaseInsensitiveTarget() {
    identifierRules = new CaseInsensitiveRules();

    assertThat(planColumns(SHOVELER, "1 ab int4; 2 AB int4; 3 Ab int4"))
        .isEqualTo("1 ab int4; 2 AB_ int4; 3 Ab_2 int4");
    assertThat(planColumns(SHOVELER, "2 AB int4; 3 Ab int4; 4 ab_ int4"))
        .isEqualTo("2 AB_ int4; 3 Ab_2 int4; 4 ab__ int4");
  }

  @Test
  void truncatesNamesTo63Bytes() {
    String longName = "é".repeat(40);
    String prefix = "é".repeat(31);

    assertThat(planColumns(PLAIN, "1 " + longName + "a text; 2 " + longName + "b text"))
        .isEqualTo("1 " + prefix + " text; 2 " + prefix + "_ text");
  }

  @Test
  void keepsDeletedAtColumnLastAndPermanent() {
    planColumns(SHOVELER, "1 _deleted_at text");
    softDelete = true;
    planColumns(SHOVELER, "1 _deleted_at text");
    assertThat(planColumns(SHOVELER, "1 _deleted_at text; 2 b int4"))
        .isEqualTo("1 _deleted_at_ text; 3 b int4; 2 _deleted_at timestamptz");

    softDelete = false;
    assertRejected(SHOVELER, "1 _deleted_at text; 2 b int4", "delete-mode=soft");
  }

  @Test
  void leavesSevenOf1600ColumnsForHistoryTable() {
    String columns =
        IntStream.rangeClosed(1, 1594)
            .mapToObj(id -> id + " c" + id + " int4")
            .collect(joining("; "));
    assertThatThrownBy(() -> planColumns(SHOVELER, columns))
        .isInstanceOf(BadDataException.class)
        .hasMessageContaining("1594 columns, and the limit is 1593");

    excludedColumns.add("c1");
    planColumns(SHOVELER, columns);
    assertThat(schema.columns()).hasSize(1593);
  }

  private void assertRejected(RecordFormat format, String columns, String expectedMessage) {
    assertThatThrownBy(() -> planColumns(format, columns))
        .isInstanceOf(ShovelerException.class)
        .hasMessageContaining(expectedMessage);
  }

  /** Evolves {@link #schema} to the source's {@code columns}, and returns its target columns. */
  private String planColumns(RecordFormat format, String columns) {
    boolean hasIds = format.declaresTableSchema();
    List<SourceColumn> sourceColumns = new ArrayList<>();
    for (String column : Splitter.on("; ").split(columns)) {
      List<String> parts = Splitter.on(' ').splitToList(column);
      String[] type = parts.get(2).split("[()]", -1);
      boolean uncertain = parts.getLast().equals("?");
      sourceColumns.add(
          new SourceColumn(
              hasIds ? Integer.parseInt(parts.getFirst()) : 0,
              parts.get(1),
              ColumnType.ofBuiltIn(type[0], type.length > 1 ? type[1] : ""),
              false,
              parts.size() > 3 && !uncertain ? parts.get(3) : null,
              uncertain));
    }
    SourceTable sourceTable =
        new SourceTable(
            new SourceTableId("", "", "public", "t"),
            format,
            hasIds ? lineage : 0,
            sourceColumns,
            keyColumns,
            keyOverridden,
            null);
    TableSettings settings =
        new TableSettings(
            columnTypes,
            excludedColumns,
            oldNamesByNewName,
            backfill,
            List.of(),
            softDelete,
            false);
    schema =
        new SchemaEvolutionPlanner(identifierRules, toStoredType, settings, sourceTable, schema)
            .planSchema(
                new TableName("public", "t"),
                keyColumns.isEmpty() ? RowIdentity.CONTENT : RowIdentity.KEY);
    return schema.toLayout().columns().stream()
        .map(column ->
            column.id()
                + " "
                + column.name()
                + " "
                + column.type()
                + (column.backfill() == null ? "" : " " + column.backfill()))
        .collect(joining("; "));
  }
}
