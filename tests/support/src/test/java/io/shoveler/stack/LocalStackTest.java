package io.shoveler.stack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Tests broker and worker restarts in isolation. The integration tests cover the rest of the stack.
 */
@Tag("long")
class LocalStackTest {
  @Test
  void restartsBrokerAndWorkerAfterKill() throws Exception {
    try (LocalKafka kafka = LocalKafka.start();
        LocalConnect connect = LocalConnect.start(kafka, WorkerOptions.DEFAULT)) {
      kafka.createTopic("words", 3);
      try (var producer = kafka.createProducer(Map.of())) {
        producer.send(new ProducerRecord<>("words", "kept".getBytes(UTF_8))).get();
      }

      connect.kill();
      kafka.restart();
      connect.restart();

      try (var consumer = kafka.createConsumer("words")) {
        assertThat(consumer.assignment()).hasSize(3);
        assertThat(consumer.poll(Duration.ofMinutes(1)))
            .extracting(record -> new String(record.value(), UTF_8))
            .containsExactly("kept");
      }
      assertThat(connect.getClient().listConnectors()).isEmpty();
      assertThatThrownBy(
              () -> connect.getClient().createConnector("c", Map.of("connector.class", "Nothing")))
          .isInstanceOf(ConnectRestException.class)
          .hasMessageContaining("Nothing");
    }
  }
}
