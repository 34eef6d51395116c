package io.shoveler.ducklake.parquet;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import io.shoveler.core.Sql;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.catalog.DataFile;
import io.shoveler.ducklake.catalog.DuckLakeCatalog;
import io.shoveler.ducklake.catalog.InlinedDataTable;
import io.shoveler.ducklake.catalog.InlinedDeleteTable;
import io.shoveler.ducklake.catalog.LakeTable;
import io.shoveler.ducklake.catalog.PositionDeletes;
import io.shoveler.ducklake.types.LakeColumn;
import io.shoveler.ducklake.types.LakeTableSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Scans a table's rows at one lake snapshot. The caller's transaction must be REPEATABLE READ. */
public final class LakeTableScan {
  private static final long MAX_ROWS_PER_SCAN = 1 << 28;

  private final PostgresConnection database;
  private final LakeTable table;
  private final long snapshotId;
  private final LakeTableSchema schema;
  private final List<DataFile> files;
  private final Map<Long, PositionDeletes> inlinedDeletes;

  public LakeTableScan(
      DuckLakeCatalog catalog, PostgresConnection database, LakeTable table, long snapshotId) {
    table.checkReadable(snapshotId);
    this.database = database;
    this.table = table;
    this.snapshotId = snapshotId;
    this.schema = table.schemaHistory().getSchemaAt(snapshotId);
    this.files = DataFile.listAtSnapshot(catalog, database, table, snapshotId);
    InlinedDeleteTable inlinedDeleteTable = new InlinedDeleteTable(catalog, table.id());
    this.inlinedDeletes =
        inlinedDeleteTable.tableExists(database)
            ? inlinedDeleteTable.readUpTo(database, snapshotId)
            : Map.of();
  }

  /** Streams the rows, and holds one data file at a time on local disk. */
  public void forEachRow(
      Supplier<DuckDbSession> sessionFactory, Consumer<@Nullable Object[]> rowConsumer) {
    for (InlinedDataTable inlinedTable : table.inlinedTables()) {
      readVisibleRows(inlinedTable)
          .map(InlinedDataTable.InlinedRowVersion::values)
          .map(schema.createRowConverter(inlinedTable.getSchema()))
          .forEach(rowConsumer);
    }
    for (DataFile file : files) {
      try (DuckDbSession session = sessionFactory.get()) {
        DuckDbRows.readRows(
            session,
            schema.columns(),
            buildFileQuery(session, List.of(file)),
            (row, _) -> rowConsumer.accept(row));
      }
    }
  }

  /**
   * Returns a query that selects the rows with their real column names. It is valid until {@code
   * session} closes.
   */
  public String buildQuery(DuckDbSession session) {
    String aliases = schema.columns().stream().map(LakeColumn::getAlias).collect(joining(", "));
    List<String> subqueries =
        new ArrayList<>(List.of(DuckDbRows.stageRows(session, schema.columns(), List.of())));
    for (InlinedDataTable inlinedTable : table.inlinedTables()) {
      List<@Nullable Object[]> rows =
          readVisibleRows(inlinedTable).map(InlinedDataTable.InlinedRowVersion::values).toList();
      if (!rows.isEmpty()) {
        subqueries.add(
            DuckDbRows.stageAndConvertRows(
                session, inlinedTable.getSchema().columns(), rows, schema.columns()));
      }
    }
    long maxRecordCount = files.stream().mapToLong(DataFile::recordCount).max().orElse(0);
    for (List<DataFile> fileGroup :
        Lists.partition(files, (int) Math.max(1, MAX_ROWS_PER_SCAN / (maxRecordCount + 1)))) {
      subqueries.add("SELECT " + aliases + " FROM (" + buildFileQuery(session, fileGroup) + ")");
    }
    return schema.columns().stream()
        .map(column -> column.getAlias() + " AS " + Sql.quoteIdentifier(column.name()))
        .collect(
            joining(", ", "SELECT ", " FROM (" + String.join(" UNION ALL ", subqueries) + ")"));
  }

  private Stream<InlinedDataTable.InlinedRowVersion> readVisibleRows(
      InlinedDataTable inlinedTable) {
    return inlinedTable.readVersionsUpTo(database, snapshotId).stream()
        .filter(version -> version.endSnapshot() > snapshotId);
  }

  private String buildFileQuery(DuckDbSession session, List<DataFile> fileGroup) {
    Function<DataFile, RoaringBitmap> deletedRowsProvider =
        file ->
            DeleteFileReader.readDeletes(session, file, inlinedDeletes.get(file.id()))
                .toBitmapAsOf(snapshotId);
    return "FROM (%s) WHERE %s <= %s"
        .formatted(
            FileScanQueries.buildScanQuery(
                session, fileGroup, schema.columns(), deletedRowsProvider),
            LakeColumn.SNAPSHOT_ID.getAlias(),
            snapshotId);
  }
}
