package io.shoveler.connect.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;

/** Pins the MBean names that docs/operations.md and the Prometheus rules rely on. */
final class MetricsBeanRegistryTest {
  private static final String TABLE_BEAN =
      "io.shoveler:type=table,connector=\"shop\",table=\"public.orders\"";
  private static final String SINK_BEAN = "io.shoveler:type=sink,connector=\"shop\"";
  private static final MetricGroup SINK_GROUP =
      new MetricGroup("sink", null, Map.of("parked-partitions", 0L));

  private final MBeanServer server = MBeanServerFactory.newMBeanServer();
  private final MetricsBeanRegistry registry = new MetricsBeanRegistry(server, "shop");

  @Test
  void quotesNamesAndKeepsValueTypes() throws JMException {
    Map<String, Number> metrics =
        new TreeMap<>(Map.of("changes-rate", 1.5, "lag-ms", 7L, "parked", 1));
    registry.publishMetrics(
        List.of(SINK_GROUP, new MetricGroup("table", "public.orders", metrics)));
    assertThat(listBeanNames()).containsExactlyInAnyOrder(SINK_BEAN, TABLE_BEAN);
    assertThat(server.getAttribute(new ObjectName(TABLE_BEAN), "lag-ms")).isEqualTo(7L);
    assertThat(server.getMBeanInfo(new ObjectName(TABLE_BEAN)).getAttributes())
        .extracting(attribute -> attribute.getName() + " " + attribute.getType())
        .containsExactly(
            "changes-rate java.lang.Double", "lag-ms java.lang.Long", "parked java.lang.Integer");
  }

  @Test
  void removesObsoleteBeansAndAttributes() throws JMException {
    registry.publishMetrics(
        List.of(
            SINK_GROUP,
            new MetricGroup("table", "public.orders", Map.of("lag-ms", 7L, "behind-ms", 9L))));
    registry.publishMetrics(
        List.of(new MetricGroup("table", "public.orders", Map.of("lag-ms", 8L))));
    assertThat(listBeanNames()).containsExactly(TABLE_BEAN);
    assertThat(
            server
                .getAttributes(new ObjectName(TABLE_BEAN), new String[] {"lag-ms", "behind-ms"})
                .asList())
        .extracting(attribute -> attribute.getName() + " " + attribute.getValue())
        .containsExactly("lag-ms 8");
  }

  @Test
  void publishesNothingAfterClose() throws JMException {
    registry.publishMetrics(List.of(SINK_GROUP));
    registry.close();
    registry.publishMetrics(List.of(SINK_GROUP));
    assertThat(listBeanNames()).isEmpty();
  }

  private List<String> listBeanNames() throws JMException {
    return server.queryNames(new ObjectName("io.shoveler:*"), null).stream()
        .map(ObjectName::toString)
        .toList();
  }
}
