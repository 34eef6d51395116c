package io.shoveler.engine.merge;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.Sets;
import io.shoveler.core.Json;
import io.shoveler.core.Position;
import io.shoveler.core.RowId;
import io.shoveler.core.change.Operation;
import io.shoveler.core.change.RecordFormat;
import io.shoveler.core.change.SnapshotInfo;
import io.shoveler.engine.state.KeyUpdateStore;
import io.shoveler.engine.target.MirrorRow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Carries unchanged TOAST values across a primary-key update, whose delete and insert may reach
 * different tasks in either order. The delete stores the old row here. An insert that arrives first
 * is buffered, with all later mutations of its key, until the delete's transaction applies them.
 */
final class KeyUpdateBuffer {
  /** A buffered mutation. Stored as JSON. */
  record WaitingMutation(
      @JsonProperty("operation") Operation operation,
      @JsonProperty("row") SerializedRow row,
      @JsonProperty("producer") RecordFormat recordFormat,
      @JsonProperty("handover") @Nullable Position keyUpdateId,
      @JsonProperty("copy") @Nullable SnapshotInfo snapshotInfo) {}

  private final MergeContext context;
  private final KeyUpdateStore store;
  private final Map<Position, Optional<MirrorRow>> oldRows = new HashMap<>();
  private final Set<Position> addedKeyUpdateIds = new LinkedHashSet<>();
  private final Set<Position> consumedKeyUpdateIds = new HashSet<>();
  private final List<RowMutation> deferredMutations = new ArrayList<>();

  KeyUpdateBuffer(MergeContext context) {
    this.context = context;
    this.store = context.keyUpdateStore();
  }

  /**
   * Loads the old rows that {@code mutations} may need, and returns the ids of the rows that
   * already have buffered mutations.
   */
  List<RowId> loadState(List<RowMutation> mutations) {
    List<Position> requiredKeyUpdateIds =
        mutations.stream()
            .filter(mutation -> mutation.keyUpdateId() != null && !mutation.isDelete())
            .map(RowMutation::keyUpdateId)
            .toList();
    KeyUpdateStore.StoredKeyUpdates stored =
        store.findKeyUpdates(
            requiredKeyUpdateIds,
            context.progress().hasWaitingChanges()
                ? mutations.stream().map(mutation -> mutation.row().id()).distinct().toList()
                : List.of());
    RecordFormat recordFormat = mutations.getFirst().recordFormat();
    stored
        .oldRows()
        .forEach((keyUpdateId, oldRow) ->
            oldRows.put(
                keyUpdateId,
                oldRow.map(json ->
                    Json.deserialize(json, SerializedRow.class).toRow(context, recordFormat))));
    return stored.blockedRowIds();
  }

  void putOldRow(Position keyUpdateId, @Nullable MirrorRow oldRow) {
    oldRows.put(keyUpdateId, Optional.ofNullable(oldRow));
    addedKeyUpdateIds.add(keyUpdateId);
  }

  /**
   * Returns whether the delete that belongs to {@code insert} has arrived, or is below the
   * low-water mark and will never apply.
   */
  boolean isDeleteResolved(RowMutation insert) {
    return oldRows.containsKey(insert.keyUpdateId())
        || context.progress().isBelowLowWaterMark(requireNonNull(insert.keyUpdateId()));
  }

  @Nullable MirrorRow takeOldRow(RowMutation insert) {
    consumedKeyUpdateIds.add(insert.keyUpdateId());
    return oldRows.getOrDefault(insert.keyUpdateId(), Optional.empty()).orElse(null);
  }

  void deferMutation(RowMutation mutation) {
    deferredMutations.add(mutation);
  }

  /**
   * Stores the unconsumed old rows and the deferred mutations, then removes and returns the
   * buffered mutations that can now be applied.
   */
  List<RowMutation> saveAndTakeReady() {
    Map<Position, Optional<String>> unconsumedOldRows = new LinkedHashMap<>();
    for (Position keyUpdateId : Sets.difference(addedKeyUpdateIds, consumedKeyUpdateIds)) {
      unconsumedOldRows.put(
          keyUpdateId,
          requireNonNull(oldRows.get(keyUpdateId))
              .map(row -> Json.serialize(SerializedRow.of(context, row))));
    }
    if (!deferredMutations.isEmpty()) {
      context.progress().recordChangesDeferred();
    }
    store.saveKeyUpdates(
        consumedKeyUpdateIds,
        unconsumedOldRows,
        deferredMutations.stream().map(this::toWaitingChange).toList());
    return unconsumedOldRows.isEmpty() || !context.progress().hasWaitingChanges()
        ? List.of()
        : releaseChanges(store.takeChangesWaitingFor(unconsumedOldRows.keySet()));
  }

  List<RowMutation> takeAllWaiting() {
    return releaseChanges(store.takeAllWaitingChanges());
  }

  private List<RowMutation> releaseChanges(List<String> serializedChanges) {
    if (!store.hasWaitingChanges()) {
      context.progress().recordAllChangesReleased();
    }
    return serializedChanges.stream().map(this::fromJson).toList();
  }

  private KeyUpdateStore.WaitingChange toWaitingChange(RowMutation mutation) {
    return new KeyUpdateStore.WaitingChange(
        mutation.row().id(),
        mutation.row().position(),
        mutation.isDelete() ? null : mutation.keyUpdateId(),
        toJson(mutation));
  }

  private String toJson(RowMutation mutation) {
    return Json.serialize(
        new WaitingMutation(
            mutation.operation(),
            SerializedRow.of(context, mutation.row()),
            mutation.recordFormat(),
            mutation.keyUpdateId(),
            mutation.snapshotInfo()));
  }

  private RowMutation fromJson(String json) {
    WaitingMutation mutation = Json.deserialize(json, WaitingMutation.class);
    return new RowMutation(
        mutation.operation(),
        mutation.row().toRow(context, mutation.recordFormat()),
        mutation.recordFormat(),
        mutation.keyUpdateId(),
        mutation.snapshotInfo(),
        0,
        false);
  }
}
