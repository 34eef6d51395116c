package io.shoveler.engine.merge;

import static com.google.common.base.Preconditions.checkArgument;

import io.shoveler.core.Position;
import io.shoveler.core.RowId;
import io.shoveler.core.change.UnavailableValue;
import io.shoveler.engine.target.MirrorRow;
import io.shoveler.engine.target.TargetTable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A target table that rejects any call that violates the contract of {@link TargetTable}. */
final class InMemoryTargetTable implements TargetTable {
  final Map<RowId, MirrorRow> rowsById = new TreeMap<>();
  int writtenRowCount;
  int scanCount;

  @Override
  public List<@Nullable Position> findPositions(List<MirrorRow> rows) {
    return readRows(rows).stream().map(row -> row == null ? null : row.position()).toList();
  }

  @Override
  public List<@Nullable MirrorRow> readRows(List<MirrorRow> rows) {
    checkDistinctIds(rows);
    return rows.stream().map(row -> rowsById.get(row.id())).toList();
  }

  @Override
  public Map<RowId, Position> findPositionsByPrefix(List<byte[]> prefixes) {
    Map<RowId, Position> positionsById = new TreeMap<>();
    for (byte[] prefix : prefixes) {
      rowsById.forEach((id, row) -> {
        if (Arrays.equals(prefix, Arrays.copyOf(id.getBytes(), prefix.length))) {
          positionsById.put(id, row.position());
        }
      });
    }
    return positionsById;
  }

  @Override
  public void writeRows(List<MirrorRow> inserts, List<MirrorRow> updates, List<MirrorRow> deletes) {
    checkDistinctIds(Stream.of(inserts, updates, deletes).flatMap(List::stream).toList());
    inserts.forEach(row -> checkArgument(putRow(row) == null, "inserted row %s exists", row.id()));
    updates.forEach(
        row -> checkArgument(putRow(row) != null, "updated row %s is absent", row.id()));
    deletes.forEach(row ->
        checkArgument(rowsById.remove(row.id()) != null, "deleted row %s is absent", row.id()));
    writtenRowCount += inserts.size() + updates.size() + deletes.size();
  }

  @Override
  public void deleteRowsBelow(Position lowWaterMark) {
    scanCount++;
    rowsById.values().removeIf(row -> lowWaterMark.isAfter(row.position()));
  }

  @Override
  public void scanRowsBelow(Position limit, Consumer<MirrorRow> consumer) {
    scanCount++;
    rowsById.values().stream().filter(row -> limit.isAfter(row.position())).forEach(consumer);
  }

  private @Nullable MirrorRow putRow(MirrorRow row) {
    checkArgument(
        Arrays.stream(row.values()).noneMatch(UnavailableValue.class::isInstance),
        "row %s has an unresolved TOAST value",
        row.id());
    return rowsById.put(row.id(), row);
  }

  private static void checkDistinctIds(List<MirrorRow> rows) {
    List<RowId> ids = rows.stream().map(MirrorRow::id).toList();
    checkArgument(ids.stream().distinct().count() == ids.size(), "ids %s are not distinct", ids);
  }
}
