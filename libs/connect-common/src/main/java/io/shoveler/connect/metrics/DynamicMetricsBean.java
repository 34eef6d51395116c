package io.shoveler.connect.metrics;

import com.google.common.collect.Maps;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.DynamicMBean;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;

/** A read-only MBean with one attribute per metric. */
final class DynamicMetricsBean implements DynamicMBean {
  volatile Map<String, Number> metrics;

  DynamicMetricsBean(Map<String, Number> metrics) {
    this.metrics = metrics;
  }

  @Override
  public Object getAttribute(String name) throws AttributeNotFoundException {
    return Optional.ofNullable(metrics.get(name))
        .orElseThrow(() -> new AttributeNotFoundException(name));
  }

  @Override
  public AttributeList getAttributes(String[] names) {
    AttributeList attributes = new AttributeList();
    Maps.filterKeys(metrics, List.of(names)::contains)
        .forEach((name, metric) -> attributes.add(new Attribute(name, metric)));
    return attributes;
  }

  @Override
  public MBeanInfo getMBeanInfo() {
    MBeanAttributeInfo[] attributes =
        metrics.entrySet().stream()
            .map(metric ->
                new MBeanAttributeInfo(
                    metric.getKey(),
                    metric.getValue().getClass().getName(),
                    metric.getKey(),
                    true,
                    false,
                    false))
            .toArray(MBeanAttributeInfo[]::new);
    return new MBeanInfo(getClass().getName(), "Shoveler", attributes, null, null, null);
  }

  @Override
  public void setAttribute(Attribute attribute) throws AttributeNotFoundException {
    throw new AttributeNotFoundException(attribute.getName() + " is read-only");
  }

  @Override
  public AttributeList setAttributes(AttributeList attributes) {
    return new AttributeList();
  }

  @Override
  public Object invoke(String action, Object[] arguments, String[] signature) {
    throw new UnsupportedOperationException(action);
  }
}
