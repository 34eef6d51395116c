package io.shoveler.stack;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.awaitility.core.ConditionTimeoutException;

/** Runs one of Kafka's main classes in a child JVM that has only Kafka on its class path. */
final class KafkaProcess {
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(30);

  private final String mainClass;
  private final Path logFile;
  private final Process process;

  /** Starts the JVM and appends its output to {@code logFile}. */
  KafkaProcess(Path logFile, List<String> jvmOptions, String mainClass, String... arguments) {
    this.mainClass = mainClass;
    this.logFile = logFile;
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("--enable-native-access=ALL-UNNAMED");
    command.add("-Djava.io.tmpdir=" + logFile.getParent());
    command.add("-Dorg.slf4j.simpleLogger.showDateTime=true");
    command.add("-Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSS");
    command.addAll(jvmOptions);
    command.add(mainClass);
    command.addAll(List.of(arguments));
    var builder =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(logFile.toFile()));
    try (InputStream classPath = KafkaProcess.class.getResourceAsStream("kafka.classpath")) {
      builder.environment().put("CLASSPATH", new String(classPath.readAllBytes(), UTF_8));
      process = builder.start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Writes {@code settings} to {@code file} and returns its path as a command-line argument. */
  static String writePropertiesFile(Path file, Map<String, String> settings) {
    var properties = new Properties();
    properties.putAll(settings);
    try (OutputStream output = Files.newOutputStream(file)) {
      properties.store(output, null);
      return file.toString();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  long getPid() {
    return process.pid();
  }

  /**
   * Waits until {@code condition} is true. Throws with the tail of the log if the process exits
   * first.
   */
  void awaitCondition(String description, BooleanSupplier condition) {
    try {
      Poller.DEFAULT.waitUntil(description, () -> !process.isAlive() || condition.getAsBoolean());
    } catch (ConditionTimeoutException | IllegalStateException | UncheckedIOException e) {
      throw buildFailure(e.toString());
    }
    if (!process.isAlive()) {
      throw buildFailure(mainClass + " exited");
    }
  }

  void awaitSuccess() {
    if (process.onExit().join().exitValue() != 0) {
      throw buildFailure(mainClass + " failed");
    }
  }

  /** Sends SIGTERM, then SIGKILL if the process has not exited within {@code STOP_TIMEOUT}. */
  void stop() {
    process.destroy();
    process.onExit().completeOnTimeout(process, STOP_TIMEOUT.toSeconds(), TimeUnit.SECONDS).join();
    kill();
  }

  void kill() {
    process.destroyForcibly().onExit().join();
  }

  private IllegalStateException buildFailure(String message) {
    return new IllegalStateException(
        message + ". Last lines of the log:\n" + LogFiles.readTail(logFile));
  }
}
