package io.shoveler.engine.target.ducklake;

import static io.shoveler.engine.target.ducklake.LakeTargetFixture.KEY_VALUE_LAYOUT;
import static io.shoveler.engine.target.ducklake.LakeTargetFixture.createKeyValueRows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.catalog.DuckLakeCatalog;
import io.shoveler.ducklake.catalog.FileMetadataWriter;
import io.shoveler.ducklake.catalog.InlinedDeleteTable;
import io.shoveler.ducklake.catalog.LakeAdvisoryLocks;
import io.shoveler.ducklake.catalog.LakeTable;
import io.shoveler.ducklake.catalog.PositionDeletes;
import io.shoveler.ducklake.catalog.SnapshotCommit;
import io.shoveler.ducklake.catalog.UncommittedFile;
import io.shoveler.ducklake.settings.CompactionSettings;
import io.shoveler.ducklake.settings.InliningSettings;
import io.shoveler.ducklake.settings.LakeResourceLimits;
import io.shoveler.ducklake.settings.LakeSettings;
import io.shoveler.engine.target.MirrorRow;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests the lake target under memory limits and blocked maintenance. */
class LakeLimitsTest {
  @TempDir Path tempDirectory;

  @Test
  void blocksWriterWhileMaintenanceIsLocked() throws Exception {
    InliningSettings earlyFlushInlining =
        new InliningSettings(100, 10, 1 << 20, Duration.ofDays(1));
    try (LakeTargetFixture lake =
            new LakeTargetFixture(
                LakeTargetFixture.createSettings(tempDirectory).withInlining(earlyFlushInlining));
        PostgresConnection blocker = lake.catalog.connect()) {
      lake.createTable(KEY_VALUE_LAYOUT);
      DuckLakeCatalog catalog = DuckLakeCatalog.openForReading(blocker, lake.settings);
      blocker.execute("BEGIN");
      LakeAdvisoryLocks.lockForMaintenance(
          catalog, blocker, LakeAdvisoryLocks.computeNameKey(KEY_VALUE_LAYOUT.name()), true);
      lake.upsertRows(KEY_VALUE_LAYOUT, createKeyValueRows(0, 40, "a"));
      CompletableFuture<Void> blockedWrite =
          CompletableFuture.runAsync(
              () -> lake.upsertRows(KEY_VALUE_LAYOUT, createKeyValueRows(40, 41, "a")));
      await().during(Duration.ofMillis(500)).until(() -> !blockedWrite.isDone());
      blocker.execute("COMMIT");
      blockedWrite.join();
      assertThat(lake.getTableStatus().inlinedRowCount()).isEqualTo(1);
    }
  }

  @Test
  void removesStaleTempDirectoryWithSamePid() throws Exception {
    Path staleDirectory = Files.createDirectories(tempDirectory.resolve("scratch/shoveler-lake-1"));
    Files.createFile(staleDirectory.resolve("lock" + ProcessHandle.current().pid()));
    LakeResourceLimits resources =
        new LakeResourceLimits(staleDirectory.getParent(), 64 << 20, 1 << 20, 128 << 20);
    try (LakeTargetFixture lake =
        new LakeTargetFixture(
            LakeTargetFixture.createSettings(tempDirectory.resolve("data"))
                .withResources(resources))) {
      lake.createTable(KEY_VALUE_LAYOUT);
      assertThat(staleDirectory).doesNotExist();
    }
  }

  @Test
  void locatesRowsWhenIndexesExceedCache() throws Exception {
    LakeResourceLimits tinyCacheResources =
        new LakeResourceLimits(tempDirectory.resolve("scratch"), 64 << 20, 1024, 128 << 20);
    try (LakeTargetFixture lake =
        new LakeTargetFixture(
            LakeTargetFixture.createSettings(tempDirectory.resolve("data"))
                .withResources(tinyCacheResources))) {
      lake.createTable(KEY_VALUE_LAYOUT);
      lake.upsertRows(KEY_VALUE_LAYOUT, createKeyValueRows(0, 60_000, "a"));
      lake.upsertRows(KEY_VALUE_LAYOUT, createKeyValueRows(20_000, 25_000, "b"));
      lake.upsertRows(KEY_VALUE_LAYOUT, createKeyValueRows(24_000, 29_000, "c"));
      assertThat(lake.queryLakeReader("SELECT c1, count(*) FROM t GROUP BY 1 ORDER BY 1"))
          .containsExactly("a 51000", "b 4000", "c 5000");
    }
    assertThat(tinyCacheResources.tempDirectory()).isEmptyDirectory();
  }

  @Test
  void spillsIndexesToDisk() throws Exception {
    LakeResourceLimits smallCacheResources =
        new LakeResourceLimits(tempDirectory.resolve("scratch"), 64 << 20, 5 << 20, 128 << 20);
    try (LakeTargetFixture lake =
        new LakeTargetFixture(
            LakeTargetFixture.createSettings(tempDirectory.resolve("data"))
                .withResources(smallCacheResources))) {
      lake.createTable(KEY_VALUE_LAYOUT);
      for (long firstKey = 0; firstKey < 350_000; firstKey += 50_000) {
        lake.upsertRows(KEY_VALUE_LAYOUT, createKeyValueRows(firstKey, firstKey + 50_000, "a"));
      }
      List<MirrorRow> scatteredRows =
          LongStream.range(0, 350)
              .mapToObj(key -> LakeTargetFixture.createRow(key * 1000, "b"))
              .toList();
      lake.upsertRows(KEY_VALUE_LAYOUT, scatteredRows);

      assertThat(lake.queryLakeReader("SELECT c1, count(*) FROM t GROUP BY 1 ORDER BY 1"))
          .containsExactly("a 349650", "b 350");
    }
  }

  @Test
  void sortsOverlappingFullFiles() throws Exception {
    LakeSettings smallFileSettings =
        LakeTargetFixture.createSettings(tempDirectory)
            .withInlining(new InliningSettings(0, 10, 1 << 20, Duration.ofDays(1)))
            .withCompaction(new CompactionSettings(100, 1 << 30, 0.2));
    try (LakeTargetFixture lake = new LakeTargetFixture(smallFileSettings)) {
      lake.createTable(KEY_VALUE_LAYOUT);
      for (long file = 0; file < 40; file++) {
        lake.upsertRows(
            KEY_VALUE_LAYOUT,
            LongStream.iterate(file, key -> key + 40)
                .limit(100)
                .mapToObj(key -> LakeTargetFixture.createRow(key, "a"))
                .toList());
      }
      lake.lake.runDueMaintenance();
      assertThat(
              lake.queryLong(
                  """
                  SELECT count(*) FROM ducklake_data_file JOIN ducklake_file_column_stats USING (data_file_id)
                  WHERE end_snapshot IS NULL AND column_id = 1 AND 2000 BETWEEN min_value::int AND max_value::int\
                  """))
          .isBetween(1L, 16L);
      assertThat(lake.readRows(KEY_VALUE_LAYOUT, createKeyValueRows(0, 4000, "")))
          .doesNotContainNull();
    }
  }

  @Test
  void reusesPreparedStatementsForAnyFileCount() throws Exception {
    try (LakeTargetFixture lake =
        new LakeTargetFixture(LakeTargetFixture.createSettings(tempDirectory))) {
      lake.createTable(KEY_VALUE_LAYOUT);
      DuckLakeCatalog catalog = DuckLakeCatalog.openForReading(lake.database, lake.settings);
      LakeTable table =
          LakeTable.findByName(catalog, lake.database, KEY_VALUE_LAYOUT.name()).orElseThrow();
      PositionDeletes carriedDeletes = new PositionDeletes();
      carriedDeletes.add(0, lake.getLatestSnapshotId());
      List<Long> preparedStatementCounts = new ArrayList<>();
      for (int fileCount : List.of(1, 2, 3, 22_000)) {
        SnapshotCommit commit = new SnapshotCommit(catalog, null);
        commit.declareChange("inserted_into_table", table.id());
        FileMetadataWriter files = new FileMetadataWriter(commit, table);
        for (int i = 0; i < fileCount; i++) {
          String name = fileCount + "-" + i;
          int offset =
              files.addDataFile(
                  new UncommittedFile(name, 1, 1, 1, List.of(), null),
                  null,
                  List.of(name),
                  0L,
                  null);
          if (fileCount > 3) {
            new InlinedDeleteTable(catalog, table.id())
                .carryOverDeletes(commit, offset, carriedDeletes);
          }
        }
        commit.sendAndCommit(lake.database.newBatch().add("BEGIN"));
        preparedStatementCounts.add(lake.queryLong("SELECT count(*) FROM pg_prepared_statements"));
      }
      assertThat(preparedStatementCounts.get(2)).isEqualTo(preparedStatementCounts.get(0));
      assertThat(
              lake.queryLong(
                  """
                  SELECT count(*) FROM ducklake_data_file JOIN ducklake_file_partition_value USING (data_file_id)
                  JOIN ducklake_inlined_delete_%s ON file_id = data_file_id WHERE path = partition_value\
                  """
                      .formatted(table.id())))
          .isEqualTo(22_000);
    }
  }

  @Test
  void commitsLargeValuesWithinDuckDbMemoryLimit() throws Exception {
    try (LakeTargetFixture lake =
        new LakeTargetFixture(LakeTargetFixture.createSettings(tempDirectory))) {
      lake.createTable(KEY_VALUE_LAYOUT);
      lake.upsertRows(
          KEY_VALUE_LAYOUT,
          IntStream.range(0, 14)
              .mapToObj(
                  n -> createKeyValueRows(n, n + 1, Character.toString('a' + n).repeat(10 << 20)))
              .flatMap(List::stream)
              .toList());
      assertThat(lake.queryLakeReader("SELECT count(*), min(strlen(c1)) FROM t"))
          .containsExactly("14 " + (10 << 20));
    }
  }
}
