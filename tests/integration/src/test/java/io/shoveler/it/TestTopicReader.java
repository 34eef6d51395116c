package io.shoveler.it;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.shoveler.core.Json;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** Reads topics with a plain Kafka consumer. */
final class TestTopicReader {
  private TestTopicReader() {}

  /**
   * Passes every record up to the current end offsets to {@code action}, in offset order within
   * each partition.
   */
  static void forEachRecord(String topic, Consumer<ConsumerRecord<byte[], byte[]>> action) {
    try (KafkaConsumer<byte[], byte[]> consumer = SharedStack.getKafka().createConsumer(topic)) {
      Map<TopicPartition, Long> endOffsets = consumer.endOffsets(consumer.assignment());
      while (endOffsets.entrySet().stream()
          .anyMatch(endOffset -> consumer.position(endOffset.getKey()) < endOffset.getValue())) {
        consumer.poll(Duration.ofMillis(100)).forEach(action);
      }
    }
  }

  static List<ConsumerRecord<byte[], byte[]>> readRecords(String topic) {
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    forEachRecord(topic, records::add);
    return records;
  }

  static long sumEndOffsets(String topic) {
    try (KafkaConsumer<byte[], byte[]> consumer = SharedStack.getKafka().createConsumer(topic)) {
      return consumer.endOffsets(consumer.assignment()).values().stream()
          .mapToLong(Long::longValue)
          .sum();
    }
  }

  static List<JsonNode> readJsonValues(String topic) {
    return readRecords(topic).stream()
        .filter(record -> record.value() != null)
        .map(record -> Json.deserialize(new String(record.value(), UTF_8), JsonNode.class))
        .toList();
  }
}
