package io.shoveler.engine.target.ducklake;

import static io.shoveler.engine.target.ducklake.LakeTargetFixture.KEY_VALUE_LAYOUT;
import static io.shoveler.engine.target.ducklake.LakeTargetFixture.createKeyValueRows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shoveler.core.ColumnType;
import io.shoveler.engine.target.TableLayout;
import io.shoveler.engine.target.TargetColumn;
import io.shoveler.stack.oracle.DuckDbClient;
import io.shoveler.stack.oracle.ReferenceDuckDb;
import io.shoveler.stack.oracle.RequiresOracle;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the lake target with concurrent DuckDB readers and writers. */
@RequiresOracle
class LakeConcurrentAccessTest {
  private static final String COUNT_QUERY = "SELECT count(c0) FROM public.t";

  @TempDir Path dataDirectory;

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void detectsConflictBetweenConcurrentDeletes(boolean shovelerCommitsFirst) throws Exception {
    try (LakeTargetFixture lake =
        new LakeTargetFixture(LakeTargetFixture.createSettings(dataDirectory))) {
      lake.createTable(KEY_VALUE_LAYOUT);
      lake.upsertRows(KEY_VALUE_LAYOUT, createKeyValueRows(0, 5000, "a"));
      lake.queryDuckDb("BEGIN");
      lake.queryDuckDb("DELETE FROM public.t WHERE c0 < 500");
      AtomicInteger attempts = new AtomicInteger();
      lake.runTransaction(
          KEY_VALUE_LAYOUT,
          transaction -> {
            transaction
                .openTable(KEY_VALUE_LAYOUT)
                .writeRows(List.of(), List.of(), createKeyValueRows(10, 11, ""));
            if (!shovelerCommitsFirst && attempts.incrementAndGet() == 1) {
              lake.queryDuckDb("COMMIT");
            }
          });
      if (shovelerCommitsFirst) {
        assertThatThrownBy(() -> lake.queryDuckDb("COMMIT")).hasMessageContaining("conflict");
      }
      assertThat(lake.queryDuckDb(COUNT_QUERY))
          .containsExactly(shovelerCommitsFirst ? "4999" : "4500");
      assertThat(lake.queryDuckDb("SELECT count(*) FROM public.t"))
          .isEqualTo(lake.queryDuckDb(COUNT_QUERY));
    }
  }

  @Test
  void exposesOnlyAtomicCommitsToReadOnlyRole() throws Exception {
    try (LakeTargetFixture lake =
        new LakeTargetFixture(LakeTargetFixture.createSettings(dataDirectory))) {
      lake.queryDuckDb("SELECT 1");
      lake.database.execute(
          "CREATE ROLE analyst LOGIN; GRANT SELECT ON ALL TABLES IN SCHEMA public TO analyst");
      lake.createTable(KEY_VALUE_LAYOUT);
      CompletableFuture<Void> writerFuture =
          CompletableFuture.runAsync(() -> {
            TableLayout layout = KEY_VALUE_LAYOUT;
            for (int round = 0; round < 20; round++) {
              TableLayout extendedLayout =
                  LakeTargetFixture.withColumn(
                      layout,
                      new TargetColumn(2 + round, "n" + round, ColumnType.INT32, false, null));
              lake.alterTable(layout, extendedLayout);
              layout = extendedLayout;
              lake.upsertRows(
                  extendedLayout,
                  LongStream.range(2L * round, 2L * round + 4)
                      .mapToObj(key ->
                          LakeTargetFixture.createRow(
                              Arrays.copyOf(new Object[] {key}, extendedLayout.columns().size())))
                      .toList());
              lake.lake.flushInlinedData();
            }
          });
      try (DuckDbClient reader =
          ReferenceDuckDb.attachLake(
              lake.catalog.url().replace("user=postgres", "user=analyst"), "public", "READ_ONLY")) {
        while (!writerFuture.isDone()) {
          assertThat(
                  reader.queryLines(
                      "SELECT count(c0) % 2, count(*) - count(DISTINCT c0) FROM public.t"))
              .containsExactly("0 0");
        }
        writerFuture.join();
        assertThat(reader.queryLines(COUNT_QUERY)).containsExactly("42");
      }
    }
  }

  @Test
  void allowsDuckDbWritesDuringContinuousCommits() throws Exception {
    try (LakeTargetFixture lake =
        new LakeTargetFixture(LakeTargetFixture.createSettings(dataDirectory))) {
      lake.createTable(KEY_VALUE_LAYOUT);
      lake.queryDuckDb("CREATE TABLE theirs (n int)");
      AtomicBoolean done = new AtomicBoolean();
      CompletableFuture<Void> writerFuture =
          CompletableFuture.runAsync(() -> {
            while (!done.get()) {
              lake.upsertRows(KEY_VALUE_LAYOUT, createKeyValueRows(0, 2, "a"));
            }
          });
      try {
        IntStream.range(0, 15)
            .forEach(n -> lake.queryDuckDb("INSERT INTO theirs VALUES (" + n + ")"));
      } finally {
        done.set(true);
        writerFuture.join();
      }
      assertThat(lake.queryDuckDb("SELECT count(*) FROM theirs")).containsExactly("15");
    }
  }

  @Test
  void retainsSnapshotsForOpenTransaction() throws Exception {
    try (LakeTargetFixture lake =
        new LakeTargetFixture(
            LakeTargetFixture.createSettings(dataDirectory)
                .withRetention(LakeTargetFixture.createZeroRetention()))) {
      lake.createTable(KEY_VALUE_LAYOUT);
      lake.queryDuckDb("BEGIN");
      lake.queryDuckDb("CREATE TABLE theirs AS SELECT 1 AS n");
      long transactionSnapshot = lake.getLatestSnapshotId();
      IntStream.range(0, 3)
          .forEach(_ -> lake.upsertRows(KEY_VALUE_LAYOUT, createKeyValueRows(0, 2, "a")));
      lake.lake.runFullMaintenance();
      assertThat(
              lake.queryLong(
                  "SELECT count(*) FROM ducklake_snapshot WHERE snapshot_id > "
                      + transactionSnapshot))
          .isEqualTo(lake.getLatestSnapshotId() - transactionSnapshot);
      lake.queryDuckDb("COMMIT");
      assertThat(lake.queryDuckDb("FROM theirs")).containsExactly("1");
    }
  }
}
