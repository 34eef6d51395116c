package io.shoveler.streams;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests that aggregates that a join or a subquery reads are exact, and are stored only once. */
class AggregatePushdownTest {
  private final StreamTableFixture fixture = new StreamTableFixture();

  @BeforeEach
  void createTables() {
    fixture.createTable("orders", "id int PRIMARY KEY, kind text, cap int");
    fixture.createTable(
        "lines",
        """
        order_id bigint, place int, kind text, price numeric(9, 2), discount numeric(4, 3),
        lot numeric(4, -1), PRIMARY KEY (order_id, place)\
        """);
    fixture.commitStatements(
        "INSERT INTO orders VALUES (1, 'a', 5), (2, 'b', 7), (3, NULL, 1)",
        """
        INSERT INTO lines SELECT g % 4, g, (ARRAY['a', 'b'])[g % 3], g / 10.0, g % 7 / 100.0, g
        FROM generate_series(1, 400) g\
        """);
  }

  @AfterEach
  void close() {
    fixture.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "SELECT o.kind, sum(price * (1 - discount)), avg(lot * 0.50 + place), count(*) FROM lines JOIN orders o ON id = order_id GROUP BY 1 | 3",
        "SELECT id, l.kind, sum(price - lot), sum(cap) AS caps FROM orders JOIN lines l ON id = order_id GROUP BY 1, 2 | 3",
        "SELECT id, total FROM orders o JOIN (SELECT kind, order_id, max(price) AS total FROM lines GROUP BY 1, 2) l ON order_id = id AND l.kind = o.kind | 3",
        "SELECT cap, sum(price) FROM orders o JOIN lines l ON l.kind = o.kind AND order_id = id GROUP BY 1 | 3",
        "SELECT id, (SELECT avg(price * price) FROM lines l WHERE l.kind = o.kind AND order_id = id) FROM orders o | 2",
        "SELECT id, sum(price * discount), count(*) FROM orders LEFT JOIN lines ON id = order_id GROUP BY 1 | 2",
        "WITH t AS (SELECT order_id, sum(price) AS n FROM lines GROUP BY 1) SELECT a.order_id, b.n FROM t a JOIN t b ON b.order_id = a.order_id + 1 | 3"
      })
  void maintainsJoinedAggregates(String query, int expectedStateTableCount) {
    fixture.createImmediateStream("result", query);
    fixture.assertMaintained(
        "result",
        "UPDATE lines SET price = 'NaN' WHERE place = 1; UPDATE orders SET kind = 'a' WHERE id = 2",
        "UPDATE lines SET price = NULL, order_id = 2 WHERE place = 1; UPDATE orders SET cap = 0",
        "DELETE FROM lines WHERE order_id = 1; INSERT INTO orders VALUES (0, 'b', 2)",
        "DELETE FROM orders WHERE id = 2; UPDATE lines SET order_id = 1 WHERE order_id = 2",
        "UPDATE lines SET price = 0, discount = 0, lot = 0, kind = 'a'",
        "DELETE FROM lines");
    assertThat(
            fixture.queryFirstColumn(
                "SELECT tablename FROM pg_tables WHERE schemaname = '%s' AND tablename ~ '^(bag|groups)'"
                    .formatted(fixture.queryStreamColumn("result", "state_schema"))))
        .hasSize(expectedStateTableCount);
  }
}
