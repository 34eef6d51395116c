package io.shoveler.engine.merge;

import static io.shoveler.core.change.UnavailableValue.UNCHANGED;
import static io.shoveler.engine.merge.MergeFixture.toPosition;
import static io.shoveler.engine.merge.MergeFixture.toRowId;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shoveler.core.BadDataException;
import io.shoveler.core.Position;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.change.ChangeEvent;
import io.shoveler.core.change.Operation;
import io.shoveler.core.change.RecordFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests which of a row's changes apply. */
final class KeyedTableMergerTest {
  private MergeFixture mirror = new MergeFixture(RecordFormat.SHOVELER, false);

  @Test
  void appliesInsertUpdateAndDelete() {
    mirror.commitChanges(
        0, mirror.createInsert(10, 2, "b", null), mirror.createInsert(11, 1, "a", "x"));
    assertThat(mirror.getRows()).containsExactly("1|a|x", "2|b|null");

    mirror.commitChanges(0, mirror.createUpdate(12, 1, "c", null), mirror.createDelete(13, 2));
    assertThat(mirror.getRows()).containsExactly("1|c|null");
    assertThat(mirror.table.rowsById.get(toRowId(1)).position()).isEqualTo(toPosition(12));
    assertThat(mirror.table.rowsById.get(toRowId(1)).changedAtMicros()).isEqualTo(12);
    assertThat(mirror.store.tombstones).isEqualTo(Map.of(toRowId(2), toPosition(13)));
  }

  @Test
  void writesOnlyNetResultOfBatch() {
    mirror.commitChanges(
        0,
        mirror.createInsert(10, 1, "a", "x"),
        mirror.createInsert(11, 2, "b", "y"),
        mirror.createDelete(12, 1),
        mirror.createDelete(13, 2),
        mirror.createInsert(14, 1, "c", "z"));

    assertThat(mirror.getRows()).containsExactly("1|c|z");
    assertThat(mirror.table.writtenRowCount).isEqualTo(1);
    assertThat(mirror.store.tombstones).isEqualTo(Map.of(toRowId(2), toPosition(13)));
  }

  @ParameterizedTest
  @CsvSource({
    "SHOVELER, UPDATE, 19, stored",
    "SHOVELER, UPDATE, 20, stored",
    "SHOVELER, UPDATE, 21, incoming",
    "SHOVELER, INSERT, 19, stored",
    "SHOVELER, INSERT, 21, incoming",
    "SHOVELER, DELETE, 19, stored",
    "SHOVELER, DELETE, 20, stored",
    "SHOVELER, DELETE, 21,",
    "SHOVELER, READ, 20, stored",
    "SHOVELER, READ, 21, incoming",
    "DEBEZIUM, UPDATE, 20, stored",
    "DEBEZIUM, READ, 19, stored",
    // Stock Debezium's snapshot rows share a position.
    "DEBEZIUM, READ, 20, incoming",
    "LSN_ONLY, UPDATE, 19, stored",
    "LSN_ONLY, UPDATE, 21, incoming",
    // Plain records apply in arrival order.
    "PLAIN, UPDATE, 19, incoming",
    "PLAIN, DELETE, 19,"
  })
  void appliesOnlyGreaterPosition(
      RecordFormat format, Operation operation, long lsn, String expectedTitle) {
    mirror = new MergeFixture(format, false);
    mirror.commitChanges(0, mirror.createInsert(20, 1, "stored", "x"));
    mirror.commitChanges(
        1, mirror.createChange(operation, toPosition(lsn), null, 1, "incoming", "x"));

    assertThat(mirror.getRows())
        .isEqualTo(expectedTitle == null ? List.of() : List.of("1|" + expectedTitle + "|x"));
  }

  @Test
  void discardsAndCountsReplayedChanges() {
    ChangeEvent[] changes = {
      mirror.createInsert(10, 1, "a", "x"),
      mirror.createInsert(11, 2, "b", "y"),
      mirror.createUpdate(12, 1, "c", UNCHANGED),
      mirror.createDelete(13, 2)
    };
    mirror.commitChanges(0, changes);
    int writtenRowCount = mirror.table.writtenRowCount;

    for (ChangeEvent change : changes) {
      mirror.commitChanges(0, change);
    }

    assertThat(mirror.getRows()).containsExactly("1|c|x");
    assertThat(mirror.table.writtenRowCount).isEqualTo(writtenRowCount);
    assertThat(mirror.progress.getActivity().getStaleChangeCount()).isEqualTo(4);
  }

  @Test
  void keepsTombstoneOfDeleteThatArrivesBeforeInsert() {
    mirror.commitChanges(0, mirror.createDelete(20, 1));
    mirror.commitChanges(1, mirror.createInsert(10, 1, "a", "x"));
    assertThat(mirror.getRows()).isEmpty();

    mirror.commitChanges(1, mirror.createInsert(30, 1, "b", "y"));
    assertThat(mirror.getRows()).containsExactly("1|b|y");
  }

  @Test
  void discardsReplayAfterItsTombstoneIsPruned() {
    mirror.commitChanges(0, mirror.createInsert(10, 1, "a", "x"), mirror.createDelete(20, 1));
    mirror.store.tombstones.clear();
    mirror.progress.recordTombstonesPruned(toPosition(20));

    mirror.commitChanges(
        0, mirror.createInsert(10, 1, "a", "x"), mirror.createInsert(21, 2, "b", "y"));

    assertThat(mirror.getRows()).containsExactly("2|b|y");
  }

  @Test
  void ordersByEpochBeforeLsn() {
    mirror.commitChanges(0, mirror.createInsert(500, 1, "old epoch", "x"));
    mirror.commitChanges(
        0, mirror.createChange(Operation.UPDATE, new Position(2, 5, 0), null, 1, "new epoch", "x"));
    mirror.commitChanges(1, mirror.createUpdate(600, 1, "old epoch", "x"));

    assertThat(mirror.getRows()).containsExactly("1|new epoch|x");
  }

  @Test
  void rejectsLaterChangeWithOlderEpoch() {
    mirror.commitChanges(
        0, mirror.createChange(Operation.INSERT, new Position(2, 5, 0), null, 1, "a", "x"));

    assertThatThrownBy(() -> mirror.commitChanges(0, mirror.createUpdate(120_000_000, 1, "b", "x")))
        .isInstanceOf(ShovelerException.class)
        .hasMessageContainingAll("documents", "changes of epoch 2", "with epoch 1");
  }

  @Test
  void keepsLastValuesOfSoftDeletedRow() {
    mirror = new MergeFixture(RecordFormat.SHOVELER, true);
    mirror.commitChanges(0, mirror.createInsert(10, 1, "a", "x"));
    mirror.commitChanges(0, mirror.createDelete(20, 1));
    assertThat(mirror.getRows()).containsExactly("1|a|x|20");

    mirror.commitChanges(1, mirror.createUpdate(15, 1, "superseded", "x"));
    assertThat(mirror.getRows()).containsExactly("1|a|x|20");

    mirror.commitChanges(0, mirror.createInsert(30, 1, "b", "y"));
    assertThat(mirror.getRows()).containsExactly("1|b|y|null");
  }

  @Test
  void softDeletesRowThatWasInsertedInSameBatch() {
    mirror = new MergeFixture(RecordFormat.SHOVELER, true);
    mirror.commitChanges(0, mirror.createInsert(10, 1, "a", "x"), mirror.createDelete(20, 1));

    assertThat(mirror.getRows()).containsExactly("1|a|x|20");
  }

  @Test
  void writesTombstoneForSoftDeleteOfAbsentRow() {
    mirror = new MergeFixture(RecordFormat.SHOVELER, true);
    mirror.commitChanges(0, mirror.createDelete(20, 1));

    assertThat(mirror.getRows()).isEmpty();
    assertThat(mirror.store.tombstones).isEqualTo(Map.of(toRowId(1), toPosition(20)));
  }

  @Test
  void rejectsDebeziumDeleteWithPlaceholderKey() {
    mirror = new MergeFixture(RecordFormat.DEBEZIUM, false);
    mirror.commitChanges(0, mirror.createInsert(10, 0, "a", "x"));
    ChangeEvent delete =
        mirror.createChange(Operation.DELETE, toPosition(20), null, 0, "another row", null);

    assertThatThrownBy(() -> mirror.commitChanges(0, delete))
        .isInstanceOf(BadDataException.class)
        .hasMessageContainingAll("\"title\"", "placeholder");
  }
}
