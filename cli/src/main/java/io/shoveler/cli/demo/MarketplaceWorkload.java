package io.shoveler.cli.demo;

import com.google.common.base.Ticker;
import com.google.common.collect.ImmutableMap;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.stack.RowDigest;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** The demo's source database and its workload, which simulates GPU rentals and price changes. */
final class MarketplaceWorkload implements AutoCloseable {
  static final String DATABASE = "market";

  /** For each table, a query of its source columns that also runs on both targets. */
  static final ImmutableMap<String, String> QUERIES_BY_TABLE =
      ImmutableMap.of(
          "rentals",
          "SELECT id, customer, gpu, region, gpus, hourly_price, status, started_at, ended_at FROM public.rentals",
          "prices",
          "SELECT gpu, region, hourly_price, updated_at FROM public.prices");

  static final String GPUS_IN_USE_SQL =
      """
      SELECT gpu, sum(gpus) AS gpus, sum(gpus * hourly_price) AS per_hour
      FROM rentals WHERE status = 'active' GROUP BY gpu\
      """;

  private static final Duration TRANSACTION_INTERVAL = Duration.ofMillis(10);

  private static final String SETUP_SQL =
      """
      CREATE TABLE prices (
        gpu text,
        region text,
        hourly_price numeric(8,2) NOT NULL,
        updated_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (gpu, region));
      CREATE TABLE rentals (
        id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        customer text NOT NULL,
        gpu text NOT NULL,
        region text NOT NULL,
        gpus int NOT NULL,
        hourly_price numeric(8,2) NOT NULL,
        status text NOT NULL DEFAULT 'active',
        started_at timestamptz NOT NULL DEFAULT now(),
        ended_at timestamptz);
      ALTER TABLE prices REPLICA IDENTITY FULL;
      ALTER TABLE rentals REPLICA IDENTITY FULL;
      INSERT INTO prices
      SELECT gpu, region, price
      FROM (VALUES ('B200', 5.90), ('H100', 2.40), ('A100', 1.30), ('L40S', 0.85)) g(gpu, price),
           unnest(ARRAY['us-east', 'us-west', 'eu-north']) region\
      """;

  private static final String INSERT_RENTALS_SQL =
      """
      INSERT INTO rentals (customer, gpu, region, gpus, hourly_price)
      SELECT 'customer-' || random(1, 500), gpu, region, 1 << random(0, 3), hourly_price
      FROM prices ORDER BY random() LIMIT 4\
      """;

  private static final String RECENT_RENTAL_PREDICATE =
      " id = (SELECT max(id) - random(0, 999) FROM rentals) AND ended_at IS NULL";

  private static final List<String> TRANSACTION_STATEMENTS =
      List.of(
          INSERT_RENTALS_SQL,
          "UPDATE rentals SET status = CASE status WHEN 'active' THEN 'paused' ELSE 'active' END WHERE"
              + RECENT_RENTAL_PREDICATE,
          "UPDATE rentals SET status = 'completed', ended_at = now() WHERE"
              + RECENT_RENTAL_PREDICATE,
          "DELETE FROM rentals WHERE" + RECENT_RENTAL_PREDICATE,
          """
          UPDATE prices
          SET hourly_price = greatest(0.50, hourly_price + random(-0.02, 0.02)), updated_at = now()
          WHERE (gpu, region) = (SELECT gpu, region FROM prices ORDER BY random() LIMIT 1)\
          """);

  private final PostgresConnection database;
  private final Ticker ticker;
  private final InstantSource clock;
  private Instant lastCommitTime;

  MarketplaceWorkload(PostgresConnection database, Ticker ticker, InstantSource clock) {
    this.database = database;
    this.ticker = ticker;
    this.clock = clock;
    lastCommitTime = clock.instant();
    database.execute(SETUP_SQL);
    IntStream.range(0, 250).forEach(_ -> database.execute(INSERT_RENTALS_SQL));
  }

  /** Commits small transactions for {@code duration}. */
  void runTransactions(Duration duration) {
    long deadlineNanos = ticker.read() + duration.toNanos();
    while (ticker.read() - deadlineNanos < 0) {
      database.execute(String.join(";", TRANSACTION_STATEMENTS));
      lastCommitTime = clock.instant();
      LockSupport.parkNanos(TRANSACTION_INTERVAL.toNanos());
    }
  }

  Instant getLastCommitTime() {
    return lastCommitTime;
  }

  RowDigest computeDigest(String query) {
    return RowDigest.of(database.getJdbcConnection(), query);
  }

  @Override
  public void close() {
    database.close();
  }
}
