package io.shoveler.stack;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A durable Postgres server with logical replication. User {@code postgres} needs no password. */
public final class LocalPostgres implements AutoCloseable {
  public static final String USER = "postgres";

  private static final String EMPTY_TEMPLATE = "template1";
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "listen_addresses", Loopback.HOST,
          "unix_socket_directories", "",
          "fsync", "on",
          "synchronous_commit", "on",
          "wal_level", "logical",
          "max_replication_slots", "100",
          "max_wal_senders", "100",
          "max_wal_size", "4GB");

  private final TempDirectory directory = TempDirectory.create("postgres");
  private final int port = Loopback.allocatePort();
  private final AtomicInteger databaseCounter = new AtomicInteger();
  private final Map<String, String> settings = new HashMap<>(DEFAULTS);
  private @Nullable EmbeddedPostgres server;

  private LocalPostgres() {}

  public static LocalPostgres start() {
    return start(Map.of());
  }

  /**
   * Starts a server with {@code settings}, such as {@code shared_buffers}, which override the
   * defaults.
   */
  public static LocalPostgres start(Map<String, String> settings) {
    var postgres = new LocalPostgres();
    ShutdownRegistry.registerResource(postgres);
    postgres.settings.putAll(settings);
    postgres.restart();
    return postgres;
  }

  public String getHost() {
    return Loopback.HOST;
  }

  public int getPort() {
    return port;
  }

  /** Returns the JDBC URL of {@code database}, including the user name. */
  public String getJdbcUrl(String database) {
    return "jdbc:postgresql://%s:%d/%s?user=%s"
        .formatted(getHost(), port, URLEncoder.encode(database, UTF_8), USER);
  }

  /** Creates an empty database with a generated name, and returns its JDBC URL. */
  public String createDatabase() {
    return cloneDatabase(EMPTY_TEMPLATE);
  }

  /** Creates an empty database, and returns its JDBC URL. */
  public String createDatabase(String name) {
    return createDatabase(name, EMPTY_TEMPLATE);
  }

  /**
   * Creates a copy of the database {@code templateName} with a generated name, and returns its JDBC
   * URL. No session may be connected to the template.
   */
  public String cloneDatabase(String templateName) {
    return createDatabase("db_" + databaseCounter.incrementAndGet(), templateName);
  }

  private String createDatabase(String name, String templateName) {
    // FILE_COPY writes no WAL for the copied pages, but needs two checkpoints. It is the faster
    // strategy only without fsync.
    boolean copiesFiles = "off".equals(settings.get("fsync"));
    try (Connection connection = DriverManager.getConnection(getJdbcUrl("postgres"));
        Statement statement = connection.createStatement()) {
      boolean hasStrategies = connection.getMetaData().getDatabaseMajorVersion() >= 15;
      statement.execute(
          "CREATE DATABASE %s TEMPLATE %s%s"
              .formatted(
                  statement.enquoteIdentifier(name, true),
                  statement.enquoteIdentifier(templateName, true),
                  copiesFiles && hasStrategies ? " STRATEGY FILE_COPY" : ""));
      return getJdbcUrl(name);
    } catch (SQLException e) {
      throw new IllegalStateException("Cannot create database " + name, e);
    }
  }

  /**
   * Shuts the server down cleanly and keeps its data. Kills the server if it has not exited after 5
   * seconds.
   */
  public synchronized void stop() {
    if (server == null) {
      return;
    }
    try {
      server.close();
      server = null;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    killProcesses();
  }

  /** Sends SIGKILL to the server and its backends, so that the next start is a crash recovery. */
  public synchronized void kill() {
    killProcesses();
    stop();
  }

  /** Stops the server if it is running, and starts it with the same port and data directory. */
  public synchronized void restart() {
    stop();
    EmbeddedPostgres.Builder builder =
        EmbeddedPostgres.builder()
            .setPort(port)
            .setDataDirectory(getDataDirectory())
            .setCleanDataDirectory(false)
            .setRegisterShutdownHook(false)
            .setLocaleConfig("locale", "C")
            .setPGStartupWait(Duration.ofMinutes(2))
            .setOutputRedirector(ProcessBuilder.Redirect.appendTo(getLogFile().toFile()));
    // pg_ctl passes the values to a shell, so they must be quoted.
    settings.forEach(
        (name, value) -> builder.setServerConfig(name, "'" + value.replace("'", "'\\''") + "'"));
    try {
      server = builder.start();
    } catch (IOException e) {
      throw new UncheckedIOException(
          "Postgres did not start:\n" + LogFiles.readTail(getLogFile()), e);
    }
  }

  public Path getLogFile() {
    return directory.path().resolve("postgres.log");
  }

  @Override
  public synchronized void close() {
    stop();
    directory.close();
    ShutdownRegistry.unregisterResource(this);
  }

  private void killProcesses() {
    Path pidFile = getDataDirectory().resolve("postmaster.pid");
    try {
      long pid = Long.parseLong(Files.readAllLines(pidFile).getFirst());
      List<ProcessHandle> processes =
          ProcessHandle.of(pid).stream()
              .flatMap(postmaster -> Stream.concat(Stream.of(postmaster), postmaster.descendants()))
              .toList();
      processes.forEach(ProcessHandle::destroyForcibly);
      processes.forEach(process -> process.onExit().join());
      Files.delete(pidFile);
    } catch (NoSuchFileException _) {
      // Postgres removes the file when it has shut down.
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Path getDataDirectory() {
    return directory.path().resolve("data");
  }
}
