package io.shoveler.cli.verify;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.partitioningBy;

import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import io.shoveler.core.Position;
import io.shoveler.core.RowId;
import io.shoveler.engine.history.HistoryEvent;
import io.shoveler.engine.merge.ContentIdGenerator;
import io.shoveler.engine.merge.MergeContext;
import io.shoveler.engine.schema.HistorySchema;
import io.shoveler.engine.schema.RowIdentity;
import io.shoveler.engine.state.TableDefinition;
import io.shoveler.engine.state.TableProgress;
import io.shoveler.engine.target.MirrorRow;
import io.shoveler.engine.target.TargetTable;
import io.shoveler.engine.target.TargetTransaction;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/**
 * Replaces incorrect target rows with the source's, as changes at the comparison's start position.
 */
record RowRepairer(
    TargetTransaction transaction,
    MergeContext context,
    TableDefinition definition,
    Position position,
    long timestampMicros) {
  private static final AtomicLong SERIAL_COUNTER = new AtomicLong();

  void repairRows(
      List<MirrorRow> extraRows, List<MirrorRow> missingRows, List<MirrorRow> differingRows) {
    boolean keyed = context.mirrorSchema().identity() == RowIdentity.KEY;
    Map<Boolean, List<MirrorRow>> rowsByIdMatchesKey =
        extraRows.stream()
            .collect(
                partitioningBy(row ->
                    !keyed || row.id().equals(context.mirrorSchema().computeRowId(row.values()))));
    // These rows' keys were changed externally. Their ids belong to other rows, which must get no
    // tombstone or end event.
    context.table().writeRows(List.of(), List.of(), requireNonNull(rowsByIdMatchesKey.get(false)));
    deleteExtraRows(requireNonNull(rowsByIdMatchesKey.get(true)), keyed);
    List<MirrorRow> inserts =
        keyed ? withRepairPosition(missingRows) : assignContentIds(withRepairPosition(missingRows));
    List<MirrorRow> updates = withRepairPosition(differingRows);
    context.table().writeRows(inserts, updates, List.of());
    // The events may be repetitions, because the history table may have been correct.
    recordHistory(
        Stream.concat(inserts.stream(), updates.stream())
            .map(row -> HistoryEvent.ofVersion(row, true, HistoryEvent.ArrivalOrder.IN_ORDER)));
    TableProgress progress = context.progress();
    progress.raiseMaxPosition(position);
    progress.lowerMinPosition(position);
  }

  private void deleteExtraRows(List<MirrorRow> extraRows, boolean keyed) {
    if (keyed && context.mirrorSchema().deletedAtColumn() != null) {
      context
          .table()
          .writeRows(
              List.of(),
              withRepairPosition(
                  extraRows.stream()
                      .map(row -> row.withValue(row.values().length - 1, timestampMicros))
                      .toList()),
              List.of());
    } else {
      context.table().writeRows(List.of(), List.of(), extraRows);
      if (keyed) {
        // The tombstones prevent a replay from reinserting the rows.
        Map<RowId, Position> tombstones = new HashMap<>();
        extraRows.forEach(row -> tombstones.put(row.id(), position));
        context.tombstoneStore().writeTombstones(tombstones);
      }
    }
    recordHistory(
        extraRows.stream()
            .map(row ->
                HistoryEvent.ofEnd(
                    row.id(), position, timestampMicros, HistoryEvent.ArrivalOrder.IN_ORDER)));
  }

  private void recordHistory(Stream<HistoryEvent> events) {
    if (context.historyWriter() != null) {
      context.historyWriter().recordEvents(events.toList());
    }
  }

  private List<MirrorRow> withRepairPosition(List<MirrorRow> rows) {
    return rows.stream()
        .map(row -> new MirrorRow(row.id(), position, timestampMicros, row.values()))
        .toList();
  }

  /**
   * Assigns ids to keyless {@code rows}. A row that is missing only from the mirror gets the id of
   * its current history version.
   */
  private List<MirrorRow> assignContentIds(List<MirrorRow> rows) {
    ContentIdGenerator idGenerator = new ContentIdGenerator(context.layout());
    Map<RowId, Deque<RowId>> orphanIdsByDigest = new HashMap<>();
    List<MirrorRow> rowsWithIds = new ArrayList<>();
    for (MirrorRow row : rows) {
      RowId digest = idGenerator.computeDigest(row.values());
      RowId orphanId =
          orphanIdsByDigest.computeIfAbsent(digest, this::findOrphanedVersionIds).poll();
      rowsWithIds.add(
          new MirrorRow(
              orphanId != null
                  ? orphanId
                  : ContentIdGenerator.createRowId(
                      digest, position, SERIAL_COUNTER.incrementAndGet()),
              position,
              timestampMicros,
              row.values()));
    }
    return rowsWithIds;
  }

  private Deque<RowId> findOrphanedVersionIds(RowId digest) {
    Deque<RowId> orphanIds = new ArrayDeque<>();
    HistorySchema historySchema = definition.historySchema();
    if (historySchema != null && context.historyWriter() != null) {
      TargetTable historyTable = transaction.openTable(historySchema.toLayout());
      List<byte[]> prefix = List.of(digest.getBytes());
      int isCurrentIndex =
          Iterables.indexOf(
              historySchema.toLayout().columns(), c -> c.name().equals("_is_current"));
      List<MirrorRow> lookupRows =
          Sets.difference(
                  historyTable.findPositionsByPrefix(prefix).keySet(),
                  context.table().findPositionsByPrefix(prefix).keySet())
              .stream()
              .map(id -> new MirrorRow(id, Position.ZERO, 0, new Object[0]))
              .toList();
      historyTable.readRows(lookupRows).stream()
          .filter(
              version -> version != null && Objects.equals(version.values()[isCurrentIndex], true))
          .forEach(version -> orphanIds.add(version.id()));
    }
    return orphanIds;
  }
}
