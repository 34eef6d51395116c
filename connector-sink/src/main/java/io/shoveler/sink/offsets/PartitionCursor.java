package io.shoveler.sink.offsets;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.base.Ticker;
import io.shoveler.connect.events.EventParser;
import io.shoveler.connect.events.PartitionDecoder;
import io.shoveler.core.BadDataException;
import io.shoveler.core.Json;
import io.shoveler.core.change.ChangeEvent;
import io.shoveler.engine.apply.ControlEvent;
import io.shoveler.engine.apply.DecodedRecord;
import io.shoveler.engine.state.KafkaPartition;
import io.shoveler.engine.state.PartitionFailure;
import io.shoveler.engine.state.StoredOffset;
import io.shoveler.sink.offsets.OffsetGapDetector.GapDecision;
import io.shoveler.sink.offsets.TopicRecreationDetector.CheckPending;
import io.shoveler.sink.offsets.TopicRecreationDetector.RecreationDecision;
import io.shoveler.sink.offsets.TopicRecreationDetector.ReferenceRecord;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.kafka.connect.sink.SinkRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tracks the position in one partition and decodes its records, starting at the stored offset.
 *
 * <p>For each record, {@link TopicRecreationDetector}, {@link OffsetGapDetector} and {@link
 * ConsumerState} are consulted in that order. The first decision that applies selects the {@link
 * CursorAction} that the cursor performs.
 */
public final class PartitionCursor {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionCursor.class);
  private static final int BACKLOG_MIN_RECORDS = 500;
  private static final Duration BACKLOG_MIN_AGE = Duration.ofSeconds(1);

  /**
   * The metadata that is stored with an offset.
   *
   * @param timestamp the timestamp of the last record, used to detect a recreated topic
   * @param record the original record, retained in memory while it may be sent to the dead-letter
   *     queue
   */
  public record CursorMetadata(
      @JsonProperty("timestamp") @Nullable Long timestamp,
      @JsonProperty("unaudited") @Nullable ReferenceRecord unverifiedRecord,
      @JsonProperty("reader") PartitionDecoder.DecoderState decoderState,
      @JsonIgnore @Nullable SinkRecord record) {}

  private final KafkaPartition partition;
  private final DecodeContext decodeContext;
  private final Ticker ticker;
  private final InstantSource clock;
  private ConsumerState consumerState = ConsumerState.SEEKING;
  private OffsetGapDetector gapDetector = new OffsetGapDetector.MonitoringGaps(0);
  private TopicRecreationDetector recreationDetector;
  private PartitionDecoder decoder;
  private long nextOffset;

  /** The timestamp of the record before {@link #nextOffset}, used to detect a recreated topic. */
  private @Nullable Long lastTimestamp;

  private long lastGapCheckNanos;

  /** The time of the last poll that began with a new record. */
  private long lastPollNanos;

  /**
   * Creates a cursor. The caller must seek to {@link #getSeekOffset}.
   *
   * @param ticker measures idle periods
   * @param clock gives the age of a record from its timestamp
   */
  public PartitionCursor(
      KafkaPartition partition,
      StoredOffset storedOffset,
      DecodeContext decodeContext,
      Ticker ticker,
      InstantSource clock) {
    this.partition = partition;
    this.decodeContext = decodeContext;
    this.ticker = ticker;
    this.clock = clock;
    CursorMetadata metadata =
        storedOffset.readerState() == null
            ? new CursorMetadata(null, null, PartitionDecoder.DecoderState.INITIAL, null)
            : Json.deserialize(storedOffset.readerState(), CursorMetadata.class);
    decoder = decodeContext.createDecoder(metadata.decoderState());
    // Without a stored offset, start at 0: the consumer group's offset refers to another target.
    nextOffset = requireNonNullElse(storedOffset.nextOffset(), 0L);
    lastTimestamp = metadata.timestamp();
    recreationDetector = TopicRecreationDetector.of(metadata.unverifiedRecord());
    lastPollNanos = ticker.read();
    lastGapCheckNanos = lastPollNanos;
  }

  /** Returns the offset of the last applied record if it can be verified, else the next offset. */
  public long getSeekOffset() {
    return lastTimestamp == null ? nextOffset : nextOffset - 1;
  }

  public void markIdle() {
    consumerState = consumerState.getStateAfterIdlePeriod();
  }

  public boolean isRecreationCheckPending() {
    return consumerState.isPositionConfirmed() && recreationDetector instanceof CheckPending;
  }

  /** Returns whether the pending topic recreation check needs to reread only a few records. */
  public boolean isRecreationCheckCheap() {
    return recreationDetector instanceof CheckPending(ReferenceRecord reference)
        && reference.isWithinRereadDistance(nextOffset);
  }

  /** Starts the pending topic recreation check and returns the offset to seek to. */
  public long beginRecreationCheck() {
    if (!(recreationDetector instanceof CheckPending pendingCheck)) {
      throw new IllegalStateException(
          "Partition " + partition + " has no pending recreation check: " + recreationDetector);
    }
    consumerState = ConsumerState.SEEKING;
    recreationDetector = pendingCheck.beginCheck();
    return pendingCheck.reference().offset();
  }

  /**
   * Checks the offset of {@code record} and, if the record is new, appends it to {@code
   * decodedRecords}.
   *
   * @param firstOfPoll whether it is the first record of this partition in the poll
   * @param pollRecordCount the number of records in the poll
   * @return the offset to seek to, if the partition's remaining records in the poll must be
   *     discarded
   */
  public OptionalLong processRecord(
      SinkRecord record,
      boolean firstOfPoll,
      int pollRecordCount,
      List<DecodedRecord> decodedRecords) {
    CursorAction action =
        switch (advanceRecreationDetector(record)) {
          case NONE -> chooseAction(record, firstOfPoll, pollRecordCount);
          case REREAD -> CursorAction.SKIP_APPLIED_RECORD;
          case PASSED -> CursorAction.SEEK_TO_LAST_RECORD;
          case RECREATED -> CursorAction.RESET_AFTER_RECREATION;
        };
    consumerState = action.getNextState();
    return switch (action) {
      case APPEND, APPEND_AFTER_DATA_LOSS -> {
        if (action == CursorAction.APPEND_AFTER_DATA_LOSS) {
          decodedRecords.add(createGapRecord(record));
        }
        advancePast(record, firstOfPoll);
        decodedRecords.add(decodeRecord(record));
        yield OptionalLong.empty();
      }
      case SKIP_APPLIED_RECORD, SKIP_LEADING_TOMBSTONE -> OptionalLong.empty();
      case SEEK_TO_LAST_RECORD, REPEAT_SEEK -> OptionalLong.of(getSeekOffset());
      case SEEK_TO_START -> OptionalLong.of(0);
      case SEEK_TO_NEXT_OFFSET -> OptionalLong.of(nextOffset);
      case RESET_AFTER_RECREATION -> {
        resetAfterRecreation(record, decodedRecords);
        yield OptionalLong.of(0);
      }
    };
  }

  /**
   * Advances to {@code consumedOffset}, past records that Connect consumed but did not deliver, for
   * example because a transform filtered them.
   */
  public Optional<DecodedRecord> skipFilteredRecords(long consumedOffset) {
    if (!consumerState.isPositionConfirmed() || consumedOffset <= nextOffset) {
      return Optional.empty();
    }
    nextOffset = consumedOffset;
    lastTimestamp = null;
    return Optional.of(createEmptyRecord(consumedOffset - 1, null));
  }

  /** Returns the action for a record that is not part of a topic recreation check. */
  private CursorAction chooseAction(SinkRecord record, boolean firstOfPoll, int pollRecordCount) {
    long offset = record.originalKafkaOffset();
    boolean firstRecordMissing =
        nextOffset == 0 && offset > 0 && decodeContext.firstRecordRequired();
    if (firstRecordMissing && record.value() == null) {
      return CursorAction.SKIP_LEADING_TOMBSTONE;
    }
    if (consumerState == ConsumerState.IDLE
        && lastTimestamp != null
        && isBacklog(record.timestamp(), pollRecordCount, clock.instant())) {
      // The consumer would not detect a recreated topic whose end offset already exceeds its
      // position.
      return CursorAction.SEEK_TO_LAST_RECORD;
    }
    // Missing heartbeats are not data loss.
    GapDecision gapDecision =
        firstOfPoll && !EventParser.isHeartbeat(record)
            ? advanceGapDetector(offset)
            : GapDecision.NO_GAP;
    return switch (gapDecision) {
      case CHECK_REQUIRED -> CursorAction.SEEK_TO_START;
      case BENIGN_GAP -> CursorAction.SEEK_TO_NEXT_OFFSET;
      case RECORDS_LOST -> CursorAction.APPEND_AFTER_DATA_LOSS;
      case NO_GAP ->
          firstRecordMissing && EventParser.isShovelerEvent(record)
              ? CursorAction.APPEND_AFTER_DATA_LOSS
              : consumerState.checkOrder(offset, record.timestamp(), nextOffset, lastTimestamp);
    };
  }

  private static boolean isBacklog(
      @Nullable Long timestampMillis, int pollRecordCount, Instant now) {
    return pollRecordCount >= BACKLOG_MIN_RECORDS
        || (timestampMillis != null
            && Instant.ofEpochMilli(timestampMillis).plus(BACKLOG_MIN_AGE).isBefore(now));
  }

  private RecreationDecision advanceRecreationDetector(SinkRecord record) {
    long offset = record.originalKafkaOffset();
    RecreationDecision decision =
        recreationDetector.checkRecord(offset, record.timestamp(), nextOffset);
    recreationDetector = recreationDetector.getNextState(decision, offset);
    return decision;
  }

  private GapDecision advanceGapDetector(long offset) {
    long nowNanos = ticker.read();
    GapDecision decision =
        gapDetector.checkOffset(offset, nextOffset, nowNanos - lastGapCheckNanos);
    gapDetector = gapDetector.getNextState(decision, offset - nextOffset);
    lastGapCheckNanos = nowNanos;
    return decision;
  }

  private void advancePast(SinkRecord record, boolean firstOfPoll) {
    if (firstOfPoll) {
      long nowNanos = ticker.read();
      recreationDetector =
          recreationDetector.getStateAfterPoll(
              nextOffset - 1, lastTimestamp, nowNanos - lastPollNanos);
      lastPollNanos = nowNanos;
    }
    nextOffset = record.originalKafkaOffset() + 1;
    lastTimestamp = record.timestamp();
  }

  /**
   * Resets the cursor to offset 0. For change events it also emits a control event that stops the
   * partition, because changes lost with the old topic would leave the table permanently incorrect.
   */
  private void resetAfterRecreation(SinkRecord record, List<DecodedRecord> decodedRecords) {
    LOG.warn(
        "Partition {} of connector {} no longer contains the records that were applied before offset {}; the topic was probably recreated (received offset {} with timestamp {})",
        partition,
        decodeContext.connectorName(),
        nextOffset,
        record.originalKafkaOffset(),
        record.timestamp());
    if (EventParser.isChangeEvent(record)) {
      decodedRecords.add(
          createEmptyRecord(
              PartitionFailure.RECREATED_TOPIC_OFFSET,
              new ControlEvent.TopicRecreated(EventParser.getSourceTableId(record))));
    }
    decoder = decodeContext.createDecoder(PartitionDecoder.DecoderState.INITIAL);
    recreationDetector = new TopicRecreationDetector.TopicVerified();
    lastPollNanos = ticker.read();
    lastTimestamp = null;
    nextOffset = 0;
  }

  /**
   * Returns a record that reports the loss of the offsets between the cursor and {@code record}.
   */
  private DecodedRecord createGapRecord(SinkRecord record) {
    return createEmptyRecord(
        record.originalKafkaOffset() - 1,
        new ControlEvent.OffsetGap(EventParser.getSourceTableId(record), nextOffset));
  }

  private DecodedRecord decodeRecord(SinkRecord record) {
    List<ChangeEvent> changes = List.of();
    ControlEvent controlEvent;
    try {
      changes = decoder.decodeRecord(record);
      controlEvent = changes.isEmpty() ? decodeContext.parseHeartbeat(record) : null;
    } catch (BadDataException e) {
      controlEvent = new ControlEvent.UndecodableRecord(EventParser.getSourceTableId(record), e);
    }
    return new DecodedRecord(
        partition,
        record.originalKafkaOffset(),
        changes,
        new CursorMetadata(
            record.timestamp(),
            recreationDetector.getUnverifiedRecord(),
            decoder.getState(),
            decodeContext.retainsRecords() ? record : null),
        controlEvent);
  }

  private DecodedRecord createEmptyRecord(long offset, @Nullable ControlEvent controlEvent) {
    return new DecodedRecord(
        partition,
        offset,
        List.of(),
        new CursorMetadata(
            null, recreationDetector.getUnverifiedRecord(), decoder.getState(), null),
        controlEvent);
  }
}
