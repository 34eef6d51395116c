package io.shoveler.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.Uninterruptibles;
import io.shoveler.core.db.DatabaseException;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.stack.ConnectClient;
import io.shoveler.stack.ConnectRestException;
import io.shoveler.stack.Poller;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;

/**
 * Injects faults into a pipeline under load. Each method injects one fault and removes its cause
 * before it returns.
 */
final class FaultInjector {
  /**
   * Whether prlimit is available. Nothing else can make a running process's writes fail without
   * root.
   */
  static final boolean PRLIMIT_AVAILABLE = Files.isExecutable(Path.of("/usr/bin/prlimit"));

  private static final String HTTP_ERROR_TEMPLATE =
      "HTTP/1.1 %s\r\nContent-Length: 0\r\nConnection: close\r\n\r\n";

  private final FaultTestCluster cluster;
  private final BankWorkload workload;
  private final Random random;
  private final Poller poller = Poller.DEFAULT.withFailureCheck(this::requireNotFailed);
  private boolean hasBackup;

  /** Whether the documents topic may have lost or reordered records. */
  boolean topicChanged;

  FaultInjector(FaultTestCluster cluster, BankWorkload workload, Random random) {
    this.cluster = cluster;
    this.workload = workload;
    this.random = random;
  }

  /** Sleeps for 300 to 1000 ms while the workload continues. */
  void sleepRandomInterval() {
    Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(300 + random.nextInt(700)));
  }

  void killWorker() {
    cluster.workers.get(random.nextInt(2)).restart();
  }

  /** Suspends one worker until its tasks have been reassigned to the other. */
  void pauseWorker() {
    String pid = Long.toString(cluster.workers.get(random.nextInt(2)).getPid());
    // A worker that has not joined the group has no tasks to reassign.
    Poller.DEFAULT.waitUntil(
        "both workers to join", cluster::countActiveWorkers, workerCount -> workerCount == 2);
    runCommand("kill", "-STOP", pid);
    try {
      Poller.DEFAULT.waitUntil(
          "the worker to be evicted from the group",
          cluster::countActiveWorkers,
          workerCount -> workerCount == 1);
      sleepRandomInterval();
      sleepRandomInterval();
    } finally {
      runCommand("kill", "-CONT", pid);
    }
  }

  void killBroker() {
    cluster.kafka.restart();
    try (Admin admin = cluster.kafka.createAdmin()) {
      Futures.getUnchecked(admin.listTopics().names());
    }
  }

  void killSource() {
    cluster.source.kill();
    cluster.source.restart();
  }

  void killTarget() {
    cluster.target.kill();
    cluster.target.restart();
  }

  /**
   * Drops connections during COMMIT. Some commits never reach the server; others succeed, but their
   * response is lost.
   */
  void interruptCommits() {
    FaultInjectingProxy proxy = cluster.targetProxy;
    int requiredFaultCount = 6 + random.nextInt(10);
    proxy.injectFaults((fromServer, traffic) ->
        traffic.contains("COMMIT\0") && (fromServer || proxy.getFaultCount() % 3 == 2) ? "" : null);
    poller.waitUntil(
        "disconnects during COMMIT",
        proxy::getFaultCount,
        faultCount -> faultCount >= requiredFaultCount);
    proxy.clearFaults();
  }

  /** Fails more consecutive S3 requests than the S3 client retries. */
  void injectObjectStoreErrors() {
    FaultInjectingProxy proxy = cluster.objectStoreProxy;
    proxy.injectFaults(
        switch (random.nextInt(4)) {
          case 0 -> (_, _) -> HTTP_ERROR_TEMPLATE.formatted("503 Slow Down");
          case 1 -> (_, _) -> HTTP_ERROR_TEMPLATE.formatted("500 Internal Error");
          // The object is stored, but the response is lost.
          case 2 ->
              (fromServer, traffic) -> fromServer && !traffic.contains("100 Continue") ? "" : null;
          default ->
              (fromServer, traffic) ->
                  traffic.contains("PAR1")
                      ? traffic.substring(0, fromServer ? traffic.length() / 2 : 0)
                      : null;
        });
    poller.waitUntil("failed S3 requests", proxy::getFaultCount, faultCount -> faultCount >= 16);
    proxy.clearFaults();
  }

  /** Simulates a full disk by making every file write of the workers fail. */
  void fillWorkerDisks() {
    cluster.workers.forEach(
        worker -> runCommand("prlimit", "--pid=" + worker.getPid(), "--fsize=0:"));
    try (PostgresConnection source = cluster.openSource()) {
      // This insert exceeds the inlining limit, so it is written directly to Parquet.
      source.execute("INSERT INTO entries SELECT generate_series(1, 200), 1");
      sleepRandomInterval();
      sleepRandomInterval();
    } finally {
      cluster.workers.forEach(
          worker -> runCommand("prlimit", "--pid=" + worker.getPid(), "--fsize=unlimited:"));
    }
  }

  /** Raises Postgres's {@code disk_full} error in the last step of each commit. */
  void fillTargetDisk() {
    executeOnTargets(
        """
        CREATE FUNCTION full_disk() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RAISE disk_full; END$$;
        CREATE TRIGGER full_disk BEFORE UPDATE ON shoveler.table_progress EXECUTE FUNCTION full_disk()\
        """);
    sleepRandomInterval();
    executeOnTargets("DROP FUNCTION full_disk CASCADE");
  }

  /**
   * Adds a partition to each topic. Keys map to other partitions, so the changes of one row may
   * arrive out of order.
   */
  void addPartitions() {
    topicChanged = true;
    if (random.nextBoolean()) {
      // Build up consumer lag, so that the tasks race each other when they catch up.
      cluster.targetProxy.injectFaults((_, _) -> "");
      sleepRandomInterval();
    }
    try (Admin admin = cluster.kafka.createAdmin()) {
      for (String table : BankWorkload.TABLES) {
        String topic = FaultTestCluster.getTopicName(table);
        Futures.getUnchecked(
            admin
                .createPartitions(
                    Map.of(topic, NewPartitions.increaseTo(getPartitionCount(admin, topic) + 1)))
                .all());
      }
    }
    sleepRandomInterval();
    cluster.targetProxy.clearFaults();
  }

  /**
   * Resets a sink's offsets through the Connect REST API, or moves each partition to an earlier
   * offset.
   */
  void rewindOffsets() {
    String sink =
        FaultTestCluster.getSinkName(random.nextBoolean() ? TargetType.POSTGRES : TargetType.LAKE);
    ConnectClient connect = cluster.getConnectClient();
    connect.stopConnector(sink);
    boolean reset = random.nextInt(3) == 0;
    List<Map<String, Object>> offsets = new ArrayList<>();
    for (JsonNode currentOffset : connect.getOffsets(sink)) {
      long offset = currentOffset.path("offset").path("kafka_offset").asLong();
      offsets.add(
          Map.of(
              "partition",
              currentOffset.path("partition"),
              "offset",
              Map.of("kafka_offset", Math.max(0, offset - offset / 3))));
    }
    // Connect rejects the request while a killed consumer is still a member of the group.
    Poller.DEFAULT.retryAction(
        () -> {
          if (reset || offsets.isEmpty()) {
            connect.resetOffsets(sink);
          } else {
            connect.sendRequest(
                "PATCH", "/connectors/" + sink + "/offsets", Map.of("offsets", offsets));
          }
        },
        ConnectRestException.class::isInstance);
    connect.resumeConnector(sink);
  }

  /**
   * Restores the target databases from a backup while the tasks run. In half of the runs, no
   * further change follows that would reveal the restore to them.
   */
  void restoreTarget() {
    if (random.nextBoolean() || !hasBackup) {
      cloneTargetDatabases("%s", "%s_backup");
      hasBackup = true;
      sleepRandomInterval();
      sleepRandomInterval();
    }
    if (random.nextBoolean()) {
      workload.close();
      sleepRandomInterval();
    }
    cloneTargetDatabases("%s_backup", "%s");
  }

  /**
   * Deletes and recreates the documents topic, which loses the records that the sinks have not
   * consumed.
   */
  void recreateTopic() {
    topicChanged = true;
    String topic = FaultTestCluster.getTopicName(BankWorkload.DOCUMENTS);
    try (Admin admin = cluster.kafka.createAdmin()) {
      // With fewer partitions, Kafka's producer would wait for a deleted partition until its task
      // is restarted.
      int partitionCount = getPartitionCount(admin, topic) + random.nextInt(2);
      Futures.getUnchecked(admin.deleteTopics(List.of(topic)).all());
      cluster.kafka.recreateTopic(topic, partitionCount);
    }
    sleepRandomInterval();
    // A sink detects the recreation only when it receives the next record.
    try (PostgresConnection source = cluster.openSource()) {
      source.execute(
          "INSERT INTO documents VALUES (-1, 0, 0, '') ON CONFLICT (id) DO UPDATE SET n = 1");
    }
  }

  /** Throws if a connector has failed. A sink may fail only after a topic was changed. */
  void requireNotFailed() {
    cluster.getConnectClient().requireNotFailed(FaultTestCluster.SOURCE_NAME);
    if (!topicChanged) {
      for (TargetType targetType : TargetType.values()) {
        cluster.getConnectClient().requireNotFailed(FaultTestCluster.getSinkName(targetType));
      }
    }
  }

  private static int getPartitionCount(Admin admin, String topic) {
    return Futures.getUnchecked(admin.describeTopics(List.of(topic)).allTopicNames())
        .get(topic)
        .partitions()
        .size();
  }

  /**
   * Clones each target database while the proxy disconnects the sinks. Both parameters are format
   * strings that take the target database's name.
   */
  private void cloneTargetDatabases(String templateNameFormat, String cloneNameFormat) {
    cluster.targetProxy.injectFaults((_, _) -> "");
    try (PostgresConnection server =
        PipelineFixture.openConnection(cluster.target.getJdbcUrl("postgres"))) {
      for (TargetType targetType : TargetType.values()) {
        String name = FaultTestCluster.getSinkName(targetType);
        server.execute(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = ?", name);
        server.executeVerbatim(
            "DROP DATABASE IF EXISTS " + cloneNameFormat.formatted(name) + " WITH (FORCE)");
        server.executeVerbatim(
            "CREATE DATABASE "
                + cloneNameFormat.formatted(name)
                + " TEMPLATE "
                + templateNameFormat.formatted(name));
      }
    } finally {
      cluster.targetProxy.clearFaults();
    }
  }

  private void executeOnTargets(String sql) {
    for (TargetType targetType : TargetType.values()) {
      try (PostgresConnection target = cluster.openTarget(targetType)) {
        Poller.DEFAULT.retryAction(
            () -> target.executeVerbatim(sql),
            e ->
                e instanceof DatabaseException databaseException
                    && databaseException.isRetriable());
      }
    }
  }

  private static void runCommand(String... command) {
    try {
      assertThat(new ProcessBuilder(command).start().onExit().join().exitValue())
          .as(command[0])
          .isZero();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
