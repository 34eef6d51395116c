package io.shoveler.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.collect.Lists;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.stack.LocalPostgres;
import io.shoveler.stack.Loopback;
import io.shoveler.stack.Poller;
import io.shoveler.stack.ProjectPaths;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Tests the restrictions of managed Postgres services, with only the grants that docs/deploying.md
 * lists.
 */
final class ManagedDatabaseIT {
  private static final String SECRET = "hush-hush";
  private static final String[] FEATURE_SETTINGS = {
    "history.tables",
    "t",
    "stream.table.totals.query",
    "SELECT n % 2 AS odd, sum(n) AS total FROM t GROUP BY 1"
  };

  @TempDir private Path tempDirectory;

  /** This test also runs the CLI from its distribution archive, outside the checkout. */
  @Test
  void runsWithMinimalPrivilegesOverVerifiedTls() throws Exception {
    runCommand(List.of(getJdkToolPath("jar"), "xf", ProjectPaths.getCliArchive().toString()));
    Path launcher =
        tempDirectory.resolve(
            ProjectPaths.getCliArchive().getFileName().toString().replace(".zip", "/bin/shoveler"));
    assertThat(launcher.toFile().setExecutable(true)).isTrue();
    Path certificate = generateCertificate();
    Path hbaFile =
        Files.writeString(
            tempDirectory.resolve("hba"),
            "host all postgres 127.0.0.1/32 trust\nhostssl all all 127.0.0.1/32 scram-sha-256\n");
    String password =
        "${file:"
            + Files.writeString(tempDirectory.resolve("secrets"), "password=" + SECRET)
            + ":password}";
    try (LocalPostgres server =
            LocalPostgres.start(
                Map.of(
                    "ssl", "on",
                    "ssl_cert_file", certificate.toString(),
                    "ssl_key_file", tempDirectory.resolve("key.pem").toString(),
                    "hba_file", hbaFile.toString()));
        PipelineFixture pipeline = new PipelineFixture(server)) {
      pipeline.executeOnSource(
          "CREATE ROLE reader LOGIN REPLICATION PASSWORD '"
              + SECRET
              + "'; CREATE ROLE writer LOGIN PASSWORD '"
              + SECRET
              + "'",
          "CREATE TABLE t (id int PRIMARY KEY, n int); INSERT INTO t SELECT i, i FROM generate_series(1, 10) i",
          "CREATE PUBLICATION theirs FOR TABLE t; GRANT SELECT ON t TO reader");
      Map<String, String> source =
          pipeline.buildSourceSettings(
              "database.user", "reader",
              "database.password", password,
              "database.sslmode", "verify-full",
              "database.sslrootcert", certificate.toString(),
              "publication.name", "theirs",
              "publication.autocreate.mode", "disabled");
      for (TargetType targetType : TargetType.values()) {
        String name = "to_" + targetType.name().toLowerCase(Locale.ROOT);
        try (PostgresConnection admin =
            PipelineFixture.openConnection(server.createDatabase(name))) {
          admin.executeVerbatim(
              "GRANT CREATE ON DATABASE "
                  + name
                  + " TO writer; GRANT CREATE ON SCHEMA public TO writer");
          Map<String, String> sink =
              PipelineFixture.withOverrides(
                  pipeline.buildSinkSettings(targetType, FEATURE_SETTINGS),
                  "connection.url",
                  "jdbc:postgresql://127.0.0.1:%d/%s?sslmode=verify-full&sslrootcert=%s"
                      .formatted(server.getPort(), name, certificate),
                  "connection.username",
                  "writer",
                  "connection.password",
                  password);
          try (CliDriver cli =
                  new CliDriver(PipelineFixture.withOverrides(source, "slot.name", name), sink);
              CliDriver.CliProcess runProcess = cli.startRunCommand(launcher).awaitStart()) {
            runReplicationScenario(pipeline, cli, admin);
            assertThat(runProcess.readLog()).doesNotContain(SECRET, "WARN");
          }
          try (CliDriver wrongHostnameCli =
              new CliDriver(
                  PipelineFixture.withOverrides(source, "database.hostname", "localhost"), sink)) {
            assertThat(wrongHostnameCli.runCommand("check").errors())
                .contains("hostname localhost could not be verified")
                .doesNotContain(SECRET);
          }
        }
      }
    }
  }

  /** Runs with {@code -Dpgbouncer=PATH}. */
  @ParameterizedTest
  @EnumSource
  void runsBehindTransactionPooler(TargetType targetType) throws IOException {
    String pgbouncerPath = System.getProperty("pgbouncer", "");
    assumeTrue(!pgbouncerPath.isEmpty(), "-Dpgbouncer=PATH is not set");
    int port = Loopback.allocatePort();
    Path ini =
        Files.writeString(
            tempDirectory.resolve("pgbouncer.ini"),
            """
            [databases]
            * = host=127.0.0.1 port=%d user=postgres
            [pgbouncer]
            listen_addr = 127.0.0.1
            listen_port = %d
            unix_socket_dir =
            auth_type = any
            pool_mode = transaction
            server_round_robin = 1
            server_reset_query_always = 1
            %s
            """
                .formatted(
                    SharedStack.getPostgres().getPort(),
                    port,
                    System.getProperty("user.name").equals("root") ? "user = nobody" : ""));
    Process pooler =
        new ProcessBuilder(pgbouncerPath, ini.toString())
            .redirectErrorStream(true)
            .redirectOutput(tempDirectory.resolve("log").toFile())
            .start();
    try (PipelineFixture pipeline = new PipelineFixture();
        PostgresConnection admin = pipeline.getTarget(targetType).openConnection()) {
      Poller.DEFAULT.waitUntil("PgBouncer", () -> Loopback.isListening(port));
      pipeline.executeOnSource(
          "CREATE TABLE t (id int PRIMARY KEY, n int); INSERT INTO t SELECT i, i FROM generate_series(1, 10) i");
      String url =
          pipeline
                  .getTarget(targetType)
                  .url
                  .replace(":" + SharedStack.getPostgres().getPort(), ":" + port)
              + "&prepareThreshold=0";
      Map<String, String> sink =
          PipelineFixture.withOverrides(
              pipeline.buildSinkSettings(targetType, FEATURE_SETTINGS),
              "connection.url",
              url,
              "ducklake.flush.rows",
              "100");
      sink.keySet()
          .removeIf(key -> key.startsWith("ducklake.") && targetType == TargetType.POSTGRES);
      try (CliDriver cli = new CliDriver(pipeline.buildSourceSettings(), sink);
          CliDriver.CliProcess runProcess = cli.startRunCommand().awaitStart()) {
        runReplicationScenario(pipeline, cli, admin);
        assertThat(runProcess.readLog()).doesNotContain("WARN");
      }
    } finally {
      pooler.destroy();
    }
  }

  private static void runReplicationScenario(
      PipelineFixture pipeline, CliDriver cli, PostgresConnection target) {
    assertThat(cli.runExpectingSuccess("verify")).contains("equal");
    pipeline.executeOnSource(
        "INSERT INTO t (id, n) SELECT i, i FROM generate_series(11, 3000) i ON CONFLICT DO NOTHING",
        "UPDATE t SET n = n + 1",
        "ALTER TABLE t ADD IF NOT EXISTS note text",
        "DELETE FROM t WHERE id % 7 = 0");
    assertThat(cli.runExpectingSuccess("resync", "t"))
        .contains("Snapshot of public.t is complete.");
    for (int i = 0; i < 2; i++) {
      pipeline.executeOnSource("UPDATE t SET n = n + 1 WHERE id < 5");
      assertThat(cli.runExpectingSuccess("verify")).contains("2,572 rows, equal");
    }
    String total =
        pipeline.source.queryFirst("SELECT sum(n) FROM t", row -> row.getString(1)).orElseThrow();
    assertThat(target.queryFirst("SELECT sum(total) FROM totals", row -> row.getString(1)))
        .contains(total);
    assertThat(cli.getStatus().at("/streamTables/0/status").asText()).isEqualTo("ACTIVE");
  }

  /** Writes a private key to key.pem and returns the path of its certificate for 127.0.0.1. */
  private Path generateCertificate() throws IOException, GeneralSecurityException {
    runCommand(
        Lists.asList(
            getJdkToolPath("keytool"),
            "-genkeypair -keystore store -storepass secret -alias a -keyalg RSA -dname CN=db -ext san=ip:127.0.0.1"
                .split(" ")));
    char[] secret = "secret".toCharArray();
    KeyStore store = KeyStore.getInstance(tempDirectory.resolve("store").toFile(), secret);
    Files.setPosixFilePermissions(
        writePemFile("key.pem", "PRIVATE KEY", store.getKey("a", secret).getEncoded()),
        PosixFilePermissions.fromString("rw-------"));
    return writePemFile("certificate.pem", "CERTIFICATE", store.getCertificate("a").getEncoded());
  }

  private Path writePemFile(String file, String label, byte[] content) throws IOException {
    return Files.writeString(
        tempDirectory.resolve(file),
        "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
            .formatted(label, Base64.getMimeEncoder().encodeToString(content)));
  }

  private static String getJdkToolPath(String name) {
    return Path.of(System.getProperty("java.home"), "bin", name).toString();
  }

  private void runCommand(List<String> command) throws IOException {
    Process process = new ProcessBuilder(command).directory(tempDirectory.toFile()).start();
    assertThat(process.onExit().join().exitValue()).as("%s", command).isZero();
  }
}
