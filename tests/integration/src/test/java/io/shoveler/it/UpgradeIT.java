package io.shoveler.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.shoveler.stack.LocalConnect;
import io.shoveler.stack.ProjectPaths;
import io.shoveler.stack.WorkerOptions;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * Upgrades a running pipeline to this build from the release whose plugin archive {@code
 * shoveler.released.archive} names.
 */
@EnabledIfSystemProperty(named = "shoveler.released.archive", matches = ".+")
class UpgradeIT {
  private static final String AGGREGATE_QUERY =
      "SELECT name, count(o.id) AS orders, sum(amount) AS amount, max(amount) AS max_amount"
          + " FROM customers c LEFT JOIN orders o ON o.customer = c.id GROUP BY name";

  @Test
  void resumesFromReleasedState() {
    try (PipelineFixture pipeline = new PipelineFixture()) {
      pipeline.executeOnSource(
          "CREATE TABLE customers (id int PRIMARY KEY, name text)",
          "CREATE TABLE orders (id bigint PRIMARY KEY, customer int, amount numeric(12,2))",
          "INSERT INTO customers SELECT n, 'c' || n FROM generate_series(1, 5) n",
          "INSERT INTO orders SELECT n, n % 4, n FROM generate_series(1, 6000) n");
      try (LocalConnect releasedWorker =
          startWorker(pipeline, Path.of(System.getProperty("shoveler.released.archive")))) {
        releasedWorker
            .getClient()
            .createConnector(pipeline.getSourceName(), pipeline.buildSourceSettings());
        for (TargetType targetType : pipeline.getTargetTypes()) {
          releasedWorker
              .getClient()
              .createConnector(
                  pipeline.getSinkName(targetType),
                  pipeline.buildSinkSettings(
                      targetType,
                      "history.tables",
                      "orders",
                      "stream.table.totals.query",
                      AGGREGATE_QUERY));
        }
        pipeline.awaitTablesEqual("customers", "orders");
        modifyAndVerify(pipeline, 0);
      }
      try (LocalConnect currentWorker = startWorker(pipeline, ProjectPaths.getPluginArchive())) {
        modifyAndVerify(pipeline, 1);
        pipeline.awaitRows("SELECT count(*) FROM public.orders_history", "6200");
        currentWorker
            .getClient()
            .listConnectors()
            .forEach(currentWorker.getClient()::requireNotFailed);
        currentWorker
            .getClient()
            .listConnectors()
            .forEach(currentWorker.getClient()::deleteConnector);
      }
    }
  }

  private static void modifyAndVerify(PipelineFixture pipeline, int round) {
    pipeline.executeOnSource(
        "UPDATE orders SET amount = amount + 1, customer = 5 WHERE id % 60 = " + round,
        "DELETE FROM orders WHERE id = " + (5990 + round),
        "UPDATE customers SET name = name || '!' WHERE id = 2");
    pipeline.awaitTablesEqual("customers", "orders");
    String queryPrefix =
        "SELECT string_agg(concat_ws(' ', name, orders, amount, max_amount), ', ' ORDER BY name) FROM ";
    String expected =
        pipeline
            .source
            .queryFirst(queryPrefix + "(" + AGGREGATE_QUERY + ") t", row -> row.getString(1))
            .orElseThrow();
    for (TargetType targetType : pipeline.getTargetTypes()) {
      pipeline.waitUntilAsserted(() ->
          assertThat(pipeline.getTarget(targetType).queryPostgres(queryPrefix + "totals"))
              .containsExactly(expected));
    }
  }

  private static LocalConnect startWorker(PipelineFixture pipeline, Path archive) {
    return LocalConnect.start(
        SharedStack.getKafka(),
        WorkerOptions.DEFAULT
            .withPlugin(archive)
            .withSetting("group.id", pipeline.name + "-cluster"));
  }
}
