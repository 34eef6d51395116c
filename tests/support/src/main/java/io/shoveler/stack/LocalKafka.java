package io.shoveler.stack;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** A KRaft broker in a child JVM. Topics are created on first use, with one partition. */
public final class LocalKafka implements Broker {
  /**
   * The broker is mostly I/O-bound, so the C2 compiler is disabled to leave CPU time for other
   * processes.
   */
  private static final List<String> JVM_OPTIONS =
      List.of(
          "-Xmx768m",
          "-XX:+UseSerialGC",
          "-XX:TieredStopAtLevel=1",
          "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn");

  private final TempDirectory directory = TempDirectory.create("kafka");
  private final int port = Loopback.allocatePort();
  private final String settingsFile;
  private @Nullable KafkaProcess process;

  private LocalKafka(Map<String, String> overrides) {
    String controllerAddress = Loopback.HOST + ":" + Loopback.allocatePort();
    Map<String, String> settings = new HashMap<>();
    settings.put("process.roles", "broker,controller");
    settings.put("node.id", "1");
    settings.put(
        "listeners", "PLAINTEXT://" + getBootstrapServers() + ",CONTROLLER://" + controllerAddress);
    settings.put("controller.listener.names", "CONTROLLER");
    settings.put("controller.quorum.voters", "1@" + controllerAddress);
    settings.put("log.dirs", directory.path().resolve("data").toString());
    settings.put("offsets.topic.num.partitions", "1");
    settings.put("offsets.topic.replication.factor", "1");
    settings.put("transaction.state.log.num.partitions", "1");
    settings.put("transaction.state.log.replication.factor", "1");
    settings.put("transaction.state.log.min.isr", "1");
    settings.put("group.initial.rebalance.delay.ms", "0");
    settings.put("group.min.session.timeout.ms", "1000");
    settings.put("log.cleaner.dedupe.buffer.size", String.valueOf(8 << 20));
    settings.put("message.max.bytes", String.valueOf(64 << 20));
    settings.putAll(overrides);
    settingsFile =
        KafkaProcess.writePropertiesFile(directory.path().resolve("server.properties"), settings);
  }

  public static LocalKafka start() {
    return start(Map.of());
  }

  /** Starts a broker with {@code settings}, which override the defaults. */
  public static LocalKafka start(Map<String, String> settings) {
    var kafka = new LocalKafka(settings);
    ShutdownRegistry.registerResource(kafka);
    kafka.formatStorage();
    kafka.restart();
    return kafka;
  }

  @Override
  public String getBootstrapServers() {
    return Loopback.HOST + ":" + port;
  }

  public Path getLogFile() {
    return directory.path().resolve("kafka.log");
  }

  /** Sends SIGKILL. */
  public synchronized void kill() {
    if (process != null) {
      process.kill();
    }
  }

  /** Kills the broker if it is running, and starts it with the same port and data directory. */
  public void restart() {
    launchProcess("kafka.Kafka", settingsFile)
        .awaitCondition("the broker", () -> Loopback.isListening(port));
  }

  @Override
  public synchronized void close() {
    kill();
    directory.close();
    ShutdownRegistry.unregisterResource(this);
  }

  private void formatStorage() {
    String clusterIdArgument = "--cluster-id=" + Uuid.randomUuid();
    launchProcess("kafka.tools.StorageTool", "format", clusterIdArgument, "--config", settingsFile)
        .awaitSuccess();
  }

  private synchronized KafkaProcess launchProcess(String mainClass, String... arguments) {
    kill();
    process = new KafkaProcess(getLogFile(), JVM_OPTIONS, mainClass, arguments);
    return process;
  }
}
