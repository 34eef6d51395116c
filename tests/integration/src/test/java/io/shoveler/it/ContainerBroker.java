package io.shoveler.it;

import io.shoveler.stack.Broker;
import io.shoveler.stack.ShutdownRegistry;
import org.testcontainers.kafka.KafkaContainer;

/** Runs a Kafka broker in Docker for the {@code testcontainers} profile. */
final class ContainerBroker implements Broker {
  private final KafkaContainer container;

  ContainerBroker(String image) {
    container =
        new KafkaContainer(image).withEnv("KAFKA_MESSAGE_MAX_BYTES", String.valueOf(64 << 20));
    ShutdownRegistry.registerResource(this);
    container.start();
  }

  @Override
  public String getBootstrapServers() {
    return container.getBootstrapServers();
  }

  @Override
  public void close() {
    container.stop();
  }
}
