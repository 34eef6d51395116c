package io.shoveler.engine.target.ducklake;

import static io.shoveler.engine.target.ducklake.LakeTargetFixture.KEY_VALUE_LAYOUT;
import static io.shoveler.engine.target.ducklake.LakeTargetFixture.createKeyValueRows;
import static io.shoveler.engine.target.ducklake.LakeTargetFixture.createRow;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shoveler.core.ColumnType;
import io.shoveler.core.Position;
import io.shoveler.ducklake.LakeTableStatus;
import io.shoveler.ducklake.settings.InliningSettings;
import io.shoveler.ducklake.settings.LakeSettings;
import io.shoveler.engine.target.TableLayout;
import io.shoveler.engine.target.TargetColumn;
import io.shoveler.stack.oracle.RequiresOracle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests lake flushes, compaction, snapshot expiry and orphan file cleanup. */
class LakeMaintenanceTest {
  private static final String SELECT_ALL_QUERY = "SELECT c0, c1 FROM public.t ORDER BY c0";

  @TempDir Path dataDirectory;

  @RequiresOracle
  @Test
  void movesRowsBetweenPartitionsAndDeletesByKey() throws Exception {
    TableLayout layout =
        LakeTargetFixture.createLayout(
            "t",
            List.of("year(c1)", "day(c1)", "bucket(4, c0)"),
            ColumnType.INT64,
            ColumnType.DATE);
    try (LakeTargetFixture lake =
        new LakeTargetFixture(LakeTargetFixture.createSettings(dataDirectory))) {
      lake.createTable(layout);
      lake.upsertRows(layout, List.of(createRow(1L, 0L), createRow(2L, 0L)));
      lake.lake.flushInlinedData();
      lake.deleteRows(layout, List.of(createRow(1L, null)));
      lake.upsertRows(layout, List.of(createRow(2L, 4L)));
      assertThat(lake.queryDuckDb(SELECT_ALL_QUERY)).containsExactly("2 2000-01-05");
      lake.lake.flushInlinedData();
      assertThat(lake.queryDuckDb("SELECT c1 FROM public.t WHERE c0 = 2"))
          .containsExactly("2000-01-05");
      // Otherwise a background compaction may commit during DuckDB's insert, which then conflicts.
      lake.lake.runDueMaintenance();
      lake.queryDuckDb("INSERT INTO public.t (c0, c1) SELECT 2, '2000-01-05' FROM range(50)");
      assertThat(
              lake.queryLong(
                  "SELECT count(DISTINCT substring(path, '.*/')) FROM ducklake_data_file WHERE path LIKE '%day=5/%'"))
          .isEqualTo(1);
    }
  }

  @RequiresOracle
  @Test
  void preservesTimeTravelAcrossFlush() throws Exception {
    try (LakeTargetFixture lake =
        new LakeTargetFixture(LakeTargetFixture.createSettings(dataDirectory))) {
      lake.createTable(KEY_VALUE_LAYOUT);
      long creationSnapshot = lake.getLatestSnapshotId();
      IntStream.rangeClosed(1, 4)
          .forEach(version ->
              lake.upsertRows(KEY_VALUE_LAYOUT, createKeyValueRows(0, 4, "v" + version)));
      lake.lake.flushInlinedData();
      assertThat(lake.getTableStatus().inlinedRowCount()).isZero();
      for (int version = 1; version <= 4; version++) {
        assertThat(
                lake.queryDuckDb(
                    "SELECT c1, count(*) FROM public.t AT (VERSION => "
                        + (creationSnapshot + version)
                        + ") GROUP BY 1"))
            .containsExactly("v" + version + " 4");
      }
    }
  }

  @RequiresOracle
  @Test
  void keepsKeysUniqueAcrossExpiry() throws Exception {
    updateAndExpire(400_000, 5);
  }

  @Tag("long")
  @RequiresOracle
  @Test
  void keepsKeysUniqueAcrossManyExpiryRounds() throws Exception {
    updateAndExpire(1_000_000, 20);
  }

  private void updateAndExpire(int rowCount, int roundCount) throws Exception {
    try (LakeTargetFixture lake =
        new LakeTargetFixture(
            LakeTargetFixture.createSettings(dataDirectory)
                .withRetention(LakeTargetFixture.createZeroRetention()))) {
      lake.createTable(KEY_VALUE_LAYOUT);
      lake.runTransaction(
          KEY_VALUE_LAYOUT,
          transaction -> {
            for (int firstKey = 0; firstKey < rowCount; firstKey += 50_000) {
              transaction
                  .openTable(KEY_VALUE_LAYOUT)
                  .writeRows(
                      createKeyValueRows(firstKey, firstKey + 50_000, "old"), List.of(), List.of());
            }
          });
      assertThat(lake.getTableStatus().inlinedRowCount()).isZero();
      String updatedRowsQuery = "SELECT c1, count(*) FROM public.t WHERE c0 < 3 GROUP BY 1";
      for (int round = 0; round < roundCount; round++) {
        lake.upsertRows(KEY_VALUE_LAYOUT, createKeyValueRows(0, 3, "v" + round));
        lake.lake.runFullMaintenance();
        assertThat(lake.queryDuckDb(updatedRowsQuery)).containsExactly("v" + round + " 3");
      }
      lake.deleteRows(KEY_VALUE_LAYOUT, createKeyValueRows(0, 3, ""));
      lake.lake.runFullMaintenance();
      assertThat(lake.queryDuckDb(updatedRowsQuery)).isEmpty();
      assertThat(lake.queryDuckDb("SELECT count(*) FROM public.t"))
          .containsExactly("" + (rowCount - 3));
      assertThat(countFilesOnDisk()).isLessThan(5);
    }
  }

  @RequiresOracle
  @Test
  void removesEntireFilesOnTruncate() throws Exception {
    try (LakeTargetFixture lake =
        new LakeTargetFixture(LakeTargetFixture.createSettings(dataDirectory))) {
      lake.createTable(KEY_VALUE_LAYOUT);
      lake.upsertRows(KEY_VALUE_LAYOUT, createKeyValueRows(0, 12_000, "a"));
      lake.deleteRows(KEY_VALUE_LAYOUT, createKeyValueRows(0, 5, ""));
      lake.runTransaction(
          KEY_VALUE_LAYOUT,
          transaction -> transaction.openTable(KEY_VALUE_LAYOUT).deleteRowsBelow(Position.MAX));
      assertThat(lake.getTableStatus())
          .extracting(
              LakeTableStatus::inlinedRowCount,
              LakeTableStatus::inlinedDeleteCount,
              LakeTableStatus::fileCount,
              LakeTableStatus::fileBytes)
          .containsOnly(0L);
      assertThat(
              lake.queryDuckDb(
                  "SELECT count(*) FROM ducklake_table_deletions('lake', 'public', 't', %1$s, %1$s)"
                      .formatted(lake.getLatestSnapshotId())))
          .containsExactly("11995");
      assertThat(
              lake.queryDuckDb(
                  "SELECT count(c0) FROM public.t AT (VERSION => "
                      + (lake.getLatestSnapshotId() - 1)
                      + ")"))
          .containsExactly("11995");
    }
  }

  @Test
  void deletesOnlyOwnOrphanFiles() throws Exception {
    try (LakeTargetFixture lake =
            new LakeTargetFixture(
                LakeTargetFixture.createSettings(dataDirectory)
                    .withRetention(LakeTargetFixture.createZeroRetention()));
        LakeTargetFixture sameDirectoryLake =
            new LakeTargetFixture(LakeTargetFixture.createSettings(dataDirectory))) {
      for (LakeTargetFixture fixture : List.of(lake, sameDirectoryLake)) {
        fixture.createTable(KEY_VALUE_LAYOUT);
        fixture.upsertRows(KEY_VALUE_LAYOUT, createKeyValueRows(0, 5000, "a"));
      }
      assertThatThrownBy(() ->
              lake.runTransaction(
                  KEY_VALUE_LAYOUT,
                  transaction -> {
                    LakeTargetFixture.upsertRows(
                        transaction.openTable(KEY_VALUE_LAYOUT), createKeyValueRows(0, 5000, "b"));
                    transaction.commit(lake.database.newBatch().add("SELECT 1 / 0"));
                  }))
          .hasMessageContaining("division by zero");
      assertThat(countFilesOnDisk()).isEqualTo(3);
      lake.lake.runFullMaintenance();
      assertThat(countFilesOnDisk()).isEqualTo(2);
      assertThat(lake.readRows(KEY_VALUE_LAYOUT, createKeyValueRows(7, 8, "")).getFirst().values())
          .containsExactly(7L, "a");
      assertThat(sameDirectoryLake.queryLakeReader("SELECT count(c1) FROM t"))
          .containsExactly("5000");
    }
  }

  @Test
  void invalidatesWriterCacheAfterCatalogRestore() throws Exception {
    try (LakeTargetFixture lake =
            new LakeTargetFixture(LakeTargetFixture.createSettings(dataDirectory));
        LakeTargetFixture otherWriter = lake.openIndependentWriter()) {
      lake.createTable(KEY_VALUE_LAYOUT);
      lake.upsertRows(KEY_VALUE_LAYOUT, createKeyValueRows(0, 5000, "a"));
      List<String> tables =
          lake.database.queryRows(
              "SELECT tablename FROM pg_tables WHERE schemaname = 'public'",
              row -> row.getString(1));
      tables.forEach(table ->
          lake.database.execute("CREATE TEMP TABLE backup_%1$s AS TABLE %1$s".formatted(table)));
      lake.upsertRows(KEY_VALUE_LAYOUT, createKeyValueRows(1, 2, "lost"));
      lake.database.execute("BEGIN; SET LOCAL shoveler.writer = on");
      tables.forEach(table ->
          lake.database.execute(
              "DELETE FROM %1$s; INSERT INTO %1$s TABLE backup_%1$s".formatted(table)));
      lake.database.execute("COMMIT");
      // This commit reuses the snapshot id and the row id of the commit that the restore discarded.
      otherWriter.upsertRows(KEY_VALUE_LAYOUT, createKeyValueRows(2, 3, "kept"));
      lake.lake.flushInlinedData();

      assertThat(
              lake.readRows(KEY_VALUE_LAYOUT, createKeyValueRows(1, 3, "")).stream()
                  .map(row -> row.values()[1]))
          .containsExactly("a", "kept");
    }
  }

  @RequiresOracle
  @Test
  void boundsCatalogSize() throws Exception {
    runSoakTest(5, 3, 35);
  }

  @Tag("long")
  @RequiresOracle
  @Test
  void boundsCatalogSizeInLongRun() throws Exception {
    runSoakTest(20, 5, 500);
  }

  private void runSoakTest(
      int restartCount, int schemaChangesPerRestart, int commitsPerSchemaChange) throws Exception {
    Random random = new Random(1);
    LakeSettings settings =
        LakeTargetFixture.createSettings(dataDirectory)
            .withRetention(LakeTargetFixture.createZeroRetention())
            .withInlining(new InliningSettings(100, 500, 1 << 20, Duration.ofSeconds(1)));
    TableLayout layout = KEY_VALUE_LAYOUT;
    try (LakeTargetFixture observer = new LakeTargetFixture(settings)) {
      for (int restart = 0; restart < restartCount; restart++) {
        try (LakeTargetFixture lake = observer.openIndependentWriter()) {
          lake.createTable(layout);
          for (int change = 0; change < schemaChangesPerRestart; change++) {
            TableLayout renamedLayout =
                LakeTargetFixture.withColumn(
                    layout,
                    new TargetColumn(
                        1, "v" + restart + "_" + change, ColumnType.TEXT, false, null));
            lake.alterTable(layout, renamedLayout);
            layout = renamedLayout;
            for (int commit = 0; commit < commitsPerSchemaChange; commit++) {
              long key = random.nextInt(2000);
              lake.upsertRows(layout, createKeyValueRows(key, key + 5, "v"));
            }
          }
          assertThat(lake.lake.getIndexSizeBytes()).isLessThan(2 << 20);
          // Background maintenance keeps these bounded without an explicit call.
          assertThat(observer.getTableStatus().inlinedRowCount()).isLessThan(2100);
          assertThat(observer.getTableStatus().fileCount()).isLessThan(120);
        }
      }
      observer.lake.runFullMaintenance();
      assertThat(
              observer.queryLong(
                  "SELECT count(*) FROM pg_tables WHERE  tablename ~ 'inlined_data_\\d'"))
          .isEqualTo(1);
      assertThat(observer.queryLong("SELECT count(*) FROM ducklake_snapshot")).isLessThan(3);
      assertThat(observer.queryLong("SELECT sum(record_count) FROM ducklake_data_file"))
          .isLessThan(2600);
      assertThat(countFilesOnDisk()).isLessThan(3);
      assertThat(observer.queryDuckDb("SELECT count(*) = count(DISTINCT c0) FROM public.t"))
          .containsExactly("true");
    }
  }

  private long countFilesOnDisk() throws IOException {
    try (Stream<Path> files = Files.walk(dataDirectory)) {
      return files.filter(Files::isRegularFile).count();
    }
  }
}
