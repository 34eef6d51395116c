package io.shoveler.it;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shoveler.core.db.PostgresConnection;
import io.shoveler.stack.SinkTaskDriver;
import io.shoveler.transforms.FastJsonConverter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.header.ConnectHeaders;
import org.apache.kafka.connect.sink.SinkRecord;

/**
 * Drives a sink task directly against a real target, to test delivery orders that a broker cannot
 * produce on demand. The task's partitions are closed and reopened after each batch.
 */
final class SinkTaskHarness implements AutoCloseable {
  static final String TOPIC = "db.public.t";
  private static final List<TopicPartition> PARTITIONS =
      IntStream.range(0, 3)
          .mapToObj(partitionNumber -> new TopicPartition(TOPIC, partitionNumber))
          .toList();

  /** A record without an offset. The harness assigns one on delivery. */
  record TestRecord(int partition, SchemaAndValue key, SchemaAndValue value, List<String> headers) {
    TestRecord withPartition(int newPartition) {
      return new TestRecord(newPartition, key, value, headers);
    }

    TestRecord withHeader(String name) {
      return new TestRecord(partition, key, value, List.of(name));
    }
  }

  final TargetDatabase target;
  private final long[] nextOffsets = new long[PARTITIONS.size()];
  private SinkTaskDriver task;

  SinkTaskHarness(TargetType targetType, String... settings) {
    target = TargetDatabase.createWithStateSchema(targetType);
    restartTask(settings);
  }

  /**
   * Returns a record converted from schemaless JSON. Single quotes in {@code key} and {@code value}
   * become double quotes.
   */
  static TestRecord createJsonRecord(String key, String value) {
    try (FastJsonConverter converter = new FastJsonConverter()) {
      converter.configure(Map.of("schemas.enable", "false"), false);
      Function<String, SchemaAndValue> parseJson =
          text ->
              converter.toConnectData(
                  TOPIC, text == null ? null : text.replace('\'', '"').getBytes(UTF_8));
      return new TestRecord(0, parseJson.apply(key), parseJson.apply(value), List.of());
    }
  }

  SinkTaskHarness restartTask(String... settings) {
    if (task != null) {
      task.close();
    }
    task =
        new SinkTaskDriver(
            PipelineFixture.withOverrides(
                target.buildSinkSettings(Map.of("name", "direct")), settings),
            PARTITIONS);
    // The next record reuses the offset of a rejected record. Otherwise the sink would detect an
    // offset gap.
    try (PostgresConnection database = target.openConnection()) {
      database
          .newBatch()
          .addQuery(
              "SELECT partition, coalesce(next_offset, 0) FROM shoveler.offsets",
              row -> nextOffsets[row.getInt(1)] = row.getLong(2))
          .execute();
    }
    return this;
  }

  /** Delivers the records as one batch. */
  SinkTaskHarness deliverBatch(TestRecord... messages) {
    List<SinkRecord> records = new ArrayList<>();
    for (TestRecord message : messages) {
      ConnectHeaders headers = new ConnectHeaders();
      message.headers().forEach(name -> headers.addString(name, "{}"));
      records.add(
          new SinkRecord(
              TOPIC,
              message.partition(),
              message.key().schema(),
              message.key().value(),
              message.value().schema(),
              message.value().value(),
              nextOffsets[message.partition()]++,
              0L,
              TimestampType.CREATE_TIME,
              headers));
    }
    task.putRecords(records);
    task.reassignPartitions();
    return this;
  }

  /**
   * Deletes the stored offsets and restarts each partition at offset 0, as an offset reset does.
   */
  SinkTaskHarness resetOffsets() {
    Arrays.fill(nextOffsets, 0);
    try (PostgresConnection database = target.openConnection()) {
      database.execute("DELETE FROM shoveler.offsets");
    }
    task.reassignPartitions();
    return this;
  }

  SinkTaskHarness deliverIndividually(TestRecord... messages) {
    Stream.of(messages).forEach(this::deliverBatch);
    return this;
  }

  /** Returns {@code columns} of every row of {@code public.t}, sorted by those columns. */
  List<String> queryRows(String columns) {
    return target.queryRows("SELECT " + columns + " FROM public.t ORDER BY " + columns);
  }

  @Override
  public void close() {
    task.close();
    target.close();
  }
}
