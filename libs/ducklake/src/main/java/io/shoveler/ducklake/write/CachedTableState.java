package io.shoveler.ducklake.write;

import static java.util.Objects.requireNonNullElse;

import io.shoveler.core.Hint;
import io.shoveler.core.HintKind;
import io.shoveler.core.RowId;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.TableName;
import io.shoveler.core.TransientException;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.catalog.DataFile;
import io.shoveler.ducklake.catalog.InlinedDataTable;
import io.shoveler.ducklake.catalog.InlinedDeleteTable;
import io.shoveler.ducklake.catalog.LakeAdvisoryLocks;
import io.shoveler.ducklake.catalog.LakeTable;
import io.shoveler.ducklake.catalog.MaintenanceBacklog;
import io.shoveler.ducklake.catalog.PositionDeletes;
import io.shoveler.ducklake.catalog.SnapshotCommit;
import io.shoveler.ducklake.catalog.TableStats;
import io.shoveler.ducklake.catalog.TableVersion;
import io.shoveler.ducklake.index.FileIndex;
import io.shoveler.ducklake.types.LakeColumn;
import io.shoveler.ducklake.types.LakeTableSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The cached state of a table at one {@link TableVersion}: the location of each inlined row, and
 * the live rows of each data file. A transaction mutates it, and discards it on failure.
 */
final class CachedTableState {
  private final LakeContext lake;
  private final InlinedRowIndex inlinedRowIndex = new InlinedRowIndex();
  private final List<LiveDataFile> liveFiles = new ArrayList<>();
  private TableVersion version;
  private LakeTable table;
  private LakeTableSchema schema;
  private @Nullable InlinedDataTable currentInlinedTable;
  private TableStats stats;

  /** Loads the complete state from the catalog. */
  CachedTableState(
      LakeContext lake, PostgresConnection database, TableName name, TableVersion version) {
    this.lake = lake;
    this.version = version;
    this.table = loadTable(lake, database, name, version);
    this.schema = table.getCurrentSchema();
    this.stats =
        TableStats.loadStats(lake.catalog(), database, table, version.foreignSnapshotId() == 0);
    loadRowLocations(database, -1, true, true);
  }

  /**
   * Applies the commits of other Shoveler writers and of maintenance. Returns false if the state
   * must be fully reloaded, as after a foreign commit or a restore.
   */
  boolean refreshIncrementally(PostgresConnection database, TableVersion currentVersion) {
    TableVersion cachedVersion = version;
    version = currentVersion;
    if (currentVersion.tableId() != cachedVersion.tableId()
        || currentVersion.foreignSnapshotId() != cachedVersion.foreignSnapshotId()) {
      return false;
    }
    if (currentVersion.snapshotId() == cachedVersion.snapshotId()
        && currentVersion.snapshotTimeMicros() == cachedVersion.snapshotTimeMicros()) {
      return true;
    }
    if (!cachedVersion.isInHistory(lake.catalog(), database)) {
      return false;
    }
    boolean layoutChanged = currentVersion.layoutSnapshotId() > cachedVersion.snapshotId();
    boolean reloadInlinedRows = false;
    if (layoutChanged) {
      LakeTable reloadedTable = loadTable(lake, database, table.name(), currentVersion);
      reloadInlinedRows =
          cachedVersion.inlinedSinceMicros() == 0
              // Rows inlined by foreign writers are not counted, so their flush may be
              // undetectable.
              || currentVersion.foreignSnapshotId() != 0
              || cachedVersion.inlinedSinceMicros() != currentVersion.inlinedSinceMicros()
              || !reloadedTable.schemaHistory().isSameAs(table.schemaHistory())
              || !getInlinedTableNames(reloadedTable).equals(getInlinedTableNames(table));
      if (reloadInlinedRows) {
        table = reloadedTable;
        schema = table.getCurrentSchema();
      }
    }
    stats = TableStats.loadStats(lake.catalog(), database, table, version.foreignSnapshotId() == 0);
    loadRowLocations(database, cachedVersion.snapshotId(), layoutChanged, reloadInlinedRows);
    return true;
  }

  void applyCommit(
      SnapshotCommit.AllocatedSnapshot allocatedSnapshot, MaintenanceBacklog backlogDelta) {
    version = version.withCommit(allocatedSnapshot, backlogDelta);
  }

  TableVersion getVersion() {
    return version;
  }

  LakeTable getTable() {
    return table;
  }

  LakeTableSchema getSchema() {
    return schema;
  }

  @Nullable InlinedDataTable getCurrentInlinedTable() {
    return currentInlinedTable;
  }

  TableStats getStats() {
    return stats;
  }

  InlinedRowIndex getInlinedRowIndex() {
    return inlinedRowIndex;
  }

  /** Returns the live data files, oldest first. */
  List<LiveDataFile> getLiveFiles() {
    return liveFiles;
  }

  private static LakeTable loadTable(
      LakeContext lake, PostgresConnection database, TableName name, TableVersion version) {
    LakeTable table =
        LakeTable.findById(lake.catalog(), database, version.tableId())
            .filter(candidate ->
                LakeAdvisoryLocks.computeNameKey(candidate.name()) == version.nameKey())
            .orElseThrow(() -> createMissingTableException(name));
    table.getCurrentSchema().checkPartitioning(name);
    if (table.getCurrentSchema().indexOfColumn(LakeColumn.ROW_ID) < 0
        || table.getCurrentSchema().indexOfColumn(LakeColumn.POSITION) < 0) {
      throw createMissingTableException(name);
    }
    return table;
  }

  static ShovelerException createMissingTableException(TableName name) {
    return new ShovelerException(
        "Table " + name + " was dropped or renamed in the lake, or lost one of the sink's columns",
        Hint.of(
            HintKind.REVERT_LAKE_CHANGE,
            "Revert that change, or reset the connector's offsets to reload the table"));
  }

  private static List<String> getInlinedTableNames(LakeTable table) {
    return table.inlinedTables().stream().map(InlinedDataTable::getName).toList();
  }

  private void loadRowLocations(
      PostgresConnection database,
      long afterSnapshotId,
      boolean filesChanged,
      boolean reloadInlinedRows) {
    long lastFileId = liveFiles.isEmpty() ? -1 : liveFiles.getLast().getDataFile().id();
    if (reloadInlinedRows) {
      currentInlinedTable = table.findCurrentInlinedTable().orElse(null);
      inlinedRowIndex.clear();
    }
    if (filesChanged) {
      loadFiles(database);
    }
    for (InlinedDataTable inlinedTable : table.inlinedTables()) {
      for (InlinedDataTable.InlinedRowVersion rowVersion :
          inlinedTable.readKeysChangedAfter(
              database, reloadInlinedRows ? -1 : afterSnapshotId, !reloadInlinedRows)) {
        RowId id = new RowId(FileIndex.toRowIdBytes(rowVersion.values()[0]));
        RowLocation.InlinedRow location =
            new RowLocation.InlinedRow(
                inlinedTable, rowVersion.lakeRowId(), FileIndex.toPosition(rowVersion.values()[1]));
        if (rowVersion.endSnapshot() == Long.MAX_VALUE) {
          inlinedRowIndex.put(id, location);
        } else {
          inlinedRowIndex.remove(id, location);
        }
      }
    }
    Map<Long, PositionDeletes> deletesByFileId =
        new InlinedDeleteTable(lake.catalog(), table.id())
            .readAfter(database, afterSnapshotId, lastFileId);
    for (LiveDataFile file : liveFiles) {
      PositionDeletes fileDeletes = deletesByFileId.get(file.getDataFile().id());
      if (fileDeletes != null) {
        file.getRecentlyDeletedRows().or(fileDeletes.toBitmapAsOf(LakeTable.LATEST_SNAPSHOT));
      }
    }
    // These reads did not share an MVCC snapshot, and the table lock excludes only Shoveler's
    // writers.
    if (TableVersion.readByNameKey(lake.catalog(), database, version.nameKey())
            .orElseThrow()
            .foreignSnapshotId()
        != version.foreignSnapshotId()) {
      throw new TransientException(
          "Another writer changed table " + table.name() + " concurrently.");
    }
  }

  private void loadFiles(PostgresConnection database) {
    Map<Long, LiveDataFile> cachedFiles = new HashMap<>();
    liveFiles.forEach(file -> cachedFiles.put(file.getDataFile().id(), file));
    liveFiles.clear();
    for (DataFile dataFile :
        DataFile.listAtSnapshot(lake.catalog(), database, table, LakeTable.LATEST_SNAPSHOT)) {
      LiveDataFile file =
          requireNonNullElse(cachedFiles.remove(dataFile.id()), new LiveDataFile(dataFile));
      if (!Objects.equals(file.getDataFile().deleteFile(), dataFile.deleteFile())) {
        lake.indexCache().invalidateDeleteFile(file.getDataFile());
      }
      file.setDataFile(dataFile);
      liveFiles.add(file);
    }
    cachedFiles
        .values()
        .forEach(removedFile -> lake.indexCache().invalidateFile(removedFile.getDataFile()));
  }
}
