package io.shoveler.engine.history;

import static java.util.Objects.requireNonNull;

import io.shoveler.core.Position;
import io.shoveler.core.RowId;
import io.shoveler.core.change.UnavailableValue;
import io.shoveler.engine.target.MirrorRow;
import io.shoveler.engine.target.TargetTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Inserts out-of-order events between their neighbouring versions. Replayed events have no effect.
 */
record OutOfOrderEventMerger(
    TargetTable table,
    VersionRowFormat versionFormat,
    RowEndStore rowEndStore,
    long retentionCutoffMicros) {

  void mergeEvents(List<HistoryEvent> events) {
    if (events.isEmpty()) {
      return;
    }
    Map<RowId, List<HistoryEvent>> newEventsByPrefix = new LinkedHashMap<>();
    rowEndStore
        .insertEnds(events.stream().filter(event -> event.values() == null).toList())
        .forEach(idPrefix -> newEventsByPrefix.put(idPrefix, new ArrayList<>()));
    excludeReplays(events.stream().filter(event -> event.values() != null).toList())
        .forEach(event ->
            newEventsByPrefix
                .computeIfAbsent(VersionRowFormat.toIdPrefix(event.id()), _ -> new ArrayList<>())
                .add(event));
    if (newEventsByPrefix.isEmpty()) {
      return;
    }
    List<MirrorRow> lookupRows =
        table
            .findPositionsByPrefix(
                newEventsByPrefix.keySet().stream().map(RowId::getBytes).toList())
            .keySet()
            .stream()
            .map(VersionRowFormat::createLookupRow)
            .toList();
    Map<RowId, MirrorRow> storedVersions = new HashMap<>();
    Map<RowId, TreeMap<Position, MirrorRow>> timelines = new HashMap<>();
    for (MirrorRow version :
        lookupRows.isEmpty() ? List.<@Nullable MirrorRow>of() : table.readRows(lookupRows)) {
      storedVersions.put(requireNonNull(version).id(), version);
      timelines
          .computeIfAbsent(versionFormat.getIdPrefix(version), _ -> new TreeMap<>())
          .put(version.position(), version);
    }
    Map<RowId, TreeMap<Position, Long>> endsByPrefix =
        rowEndStore.findEnds(newEventsByPrefix.keySet());
    List<MirrorRow> inserts = new ArrayList<>();
    List<MirrorRow> updates = new ArrayList<>();
    newEventsByPrefix.forEach((idPrefix, outOfOrderEvents) -> {
      for (MirrorRow version :
          rebuildVersions(
              timelines.getOrDefault(idPrefix, new TreeMap<>()),
              outOfOrderEvents,
              idPrefix,
              endsByPrefix)) {
        MirrorRow storedVersion = storedVersions.remove(version.id());
        if (storedVersion == null
            && versionFormat.getValidToMicros(version) >= retentionCutoffMicros) {
          inserts.add(version);
        } else if (storedVersion != null
            && !(storedVersion.position().equals(version.position())
                && versionFormat.getValidToMicros(storedVersion)
                    == versionFormat.getValidToMicros(version))) {
          updates.add(version);
        }
      }
    });
    table.writeRows(inserts, updates, List.copyOf(storedVersions.values()));
  }

  /**
   * Removes replayed events with two lookups each, regardless of how many versions their rows have.
   */
  private List<HistoryEvent> excludeReplays(List<HistoryEvent> events) {
    Map<RowId, HistoryEvent> eventsByClosedId = new LinkedHashMap<>();
    events.forEach(event ->
        eventsByClosedId.put(
            VersionRowFormat.buildClosedId(
                VersionRowFormat.toIdPrefix(event.id()), event.position()),
            event));
    List<RowId> ids =
        Stream.concat(
                eventsByClosedId.keySet().stream(),
                events.stream().map(event -> VersionRowFormat.toIdPrefix(event.id())))
            .distinct()
            .toList();
    List<@Nullable Position> positions =
        ids.isEmpty()
            ? List.of()
            : table.findPositions(ids.stream().map(VersionRowFormat::createLookupRow).toList());
    for (int i = 0; i < ids.size(); i++) {
      Position position = positions.get(i);
      if (position != null) {
        eventsByClosedId.remove(ids.get(i));
        eventsByClosedId.remove(VersionRowFormat.buildClosedId(ids.get(i), position));
      }
    }
    return eventsByClosedId.values().stream()
        .sorted(Comparator.comparing(HistoryEvent::position))
        .toList();
  }

  /** Returns all versions of one row, each closed by the version or end event that follows it. */
  private List<MirrorRow> rebuildVersions(
      TreeMap<Position, MirrorRow> timeline,
      List<HistoryEvent> outOfOrderEvents,
      RowId idPrefix,
      Map<RowId, TreeMap<Position, Long>> endsByPrefix) {
    TreeMap<Position, Long> endTimes =
        new TreeMap<>(endsByPrefix.getOrDefault(RowEndStore.TRUNCATE_MARKER, new TreeMap<>()));
    endTimes.putAll(endsByPrefix.getOrDefault(idPrefix, new TreeMap<>()));
    Set<Position> snapshotTransactions =
        endsByPrefix.getOrDefault(RowEndStore.SNAPSHOT_READ_MARKER, new TreeMap<>()).keySet();
    boolean hasCurrent = timeline.values().stream().anyMatch(versionFormat::isCurrent);
    for (HistoryEvent event : outOfOrderEvents) {
      Map.Entry<Position, MirrorRow> previous = timeline.lowerEntry(event.position());
      MirrorRow version =
          versionFormat.openVersion(event, previous == null ? null : previous.getValue());
      boolean repeatsPrevious =
          event.mayBeUnchanged()
              && previous != null
              && isRepetition(previous.getValue(), version, endTimes);
      // Retention deletes a row's oldest versions with their end events, so this is a replay of one
      // of them.
      boolean expired = previous == null && event.timestampMicros() < retentionCutoffMicros;
      boolean hasUnresolvableToast =
          previous == null
              && Arrays.asList(requireNonNull(event.values())).contains(UnavailableValue.UNCHANGED);
      if (repeatsPrevious || expired || hasUnresolvableToast) {
        continue;
      }
      Map.Entry<Position, MirrorRow> next = timeline.higherEntry(event.position());
      if (next != null
          && snapshotTransactions.contains(next.getKey().toTransactionStart())
          && isRepetition(version, next.getValue(), endTimes)) {
        // Had the events arrived in order, the snapshot read would have created no version.
        timeline.remove(next.getKey());
        version =
            versionFormat.isCurrent(next.getValue())
                ? version
                : versionFormat.closeVersion(
                    version, versionFormat.getValidToMicros(next.getValue()));
      }
      timeline.put(event.position(), version);
    }
    timeline.forEach(
        (position, version) -> endTimes.putIfAbsent(position, version.changedAtMicros()));
    List<MirrorRow> rebuiltVersions = new ArrayList<>();
    timeline.forEach((position, version) -> {
      Map.Entry<Position, Long> endTime = endTimes.higherEntry(position);
      if (endTime == null && !hasCurrent && versionFormat.isCurrent(version)) {
        // A purge ends only the rows that were absent from its table snapshot.
        endTime =
            endsByPrefix
                .getOrDefault(RowEndStore.PURGE_MARKER, new TreeMap<>())
                .higherEntry(position);
      }
      rebuiltVersions.add(
          endTime == null
              ? version
              : versionFormat.closeVersion(
                  version, Math.min(endTime.getValue(), versionFormat.getValidToMicros(version))));
    });
    return rebuiltVersions;
  }

  private boolean isRepetition(
      MirrorRow earlier, MirrorRow later, TreeMap<Position, Long> endTimes) {
    return versionFormat.haveSameValues(earlier, later)
        && endTimes.subMap(earlier.position(), false, later.position(), true).isEmpty();
  }
}
