package io.shoveler.source.postgres.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import io.shoveler.core.ColumnType;
import io.shoveler.core.Json;
import io.shoveler.core.TableName;
import io.shoveler.core.TypeKind;
import io.shoveler.source.postgres.catalog.CatalogTable.PhysicalRelation;
import io.shoveler.source.postgres.catalog.TableSchemaState.ColumnSchemaState;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

final class SchemaChangeDetectorTest {
  private static final TableName TABLE = new TableName("public", "t");
  private static final long TABLE_OID = 100;
  private static final long NONEMPTY_PARTITION_OID = 109;
  private static final Map<Long, Long> FILES = Map.of(TABLE_OID, 200L);
  private static final Map<Long, Long> REWRITTEN_FILES = Map.of(TABLE_OID, 201L);
  private static final ColumnSchemaState ID = buildColumn(1, "id", ColumnType.INT32, 1);
  private static final ColumnSchemaState VALUE = buildColumn(2, "v", ColumnType.TEXT, 1);
  private static final ColumnSchemaState ADDED = buildColumn(3, "w", ColumnType.TEXT, 2);
  private static final TableSchemaState ORIGINAL = buildState(2, FILES, ID, VALUE);

  static Stream<Arguments> listTableChanges() {
    return Stream.of(
        argumentSet("no change", ORIGINAL, null),
        argumentSet("VACUUM FULL or TRUNCATE", buildState(2, REWRITTEN_FILES, ID, VALUE), null),
        argumentSet(
            "RENAME COLUMN",
            buildState(2, FILES, ID, buildColumn(2, "renamed", ColumnType.TEXT, 2)),
            null),
        argumentSet("DROP COLUMN", buildState(2, FILES, ID), null),
        argumentSet("ADD COLUMN", buildState(3, FILES, ID, VALUE, ADDED), null),
        argumentSet(
            "ADD COLUMN with a volatile default",
            buildState(3, REWRITTEN_FILES, ID, VALUE, ADDED),
            "column \"w\" was added with values that are not in the WAL"),
        argumentSet(
            "ADD COLUMN of a virtual generated column",
            buildState(
                3,
                FILES,
                ID,
                VALUE,
                new ColumnSchemaState(3, "w", 25, -1, ColumnType.TEXT, 2, true, 5, null)),
            "column \"w\" was added with values that are not in the WAL"),
        argumentSet(
            "DROP COLUMN and ADD COLUMN",
            buildState(3, FILES, ID, ADDED),
            "column \"w\" was added and another column was dropped"),
        argumentSet(
            "two columns added and one of them dropped",
            buildState(4, FILES, ID, VALUE, ADDED),
            "column \"w\" was added and another column was dropped"),
        argumentSet(
            "ALTER TYPE to the same type with USING",
            buildState(2, REWRITTEN_FILES, ID, buildColumn(2, "v", ColumnType.TEXT, 2)),
            "column \"v\" was altered and the table rewritten"),
        argumentSet(
            "table recreated",
            new TableSchemaState(101, List.of(ID, VALUE), 2, List.of(1), FILES, 0),
            "it was replaced by another table with the same name"),
        argumentSet(
            "key extended",
            new TableSchemaState(TABLE_OID, List.of(ID, VALUE), 2, List.of(1, 2), FILES, 0),
            "its key changed"),
        argumentSet(
            "key dropped",
            new TableSchemaState(TABLE_OID, List.of(ID, VALUE), 2, List.of(), FILES, 0),
            "its key changed"),
        argumentSet(
            "row filter changed",
            new TableSchemaState(TABLE_OID, List.of(ID, VALUE), 2, List.of(1), FILES, 1),
            "its publication membership or row filter changed"));
  }

  @ParameterizedTest
  @MethodSource("listTableChanges")
  void classifiesTableChange(TableSchemaState after, @Nullable String expectedReason) {
    assertThat(findReason(ORIGINAL, after)).isEqualTo(expectedReason);
  }

  @Test
  void resnapshotsWhenExistingColumnEntersColumnList() {
    assertThat(findReason(buildState(2, FILES, ID), ORIGINAL))
        .isEqualTo("column \"v\" was added with values that are not in the WAL");
  }

  @Test
  void resnapshotsChangedTableThatIsNotReplicated() {
    TableSchemaState after =
        new TableSchemaState(TABLE_OID, List.of(ID, VALUE), 2, List.of(1), FILES, 1);

    assertThat(
            SchemaChangeDetector.findResnapshotReason(
                ORIGINAL, after, buildTable(after, false), _ -> false))
        .contains("it has no replica identity or is unlogged");
  }

  static Stream<Arguments> listPartitionChanges() {
    String removed = "a partition was detached, dropped, truncated or rewritten";
    return Stream.of(
        argumentSet("no change", Map.of(TABLE_OID, 0L, 101L, 201L), null),
        argumentSet(
            "empty partition attached", Map.of(TABLE_OID, 0L, 101L, 201L, 102L, 202L), null),
        argumentSet(
            "partition with rows attached",
            Map.of(TABLE_OID, 0L, 101L, 201L, NONEMPTY_PARTITION_OID, 202L),
            "a partition with rows was attached"),
        argumentSet("partition detached", Map.of(TABLE_OID, 0L), removed),
        argumentSet("partition truncated", Map.of(TABLE_OID, 0L, 101L, 202L), removed));
  }

  @ParameterizedTest
  @MethodSource("listPartitionChanges")
  void classifiesPartitionChange(Map<Long, Long> fileNodes, @Nullable String expectedReason) {
    assertThat(
            findReason(
                buildState(1, Map.of(TABLE_OID, 0L, 101L, 201L), ID), buildState(1, fileNodes, ID)))
        .isEqualTo(expectedReason);
  }

  @Test
  void ignoresRowsOfRegisteredPartition() {
    TableSchemaState state = buildState(1, Map.of(TABLE_OID, 0L, NONEMPTY_PARTITION_OID, 201L), ID);

    assertThat(findReason(state, state)).isNull();
  }

  static Stream<Arguments> listTypeChangesWithoutRewrite() {
    ColumnType varchar10 = ColumnType.ofBuiltIn("varchar", "10");
    ColumnType labels = buildEnum("a", "b");
    return Stream.of(
        argumentSet("longer varchar", varchar10, ColumnType.ofBuiltIn("varchar", "20"), false),
        argumentSet("varchar to text", varchar10, ColumnType.TEXT, false),
        argumentSet(
            "higher precision", ColumnType.ofNumeric(5, 2), ColumnType.ofNumeric(9, 2), false),
        argumentSet("timestamp to timestamptz", ColumnType.TIMESTAMP, ColumnType.TIMESTAMPTZ, true),
        argumentSet("int4 to oid", ColumnType.INT32, ColumnType.ofBuiltIn("oid", ""), true),
        argumentSet("enum label appended", labels, buildEnum("a", "b", "c"), false),
        argumentSet("enum label inserted", labels, buildEnum("a", "c", "b"), false),
        argumentSet("enum label renamed", labels, buildEnum("a", "c"), true),
        argumentSet("enum labels swapped", labels, buildEnum("b", "a"), true),
        argumentSet(
            "element label added",
            ColumnType.ofArray(labels),
            ColumnType.ofArray(buildEnum("a", "b", "c")),
            false),
        argumentSet(
            "element label renamed",
            ColumnType.ofArray(labels),
            ColumnType.ofArray(buildEnum("a", "c")),
            true),
        argumentSet("attribute renamed", buildComposite("x"), buildComposite("y"), false),
        argumentSet("attribute added", buildComposite("x"), buildComposite("x", "y"), true));
  }

  @ParameterizedTest
  @MethodSource("listTypeChangesWithoutRewrite")
  void classifiesTypeChange(ColumnType oldType, ColumnType newType, boolean resnapshots) {
    assertThat(
            findReason(
                buildState(2, FILES, ID, buildColumn(2, "v", oldType, 1)),
                buildState(2, FILES, ID, buildColumn(2, "v", newType, 2))))
        .isEqualTo(resnapshots ? "column \"v\" has a changed type" : null);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "other mask, , 6, , true",
    "longer truncation, 70000, 5, 80000, true",
    "shorter truncation, 80000, 5, 70000, true",
    "same truncation, 70000, 5, 70000, false",
    "length not recorded by release 0.1.0, , 5, 70000, false"
  })
  void classifiesMaskChange(
      String description,
      @Nullable Integer oldLength,
      int newHash,
      @Nullable Integer newLength,
      boolean resnapshots) {
    ColumnSchemaState oldColumn =
        new ColumnSchemaState(2, "v", 25, -1, ColumnType.TEXT, 1, false, 5, oldLength);
    ColumnSchemaState newColumn =
        new ColumnSchemaState(2, "v", 25, -1, ColumnType.TEXT, 1, false, newHash, newLength);

    assertThat(findReason(buildState(2, FILES, ID, oldColumn), buildState(2, FILES, ID, newColumn)))
        .as(description)
        .isEqualTo(resnapshots ? "column \"v\" has a new mask, exclusion or expression" : null);
  }

  @Test
  void storesTruncationLengthOnlyIfPresent() {
    ColumnSchemaState truncated =
        new ColumnSchemaState(2, "v", 25, -1, ColumnType.TEXT, 1, false, 5, 70000);

    assertThat(Json.serialize(VALUE)).endsWith("\"treatment\":0}");
    assertThat(Json.serialize(truncated)).endsWith("\"treatment\":5,\"truncation\":70000}");
    assertThat(Json.deserialize(Json.serialize(VALUE), ColumnSchemaState.class)).isEqualTo(VALUE);
  }

  private static @Nullable String findReason(TableSchemaState before, TableSchemaState after) {
    return SchemaChangeDetector.findResnapshotReason(
            before,
            after,
            buildTable(after, true),
            relation -> relation.oid() == NONEMPTY_PARTITION_OID)
        .orElse(null);
  }

  private static TableSchemaState buildState(
      int columnCount, Map<Long, Long> fileNodes, ColumnSchemaState... columns) {
    return new TableSchemaState(TABLE_OID, List.of(columns), columnCount, List.of(1), fileNodes, 0);
  }

  /** Derives the type OID from the type's name, and the type modifier from its modifier. */
  private static ColumnSchemaState buildColumn(
      int number, String name, ColumnType type, long version) {
    return new ColumnSchemaState(
        number,
        name,
        type.name().hashCode(),
        type.modifier().hashCode(),
        type,
        version,
        false,
        0,
        null);
  }

  private static ColumnType buildEnum(String... labels) {
    return new ColumnType(
        TypeKind.ENUM,
        "public",
        "mood",
        "",
        Stream.of(labels).map(label -> new ColumnType.TypeMember(label, null)).toList());
  }

  private static ColumnType buildComposite(String... attributes) {
    return new ColumnType(
        TypeKind.COMPOSITE,
        "public",
        "point",
        "",
        Stream.of(attributes)
            .map(name -> new ColumnType.TypeMember(name, ColumnType.INT32))
            .toList());
  }

  /** Returns the catalog definition that has {@code state}. A partitioned table has no file. */
  private static CatalogTable buildTable(TableSchemaState state, boolean published) {
    List<CatalogColumn> columns =
        state.columns().stream()
            .map(column ->
                new CatalogColumn(
                    column.number(),
                    column.name(),
                    column.typeOid(),
                    column.typeModifier(),
                    0,
                    false,
                    column.version(),
                    null,
                    column.generated() ? "v" : "",
                    column.generated() ? "upper(v)" : null,
                    ""))
            .toList();
    List<PhysicalRelation> relations =
        state.fileNodes().entrySet().stream()
            .map(file ->
                new PhysicalRelation(file.getKey(), TABLE, file.getValue(), true, false, true, 0))
            .toList();
    return new CatalogTable(
        state.oid(),
        TABLE,
        state.fileNodes().containsValue(0L),
        false,
        columns,
        state.columnCount(),
        state.key(),
        List.of(),
        relations,
        published ? 1 : 0,
        null,
        0,
        true,
        true,
        false);
  }
}
