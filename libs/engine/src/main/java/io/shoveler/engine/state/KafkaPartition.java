package io.shoveler.engine.state;

import com.fasterxml.jackson.annotation.JsonProperty;

/** A Kafka partition. */
public record KafkaPartition(
    @JsonProperty("topic") String topic, @JsonProperty("number") int number) {
  @Override
  public String toString() {
    return topic + ":" + number;
  }
}
