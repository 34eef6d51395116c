package io.shoveler.connect.metrics;

import java.util.Map;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/**
 * The metrics of one MBean, which is named {@code io.shoveler:type=…,connector="…",table="…"}.
 *
 * @param table the table name, or null for connector-level metrics
 */
public record MetricGroup(String type, @Nullable String table, Map<String, Number> metrics) {
  String buildObjectName(String connectorName) {
    return "io.shoveler:type=%s,connector=%s%s"
        .formatted(
            type,
            ObjectName.quote(connectorName),
            table == null ? "" : ",table=" + ObjectName.quote(table));
  }
}
