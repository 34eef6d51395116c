package io.shoveler.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.stack.ConnectorStatus;
import io.shoveler.stack.Poller;
import io.shoveler.stack.SqlSessionException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Injects a seeded sequence of faults into a pipeline under load. After at most three faults, both
 * targets must converge to the source. No task may fail unless a topic was altered; in that case a
 * task may require a resync, which the test runs.
 */
final class FaultIT {
  private static final Set<Fault> SLOW_FAULTS =
      Set.of(Fault.WORKER_KILLED, Fault.WORKER_PAUSED, Fault.BROKER_KILLED);

  /**
   * These faults cause a replay or a table snapshot, which would mask the damage of an earlier
   * fault.
   */
  private static final Set<Fault> REPLAYING_FAULTS =
      Set.of(
          Fault.PARTITIONS_ADDED,
          Fault.OFFSETS_REWOUND,
          Fault.TARGET_RESTORED,
          Fault.TOPIC_RECREATED);

  @Test
  void recoversFromEachFaultType() throws Exception {
    assertThat(runFaultPlan(1, getSupportedFaults()))
        .as("resyncs after the topic was recreated")
        .isPositive();
  }

  @Test
  @Tag("long")
  void manyFaults() throws Exception {
    long seed = Long.getLong("faults.seed", 2);
    int faultCount = Integer.getInteger("faults.count", 200);
    Random random = new Random(seed);
    List<Fault> faults = new ArrayList<>();
    while (faults.size() < faultCount) {
      List<Fault> round = new ArrayList<>(getSupportedFaults());
      round.removeIf(fault -> SLOW_FAULTS.contains(fault) && random.nextBoolean());
      Collections.shuffle(round, random);
      faults.addAll(round);
    }
    runFaultPlan(seed, faults.subList(0, faultCount));
  }

  private static List<Fault> getSupportedFaults() {
    return Stream.of(Fault.values())
        .filter(fault -> fault != Fault.WORKER_DISK_FULL || FaultInjector.PRLIMIT_AVAILABLE)
        .toList();
  }

  /**
   * Injects the faults of {@code plan} in order, and returns the number of resyncs that were
   * required.
   */
  private static int runFaultPlan(long seed, List<Fault> plan) throws Exception {
    int resyncCount = 0;
    try (FaultTestCluster cluster = new FaultTestCluster();
        BankWorkload workload = new BankWorkload(cluster, seed)) {
      FaultInjector injector = new FaultInjector(cluster, workload, new Random(seed));
      String step = "startup";
      try {
        BankWorkload.TABLES.forEach(
            table -> cluster.kafka.createTopic(FaultTestCluster.getTopicName(table), 3));
        cluster.kafka.createTopic("__debezium-heartbeat." + FaultTestCluster.SOURCE_NAME, 1);
        cluster
            .getConnectClient()
            .putConfig(FaultTestCluster.SOURCE_NAME, cluster.buildSourceSettings());
        for (TargetType targetType : TargetType.values()) {
          cluster
              .getConnectClient()
              .putConfig(
                  FaultTestCluster.getSinkName(targetType), cluster.buildSinkSettings(targetType));
        }
        awaitConvergence(cluster, workload, injector, false);
        for (int i = 0; i < plan.size(); i++) {
          step = "fault " + (i + 1) + " of seed " + seed + ", " + plan.get(i);
          Stopwatch stopwatch = Stopwatch.createStarted();
          workload.startLoad();
          injector.sleepRandomInterval();
          plan.get(i).injection.accept(injector);
          workload.close();
          if (i % 3 != 2
              && i + 1 < plan.size()
              && Collections.disjoint(plan.subList(i, i + 2), REPLAYING_FAULTS)) {
            System.out.printf(
                "%s: injecting the next fault before recovery, after %s%n", step, stopwatch);
            continue;
          }
          int stepResyncCount = awaitConvergence(cluster, workload, injector, false);
          resyncCount += stepResyncCount;
          System.out.printf(
              "%s: converged after %d resyncs, in %s%n", step, stepResyncCount, stopwatch);
        }
        step = "final verification";
        return resyncCount + awaitConvergence(cluster, workload, injector, true);
      } catch (RuntimeException | AssertionError e) {
        Path logDirectory = Path.of("target", "faults-" + seed).toAbsolutePath();
        cluster.saveLogs(logDirectory);
        throw new AssertionError(
            "Failed at " + step + ". The logs are in " + logDirectory + ". " + e.getMessage(), e);
      }
    }
  }

  /**
   * Waits until both targets match the source, and returns the number of resyncs that were
   * required.
   *
   * @param requireComplete whether {@code shoveler.tables} must also report every table as complete
   */
  private static int awaitConvergence(
      FaultTestCluster cluster,
      BankWorkload workload,
      FaultInjector injector,
      boolean requireComplete) {
    AtomicInteger resyncCount = new AtomicInteger();
    Set<TargetType> pendingTargets = new TreeSet<>(List.of(TargetType.values()));
    Poller.DEFAULT
        .withBackoff(Duration.ofMillis(250))
        .waitUntilAsserted(() -> {
          injector.requireNotFailed();
          for (TargetType targetType : TargetType.values()) {
            if (injector.topicChanged && requiresResync(cluster, targetType)) {
              resyncDocumentsTable(cluster, targetType);
              workload.recordResync(BankWorkload.DOCUMENTS);
              resyncCount.incrementAndGet();
              pendingTargets.addAll(List.of(TargetType.values()));
            }
          }
          for (TargetType targetType : List.copyOf(pendingTargets)) {
            if (requireComplete) {
              assertTablesComplete(cluster, targetType);
            }
            assertConverged(cluster, workload, targetType);
            pendingTargets.remove(targetType);
          }
        });
    return resyncCount.get();
  }

  private static void assertConverged(
      FaultTestCluster cluster, BankWorkload workload, TargetType targetType) {
    assertThat(cluster.countActiveTasks(targetType))
        .as("active tasks for %s", targetType)
        .isEqualTo(FaultTestCluster.SINK_TASK_COUNT);
    try {
      workload.assertTargetMatchesSource(targetType);
    } catch (SqlSessionException | ShovelerException e) {
      throw new AssertionError("A target table is not readable yet: " + e.getMessage(), e);
    }
  }

  private static void assertTablesComplete(FaultTestCluster cluster, TargetType targetType) {
    try (PostgresConnection target = cluster.openTarget(targetType)) {
      assertThat(
              target.queryRows(
                  "SELECT table_name FROM shoveler.tables WHERE state = 'streaming' AND complete_through >= last_changed_at",
                  row -> row.getString(1)))
          .as("the complete tables in %s", targetType)
          .containsAll(BankWorkload.TABLES);
    }
  }

  /**
   * Returns whether the sink has failed with an error that requires a resync. Throws on any other
   * failure.
   */
  private static boolean requiresResync(FaultTestCluster cluster, TargetType targetType) {
    ConnectorStatus status =
        cluster.getConnectClient().getStatus(FaultTestCluster.getSinkName(targetType));
    if (!status.traces().stream()
        .allMatch(
            trace -> trace.contains("shoveler resync") && trace.contains(BankWorkload.DOCUMENTS))) {
      throw new IllegalStateException(targetType + " failed: " + status.formatTraces());
    }
    return status.isFailed();
  }

  private static void resyncDocumentsTable(FaultTestCluster cluster, TargetType targetType) {
    try (CliDriver cli =
        new CliDriver(cluster.buildSourceSettings(), cluster.buildSinkSettings(targetType))) {
      cli.runExpectingSuccess("resync", BankWorkload.DOCUMENTS, "--no-wait");
    }
    String sink = FaultTestCluster.getSinkName(targetType);
    cluster.getConnectClient().restartConnector(sink);
    Poller.DEFAULT.waitUntil(
        "the restart",
        () -> cluster.getConnectClient().getStatus(sink),
        status -> !status.isFailed());
  }
}
