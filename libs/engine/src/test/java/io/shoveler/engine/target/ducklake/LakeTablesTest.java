package io.shoveler.engine.target.ducklake;

import static io.shoveler.engine.target.ducklake.LakeTargetFixture.KEY_VALUE_LAYOUT;
import static io.shoveler.engine.target.ducklake.LakeTargetFixture.createKeyValueRows;
import static io.shoveler.engine.target.ducklake.LakeTargetFixture.createRow;
import static io.shoveler.engine.target.ducklake.LakeTargetFixture.withColumn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shoveler.core.ColumnType;
import io.shoveler.core.Sql;
import io.shoveler.core.TableName;
import io.shoveler.engine.target.TableLayout;
import io.shoveler.engine.target.TargetColumn;
import io.shoveler.stack.oracle.RequiresOracle;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests creating, adopting and altering lake tables. */
@RequiresOracle
class LakeTablesTest {
  @TempDir Path tempDirectory;

  @Test
  void createsLakeAndSchemaConcurrently() throws Exception {
    try (LakeTargetFixture first =
            new LakeTargetFixture(LakeTargetFixture.createSettings(tempDirectory));
        LakeTargetFixture second = first.openIndependentWriter()) {
      CompletableFuture<Void> concurrentCreate =
          CompletableFuture.runAsync(() ->
              second.createTable(LakeTargetFixture.createLayout("u", List.of(), ColumnType.INT64)));
      first.createTable(KEY_VALUE_LAYOUT);
      concurrentCreate.join();
      assertThat(first.queryDuckDb("SELECT count(*) FROM public.t, public.u")).containsExactly("0");
      assertThat(first.queryLong("SELECT count(*) FROM ducklake_schema")).isEqualTo(2);
      long previousSnapshot = first.getLatestSnapshotId();
      second.createTable(KEY_VALUE_LAYOUT);
      first.deleteRows(KEY_VALUE_LAYOUT, List.of());
      assertThat(first.getLatestSnapshotId()).isEqualTo(previousSnapshot);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void migratesStoredRowsOnSchemaChange(boolean flushBeforeAlter) throws Exception {
    TableLayout layout =
        LakeTargetFixture.createLayout(
            "t", List.of(), ColumnType.INT32, ColumnType.FLOAT32, ColumnType.ofNumeric(4, 1));
    try (LakeTargetFixture lake =
        new LakeTargetFixture(LakeTargetFixture.createSettings(tempDirectory))) {
      lake.createTable(layout);
      lake.upsertRows(layout, List.of(createRow(1L, 0.1f, new BigDecimal("1.5"))));
      long originalSnapshot = lake.getLatestSnapshotId();
      for (TargetColumn column :
          List.of(
              new TargetColumn(0, "id", ColumnType.INT64, true, null),
              new TargetColumn(1, "c1", ColumnType.FLOAT64, false, null),
              new TargetColumn(2, "c2", ColumnType.ofNumeric(20, 3), false, null),
              new TargetColumn(3, "word", ColumnType.TEXT, false, "NULL"),
              new TargetColumn(4, "day", ColumnType.DATE, false, "0044-03-15 BC"),
              new TargetColumn(5, "list", ColumnType.ofArray(ColumnType.INT32), false, "{1,2}"),
              new TargetColumn(2, "c2", ColumnType.TEXT, false, null))) {
        if (flushBeforeAlter) {
          lake.lake.flushInlinedData();
        }
        lake.alterTable(layout, withColumn(layout, column));
        layout = withColumn(layout, column);
        assertThat(lake.queryDuckDb("SELECT count(*) FROM public.t WHERE c1 >= 0.1::float"))
            .containsExactly("1");
      }
      for (int round = 0; round < 2; round++) {
        assertThat(lake.queryDuckDb("SELECT COLUMNS('^[^_]')::varchar FROM public.t"))
            .containsExactly("1 0.10000000149011612 1.500 NULL 0044-03-15 (BC) [1, 2]");
        assertThat(
                lake.queryDuckDb(
                    "SELECT c0, c1, c2 FROM public.t AT (VERSION => " + originalSnapshot + ")"))
            .containsExactly("1 0.1 1.5");
        lake.lake.runFullMaintenance();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "row_id",
        "XMIN",
        "MixedCase",
        "../\"it's\" ?%s lake.*",
        "file_row_number",
        "filename",
        "ééééééééééééééééééééééééééééééééé"
      })
  void preservesSpecialCharactersInIdentifiers(String name) throws Exception {
    TableLayout layout =
        new TableLayout(
            new TableName(name, name),
            withColumn(KEY_VALUE_LAYOUT, new TargetColumn(1, name, ColumnType.TEXT, false, null))
                .columns(),
            List.of(0),
            List.of(name));
    Path dataDirectory = tempDirectory.resolve("data");
    try (LakeTargetFixture lake =
        new LakeTargetFixture(LakeTargetFixture.createSettings(dataDirectory))) {
      lake.createTable(layout);
      lake.upsertRows(layout, createKeyValueRows(0, 2, "a"));
      assertThat(
              lake.queryDuckDb(
                  "SELECT min(%s) FROM %s"
                      .formatted(Sql.quoteIdentifier(name), layout.name().toSql())))
          .containsExactly("a");
      lake.lake.flushInlinedData();
      lake.upsertRows(layout, createKeyValueRows(1, 3, "../b"));
      lake.lake.runFullMaintenance();
      String sql =
          "SELECT " + Sql.quoteIdentifier(name) + " FROM " + layout.name().toSql() + " ORDER BY c0";
      assertThat(lake.queryDuckDb(sql))
          .containsExactly("a", "../b", "../b")
          .isEqualTo(lake.queryLakeReader(sql));
      assertThat(tempDirectory.toFile().list()).containsExactly("data");
      assertThatThrownBy(() -> lake.upsertRows(layout, createKeyValueRows(0, 1, "\0")))
          .hasMessageContaining("partition-by");
    }
  }

  @Test
  void adoptsOnlyCompatibleExistingTable() throws Exception {
    try (LakeTargetFixture lake =
        new LakeTargetFixture(LakeTargetFixture.createSettings(tempDirectory))) {
      lake.queryDuckDb(
          "CREATE SCHEMA public; CREATE TABLE public.t (C0 bigint); CREATE TABLE public.u AS SELECT 1 AS c0, 2 AS z");
      lake.createTable(KEY_VALUE_LAYOUT);
      lake.upsertRows(KEY_VALUE_LAYOUT, createKeyValueRows(0, 2, "a"));
      assertThat(lake.queryDuckDb("SELECT max(c0), max(c1) FROM public.t")).containsExactly("1 a");

      TableLayout copyLayout =
          LakeTargetFixture.createLayout("copy", List.of(), ColumnType.INT64, ColumnType.TEXT);
      lake.queryDuckDb("CREATE TABLE public.copy AS FROM public.t");
      lake.createTable(copyLayout);
      lake.upsertRows(copyLayout, createKeyValueRows(1, 3, "b"));
      lake.lake.runFullMaintenance();
      assertThat(lake.queryDuckDb("SELECT c1 FROM public.copy ORDER BY c0"))
          .containsExactly("a", "b", "b");

      assertThatThrownBy(() ->
              lake.createTable(LakeTargetFixture.createLayout("u", List.of(), ColumnType.INT64)))
          .hasMessageContainingAll(
              "public.u", "int32", "lacks column \"_row_id\"", "extra column \"z\"");
      lake.queryDuckDb("DROP TABLE public.copy");
      assertThatThrownBy(() -> lake.upsertRows(copyLayout, createKeyValueRows(0, 1, "c")))
          .hasMessageContaining("dropped or renamed");
    }
  }
}
