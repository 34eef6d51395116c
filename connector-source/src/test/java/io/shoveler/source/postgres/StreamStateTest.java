package io.shoveler.source.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import io.shoveler.source.postgres.offsets.SourceOffset;
import io.shoveler.source.postgres.wal.WalMessage.BeginMessage;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

final class StreamStateTest {
  private static final BeginMessage LAST_DELIVERED = new BeginMessage(0x900, 77, 5);
  private static final BeginMessage NEXT = new BeginMessage(0x1900, 88, 6);
  private static final StreamState AWAITING_REPLAY = new StreamState.AwaitingReplay(0x900, 77);
  private static final StreamState REPLAYING = new StreamState.Replaying(LAST_DELIVERED);
  private static final StreamState BETWEEN = new StreamState.BetweenTransactions();
  private static final StreamState STREAMING = new StreamState.Streaming(NEXT);

  @Test
  void awaitsReplayOnlyIfOffsetHasCommitLsn() {
    assertThat(StreamState.of(new SourceOffset(1, "c", 0x1000, 0x900, 77, "", "")))
        .isEqualTo(AWAITING_REPLAY);
    assertThat(StreamState.of(new SourceOffset(1, "c", 0x1000, 0, 0, "", ""))).isEqualTo(BETWEEN);
  }

  @Test
  void followsTransactionBoundaries() {
    assertThat(AWAITING_REPLAY.beginTransaction(LAST_DELIVERED)).isEqualTo(REPLAYING);
    assertThat(REPLAYING.commitTransaction()).isEqualTo(BETWEEN);
    assertThat(BETWEEN.beginTransaction(NEXT)).isEqualTo(STREAMING);
    assertThat(STREAMING.commitTransaction()).isEqualTo(BETWEEN);
  }

  static Stream<Arguments> listStates() {
    return Stream.of(
        argumentSet("awaiting replay", AWAITING_REPLAY, false, true),
        argumentSet("replaying", REPLAYING, true, true),
        argumentSet("between transactions", BETWEEN, false, false),
        argumentSet("streaming", STREAMING, true, false));
  }

  @ParameterizedTest
  @MethodSource("listStates")
  void classifiesStateAndRejectsUnexpectedBoundary(
      StreamState state, boolean inTransaction, boolean alreadyDelivered) {
    assertThat(state.isInTransaction()).isEqualTo(inTransaction);
    assertThat(state.isAlreadyDelivered()).isEqualTo(alreadyDelivered);
    assertThatIllegalStateException()
        .isThrownBy(inTransaction ? () -> state.beginTransaction(NEXT) : state::commitTransaction);
  }

  @ParameterizedTest
  @CsvSource({"0x901, 77, 0/901", "0x8FF, 77, 0/8FF", "0x900, 78, 0/900"})
  void detectsDivergedWal(long commitLsn, long commitTimeMicros, String formattedLsn) {
    assertThatThrownBy(() ->
            AWAITING_REPLAY.beginTransaction(new BeginMessage(commitLsn, commitTimeMicros, 5)))
        .isInstanceOf(WalDivergedException.class)
        .hasMessageContainingAll(
            "expected commit LSN 0/900", "received commit LSN " + formattedLsn);
  }
}
