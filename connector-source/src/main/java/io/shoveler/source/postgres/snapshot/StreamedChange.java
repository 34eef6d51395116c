package io.shoveler.source.postgres.snapshot;

import static java.util.Objects.requireNonNull;

import io.shoveler.core.change.Operation;
import io.shoveler.core.change.SnapshotInfo;
import io.shoveler.source.postgres.wal.TextTuple;
import io.shoveler.source.records.ChangeRecordFactory;
import io.shoveler.source.records.EventMetadata;
import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** An insert, update or delete from the WAL, with the record factory for its table's schema. */
public record StreamedChange(
    ChangeRecordFactory recordFactory,
    Operation operation,
    @Nullable TextTuple before,
    @Nullable TextTuple after,
    EventMetadata metadata) {

  List<String> getOldKey() {
    return recordFactory.getSchema().extractKey(requireNonNull(before == null ? after : before));
  }

  /** Returns the new key of a primary-key update, or null for any other change. */
  @Nullable List<String> getNewKey() {
    List<String> key = after == null ? null : recordFactory.getSchema().extractKey(after);
    return getOldKey().equals(key) ? null : key;
  }

  public void emitRecords(
      EventMetadata emittedMetadata,
      @Nullable SnapshotInfo snapshotInfo,
      Consumer<SourceRecord> output) {
    recordFactory.emitChange(operation, before, after, emittedMetadata, snapshotInfo, output);
  }
}
