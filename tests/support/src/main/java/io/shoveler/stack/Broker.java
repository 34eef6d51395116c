package io.shoveler.stack;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A single-node Kafka cluster. The caller must close the clients that it creates. */
public interface Broker extends AutoCloseable {
  String getBootstrapServers();

  @Override
  void close();

  /**
   * Returns a new map with {@code bootstrap.servers} and {@code overrides}, which take precedence.
   */
  default Map<String, Object> buildClientProperties(Map<String, ?> overrides) {
    Map<String, Object> properties = new HashMap<>();
    properties.put("bootstrap.servers", getBootstrapServers());
    properties.putAll(overrides);
    return properties;
  }

  default Admin createAdmin() {
    return Admin.create(buildClientProperties(Map.of()));
  }

  default KafkaProducer<byte[], byte[]> createProducer(Map<String, ?> overrides) {
    return new KafkaProducer<>(
        buildClientProperties(overrides), new ByteArraySerializer(), new ByteArraySerializer());
  }

  /**
   * Creates a {@code read_committed} consumer, without a group, that reads {@code topic} from the
   * earliest offset.
   */
  default KafkaConsumer<byte[], byte[]> createConsumer(String topic) {
    var consumer =
        new KafkaConsumer<>(
            buildClientProperties(
                Map.of("auto.offset.reset", "earliest", "isolation.level", "read_committed")),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer());
    consumer.assign(
        consumer.partitionsFor(topic).stream()
            .map(partition -> new TopicPartition(topic, partition.partition()))
            .toList());
    return consumer;
  }

  /** Creates a topic that was just deleted, and retries until the deletion has completed. */
  default void recreateTopic(String name, int partitionCount) {
    Poller.DEFAULT.retryAction(() -> createTopic(name, partitionCount), _ -> true);
  }

  default void createTopic(String name, int partitionCount) {
    try (Admin admin = createAdmin()) {
      var topic = new NewTopic(name, partitionCount, (short) 1);
      admin.createTopics(List.of(topic)).all().toCompletionStage().toCompletableFuture().join();
    }
  }
}
