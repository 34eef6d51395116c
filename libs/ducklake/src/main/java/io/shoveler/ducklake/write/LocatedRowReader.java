package io.shoveler.ducklake.write;

import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.catalog.DataFile;
import io.shoveler.ducklake.catalog.InlinedDataTable;
import io.shoveler.ducklake.parquet.DuckDbRows;
import io.shoveler.ducklake.parquet.DuckDbSession;
import io.shoveler.ducklake.parquet.FileScanQueries;
import io.shoveler.ducklake.types.LakeTableSchema;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Reads complete rows from their locations, and converts them to the table's current schema. */
final class LocatedRowReader {

  private final LakeContext lake;
  private final PostgresConnection database;
  private final LakeTableSchema schema;
  private final Consumer<@Nullable Object[]> rowConsumer;

  LocatedRowReader(
      LakeContext lake,
      PostgresConnection database,
      LakeTableSchema schema,
      Consumer<@Nullable Object[]> rowConsumer) {
    this.lake = lake;
    this.database = database;
    this.schema = schema;
    this.rowConsumer = rowConsumer;
  }

  /** Passes the rows at {@code locations} to the consumer, in unspecified order. */
  void readRows(Iterable<? extends RowLocation> locations) {
    Map<InlinedDataTable, LongStream.Builder> rowIdsByInlinedTable = new HashMap<>();
    Map<LiveDataFile, RoaringBitmap> rowNumbersByFile = new HashMap<>();
    for (RowLocation location : locations) {
      switch (location) {
        case RowLocation.PendingRow pending -> rowConsumer.accept(pending.values());
        case RowLocation.InlinedRow row ->
            rowIdsByInlinedTable
                .computeIfAbsent(row.table(), _ -> LongStream.builder())
                .add(row.lakeRowId());
        case RowLocation.FileRow row ->
            rowNumbersByFile
                .computeIfAbsent(row.file(), _ -> new RoaringBitmap())
                .add(row.rowNumber());
      }
    }
    rowIdsByInlinedTable.forEach((table, lakeRowIds) ->
        table.readLiveRows(database, lakeRowIds.build().toArray()).stream()
            .map(InlinedDataTable.InlinedRowVersion::values)
            .map(schema.createRowConverter(table.getSchema()))
            .forEach(rowConsumer));
    rowNumbersByFile.forEach((file, rowNumbers) -> readFileRows(file.getDataFile(), rowNumbers));
  }

  void readFileRows(DataFile file, RoaringBitmap rowNumbers) {
    if (rowNumbers.isEmpty()) {
      return;
    }
    database.keepAlive();
    try (DuckDbSession session = lake.openSession()) {
      String query = FileScanQueries.buildRowQuery(session, file, schema.columns(), rowNumbers);
      DuckDbRows.readRows(session, schema.columns(), query, (row, _) -> rowConsumer.accept(row));
    }
  }
}
