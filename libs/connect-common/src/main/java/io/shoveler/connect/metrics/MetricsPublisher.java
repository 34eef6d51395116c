package io.shoveler.connect.metrics;

import io.shoveler.core.db.DatabaseException;
import io.shoveler.core.db.PostgresConnection;
import java.lang.management.ManagementFactory;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Polls the metrics of one connector from its database every few seconds and publishes them over
 * JMX. They do not depend on a task, so they remain available when all tasks have failed.
 */
public final class MetricsPublisher implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(MetricsPublisher.class);
  private static final Duration POLL_INTERVAL = Duration.ofSeconds(5);

  /** An unresponsive database is reported as unreachable after this timeout. */
  private static final int NETWORK_TIMEOUT_MILLIS = 30_000;

  private final String connectorName;
  private final Supplier<PostgresConnection> connectionFactory;
  private final Function<PostgresConnection, List<MetricGroup>> metricsReader;
  private final MetricsBeanRegistry registry;
  private final ScheduledExecutorService executor;

  /** Accessed only by the executor's thread. */
  private @Nullable PostgresConnection database;

  public MetricsPublisher(
      String connectorName,
      Supplier<PostgresConnection> connectionFactory,
      Function<PostgresConnection, List<MetricGroup>> metricsReader) {
    this(connectorName, connectionFactory, metricsReader, POLL_INTERVAL);
  }

  MetricsPublisher(
      String connectorName,
      Supplier<PostgresConnection> connectionFactory,
      Function<PostgresConnection, List<MetricGroup>> metricsReader,
      Duration pollInterval) {
    this.connectorName = connectorName;
    this.connectionFactory = connectionFactory;
    this.metricsReader = metricsReader;
    registry = new MetricsBeanRegistry(ManagementFactory.getPlatformMBeanServer(), connectorName);
    executor =
        Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().name("shoveler-metrics-" + connectorName).daemon().factory());
    var _ =
        executor.scheduleWithFixedDelay(
            this::pollMetrics, 0, pollInterval.toNanos(), TimeUnit.NANOSECONDS);
  }

  /** Unregisters the MBeans, and closes the connection in the background after a running poll. */
  @Override
  public synchronized void close() {
    registry.close();
    if (!executor.isShutdown()) {
      executor.execute(this::closeConnection);
      executor.shutdown();
    }
  }

  private void pollMetrics() {
    try {
      if (database == null) {
        database = connectionFactory.get();
        database.getJdbcConnection().setNetworkTimeout(Runnable::run, NETWORK_TIMEOUT_MILLIS);
      }
      List<MetricGroup> groups = new ArrayList<>(metricsReader.apply(database));
      groups.add(createDatabaseUpMetric(true));
      registry.publishMetrics(groups);
    } catch (RuntimeException | SQLException e) {
      LOG.debug("Cannot read the metrics of connector {}: {}", connectorName, e.getMessage());
      registry.publishMetrics(List.of(createDatabaseUpMetric(false)));
      closeConnection();
    } catch (Error e) {
      // The executor cancels the job, and would otherwise discard the error.
      LOG.error("Stopped polling the metrics of connector {}", connectorName, e);
      closeConnection();
      throw e;
    }
  }

  private void closeConnection() {
    try {
      if (database != null) {
        database.close();
      }
    } catch (DatabaseException e) {
      LOG.debug(
          "Cannot close the metrics connection of connector {}: {}", connectorName, e.getMessage());
    } finally {
      database = null;
    }
  }

  private static MetricGroup createDatabaseUpMetric(boolean reachable) {
    return new MetricGroup("connector", null, Map.of("database-up", reachable ? 1 : 0));
  }
}
