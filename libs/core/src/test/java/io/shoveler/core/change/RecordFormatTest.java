package io.shoveler.core.change;

import static io.shoveler.core.change.RecordFormat.DEBEZIUM;
import static io.shoveler.core.change.RecordFormat.LSN_ONLY;
import static io.shoveler.core.change.RecordFormat.SHOVELER;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

final class RecordFormatTest {
  @Test
  void declaresOrderingGuarantees() {
    assertFormats(RecordFormat::hasPositions, SHOVELER, DEBEZIUM, LSN_ONLY);
    assertFormats(RecordFormat::isCommitOrdered, SHOVELER, DEBEZIUM);
    assertFormats(RecordFormat::hasUniquePositions, SHOVELER);
    assertFormats(RecordFormat::ordersKeylessChanges, SHOVELER);
  }

  @Test
  void declaresSchemaAndSnapshotGuarantees() {
    assertFormats(RecordFormat::declaresTableSchema, SHOVELER);
    assertFormats(RecordFormat::hasEventAnnotations, SHOVELER);
    assertFormats(RecordFormat::hasIncrementalSnapshots, SHOVELER);
    assertFormats(RecordFormat::resnapshotsOnSchemaChange, SHOVELER);
  }

  @Test
  void limitsDebeziumConventionsToDebezium() {
    assertFormats(RecordFormat::reportsRenameAsDropAndAdd, DEBEZIUM);
    assertFormats(RecordFormat::substitutesDefaultValues, DEBEZIUM);
    assertFormats(RecordFormat::followsDeleteWithTombstone, DEBEZIUM);
  }

  private static void assertFormats(Predicate<RecordFormat> capability, RecordFormat... expected) {
    assertThat(Arrays.stream(RecordFormat.values()).filter(capability)).containsExactly(expected);
  }
}
