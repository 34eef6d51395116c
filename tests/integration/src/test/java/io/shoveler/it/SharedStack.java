package io.shoveler.it;

import com.google.common.base.Suppliers;
import io.shoveler.stack.Broker;
import io.shoveler.stack.ConnectClient;
import io.shoveler.stack.LocalConnect;
import io.shoveler.stack.LocalKafka;
import io.shoveler.stack.LocalPostgres;
import io.shoveler.stack.LocalStack;
import io.shoveler.stack.ProjectPaths;
import io.shoveler.stack.WorkerOptions;
import java.util.Map;
import java.util.function.Supplier;

/**
 * The servers that all integration tests in this JVM share. They start on first use and stop at JVM
 * exit. Each test creates its own databases, topics and connectors, and deletes its connectors.
 *
 * <p>The build runs test classes in two JVMs, each with its own servers. The tests of one JVM run
 * one at a time, so a test may kill the worker, read its log or replace {@code System.out}.
 */
final class SharedStack {
  /** No test crashes the operating system, so fsync would only cost time. */
  private static final Supplier<LocalPostgres> POSTGRES =
      Suppliers.memoize(() -> LocalPostgres.start(Map.of("fsync", "off")));

  private static final Supplier<LocalStack> STACK =
      Suppliers.memoize(() ->
          LocalStack.start(
              POSTGRES,
              SharedStack::startBroker,
              WorkerOptions.DEFAULT
                  // A zone far from UTC with daylight saving time exposes values that depend on the
                  // JVM's time zone.
                  .withJvmOption("-Duser.timezone=Pacific/Chatham")
                  // On a small machine, the C2 compiler costs these short runs more time than it
                  // saves.
                  .withJvmOption("-XX:TieredStopAtLevel=1")
                  .withSetting("offset.flush.interval.ms", "1000")
                  .withPlugin(ProjectPaths.getPluginArchive())
                  .withPlugin(ProjectPaths.getDebeziumSourcePlugin())
                  .withPlugin(ProjectPaths.getDebeziumJdbcSinkPlugin())));

  private SharedStack() {}

  static LocalPostgres getPostgres() {
    return POSTGRES.get();
  }

  static Broker getKafka() {
    return STACK.get().kafka();
  }

  static LocalConnect getWorker() {
    return STACK.get().connect();
  }

  static ConnectClient getConnectClient() {
    return STACK.get().connect().getClient();
  }

  private static Broker startBroker() {
    String image = System.getProperty("shoveler.kafka.image", "");
    return image.isEmpty() ? LocalKafka.start() : new ContainerBroker(image);
  }
}
