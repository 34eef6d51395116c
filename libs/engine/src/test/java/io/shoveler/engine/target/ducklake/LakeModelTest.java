package io.shoveler.engine.target.ducklake;

import static io.shoveler.engine.target.ducklake.LakeTargetFixture.createRow;
import static java.util.Comparator.naturalOrder;
import static org.assertj.core.api.Assertions.assertThat;

import io.shoveler.core.ColumnType;
import io.shoveler.core.Position;
import io.shoveler.ducklake.settings.CompactionSettings;
import io.shoveler.ducklake.settings.InliningSettings;
import io.shoveler.ducklake.settings.LakeSettings;
import io.shoveler.engine.target.MirrorRow;
import io.shoveler.engine.target.TableLayout;
import io.shoveler.engine.target.TargetColumn;
import io.shoveler.engine.target.TargetTable;
import io.shoveler.stack.SqlSessionException;
import io.shoveler.stack.oracle.RequiresOracle;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs random writes and maintenance through Shoveler and DuckDB, and compares every lake snapshot
 * with an in-memory model.
 */
@RequiresOracle
class LakeModelTest {
  private static final int KEY_COUNT = 300;

  private final TreeMap<Long, MirrorRow> model = new TreeMap<>();
  private final TreeMap<Long, List<String>> expectedRowsBySnapshot = new TreeMap<>();
  private TableLayout layout;
  private Random random;

  @TempDir Path dataDirectory;

  @ParameterizedTest
  @CsvSource({"1,false,false", "3,true,true"})
  void matchesModelAtEverySnapshot(long seed, boolean partitioned, boolean withDuckDb)
      throws Exception {
    runRandomSteps(seed, partitioned, withDuckDb, 35);
  }

  @Tag("long")
  @ParameterizedTest
  @ValueSource(longs = {10, 11, 12, 13, 14, 15, 16, 17})
  void matchesModelOverManySteps(long seed) throws Exception {
    runRandomSteps(seed, seed % 4 < 2, seed % 2 == 0, 300);
  }

  private void runRandomSteps(long seed, boolean partitioned, boolean withDuckDb, int stepCount)
      throws Exception {
    random = new Random(seed);
    layout =
        LakeTargetFixture.createLayout(
            "t",
            partitioned ? List.of("bucket(3, c1)") : List.of(),
            ColumnType.INT64,
            ColumnType.TEXT);
    // Low thresholds make background flushes and compactions run concurrently with the writers.
    LakeSettings settings =
        LakeTargetFixture.createSettings(dataDirectory)
            .withInlining(new InliningSettings(40, 60, 1 << 20, Duration.ofDays(1)))
            .withCompaction(new CompactionSettings(150, 1 << 30, 0.2));
    try (LakeTargetFixture lake = new LakeTargetFixture(settings);
        LakeTargetFixture otherWriter = lake.openIndependentWriter()) {
      // Attach DuckDB before the table is excluded from DuckDB's maintenance.
      lake.queryDuckDb("CREATE TABLE neighbour (n int)");
      lake.createTable(layout);
      long creationSnapshot = lake.getLatestSnapshotId();
      expectedRowsBySnapshot.put(creationSnapshot, List.of());
      for (int step = 0; step < stepCount; step++) {
        long previousSnapshot = lake.getLatestSnapshotId();
        if (withDuckDb && random.nextInt(5) == 0) {
          runDuckDbStep(lake, step);
        } else {
          runShovelerStep(random.nextInt(3) == 0 ? otherWriter : lake, step);
        }
        lake.database
            .queryFirst(
                "SELECT snapshot_id FROM ducklake_snapshot_changes WHERE snapshot_id > ? AND commit_message IS NULL ORDER BY 1 LIMIT 1",
                row -> row.getLong(1),
                previousSnapshot)
            .ifPresent(snapshot ->
                expectedRowsBySnapshot.put(
                    snapshot, model.values().stream().map(LakeModelTest::formatRow).toList()));
      }
      for (int round = 0; round < 2; round++) {
        assertSnapshotsMatchModel(lake, creationSnapshot, !withDuckDb);
        lake.lake.runFullMaintenance();
      }
      assertThat(lake.getTableStatus().inlinedRowCount()).isZero();
    }
  }

  private void runShovelerStep(LakeTargetFixture lake, int step) {
    int choice = random.nextInt(20);
    if (choice == 0) {
      lake.lake.runFullMaintenance();
    } else if (choice == 1) {
      TableLayout extendedLayout =
          LakeTargetFixture.withColumn(
              layout,
              new TargetColumn(
                  layout.columns().size(), "added" + step, ColumnType.INT32, false, "7"));
      lake.alterTable(layout, extendedLayout);
      layout = extendedLayout;
    } else {
      Map<Long, MirrorRow> previousModel = new TreeMap<>(model);
      lake.runTransaction(
          layout,
          transaction -> {
            model.clear();
            model.putAll(previousModel);
            for (int write = random.nextInt(2); write < 2; write++) {
              applyRandomWrite(transaction.openTable(layout), step);
            }
          });
    }
  }

  private void applyRandomWrite(TargetTable table, int step) {
    List<MirrorRow> rows =
        random
            .longs(0, KEY_COUNT)
            .distinct()
            .limit(1 + random.nextInt(random.nextBoolean() ? 20 : 100))
            .mapToObj(key ->
                createRow(Arrays.copyOf(new Object[] {key, "v" + step}, layout.columns().size())))
            .toList();
    List<MirrorRow> modelRows = rows.stream().map(row -> model.get(getKey(row))).toList();
    assertThat(table.findPositions(rows))
        .isEqualTo(modelRows.stream().map(row -> row == null ? null : row.position()).toList());
    switch (random.nextInt(12)) {
      case 0 -> {
        Position lowWaterMark =
            modelRows.getFirst() == null ? Position.MAX : modelRows.getFirst().position();
        List<String> scannedRows = new ArrayList<>();
        table.scanRowsBelow(lowWaterMark, row -> scannedRows.add(formatRow(row)));
        assertThat(scannedRows)
            .containsExactlyInAnyOrderElementsOf(
                model.values().stream()
                    .filter(row -> lowWaterMark.isAfter(row.position()))
                    .map(LakeModelTest::formatRow)
                    .toList());
        table.deleteRowsBelow(lowWaterMark);
        model.values().removeIf(row -> lowWaterMark.isAfter(row.position()));
      }
      case 1, 2 -> {
        assertThat(table.readRows(rows).stream().map(LakeModelTest::formatRow))
            .isEqualTo(modelRows.stream().map(LakeModelTest::formatRow).toList());
        assertThat(table.findPositionsByPrefix(List.of(new byte[] {1}))).hasSize(model.size());
        table.writeRows(List.of(), List.of(), modelRows.stream().filter(Objects::nonNull).toList());
        rows.forEach(row -> model.remove(getKey(row)));
      }
      default -> {
        LakeTargetFixture.upsertRows(table, rows);
        rows.forEach(row -> model.put(getKey(row), row));
      }
    }
  }

  private void runDuckDbStep(LakeTargetFixture lake, int step) {
    long from = random.nextInt(KEY_COUNT);
    long to = from + (random.nextBoolean() ? 5 : 80);
    String whereClause = " WHERE c0 >= " + from + " AND c0 < " + to;
    try {
      switch (random.nextInt(6)) {
        case 0 -> {
          lake.queryDuckDb("DELETE FROM public.t" + whereClause);
          model.subMap(from, to).clear();
        }
        case 1 -> {
          lake.queryDuckDb("UPDATE public.t SET c1 = 'd" + step + "'" + whereClause);
          model.subMap(from, to).replaceAll((_, row) -> row.withValue(1, "d" + step));
        }
        case 2 -> lake.queryDuckDb("CHECKPOINT");
        case 3 -> lake.queryDuckDb("CALL ducklake_merge_adjacent_files('lake')");
        case 4 ->
            lake.queryDuckDb("CALL ducklake_rewrite_data_files('lake', delete_threshold => 0.05)");
        default -> lake.queryDuckDb("INSERT INTO neighbour VALUES (1)");
      }
    } catch (SqlSessionException e) {
      assertThat(e.getMessage())
          .containsAnyOf("conflict", "Shoveler flushes", "concurrent", "deadlock");
    }
  }

  private void assertSnapshotsMatchModel(
      LakeTargetFixture lake, long creationSnapshot, boolean verifyChangeFeed) {
    List<String> previousRows = List.of();
    for (long snapshot = creationSnapshot, lastSnapshot = lake.getLatestSnapshotId();
        snapshot <= lastSnapshot;
        snapshot++) {
      List<String> expected = expectedRowsBySnapshot.floorEntry(snapshot).getValue();
      assertThat(
              lake.queryDuckDb(
                  "SELECT c0, c1 FROM public.t AT (VERSION => " + snapshot + ") ORDER BY c0"))
          .as("snapshot %s", snapshot)
          .isEqualTo(expected);
      if (verifyChangeFeed) {
        List<String> replayedRows = new ArrayList<>(previousRows);
        for (String change :
            lake.queryDuckDb(
                "SELECT (change_type IN ('insert', 'update_postimage'))::int, c0, c1 FROM ducklake_table_changes('lake', 'public', 't', %1$s, %1$s) ORDER BY 1"
                    .formatted(snapshot))) {
          assertThat(
                  change.startsWith("1")
                      ? replayedRows.add(change.substring(2))
                      : replayedRows.remove(change.substring(2)))
              .as("%s in the feed of %s", change, snapshot)
              .isTrue();
        }
        assertThat(replayedRows)
            .as("feed of %s", snapshot)
            .containsExactlyInAnyOrderElementsOf(expected);
      }
      previousRows = expected;
    }
    assertThat(lake.queryDuckDb("SELECT count(*) FROM public.t"))
        .containsExactly("" + model.size());
    assertThat(lake.queryLakeReader("SELECT c0, c1 FROM t ORDER BY c0")).isEqualTo(previousRows);
    model.values().stream()
        .map(row -> (String) row.values()[1])
        .max(naturalOrder())
        .ifPresent(value -> {
          String filterQuery = "SELECT count(*) FROM public.t WHERE c1 = '" + value + "'";
          assertThat(lake.queryDuckDb(filterQuery)).isEqualTo(lake.queryLakeReader(filterQuery));
        });
  }

  private static long getKey(MirrorRow row) {
    return (Long) row.values()[0];
  }

  private static String formatRow(MirrorRow row) {
    return row == null ? null : row.values()[0] + " " + row.values()[1];
  }
}
