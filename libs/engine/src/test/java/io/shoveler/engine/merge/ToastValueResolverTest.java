package io.shoveler.engine.merge;

import static io.shoveler.core.change.UnavailableValue.NULL_OR_UNCHANGED;
import static io.shoveler.core.change.UnavailableValue.UNCHANGED;
import static io.shoveler.engine.merge.MergeFixture.toPosition;
import static io.shoveler.engine.merge.MergeFixture.withSnapshot;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shoveler.core.BadDataException;
import io.shoveler.core.change.RecordFormat;
import io.shoveler.engine.state.ResyncRequest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests updates that omit an unchanged TOAST value. */
final class ToastValueResolverTest {
  private static final String TOAST_VALUE = "x".repeat(4000);

  private MergeFixture mirror = new MergeFixture(RecordFormat.SHOVELER, false);

  @Test
  void takesValueFromStoredRow() {
    mirror.commitChanges(0, mirror.createInsert(10, 1, "a", "x"));
    mirror.commitChanges(0, mirror.createUpdate(20, 1, "b", UNCHANGED));

    assertThat(mirror.getRows()).containsExactly("1|b|x");
  }

  @Test
  void takesValueFromPrecedingChangeInBatch() {
    mirror.commitChanges(0, mirror.createInsert(10, 1, "a", "x"));
    mirror.commitChanges(
        0, mirror.createUpdate(20, 1, "b", "y"), mirror.createUpdate(30, 1, "c", UNCHANGED));

    assertThat(mirror.getRows()).containsExactly("1|c|y");
  }

  @ParameterizedTest
  @CsvSource({"SHOVELER, true", "DEBEZIUM, false"})
  void rejectsUpdateOfRowThatWasNeverStored(RecordFormat format, boolean snapshotRequired) {
    mirror = new MergeFixture(format, false);

    assertThatThrownBy(() -> mirror.commitChanges(0, mirror.createUpdate(20, 1, "b", UNCHANGED)))
        .hasMessageContainingAll("\"body\"", "never stored")
        .isInstanceOfSatisfying(
            BadDataException.class,
            error -> assertThat(error.isSnapshotRequired()).isEqualTo(snapshotRequired));
  }

  @Test
  void leavesAbsentRowToSnapshotInProgress() {
    mirror.commitChanges(0, withSnapshot(mirror.createUpdate(20, 1, "b", UNCHANGED), 10, null));
    // This snapshot row predates the update.
    mirror.commitChanges(1, withSnapshot(mirror.createRead(15, 1, "a", "x"), 10, null));
    assertThat(mirror.getRows()).isEmpty();

    mirror.commitChanges(0, withSnapshot(mirror.createRead(25, 1, "b", "x"), 10, null));
    assertThat(mirror.getRows()).containsExactly("1|b|x");
  }

  @Test
  void leavesAbsentRowToRequestedResync() {
    mirror.progress.requestResync(new ResyncRequest(toPosition(40), 40, toPosition(30)));
    mirror.commitChanges(0, mirror.createUpdate(20, 1, "b", UNCHANGED));

    assertThat(mirror.getRows()).isEmpty();
  }

  @Test
  void rejectsDelayedChangeWhoseValueLaterChangeNeeded() {
    mirror.commitChanges(0, mirror.createInsert(10, 1, "a", "x"));
    mirror.commitChanges(1, mirror.createUpdate(30, 1, "c", UNCHANGED));

    assertThatThrownBy(() -> mirror.commitChanges(0, mirror.createUpdate(20, 1, "b", TOAST_VALUE)))
        .isInstanceOfSatisfying(
            BadDataException.class, error -> assertThat(error.isSnapshotRequired()).isTrue());
  }

  @Test
  void discardsDelayedChangeIfNoLaterChangeOmittedValue() {
    mirror.commitChanges(0, mirror.createInsert(10, 1, "a", "x"));
    mirror.commitChanges(1, mirror.createUpdate(30, 1, "c", "z"));
    mirror.commitChanges(0, mirror.createUpdate(20, 1, "b", TOAST_VALUE));

    assertThat(mirror.getRows()).containsExactly("1|c|z");
  }

  @Test
  void readsAmbiguousDebeziumNullAsNullOnlyInRowBelowToastThreshold() {
    mirror = new MergeFixture(RecordFormat.DEBEZIUM, false);
    mirror.commitChanges(
        0, mirror.createInsert(10, 1, "a", "x"), mirror.createInsert(11, 2, "a", TOAST_VALUE));

    mirror.commitChanges(0, mirror.createUpdate(20, 1, "b", NULL_OR_UNCHANGED));
    assertThat(mirror.getRows()).first().isEqualTo("1|b|null");
    assertThatThrownBy(
            () -> mirror.commitChanges(0, mirror.createUpdate(21, 2, "b", NULL_OR_UNCHANGED)))
        .isInstanceOf(BadDataException.class)
        .hasMessageContainingAll("\"body\"", "REPLICA IDENTITY FULL");
  }
}
