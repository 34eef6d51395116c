package io.shoveler.connect.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.reflect.Reflection;
import io.shoveler.core.TransientException;
import io.shoveler.core.db.PostgresConnection;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
final class MetricsPublisherTest {
  private final MBeanServer server = ManagementFactory.getPlatformMBeanServer();
  private final BlockingQueue<String> calls = new LinkedBlockingQueue<>();
  private final Semaphore readPermits = new Semaphore(0);
  private final AtomicInteger readCount = new AtomicInteger();

  @Test
  void reconnectsAfterFailureAndClosesWithoutWaiting() throws JMException, InterruptedException {
    var connectorBean = new ObjectName("io.shoveler:type=connector,connector=\"polled\"");
    var slotBean = new ObjectName("io.shoveler:type=slot,connector=\"polled\"");
    try (var _ =
        new MetricsPublisher(
            "polled", this::openConnection, _ -> readMetrics(), Duration.ofNanos(1))) {
      awaitCalls("setNetworkTimeout", "read");
      readPermits.release();
      awaitCalls("read");
      assertThat(server.getAttribute(connectorBean, "database-up")).isEqualTo(1);
      assertThat(server.isRegistered(slotBean)).isTrue();

      readPermits.release();
      awaitCalls("close", "setNetworkTimeout", "read");
      assertThat(server.getAttribute(connectorBean, "database-up")).isEqualTo(0);
      assertThat(server.isRegistered(slotBean)).isFalse();
    }
    readPermits.release();
    awaitCalls("close");
    assertThat(server.isRegistered(connectorBean)).isFalse();
  }

  private PostgresConnection openConnection() {
    return new PostgresConnection(
        Reflection.newProxy(Connection.class, (_, method, _) -> calls.add(method.getName())));
  }

  /** Waits for a permit. The second call fails. */
  private List<MetricGroup> readMetrics() {
    calls.add("read");
    readPermits.acquireUninterruptibly();
    if (readCount.incrementAndGet() == 2) {
      throw new TransientException("connection lost");
    }
    return List.of(new MetricGroup("slot", null, Map.of("active", 1)));
  }

  private void awaitCalls(String... expectedCalls) throws InterruptedException {
    for (String expectedCall : expectedCalls) {
      assertThat(calls.take()).isEqualTo(expectedCall);
    }
  }
}
