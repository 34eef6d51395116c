package io.shoveler.engine.merge;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.primitives.Longs;
import io.shoveler.core.Position;
import io.shoveler.core.RowId;
import io.shoveler.core.change.Operation;
import io.shoveler.engine.history.HistoryEvent;
import io.shoveler.engine.state.TableProgress;
import io.shoveler.engine.target.MirrorRow;
import io.shoveler.engine.target.RowMemoryLimiter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Merges mutations into a keyed table: looks up each row of a batch once, folds its mutations in
 * memory, and writes the net result.
 */
final class KeyedTableMerger {
  /** The merge state of one row id. */
  private static final class RowMergeState implements Comparable<RowMergeState> {
    /** Holds the id and the key columns for lookups. */
    final MirrorRow lookupRow;

    /**
     * The first 8 bytes of the id. They decide most comparisons without dereferencing the id, which
     * is usually a CPU cache miss.
     */
    final long idPrefix;

    boolean needsValues;
    boolean wasStored;
    boolean live;
    boolean changed;

    /** An earlier mutation of this row is buffered, so later ones must be buffered too. */
    boolean blocked;

    /** The position of the row or of its tombstone. */
    @Nullable Position position;

    /** Null if the row is absent, or its values were not needed. */
    @Nullable MirrorRow row;

    /** The events for the history table, if there is one. */
    List<HistoryEvent> events = List.of();

    RowMergeState(MirrorRow lookupRow) {
      this.lookupRow = lookupRow;
      idPrefix = Longs.fromByteArray(Arrays.copyOf(lookupRow.id().getBytes(), Long.BYTES));
    }

    @Override
    public int compareTo(RowMergeState other) {
      return idPrefix != other.idPrefix
          ? Long.compareUnsigned(idPrefix, other.idPrefix)
          : lookupRow.id().compareTo(other.lookupRow.id());
    }
  }

  private final MergeContext context;
  private final KeyUpdateBuffer keyUpdateBuffer;

  private final Map<RowId, RowMergeState> statesById;

  /** Sorted by id, so that lookups and writes access indexes and files sequentially. */
  private final List<RowMergeState> sortedStates = new ArrayList<>();

  /**
   * Limits the memory of resolved TOAST values: each history version is a complete row, even if its
   * change carried few values.
   */
  private final RowMemoryLimiter toastMemoryLimiter = new RowMemoryLimiter();

  private KeyedTableMerger(
      MergeContext context, KeyUpdateBuffer keyUpdateBuffer, int mutationCount) {
    this.context = context;
    this.keyUpdateBuffer = keyUpdateBuffer;

    this.statesById = Maps.newHashMapWithExpectedSize(mutationCount);
  }

  /**
   * Applies {@code mutations}, and then any buffered mutations that they unblock.
   *
   * @param maxStoredPosition an upper bound of the positions of all stored rows and tombstones
   */
  static void applyMutations(
      MergeContext context, List<RowMutation> mutations, Position maxStoredPosition) {
    Position maxPosition = maxStoredPosition;
    for (List<RowMutation> pendingMutations = mutations;
        !pendingMutations.isEmpty();
        maxPosition = context.progress().getMaxPosition()) {
      KeyUpdateBuffer keyUpdateBuffer = new KeyUpdateBuffer(context);
      new KeyedTableMerger(context, keyUpdateBuffer, pendingMutations.size())
          .mergeMutations(pendingMutations, maxPosition);
      pendingMutations = keyUpdateBuffer.saveAndTakeReady();
    }
  }

  private void mergeMutations(List<RowMutation> mutations, Position maxStoredPosition) {
    RowMergeState[] stateByMutation = new RowMergeState[mutations.size()];
    Set<RowMergeState> tombstoneCandidates = new LinkedHashSet<>();
    for (int i = 0; i < stateByMutation.length; i++) {
      RowMutation mutation = mutations.get(i);
      RowMergeState state =
          statesById.computeIfAbsent(mutation.row().id(), _ -> createRowState(mutation));
      state.needsValues |=
          mutation.isDelete()
              ? mutation.keyUpdateId() != null || context.usesSoftDeletes()
              : mutation.hasUnavailableValues();
      if (!mutation.row().position().isAfter(maxStoredPosition)) {
        tombstoneCandidates.add(state);
      }
      stateByMutation[i] = state;
    }
    sortedStates.sort(RowMergeState::compareTo);
    loadStoredState(mutations, stateByMutation, tombstoneCandidates);
    for (int i = 0; i < stateByMutation.length; i++) {
      foldMutation(mutations.get(i), stateByMutation[i]);
    }
    writeNetChanges();
  }

  /**
   * Appends a state in arrival order. Keys mostly arrive in ascending runs, which the sort
   * exploits.
   */
  private RowMergeState createRowState(RowMutation mutation) {
    RowMergeState state = new RowMergeState(mutation.row());
    sortedStates.add(state);
    return state;
  }

  private void loadStoredState(
      List<RowMutation> mutations,
      RowMergeState[] stateByMutation,
      Set<RowMergeState> tombstoneCandidates) {
    List<RowMergeState> positionOnlyStates =
        sortedStates.stream().filter(state -> !state.needsValues).toList();
    List<@Nullable Position> positions =
        positionOnlyStates.isEmpty()
            ? List.of()
            : context.table().findPositions(toLookupRows(positionOnlyStates));
    for (int i = 0; i < positionOnlyStates.size(); i++) {
      setStoredPosition(positionOnlyStates.get(i), positions.get(i));
    }
    for (int i = 0; i < stateByMutation.length; i++) {
      stateByMutation[i].needsValues |=
          DebeziumDeleteValidator.needsValidation(
              context, mutations.get(i), stateByMutation[i].position);
    }
    List<RowMergeState> fullRowStates =
        sortedStates.stream().filter(state -> state.needsValues).toList();
    List<@Nullable MirrorRow> rows =
        fullRowStates.isEmpty() ? List.of() : context.table().readRows(toLookupRows(fullRowStates));
    for (int i = 0; i < fullRowStates.size(); i++) {
      MirrorRow row = rows.get(i);
      fullRowStates.get(i).row = row;
      setStoredPosition(fullRowStates.get(i), row == null ? null : row.position());
    }
    context
        .tombstoneStore()
        .findTombstones(
            tombstoneCandidates.stream()
                .filter(state -> !state.live)
                .map(state -> state.lookupRow.id())
                .toList())
        .forEach((id, position) -> requireNonNull(statesById.get(id)).position = position);
    keyUpdateBuffer
        .loadState(mutations)
        .forEach(id -> requireNonNull(statesById.get(id)).blocked = true);
  }

  private static void setStoredPosition(RowMergeState state, @Nullable Position position) {
    state.position = position;
    state.wasStored = position != null;
    state.live = position != null;
  }

  private void foldMutation(RowMutation mutation, RowMergeState state) {
    if (isStale(mutation, state)) {
      ToastValueResolver.rejectIfOutOfOrder(context, mutation, state.position);
      context.progress().getActivity().recordStaleChange();
      // History cannot resolve TOAST values that belong to another key's row, or to a row that may
      // never have arrived.
      if (mutation.isDelete()
          || !mutation.hasUnavailableValues()
          || (mutation.keyUpdateId() == null && !context.hasPendingSnapshot(mutation))) {
        addHistoryEvent(mutation, state, mutation.row(), HistoryEvent.ArrivalOrder.OUT_OF_ORDER);
      }
    } else if (state.blocked
        || (needsOldRow(mutation) && !keyUpdateBuffer.isDeleteResolved(mutation))) {
      state.blocked = true;
      keyUpdateBuffer.deferMutation(mutation);
    } else if (mutation.isDelete()) {
      applyDelete(mutation, state);
    } else {
      applyUpsert(mutation, state);
    }
  }

  private boolean isStale(RowMutation mutation, RowMergeState state) {
    TableProgress progress = context.progress();
    Position position = mutation.row().position();
    if (progress.isBelowLowWaterMark(position)) {
      return true;
    }
    if (state.position == null) {
      return mutation.recordFormat().isCommitOrdered() && progress.isInPrunedRange(position);
    }
    return !mutation.supersedes(state.position);
  }

  private static boolean needsOldRow(RowMutation mutation) {
    return !mutation.isDelete()
        && mutation.keyUpdateId() != null
        && mutation.hasUnavailableValues();
  }

  private void applyDelete(RowMutation mutation, RowMergeState state) {
    MirrorRow oldRow = state.row;
    if (oldRow != null
        && DebeziumDeleteValidator.needsValidation(context, mutation, state.position)
        && DebeziumDeleteValidator.refersToAnotherRow(context, mutation, oldRow)) {
      return;
    }
    if (mutation.keyUpdateId() != null) {
      context.progress().recordToastReuse(mutation.row().position());
      keyUpdateBuffer.putOldRow(mutation.keyUpdateId(), oldRow);
    }
    addHistoryEvent(mutation, state, mutation.row(), HistoryEvent.ArrivalOrder.IN_ORDER);
    state.live = oldRow != null && context.usesSoftDeletes();
    state.row =
        oldRow != null && state.live
            ? context.toSoftDeletedRow(
                oldRow, mutation.row().position(), mutation.row().changedAtMicros())
            : null;
    state.position = mutation.row().position();
    state.changed = true;
  }

  private void applyUpsert(RowMutation mutation, RowMergeState state) {
    MirrorRow row = mutation.row();
    if (mutation.hasUnavailableValues()) {
      row =
          ToastValueResolver.resolveToastValues(
              context,
              mutation,
              mutation.keyUpdateId() == null ? state.row : keyUpdateBuffer.takeOldRow(mutation));
      if (row == null) {
        writeTombstone(mutation, state);
        return;
      }
      if (context.historyWriter() != null || mutation.keyUpdateId() != null) {
        toastMemoryLimiter.trackRow(row);
      }
    }
    addHistoryEvent(
        mutation,
        state,
        row,
        state.live || isResnapshotRead(mutation)
            ? HistoryEvent.ArrivalOrder.IN_ORDER
            : HistoryEvent.ArrivalOrder.FIRST);
    state.row = row;
    state.live = true;
    state.position = row.position();
    state.changed = true;
  }

  /**
   * Returns whether {@code mutation} is a re-snapshot read. The history table may then have a
   * current version of a row that was deleted externally from the mirror.
   */
  private boolean isResnapshotRead(RowMutation mutation) {
    return mutation.operation() == Operation.READ
        && mutation.snapshotInfo() != null
        && mutation.snapshotInfo().startPosition().isAfter(context.progress().getMinPosition());
  }

  /**
   * Schedules a tombstone for an absent row, so that only a snapshot row newer than {@code
   * discardedMutation} applies.
   */
  private static void writeTombstone(RowMutation discardedMutation, RowMergeState state) {
    if (!state.live) {
      state.position = discardedMutation.row().position();
      state.changed = true;
    }
  }

  private void addHistoryEvent(
      RowMutation mutation,
      RowMergeState state,
      MirrorRow row,
      HistoryEvent.ArrivalOrder arrivalOrder) {
    if (context.historyWriter() != null) {
      if (state.events.isEmpty()) {
        state.events = new ArrayList<>(1);
      }
      state.events.add(
          mutation.isDelete()
              ? HistoryEvent.ofEnd(row.id(), row.position(), row.changedAtMicros(), arrivalOrder)
              : HistoryEvent.ofVersion(
                  row,
                  mutation.operation() == Operation.READ || !mutation.recordFormat().hasPositions(),
                  arrivalOrder));
    }
  }

  private void writeNetChanges() {
    List<MirrorRow> inserts = new ArrayList<>();
    List<MirrorRow> updates = new ArrayList<>();
    List<MirrorRow> deletes = new ArrayList<>();
    Map<RowId, Position> tombstonePositions = new LinkedHashMap<>();
    for (RowMergeState state : sortedStates) {
      if (state.changed && state.live) {
        (state.wasStored ? updates : inserts).add(requireNonNull(state.row));
      } else if (state.changed) {
        tombstonePositions.put(state.lookupRow.id(), requireNonNull(state.position));
        if (state.wasStored) {
          deletes.add(state.lookupRow);
        }
      }
    }
    if (!inserts.isEmpty() || !updates.isEmpty() || !deletes.isEmpty()) {
      context.table().writeRows(inserts, updates, deletes);
    }
    context.tombstoneStore().writeTombstones(tombstonePositions);
    if (context.historyWriter() != null) {
      context
          .historyWriter()
          .recordEvents(sortedStates.stream().flatMap(state -> state.events.stream()).toList());
    }
  }

  private static List<MirrorRow> toLookupRows(List<RowMergeState> states) {
    return states.stream().map(state -> state.lookupRow).toList();
  }
}
