package io.shoveler.ducklake;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.ducklake.feed.ChangeFeed;
import io.shoveler.ducklake.feed.SnapshotLog;
import io.shoveler.ducklake.settings.LakeSettings;
import io.shoveler.stack.oracle.DuckDbClient;
import io.shoveler.stack.oracle.ReferenceDuckDb;
import io.shoveler.stack.oracle.RequiresOracle;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs random operations on a table in DuckDB, and checks that the change feed reproduces DuckDB's
 * rows after each one.
 */
@RequiresOracle
class RandomizedChangeFeedTest {
  @TempDir Path tempDirectory;

  private final List<String> addedColumns = new ArrayList<>();
  private Random random;
  private int nextId;
  private int nextColumnNumber;
  private boolean columnWidened;

  @ParameterizedTest
  @ValueSource(ints = {12})
  void matchesDifferencesBetweenSnapshots(int seed) {
    runRandomSteps(seed, 30);
  }

  @Tag("long")
  @ParameterizedTest
  @MethodSource("provideSeeds")
  void matchesDifferencesForManySeeds(int seed) {
    runRandomSteps(seed, 40);
  }

  static IntStream provideSeeds() {
    return IntStream.range(1, 21);
  }

  private void runRandomSteps(int seed, int stepCount) {
    random = new Random(seed);
    DatabaseSettings catalog = LakeTestServers.createDatabase();
    try (DuckDbClient duckDb = ReferenceDuckDb.attachLake(catalog.url(), tempDirectory);
        ChangeFeed feed = ChangeFeed.open(catalog, LakeSettings.of("public", null))) {
      duckDb.executeStatements(
          "CREATE TABLE t (id int, part int, n int, note varchar, tags varchar[]"
              + (seed % 3 == 0 ? ", small utinyint DEFAULT 200)" : ")"));
      if (seed % 2 == 0) {
        duckDb.executeStatements("ALTER TABLE t SET PARTITIONED BY (part)");
      }
      FeedReplica currentReplica = FeedReplica.of(feed, "t");
      FeedReplica laggingReplica = FeedReplica.of(feed, "t");
      FeedReplica replayReplica = FeedReplica.of(feed, "t");
      Map<Long, List<List<String>>> rowsBySnapshot = new TreeMap<>();
      List<List<String>> previousRows = List.of();
      List<String> executedStatements = new ArrayList<>();
      for (int step = 0; step < stepCount; step++) {
        List<String> statements = generateStatements();
        executedStatements.addAll(statements);
        duckDb.executeStatements(statements.toArray(String[]::new));
        List<List<String>> expectedRows =
            duckDb.queryRows("SELECT rowid, COLUMNS(*)::varchar FROM t");
        String description = String.join(";\n", executedStatements);
        int changeCount = currentReplica.catchUp();
        if (statements.getFirst().contains("merge")) {
          boolean rowIdsReassigned =
              !HashMultiset.create(expectedRows).equals(HashMultiset.create(previousRows));
          long snapshotId = currentReplica.offset.snapshotId();
          assertThat(
                  !rowsBySnapshot.containsKey(snapshotId)
                      && feed.reassignsRowIds(
                          currentReplica.getTableId(), feed.readSnapshotLog(0), snapshotId))
              .as(description)
              .isEqualTo(rowIdsReassigned);
          if (rowIdsReassigned) {
            currentReplica = FeedReplica.of(feed, "t");
            laggingReplica.stopTrackingRowIds();
            replayReplica.stopTrackingRowIds();
          }
        }
        previousRows = expectedRows;
        currentReplica.assertRowsEqual(expectedRows, description);
        if (statements.getFirst().matches("(CALL|ALTER).*")) {
          assertThat(changeCount).as(description).isZero();
        }
        rowsBySnapshot.put(currentReplica.offset.snapshotId(), expectedRows);
        if (random.nextInt(7) == 0) {
          laggingReplica.advanceTo(
              feed.readSnapshotLog(laggingReplica.offset.snapshotId()),
              currentReplica.offset.snapshotId());
          laggingReplica.assertRowsEqual(expectedRows, description);
          FeedReplica.of(feed, "t").assertRowsEqual(expectedRows, description);
        }
      }
      // By now, maintenance has moved most of the rows and deletes of these snapshots to other
      // files.
      SnapshotLog log = feed.readSnapshotLog(0);
      rowsBySnapshot.forEach((snapshotId, expectedRows) -> {
        replayReplica.advanceTo(log, snapshotId);
        replayReplica.assertRowsEqual(
            expectedRows, "at " + snapshotId + " of " + executedStatements);
      });
    }
  }

  private List<String> generateStatements() {
    return switch (random.nextInt(16)) {
      case 0, 1 -> List.of("CALL ducklake_flush_inlined_data('lake')");
      case 2 -> List.of("CALL ducklake_merge_adjacent_files('lake')");
      case 3 -> List.of("CALL ducklake_rewrite_data_files('lake', delete_threshold => 0.05)");
      case 4, 5 -> List.of("ALTER TABLE t " + generateAlterClause());
      case 6, 7 -> List.of("BEGIN", generateDml(), generateDml(), "COMMIT");
      default -> List.of(generateDml());
    };
  }

  private String generateAlterClause() {
    int choice = random.nextInt(5);
    if (choice == 0 && !addedColumns.isEmpty()) {
      return "DROP COLUMN " + addedColumns.removeFirst();
    } else if (choice == 1 && !columnWidened) {
      columnWidened = true;
      return "ALTER n TYPE bigint";
    }
    String name = "c" + nextColumnNumber++;
    addedColumns.add(name);
    if (choice == 2 && addedColumns.size() > 1) {
      return "RENAME " + addedColumns.removeFirst() + " TO " + name;
    }
    return "ADD COLUMN "
        + name
        + List.of(
                " decimal DEFAULT 1.0",
                " varchar DEFAULT 'it''s'",
                " double",
                " date DEFAULT '2024-02-29'")
            .get(random.nextInt(4));
  }

  private String generateDml() {
    int randomId = random.nextInt(nextId + 1);
    String predicate =
        random.nextBoolean()
            ? "id BETWEEN " + randomId + " AND " + (randomId + 3)
            : "id % 5 = " + random.nextInt(5);
    return switch (random.nextInt(10)) {
      case 0, 1 ->
          "UPDATE t SET n = n + 1, part = (part + "
              + random.nextInt(2)
              + ") % 3 WHERE "
              + predicate;
      case 2 -> "UPDATE t SET note = 'same' WHERE " + predicate;
      case 3, 4 -> "DELETE FROM t WHERE " + predicate;
      case 5 -> "DELETE FROM t WHERE id < " + randomId / 2;
      default -> {
        int firstId = nextId;
        nextId += random.nextBoolean() ? 1 + random.nextInt(4) : 30 + random.nextInt(60);
        yield "INSERT INTO t (id, part, n, note, tags) SELECT i, nullif(i % 4, 3), i * 7, 'ü, ' || i, ['a b', NULL, '''' || i] FROM range("
            + firstId
            + ", "
            + nextId
            + ") r (i)";
      }
    };
  }
}
