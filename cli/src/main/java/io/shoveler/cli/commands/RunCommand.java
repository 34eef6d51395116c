package io.shoveler.cli.commands;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import io.shoveler.cli.pipeline.ConnectorPair;
import io.shoveler.cli.pipeline.ConnectorResolver;
import io.shoveler.cli.run.EmbeddedPipelineRunner;
import io.shoveler.source.PostgresSourceConnector;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.connect.connector.Connector;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code shoveler run}: runs a source and a sink in one process, without Kafka. */
@Command(
    name = "run",
    description = "Mirrors a source into a target without Kafka, until it is stopped.")
public final class RunCommand implements Runnable {
  private static final Duration SHUTDOWN_TIMEOUT = Duration.ofSeconds(10);

  @Mixin private ConnectorPairArguments files = new ConnectorPairArguments();

  @Override
  public void run() {
    // Table snapshots, creations and schema changes are logged at INFO level.
    System.getProperties().putIfAbsent("org.slf4j.simpleLogger.log.io.shoveler", "info");
    ConnectorPair pair = files.readValidatedPair();
    if (pair.sink().containsKey("park.tables")
        || pair.sink().getOrDefault("errors.tolerance", "").equalsIgnoreCase("all")) {
      System.err.println(
          "shoveler: park.tables and errors.tolerance have no effect without Kafka, which retains failed records. An invalid record stops the run.");
    }
    // The connector instances are started only to publish their metrics.
    Map<Connector, Map<String, String>> connectors =
        Map.of(
            new PostgresSourceConnector(),
            pair.source(),
            ConnectorResolver.createSinkConnector(pair.sink()),
            pair.sink());
    connectors.forEach(Connector::start);
    Thread runnerThread = Thread.currentThread();
    CountDownLatch terminated = new CountDownLatch(1);
    AtomicBoolean shutdownRequested = new AtomicBoolean();
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(() -> {
              shutdownRequested.set(true);
              runnerThread.interrupt();
              var _ = Uninterruptibles.awaitUninterruptibly(terminated, SHUTDOWN_TIMEOUT);
            }));
    try {
      new EmbeddedPipelineRunner(pair).run();
    } catch (InterruptedException | RuntimeException e) {
      // An interrupted transaction is rolled back, and the next run reads it again.
      if (!shutdownRequested.get()) {
        Throwables.throwIfUnchecked(e);
      }
    } finally {
      connectors.keySet().forEach(Connector::stop);
      terminated.countDown();
    }
  }
}
