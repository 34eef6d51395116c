package io.shoveler.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Iterables;
import io.shoveler.cli.config.ExampleConfigs;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.stack.ConnectClient;
import io.shoveler.stack.LocalStack;
import io.shoveler.stack.RowDigest;
import io.shoveler.stack.TempDirectory;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/**
 * A topic that the source connector has preloaded with a workload, for measuring the catch-up
 * throughput of sinks.
 */
final class PreloadedTopic {
  private static final String TOPIC = "market.public.orders";

  private final LocalStack stack;
  private final OrdersWorkload workload;
  private final long changeCount;
  private final long endOffset;
  private final RowDigest expectedDigest;
  private int runCount;

  PreloadedTopic(LocalStack stack, SourceTableType tableType, int insertCount) {
    this.stack = stack;
    ConnectClient connect = stack.connect().getClient();
    stack.kafka().createTopic(TOPIC, 1);
    try (PostgresConnection source =
            Benchmark.openDatabase(stack.postgres().createDatabase("market"));
        var consumer = stack.kafka().createConsumer(TOPIC)) {
      workload = new OrdersWorkload(source, tableType, insertCount, 1);
      connect.createConnector(
          "source", ExampleConfigs.createSourceConfig(stack.postgres(), "market"));
      waitUntil("source", () -> getEndOffset(consumer) > 0);
      changeCount = workload.runBulkChanges();
      String lastNote =
          source.queryFirst(workload.buildEndMarkerQuery(), row -> row.getString(1)).orElseThrow();
      waitUntil("source", () -> lastRecordContains(consumer, lastNote));
      endOffset = getEndOffset(consumer);
      connect.deleteConnector("source");
      source.execute("VACUUM ANALYZE");
      expectedDigest = RowDigest.of(source.getJdbcConnection(), workload.buildAllRowsQuery());
    }
  }

  long getChangeCount() {
    return changeCount;
  }

  /**
   * Consumes the topic into a new database, verifies the rows, and returns the changes per second.
   */
  double measureCatchUpRate(
      BenchmarkSinkType sinkType, Class<?> converter, Map<String, String> extraSettings) {
    String name = "sink_" + ++runCount;
    String url = stack.postgres().createDatabase(name);
    ConnectClient connect = stack.connect().getClient();
    try (TempDirectory tempDirectory = TempDirectory.create("lake");
        PostgresConnection target = Benchmark.openDatabase(url);
        PostgresConnection server =
            Benchmark.openDatabase(stack.postgres().getJdbcUrl("postgres"))) {
      Map<String, String> config = sinkType.buildConfig(url, tempDirectory.path());
      config.putAll(extraSettings);
      config.put("name", name);
      config.put("key.converter", converter.getName());
      config.put("value.converter", converter.getName());
      server.execute("CHECKPOINT");

      connect.createConnector(name, config);
      connect.awaitRunning(name);
      long startNanos = System.nanoTime();
      waitUntil(name, () -> isCaughtUp(sinkType, target));
      double seconds = Benchmark.getSecondsSince(startNanos);

      connect.stopConnector(name);
      connect.deleteConnector(name);
      Benchmark.requireEqual(
          sinkType.title,
          expectedDigest,
          sinkType.computeDigest(url, workload.buildAllRowsQuery()));
      server.execute("DROP DATABASE " + name + " WITH (FORCE)");
      return changeCount / seconds;
    }
  }

  /**
   * Returns whether the last record contains {@code text}. A record count cannot identify the end,
   * because the source may add control records.
   */
  private static boolean lastRecordContains(KafkaConsumer<byte[], byte[]> consumer, String text) {
    consumer.seek(new TopicPartition(TOPIC, 0), Math.max(0, getEndOffset(consumer) - 1));
    return Iterables.any(
        consumer.poll(Duration.ofSeconds(1)),
        record -> record.value() != null && new String(record.value(), UTF_8).contains(text));
  }

  private static long getEndOffset(KafkaConsumer<byte[], byte[]> consumer) {
    return Collections.max(consumer.endOffsets(consumer.assignment()).values());
  }

  private boolean isCaughtUp(BenchmarkSinkType sinkType, PostgresConnection target) {
    String tableExistsSql = "SELECT WHERE to_regclass(?) IS NOT NULL";
    return sinkType == BenchmarkSinkType.DEBEZIUM_JDBC
        ? target.hasRows(tableExistsSql, "orders") && target.hasRows(workload.buildEndMarkerQuery())
        : target.hasRows(tableExistsSql, "shoveler.offsets")
            && target.hasRows("SELECT FROM shoveler.offsets WHERE next_offset >= ?", endOffset);
  }

  private void waitUntil(String connector, BooleanSupplier condition) {
    Benchmark.awaitMeasuredCondition(
        connector, () -> stack.connect().getClient().requireNotFailed(connector), condition);
  }
}
