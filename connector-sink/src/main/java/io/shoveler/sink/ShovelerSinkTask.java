package io.shoveler.sink;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Ticker;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Uninterruptibles;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.ShovelerVersion;
import io.shoveler.engine.apply.ApplyWorker;
import io.shoveler.engine.apply.DecodedRecord;
import io.shoveler.engine.state.KafkaPartition;
import io.shoveler.engine.state.StoredOffset;
import io.shoveler.sink.offsets.DecodeContext;
import io.shoveler.sink.offsets.PartitionCursor;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.errors.ConnectException;
import org.apache.kafka.connect.errors.RetriableException;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The base class of both sink tasks. It decodes records and passes them to the {@link
 * GroupCommitter}. The offsets stored in the target are authoritative.
 */
public abstract class ShovelerSinkTask extends SinkTask {
  private static final Logger LOG = LoggerFactory.getLogger(ShovelerSinkTask.class);

  /** Bounds the time until an idle task detects that its committer has failed. */
  private static final Duration IDLE_POLL_TIMEOUT = Duration.ofMillis(500);

  /**
   * Gives a task whose partitions were revoked time to detect that before it acquires them again.
   */
  private static final Duration REACQUIRE_BACKOFF = Duration.ofSeconds(3);

  /** The offsets in Kafka serve only to monitor lag, so they need no more frequent commits. */
  private static final Duration OFFSET_REPORT_INTERVAL = Duration.ofSeconds(5);

  private static final Duration LATE_POLL_CHECK_INTERVAL = Duration.ofSeconds(5);
  private static final Duration RECREATION_CHECK_INTERVAL = Duration.ofSeconds(5);

  private record TaskComponents(
      String connectorName, DecodeContext decodeContext, GroupCommitter committer) {}

  private final Set<TopicPartition> assignedPartitions = new HashSet<>();
  private final Map<TopicPartition, PartitionCursor> cursors = new HashMap<>();
  private final Set<TopicPartition> pausedPartitions = new HashSet<>();
  private final Set<TopicPartition> polledSinceLastReport = new HashSet<>();
  private final Ticker ticker = Ticker.systemTicker();
  private final InstantSource clock = InstantSource.system();
  private final TaskTimer idleTimer = new TaskTimer(ticker);
  private final TaskTimer latePollTimer = new TaskTimer(ticker);
  private final TaskTimer acquireTimer = new TaskTimer(ticker);
  private final TaskTimer reportTimer = new TaskTimer(ticker);
  private final TaskTimer recreationCheckTimer = new TaskTimer(ticker);
  private @Nullable TaskComponents components;
  private Map<KafkaPartition, Long> reportedOffsets = Map.of();
  private boolean recovering;

  abstract ShovelerSinkConnector createConnector();

  @Override
  public String version() {
    return ShovelerVersion.getVersion();
  }

  @Override
  public void start(Map<String, String> settings) {
    SinkComponentFactory factory = createConnector().createComponentFactory(settings);
    ErrantRecordHandler errorHandler = factory.createErrorHandler(context.errantRecordReporter());
    components =
        new TaskComponents(
            factory.getConnectorName(),
            factory.createDecodeContext(errorHandler.isDeadLetterQueueEnabled()),
            new GroupCommitter(
                factory.getConnectorName(),
                new ApplyWorkerTarget(factory.createApplyWorker(), errorHandler),
                factory.getBatchLimits(),
                ticker));
  }

  @Override
  public void open(Collection<TopicPartition> partitions) {
    assignedPartitions.addAll(partitions);
    // The backoff for a parked partition must not delay newly assigned partitions.
    if (!recovering) {
      acquireTimer.restart(Duration.ZERO);
    }
    acquireRemainingPartitions();
    context.timeout(IDLE_POLL_TIMEOUT.toMillis());
  }

  @Override
  public void put(Collection<SinkRecord> records) {
    GroupCommitter committer = getComponents().committer();
    context.timeout(IDLE_POLL_TIMEOUT.toMillis());
    detectIdleConsumer(records.isEmpty());
    if (!committer.awaitCapacity()) {
      cursors.values().forEach(PartitionCursor::markIdle);
      throw new RetriableException(
          "Timed out waiting for the target to commit the records of connector %s from %s. The task resumes when the target accepts commits."
              .formatted(getComponents().connectorName(), assignedPartitions));
    }
    if (committer.isFenced() && !recovering) {
      LOG.warn(
          "Task of connector {} was fenced: another task has acquired a partition, or the stored offsets were altered. Resuming {} from the stored offsets in {} ms",
          getComponents().connectorName(),
          assignedPartitions,
          REACQUIRE_BACKOFF.toMillis());
      recovering = true;
      cursors.clear();
      acquireTimer.restart(REACQUIRE_BACKOFF);
    }
    pauseParkedPartitions();
    processRecords(records);
    checkTopicRecreationIfDue();
    if (!records.isEmpty()) {
      idleTimer.restart(IDLE_POLL_TIMEOUT);
    }
    if (cursors.size() < assignedPartitions.size()) {
      if (!pausedPartitions.containsAll(Sets.difference(assignedPartitions, cursors.keySet()))) {
        Uninterruptibles.sleepUninterruptibly(IDLE_POLL_TIMEOUT);
      }
      acquireRemainingPartitions();
    }
    Map<KafkaPartition, Long> committedOffsets = committer.getCommittedOffsets();
    // A reset of all offsets covers only the partitions that have a committed offset in Kafka.
    if (committedOffsets.size() > reportedOffsets.size()
        || (reportTimer.isExpired() && !committedOffsets.equals(reportedOffsets))) {
      reportTimer.restart(OFFSET_REPORT_INTERVAL);
      context.requestCommit();
    }
  }

  @Override
  public Map<TopicPartition, OffsetAndMetadata> preCommit(
      Map<TopicPartition, OffsetAndMetadata> currentOffsets) {
    GroupCommitter committer = getComponents().committer();
    List<DecodedRecord> skippedRecords = new ArrayList<>();
    Maps.filterKeys(cursors, currentOffsets::containsKey)
        .forEach((partition, cursor) ->
            cursor
                .skipFilteredRecords(requireNonNull(currentOffsets.get(partition)).offset())
                .ifPresent(skippedRecords::add));
    committer.enqueueRecords(skippedRecords);
    reportedOffsets = committer.getCommittedOffsets();
    if (!polledSinceLastReport.stream()
        .map(ShovelerSinkTask::toPartition)
        .allMatch(reportedOffsets::containsKey)) {
      // This may be the last offset commit, and some polled partitions have no offset in Kafka yet.
      reportedOffsets = committer.flushAndGetCommittedOffsets();
    }
    polledSinceLastReport.clear();
    Map<TopicPartition, OffsetAndMetadata> durableOffsets = new HashMap<>();
    currentOffsets.forEach((partition, deliveredOffset) -> {
      Long offset = reportedOffsets.get(toPartition(partition));
      if (offset != null && offset <= deliveredOffset.offset()) {
        durableOffsets.put(partition, new OffsetAndMetadata(offset));
      }
    });
    return durableOffsets;
  }

  @Override
  public void close(Collection<TopicPartition> partitions) {
    partitions.forEach(assignedPartitions::remove);
    partitions.forEach(cursors::remove);
    getComponents()
        .committer()
        .releasePartitions(partitions.stream().map(ShovelerSinkTask::toPartition).collect(toSet()));
  }

  @Override
  public void stop() {
    if (components != null) {
      components.committer().close();
    }
  }

  static KafkaPartition toPartition(TopicPartition partition) {
    return new KafkaPartition(partition.topic(), partition.partition());
  }

  /**
   * Marks the cursors idle after an empty or late poll. A consumer that waits for a deleted topic
   * causes a late poll instead of an empty one. A slow converter also causes late polls, so these
   * are rate-limited to avoid reading every poll twice.
   */
  private void detectIdleConsumer(boolean emptyPoll) {
    if (idleTimer.isExpired() && (emptyPoll || latePollTimer.isExpired())) {
      cursors.values().forEach(PartitionCursor::markIdle);
      if (!emptyPoll) {
        latePollTimer.restart(LATE_POLL_CHECK_INTERVAL);
      }
    }
  }

  /**
   * Decodes and enqueues {@code records}. Records of partitions that are not acquired are
   * discarded, because acquiring a partition seeks back to them.
   */
  private void processRecords(Collection<SinkRecord> records) {
    List<DecodedRecord> decodedRecords = new ArrayList<>(records.size());
    Set<TopicPartition> polledPartitions = new HashSet<>();
    Set<TopicPartition> seekedPartitions = new HashSet<>();
    for (SinkRecord record : records) {
      TopicPartition partition =
          new TopicPartition(record.originalTopic(), record.originalKafkaPartition());
      PartitionCursor cursor = cursors.get(partition);
      if (cursor == null || (!seekedPartitions.isEmpty() && seekedPartitions.contains(partition))) {
        continue;
      }
      OptionalLong seekOffset =
          cursor.processRecord(
              record, polledPartitions.add(partition), records.size(), decodedRecords);
      if (seekOffset.isPresent()) {
        seekedPartitions.add(partition);
        context.offset(partition, seekOffset.getAsLong());
      }
    }
    polledSinceLastReport.addAll(polledPartitions);
    getComponents().committer().enqueueRecords(decodedRecords);
  }

  /**
   * Starts the pending topic recreation checks. An expensive check wastes two fetches, so each
   * round runs only one, on a random partition.
   */
  private void checkTopicRecreationIfDue() {
    if (!recreationCheckTimer.isExpired()) {
      return;
    }
    recreationCheckTimer.restart(RECREATION_CHECK_INTERVAL);
    List<TopicPartition> pendingPartitions =
        new ArrayList<>(
            Maps.filterValues(cursors, PartitionCursor::isRecreationCheckPending).keySet());
    Collections.shuffle(pendingPartitions);
    int expensiveCheckCount = 0;
    for (TopicPartition partition : pendingPartitions) {
      PartitionCursor cursor = requireNonNull(cursors.get(partition));
      if (cursor.isRecreationCheckCheap() || expensiveCheckCount++ == 0) {
        context.offset(partition, cursor.beginRecreationCheck());
      }
    }
  }

  /**
   * Pauses parked partitions. They count as not acquired until an acquisition finds that they have
   * been resumed.
   */
  private void pauseParkedPartitions() {
    for (KafkaPartition parkedPartition : getComponents().committer().getParkedPartitions()) {
      TopicPartition partition =
          new TopicPartition(parkedPartition.topic(), parkedPartition.number());
      if (assignedPartitions.contains(partition)) {
        cursors.remove(partition);
        if (pausedPartitions.add(partition)) {
          context.pause(partition);
        }
      }
    }
  }

  private void acquireRemainingPartitions() {
    Map<KafkaPartition, TopicPartition> requestedPartitions =
        Maps.uniqueIndex(
            Sets.difference(assignedPartitions, cursors.keySet()), ShovelerSinkTask::toPartition);
    if (requestedPartitions.isEmpty() || !acquireTimer.isExpired()) {
      return;
    }
    try {
      getComponents()
          .committer()
          .acquirePartitions(requestedPartitions.keySet(), recovering)
          .ifPresent(storedOffsets -> {
            recovering = false;
            storedOffsets.forEach((partition, storedOffset) ->
                seekToStoredOffset(
                    requireNonNull(requestedPartitions.get(partition)), storedOffset));
            if (storedOffsets.size() < requestedPartitions.size()) {
              acquireTimer.restart(REACQUIRE_BACKOFF);
            }
          });
    } catch (ShovelerException e) {
      if (!ApplyWorker.isRetriable(e)) {
        throw new ConnectException(
            "Cannot read the offsets in schema shoveler of connector %s for %s: %s"
                .formatted(
                    getComponents().connectorName(), requestedPartitions.values(), e.getMessage()),
            e);
      }
      LOG.warn(
          "Retriable error reading the stored offsets of connector {} for {}; retrying in {} ms: {}",
          getComponents().connectorName(),
          requestedPartitions.values(),
          REACQUIRE_BACKOFF.toMillis(),
          e.getMessage());
      acquireTimer.restart(REACQUIRE_BACKOFF);
    }
  }

  private void seekToStoredOffset(TopicPartition partition, StoredOffset storedOffset) {
    PartitionCursor cursor =
        new PartitionCursor(
            toPartition(partition), storedOffset, getComponents().decodeContext(), ticker, clock);
    cursors.put(partition, cursor);
    context.offset(partition, cursor.getSeekOffset());
    if (pausedPartitions.remove(partition)) {
      context.resume(partition);
    }
  }

  private TaskComponents getComponents() {
    return requireNonNull(components);
  }
}
