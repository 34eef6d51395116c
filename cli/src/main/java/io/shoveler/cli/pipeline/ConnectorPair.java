package io.shoveler.cli.pipeline;

import io.shoveler.core.ShovelerException;
import io.shoveler.sink.SinkComponentFactory;
import io.shoveler.source.PostgresSourceConnector;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.kafka.connect.connector.Connector;
import org.apache.kafka.connect.sink.SinkConnector;
import org.apache.kafka.connect.sink.SinkRecord;

/** The settings of a source connector and of a sink connector that reads its topics. */
public record ConnectorPair(Map<String, String> source, Map<String, String> sink) {

  public SinkComponentFactory createSinkComponents() {
    return ConnectorResolver.createSinkComponents(sink);
  }

  /**
   * Returns the pseudo-topic under which {@code shoveler run} stores the source's offset and record
   * count. It is not a valid Kafka topic name.
   */
  public String getRunTopic() {
    return "run:" + source.get("topic.prefix");
  }

  /**
   * Returns the errors that a Connect worker would report, each with its connector and key. Has no
   * side effects.
   */
  public List<String> findValidationErrors() {
    List<String> errors = new ArrayList<>();
    validateConnector(new PostgresSourceConnector(), source, errors);
    validateConnector(ConnectorResolver.createSinkConnector(sink), sink, errors);
    return errors;
  }

  private static void validateConnector(
      Connector connector, Map<String, String> settings, List<String> errors) {
    BiConsumer<String, String> addError =
        (key, message) -> errors.add(settings.get("name") + ": " + key + ": " + message);
    connector
        .validate(settings)
        .configValues()
        .forEach(value ->
            value.errorMessages().forEach(message -> addError.accept(value.name(), message)));
    if (connector instanceof SinkConnector
        && settings.getOrDefault("topics", "").isBlank()
            == settings.getOrDefault("topics.regex", "").isBlank()) {
      addError.accept("topics", "Set either topics or topics.regex.");
    }
    try {
      new TransformChain<SinkRecord>(settings).close();
    } catch (ShovelerException e) {
      addError.accept("transforms", e.getMessage());
    }
  }
}
