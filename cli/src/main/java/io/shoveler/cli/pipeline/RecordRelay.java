package io.shoveler.cli.pipeline;

import io.shoveler.connect.events.PartitionDecoder;
import io.shoveler.core.BadDataException;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.change.ChangeEvent;
import io.shoveler.engine.apply.DecodedRecord;
import io.shoveler.engine.state.KafkaPartition;
import io.shoveler.sink.offsets.DecodeContext;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Applies both connectors' transforms to a source record, and decodes it as the sink does. */
public final class RecordRelay implements AutoCloseable {
  private record TopicRoute(KafkaPartition partition, PartitionDecoder decoder) {}

  private final TransformChain<SourceRecord> sourceTransforms;
  private final TransformChain<SinkRecord> sinkTransforms;
  private final DecodeContext decodeContext;
  private final Map<String, Optional<TopicRoute>> routesByTopic = new HashMap<>();

  public RecordRelay(ConnectorPair pair) {
    sourceTransforms = new TransformChain<>(pair.source());
    sinkTransforms = new TransformChain<>(pair.sink());
    decodeContext = pair.createSinkComponents().createDecodeContext(false);
  }

  /**
   * Returns the decoded {@code record}, or null if it contains no change or the sink would not
   * receive it.
   */
  public @Nullable DecodedRecord transformAndDecode(SourceRecord record, long offset) {
    try {
      SourceRecord sourceRecord = sourceTransforms.applyTransforms(record);
      TopicRoute route =
          sourceRecord == null
              ? null
              : routesByTopic.computeIfAbsent(sourceRecord.topic(), this::createRoute).orElse(null);
      SinkRecord sinkRecord =
          sourceRecord == null || route == null
              ? null
              : sinkTransforms.applyTransforms(toSinkRecord(sourceRecord, offset));
      if (route == null || sinkRecord == null) {
        return null;
      }
      List<ChangeEvent> changes = route.decoder().decodeRecord(sinkRecord);
      return changes.isEmpty() ? null : new DecodedRecord(route.partition(), offset, changes, null);
    } catch (BadDataException | ConnectException e) {
      throw new ShovelerException(
          "A record of topic " + record.topic() + " cannot be read: " + e.getMessage(), e);
    }
  }

  @Override
  public void close() {
    sourceTransforms.close();
    sinkTransforms.close();
  }

  private Optional<TopicRoute> createRoute(String topic) {
    return Optional.of(topic)
        .filter(decodeContext.topicFilter())
        .map(subscribedTopic ->
            new TopicRoute(
                new KafkaPartition(subscribedTopic, 0),
                decodeContext.createDecoder(PartitionDecoder.DecoderState.INITIAL)));
  }

  private static SinkRecord toSinkRecord(SourceRecord sourceRecord, long offset) {
    return new SinkRecord(
        sourceRecord.topic(),
        0,
        sourceRecord.keySchema(),
        sourceRecord.key(),
        sourceRecord.valueSchema(),
        sourceRecord.value(),
        offset,
        sourceRecord.timestamp(),
        TimestampType.CREATE_TIME,
        sourceRecord.headers());
  }
}
