package io.shoveler.connect.events;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.shoveler.core.BadDataException;
import io.shoveler.core.Position;
import io.shoveler.core.Temporals;
import io.shoveler.core.change.Operation;
import io.shoveler.core.change.SnapshotInfo;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Derives positions from the Debezium events of one partition. {@code source.lsn} is not in commit
 * order, so transactions are ordered by the end LSN of the previous commit, which {@code
 * source.sequence} contains. Instances are immutable and stored as JSON.
 *
 * @param snapshotLsn the LSN of the latest initial snapshot; every later change must get a greater
 *     position
 * @param replayCutoffMicros the latest source timestamp before that snapshot; an event that is not
 *     newer is a replay
 * @param replayEpoch the epoch assigned to such replays
 * @param firstTransaction the id and timestamp of the first transaction after a snapshot. It is
 *     identified by these because it has no previous commit LSN, or a synthetic one after a
 *     restart.
 * @param firstTransactionLsn the transaction LSN assigned to that transaction
 */
record DebeziumPositionTracker(
    @JsonProperty("epoch") long epoch,
    @JsonProperty("snapshot") long snapshotLsn,
    @JsonProperty("snapshotAfter") long replayCutoffMicros,
    @JsonProperty("replayEpoch") long replayEpoch,
    @JsonProperty("firstTransaction") String firstTransaction,
    @JsonProperty("firstPlace") long firstTransactionLsn,
    @JsonProperty("highest") long maxTransactionLsn,
    @JsonProperty("latestTime") long maxTimestampMicros) {

  static final DebeziumPositionTracker INITIAL =
      new DebeziumPositionTracker(0, 0, Long.MIN_VALUE, 0, "", 0, 0, Long.MIN_VALUE);

  private static final Pattern PREVIOUS_COMMIT_PATTERN = Pattern.compile("\\[\\s*\"?(\\d+)");
  private static final long CLOCK_SKEW_TOLERANCE_MICROS = 60 * Temporals.MICROS_PER_SECOND;

  /**
   * The position of an event, the table snapshot that it belongs to, and the tracker state after
   * it.
   */
  record PositionAssignment(
      Position position, @Nullable SnapshotInfo snapshot, DebeziumPositionTracker nextState) {}

  PositionAssignment assignPosition(ParsedEvent event) {
    RecordView source = event.source();
    long timestampMicros = event.commitTimeMicros();
    Long lsn = parseLsn(source);
    Matcher sequence = PREVIOUS_COMMIT_PATTERN.matcher(source.getText("sequence"));
    Long previousCommitLsn =
        sequence.lookingAt() ? Long.parseUnsignedLong(sequence.group(1)) : null;
    boolean isSnapshotRead = event.operation() == Operation.READ;
    if (lsn == null && !(isSnapshotRead && source.hasField("sequence"))) {
      throw new BadDataException(
          "source.lsn",
          "the LSN is null, so the change cannot be ordered",
          "Fix the producer, or omit source.lsn from all of its records");
    }
    if (!source.hasField("sequence")) {
      return new PositionAssignment(
          new Position(0, requireNonNull(lsn), isSnapshotRead ? 0 : 1), null, this);
    }
    if (isSnapshotRead && previousCommitLsn == null && lsn != null) {
      return assignSnapshotPosition(
          lsn, timestampMicros, source.getText("snapshot").startsWith("last"));
    }
    long ordinal = isSnapshotRead || lsn == null ? 0 : lsn;
    long transactionLsn = previousCommitLsn == null ? ordinal : previousCommitLsn;
    if (timestampMicros <= replayCutoffMicros) {
      return new PositionAssignment(new Position(replayEpoch, transactionLsn, ordinal), null, this);
    }
    String transactionKey =
        isSnapshotRead || (previousCommitLsn != null && firstTransaction.isEmpty())
            ? ""
            : source.getText("txId") + "@" + timestampMicros;
    boolean inFirstTransaction =
        !transactionKey.isEmpty() && transactionKey.equals(firstTransaction);
    if (!inFirstTransaction
        && Math.max(snapshotLsn, transactionLsn) < maxTransactionLsn
        && maxTimestampMicros != Long.MIN_VALUE
        && timestampMicros > maxTimestampMicros + CLOCK_SKEW_TOLERANCE_MICROS
        && !isSnapshotRead) {
      // A much later timestamp with a lower LSN means that the source has been restored.
      return new DebeziumPositionTracker(
              epoch + 1, 0, maxTimestampMicros, epoch, "", 0, 0, maxTimestampMicros)
          .assignPosition(event);
    }
    transactionLsn =
        inFirstTransaction ? firstTransactionLsn : Math.max(snapshotLsn, transactionLsn);
    boolean startsFirstTransaction = previousCommitLsn == null && !isSnapshotRead;
    return new PositionAssignment(
        new Position(epoch, transactionLsn, ordinal),
        null,
        new DebeziumPositionTracker(
            epoch,
            snapshotLsn,
            replayCutoffMicros,
            replayEpoch,
            startsFirstTransaction ? transactionKey : firstTransaction,
            startsFirstTransaction ? transactionLsn : firstTransactionLsn,
            Math.max(maxTransactionLsn, transactionLsn),
            Math.max(maxTimestampMicros, timestampMicros)));
  }

  private PositionAssignment assignSnapshotPosition(
      long lsn, long timestampMicros, boolean isLastRow) {
    DebeziumPositionTracker nextState = this;
    long rowEpoch = epoch;
    if (lsn != snapshotLsn
        && (timestampMicros > maxTimestampMicros
            || (lsn >= maxTransactionLsn && timestampMicros > replayCutoffMicros))) {
      rowEpoch = lsn < maxTransactionLsn ? epoch + 1 : epoch;
      nextState =
          new DebeziumPositionTracker(
              rowEpoch,
              lsn,
              Math.min(maxTimestampMicros, timestampMicros - 1),
              epoch,
              "",
              0,
              lsn,
              timestampMicros);
    } else if (lsn != snapshotLsn) {
      rowEpoch = replayEpoch;
    }
    Position position = new Position(rowEpoch, lsn, 0);
    return new PositionAssignment(
        position, new SnapshotInfo(position, isLastRow ? Map.of() : null), nextState);
  }

  /** Parses {@code source.lsn}, which is a number or in the {@code pg_lsn} text format. */
  private static @Nullable Long parseLsn(RecordView source) {
    if (!(source.getField("lsn") instanceof String text)) {
      return source.getLong("lsn");
    }
    try {
      int slashIndex = text.indexOf('/');
      return slashIndex < 0
          ? Long.parseUnsignedLong(text)
          : Long.parseLong(text.substring(0, slashIndex), 16) << 32
              | Long.parseLong(text.substring(slashIndex + 1), 16);
    } catch (NumberFormatException _) {
      throw new BadDataException(
          "source.lsn",
          "the LSN is neither a number nor of the form 0/16B3748",
          "Fix the producer");
    }
  }
}
