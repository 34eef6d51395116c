package io.shoveler.connect.metrics;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The MBeans of one connector. Kafka's {@code JmxReporter} cannot produce them: it quotes a name's
 * values only if they contain special characters, whereas the Prometheus rules require quotes, and
 * it declares every attribute as a {@code double}.
 */
final class MetricsBeanRegistry implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(MetricsBeanRegistry.class);

  private final MBeanServer server;
  private final String connectorName;
  private final Map<String, DynamicMetricsBean> beansByName = new HashMap<>();
  private boolean closed;

  MetricsBeanRegistry(MBeanServer server, String connectorName) {
    this.server = server;
    this.connectorName = connectorName;
  }

  /** Replaces all MBeans with those of {@code groups}. Does nothing after {@link #close}. */
  synchronized void publishMetrics(List<MetricGroup> groups) {
    if (closed) {
      return;
    }
    Set<String> obsoleteNames = new HashSet<>(beansByName.keySet());
    try {
      for (MetricGroup group : groups) {
        String name = group.buildObjectName(connectorName);
        obsoleteNames.remove(name);
        DynamicMetricsBean bean = beansByName.get(name);
        if (bean == null) {
          bean = new DynamicMetricsBean(group.metrics());
          server.registerMBean(bean, new ObjectName(name));
          beansByName.put(name, bean);
        }
        bean.metrics = group.metrics();
      }
      for (String name : obsoleteNames) {
        beansByName.remove(name);
        server.unregisterMBean(new ObjectName(name));
      }
    } catch (JMException e) {
      LOG.warn("Cannot publish the metrics of connector {}: {}", connectorName, e.toString());
    }
  }

  @Override
  public synchronized void close() {
    publishMetrics(List.of());
    closed = true;
  }
}
