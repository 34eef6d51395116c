package io.shoveler.streams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import io.shoveler.core.TableName;
import io.shoveler.streams.compiler.RefreshMode;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests that stream tables are identical to their query results, including for values that are
 * equal but not identical.
 */
class ExactnessTest {
  private static final String[] TRANSACTIONS = {
    """
    INSERT INTO t VALUES
      (1, 1, 1.0, 'a', '1 mon', '{"a": 1.0}', '{"b":1}', 'x', '2024-03-10 23:30+00', 'sad', 1.5),
      (2, 1, 2.500, 'b''?', '2 days', '{"a": 2}', '[1, 2]', 'y', '2024-03-11 00:30+00', 'glad', -0.25),
      (3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
    INSERT INTO u VALUES (1, 'a', 1.00), (1, 'a', 1.00), (2, NULL, 7)\
    """,
    "UPDATE t SET n = 1.00, i = '30 days', jb = '{\"a\": 1.00}', j = '{\"b\": 1}', c = 'x  ' WHERE id = 1",
    "INSERT INTO t (id, k, n, s) VALUES (4, 2, 'NaN', 'c'), (5, 2, 'Infinity', 'd'), (6, 3, 1e-30, 'e')",
    "DELETE FROM t WHERE id IN (2, 4); UPDATE u SET k = 3 WHERE k = 2",
    """
    INSERT INTO t (id, k, s) SELECT 10 + g, 1, g || string_agg(md5(g || '.' || x), '')
    FROM generate_series(1, 2) g, generate_series(1, 300) x GROUP BY g;
    INSERT INTO u SELECT k, s FROM t WHERE id = 11\
    """,
    "DELETE FROM t WHERE id IN (5, 11); DELETE FROM u WHERE ctid = (SELECT min(ctid) FROM u)",
    "DELETE FROM t; DELETE FROM u"
  };

  private static final List<String> INCREMENTAL_QUERIES =
      List.of(
          "SELECT * FROM public.t",
          "SELECT n, i, jb, j, c FROM t",
          "TABLE u",
          "SELECT k, sum(n), avg(n), sum(i) AS span, sum(f) AS real, avg(id) AS mean FROM t GROUP BY k",
          "SELECT n, i, jb, c, count(*) FROM t GROUP BY n, i, jb, c",
          "SELECT s, m, count(*) FROM t GROUP BY s, m",
          "SELECT k, min(s), max(s) AS last, max(m) AS mood, bool_or(n > 2), stddev(id) FROM t GROUP BY k",
          "SELECT k, string_agg(s, '?' ORDER BY id), jsonb_agg(jb ORDER BY id) FROM t GROUP BY k",
          "SELECT t.id, t.s, t.j::text, count(u.k) FROM t LEFT JOIN u USING (k) GROUP BY t.id",
          "SELECT t.id, sum(u.n), sum(1.5) AS rows, count(*) FROM t LEFT JOIN u ON u.s = t.s::text GROUP BY t.id",
          "SELECT t.id, t.s, avg(u.n), sum(t.n), count(*) FROM t LEFT JOIN u USING (k) GROUP BY t.id",
          "SELECT t.id, sum(u.n), count(t.n) FROM t JOIN u USING (k) GROUP BY t.id HAVING count(*) > 1",
          "SELECT t.id, u.n, t.j FROM t JOIN u USING (n)",
          "SELECT s, t.id FROM t FULL JOIN u USING (s)",
          "SELECT k, u.n FROM t NATURAL LEFT JOIN u",
          "SELECT u.s, sum(t.n * 2.0 + t.id), count(*) FROM u JOIN t ON t.k = u.k GROUP BY u.s",
          "SELECT date_trunc('day', at) AS day, to_char(at, 'Mon'), count(*) FROM t GROUP BY 1, 2",
          "SELECT id, s FROM t ORDER BY s DESC NULLS LAST, id LIMIT 2",
          "SELECT id FROM t ORDER BY s COLLATE \"POSIX\", id OFFSET 1",
          "SELECT k FROM t UNION SELECT k FROM u UNION ALL SELECT NULL ORDER BY 1 LIMIT 3",
          "SELECT id, jb ? 'a' AS has, s ~~* '%?' AS \"like?\", $$';)$$ AS text FROM t -- ;",
          "SELECT id, e.key, e.value FROM t LEFT JOIN jsonb_each(t.jb) e ON true",
          "SELECT id, g, o FROM t, generate_series(1, k) WITH ORDINALITY AS x(g, o)",
          "SELECT id, label FROM t JOIN (VALUES (1, 'one'), (2, 'two')) v(k, label) USING (k)",
          "SELECT id, lag(n) OVER w, row_number() OVER (w ROWS 1 PRECEDING) FROM t WINDOW w AS (PARTITION BY k ORDER BY id)",
          "SELECT k, sum(count(*)) OVER (ORDER BY k) FROM t GROUP BY k",
          "SELECT id, ARRAY(SELECT u.n FROM u WHERE u.k = t.k ORDER BY 1) FROM t",
          "SELECT id, (SELECT sum(u.n) FROM u WHERE u.s = t.s) FROM t",
          "SELECT k, (SELECT count(*) FROM u WHERE u.k = t.k) FROM t GROUP BY k HAVING count(*) > (SELECT 0)",
          "SELECT t.id, top.n FROM t LEFT JOIN LATERAL (SELECT n FROM u WHERE u.k = t.k ORDER BY n LIMIT 1) top ON true",
          "SELECT t.id, x.* FROM t, LATERAL (SELECT count(*), max(u.s) FROM u WHERE u.k = t.k) x",
          "SELECT t.id, x.twice FROM t CROSS JOIN LATERAL (SELECT t.k * 2 AS twice) x",
          "SELECT k, count(DISTINCT (n, s)) FROM t GROUP BY k",
          "SELECT id FROM t WHERE n > (SELECT avg(n) FROM u) OR k < (SELECT count(*) FROM u)",
          "SELECT id FROM t WHERE n >= (SELECT avg(n) FROM u) AND (SELECT max(k) FROM u) > k",
          "SELECT id FROM t WHERE n * 1e400 < (SELECT max(n) * 1e400 FROM t) AND f <= (SELECT max(f) FROM t)",
          "SELECT id FROM t WHERE n * 1e-400 > (SELECT min(n) * 1e-400 FROM t)",
          "SELECT id FROM t WHERE at > (SELECT max(at) - interval '30 min' FROM t)",
          "SELECT id FROM t WHERE n = (SELECT min(n) FROM u HAVING count(*) > 2) AND s <= (SELECT max(s) FROM u)",
          "SELECT k FROM t GROUP BY k HAVING sum(n) > (SELECT sum(n) / 4 FROM u)",
          "SELECT id FROM t WHERE EXISTS (SELECT FROM u WHERE u.k + t.k > (SELECT max(k) FROM u))",
          "SELECT id FROM t WHERE EXISTS (SELECT FROM jsonb_each(t.jb) e WHERE e.key = 'a')",
          "SELECT id, (SELECT sum(x) FROM unnest(ARRAY[k, id]) x), 2 IN (SELECT x FROM generate_series(1, k) x) AS two FROM t",
          "SELECT id, x.* FROM t, ROWS FROM (generate_series(1, k), generate_series(1, 2)) x(a, b)",
          "SELECT id FROM t ORDER BY id LIMIT 9223372036854775807 OFFSET 1",
          "SELECT k, JSON_ARRAYAGG(id ORDER BY id RETURNING jsonb) FROM t GROUP BY k",
          "SELECT k, sum(n::numeric(9, 3)), avg(n::numeric(4, -1)) FROM t WHERE n <> 'Infinity' GROUP BY k",
          "SELECT id FROM t WHERE json_typeof(j) <> 'object' AND json_array_length(j) > 1",
          "SELECT k FROM (SELECT k FROM t) a JOIN (SELECT n AS k FROM u) b USING (k) FULL JOIN (SELECT id AS k FROM t) c USING (k)",
          "SELECT id, ARRAY(SELECT id FROM t ORDER BY 1 DESC), ARRAY(SELECT k FROM t GROUP BY k ORDER BY count(*), k LIMIT 2) AS rare FROM t",
          "SELECT id, ARRAY(SELECT g FROM generate_series(1, 5) g) FROM t WHERE k IN (VALUES (1), (3))",
          "SELECT array_agg(id ORDER BY id), count(*) FROM (SELECT id FROM t ORDER BY id DESC LIMIT 2) q",
          // Every tie-breaking order gives the same result here, provided that the CTE is evaluated
          // once.
          "WITH n AS (SELECT id, s, row_number() OVER () AS place FROM t) SELECT a.id, b.s FROM n a JOIN n b USING (place)",
          "SELECT max(id) - sum(DISTINCT id) AS zero, count(coalesce(s, '')) FROM (SELECT id, s FROM t LIMIT 1) q",
          "SELECT id FROM t JOIN (SELECT sum(k) AS total FROM u) a ON true JOIN (SELECT max(k) AS top FROM u) b ON top = id",
          "SELECT 1 AS one");

  private static StreamTableFixture fixture;

  @BeforeAll
  static void createTables() {
    fixture = createFixture();
  }

  private static StreamTableFixture createFixture() {
    StreamTableFixture newFixture = new StreamTableFixture();
    newFixture.database.execute("CREATE TYPE mood AS ENUM ('sad', 'glad')");
    newFixture.createTable(
        "t",
        """
        id int PRIMARY KEY, k int, n numeric, s varchar, i interval, jb jsonb, j json, c bpchar,
        at timestamptz, m mood, f float4\
        """);
    return newFixture.createTable("u", "k bigint, s text, n numeric");
  }

  @AfterAll
  static void close() {
    fixture.close();
  }

  @AfterEach
  void dropResult() {
    fixture
        .manager
        .findDefinition(new TableName("public", "result"))
        .ifPresent(definition -> fixture.manager.dropStream(definition.name()));
    fixture.commitStatements("DELETE FROM t", "DELETE FROM u");
  }

  static List<List<String>> partitionIncrementalQueries() {
    return Lists.partition(INCREMENTAL_QUERIES, 8);
  }

  /**
   * Runs several queries against the same transactions to save time. A failure reports its query.
   */
  @ParameterizedTest
  @MethodSource("partitionIncrementalQueries")
  void maintainsQueriesIncrementally(List<String> queries) {
    try (StreamTableFixture localFixture = createFixture()) {
      List<String> names = IntStream.range(0, queries.size()).mapToObj(i -> "q" + i).toList();
      Streams.forEachPair(names.stream(), queries.stream(), localFixture::createImmediateStream);
      for (String transaction : TRANSACTIONS) {
        localFixture.commitStatements(transaction.split(";", -1));
        names.forEach(localFixture::assertMatchesQuery);
      }
      assertThat(
              localFixture.queryFirstColumn(
                  "SELECT table_name FROM shoveler.refresh_history WHERE mode <> 'DIFFERENTIAL'"))
          .containsExactlyInAnyOrderElementsOf(names);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "SELECT k, count(*) FROM t GROUP BY ROLLUP (k) | grouping sets",
        "WITH RECURSIVE r(x) AS (SELECT id FROM t UNION SELECT x / 2 FROM r) SELECT x FROM r | WITH RECURSIVE",
        "SELECT to_jsonb(t) FROM t | whole row",
        "SELECT (SELECT to_jsonb(d) ->> x FROM unnest(ARRAY['id', d.s]) x LIMIT 1) AS v FROM t d | whole row",
        "SELECT array_agg(id) FROM (SELECT id FROM t ORDER BY id DESC) q | order of a subquery",
        "WITH q AS (SELECT id FROM t ORDER BY id DESC) SELECT id FROM q LIMIT 2 | order of a subquery",
        "SELECT ARRAY(SELECT id FROM t UNION SELECT k FROM u ORDER BY 1) | order of a subquery",
        "SELECT id FROM t WHERE at < 'now'::text::timestamptz | current time",
        "SELECT id FROM t WHERE at < now() | now()",
        "SELECT id FROM t WHERE at < current_date | current time",
        "SELECT generate_series(1, k::int) FROM u | set-returning",
        "SELECT t.id, t.s, count(*) FROM t, u GROUP BY t.id HAVING random() < 2 | random()"
      })
  void fallsBackToFullRefreshOrRejects(String query, String reason) {
    assertThatThrownBy(() -> fixture.createImmediateStream("result", query))
        .hasMessageContainingAll("public.result", "incrementally", reason);
    fixture.createStream("result", query, Duration.ZERO, RefreshMode.AUTO);
    assertThat(fixture.queryStreamColumn("result", "refresh_mode || full_reason"))
        .startsWith("FULL")
        .contains(reason);
    fixture.assertMaintained("result", TRANSACTIONS);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT t.id, 10 / (t.k - u.k) AS ratio FROM t JOIN u ON u.s = t.s",
        "SELECT t.id FROM t JOIN u ON u.s = t.s AND 10 / (t.k - u.k) <> 0",
        "SELECT t.id FROM t LEFT JOIN u ON u.s = t.s AND 10 / (t.k - u.k) <> 0",
        "SELECT id, (SELECT 10 / (t.k - u.k) FROM u WHERE u.s = t.s) AS ratio FROM t",
        "SELECT id, (SELECT k FROM u) FROM t",
        "SELECT * FROM (SELECT id, 10 / k AS ratio FROM t) q WHERE id <> 2",
        "SELECT id, CASE WHEN k <> 0 THEN (SELECT 10 / t.k FROM u) END AS ratio FROM t",
        "SELECT 10 / count(*) AS ratio FROM u"
      })
  void raisesNoErrorForRowsThatNeverCoexist(String query) {
    fixture.commitStatements(
        "INSERT INTO t (id, k, s) VALUES (1, 1, 'a'), (2, 0, 'b')",
        "INSERT INTO u VALUES (2, 'a')");
    fixture.createImmediateStream("result", query);
    fixture.assertMaintained(
        "result",
        "UPDATE t SET k = 2 WHERE id = 1; UPDATE u SET k = 1",
        "DELETE FROM u; UPDATE t SET k = 0 WHERE id = 1; INSERT INTO u VALUES (2, 'a'); UPDATE t SET k = 1 WHERE id = 1");
  }
}
