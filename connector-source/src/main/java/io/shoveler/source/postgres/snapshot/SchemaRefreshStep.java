package io.shoveler.source.postgres.snapshot;

import static java.util.Objects.requireNonNull;

import io.shoveler.source.postgres.wal.TextTuple;
import io.shoveler.source.records.ChangeRecordFactory;
import io.shoveler.source.records.EventMetadata;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * Snapshot step that emits one unchanged row, so that the new schema of an idle table reaches the
 * targets.
 */
final class SchemaRefreshStep implements SnapshotStep {
  private final @Nullable TextTuple row;
  private boolean emitRequired;
  private @Nullable ChangeRecordFactory recordFactory;
  private @Nullable EventMetadata metadata;

  /**
   * @param seesAllRows whether an empty result means that the table is empty
   */
  SchemaRefreshStep(SnapshotQueries snapshotQueries, boolean seesAllRows) {
    try (AdaptiveRowCursor cursor = snapshotQueries.selectAnyRow()) {
      row = cursor.next();
    }
    emitRequired = row != null || seesAllRows;
  }

  @Override
  public boolean handleChange(StreamedChange change) {
    // The streamed change already carries the new schema.
    emitRequired = false;
    return false;
  }

  @Override
  public void handleMarker(ChangeRecordFactory recordFactory, EventMetadata markerMetadata) {
    this.recordFactory = recordFactory;
    metadata = markerMetadata.withPosition(markerMetadata.position().nextOrdinal());
  }

  @Override
  public boolean emitRows(Map<String, ?> offset, Consumer<SourceRecord> output) {
    if (emitRequired && row == null) {
      requireNonNull(recordFactory).emitTruncate(requireNonNull(metadata), output);
    } else if (emitRequired && row != null) {
      output.accept(
          requireNonNull(recordFactory).buildReadRecord(row, requireNonNull(metadata), null));
    }
    return true;
  }

  @Override
  public boolean blocksStream() {
    return true;
  }
}
