package io.shoveler.stack.oracle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.shoveler.stack.LogFiles;
import io.shoveler.stack.TempDirectory;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.concurrent.TimeUnit;

/** A child JVM that runs {@link OracleServer} on the driver that {@code oracle.version} selects. */
final class OracleProcess implements AutoCloseable {
  private static final int EXIT_TIMEOUT_SECONDS = 30;

  private final TempDirectory tempDirectory = TempDirectory.create("oracle");
  private final Path logFile = tempDirectory.path().resolve("oracle.log");
  private final Process process;
  private final int port;

  OracleProcess() {
    try {
      process =
          new ProcessBuilder(
                  Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                  "--enable-native-access=ALL-UNNAMED",
                  "-XX:TieredStopAtLevel=1",
                  "-XX:+UseSerialGC",
                  // The digest of a timestamp without time zone depends on the JVM's time zone.
                  "-Duser.timezone=" + ZoneId.systemDefault(),
                  "-cp",
                  getDriverJar() + File.pathSeparator + getModuleLocation(),
                  OracleServer.class.getName())
              .directory(tempDirectory.path().toFile())
              .redirectError(logFile.toFile())
              .start();
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot start the oracle's JVM", e);
    }
    port =
        process
            .inputReader(UTF_8)
            .lines()
            .filter(line -> line.startsWith(OracleServer.PORT_PREFIX))
            .map(line -> Integer.parseInt(line.substring(OracleServer.PORT_PREFIX.length())))
            .findFirst()
            .orElseThrow(() -> new IllegalStateException(describeState()));
  }

  Socket openSocket() throws IOException {
    return new Socket(InetAddress.getLoopbackAddress(), port);
  }

  /** Returns the process state and the tail of its log, for an error message. */
  String describeState() {
    return "The oracle's JVM (pid %d) %s. Last lines of its log:\n%s"
        .formatted(
            process.pid(),
            process.isAlive() ? "is running" : "exited with code " + process.exitValue(),
            LogFiles.readTail(logFile));
  }

  /** Closes the child's standard input, as the exit of this JVM would, and waits for it to exit. */
  @Override
  public void close() throws IOException {
    process.getOutputStream().close();
    process.onExit().completeOnTimeout(process, EXIT_TIMEOUT_SECONDS, TimeUnit.SECONDS).join();
    process.destroyForcibly().onExit().join();
    tempDirectory.close();
  }

  /** Returns the path of the driver that Maven resolved when it built this module. */
  private static String getDriverJar() throws IOException {
    try (InputStream resource = OracleProcess.class.getResourceAsStream("driver.classpath")) {
      String driverJar =
          new String(requireNonNull(resource, "driver.classpath").readAllBytes(), UTF_8);
      String requestedVersion = System.getProperty("oracle.version");
      if (requestedVersion != null && !driverJar.endsWith("-" + requestedVersion + ".jar")) {
        throw new IllegalStateException(
            "oracle.version is %s, but tests/support was built with %s. Run Maven with --also-make"
                .formatted(requestedVersion, driverJar));
      }
      return driverJar;
    }
  }

  private static Path getModuleLocation() {
    try {
      return Path.of(
          OracleServer.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }
}
