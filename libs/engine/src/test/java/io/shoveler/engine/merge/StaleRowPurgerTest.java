package io.shoveler.engine.merge;

import static io.shoveler.engine.merge.MergeFixture.toPosition;
import static io.shoveler.engine.merge.MergeFixture.withSnapshot;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Collections2;
import io.shoveler.core.change.ChangeEvent;
import io.shoveler.core.change.RecordFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the low-water mark, which truncates and completed table snapshots raise. */
final class StaleRowPurgerTest {
  private MergeFixture mirror = new MergeFixture(RecordFormat.SHOVELER, false);

  @Test
  void truncatesOnlyOlderRowsInAnyArrivalOrder() {
    List<ChangeEvent> changes =
        List.of(
            mirror.createInsert(10, 1, "a", "x"),
            mirror.createTruncate(20),
            mirror.createInsert(30, 2, "b", "y"));
    for (List<ChangeEvent> arrivalOrder : Collections2.permutations(changes)) {
      mirror = new MergeFixture(RecordFormat.SHOVELER, false);
      arrivalOrder.forEach(change -> mirror.commitChanges(changes.indexOf(change), change));

      assertThat(mirror.getRows()).containsExactly("2|b|y");
    }
  }

  @Test
  void keepsFirstDeletionTimeWhenTruncateSoftDeletesRows() {
    mirror = new MergeFixture(RecordFormat.SHOVELER, true);
    mirror.commitChanges(
        0,
        mirror.createInsert(10, 1, "a", "x"),
        mirror.createInsert(11, 2, "b", "y"),
        mirror.createDelete(12, 2),
        mirror.createTruncate(20),
        mirror.createInsert(30, 3, "c", "z"));

    assertThat(mirror.getRows()).containsExactly("1|a|x|20", "2|b|y|12", "3|c|z|null");
  }

  @Test
  void purgesAfterEveryPartitionHasDeliveredItsSnapshotRows() {
    mirror.commitChanges(
        0, mirror.createInsert(10, 1, "a", "x"), mirror.createInsert(11, 3, "lost delete", "z"));
    mirror.commitChanges(1, mirror.createInsert(12, 2, "b", "y"));

    mirror.commitChanges(
        0,
        withSnapshot(
            mirror.createRead(22, 1, "a", "x"), 20, Map.of(0, toPosition(22), 1, toPosition(21))));
    assertThat(mirror.getRows()).hasSize(3);

    mirror.commitChanges(1, withSnapshot(mirror.createRead(21, 2, "b", "y"), 20, null));
    assertThat(mirror.getRows()).containsExactly("1|a|x", "2|b|y");

    mirror.commitChanges(0, mirror.createInsert(11, 3, "replayed", "z"));
    assertThat(mirror.getRows()).containsExactly("1|a|x", "2|b|y");
  }

  @Test
  void keepsRowsInsertedDuringSnapshot() {
    mirror.commitChanges(
        0,
        mirror.createInsert(10, 1, "a", "x"),
        withSnapshot(mirror.createInsert(21, 2, "b", "y"), 20, null),
        withSnapshot(mirror.createRead(22, 1, "a", "x"), 20, Map.of(0, toPosition(22))));

    assertThat(mirror.getRows()).containsExactly("1|a|x", "2|b|y");
  }

  @Test
  void skipsTableScanAfterInitialSnapshot() {
    mirror.commitChanges(
        0, withSnapshot(mirror.createRead(20, 1, "a", "x"), 20, Map.of(0, toPosition(20))));

    assertThat(mirror.getRows()).containsExactly("1|a|x");
    assertThat(mirror.progress.isBelowLowWaterMark(toPosition(19))).isTrue();
    assertThat(mirror.table.scanCount).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void purgesDebeziumSnapshotAfterStreamedChangeOrGracePeriod(boolean streamsChange) {
    mirror = new MergeFixture(RecordFormat.DEBEZIUM, false);
    mirror.commitChanges(1, mirror.createInsert(10, 2, "lost delete", "y"));
    mirror.commitChanges(0, withSnapshot(mirror.createRead(20, 1, "a", "x"), 20, Map.of()));
    mirror.now = mirror.now.plusSeconds(30);
    mirror.commitBatch(List.of());
    assertThat(mirror.getRows()).hasSize(2);

    if (streamsChange) {
      mirror.commitChanges(1, mirror.createDelete(21, 9));
    } else {
      mirror.now = mirror.now.plusMillis(1);
      mirror.commitBatch(List.of());
    }
    assertThat(mirror.getRows()).containsExactly("1|a|x");
  }
}
