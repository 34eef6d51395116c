package io.shoveler.engine.merge;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.shoveler.core.BadDataException;
import io.shoveler.core.Position;
import io.shoveler.core.RowId;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.Temporals;
import io.shoveler.core.change.ChangeEvent;
import io.shoveler.core.change.Operation;
import io.shoveler.core.change.RecordFormat;
import io.shoveler.engine.schema.RowIdentity;
import io.shoveler.engine.schema.RowProjection;
import io.shoveler.engine.state.KafkaPartition;
import io.shoveler.engine.state.PendingPurge;
import io.shoveler.engine.state.TableProgress;
import io.shoveler.engine.target.MirrorRow;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Merges one table's changes in arrival order, and updates its progress. */
public final class TableMerger {
  /**
   * How long the other partitions have to deliver their rows after a stock Debezium snapshot ends.
   */
  private static final Duration DEBEZIUM_SNAPSHOT_GRACE_PERIOD = Duration.ofSeconds(30);

  private static final RowId NO_ID = new RowId(new byte[0]);

  private final MergeContext context;
  private final TableProgress progress;
  private final InstantSource clock;
  private final @Nullable ContentIdGenerator contentIdGenerator;
  private final Map<KafkaPartition, String> partitionKeys = new HashMap<>();
  private final List<RowMutation> mutations = new ArrayList<>();

  /** An upper bound of the positions of all stored rows and tombstones. */
  private Position maxStoredPosition;

  public TableMerger(MergeContext context, InstantSource clock) {
    this.clock = clock;
    this.context = context;
    this.progress = context.progress();
    this.contentIdGenerator =
        context.mirrorSchema().identity() == RowIdentity.CONTENT
            ? new ContentIdGenerator(context.layout())
            : null;
    this.maxStoredPosition = progress.getMaxPosition();
  }

  public void addChange(
      ChangeEvent change, RowProjection projection, KafkaPartition partition, long offset) {
    RecordFormat recordFormat = change.table().recordFormat();
    Position position =
        !recordFormat.hasPositions() ? progress.getMaxPosition().nextOrdinal() : change.position();
    checkEpochRegression(change, position);
    boolean firstDelivery =
        progress.recordDelivery(
            partitionKeys.computeIfAbsent(partition, KafkaPartition::toString),
            position,
            offset,
            recordFormat);
    progress.recordChange(change, position);
    if (change.operation() == Operation.TRUNCATE) {
      flushMutations();
      StaleRowPurger.applyTruncate(context, position, change.commitTimeMicros());
      releaseWaitingChanges();
    } else if (projection.hasCompatibleRowId(change)) {
      progress.lowerMinPosition(position);
      if (contentIdGenerator == null) {
        mutations.add(
            createMutation(
                change, change.operation(), position, projection, offset, firstDelivery));
      } else if (firstDelivery) {
        addKeylessChange(change, position, projection, offset);
      } else {
        progress.getActivity().recordStaleChange();
      }
    }
    if (change.snapshot() != null
        && change.snapshot().endPositions() != null
        && change.operation() != Operation.TRUNCATE) {
      schedulePurge(
          change, change.snapshot().startPosition(), change.snapshot().endPositions(), partition);
    }
  }

  /** Writes the added changes, and purges stale rows if a table snapshot is now complete. */
  public void finishMerge() {
    flushMutations();
    PendingPurge purge = progress.findDuePurge(Temporals.toMicros(clock.instant()));
    if (purge != null) {
      StaleRowPurger.purgeAfterSnapshot(context, purge, this::releaseWaitingChanges);
    }
  }

  private void flushMutations() {
    if (!mutations.isEmpty()) {
      if (contentIdGenerator == null) {
        KeyedTableMerger.applyMutations(context, mutations, maxStoredPosition);
      } else {
        KeylessTableMerger.applyMutations(context, contentIdGenerator, mutations);
      }
      mutations.clear();
    }
    maxStoredPosition = progress.getMaxPosition();
  }

  /**
   * Applies the buffered mutations. A primary-key update's delete below the low-water mark stores
   * no old row, so none may wait for it.
   */
  private void releaseWaitingChanges() {
    if (progress.hasWaitingChanges()) {
      mutations.addAll(new KeyUpdateBuffer(context).takeAllWaiting());
      flushMutations();
    }
  }

  private void addKeylessChange(
      ChangeEvent change, Position position, RowProjection projection, long offset) {
    if (change.operation() == Operation.UPDATE || change.operation() == Operation.DELETE) {
      if (change.before() == null) {
        throw new BadDataException(
            "the table has no key, and the change does not carry the old row",
            "Run ALTER TABLE ... REPLICA IDENTITY FULL on the source, or set table.<name>.id-columns");
      }
      RowMutation removal =
          createMutation(change, Operation.DELETE, position, projection, offset, true);
      // An update's old row is replaced, never kept as a soft delete.
      mutations.add(
          new RowMutation(
              change.operation(),
              removal.row(),
              removal.recordFormat(),
              null,
              removal.snapshotInfo(),
              offset,
              true));
    }
    if (change.operation() != Operation.DELETE) {
      mutations.add(
          createMutation(
              change,
              change.operation() == Operation.READ ? Operation.READ : Operation.INSERT,
              position,
              projection,
              offset,
              true));
    }
  }

  private RowMutation createMutation(
      ChangeEvent change,
      Operation operation,
      Position position,
      RowProjection projection,
      long offset,
      boolean firstDelivery) {
    @Nullable Object[] values =
        projection.projectValues(
            requireNonNull(operation == Operation.DELETE ? change.before() : change.after()));
    // Only Shoveler's source re-snapshots a table after a type change.
    if (change.table().recordFormat().resnapshotsOnSchemaChange()) {
      values = context.table().adaptValues(values);
    }
    RowId id =
        contentIdGenerator == null
            ? requireNonNullElse(change.rowId(), NO_ID)
            : contentIdGenerator.computeDigest(values);
    return new RowMutation(
        operation,
        new MirrorRow(id, position, change.commitTimeMicros(), values),
        change.table().recordFormat(),
        change.keyUpdateId(),
        change.snapshot(),
        offset,
        firstDelivery);
  }

  /**
   * Rejects a change with a later timestamp but an older epoch, which would otherwise be discarded
   * as a replay.
   */
  private void checkEpochRegression(ChangeEvent change, Position position) {
    if (progress.isEpochRegression(position, change.commitTimeMicros())) {
      throw new ShovelerException(
          "Table "
              + context.layout().name()
              + " has changes of epoch "
              + progress.getMaxPosition().epoch()
              + ", but newer changes now arrive with epoch "
              + position.epoch()
              + ", as when its source is replaced by an older cluster or another connector. Drop the table and reset this connector's offsets to the new source's first record.");
    }
  }

  private void schedulePurge(
      ChangeEvent lastSnapshotRow,
      Position snapshotStart,
      Map<Integer, Position> endsByPartition,
      KafkaPartition partition) {

    Map<String, Position> endPositions = new TreeMap<>();
    Long deadlineMicros = null;
    if (lastSnapshotRow.table().recordFormat().hasIncrementalSnapshots()) {
      endsByPartition.forEach((partitionNumber, end) ->
          endPositions.put(new KafkaPartition(partition.topic(), partitionNumber).toString(), end));
    } else {
      // Only a streamed change shows that a partition is past a stock Debezium snapshot.
      progress.getPartitionKeys().stream()
          .filter(partitionKey -> !partitionKey.equals(partition.toString()))
          .forEach(partitionKey -> endPositions.put(partitionKey, snapshotStart.nextOrdinal()));
      deadlineMicros = Temporals.toMicros(clock.instant().plus(DEBEZIUM_SNAPSHOT_GRACE_PERIOD));
    }
    progress.schedulePurge(
        new PendingPurge(
            snapshotStart, lastSnapshotRow.commitTimeMicros(), endPositions, deadlineMicros));
  }
}
