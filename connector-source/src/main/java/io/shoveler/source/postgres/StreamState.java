package io.shoveler.source.postgres;

import io.shoveler.source.postgres.offsets.SourceOffset;
import io.shoveler.source.postgres.wal.WalMessage;

/**
 * The state of the WAL stream with respect to transaction boundaries. States are immutable.
 *
 * <p>If the slot still has the last delivered transaction, the stream starts by replaying it. That
 * verifies that the WAL has not diverged, and emits no changes.
 *
 * <pre>
 *                 Begin             Commit                        Begin
 * AwaitingReplay ------→ Replaying -------→ BetweenTransactions ←-------→ Streaming
 *                                                                 Commit
 * </pre>
 */
sealed interface StreamState {
  /** The next transaction must be the last delivered one, which the components identify. */
  record AwaitingReplay(long commitLsn, long commitTimeMicros) implements StreamState {}

  /** Within the last delivered transaction. */
  record Replaying(WalMessage.BeginMessage begin) implements StreamState {}

  /** At a transaction boundary, after which all changes are new. */
  record BetweenTransactions() implements StreamState {}

  /** Within a transaction whose changes are emitted. */
  record Streaming(WalMessage.BeginMessage begin) implements StreamState {}

  /** Returns the initial state of a stream that starts at {@link StartPosition#offset}. */
  static StreamState of(SourceOffset startOffset) {
    return startOffset.commitLsn() == 0
        ? new BetweenTransactions()
        : new AwaitingReplay(startOffset.commitLsn(), startOffset.commitTimeMicros());
  }

  /**
   * Returns the state after a Begin message.
   *
   * @throws WalDivergedException if a replay of another transaction was expected
   */
  default StreamState beginTransaction(WalMessage.BeginMessage begin) {
    return switch (this) {
      case AwaitingReplay expected -> {
        if (begin.commitLsn() != expected.commitLsn()
            || begin.commitTimeMicros() != expected.commitTimeMicros()) {
          throw new WalDivergedException(expected, begin);
        }
        yield new Replaying(begin);
      }
      case BetweenTransactions _ -> new Streaming(begin);
      case Replaying _, Streaming _ ->
          throw new IllegalStateException("Unexpected " + begin + " in state " + this);
    };
  }

  /** Returns the state after a Commit message. */
  default StreamState commitTransaction() {
    if (!isInTransaction()) {
      throw new IllegalStateException("Unexpected Commit message in state " + this);
    }
    return new BetweenTransactions();
  }

  /** Returns the Begin message of the current transaction. */
  default WalMessage.BeginMessage getBeginMessage() {
    return switch (this) {
      case Streaming streaming -> streaming.begin();
      case Replaying replaying -> replaying.begin();
      case AwaitingReplay _, BetweenTransactions _ ->
          throw new IllegalStateException("No transaction is open in state " + this);
    };
  }

  default boolean isInTransaction() {
    return this instanceof Streaming || this instanceof Replaying;
  }

  /** Returns whether the changes and logical messages that arrive now were already delivered. */
  default boolean isAlreadyDelivered() {
    return this instanceof AwaitingReplay || this instanceof Replaying;
  }
}
