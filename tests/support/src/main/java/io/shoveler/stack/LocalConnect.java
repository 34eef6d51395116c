package io.shoveler.stack;

import static java.util.Objects.requireNonNull;

import java.net.URI;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A distributed Connect worker in a child JVM. Workers with the same {@code group.id} form a
 * cluster.
 */
public final class LocalConnect implements AutoCloseable {
  private static final String JSON_CONVERTER = "org.apache.kafka.connect.json.JsonConverter";
  private static final String CONFIG_PROVIDER_PACKAGE = "org.apache.kafka.common.config.provider.";
  private static final List<String> JVM_OPTIONS =
      List.of(
          "-Xmx1g",
          "-XX:+UseParallelGC",
          "-Dorg.slf4j.simpleLogger.log.org.apache.kafka.clients=warn",
          "-Dorg.slf4j.simpleLogger.log.org.apache.kafka.common=warn",
          "-Dorg.slf4j.simpleLogger.log.org.apache.kafka.connect.runtime.rest.RestServer=warn");

  private final TempDirectory directory = TempDirectory.create("connect");
  private final URI uri = URI.create("http://" + Loopback.HOST + ":" + Loopback.allocatePort());
  private final ConnectClient client = new ConnectClient(uri);
  private final List<String> jvmOptions;
  private final String settingsFile;
  private @Nullable KafkaProcess process;

  private LocalConnect(Broker broker, WorkerOptions options) {
    Path pluginDirectory =
        PluginInstaller.installPlugins(options.plugins(), directory.path().resolve("plugins"));
    Map<String, String> settings = new HashMap<>();
    settings.put("bootstrap.servers", broker.getBootstrapServers());
    String groupId = options.settings().getOrDefault("group.id", "connect");
    settings.put("group.id", groupId);
    settings.put("listeners", uri.toString());
    settings.put("plugin.path", pluginDirectory.toString());
    settings.put("plugin.discovery", "service_load");
    settings.put("key.converter", JSON_CONVERTER);
    settings.put("value.converter", JSON_CONVERTER);
    settings.put("config.providers", "env,file");
    settings.put("config.providers.env.class", CONFIG_PROVIDER_PACKAGE + "EnvVarConfigProvider");
    settings.put("config.providers.file.class", CONFIG_PROVIDER_PACKAGE + "FileConfigProvider");
    for (String store : List.of("config", "offset", "status")) {
      settings.put(store + ".storage.topic", groupId + "-" + store);
      settings.put(store + ".storage.replication.factor", "1");
    }
    settings.put("offset.storage.partitions", "1");
    settings.put("status.storage.partitions", "1");
    settings.put("offset.flush.interval.ms", "1000");
    // The tasks and partitions of a killed worker are reassigned within seconds.
    settings.put("scheduled.rebalance.max.delay.ms", "0");
    for (String keyPrefix : List.of("", "consumer.")) {
      settings.put(keyPrefix + "session.timeout.ms", "6000");
      settings.put(keyPrefix + "heartbeat.interval.ms", "500");
    }
    settings.put("consumer.metadata.max.age.ms", "1000");
    settings.putAll(options.settings());
    settingsFile =
        KafkaProcess.writePropertiesFile(directory.path().resolve("worker.properties"), settings);
    jvmOptions = Stream.concat(JVM_OPTIONS.stream(), options.jvmOptions().stream()).toList();
  }

  public static LocalConnect start(Broker broker, WorkerOptions options) {
    var connect = new LocalConnect(broker, options);
    ShutdownRegistry.registerResource(connect);
    connect.restart();
    return connect;
  }

  public URI getUri() {
    return uri;
  }

  public ConnectClient getClient() {
    return client;
  }

  /** Returns the log file, which accumulates the output across restarts. */
  public Path getLogFile() {
    return directory.path().resolve("connect.log");
  }

  public synchronized long getPid() {
    return requireNonNull(process).getPid();
  }

  /** Shuts the worker down cleanly. */
  public synchronized void stop() {
    if (process != null) {
      process.stop();
    }
  }

  /** Sends SIGKILL. */
  public synchronized void kill() {
    if (process != null) {
      process.kill();
    }
  }

  /**
   * Kills the worker if it is running, starts it on the same port, and waits until it has joined
   * the cluster.
   */
  public void restart() {
    launchProcess().awaitCondition("the Connect worker", client::isHealthy);
  }

  @Override
  public synchronized void close() {
    kill();
    directory.close();
    ShutdownRegistry.unregisterResource(this);
  }

  private synchronized KafkaProcess launchProcess() {
    kill();
    String mainClass = "org.apache.kafka.connect.cli.ConnectDistributed";
    process = new KafkaProcess(getLogFile(), jvmOptions, mainClass, settingsFile);
    return process;
  }
}
