package io.shoveler.benchmarks;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.Uninterruptibles;
import io.shoveler.cli.config.ExampleConfigs;
import io.shoveler.cli.pipeline.ConnectorPair;
import io.shoveler.cli.run.EmbeddedPipelineRunner;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.stack.ConnectClient;
import io.shoveler.stack.ConnectorGroup;
import io.shoveler.stack.LocalStack;
import io.shoveler.stack.Poller;
import io.shoveler.stack.RowDigest;
import io.shoveler.stack.TempDirectory;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.connect.json.JsonConverter;
import org.jspecify.annotations.Nullable;

/**
 * A source database, a target database and the two connectors between them, all created for one
 * run.
 */
final class BenchmarkPipeline implements AutoCloseable {
  private static final AtomicInteger PIPELINE_COUNTER = new AtomicInteger();

  /** Runs the connectors. */
  interface ConnectorRuntime extends AutoCloseable {
    /** Pauses or resumes the source. */
    void setSourcePaused(boolean paused);

    void requireNotFailed();

    @Override
    void close();
  }

  final OrdersWorkload workload;
  final PostgresConnection source;
  final PostgresConnection target;

  /** Source settings that override those of the example configuration. */
  final Map<String, String> sourceOverrides = new HashMap<>();

  final Map<String, String> sinkOverrides = new HashMap<>();
  int partitionCount = 1;
  private final LocalStack stack;
  private final BenchmarkSinkType sinkType;
  private final String name = "route" + PIPELINE_COUNTER.incrementAndGet();
  private final String targetUrl;
  private final TempDirectory tempDirectory = TempDirectory.create("lake");
  private @Nullable ConnectorRuntime runtime;

  BenchmarkPipeline(
      LocalStack stack, BenchmarkSinkType sinkType, SourceTableType tableType, int tableCount) {
    this.stack = stack;
    this.sinkType = sinkType;
    this.source = Benchmark.openDatabase(stack.postgres().createDatabase(name));
    this.targetUrl = stack.postgres().createDatabase(name + "_target");
    this.target = Benchmark.openDatabase(targetUrl);
    this.workload = new OrdersWorkload(source, tableType, 0, tableCount);
  }

  /** Starts the sink, and then the source. */
  void startOnConnect() {
    try (Admin admin = stack.kafka().createAdmin()) {
      Futures.getUnchecked(
          admin
              .createTopics(
                  Lists.transform(
                      workload.tables,
                      table -> new NewTopic(name + ".public." + table, partitionCount, (short) 1)))
              .all());
    }
    stack.kafka().createTopic("__debezium-heartbeat." + name, 1);
    ConnectClient connect = stack.connect().getClient();
    var connectors = new ConnectorGroup(connect);
    connectors.createConnector(name + "_sink", buildSinkConfig());
    connect.awaitRunning(name + "_sink");
    connectors.createConnector(name, buildSourceConfig());
    runtime = new ConnectWorkerRuntime(connect, connectors, name);
  }

  /** Starts the pipeline in this process, as {@code shoveler run} does. */
  void startWithoutKafka() {
    runtime = new EmbeddedRuntime(new ConnectorPair(buildSourceConfig(), buildSinkConfig()));
    runtime.setSourcePaused(false);
  }

  /**
   * Builds a backlog while the source is paused, and returns the catch-up throughput in changes per
   * second.
   *
   * @param timedRunWrapper runs the timed catch-up, for example under a profiler
   */
  double measureCatchUpRate(
      int transactionCount, Function<Supplier<Double>, Double> timedRunWrapper) {
    ConnectorRuntime activeRuntime = requireNonNull(runtime);
    activeRuntime.setSourcePaused(true);
    long changeCount = workload.runSmallTransactions(transactionCount);
    source.execute("CHECKPOINT");
    return changeCount
        / timedRunWrapper.apply(() -> {
          long startNanos = System.nanoTime();
          activeRuntime.setSourcePaused(false);
          awaitLastChange();
          return Benchmark.getSecondsSince(startNanos);
        });
  }

  /** Waits until the target has the source's last change, which is also its last row. */
  void awaitLastChange() {
    String tableExistsSql = "SELECT WHERE to_regclass(?) IS NOT NULL";
    Benchmark.awaitMeasuredCondition(
        sinkType.title,
        requireNonNull(runtime)::requireNotFailed,
        () ->
            sinkType == BenchmarkSinkType.DEBEZIUM_JDBC
                ? target.hasRows(tableExistsSql, "orders")
                    && target.hasRows(workload.buildNewestRowQuery())
                : target.hasRows(tableExistsSql, "shoveler.tables")
                    // Other tables and partitions may be behind the last change.
                    && target.hasRows(
                        "SELECT FROM shoveler.table_progress HAVING sum((progress::json #>> '{activity,changes}')::int8) >= ?",
                        workload.getChangeCount())
                    && target.hasRows(
                        "SELECT FROM shoveler.tables WHERE state = 'streaming' AND last_changed_at >= ?::timestamptz",
                        workload.getLastChangeTime()));
  }

  /** Stops the connectors, verifies that the target equals the source, and drops both databases. */
  @Override
  public void close() {
    try (tempDirectory;
        PostgresConnection server =
            Benchmark.openDatabase(stack.postgres().getJdbcUrl("postgres"))) {
      requireNonNull(runtime).close();

      Benchmark.requireEqual(
          sinkType.title,
          RowDigest.of(source.getJdbcConnection(), workload.buildChecksumQuery()),
          sinkType.computeDigest(targetUrl, workload.buildChecksumQuery()));
      source.close();
      target.close();
      Poller.DEFAULT.waitUntil(
          "the replication slot to become inactive",
          () -> !server.hasRows("SELECT FROM pg_replication_slots WHERE active"));
      server.execute("DROP DATABASE " + name + " WITH (FORCE)");
      server.execute("DROP DATABASE " + name + "_target WITH (FORCE)");
    }
  }

  private Map<String, String> buildSourceConfig() {
    Map<String, String> config = ExampleConfigs.createSourceConfig(stack.postgres(), name);
    config.put("name", name);
    config.put("topic.prefix", name);
    if (sinkType == BenchmarkSinkType.DEBEZIUM_JDBC) {
      config.putAll(
          Map.of(
              "connector.class",
              "io.debezium.connector.postgresql.PostgresConnector",
              "database.password",
              "unused",
              "plugin.name",
              "pgoutput",
              "poll.interval.ms",
              "5",
              "max.batch.size",
              "8192",
              "max.queue.size",
              "32768",
              "tombstones.on.delete",
              "false",
              "extended.headers.enabled",
              "false",
              "producer.override.compression.type",
              "lz4",
              "producer.override.batch.size",
              "1000000"));
      useKafkaJsonConverter(config);
    }
    config.putAll(sourceOverrides);
    return config;
  }

  private Map<String, String> buildSinkConfig() {
    Map<String, String> config = sinkType.buildConfig(targetUrl, tempDirectory.path());
    config.put("name", name + "_sink");
    config.compute(
        "topics.regex", (_, exampleRegex) -> requireNonNull(exampleRegex).replace("market", name));
    if (sinkType == BenchmarkSinkType.DEBEZIUM_JDBC) {
      useKafkaJsonConverter(config);
    }
    config.putAll(sinkOverrides);
    return config;
  }

  static void useKafkaJsonConverter(Map<String, String> config) {
    config.put("key.converter", JsonConverter.class.getName());
    config.put("value.converter", JsonConverter.class.getName());
  }

  private static final class EmbeddedRuntime implements ConnectorRuntime {
    private final ConnectorPair pair;
    private Thread thread = new Thread(() -> {});

    EmbeddedRuntime(ConnectorPair pair) {
      this.pair = pair;
    }

    @Override
    public void setSourcePaused(boolean paused) {
      if (paused) {
        close();
      } else {
        thread = new Thread(this::runPipeline, "run");
        thread.start();
      }
    }

    @Override
    public void requireNotFailed() {
      Benchmark.requireEqual("the pipeline thread is alive", true, thread.isAlive());
    }

    @Override
    public void close() {
      thread.interrupt();
      Uninterruptibles.joinUninterruptibly(thread);
    }

    private void runPipeline() {
      try {
        new EmbeddedPipelineRunner(pair).run();
      } catch (InterruptedException _) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private record ConnectWorkerRuntime(
      ConnectClient connect, ConnectorGroup connectors, String sourceName)
      implements ConnectorRuntime {
    @Override
    public void setSourcePaused(boolean paused) {
      if (paused) {
        connect.pauseConnector(sourceName);
      } else {
        connect.resumeConnector(sourceName);
      }
    }

    @Override
    public void requireNotFailed() {
      connectors.requireNotFailed();
    }

    @Override
    public void close() {
      connectors.stopConnectors();
      connectors.close();
    }
  }
}
