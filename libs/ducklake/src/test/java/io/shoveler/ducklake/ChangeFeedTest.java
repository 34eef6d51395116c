package io.shoveler.ducklake;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.feed.ChangeFeed;
import io.shoveler.ducklake.feed.CommitListener;
import io.shoveler.ducklake.feed.FeedOffsetLostException;
import io.shoveler.ducklake.feed.SnapshotRowScan;
import io.shoveler.ducklake.settings.LakeSettings;
import io.shoveler.ducklake.settings.RetentionSettings;
import io.shoveler.stack.oracle.DuckDbClient;
import io.shoveler.stack.oracle.ReferenceDuckDb;
import io.shoveler.stack.oracle.RequiresOracle;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests the change feed against edge cases in the behavior of DuckDB's own DuckLake extension. */
@RequiresOracle
class ChangeFeedTest {
  private static final LakeSettings SETTINGS = LakeSettings.of("public", null);
  private static final Duration LONG_TIMEOUT = Duration.ofMinutes(1);

  @TempDir Path tempDirectory;

  private final DatabaseSettings catalog = LakeTestServers.createDatabase();
  private DuckDbClient duckDb;
  private ChangeFeed feed;

  @BeforeEach
  void openFeed() {
    duckDb = ReferenceDuckDb.attachLake(catalog.url(), tempDirectory);
    duckDb.executeStatements(
        "CREATE TABLE t AS SELECT i AS id, 'a' AS v FROM range(1000) r (i)",
        "CREATE TABLE other (i int)");
    feed = ChangeFeed.open(catalog, SETTINGS);
  }

  @AfterEach
  void closeFeed() {
    if (feed != null) {
      feed.close();
      duckDb.close();
    }
  }

  @Test
  void readsDeleteThatLostSnapshotIdRace() {
    duckDb.executeStatements("DELETE FROM t WHERE id < 20");
    FeedReplica replica = FeedReplica.of(feed, "t");
    try (DuckDbClient slowWriter = ReferenceDuckDb.attachLake(catalog.url(), tempDirectory)) {
      slowWriter.executeStatements("BEGIN", "DELETE FROM t WHERE id < 50");
      duckDb.executeStatements("INSERT INTO other VALUES (1)");
      assertThat(replica.catchUp()).isZero();
      FeedReplica lateReplica = FeedReplica.of(feed, "t");
      slowWriter.executeStatements("COMMIT");
      assertThat(lateReplica.catchUp()).isEqualTo(30);
    }
    assertThat(replica.catchUp()).isEqualTo(30);
    replica.assertRowsEqual(queryTableRows(), "after the delete");
  }

  @Test
  void detectsDeleteThatLostRaceToAnotherDelete() {
    duckDb.executeStatements(
        "DELETE FROM t WHERE id < 20", "INSERT INTO t SELECT i, 'b' FROM range(1000, 2000) r (i)");
    FeedReplica replica = FeedReplica.of(feed, "t");
    try (DuckDbClient slowWriter = ReferenceDuckDb.attachLake(catalog.url(), tempDirectory)) {
      slowWriter.executeStatements("BEGIN", "DELETE FROM t WHERE id < 50");
      duckDb.executeStatements("DELETE FROM t WHERE id >= 1900");
      assertThat(replica.catchUp()).isEqualTo(100);
      slowWriter.executeStatements("COMMIT");
    }
    if (duckDb.queryMajorVersion() < 2) {
      // DuckDB 1.5 records the late delete under the snapshot id that it failed to allocate.
      assertThatThrownBy(replica::catchUp).isInstanceOf(FeedOffsetLostException.class);
    } else {
      assertThat(replica.catchUp()).isEqualTo(30);
      replica.assertRowsEqual(queryTableRows(), "after the late delete");
    }
  }

  @Test
  void rejectsExpiredOffset() {
    FeedReplica replica = FeedReplica.of(feed, "t");
    duckDb.executeStatements(
        "DELETE FROM t", "CALL ducklake_expire_snapshots('lake', older_than => now())");
    assertThatThrownBy(replica::catchUp)
        .isInstanceOf(FeedOffsetLostException.class)
        .hasMessageContaining("has expired");
  }

  @Tag("long")
  @Test
  void losesOffsetOnlyIfFlushRoundsValue() {
    duckDb.executeStatements(
        "CREATE TABLE exact (i interval, h hugeint)", "CREATE TABLE rounded (i interval)");
    FeedReplica exactReplica = FeedReplica.of(feed, "exact");
    FeedReplica roundedReplica = FeedReplica.of(feed, "rounded");
    duckDb.executeStatements(
        "INSERT INTO exact VALUES ('1 month 1.5 seconds', 12345)",
        "INSERT INTO rounded VALUES ('1 microsecond')");
    assertThat(exactReplica.catchUp() + roundedReplica.catchUp()).isEqualTo(2);
    duckDb.executeStatements("CALL ducklake_flush_inlined_data('lake')", "DELETE FROM exact");
    assertThat(exactReplica.catchUp()).isOne();
    assertThatThrownBy(roundedReplica::catchUp).hasMessageContaining("rounded");
  }

  @Tag("long")
  @Test
  void resumesScanFromCursorAfterMerge() {
    duckDb.executeStatements(
        "INSERT INTO t SELECT i, 'b' FROM range(1000, 2000) r (i)",
        "INSERT INTO t VALUES (2000, 'c')");
    FeedReplica replica = FeedReplica.of(feed, "t");
    long tableId = feed.listTables().get(1).id();
    List<SnapshotRowScan.RowScanCursor> cursors = new ArrayList<>();
    feed.readRows(tableId, replica.offset, replica.offset.snapshotId())
        .forEachRow(SnapshotRowScan.RowScanCursor.START, (_, _, cursor) -> cursors.add(cursor));
    Function<Integer, List<Object>> readIdsFrom =
        cursorIndex -> {
          List<Object> ids = new ArrayList<>();
          feed.readRows(tableId, replica.offset, replica.offset.snapshotId())
              .forEachRow(cursors.get(cursorIndex), (_, values, _) -> ids.add(values[0]));
          return ids;
        };
    List<Long> expected = LongStream.rangeClosed(1500, 2000).boxed().toList();
    assertThat(readIdsFrom.apply(1500)).isEqualTo(expected);
    duckDb.executeStatements(
        "INSERT INTO t VALUES (-1, 'later')",
        "CALL ducklake_flush_inlined_data('lake')",
        "CALL ducklake_merge_adjacent_files('lake')");
    assertThat(readIdsFrom.apply(1500)).containsAll(expected).doesNotContain(-1L);
    assertThat(readIdsFrom.apply(2000)).contains(2000L);
  }

  @Test
  void notifiesOnCommitToNewInlinedTable() throws Exception {
    try (CommitListener commitListener = feed.createCommitListener(true, LONG_TIMEOUT)) {
      commitListener.awaitCommit(LONG_TIMEOUT);
      assertThat(commitListener.isListening()).isTrue();
      duckDb.executeStatements("ALTER TABLE t ADD COLUMN w int");
      assertThat(commitListener.awaitCommit(LONG_TIMEOUT)).isTrue();
      duckDb.executeStatements("INSERT INTO t VALUES (1, 'b', 2)");
      assertThat(commitListener.awaitCommit(LONG_TIMEOUT)).isTrue();
      assertThat(commitListener.awaitCommit(Duration.ofMillis(20))).isFalse();
    }
  }

  @Test
  void commitsDespiteTriggerFailure() throws Exception {
    try (CommitListener commitListener = feed.createCommitListener(true, LONG_TIMEOUT);
        PostgresConnection database = catalog.connect()) {
      commitListener.awaitCommit(LONG_TIMEOUT);
      database.executeVerbatim(
          """
          CREATE ROLE no_notify LOGIN IN ROLE pg_read_all_data, pg_write_all_data;
          REVOKE EXECUTE ON FUNCTION pg_notify FROM PUBLIC\
          """);
      try (DuckDbClient restrictedWriter =
          ReferenceDuckDb.attachLake(getSettingsForRole("no_notify").url(), tempDirectory)) {
        restrictedWriter.executeStatements("INSERT INTO other VALUES (1)");
      }
      assertThat(duckDb.queryRows("FROM other")).hasSize(1);
    }
  }

  @Test
  void pollsForChangesWithReadOnlyRole() throws Exception {
    try (PostgresConnection database = catalog.connect()) {
      database.execute("CREATE ROLE read_only LOGIN IN ROLE pg_read_all_data");
    }
    try (ChangeFeed readOnlyFeed = ChangeFeed.open(getSettingsForRole("read_only"), SETTINGS);
        CommitListener commitListener =
            readOnlyFeed.createCommitListener(true, Duration.ofMillis(1))) {
      FeedReplica replica = FeedReplica.of(readOnlyFeed, "t");
      readOnlyFeed.createReaderLease("read_only").retainSnapshotsFrom(0);
      commitListener.awaitCommit(LONG_TIMEOUT);
      duckDb.executeStatements("UPDATE t SET v = 'b' WHERE id = 7");
      assertThat(commitListener.awaitCommit(LONG_TIMEOUT)).isTrue();
      assertThat(commitListener.isListening()).isFalse();
      assertThat(replica.catchUp()).isOne();
    }
  }

  @Test
  void retainsSnapshotsUntilReaderLeaseExpires() {
    FeedReplica replica = FeedReplica.of(feed, "t");
    RetentionSettings zeroRetention =
        new RetentionSettings(Duration.ZERO, Duration.ZERO, Duration.ZERO, true, Duration.ZERO);
    try (Lake lake = Lake.open(catalog, SETTINGS.withRetention(zeroRetention));
        PostgresConnection database = catalog.connect()) {
      Supplier<Long> oldestSnapshotId =
          () ->
              database
                  .queryFirst(
                      "SELECT min(snapshot_id) FROM ducklake_snapshot", row -> row.getLong(1))
                  .orElseThrow();
      long retainedSnapshotId = replica.offset.snapshotId();
      feed.createReaderLease("slow").retainSnapshotsFrom(retainedSnapshotId);
      duckDb.executeStatements("DELETE FROM t", "INSERT INTO t VALUES (1, 'b')");
      database.execute("UPDATE shoveler_reader SET seen_at = now() - interval '23 hours'");
      lake.runFullMaintenance();
      assertThat(oldestSnapshotId.get()).isEqualTo(retainedSnapshotId);
      assertThat(replica.catchUp()).isEqualTo(1001);
      database.execute("UPDATE shoveler_reader SET seen_at = now() - interval '25 hours'");
      lake.runFullMaintenance();
      assertThat(oldestSnapshotId.get()).isEqualTo(replica.offset.snapshotId());
    }
  }

  private DatabaseSettings getSettingsForRole(String role) {
    return new DatabaseSettings(
        catalog.url().replaceFirst("user=\\w+", "user=" + role), null, null);
  }

  private List<List<String>> queryTableRows() {
    return duckDb.queryRows("SELECT rowid, COLUMNS(*)::varchar FROM t");
  }
}
