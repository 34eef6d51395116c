package io.shoveler.benchmarks;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.common.math.Quantiles;
import io.shoveler.cli.config.ExampleConfigs;
import io.shoveler.core.ColumnType;
import io.shoveler.core.change.Operation;
import io.shoveler.core.change.SourceTable;
import io.shoveler.sink.DuckLakeSinkConnector;
import io.shoveler.stack.LocalPostgres;
import io.shoveler.stack.TempDirectory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import picocli.CommandLine.Command;

/**
 * Measures one-row commits through the lake sink's {@code ApplyWorker}, with a stream table that
 * joins a few categories to many events.
 */
@Command(
    name = "stream-latency",
    description = "One-row commits that refresh a stream table over a lake.")
final class StreamLatencyBenchmark extends Benchmark {
  private static final String QUERY =
      """
      SELECT c.category_id, c.category_name, COUNT(e.event_id)
      FROM categories c LEFT JOIN raw_events e USING (category_id) GROUP BY 1, 2\
      """;
  private static final int CATEGORY_COUNT = 10;
  private static final int WARM_UP_ROUNDS = 2000;
  private static final int ROUNDS = 300;

  private static final ImmutableMap<String, ColumnType> CATEGORY_COLUMNS =
      ImmutableMap.of("category_id", ColumnType.INT64, "category_name", ColumnType.TEXT);

  private final SourceTable categories =
      ApplyWorkerDriver.createSourceTable("categories", List.of("category_id"), CATEGORY_COLUMNS);
  private final SourceTable unreferencedTable =
      ApplyWorkerDriver.createSourceTable("unread", List.of("category_id"), CATEGORY_COLUMNS);
  private final SourceTable events =
      ApplyWorkerDriver.createSourceTable(
          "raw_events",
          List.of("event_id"),
          ImmutableMap.of(
              "event_id",
              ColumnType.INT64,
              "category_id",
              ColumnType.INT64,
              "payload",
              ColumnType.TEXT));

  private enum CommitScenario {
    ADD_CATEGORY("Add a category"),
    ADD_EVENT("Add an event"),
    RENAME("Rename the largest category");

    final String title;

    CommitScenario(String title) {
      this.title = title;
    }
  }

  @Override
  protected double measureRatio() throws Exception {
    long eventCount = scaleCount(10_000_000);
    try (LocalPostgres postgres = startPostgres();
        TempDirectory lakeDirectory = TempDirectory.create("lake");
        ApplyWorkerDriver driver =
            new ApplyWorkerDriver(
                new DuckLakeSinkConnector(),
                ExampleConfigs.createLakeSinkConfig(
                    postgres.createDatabase(), lakeDirectory.path()))) {
      loadTables(driver, eventCount);
      long startNanos = System.nanoTime();
      driver.createStreamTable("counts", QUERY, Duration.ZERO);
      printLine(
          "Loading the stream table from %,d events took %.1f s.",
          eventCount, getSecondsSince(startNanos));
      driver.database.executeVerbatim("CREATE TABLE bare (id int PRIMARY KEY, name text)");

      Map<String, List<Double>> commitMillisByScenario = new LinkedHashMap<>();
      for (long round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
        if (round == 0) {
          commitMillisByScenario.clear();
        }
        long sequenceNumber = round + WARM_UP_ROUNDS;
        BiConsumer<String, Double> recordDuration =
            (scenario, millis) ->
                commitMillisByScenario
                    .computeIfAbsent(scenario, _ -> new ArrayList<>())
                    .add(millis);
        driver.addChange(
            categories, Operation.INSERT, CATEGORY_COUNT + sequenceNumber, "new " + sequenceNumber);
        recordDuration.accept(CommitScenario.ADD_CATEGORY.title, driver.commitAndGetMillis());
        driver.addChange(events, Operation.INSERT, eventCount + sequenceNumber, 0L, "click");
        recordDuration.accept(CommitScenario.ADD_EVENT.title, driver.commitAndGetMillis());
        driver.addChange(categories, Operation.UPDATE, 0L, "busiest " + sequenceNumber);
        recordDuration.accept(CommitScenario.RENAME.title, driver.commitAndGetMillis());
        driver.addChange(unreferencedTable, Operation.UPDATE, 0L, "name " + sequenceNumber);
        recordDuration.accept("sink", driver.commitAndGetMillis());
        startNanos = System.nanoTime();
        driver.database.execute(
            "INSERT INTO bare VALUES (0, ?) ON CONFLICT (id) DO UPDATE SET name = excluded.name",
            "name " + sequenceNumber);
        recordDuration.accept("bare", getSecondsSince(startNanos) * 1000);
      }
      verifyStreamTable(driver, eventCount);
      return printResults(
          driver, Maps.transformValues(commitMillisByScenario, Quantiles.median()::compute));
    }
  }

  /** Loads the input tables. Half of the events are in category 0. */
  private void loadTables(ApplyWorkerDriver driver, long eventCount) {
    for (long id = 0; id < CATEGORY_COUNT; id++) {
      driver.addChange(categories, Operation.INSERT, id, "category " + id);
    }
    driver.addChange(unreferencedTable, Operation.INSERT, 0L, "name");
    driver.commitAndGetMillis();
    for (long id = 0; id < eventCount; id++) {
      driver.addChange(
          events, Operation.INSERT, id, id % 2 == 0 ? 0 : 1 + id % (CATEGORY_COUNT - 1), "view");
    }
    driver.commitAndGetMillis();
  }

  private static void verifyStreamTable(ApplyWorkerDriver driver, long eventCount) {
    int addedRowCount = WARM_UP_ROUNDS + ROUNDS;
    driver.requireActive("counts");
    requireEqual(
        "The category count, the event count and the largest category",
        List.of(
            "%d %d busiest %d %d"
                .formatted(
                    CATEGORY_COUNT + addedRowCount,
                    eventCount + addedRowCount,
                    addedRowCount - 1,
                    (eventCount + 1) / 2 + addedRowCount)),
        driver.database.queryRows(
            """
            SELECT concat_ws(' ', (SELECT count(*) FROM counts), (SELECT sum(count) FROM counts), category_name, count)
            FROM counts WHERE category_id = 0\
            """,
            row -> row.getString(1)));
  }

  private static double printResults(
      ApplyWorkerDriver driver, Map<String, Double> commitMillisByScenario) {
    // The scenarios run round-robin, so a refresh's index from the end identifies its scenario.
    List<Double> refreshMillis =
        driver.database.queryRows(
            """
            SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY duration_ms) FROM (
              SELECT duration_ms, row_number() OVER (ORDER BY started_at DESC) - 1 AS back
              FROM shoveler.refresh_history WHERE mode = 'DIFFERENTIAL') h
            WHERE back < 3 * ? GROUP BY back % 3 ORDER BY back % 3 DESC\
            """,
            row -> row.getDouble(1), ROUNDS);
    printLine("%-46s %8s %8s", "Median of " + ROUNDS + ", in ms", "refresh", "commit");
    double slowestMillis = 0;
    for (CommitScenario scenario : CommitScenario.values()) {
      double commitMillis = requireNonNull(commitMillisByScenario.get(scenario.title));
      slowestMillis = Math.max(slowestMillis, commitMillis);
      printLine("%-46s %8.3f %8.3f", scenario.title, refreshMillis.removeFirst(), commitMillis);
    }
    double sinkUpsertMillis = requireNonNull(commitMillisByScenario.get("sink"));
    printLine("%-46s %17.3f", "Upsert into a table that no stream table reads", sinkUpsertMillis);
    double sqlUpsertMillis = requireNonNull(commitMillisByScenario.get("bare"));
    printLine("%-46s %17.3f", "Upsert by one SQL statement, with no sink", sqlUpsertMillis);
    printLine(
        "Relative to the slowest commit, the SQL statement has a ratio of %.2f. The ratio of the sink's own upsert follows:",
        sqlUpsertMillis / slowestMillis);
    return sinkUpsertMillis / slowestMillis;
  }
}
