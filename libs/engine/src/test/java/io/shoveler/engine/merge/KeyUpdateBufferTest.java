package io.shoveler.engine.merge;

import static io.shoveler.core.change.UnavailableValue.UNCHANGED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shoveler.core.BadDataException;
import io.shoveler.core.change.RecordFormat;
import io.shoveler.engine.merge.MergeFixture.PartitionedChange;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests primary-key updates whose insert omits an unchanged TOAST value. */
final class KeyUpdateBufferTest {
  private MergeFixture mirror = new MergeFixture(RecordFormat.SHOVELER, false);

  @ParameterizedTest
  @CsvSource({"true, true", "true, false", "false, true", "false, false"})
  void carriesValueToNewKey(boolean deleteFirst, boolean sameBatch) {
    mirror.commitChanges(1, mirror.createInsert(10, 1, "a", "x"));
    List<PartitionedChange> keyUpdate =
        List.of(
            new PartitionedChange(1, mirror.createKeyUpdateDelete(20, 1)),
            new PartitionedChange(2, mirror.createKeyUpdateInsert(20, 2, "b")));
    List<PartitionedChange> arrivalOrder = deleteFirst ? keyUpdate : keyUpdate.reversed();

    if (sameBatch) {
      mirror.commitBatch(arrivalOrder);
    } else {
      arrivalOrder.forEach(change -> mirror.commitBatch(List.of(change)));
    }

    assertThat(mirror.getRows()).containsExactly("2|b|x");
    assertBufferEmpty();
  }

  @Test
  void defersLaterChangesOfWaitingRowOnly() {
    mirror.commitChanges(1, mirror.createInsert(10, 1, "a", "x"));
    mirror.commitChanges(2, mirror.createKeyUpdateInsert(20, 2, "b"));
    mirror.commitChanges(
        2, mirror.createUpdate(30, 2, "c", UNCHANGED), mirror.createInsert(40, 3, "d", "y"));
    assertThat(mirror.getRows()).containsExactly("1|a|x", "3|d|y");
    assertThat(mirror.progress.hasWaitingChanges()).isTrue();

    mirror.commitChanges(1, mirror.createKeyUpdateDelete(20, 1));
    assertThat(mirror.getRows()).containsExactly("2|c|x", "3|d|y");
    assertBufferEmpty();
  }

  @Test
  void releasesChainOfKeyUpdatesThatArrivesInReverse() {
    mirror.commitChanges(3, mirror.createKeyUpdateInsert(30, 3, "c"));
    mirror.commitChanges(
        2, mirror.createKeyUpdateInsert(20, 2, "b"), mirror.createKeyUpdateDelete(30, 2));
    mirror.commitChanges(
        1, mirror.createInsert(10, 1, "a", "x"), mirror.createKeyUpdateDelete(20, 1));

    assertThat(mirror.getRows()).containsExactly("3|c|x");
    assertBufferEmpty();
  }

  @Test
  void keepsOldRowAfterItsKeyIsReused() {
    mirror.commitChanges(
        1,
        mirror.createInsert(10, 1, "a", "x"),
        mirror.createKeyUpdateDelete(20, 1),
        mirror.createInsert(30, 1, "c", "y"));
    mirror.commitChanges(2, mirror.createKeyUpdateInsert(20, 2, "b"));

    assertThat(mirror.getRows()).containsExactly("1|c|y", "2|b|x");
    assertBufferEmpty();
  }

  @Test
  void discardsReplayOfDeleteAndInsert() {
    mirror.commitChanges(1, mirror.createInsert(10, 1, "a", "x"));
    for (int i = 0; i < 2; i++) {
      mirror.commitChanges(2, mirror.createKeyUpdateInsert(20, 2, "b"));
      mirror.commitChanges(2, mirror.createKeyUpdateInsert(20, 2, "b"));
      mirror.commitChanges(1, mirror.createKeyUpdateDelete(20, 1));
    }

    assertThat(mirror.getRows()).containsExactly("2|b|x");
    assertBufferEmpty();
  }

  @Test
  void releasesWaitingChangesAtTruncate() {
    mirror.commitChanges(
        2, mirror.createKeyUpdateInsert(20, 2, "b"), mirror.createInsert(40, 2, "c", "y"));
    mirror.commitChanges(0, mirror.createTruncate(30));

    assertThat(mirror.getRows()).containsExactly("2|c|y");
    assertBufferEmpty();
  }

  @Test
  void softDeletesOnlyOldKey() {
    mirror = new MergeFixture(RecordFormat.SHOVELER, true);
    mirror.commitChanges(2, mirror.createKeyUpdateInsert(20, 2, "b"));
    mirror.commitChanges(
        1, mirror.createInsert(10, 1, "a", "x"), mirror.createKeyUpdateDelete(20, 1));

    assertThat(mirror.getRows()).containsExactly("1|a|x|20", "2|b|x|null");
  }

  @Test
  void rejectsInsertWhoseDeleteFoundNoRow() {
    mirror.commitChanges(1, mirror.createKeyUpdateDelete(20, 1));

    assertThatThrownBy(() -> mirror.commitChanges(2, mirror.createKeyUpdateInsert(20, 2, "b")))
        .isInstanceOf(BadDataException.class)
        .hasMessageContaining("never stored");
  }

  private void assertBufferEmpty() {
    assertThat(mirror.store.oldRows).isEmpty();
    assertThat(mirror.store.waitingChanges).isEmpty();
    assertThat(mirror.progress.hasWaitingChanges()).isFalse();
  }
}
