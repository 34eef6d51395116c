package io.shoveler.it;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.shoveler.stack.SinkTaskDriver;
import io.shoveler.transforms.FastJsonConverter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.header.ConnectHeaders;
import org.apache.kafka.connect.header.Header;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.storage.Converter;
import org.apache.kafka.connect.storage.HeaderConverter;
import org.apache.kafka.connect.storage.SimpleHeaderConverter;

/**
 * Replaces the broker and the worker's converters. A record whose key has a field {@code id} goes
 * to partition {@code id % 2}, and any other record to partition 0.
 */
final class InMemoryTopics {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  /** A serialized record. A null key or value is a JSON null. */
  record TopicRecord(
      String topic,
      int partition,
      long offset,
      long timestamp,
      Map<String, String> headers,
      JsonNode key,
      JsonNode value) {
    TopicPartition topicPartition() {
      return new TopicPartition(topic, partition);
    }
  }

  private final List<TopicRecord> records;
  private final InstantSource clock;
  private final Converter keyConverter = createConverter(true);
  private final Converter valueConverter = createConverter(false);
  private final HeaderConverter headerConverter = new SimpleHeaderConverter();

  InMemoryTopics(List<TopicRecord> initialRecords, InstantSource clock) {
    this.clock = clock;
    records = new ArrayList<>(initialRecords);
  }

  /** Returns the records of all topics, in the order in which they were appended. */
  List<TopicRecord> getRecords() {
    return List.copyOf(records);
  }

  RecordMetadata append(SourceRecord record) {
    String topic = record.topic();
    int partition =
        record.key() instanceof Struct key && key.schema().field("id") != null
            ? key.getInt32("id") % 2
            : 0;
    TopicPartition topicPartition = new TopicPartition(topic, partition);
    long offset = records.stream().filter(r -> r.topicPartition().equals(topicPartition)).count();
    long timestamp = clock.millis();
    Map<String, String> headers = new LinkedHashMap<>();
    for (Header header : record.headers()) {
      byte[] bytes =
          headerConverter.fromConnectHeader(topic, header.key(), header.schema(), header.value());
      headers.put(header.key(), new String(bytes, UTF_8));
    }
    records.add(
        new TopicRecord(
            topic,
            partition,
            offset,
            timestamp,
            headers,
            serialize(keyConverter, topic, record.keySchema(), record.key()),
            serialize(valueConverter, topic, record.valueSchema(), record.value())));
    return new RecordMetadata(topicPartition, offset, 0, timestamp, 0, 0);
  }

  List<TopicPartition> getPartitions() {
    return records.stream().map(TopicRecord::topicPartition).distinct().toList();
  }

  /**
   * Delivers the records that {@code sink} has not read and that match {@code filter}, which must
   * not leave offset gaps. Obeys the task's seeks.
   */
  void deliverRecords(SinkTaskDriver sink, Predicate<TopicRecord> filter) {
    while (true) {
      Map<TopicPartition, Long> positions = sink.getPositions();
      List<TopicRecord> batch =
          records.stream()
              .filter(record -> record.offset() >= positions.get(record.topicPartition()))
              .filter(filter)
              .toList();
      if (batch.isEmpty()) {
        return;
      }
      batch.forEach(record -> sink.seekPartition(record.topicPartition(), record.offset() + 1));
      sink.putRecords(batch.stream().map(this::toSinkRecord).toList());
    }
  }

  private SinkRecord toSinkRecord(TopicRecord record) {
    String topic = record.topic();
    SchemaAndValue key = deserialize(keyConverter, topic, record.key());
    SchemaAndValue value = deserialize(valueConverter, topic, record.value());
    ConnectHeaders headers = new ConnectHeaders();
    record
        .headers()
        .forEach((name, text) ->
            headers.add(name, headerConverter.toConnectHeader(topic, name, text.getBytes(UTF_8))));
    return new SinkRecord(
        topic,
        record.partition(),
        key.schema(),
        key.value(),
        value.schema(),
        value.value(),
        record.offset(),
        record.timestamp(),
        TimestampType.CREATE_TIME,
        headers);
  }

  private static Converter createConverter(boolean isKey) {
    Converter converter = new FastJsonConverter();
    converter.configure(Map.of(), isKey);
    return converter;
  }

  private static JsonNode serialize(Converter converter, String topic, Schema schema, Object data) {
    byte[] bytes = converter.fromConnectData(topic, schema, data);
    try {
      return bytes == null ? MAPPER.nullNode() : MAPPER.readTree(bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static SchemaAndValue deserialize(Converter converter, String topic, JsonNode json) {
    return converter.toConnectData(topic, json.isNull() ? null : json.toString().getBytes(UTF_8));
  }
}
