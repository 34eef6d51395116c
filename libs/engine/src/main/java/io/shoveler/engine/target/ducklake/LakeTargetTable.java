package io.shoveler.engine.target.ducklake;

import io.shoveler.core.Position;
import io.shoveler.core.RowId;
import io.shoveler.ducklake.write.LakeTableWriter;
import io.shoveler.engine.target.MirrorRow;
import io.shoveler.engine.target.RowMemoryLimiter;
import io.shoveler.engine.target.TargetTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adapts a lake table's writer to {@link TargetTable} within one transaction. */
final class LakeTargetTable implements TargetTable {
  private final LakeTableWriter writer;
  private final LakeRowMapping mapping;

  LakeTargetTable(LakeTableWriter writer, LakeRowMapping mapping) {
    this.writer = writer;
    this.mapping = mapping;
  }

  @Override
  public List<@Nullable Position> findPositions(List<MirrorRow> rows) {
    return writer.findPositions(toRowIds(rows.stream()));
  }

  @Override
  public List<@Nullable MirrorRow> readRows(List<MirrorRow> rows) {
    Map<RowId, MirrorRow> rowsById = new HashMap<>();
    RowMemoryLimiter memoryLimiter = new RowMemoryLimiter();
    writer.readRows(
        toRowIds(rows.stream()),
        lakeValues -> {
          MirrorRow row = memoryLimiter.trackRow(mapping.toMirrorRow(lakeValues));
          rowsById.put(row.id(), row);
        });
    List<@Nullable MirrorRow> storedRows = new ArrayList<>(rows.size());
    rows.forEach(row -> storedRows.add(rowsById.get(row.id())));
    return storedRows;
  }

  @Override
  public Map<RowId, Position> findPositionsByPrefix(List<byte[]> prefixes) {
    return writer.findPositionsByPrefix(prefixes);
  }

  @Override
  public void writeRows(List<MirrorRow> inserts, List<MirrorRow> updates, List<MirrorRow> deletes) {
    writer.writeRows(
        toRowIds(Stream.concat(updates.stream(), deletes.stream())),
        Stream.concat(inserts.stream(), updates.stream()).map(mapping::toLakeValues).toList());
  }

  @Override
  public void deleteRowsBelow(Position lowWaterMark) {
    writer.deleteRowsBelow(lowWaterMark);
  }

  @Override
  public void scanRowsBelow(Position limit, Consumer<MirrorRow> consumer) {
    writer.scanRowsBelow(limit, lakeValues -> consumer.accept(mapping.toMirrorRow(lakeValues)));
  }

  private static List<RowId> toRowIds(Stream<MirrorRow> rows) {
    return rows.map(MirrorRow::id).toList();
  }
}
