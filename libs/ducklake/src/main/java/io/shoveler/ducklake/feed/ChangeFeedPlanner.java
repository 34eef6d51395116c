package io.shoveler.ducklake.feed;

import static java.util.Objects.requireNonNull;

import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.StatementBatch;
import io.shoveler.ducklake.catalog.DataFile;
import io.shoveler.ducklake.catalog.DuckLakeCatalog;
import io.shoveler.ducklake.catalog.InlinedDataTable;
import io.shoveler.ducklake.catalog.InlinedDeleteTable;
import io.shoveler.ducklake.catalog.LakeTable;
import io.shoveler.ducklake.catalog.PositionDeletes;
import io.shoveler.ducklake.write.LakeContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Locates one table's rows or changes in the catalog. An instance is used within one transaction.
 */
final class ChangeFeedPlanner {
  private static final long BEFORE_FIRST_SNAPSHOT = -1;

  private final LakeContext lake;
  private final DuckLakeCatalog catalog;
  private final PostgresConnection database;
  private final LakeTable table;
  private final InlinedDeleteTable inlinedDeletes;

  ChangeFeedPlanner(LakeContext lake, PostgresConnection database, LakeTable table) {
    this.lake = lake;
    this.catalog = lake.catalog();
    this.database = database;
    this.table = table;
    this.inlinedDeletes = new InlinedDeleteTable(catalog, table.id());
  }

  FeedOffset readOffsetAt(LakeSnapshot head) {
    // An expired snapshot may have changed the table too.
    long lastChangeSnapshotId =
        database
            .queryFirst(
                catalog.qualifySql(
                    """
                    SELECT CASE WHEN changes_made ~ pattern THEN snapshot_id ELSE snapshot_id - 1 END
                    FROM lake.ducklake_snapshot_changes c, (SELECT ?::text) p (pattern)
                    WHERE changes_made ~ pattern OR NOT EXISTS (
                      SELECT FROM lake.ducklake_snapshot_changes WHERE snapshot_id = c.snapshot_id - 1)
                    ORDER BY snapshot_id DESC LIMIT 1\
                    """),
                row -> row.getLong(1),
                SnapshotOperation.buildRowChangeRegex(table.id()))
            .orElse(head.id());
    boolean hasRoundableValues =
        table.inlinedTables().stream()
            .filter(inlinedTable -> FlushRoundingDetector.hasLossyType(inlinedTable.getSchema()))
            .anyMatch(inlinedTable ->
                new InlinedRowSet(
                        inlinedTable.getSchema(),
                        inlinedTable.readVersionsChangedBetween(
                            database, BEFORE_FIRST_SNAPSHOT, head.id()))
                    .hasRoundableValues());
    return new FeedOffset(
        head.id(), head.timeMicros(), lastChangeSnapshotId, countRows(), false, hasRoundableValues);
  }

  SnapshotRowScan planRows(FeedOffset offset, long schemaSnapshotId) {
    return planRows(
        offset,
        schemaSnapshotId,
        inlinedTable ->
            inlinedTable.readVersionsChangedBetween(
                database, BEFORE_FIRST_SNAPSHOT, offset.snapshotId()),
        files -> files);
  }

  /** Returns a superset of the rows that {@code keyValidator} must read. */
  SnapshotRowScan planRows(FeedOffset offset, UniqueKeyValidator keyValidator) {
    return planRows(
        offset,
        offset.snapshotId(),
        inlinedTable ->
            keyValidator.readCandidateVersions(database, inlinedTable, offset.snapshotId()),
        files -> keyValidator.pruneFiles(catalog, database, table.id(), files));
  }

  private SnapshotRowScan planRows(
      FeedOffset offset,
      long schemaSnapshotId,
      Function<InlinedDataTable, List<InlinedDataTable.InlinedRowVersion>> versionReader,
      UnaryOperator<List<DataFile>> fileFilter) {
    table.checkReadable(schemaSnapshotId);
    List<InlinedRowSet> inlinedParts =
        table.inlinedTables().stream()
            .map(inlinedTable ->
                new InlinedRowSet(inlinedTable.getSchema(), versionReader.apply(inlinedTable)))
            .toList();
    List<DataFile> files =
        fileFilter.apply(DataFile.listAtSnapshot(catalog, database, table, offset.snapshotId()));
    Map<Long, PositionDeletes> deletes = readInlinedDeletes(files, offset.snapshotId());
    return new SnapshotRowScan(
        lake,
        table.schemaHistory().getSchemaAt(schemaSnapshotId),
        inlinedParts,
        List.copyOf(DataFileView.groupByFileId(files, deletes, offset).values()));
  }

  TableDiff planDiff(
      FeedOffset fromOffset,
      LakeSnapshot fromSnapshot,
      LakeSnapshot toSnapshot,
      SnapshotLog.TableChangeSummary summary,
      long schemaSnapshotId) {
    table.checkReadable(schemaSnapshotId);
    List<InlinedRowSet> removedParts = new ArrayList<>();
    List<InlinedRowSet> addedParts = new ArrayList<>();
    for (InlinedDataTable inlinedTable : table.inlinedTables()) {
      Map<Boolean, List<InlinedDataTable.InlinedRowVersion>> versionsByIsNew =
          inlinedTable
              .readVersionsChangedBetween(database, fromSnapshot.id(), toSnapshot.id())
              .stream()
              .collect(
                  Collectors.partitioningBy(
                      version -> version.beginSnapshot() > fromSnapshot.id()));
      removedParts.add(
          new InlinedRowSet(inlinedTable.getSchema(), requireNonNull(versionsByIsNew.get(false))));
      addedParts.add(
          new InlinedRowSet(inlinedTable.getSchema(), requireNonNull(versionsByIsNew.get(true))));
    }
    boolean rowCountUnverified = fromOffset.rowCountUnverified() || summary.hasDeleteOnlySnapshot();
    Long expectedRowCount = rowCountUnverified && isUnchangedAfter(toSnapshot) ? countRows() : null;
    FeedOffset toOffset =
        new FeedOffset(
            toSnapshot.id(),
            toSnapshot.timeMicros(),
            Math.max(fromOffset.lastChangeSnapshotId(), summary.lastChangeSnapshotId()),
            fromOffset.rowCount(),
            rowCountUnverified && expectedRowCount == null,
            fromOffset.hasRoundableValues()
                || addedParts.stream().anyMatch(InlinedRowSet::hasRoundableValues));
    return new TableDiff(
        lake,
        table.schemaHistory().getSchemaAt(schemaSnapshotId),
        removedParts,
        addedParts,
        findChangedFiles(
            fromOffset,
            fromSnapshot,
            toOffset,
            summary.operations().contains(SnapshotOperation.DELETE)),
        toOffset,
        expectedRowCount);
  }

  private List<DataFileChange> findChangedFiles(
      FeedOffset fromOffset,
      LakeSnapshot fromSnapshot,
      FeedOffset toOffset,
      boolean includeDeletes) {
    Map<Long, Boolean> hasNewRowsByFileId = new TreeMap<>();
    // A flush omits partial_max from a delete file that spans snapshots.
    StatementBatch batch =
        database
            .newBatch()
            .addQuery(
                catalog.qualifySql(
                    """
                    SELECT data_file_id, coalesce(partial_max > earlier, false)
                    FROM lake.ducklake_data_file, (SELECT ?::int8, ?::int8) s (earlier, later)
                    WHERE table_id = ? AND begin_snapshot <= later AND (end_snapshot IS NULL OR end_snapshot > earlier)
                      AND (begin_snapshot > earlier OR end_snapshot <= later OR partial_max > earlier)\
                    """),
                row -> hasNewRowsByFileId.put(row.getLong(1), row.getBoolean(2)),
                fromOffset.snapshotId(),
                toOffset.snapshotId(),
                table.id());
    StatementBatch.RowCallback addFileWithDeletes =
        row -> hasNewRowsByFileId.putIfAbsent(row.getLong(1), false);
    if (includeDeletes) {
      batch.addQuery(
          catalog.qualifySql(
              """
              SELECT data_file_id FROM lake.ducklake_delete_file
              WHERE delete_file_id >= ? AND table_id = ? AND begin_snapshot <= ? AND coalesce(partial_max > ?, true)\
              """),
          addFileWithDeletes,
          fromSnapshot.nextFileId(),
          table.id(),
          toOffset.snapshotId(),
          fromOffset.lastChangeSnapshotId());
      if (inlinedDeletes.tableExists(database)) {
        batch.addQuery(
            "SELECT DISTINCT file_id FROM "
                + inlinedDeletes.getQualifiedName()
                + " WHERE begin_snapshot > ? AND begin_snapshot <= ?",
            addFileWithDeletes,
            fromOffset.snapshotId(),
            toOffset.snapshotId());
      }
    }
    batch.execute();
    if (hasNewRowsByFileId.isEmpty()) {
      return List.of();
    }
    long[] fileIds = hasNewRowsByFileId.keySet().stream().mapToLong(id -> id).toArray();
    List<DataFile> oldFiles =
        DataFile.listAtSnapshot(catalog, database, table, fromOffset.snapshotId(), fileIds);
    List<DataFile> newFiles =
        DataFile.listAtSnapshot(catalog, database, table, toOffset.snapshotId(), fileIds);
    Map<Long, PositionDeletes> deletes =
        readInlinedDeletes(
            Stream.concat(oldFiles.stream(), newFiles.stream()).toList(), toOffset.snapshotId());
    Map<Long, DataFileView> oldViews = DataFileView.groupByFileId(oldFiles, deletes, fromOffset);
    Map<Long, DataFileView> newViews = DataFileView.groupByFileId(newFiles, deletes, toOffset);
    return hasNewRowsByFileId.entrySet().stream()
        .map(file ->
            new DataFileChange(
                oldViews.get(file.getKey()), newViews.get(file.getKey()), file.getValue()))
        .toList();
  }

  private Map<Long, PositionDeletes> readInlinedDeletes(List<DataFile> files, long snapshotId) {
    return inlinedDeletes.tableExists(database)
        ? inlinedDeletes.readUpTo(database, snapshotId, files)
        : Map.of();
  }

  private boolean isUnchangedAfter(LakeSnapshot snapshot) {
    return database.hasRows(
        catalog.qualifySql(
            """
            SELECT FROM lake.ducklake_snapshot_changes WHERE snapshot_id >= ?
            HAVING max(snapshot_id) - min(snapshot_id) + 1 = count(*)
              AND NOT bool_or(snapshot_id > ? AND coalesce(changes_made ~ ?, false))\
            """),
        snapshot.id(),
        snapshot.id(),
        SnapshotOperation.buildRowChangeRegex(table.id()));
  }

  /**
   * Returns the row count at the newest snapshot, computed from the catalog alone as DuckDB does.
   */
  private long countRows() {
    String inlinedDeleteCountSql =
        inlinedDeletes.tableExists(database)
            ? "(SELECT count(*) FROM "
                + inlinedDeletes.getQualifiedName()
                + " WHERE file_id IN (SELECT id FROM live))"
            : "0";
    return table.inlinedTables().stream()
            .mapToLong(inlinedTable -> inlinedTable.countLiveRows(database))
            .sum()
        + database
            .queryFirst(
                catalog.qualifySql(
                        """
                        WITH live (id, rows) AS (SELECT data_file_id, record_count FROM lake.ducklake_data_file
                          WHERE table_id = ? AND end_snapshot IS NULL)
                        SELECT (SELECT coalesce(sum(rows), 0) FROM live) - (
                          SELECT coalesce(sum(delete_count), 0) FROM lake.ducklake_delete_file
                          WHERE end_snapshot IS NULL AND data_file_id IN (SELECT id FROM live)) -
                        """)
                    + inlinedDeleteCountSql,
                row -> row.getLong(1),
                table.id())
            .orElseThrow();
  }
}
