package io.shoveler.ducklake.write;

import io.shoveler.core.BadDataException;
import io.shoveler.core.Position;
import io.shoveler.core.RowId;
import io.shoveler.core.TypeKind;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.catalog.InlinedDataTable;
import io.shoveler.ducklake.catalog.SchemaChangeWriter;
import io.shoveler.ducklake.catalog.SnapshotCommit;
import io.shoveler.ducklake.index.FileIndex;
import io.shoveler.ducklake.settings.InliningSettings;
import io.shoveler.ducklake.types.ColumnSpec;
import io.shoveler.ducklake.types.DuckDbValues;
import io.shoveler.ducklake.types.LakeColumn;
import io.shoveler.ducklake.types.LakeTableSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes one table within a transaction. A row is an array of values in the column order
 * of {@link #schema}.
 */
public final class LakeTableWriter {
  private final LakeContext lake;
  private final PostgresConnection database;
  private final CachedTableState state;
  private final Runnable afterWrite;
  private final FileRowLocator fileRowLocator;
  private final TableStorageChanges storageChanges;
  private final Map<RowId, RowLocation.PendingRow> pendingRows = new LinkedHashMap<>();
  // Caches file lookups, because a write usually follows a lookup of the same rows.
  private final Map<RowId, RowLocation> cachedLocations = new HashMap<>();
  private LakeTableSchema schema;
  private long nextColumnId;
  private long pendingBytes;
  private boolean changed;

  LakeTableWriter(
      LakeContext lake, PostgresConnection database, CachedTableState state, Runnable afterWrite) {
    this.lake = lake;
    this.database = database;
    this.state = state;
    this.afterWrite = afterWrite;
    this.fileRowLocator = new FileRowLocator(lake, database, state);
    this.storageChanges = new TableStorageChanges(lake, database, state);
    this.schema = state.getSchema();
  }

  public LakeTableSchema getSchema() {
    return schema;
  }

  /**
   * Returns the position of the stored row for each of {@code ids}, or null where there is no such
   * row.
   */
  public List<@Nullable Position> findPositions(List<RowId> ids) {
    List<@Nullable Position> positions = new ArrayList<>(ids.size());
    for (RowLocation location : findLocations(ids)) {
      positions.add(location == null ? null : location.position());
    }
    return positions;
  }

  /** Passes the stored rows among {@code ids} to {@code rowConsumer}, in unspecified order. */
  public void readRows(List<RowId> ids, Consumer<@Nullable Object[]> rowConsumer) {
    new LocatedRowReader(lake, database, schema, rowConsumer)
        .readRows(findLocations(ids).stream().filter(Objects::nonNull).toList());
  }

  public Map<RowId, Position> findPositionsByPrefix(List<byte[]> prefixes) {
    Map<RowId, Position> positionsById = new HashMap<>();
    if (prefixes.isEmpty()) {
      return positionsById;
    }
    state
        .getInlinedRowIndex()
        .forEachWithPrefix(prefixes, (id, location) -> positionsById.put(id, location.position()));
    RowIdPrefixSet prefixSet = new RowIdPrefixSet(prefixes);
    pendingRows.forEach((id, location) -> {
      if (prefixSet.matchesAnyPrefix(id)) {
        positionsById.put(id, location.position());
      }
    });
    fileRowLocator.findRowsByPrefix(
        prefixes, (id, location) -> positionsById.put(id, location.position()));
    return positionsById;
  }

  /**
   * Deletes the rows with {@code removedIds}, and then inserts {@code addedRows}, whose ids must
   * not be stored at that point.
   */
  public void writeRows(List<RowId> removedIds, List<@Nullable Object[]> addedRows) {
    addedRows.forEach(this::validateRow);
    List<@Nullable RowLocation> locations = findLocations(removedIds);
    cachedLocations.clear();
    for (int i = 0; i < removedIds.size(); i++) {
      removeRow(removedIds.get(i), locations.get(i));
    }
    int rowIdIndex = schema.indexOfColumn(LakeColumn.ROW_ID);
    int positionIndex = schema.indexOfColumn(LakeColumn.POSITION);
    for (@Nullable Object[] row : addedRows) {
      pendingRows.put(
          new RowId(FileIndex.toRowIdBytes(row[rowIdIndex])),
          new RowLocation.PendingRow(row, FileIndex.toPosition(row[positionIndex])));
      pendingBytes += SortedFileWriter.estimateSizeBytes(row);
    }
    afterWrite.run();
  }

  /** Deletes the rows whose position is below {@code lowWaterMark}. */
  public void deleteRowsBelow(Position lowWaterMark) {
    cachedLocations.clear();
    findPendingAndInlinedRowsBelow(lowWaterMark).forEach(this::removeRow);
    for (LiveDataFile file : state.getLiveFiles()) {
      storageChanges.deleteFileRows(file, fileRowLocator.findRowsBelow(file, lowWaterMark));
    }
  }

  /** Streams the rows whose position is below {@code limit}. */
  public void scanRowsBelow(Position limit, Consumer<@Nullable Object[]> rowConsumer) {
    LocatedRowReader rowReader = new LocatedRowReader(lake, database, schema, rowConsumer);
    rowReader.readRows(findPendingAndInlinedRowsBelow(limit).values());
    for (LiveDataFile file : List.copyOf(state.getLiveFiles())) {
      rowReader.readFileRows(file.getDataFile(), fileRowLocator.findRowsBelow(file, limit));
    }
  }

  /**
   * Changes the table to have exactly {@code columns}, and drops all other columns.
   *
   * @param partitionBy the new partition expressions, or null to keep the current partition spec
   * @return false, without changing anything, if the change requires an empty table and the table
   *     has rows
   */
  public boolean alterSchema(List<ColumnSpec> columns, @Nullable List<String> partitionBy) {
    SchemaUpdate schemaUpdate =
        new SchemaUpdate(
            schema, Math.max(nextColumnId, state.getTable().schemaHistory().getNextColumnId()));
    LakeTableSchema newSchema =
        schemaUpdate.planSchema(state.getTable().name(), columns, partitionBy);
    if (!schemaUpdate.isCompatibleWithExistingRows() && !isEmpty()) {
      return false;
    }
    if (!newSchema.equals(schema)) {
      spillToFiles();
      schema = newSchema;
      nextColumnId = schemaUpdate.getNextColumnId();
    }
    return true;
  }

  long getPendingBytes() {
    return pendingBytes;
  }

  /** Writes the pending rows to data files. */
  void spillToFiles() {
    if (!pendingRows.isEmpty()) {
      changed = true;
      storageChanges.writeFiles(
          schema,
          pendingRows.values().stream().map(RowLocation.PendingRow::values).toList(),
          pendingBytes);
      pendingRows.clear();
      cachedLocations.clear();
      pendingBytes = 0;
    }
  }

  void prepareCommit(SnapshotCommit commit) {
    boolean schemaChanged = isSchemaChanged();
    if (pendingRows.isEmpty() && storageChanges.isEmpty() && !schemaChanged) {
      return;
    }
    changed = true;
    InlinedDataTable inlinedTable = state.getCurrentInlinedTable();
    InliningSettings limits = lake.settings().inlining();
    if (inlinedTable == null
        || schemaChanged
        || storageChanges.hasNewFiles()
        || pendingRows.size() > limits.maxRows()
        || pendingBytes > limits.getMaxInlinedBytes()
        || hasNulInList()) {
      spillToFiles();
    } else if (!pendingRows.isEmpty()) {
      storageChanges.inlineRows(commit, inlinedTable, pendingRows, pendingBytes);
    }
    if (schemaChanged) {
      SchemaChangeWriter.alterTable(commit, database, state.getTable(), schema);
    }
    storageChanges.addToCommit(commit, schema, schemaChanged);
  }

  /** Returns the state to cache for the next transaction, or null if it must be reloaded. */
  @Nullable CachedTableState finishTransaction(
      SnapshotCommit.@Nullable AllocatedSnapshot allocatedSnapshot) {
    if (!changed && storageChanges.isEmpty()) {
      return state;
    }
    if (allocatedSnapshot == null || isSchemaChanged()) {
      return null;
    }
    storageChanges.applyCommit(allocatedSnapshot);
    return state;
  }

  void discardFiles() {
    storageChanges.discardNewFiles();
  }

  @SuppressWarnings("ReferenceEquality") // Avoids comparing every column on each commit.
  private boolean isSchemaChanged() {
    return schema != state.getSchema();
  }

  private boolean isEmpty() {
    return pendingRows.isEmpty()
        && state.getInlinedRowIndex().isEmpty()
        && state.getLiveFiles().stream().allMatch(file -> file.isFullyDeleted(lake));
  }

  private List<@Nullable RowLocation> findLocations(List<RowId> ids) {
    List<@Nullable RowLocation> locations = new ArrayList<>(ids.size());
    List<RowId> unresolvedIds = new ArrayList<>();
    for (RowId id : ids) {
      RowLocation location = cachedLocations.get(id);
      location = location == null ? pendingRows.get(id) : location;
      location = location == null ? state.getInlinedRowIndex().get(id) : location;
      locations.add(location);
      if (location == null) {
        unresolvedIds.add(id);
      }
    }
    fileRowLocator.findRows(unresolvedIds, cachedLocations);
    for (int i = 0; i < ids.size() && !cachedLocations.isEmpty(); i++) {
      if (locations.get(i) == null) {
        locations.set(i, cachedLocations.get(ids.get(i)));
      }
    }
    return locations;
  }

  private Map<RowId, RowLocation> findPendingAndInlinedRowsBelow(Position limit) {
    Map<RowId, RowLocation> matchingRows = new HashMap<>(state.getInlinedRowIndex().asMap());
    matchingRows.putAll(pendingRows);
    matchingRows.values().removeIf(location -> !limit.isAfter(location.position()));
    return matchingRows;
  }

  private void removeRow(RowId id, @Nullable RowLocation location) {
    if (location instanceof RowLocation.PendingRow row) {
      pendingRows.remove(id);
      pendingBytes -= SortedFileWriter.estimateSizeBytes(row.values());
    } else if (location instanceof RowLocation.InlinedRow row) {
      state.getInlinedRowIndex().remove(id, row);
      storageChanges.deleteInlinedRow(row);
    } else if (location instanceof RowLocation.FileRow row) {
      storageChanges.deleteFileRow(row.file(), row.rowNumber());
    }
  }

  private void validateRow(@Nullable Object[] row) {
    for (int i = 0; i < row.length; i++) {
      Object value = row[i];
      try {
        if (value != null) {
          DuckDbValues.checkStorable(schema.columns().get(i).type(), value);
        }
      } catch (BadDataException e) {
        throw e.withColumn(schema.columns().get(i).name());
      }
    }
    schema.checkPartitionValues(row);
  }

  /**
   * Returns whether a pending list value contains NUL. An inlined list is stored as Postgres text,
   * which cannot contain NUL.
   */
  private boolean hasNulInList() {
    return IntStream.range(0, schema.columns().size())
        .filter(i -> schema.columns().get(i).type().kind() == TypeKind.ARRAY)
        .anyMatch(i ->
            pendingRows.values().stream()
                .anyMatch(row -> row.values()[i] instanceof String text && text.indexOf(0) >= 0));
  }
}
