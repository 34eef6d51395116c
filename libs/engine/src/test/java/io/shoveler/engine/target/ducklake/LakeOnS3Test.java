package io.shoveler.engine.target.ducklake;

import static io.shoveler.engine.target.ducklake.LakeTargetFixture.KEY_VALUE_LAYOUT;
import static io.shoveler.engine.target.ducklake.LakeTargetFixture.createKeyValueRows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.ducklake.feed.ChangeFeed;
import io.shoveler.ducklake.feed.FeedOffset;
import io.shoveler.ducklake.feed.SnapshotLog;
import io.shoveler.ducklake.settings.LakeSettings;
import io.shoveler.ducklake.settings.RetentionSettings;
import io.shoveler.ducklake.settings.S3Settings;
import io.shoveler.ducklake.store.FileStore;
import io.shoveler.engine.target.TableLayout;
import io.shoveler.stack.LocalS3;
import io.shoveler.stack.oracle.DuckDbClient;
import io.shoveler.stack.oracle.RequiresOracle;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tests the lake target against S3Proxy, an S3-compatible server. */
class LakeOnS3Test {
  private static final TableLayout LAYOUT =
      new TableLayout(
          KEY_VALUE_LAYOUT.name(),
          KEY_VALUE_LAYOUT.columns(),
          KEY_VALUE_LAYOUT.keyIndexes(),
          List.of("c1"));

  private LocalS3 server;

  @BeforeEach
  void startS3Server() throws Exception {
    server = new LocalS3("bucket", "key", "secret");
  }

  @AfterEach
  void stopS3Server() {
    server.close();
  }

  @Test
  void writesReadsAndCleansUpAcrossARestart() throws Exception {
    DatabaseSettings catalog;
    try (LakeTargetFixture lake = new LakeTargetFixture(createSettings("secret"))) {
      catalog = lake.catalog;
      lake.createTable(LAYOUT);
      lake.upsertRows(LAYOUT, createKeyValueRows(0, 5000, "a b/ü"));
      lake.deleteRows(LAYOUT, createKeyValueRows(0, 10, ""));
      lake.lake.flushInlinedData();
    }
    try (LakeTargetFixture lake = new LakeTargetFixture(catalog, createSettings("secret"))) {
      assertThat(
              lake.readRows(LAYOUT, createKeyValueRows(9, 11, "")).stream().map(Objects::nonNull))
          .containsExactly(false, true);
      lake.upsertRows(LAYOUT, createKeyValueRows(0, 2000, "c"));
      lake.lake.runFullMaintenance();
      assertThat(lake.queryLakeReader("SELECT c1, count(*) FROM t GROUP BY 1 ORDER BY 1"))
          .containsExactly("a b/ü 3000", "c 2000");
      assertThat(server.listObjects()).hasSize(2);
    }
  }

  @Test
  void readsChangeFeedFromS3() throws Exception {
    try (LakeTargetFixture lake =
        new LakeTargetFixture(createSettings("secret").withRetention(RetentionSettings.DEFAULT))) {
      lake.createTable(LAYOUT);
      lake.upsertRows(LAYOUT, createKeyValueRows(0, 5000, "a"));
      try (ChangeFeed feed = ChangeFeed.open(lake.catalog, lake.settings)) {
        long tableId = feed.listTables().getFirst().id();
        FeedOffset startOffset = feed.readCurrentOffset(tableId);
        lake.upsertRows(LAYOUT, createKeyValueRows(4990, 5005, "b"));
        lake.lake.runFullMaintenance();
        List<String> changes = new ArrayList<>();
        SnapshotLog log = feed.readSnapshotLog(startOffset.snapshotId());
        feed.diffTable(tableId, log, startOffset, log.getHead().id(), log.getHead().id())
            .forEachChange(
                List.of(0),
                change ->
                    changes.add(
                        (change.before() == null ? "" : change.before()[1])
                            + ">"
                            + change.after()[1]));
        assertThat(changes)
            .hasSize(15)
            .startsWith("a>b")
            .endsWith(">b")
            .filteredOn("a>b"::equals)
            .hasSize(10);
      }
    }
  }

  @Test
  void failsFlushOnInvalidCredentialsWithoutDataLoss() throws Exception {
    try (LakeTargetFixture lake = new LakeTargetFixture(createSettings("mistaken"))) {
      lake.createTable(LAYOUT);
      lake.upsertRows(LAYOUT, createKeyValueRows(0, 5, "a"));
      assertThatThrownBy(lake.lake::flushInlinedData)
          .hasMessageContainingAll("s3://bucket/lake/", "credentials")
          .hasMessageNotContaining("mistaken");
      assertThat(lake.queryLakeReader("SELECT count(*) FROM t")).containsExactly("5");
    }
  }

  @RequiresOracle
  @Test
  void writesFilesReadableByReferenceDuckDb() throws Exception {
    try (LakeTargetFixture lake = new LakeTargetFixture(createSettings("secret"))) {
      lake.createTable(LAYOUT);
      lake.upsertRows(LAYOUT, createKeyValueRows(0, 5000, "a b/ü"));
      lake.upsertRows(LAYOUT, createKeyValueRows(0, 20, "c"));
      lake.lake.runFullMaintenance();
      // DuckDB would need its httpfs extension to reach the server.
      try (DuckDbClient duckDb =
          lake.attachDuckDb(server.getBucketDirectory().resolve("lake").toString())) {
        assertThat(duckDb.queryLines("SELECT c1, count(c0) FROM public.t GROUP BY 1 ORDER BY 1"))
            .containsExactly("a b/ü 4980", "c 20");
      }
    }
  }

  @Test
  void detectsUnusableBucketBeforeWriting() {
    FileStore.checkDataPath("s3://bucket/lake/", createSettings("secret").s3());
    assertThatThrownBy(
            () -> FileStore.checkDataPath("s3://bucket/lake/", createSettings("mistaken").s3()))
        .hasMessageContainingAll("s3://bucket/lake/", "credentials")
        .hasMessageNotContaining("mistaken");
    assertThatThrownBy(
            () -> FileStore.checkDataPath("s3://absent/lake/", createSettings("secret").s3()))
        .hasMessageContainingAll("s3://absent/lake/", "bucket does not exist");
  }

  private LakeSettings createSettings(String secret) {
    return LakeSettings.of("public", "s3://bucket/lake")
        .withRetention(LakeTargetFixture.createZeroRetention())
        .withS3(new S3Settings(server.getEndpoint(), null, "key", secret));
  }
}
