package io.shoveler.streams;

import static org.assertj.core.api.Assertions.assertThat;

import io.shoveler.core.TableName;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.streams.compiler.RefreshMode;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Regression tests for bugs that other incremental view maintenance engines have had. */
class KnownBugsTest {
  private static final String JOIN_QUERY =
      "SELECT a.id, a.v, b.v AS other FROM a JOIN b ON a.k = b.k";

  private final StreamTableFixture fixture =
      new StreamTableFixture()
          .createTable("a", "id int PRIMARY KEY, k int, v int")
          .createTable("b", "id int PRIMARY KEY, k int, v int");

  @AfterEach
  void close() {
    fixture.close();
  }

  private void assertMaintained(String query, String... transactions) {
    fixture.createImmediateStream("result", query);
    fixture.assertMaintained("result", transactions);
  }

  @Test
  void joinsRowsInsertedIntoBothInputs() {
    assertMaintained(JOIN_QUERY, "INSERT INTO a VALUES (1, 1, 1); INSERT INTO b VALUES (1, 1, 2)");
    assertThat(fixture.queryFirstColumn("SELECT other FROM result")).containsExactly("2");
  }

  @Test
  void retractsRowsDeletedFromBothInputs() {
    assertMaintained(
        JOIN_QUERY,
        "INSERT INTO a VALUES (1, 1, 1); INSERT INTO b VALUES (1, 1, 2)",
        "DELETE FROM a; DELETE FROM b");
  }

  @Test
  void appliesUpdatesToBothJoinInputs() {
    assertMaintained(
        JOIN_QUERY,
        "INSERT INTO a SELECT i, i % 20, i FROM generate_series(1, 200) i",
        "INSERT INTO b SELECT i, i, i FROM generate_series(0, 19) i",
        "UPDATE a SET v = -v WHERE id < 50; UPDATE b SET v = 0 WHERE id < 10");
  }

  @Test
  void appliesGroupKeyUpdateWithDelete() {
    assertMaintained(
        "SELECT b.v, count(*) FROM a JOIN b ON a.k = b.k GROUP BY b.v",
        "INSERT INTO a VALUES (1, 1, 0), (2, 1, 0); INSERT INTO b VALUES (1, 1, 7)",
        "UPDATE b SET v = 8; DELETE FROM a WHERE id = 1");
  }

  @Test
  void maintainsFullJoinWhenOnlyMatchChanges() {
    assertMaintained(
        "SELECT k, a.id, b.id AS other FROM a FULL JOIN b USING (k)",
        "INSERT INTO a VALUES (1, 1, 0); INSERT INTO b VALUES (1, 1, 0)",
        "DELETE FROM b; INSERT INTO b VALUES (2, 1, 0)",
        "DELETE FROM b",
        "INSERT INTO b VALUES (3, 1, 0)",
        "DELETE FROM a");
  }

  @Test
  void matchesSecondOuterJoinDespiteNullKey() {
    assertMaintained(
        "SELECT a.id, x.id AS x, y.id AS y FROM a LEFT JOIN b x ON x.k = a.k LEFT JOIN b y ON y.v = a.v",
        "INSERT INTO a VALUES (1, NULL, 5)",
        "INSERT INTO b VALUES (1, NULL, 5)",
        "DELETE FROM b");
  }

  @Test
  void groupsNullKeys() {
    assertMaintained(
        "SELECT k, count(*) FROM a GROUP BY k",
        "INSERT INTO a VALUES (1, NULL, 0)",
        "INSERT INTO a VALUES (2, NULL, 0)",
        "DELETE FROM a");
  }

  @Test
  void returnsNullForSumOfNulls() {
    assertMaintained(
        "SELECT k, sum(v), avg(v) FROM a GROUP BY k",
        "INSERT INTO a VALUES (1, 1, 5), (2, 1, NULL), (3, 2, NULL)",
        "DELETE FROM a WHERE id = 1");
  }

  @Test
  void recomputesMinAndMaxOverOuterJoins() {
    assertMaintained(
        """
        SELECT a.k, min(y.v), max(y.v) FROM a LEFT JOIN b x ON x.k = a.k LEFT JOIN b y ON y.id = x.id
        GROUP BY a.k\
        """,
        "INSERT INTO a VALUES (1, 1, 0); INSERT INTO b VALUES (1, 1, 1), (2, 1, 2), (3, 1, 3)",
        "DELETE FROM b WHERE v <> 2",
        "DELETE FROM b");
  }

  @Test
  void keepsSumOfGroupFilteredByHaving() {
    assertMaintained(
        "SELECT k, sum(v) FROM a GROUP BY k HAVING sum(v) > 100",
        "INSERT INTO a VALUES (1, 1, 90)",
        "INSERT INTO a VALUES (2, 1, 20)");
    assertThat(fixture.queryFirstColumn("SELECT sum FROM result")).containsExactly("110");
  }

  @Test
  void appliesUpdateThatChangesCaseBranch() {
    assertMaintained(
        "SELECT k, sum(CASE WHEN v IN (1, 2) THEN 1 ELSE 0 END) FROM a GROUP BY k",
        "INSERT INTO a VALUES (1, 1, 1), (2, 1, 3)",
        "UPDATE a SET v = 4 WHERE id = 1",
        "UPDATE a SET v = 2");
  }

  @Test
  void retractsPreviousMaximum() {
    assertMaintained(
        """
        WITH revenue AS (SELECT k, sum(v) AS total FROM a GROUP BY k)
        SELECT k, total FROM revenue WHERE total = (SELECT max(total) FROM revenue)\
        """,
        "INSERT INTO a VALUES (1, 1, 10), (2, 2, 5)",
        "INSERT INTO a VALUES (3, 2, 6)",
        "UPDATE a SET v = 11 WHERE id = 1");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "EXISTS (SELECT FROM b WHERE b.k = a.k)",
        "NOT EXISTS (SELECT FROM b WHERE b.k = a.k)",
        "(k, v) NOT IN (SELECT k, v FROM b)"
      })
  void appliesDeltasToBothSidesOfSubquery(String condition) {
    assertMaintained(
        "SELECT id FROM a WHERE " + condition,
        "INSERT INTO a VALUES (1, 1, 1), (2, 2, NULL); INSERT INTO b VALUES (1, 1, NULL)",
        "UPDATE a SET k = 3 WHERE id = 1; UPDATE b SET k = 2",
        "UPDATE b SET k = NULL, v = 1; INSERT INTO a VALUES (3, 3, 3)",
        "DELETE FROM b; DELETE FROM a WHERE id = 2");
  }

  @Test
  void keepsMultiplicityWhenKeyIsNotSelected() {
    assertMaintained(
        "SELECT b.v FROM a JOIN b ON a.k = b.k",
        "INSERT INTO a VALUES (1, 1, 0), (2, 1, 0), (3, 1, 0); INSERT INTO b VALUES (1, 1, 7)",
        "DELETE FROM a WHERE id = 2",
        "UPDATE a SET id = id + 10",
        "DELETE FROM a");
  }

  @Test
  void keepsFloatSumExactAndRetractsInfinity() {
    fixture.createTable("f", "id int PRIMARY KEY, x float8");
    assertMaintained(
        "SELECT sum(x), avg(x) FROM f",
        "INSERT INTO f VALUES (1, 0.1), (2, 0.2)",
        "INSERT INTO f VALUES (3, 'Infinity')",
        "INSERT INTO f VALUES (4, '-Infinity')",
        "DELETE FROM f WHERE id = 3",
        "UPDATE f SET x = 'NaN' WHERE id = 4",
        "UPDATE f SET x = 1e150 WHERE id = 4",
        "DELETE FROM f WHERE id > 1");
    fixture.commitStatements(
        "DELETE FROM f", "INSERT INTO f SELECT i, i / 10.0 FROM generate_series(1, 10) i");
    fixture.commitStatements("INSERT INTO f SELECT i, i / 10.0 FROM generate_series(11, 20) i");
    assertThat(fixture.queryFirstColumn("SELECT sum FROM result")).containsExactly("21");
  }

  @Test
  void keepsDeltaCommittedAfterConcurrentRefresh() {
    fixture.createStream(
        "result", "SELECT sum(v) FROM a", Duration.ofHours(1), RefreshMode.DIFFERENTIAL);
    TableName name = new TableName("public", "result");
    try (PostgresConnection otherConnection = fixture.settings.connect()) {
      fixture.runInTransaction(collector -> {
        // The second batch flushes the first to the queue, where it is not yet committed.
        fixture.executeAndCapture("INSERT INTO a VALUES (1, 1, 1)", collector);
        fixture.executeAndCapture("INSERT INTO a VALUES (2, 1, 1)", collector);
        new StreamTableManager(otherConnection, fixture).refreshStream(name, false);
      });
    }
    assertThat(fixture.queryFirstColumn("SELECT sum FROM result")).containsExactly("null");
    fixture.manager.refreshStream(name, false);
    fixture.assertMatchesQuery("result");
  }

  @Test
  void keepsQueuedDeltasOfOtherStreamTables() {
    fixture.createStream(
        "first", "SELECT id, v FROM a", Duration.ofHours(1), RefreshMode.DIFFERENTIAL);
    fixture.createStream(
        "second", "SELECT v FROM a", Duration.ofHours(1), RefreshMode.DIFFERENTIAL);
    fixture.commitStatements("INSERT INTO a VALUES (1, 1, 1)", "UPDATE a SET v = 2");
    for (String name : List.of("first", "second")) {
      fixture.manager.refreshStream(new TableName("public", name), false);
      assertThat(fixture.queryFirstColumn("SELECT v FROM " + name)).containsExactly("2");
    }
  }
}
