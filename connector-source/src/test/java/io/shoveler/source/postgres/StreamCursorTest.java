package io.shoveler.source.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ticker;
import io.shoveler.core.Position;
import io.shoveler.source.postgres.offsets.ProducedOffsetTracker;
import io.shoveler.source.postgres.offsets.SourceOffset;
import io.shoveler.source.postgres.wal.WalMessage.BeginMessage;
import io.shoveler.source.records.EventMetadata;
import org.junit.jupiter.api.Test;

final class StreamCursorTest {
  private static final SourceOffset START_OFFSET =
      new SourceOffset(7, "c", 1000, 0, 0, "tables", "snapshots");

  private final StreamCursor cursor =
      new StreamCursor(
          START_OFFSET, new ProducedOffsetTracker("shop", null, Ticker.systemTicker()));

  @Test
  void assignsEvenOrdinalsWithinEachTransaction() {
    cursor.beginTransaction(new BeginMessage(1900, 88, 6));
    assertThat(cursor.nextEventMetadata(1100).position()).isEqualTo(new Position(7, 1900, 2));
    assertThat(cursor.nextEventMetadata(1200).position()).isEqualTo(new Position(7, 1900, 4));
    cursor.commitTransaction(2000, "tables", "snapshots");

    // A transaction that commits later may have written earlier.
    cursor.beginTransaction(new BeginMessage(2900, 99, 5));
    EventMetadata metadata = cursor.nextEventMetadata(1050);
    assertThat(metadata.position()).isEqualTo(new Position(7, 2900, 2));
    assertThat(metadata.previousCommitLsn()).isEqualTo(2000);
  }

  @Test
  void advancesOffsetOnlyAtCommit() {
    cursor.beginTransaction(new BeginMessage(1900, 88, -2));
    EventMetadata metadata = cursor.nextEventMetadata(1100);
    cursor.commitTransaction(2000, "new tables", "new snapshots");

    assertThat(metadata.lsn()).isEqualTo(1100);
    assertThat(metadata.commitTimeMicros()).isEqualTo(88);
    assertThat(metadata.xid()).isEqualTo(4_294_967_294L);
    assertThat(SourceOffset.from(metadata.offset())).isEqualTo(START_OFFSET);
    assertThat(SourceOffset.from(cursor.getOffsetMap()))
        .isEqualTo(new SourceOffset(7, "c", 2000, 1900, 88, "new tables", "new snapshots"));
    assertThat(cursor.getState().isInTransaction()).isFalse();
  }

  @Test
  void requiresStoringFirstOffsetAndRegistryChanges() {
    assertThat(commitEmptyTransaction(2000, "tables", "snapshots")).isTrue();
    assertThat(commitEmptyTransaction(3000, "tables", "snapshots")).isFalse();
    assertThat(commitEmptyTransaction(4000, "new tables", "snapshots")).isTrue();
    assertThat(commitEmptyTransaction(5000, "new tables", "new snapshots")).isTrue();
    assertThat(commitEmptyTransaction(6000, "new tables", "new snapshots")).isFalse();
  }

  @Test
  void positionsNonTransactionalMessageAtItsLsn() {
    assertThat(cursor.buildNonTransactionalMetadata(1500, 123))
        .isEqualTo(
            new EventMetadata(new Position(7, 1500, 0), 1500, 1000, 123, 0, cursor.getOffsetMap()));
  }

  private boolean commitEmptyTransaction(long endLsn, String tables, String snapshots) {
    cursor.beginTransaction(new BeginMessage(endLsn - 100, 88, 6));
    return cursor.commitTransaction(endLsn, tables, snapshots);
  }
}
