package io.shoveler.stack.oracle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import io.shoveler.stack.JdbcSession;
import io.shoveler.stack.SqlSessionException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Tests the child JVM and its protocol, which need no DuckDB extension. */
class DuckDbClientTest {
  @AutoClose private static final OracleProcess PROCESS = new OracleProcess();

  @AutoClose private final DuckDbClient client = new DuckDbClient(PROCESS);

  @Test
  void transfersNullEmptyAndLargeValues() {
    assertThat(client.queryRows("SELECT NULL, '', 'é' || chr(0) || '🦆', repeat('x', 70000)"))
        .containsExactly(Arrays.asList(null, "", "é\0🦆", "x".repeat(70_000)));
    assertThat(client.queryColumnTypes("SELECT 1 AS b, ['x'] AS a"))
        .containsExactly(entry("b", "INTEGER"), entry("a", "VARCHAR[]"));
  }

  @Test
  void computesSameDigestAsInProcessDriver() throws Exception {
    String query = "SELECT i, i / 4, timestamp '2020-01-01 12:00', NULL FROM range(100) r (i)";
    try (Connection connection = InProcessDuckDb.openConnection()) {
      assertThat(client.computeDigest(query))
          .isEqualTo(new JdbcSession(connection).computeDigest(query));
    }
  }

  @Test
  void remainsUsableAfterSqlError() {
    assertThatThrownBy(() -> client.computeDigest("FROM missing_table"))
        .isInstanceOf(SqlSessionException.class)
        .hasMessageContaining("missing_table does not exist");
    assertThat(client.queryLines("SELECT 1, 2")).containsExactly("1 2");
  }

  @Test
  void runsSessionsConcurrentlyUntilStandardInputCloses() throws Exception {
    CompletableFuture<?> unboundedQuery;
    var process = new OracleProcess();
    try (process;
        var idleClient = new DuckDbClient(process)) {
      // The exit of the child JVM closes this session.
      var busyClient = new DuckDbClient(process);
      busyClient.executeStatements("CREATE TABLE t (n int)");
      unboundedQuery =
          CompletableFuture.runAsync(
              () -> busyClient.queryRows("SELECT sum(hash(i)) FROM range(1e18::bigint) r (i)"));
      for (int i = 0; i < 20; i++) {
        assertThat(idleClient.queryRows("SHOW TABLES")).isEmpty();
      }
      assertThat(unboundedQuery).isNotDone();
    }
    assertThat(process.describeState()).contains("exited with code 0");
    assertThatThrownBy(unboundedQuery::join).hasCauseInstanceOf(UncheckedIOException.class);
  }
}
