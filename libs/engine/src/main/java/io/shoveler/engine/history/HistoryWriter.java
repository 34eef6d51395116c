package io.shoveler.engine.history;

import static java.util.Objects.requireNonNull;

import io.shoveler.core.Position;
import io.shoveler.core.Temporals;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.engine.schema.HistorySchema;
import io.shoveler.engine.schema.MirrorSchema;
import io.shoveler.engine.target.InPlaceVersionCloser;
import io.shoveler.engine.target.MirrorRow;
import io.shoveler.engine.target.RowSpillFile;
import io.shoveler.engine.target.TableLayout;
import io.shoveler.engine.target.TargetTable;
import io.shoveler.engine.target.TargetTransaction;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes one history table within a transaction. */
public final class HistoryWriter {
  private final TargetTable table;
  private final TableLayout layout;
  private final VersionRowFormat versionFormat;
  private final RowEndStore rowEndStore;
  private final long retentionCutoffMicros;

  /**
   * Opens the history table in {@code transaction}.
   *
   * @param retentionCutoffMicros versions that were closed before this time have expired
   */
  public HistoryWriter(
      PostgresConnection database,
      int tableId,
      TargetTransaction transaction,
      HistorySchema historySchema,
      MirrorSchema mirrorSchema,
      long retentionCutoffMicros) {
    layout = historySchema.toLayout();
    table = transaction.openTable(layout);
    versionFormat = new VersionRowFormat(historySchema, mirrorSchema);
    rowEndStore = new RowEndStore(database, tableId);
    this.retentionCutoffMicros = retentionCutoffMicros;
  }

  /**
   * Records {@code events}. Each row's events must be in the order in which the merge processed
   * them.
   */
  public void recordEvents(List<HistoryEvent> events) {
    Map<Boolean, List<HistoryEvent>> eventsByOutOfOrder =
        events.stream()
            .collect(
                Collectors.partitioningBy(
                    event -> event.arrivalOrder() == HistoryEvent.ArrivalOrder.OUT_OF_ORDER));
    recordSnapshotReads(events);
    appendEvents(requireNonNull(eventsByOutOfOrder.get(false)));
    new OutOfOrderEventMerger(table, versionFormat, rowEndStore, retentionCutoffMicros)
        .mergeEvents(requireNonNull(eventsByOutOfOrder.get(true)));
  }

  /**
   * Closes every version that precedes the truncate at {@code position} and is still valid after
   * it.
   */
  public void applyTruncate(Position position, long timestampMicros) {
    if (recordTruncate(rowEndStore.database(), rowEndStore.tableId(), position, timestampMicros)) {
      forEachBatch(
          position,
          version -> versionFormat.getValidToMicros(version) > timestampMicros,
          batch -> closeVersions(batch, timestampMicros));
    }
  }

  /**
   * Records a truncate, which suffices for a table without versions. Returns whether it was not
   * recorded before.
   */
  public static boolean recordTruncate(
      PostgresConnection database, int tableId, Position position, long timestampMicros) {
    return !new RowEndStore(database, tableId)
        .insertEnds(
            List.of(
                HistoryEvent.ofEnd(
                    RowEndStore.TRUNCATE_MARKER,
                    position,
                    timestampMicros,
                    HistoryEvent.ArrivalOrder.IN_ORDER)))
        .isEmpty();
  }

  public void recordPurge(Position position, long timestampMicros) {
    rowEndStore.insertEnds(
        List.of(
            HistoryEvent.ofEnd(
                RowEndStore.PURGE_MARKER,
                position,
                timestampMicros,
                HistoryEvent.ArrivalOrder.IN_ORDER)));
  }

  /**
   * Creates current versions from {@code mirrorRows}, when history is enabled or the row ids have
   * changed. Previously current versions are closed at {@code timestampMicros}, because their later
   * changes are unknown.
   */
  public void restartFromMirror(RowSpillFile mirrorRows, Position position, long timestampMicros) {
    AtomicBoolean hadCurrentVersions = new AtomicBoolean();
    forEachBatch(
        Position.MAX,
        versionFormat::isCurrent,
        batch -> {
          hadCurrentVersions.set(true);
          closeVersions(batch, timestampMicros);
        });
    // A closed version may already have the row's own position and timestamp.
    mirrorRows.forEachBatch(rows ->
        appendEvents(
            rows.stream()
                .map(row ->
                    HistoryEvent.ofVersion(
                        hadCurrentVersions.get()
                            ? new MirrorRow(row.id(), position, timestampMicros, row.values())
                            : row,
                        false,
                        HistoryEvent.ArrivalOrder.FIRST))
                .toList()));
  }

  /** Deletes the versions that were closed before the retention period. */
  public void deleteExpiredVersions() {
    if (retentionCutoffMicros != Temporals.MINUS_INFINITY) {
      forEachBatch(
          Position.MAX,
          version -> versionFormat.getValidToMicros(version) < retentionCutoffMicros,
          batch -> table.writeRows(List.of(), List.of(), batch));
      rowEndStore.deleteEndsBefore(retentionCutoffMicros);
    }
  }

  private void recordSnapshotReads(List<HistoryEvent> events) {
    Map<Position, HistoryEvent> markersByTransaction = new HashMap<>();
    for (HistoryEvent event : events) {
      if (event.mayBeUnchanged()) {
        markersByTransaction.computeIfAbsent(
            event.position().toTransactionStart(),
            transactionStart ->
                HistoryEvent.ofEnd(
                    RowEndStore.SNAPSHOT_READ_MARKER,
                    transactionStart,
                    event.timestampMicros(),
                    HistoryEvent.ArrivalOrder.IN_ORDER));
      }
    }
    rowEndStore.insertEnds(List.copyOf(markersByTransaction.values()));
  }

  private void appendEvents(List<HistoryEvent> events) {
    if (events.isEmpty()) {
      return;
    }
    List<List<HistoryEvent>> eventsByRow = groupByRow(events);
    BitSet mayHaveCurrent = new BitSet();
    IntStream.range(0, eventsByRow.size())
        .filter(
            i -> eventsByRow.get(i).getFirst().arrivalOrder() != HistoryEvent.ArrivalOrder.FIRST)
        .forEach(mayHaveCurrent::set);
    if (table instanceof InPlaceVersionCloser versionCloser) {
      closeInPlace(versionCloser, eventsByRow, mayHaveCurrent);
    }
    List<MirrorRow> lookupRows =
        mayHaveCurrent.stream()
            .mapToObj(i ->
                VersionRowFormat.createLookupRow(
                    VersionRowFormat.toIdPrefix(eventsByRow.get(i).getFirst().id())))
            .toList();
    Iterator<@Nullable MirrorRow> storedVersions =
        (lookupRows.isEmpty() ? List.<@Nullable MirrorRow>of() : table.readRows(lookupRows))
            .iterator();
    List<MirrorRow> inserts = new ArrayList<>(events.size());
    List<MirrorRow> updates = new ArrayList<>();
    List<MirrorRow> deletes = new ArrayList<>();
    for (int i = 0; i < eventsByRow.size(); i++) {
      MirrorRow storedVersion = mayHaveCurrent.get(i) ? storedVersions.next() : null;
      MirrorRow currentVersion = applyRowEvents(storedVersion, eventsByRow.get(i), inserts);
      if (currentVersion != null && !currentVersion.equals(storedVersion)) {
        (storedVersion == null ? inserts : updates).add(currentVersion);
      } else if (currentVersion == null && storedVersion != null) {
        deletes.add(storedVersion);
      }
    }
    table.writeRows(inserts, updates, deletes);
    rowEndStore.insertEnds(
        eventsByRow.stream()
            .flatMap(List::stream)
            .filter(event -> event.values() == null)
            .toList());
  }

  /**
   * Groups {@code events} by row, in id order so that lookups and writes access indexes and files
   * sequentially.
   */
  private static List<List<HistoryEvent>> groupByRow(List<HistoryEvent> events) {
    List<HistoryEvent> sortedEvents = new ArrayList<>(events);
    sortedEvents.sort((left, right) -> left.id().compareTo(right.id()));
    List<List<HistoryEvent>> eventsByRow = new ArrayList<>();
    int groupStart = 0;
    for (int i = 1; i <= sortedEvents.size(); i++) {
      if (i == sortedEvents.size()
          || !sortedEvents.get(i).id().equals(sortedEvents.get(groupStart).id())) {
        eventsByRow.add(sortedEvents.subList(groupStart, i));
        groupStart = i;
      }
    }
    return eventsByRow;
  }

  /** Closes, without reading them, the current versions whose next event cannot be a repetition. */
  private void closeInPlace(
      InPlaceVersionCloser versionCloser,
      List<List<HistoryEvent>> eventsByRow,
      BitSet mayHaveCurrent) {
    int[] rowIndexes =
        mayHaveCurrent.stream()
            .filter(i -> !eventsByRow.get(i).getFirst().mayBeUnchanged())
            .toArray();
    if (rowIndexes.length > 0) {
      List<MirrorRow> closingRows =
          IntStream.of(rowIndexes)
              .mapToObj(i -> versionFormat.createClosingRow(eventsByRow.get(i).getFirst()))
              .toList();
      versionCloser.closeVersions(closingRows, versionFormat.getFirstClosingIndex()).stream()
          .forEach(i -> mayHaveCurrent.clear(rowIndexes[i]));
    }
  }

  /**
   * Applies one row's {@code events}, adds the versions that they close to {@code closedVersions},
   * and returns the resulting current version.
   */
  private @Nullable MirrorRow applyRowEvents(
      @Nullable MirrorRow storedVersion,
      List<HistoryEvent> events,
      List<MirrorRow> closedVersions) {
    MirrorRow currentVersion = storedVersion;
    for (HistoryEvent event : events) {
      MirrorRow nextVersion =
          event.values() == null ? null : versionFormat.openVersion(event, currentVersion);
      if (currentVersion != null
          && nextVersion != null
          && event.mayBeUnchanged()
          && versionFormat.haveSameValues(currentVersion, nextVersion)) {
        continue;
      }
      if (currentVersion != null
          && (nextVersion == null || !currentVersion.position().equals(nextVersion.position()))) {
        MirrorRow version = versionFormat.closeVersion(currentVersion, event.timestampMicros());
        // Stock Debezium's snapshots can give two versions the same position, and thus the same id.
        if (!closedVersions.isEmpty() && closedVersions.getLast().id().equals(version.id())) {
          closedVersions.removeLast();
        }
        closedVersions.add(version);
      }
      currentVersion = nextVersion;
    }
    return currentVersion;
  }

  private void closeVersions(List<MirrorRow> batch, long timestampMicros) {
    Map<Boolean, List<MirrorRow>> versionsByIsCurrent =
        batch.stream().collect(Collectors.partitioningBy(versionFormat::isCurrent));
    List<MirrorRow> currentVersions = requireNonNull(versionsByIsCurrent.get(true));
    table.writeRows(
        toClosedVersions(currentVersions, timestampMicros),
        toClosedVersions(requireNonNull(versionsByIsCurrent.get(false)), timestampMicros),
        currentVersions);
  }

  private List<MirrorRow> toClosedVersions(List<MirrorRow> versionsToClose, long timestampMicros) {
    return versionsToClose.stream()
        .map(version -> versionFormat.closeVersion(version, timestampMicros))
        .toList();
  }

  private void forEachBatch(
      Position limit, Predicate<MirrorRow> filter, Consumer<List<MirrorRow>> consumer) {
    try (RowSpillFile spill = new RowSpillFile(table, layout, limit, filter)) {
      spill.forEachBatch(consumer);
    }
  }
}
