package io.shoveler.sink.offsets;

import io.shoveler.connect.events.EventParser;
import io.shoveler.connect.events.PartitionDecoder;
import io.shoveler.core.change.Watermark;
import io.shoveler.engine.apply.ControlEvent;
import java.util.function.Predicate;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;

/**
 * The parser and options with which one task decodes its records.
 *
 * @param topicFilter matches the topics that the connector subscribes to
 * @param firstRecordRequired whether a Shoveler source topic that starts above offset 0 is treated
 *     as data loss
 * @param retainsRecords whether original records are retained for the dead-letter queue
 */
public record DecodeContext(
    String connectorName,
    EventParser parser,
    Predicate<String> topicFilter,
    boolean firstRecordRequired,
    boolean retainsRecords) {
  public PartitionDecoder createDecoder(PartitionDecoder.DecoderState state) {
    return new PartitionDecoder(parser, state);
  }

  @Nullable ControlEvent parseHeartbeat(SinkRecord record) {
    Watermark watermark = EventParser.parseWatermark(record);
    return watermark == null
        ? null
        : new ControlEvent.WatermarkEvent(watermark.filterByTopics(topicFilter));
  }
}
