package io.shoveler.streams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.shoveler.core.TableName;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.streams.compiler.RefreshFunctionGenerator;
import io.shoveler.streams.compiler.RefreshMode;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.PGConnection;

/** Tests creating, altering, chaining, suspending and dropping stream tables. */
class StreamLifecycleTest {
  private static final String SUMS_QUERY = "SELECT k, sum(v) AS total FROM a GROUP BY k";

  private static final String BLOCKING_FUNCTION_DDL =
      "CREATE FUNCTION gate(v int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN v; END'";
  private static final String BLOCKING_QUERY = "SELECT id, gate(v) FROM a";

  private final StreamTableFixture fixture =
      new StreamTableFixture().createTable("a", "id int PRIMARY KEY, k int, v int");

  @BeforeEach
  void insertRows() {
    fixture.commitStatements("INSERT INTO a VALUES (1, 1, 10), (2, 2, 20)");
  }

  @AfterEach
  void close() {
    fixture.close();
  }

  private static TableName parseName(String name) {
    return StreamDefinition.parseName(name);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "SELECT nope FROM a | column \"nope\" does not exist",
        "SELECT k FORM a WHERE | syntax error",
        "SELECT b.k FROM a | missing FROM-clause entry",
        "SELECT k, k FROM a | more than once",
        "SELECT 1 AS _row_id | _row_id",
        "SELECT min(k) AS xmin FROM a | xmin is reserved",
        "SELECT xmin::text AS version FROM a | system column",
        "SELECT k FROM a WHERE date '2000-01-01' + v < 'Today' | current_date",
        "DELETE FROM a | single SELECT",
        "SELECT 1; DELETE FROM a | single SELECT",
        "SELECT 1) q UNION SELECT * FROM (SELECT 2 | single SELECT",
        "SELECT * INTO b FROM a | INTO",
        "WITH d AS (DELETE FROM a RETURNING k) SELECT * FROM d | data-modifying"
      })
  void rejectsInvalidQueryWithoutSideEffects(String query, String expectedMessage) {
    assertThatThrownBy(() -> fixture.createImmediateStream("bad", query))
        .hasMessageContainingAll("public.bad", expectedMessage);
    assertThat(fixture.queryFirstColumn("SELECT table_name FROM shoveler.stream_tables")).isEmpty();
    assertThat(
            fixture.queryFirstColumn(
                "SELECT nspname FROM pg_namespace WHERE nspname ~ '^shoveler_'"))
        .isEmpty();
    assertThat(fixture.queryFirstColumn("SELECT id FROM a")).hasSize(2);
  }

  @Test
  void preservesExistingTableWithSameName() {
    fixture.database.execute("CREATE TABLE mine AS SELECT 1 AS x");
    assertThatThrownBy(() -> fixture.createImmediateStream("mine", SUMS_QUERY))
        .hasMessageContaining("another table");
    fixture.manager.createOrAlter(
        new StreamDefinition(parseName("mine"), SUMS_QUERY, Duration.ZERO, RefreshMode.AUTO),
        "sink");
    fixture.manager.dropStream(parseName("mine"));
    assertThat(fixture.queryFirstColumn("SELECT x FROM mine")).containsExactly("1");
  }

  @Test
  void quotesSpecialCharactersInIdentifiers() {
    fixture.createTable("we'ird \"t\" ?%s", "\"w\" int, \"c1\" int, \"a b?\" text");
    fixture.createImmediateStream(
        "{queue} $1'\"?",
        "SELECT w, c1 AS loading, \"a b?\" AS \"%s\" FROM \"we'ird \"\"t\"\" ?%s\"");
    fixture.assertMaintained(
        "{queue} $1'\"?", "INSERT INTO \"we'ird \"\"t\"\" ?%s\" VALUES (1, 2, '?')");
  }

  @Test
  void resolvesUnqualifiedNamesOnlyOnSearchPath() {
    fixture.createStream("archive.late", "SELECT k FROM a", Duration.ZERO, RefreshMode.AUTO);
    String query =
        "SELECT k FROM late UNION ALL SELECT late.k FROM archive.late WHERE k::text <> 'now'";
    fixture.createStream("united", query, Duration.ZERO, RefreshMode.DIFFERENTIAL);
    assertThat(fixture.queryStreamColumn("united", "status")).isEqualTo("WAITING");
    fixture.createTable("late", "k int PRIMARY KEY");
    fixture.manager.buildPendingStreams();
    fixture.assertMaintained("united", "INSERT INTO late VALUES (7); DELETE FROM a WHERE id = 1");
  }

  @Test
  void ignoresWriterSessionSettings() {
    fixture.createTable("e", "at timestamptz, i interval, b bytea");
    fixture.createImmediateStream("printed", "SELECT at::date AS day, concat(at, i, b) FROM e");
    fixture.assertMaintained(
        "printed",
        """
        SET LOCAL TimeZone = 'Asia/Tokyo'; SET LOCAL IntervalStyle = iso_8601; SET LOCAL search_path = '';
        INSERT INTO public.e VALUES ('2024-03-10 23:30+00', '1 day', 'x')\
        """,
        "DELETE FROM e");
  }

  @Test
  void suspendsOnlyStreamWhoseTableCreationFails() {
    fixture.database.execute("CREATE TYPE taken AS ENUM ()");
    fixture.createStream("taken", "SELECT k FROM b", Duration.ZERO, RefreshMode.AUTO);
    fixture.createStream("next", "SELECT k FROM b", Duration.ZERO, RefreshMode.AUTO);
    fixture.createTable("b", "k int");
    fixture.manager.buildPendingStreams();
    assertThat(fixture.queryStreamColumn("taken", "status || error"))
        .contains("SUSPENDED", "already exists");
    fixture.assertMatchesQuery("next");
  }

  @Test
  void avoidsReloadAfterInterruptedRefresh() throws Exception {
    fixture.database.execute(BLOCKING_FUNCTION_DDL);
    fixture.createStream("gated", BLOCKING_QUERY, Duration.ofMillis(1), RefreshMode.DIFFERENTIAL);
    fixture.commitStatements("INSERT INTO a VALUES (3, 3, 30)");
    fixture.database.execute("SELECT pg_advisory_lock(1), pg_sleep(0.002)");
    ExecutorService worker = Executors.newSingleThreadExecutor();
    try (PostgresConnection otherConnection = fixture.settings.connect()) {
      Future<?> refresh =
          worker.submit(new StreamTableManager(otherConnection, fixture)::refreshDueStreams);
      waitUntilBlockedOnLock();
      worker.shutdownNow();
      otherConnection.getJdbcConnection().unwrap(PGConnection.class).cancelQuery();
      assertThatThrownBy(refresh::get).hasMessageContaining("stopped");
    }
    fixture.database.execute("SELECT pg_advisory_unlock(1)");
    fixture.manager.refreshDueStreams();
    fixture.assertMatchesQuery("gated");
  }

  private void waitUntilBlockedOnLock() {
    await()
        .pollInSameThread()
        .until(() -> fixture.database.hasRows("SELECT FROM pg_locks WHERE NOT granted"));
  }

  @Test
  void waitsForInputsThenRefreshesChainAtomically() {
    fixture.createStream(
        "top",
        "SELECT max(total) FROM sums JOIN b USING (k)",
        Duration.ZERO,
        RefreshMode.DIFFERENTIAL);
    fixture.createImmediateStream("sums", SUMS_QUERY);
    assertThat(fixture.queryStreamColumn("top", "status || error"))
        .startsWith("WAITING")
        .contains("\"b\"");
    fixture.createTable("b", "k int");
    fixture.commitStatements("INSERT INTO b VALUES (1)");
    fixture.manager.buildPendingStreams();
    fixture.assertMatchesQuery("top");
    fixture.assertMaintained(
        "top", "UPDATE a SET v = 30; INSERT INTO b VALUES (2)", "DELETE FROM a WHERE k = 2");
    assertThat(
            fixture.queryFirstColumn(
                "SELECT source_table || captured_by || columns::text FROM shoveler.dependencies"))
        .containsExactlyInAnyOrder("asink{k,v}", "sumstrigger{k,total}", "bsink{k}");

    assertThatThrownBy(() -> fixture.manager.dropStream(parseName("sums")))
        .hasMessageContaining("public.top reads");
    assertThatThrownBy(() -> fixture.createImmediateStream("sums", "SELECT max AS k FROM top"))
        .hasMessageContaining("its own result");
    fixture.createImmediateStream("sums", "SELECT v AS total, k FROM a");
    fixture.assertMaintained("top", "INSERT INTO a VALUES (5, 1, 99)");
    fixture.manager.dropStream(parseName("top"));
    fixture.assertMaintained("sums", "DELETE FROM a");
  }

  @Test
  void refreshesScheduledChainInDependencyOrder() {
    fixture.createStream("sums", SUMS_QUERY, Duration.ofMillis(1), RefreshMode.AUTO);
    fixture.createStream(
        "most", "SELECT max(total) FROM sums", Duration.ofMillis(1), RefreshMode.FULL);
    fixture.createImmediateStream("twice", "SELECT max * 2 AS twice FROM most");
    fixture.commitStatements("INSERT INTO a VALUES (3, 2, 5)");
    assertThat(fixture.queryFirstColumn("SELECT twice FROM twice")).containsExactly("40");
    fixture.database.execute("UPDATE shoveler.streams SET refreshed_at = '2000-01-01'");
    fixture.manager.refreshDueStreams();
    assertThat(fixture.queryFirstColumn("SELECT twice FROM twice")).containsExactly("50");
  }

  @Test
  void appliesQueuedDeltasWhenAlteredToImmediate() {
    fixture.createStream("sums", SUMS_QUERY, Duration.ofHours(1), RefreshMode.DIFFERENTIAL);
    fixture.commitStatements("UPDATE a SET v = 0");
    fixture.createImmediateStream("sums", SUMS_QUERY);
    fixture.assertMaintained("sums", "DELETE FROM a WHERE id = 1");
    assertThat(
            fixture.queryFirstColumn(
                "SELECT mode FROM shoveler.refresh_history WHERE mode = 'LOAD'"))
        .hasSize(1);
  }

  @Test
  void keepsDependentViewsWhenQueryChanges() {
    fixture.createImmediateStream("sums", SUMS_QUERY);
    fixture.database.execute("CREATE VIEW mine AS SELECT k, total FROM sums");
    fixture.createImmediateStream(
        "sums", "SELECT k, sum(v * 2) AS total, count(*) FROM a GROUP BY k");
    assertThat(fixture.queryFirstColumn("SELECT total FROM mine"))
        .containsExactlyInAnyOrder("20", "40");
  }

  @Test
  void suspendsFailingQueryAndRedactsValues() {
    fixture.createImmediateStream("sums", SUMS_QUERY);
    fixture.createImmediateStream(
        "fragile", "SELECT CASE WHEN v < 0 THEN ('secret' || v)::int END AS x FROM a");
    fixture.assertMaintained(
        "sums", "UPDATE a SET v = -77 WHERE id = 1", "INSERT INTO a VALUES (3, 1, 1)");
    assertThat(fixture.queryStreamColumn("fragile", "status || error"))
        .startsWith("SUSPENDEDinvalid input syntax for type integer")
        .doesNotContain("secret", "77");
    fixture.manager.refreshStream(parseName("fragile"), false);
    assertThat(fixture.queryStreamColumn("fragile", "status || error"))
        .startsWith("SUSPENDED")
        .doesNotContain("secret");
    fixture.commitStatements("UPDATE a SET v = 1");
    fixture.manager.refreshStream(parseName("fragile"), false);
    fixture.assertMaintained("fragile", "DELETE FROM a WHERE id = 1");
  }

  @Test
  void detectsExternalWritesToResultTable() {
    fixture.createImmediateStream("sums", SUMS_QUERY);
    fixture.database.execute("UPDATE sums SET total = 0");
    fixture.commitStatements("DELETE FROM a");
    assertThat(fixture.queryStreamColumn("sums", "status || error"))
        .contains("SUSPENDED", "something else");
  }

  @Test
  void allowsWritesDuringInitialLoad() throws Exception {
    // The load blocks on the advisory lock after it has taken its MVCC snapshot.
    fixture.database.execute(BLOCKING_FUNCTION_DDL);
    fixture.manager.createOrAlter(
        new StreamDefinition(
            parseName("gated"), BLOCKING_QUERY, Duration.ZERO, RefreshMode.DIFFERENTIAL));
    fixture.commitStatements("INSERT INTO a VALUES (3, 3, 30)");
    fixture.database.execute("SELECT pg_advisory_lock(1)");
    try (PostgresConnection otherConnection = fixture.settings.connect()) {
      CompletableFuture<Void> load =
          CompletableFuture.runAsync(
              new StreamTableManager(otherConnection, fixture)::buildPendingStreams);
      waitUntilBlockedOnLock();
      fixture.commitStatements("UPDATE a SET v = v + 1", "DELETE FROM a WHERE id = 1");
      fixture.database.execute("SELECT pg_advisory_unlock(1)");
      load.get();
    }
    fixture.assertMatchesQuery("gated");
  }

  @Test
  void stagesLargeDeltaInTemporaryTables() {
    fixture.createTable("wide", "id int PRIMARY KEY, body text");
    fixture.createImmediateStream(
        "lengths",
        "SELECT length(body), count(*) FROM wide JOIN a ON a.k = wide.id % 3 GROUP BY 1");
    fixture.commitStatements("INSERT INTO wide VALUES (-1, 'x'), (-2, 'y'), (-3, 'y')");
    fixture.createImmediateStream(
        "totals",
        """
        SELECT id, (SELECT sum(length(body)) FROM wide w WHERE abs(w.id % 3) = k) FROM a
        WHERE EXISTS (SELECT FROM wide WHERE length(body) % 7 = k)\
        """);
    fixture.assertMaintained(
        "lengths",
        "INSERT INTO wide SELECT i, repeat('x', 1500 + i % 7) FROM generate_series(1, 12000) i; DELETE FROM wide WHERE id < 5");
    fixture.assertMatchesQuery("totals");
  }

  @Test
  void limitsRefreshHistorySize() {
    fixture.createImmediateStream("sums", SUMS_QUERY);
    String buildSchema = fixture.queryStreamColumn("sums", "state_schema");
    String refresh =
        "SELECT %1$s.refresh(false, ARRAY[ROW(1, 1, 1)::%1$s.change$1])".formatted(buildSchema);
    fixture.database.execute(
        refresh + " FROM generate_series(1, ?)", RefreshFunctionGenerator.MAX_HISTORY_ENTRIES + 10);
    assertThat(
            fixture.queryFirstColumn(
                "SELECT concat_ws(' ', mode, delta_rows_in, delta_rows_out, duration_ms > 0) FROM shoveler.refresh_history"))
        .hasSize(RefreshFunctionGenerator.MAX_HISTORY_ENTRIES)
        .containsOnly("DIFFERENTIAL 1 2 t");
  }
}
