package io.shoveler.engine.target.ducklake;

import static io.shoveler.engine.target.ducklake.LakeTargetFixture.KEY_VALUE_LAYOUT;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import com.google.common.collect.ImmutableMap;
import io.shoveler.ducklake.settings.RetentionSettings;
import io.shoveler.ducklake.store.LocalFileStore;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs one writer without restarts for long enough to detect resource leaks. */
@Tag("long")
class LakeSoakTest {
  private static final int KEY_COUNT = 200_000;
  private static final int ROUND_COUNT = 18;
  // The catalog's size depends on autovacuum, which runs once per minute.
  private static final Duration ROUND_DURATION = Duration.ofSeconds(20);

  @TempDir Path dataDirectory;

  @Test
  void boundsResourceUsage() throws Exception {
    Duration shortRetention = Duration.ofSeconds(5);
    Random random = new Random(1);
    Map<String, List<Long>> sizes = new LinkedHashMap<>();
    try (LakeTargetFixture lake =
        new LakeTargetFixture(
            LakeTargetFixture.createSettings(dataDirectory)
                .withRetention(
                    new RetentionSettings(
                        shortRetention, shortRetention, shortRetention, false, shortRetention)))) {
      lake.createTable(KEY_VALUE_LAYOUT);
      lake.upsertRows(
          KEY_VALUE_LAYOUT, LakeTargetFixture.createKeyValueRows(0, KEY_COUNT, "first"));
      for (int round = 0; round < ROUND_COUNT; round++) {
        for (Stopwatch stopwatch = Stopwatch.createStarted();
            stopwatch.elapsed().compareTo(ROUND_DURATION) < 0; ) {
          lake.upsertRows(
              KEY_VALUE_LAYOUT,
              random
                  .longs(0, KEY_COUNT)
                  .distinct()
                  .limit(random.nextInt(20) == 0 ? 1000 : 20)
                  .mapToObj(key -> LakeTargetFixture.createRow(key, "v" + random.nextInt()))
                  .toList());
          Thread.sleep(10);
        }
        measureSizes(lake)
            .forEach((name, size) -> sizes.computeIfAbsent(name, _ -> new ArrayList<>()).add(size));
      }
      assertThat(lake.queryLakeReader("SELECT count(*), count(DISTINCT c0) FROM t"))
          .containsExactly(KEY_COUNT + " " + KEY_COUNT);
    }
    sizes.forEach((name, series) -> System.out.println(name + ": " + series));
    // A leak would raise a size well above its peak in the first half of the run.
    sizes.forEach((name, series) ->
        assertThat(Collections.max(series.subList(ROUND_COUNT * 3 / 4, ROUND_COUNT)))
            .as(name)
            .isLessThan(Collections.max(series.subList(0, ROUND_COUNT / 2)) * 7 / 4));
  }

  private Map<String, Long> measureSizes(LakeTargetFixture lake) {
    System.gc();
    Runtime runtime = Runtime.getRuntime();
    return ImmutableMap.of(
        "catalog kB",
        lake.queryLong("SELECT sum(pg_total_relation_size(relid)) / 1024 FROM pg_stat_user_tables"),
        "snapshots",
        lake.queryLong("SELECT count(*) FROM ducklake_snapshot"),
        "files",
        (long) new LocalFileStore().listFiles(dataDirectory.toString()).size(),
        "index kB",
        lake.lake.getIndexSizeBytes() / 1024,
        "heap kB",
        (runtime.totalMemory() - runtime.freeMemory()) / 1024);
  }
}
