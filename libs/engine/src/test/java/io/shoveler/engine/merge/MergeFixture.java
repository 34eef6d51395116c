package io.shoveler.engine.merge;

import io.shoveler.core.ColumnType;
import io.shoveler.core.Json;
import io.shoveler.core.Position;
import io.shoveler.core.RowId;
import io.shoveler.core.RowIdEncoder;
import io.shoveler.core.TableName;
import io.shoveler.core.change.ChangeEvent;
import io.shoveler.core.change.Operation;
import io.shoveler.core.change.RecordFormat;
import io.shoveler.core.change.SnapshotInfo;
import io.shoveler.core.change.SourceColumn;
import io.shoveler.core.change.SourceTable;
import io.shoveler.core.change.SourceTableId;
import io.shoveler.core.change.UnavailableValue;
import io.shoveler.engine.schema.MirrorSchema;
import io.shoveler.engine.schema.RowIdentity;
import io.shoveler.engine.schema.RowProjection;
import io.shoveler.engine.schema.SchemaEvolutionPlanner;
import io.shoveler.engine.schema.TableSettings;
import io.shoveler.engine.state.KafkaPartition;
import io.shoveler.engine.state.TableProgress;
import io.shoveler.engine.target.MirrorRow;
import io.shoveler.engine.target.postgres.PostgresTarget;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An in-memory mirror of {@code documents (id bigint PRIMARY KEY, title text, body text)}, in which
 * {@code body} may be a TOAST value. A change's commit time in microseconds equals its LSN.
 */
final class MergeFixture {
  /** A change in a Kafka partition. */
  record PartitionedChange(int partition, ChangeEvent change) {}

  final InMemoryTargetTable table = new InMemoryTargetTable();
  final InMemoryMergeStore store = new InMemoryMergeStore();
  TableProgress progress = TableProgress.ofEmptyTable();
  Instant now = Instant.parse("2026-01-01T00:00:00Z");

  private final SourceTable sourceTable;
  private final MirrorSchema mirrorSchema;
  private final RowProjection projection;
  private long nextOffset;

  MergeFixture(RecordFormat recordFormat, boolean softDelete) {
    sourceTable =
        new SourceTable(
            new SourceTableId("server", "database", "public", "documents"),
            recordFormat,
            0,
            List.of(
                SourceColumn.of("id", ColumnType.INT64),
                SourceColumn.of("title", ColumnType.TEXT),
                SourceColumn.of("body", ColumnType.TEXT)),
            List.of("id"),
            false,
            null);
    TableSettings settings =
        new TableSettings(Map.of(), Set.of(), Map.of(), Map.of(), List.of(), softDelete, false);
    mirrorSchema =
        new SchemaEvolutionPlanner(
                new PostgresTarget(), UnaryOperator.identity(), settings, sourceTable, null)
            .planSchema(new TableName("public", "documents"), RowIdentity.KEY);
    projection = new RowProjection(sourceTable, mirrorSchema, settings);
  }

  static Position toPosition(long lsn) {
    return new Position(1, lsn, 0);
  }

  static RowId toRowId(long id) {
    return RowIdEncoder.of(List.of(ColumnType.INT64), new Object[] {id});
  }

  /** Returns {@code change} as if it was produced during the snapshot from {@code startLsn}. */
  static ChangeEvent withSnapshot(
      ChangeEvent change, long startLsn, @Nullable Map<Integer, Position> endPositions) {
    return new ChangeEvent(
        change.table(),
        change.operation(),
        change.position(),
        change.commitTimeMicros(),
        change.rowId(),
        change.before(),
        change.after(),
        change.keyUpdateId(),
        new SnapshotInfo(toPosition(startLsn), endPositions));
  }

  ChangeEvent createInsert(long lsn, long id, String title, @Nullable Object body) {
    return createChange(Operation.INSERT, toPosition(lsn), null, id, title, body);
  }

  ChangeEvent createUpdate(long lsn, long id, String title, @Nullable Object body) {
    return createChange(Operation.UPDATE, toPosition(lsn), null, id, title, body);
  }

  ChangeEvent createDelete(long lsn, long id) {
    return createChange(Operation.DELETE, toPosition(lsn), null, id, null, null);
  }

  ChangeEvent createRead(long lsn, long id, String title, @Nullable Object body) {
    return createChange(Operation.READ, toPosition(lsn), null, id, title, body);
  }

  /** Returns the delete of a primary-key update that leaves {@code body} unchanged. */
  ChangeEvent createKeyUpdateDelete(long lsn, long oldId) {
    return createChange(Operation.DELETE, toPosition(lsn), toPosition(lsn), oldId, null, null);
  }

  /** Returns the insert of a primary-key update that leaves {@code body} unchanged. */
  ChangeEvent createKeyUpdateInsert(long lsn, long newId, String title) {
    return createChange(
        Operation.INSERT,
        toPosition(lsn).nextOrdinal(),
        toPosition(lsn),
        newId,
        title,
        UnavailableValue.UNCHANGED);
  }

  ChangeEvent createTruncate(long lsn) {
    return new ChangeEvent(
        sourceTable, Operation.TRUNCATE, toPosition(lsn), lsn, null, null, null, null, null);
  }

  ChangeEvent createChange(
      Operation operation,
      Position position,
      @Nullable Position keyUpdateId,
      long id,
      @Nullable String title,
      @Nullable Object body) {
    @Nullable Object[] values = {id, title, body};
    boolean isDelete = operation == Operation.DELETE;
    return new ChangeEvent(
        sourceTable,
        operation,
        position,
        position.transaction(),
        toRowId(id),
        isDelete ? values : null,
        isDelete ? null : values,
        keyUpdateId,
        null);
  }

  /** Merges {@code changes} from one partition in one transaction. */
  void commitChanges(int partition, ChangeEvent... changes) {
    commitBatch(
        Arrays.stream(changes).map(change -> new PartitionedChange(partition, change)).toList());
  }

  /**
   * Merges {@code batch} in one transaction. Each change gets a new offset, even a replayed one.
   */
  void commitBatch(List<PartitionedChange> batch) {
    TableMerger merger =
        new TableMerger(
            new MergeContext(
                mirrorSchema, mirrorSchema.toLayout(), table, store, store, progress, null),
            () -> now);
    for (PartitionedChange entry : batch) {
      merger.addChange(
          entry.change(),
          projection,
          new KafkaPartition("documents", entry.partition()),
          nextOffset++);
    }
    merger.finishMerge();
    // Only what is stored reaches the next transaction.
    progress = Json.deserialize(Json.serialize(progress), TableProgress.class);
  }

  /** Returns the stored rows in key order, each as its values joined by {@code |}. */
  List<String> getRows() {
    return table.rowsById.values().stream()
        .map(row -> String.join("|", Arrays.stream(row.values()).map(String::valueOf).toList()))
        .toList();
  }

  /** Returns the title and body of each row that is not soft-deleted. */
  Map<Long, List<Object>> getLiveRowsById() {
    Map<Long, List<Object>> rowsById = new TreeMap<>();
    for (MirrorRow row : table.rowsById.values()) {
      if (mirrorSchema.deletedAtColumn() == null || row.values()[3] == null) {
        rowsById.put((Long) row.values()[0], Arrays.asList(row.values()[1], row.values()[2]));
      }
    }
    return rowsById;
  }
}
