package io.shoveler.cli.run;

import com.google.common.util.concurrent.Uninterruptibles;
import io.shoveler.cli.pipeline.ConnectorPair;
import io.shoveler.cli.pipeline.RecordRelay;
import io.shoveler.connect.events.EventParser;
import io.shoveler.core.change.Watermark;
import io.shoveler.engine.apply.ControlEvent;
import io.shoveler.engine.apply.DecodedRecord;
import io.shoveler.engine.state.KafkaPartition;
import io.shoveler.source.EmbeddedSource;
import io.shoveler.source.postgres.TransactionEndRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * A thread that reads the source into a {@link SegmentQueue} while the previous batch is being
 * committed.
 */
final class SourceReaderThread implements AutoCloseable {
  private static final Duration SHUTDOWN_TIMEOUT = Duration.ofSeconds(5);

  private final SegmentQueue queue;
  private final EmbeddedSource source;
  private final RecordRelay relay;
  private final TopicPartition runTopicPartition;
  private final KafkaPartition runPartition;
  private final ExecutorService executor =
      Executors.newSingleThreadExecutor(
          Thread.ofPlatform().name("shoveler-source-reader").daemon().factory());
  private List<DecodedRecord> pendingRecords = new ArrayList<>();
  private long pendingBytes;
  private long recordCount;

  /** Whether records have arrived since the last transaction ended. */
  private boolean inTransaction;

  /**
   * Starts the thread.
   *
   * @param recordCount the number of records that the source has sent before
   */
  SourceReaderThread(
      ConnectorPair pair, EmbeddedSource source, SegmentQueue queue, long recordCount) {
    this.source = source;
    this.recordCount = recordCount;
    this.queue = queue;
    relay = new RecordRelay(pair);
    runTopicPartition = new TopicPartition(pair.getRunTopic(), 0);
    runPartition = new KafkaPartition(pair.getRunTopic(), 0);
    executor.execute(this::runReadLoop);
  }

  /** Stops the thread. The caller must close the source. */
  @Override
  public void close() {
    executor.shutdownNow();
    var _ = Uninterruptibles.awaitTerminationUninterruptibly(executor, SHUTDOWN_TIMEOUT);
  }

  private void runReadLoop() {
    try (relay) {
      while (!Thread.interrupted()) {
        List<TransactionSegment> segments = new ArrayList<>();
        try {
          pollSource(segments);
        } finally {
          if (!segments.isEmpty()) {
            queue.addAll(segments);
          }
        }
      }
    } catch (RuntimeException | InterruptedException | Error e) {
      queue.recordFailure(e);
    }
  }

  private void pollSource(List<TransactionSegment> segments) throws InterruptedException {
    for (SourceRecord record : source.poll()) {
      processRecord(record);
      if (record instanceof TransactionEndRecord) {
        segments.add(finishSegment(record.sourceOffset()));
      }
    }
    Map<String, ?> sourceOffset = source.getTransactionBoundaryOffset();
    if (sourceOffset == null ? !pendingRecords.isEmpty() : inTransaction) {
      segments.add(finishSegment(sourceOffset));
    }
  }

  private void processRecord(SourceRecord record) {
    long offset = recordCount++;
    inTransaction = true;
    Watermark watermark = EventParser.parseWatermark(record);
    DecodedRecord decodedRecord =
        watermark == null
            ? relay.transformAndDecode(record, offset)
            : new DecodedRecord(
                runPartition, offset, List.of(), null, new ControlEvent.WatermarkEvent(watermark));
    if (decodedRecord != null) {
      pendingRecords.add(decodedRecord);
      pendingBytes += decodedRecord.estimateSizeBytes();
    }
    source.acknowledgeRecord(
        record,
        decodedRecord == null ? null : new RecordMetadata(runTopicPartition, offset, 0, 0, 0, 0));
  }

  private TransactionSegment finishSegment(@Nullable Map<String, ?> sourceOffset) {
    TransactionSegment segment =
        new TransactionSegment(pendingRecords, pendingBytes, sourceOffset, recordCount);
    pendingRecords = new ArrayList<>();
    pendingBytes = 0;
    inTransaction = sourceOffset == null;
    return segment;
  }
}
