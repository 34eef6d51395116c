package io.shoveler.it;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import com.google.common.util.concurrent.Uninterruptibles;
import io.shoveler.core.db.DatabaseException;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.LakeReader;
import io.shoveler.stack.JdbcSession;
import java.sql.Connection;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * Generates a workload on the source and verifies the targets against it. Triggers number and log
 * every row version, which gives history tables an independent test oracle.
 */
final class BankWorkload implements AutoCloseable {
  static final String ACCOUNTS = "accounts";

  /** A table with TOAST values, which the WAL omits from an update that does not change them. */
  static final String DOCUMENTS = "documents";

  static final List<String> KEYED_TABLES = List.of(ACCOUNTS, DOCUMENTS);
  static final List<String> TABLES = List.of(ACCOUNTS, DOCUMENTS, "entries");
  static final Map<String, String> STREAM_TABLES =
      Map.of(
          "branches",
          "SELECT concat_ws(' ', id % 7, count(*), sum(n), max(version)) AS line FROM accounts GROUP BY id % 7",
          "turnover",
          "SELECT concat_ws(' ', a.id % 5, count(*), sum(e.n)) AS line FROM accounts a JOIN entries e USING (id) GROUP BY a.id % 5");

  private static final String VERSION_EXPRESSION = "concat_ws(' ', id, n, version, md5(body))";
  private static final String SCHEMA_DDL =
      """
      CREATE TABLE accounts (id int PRIMARY KEY, n int, version bigint, body text);
      CREATE TABLE documents (LIKE accounts INCLUDING ALL);
      ALTER TABLE documents ALTER body SET STORAGE EXTERNAL;
      CREATE TABLE entries (id int, n int);
      ALTER TABLE entries REPLICA IDENTITY FULL;
      CREATE SCHEMA audit;
      CREATE SEQUENCE audit.numbers;
      CREATE TABLE audit.versions (of text, line text);
      CREATE FUNCTION audit.number() RETURNS trigger LANGUAGE plpgsql AS
        $$BEGIN NEW.version = nextval('audit.numbers'); RETURN NEW; END$$;
      CREATE FUNCTION audit.log() RETURNS trigger LANGUAGE plpgsql AS
        $$BEGIN INSERT INTO audit.versions SELECT TG_TABLE_NAME, %s FROM (SELECT NEW.*) r; RETURN NULL; END$$\
      """
          .formatted(VERSION_EXPRESSION);

  private final FaultTestCluster cluster;
  private final Random random;
  private final Set<String> resyncedTables = new HashSet<>();
  private volatile boolean running;
  private CompletableFuture<Void> loadFuture = CompletableFuture.completedFuture(null);

  BankWorkload(FaultTestCluster cluster, long seed) {
    this.cluster = cluster;
    random = new Random(seed);
    try (PostgresConnection source = cluster.openSource()) {
      source.executeVerbatim(SCHEMA_DDL);
      for (String table : KEYED_TABLES) {
        source.executeVerbatim(
            """
            CREATE TRIGGER number BEFORE INSERT OR UPDATE ON %1$s FOR EACH ROW EXECUTE FUNCTION audit.number();
            CREATE TRIGGER log AFTER INSERT OR UPDATE ON %1$s FOR EACH ROW EXECUTE FUNCTION audit.log()\
            """
                .formatted(table));
      }
      source.executeVerbatim(
          """
          INSERT INTO accounts SELECT generate_series(0, 999), 0, 0, 'new';
          INSERT INTO documents SELECT generate_series(0, 29), 0, 0, repeat('new', 900);
          INSERT INTO entries SELECT generate_series(0, 99) / 2, 0\
          """);
    }
  }

  void startLoad() {
    running = true;
    loadFuture =
        CompletableFuture.runAsync(this::runTransactions, task -> new Thread(task, "bank").start());
  }

  /** Stops the workload until {@link #startLoad} is called again. */
  @Override
  public void close() {
    running = false;
    loadFuture.join();
  }

  /**
   * Skips the version comparison for {@code table}, whose history may lack the versions lost from
   * its topic.
   */
  void recordResync(String table) {
    resyncedTables.add(table);
  }

  /**
   * Asserts that every mirror, history table and stream table matches the source, with no missing
   * or duplicate rows.
   */
  void assertTargetMatchesSource(TargetType targetType) {
    try (PostgresConnection source = cluster.openSource();
        PostgresConnection target = cluster.openTarget(targetType)) {
      for (Map.Entry<String, String> table : STREAM_TABLES.entrySet()) {
        assertSameRows(
            table.getKey() + " in " + targetType,
            queryLines(source.getJdbcConnection(), table.getValue()),
            queryLines(target.getJdbcConnection(), "SELECT line FROM " + table.getKey()));
      }
      if (targetType == TargetType.POSTGRES) {
        assertTablesMatch(targetType, source.getJdbcConnection(), target.getJdbcConnection());
        return;
      }
      try (LakeReader lake = cluster.openLake()) {
        assertTablesMatch(targetType, source.getJdbcConnection(), lake.getConnection());
      }
    }
  }

  private void assertTablesMatch(TargetType targetType, Connection source, Connection target) {
    String entriesQuery = "SELECT concat_ws(' ', id, n) FROM public.entries";
    assertSameRows(
        "entries in " + targetType,
        queryLines(source, entriesQuery),
        queryLines(target, entriesQuery));
    for (String table : KEYED_TABLES) {
      String description = table + " in " + targetType;
      String rowsQuery = "SELECT " + VERSION_EXPRESSION + " FROM public." + table;
      Multiset<String> currentRows = queryLines(source, rowsQuery);
      assertSameRows(description, currentRows, queryLines(target, rowsQuery));
      assertSameRows(
          "the current versions of " + description,
          currentRows,
          queryLines(target, rowsQuery + "_history WHERE _is_current"));
      if (!resyncedTables.contains(table)) {
        assertSameRows(
            "the history of " + description,
            queryLines(source, "SELECT line FROM audit.versions WHERE of = '" + table + "'"),
            queryLines(target, rowsQuery + "_history"));
      }
      assertThat(
              queryLines(
                  target,
                  """
                  SELECT concat_ws(' ', id, version, _valid_from, _valid_to, next, copies) FROM (
                    SELECT *, lead(_valid_from) OVER (PARTITION BY id ORDER BY _position) AS next,
                      count(*) OVER (PARTITION BY id, version, md5(body)) AS copies
                    FROM public.%s_history) v
                  WHERE copies > 1 OR coalesce(_valid_to, 'infinity') > next\
                  """
                      .formatted(table)))
          .as("the rows of %s whose versions repeat or overlap", description)
          .isEmpty();
    }
  }

  private static void assertSameRows(
      String description, Multiset<String> expected, Multiset<String> actual) {
    assertThat(
            Stream.of(
                    Multisets.difference(expected, actual), Multisets.difference(actual, expected))
                .map(rows -> rows.stream().sorted().limit(5).toList()))
        .as("missing and extra rows of %s", description)
        .containsOnly(List.of());
  }

  private static Multiset<String> queryLines(Connection connection, String sql) {
    return HashMultiset.create(
        Lists.transform(new JdbcSession(connection).queryRows(sql), row -> row.getFirst()));
  }

  private void runTransactions() {
    while (running) {
      try (PostgresConnection source = cluster.openSource()) {
        while (running) {
          source.executeVerbatim(
              Stream.generate(this::generateStatement)
                  .limit(1 + random.nextInt(5))
                  .collect(joining(";")));
          Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(25));
        }
      } catch (DatabaseException e) {
        if (!e.isRetriable()) {
          throw e;
        }
        Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(100));
      }
    }
  }

  private String generateStatement() {
    boolean useDocumentsTable = random.nextInt(3) == 0;
    int keyCount = useDocumentsTable ? 40 : 1200;
    String template =
        switch (random.nextInt(12)) {
          case 0, 1 -> "INSERT INTO %1$s VALUES (%2$d, %4$d, 0, %5$s) ON CONFLICT DO NOTHING";
          case 2 -> "DELETE FROM %1$s WHERE id = %2$d";
          case 3 ->
              "UPDATE %1$s SET id = %3$d WHERE id = %2$d AND NOT EXISTS (SELECT FROM %1$s WHERE id = %3$d)";
          case 4 -> "UPDATE %1$s SET body = %5$s WHERE id = %2$d";
          case 5, 6 -> "INSERT INTO entries VALUES (%2$d, %4$d), (%2$d, %4$d)";
          case 7 ->
              "DELETE FROM entries WHERE ctid = (SELECT min(ctid) FROM entries WHERE id >= %2$d)";
          case 8 ->
              random.nextInt(12) == 0
                  ? "UPDATE accounts SET n = n + 1 WHERE id %% 5 = %4$d %% 5"
                  : "UPDATE entries SET n = n + 1 WHERE id = %2$d";
          default -> "UPDATE %1$s SET n = n + %4$d WHERE id = %2$d";
        };
    return template.formatted(
        useDocumentsTable ? DOCUMENTS : ACCOUNTS,
        random.nextInt(keyCount),
        random.nextInt(keyCount),
        random.nextInt(10),
        "repeat('%06d', %d)".formatted(random.nextInt(1_000_000), useDocumentsTable ? 450 : 1));
  }
}
