package io.shoveler.ducklake.feed;

import static java.util.stream.Collectors.joining;

import io.shoveler.core.RowId;
import io.shoveler.ducklake.parquet.DuckDbSession;
import io.shoveler.ducklake.parquet.FileScanQueries;
import io.shoveler.ducklake.types.LakeTableSchema;
import io.shoveler.ducklake.write.LakeContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The difference of a table between two lake snapshots. Old and new rows have the same schema. */
public final class TableDiff {
  private static final int REMOVED = 0;
  private static final int ADDED = 1;

  private record KeyedRowVersion(RowId key, int side, long lakeRowId, @Nullable Object[] values) {}

  private final LakeContext lake;
  private final LakeTableSchema schema;
  private final List<InlinedRowSet> inlinedRemoved;
  private final List<InlinedRowSet> inlinedAdded;
  private final List<DataFileChange> fileChanges;
  private final FeedOffset endOffset;
  private final @Nullable Long expectedRowCount;

  /**
   * Creates a difference from the inlined rows and the files that changed.
   *
   * @param endOffset the end offset, with the row count of the start offset
   * @param expectedRowCount the expected row count at the end offset, or null to skip the check
   */
  TableDiff(
      LakeContext lake,
      LakeTableSchema schema,
      List<InlinedRowSet> inlinedRemoved,
      List<InlinedRowSet> inlinedAdded,
      List<DataFileChange> fileChanges,
      FeedOffset endOffset,
      @Nullable Long expectedRowCount) {
    this.lake = lake;
    this.schema = schema;
    this.inlinedRemoved = inlinedRemoved;
    this.inlinedAdded = inlinedAdded;
    this.fileChanges = fileChanges;
    this.endOffset = endOffset;
    this.expectedRowCount = expectedRowCount;
  }

  static TableDiff createEmpty(LakeContext lake, LakeTableSchema schema, FeedOffset endOffset) {
    return new TableDiff(lake, schema, List.of(), List.of(), List.of(), endOffset, null);
  }

  public LakeTableSchema getSchema() {
    return schema;
  }

  /** Returns the end offset. Its row count is still that of the start offset. */
  public FeedOffset getEndOffset() {
    return endOffset;
  }

  /**
   * Streams the changes in bounded memory, at most one for each key, and returns the end offset.
   *
   * @param keyIndexes the indexes of the columns by which a delete and an insert are paired into an
   *     update; empty uses the lake row id
   * @throws FeedOffsetLostException if the row count shows that changes were missed
   */
  public FeedOffset forEachChange(List<Integer> keyIndexes, Consumer<RowChange> consumer) {
    List<RowVersionSet> removedParts = new ArrayList<>(inlinedRemoved);
    List<RowVersionSet> addedParts = new ArrayList<>(inlinedAdded);
    if (!fileChanges.isEmpty()) {
      try (DuckDbSession session = lake.openSession()) {
        fileChanges.forEach(
            fileChange -> fileChange.collectParts(session, removedParts, addedParts));
      }
    }
    removedParts.removeIf(RowVersionSet::isEmpty);
    addedParts.removeIf(RowVersionSet::isEmpty);
    RowChangeAssembler changeAssembler = new RowChangeAssembler(consumer);
    RowKeyExtractor keyExtractor = new RowKeyExtractor(schema, keyIndexes);
    if (removedParts.isEmpty() || addedParts.isEmpty()) {
      removedParts.forEach(part ->
          part.readRows(
              lake,
              schema.columns(),
              (lakeRowId, values, _) -> changeAssembler.emitChange(lakeRowId, values, null)));
      addedParts.forEach(part ->
          part.readRows(
              lake,
              schema.columns(),
              (lakeRowId, values, _) -> changeAssembler.emitChange(lakeRowId, null, values)));
    } else if (Stream.concat(removedParts.stream(), addedParts.stream())
        .anyMatch(part -> part.requiresDuckDb(schema.columns()))) {
      sortInDuckDb(removedParts, addedParts, keyExtractor, changeAssembler);
    } else {
      sortInMemory(removedParts, addedParts, keyExtractor, changeAssembler);
    }
    FeedOffset reachedOffset = endOffset.addToRowCount(changeAssembler.finishAndGetRowCountDelta());
    if (expectedRowCount != null && expectedRowCount != reachedOffset.rowCount()) {
      throw new FeedOffsetLostException(
          "concurrent deletes were recorded under lake snapshots that had already been read (expected "
              + expectedRowCount
              + " rows, found "
              + reachedOffset.rowCount()
              + ")");
    }
    return reachedOffset;
  }

  private void sortInDuckDb(
      List<RowVersionSet> removedParts,
      List<RowVersionSet> addedParts,
      RowKeyExtractor keyExtractor,
      RowChangeAssembler changeAssembler) {
    try (DuckDbSession session = lake.openSession()) {
      String unionSql =
          Stream.concat(
                  RowVersionSet.buildSelectQueries(
                      session, removedParts, schema.columns(), REMOVED),
                  RowVersionSet.buildSelectQueries(session, addedParts, schema.columns(), ADDED))
              .collect(joining(" UNION ALL "));
      RowVersionSet.readQueryRows(
          session,
          schema.columns(),
          "FROM (%s) ORDER BY %s, %s"
              .formatted(unionSql, keyExtractor.joinAliases(), FileScanQueries.SCAN_ROW_NUMBER),
          (lakeRowId, values, side) ->
              changeAssembler.addVersion(
                  keyExtractor.encodeKey(lakeRowId, values), side == ADDED, lakeRowId, values));
    }
  }

  private void sortInMemory(
      List<RowVersionSet> removedParts,
      List<RowVersionSet> addedParts,
      RowKeyExtractor keyExtractor,
      RowChangeAssembler changeAssembler) {
    List<KeyedRowVersion> versions = new ArrayList<>();
    BiConsumer<RowVersionSet, Integer> collectVersions =
        (part, side) ->
            part.readRows(
                lake,
                schema.columns(),
                (lakeRowId, values, _) ->
                    versions.add(
                        new KeyedRowVersion(
                            keyExtractor.encodeKey(lakeRowId, values), side, lakeRowId, values)));
    removedParts.forEach(part -> collectVersions.accept(part, REMOVED));
    addedParts.forEach(part -> collectVersions.accept(part, ADDED));
    versions.sort(
        Comparator.comparing(KeyedRowVersion::key).thenComparingInt(KeyedRowVersion::side));
    versions.forEach(version ->
        changeAssembler.addVersion(
            version.key, version.side == ADDED, version.lakeRowId, version.values));
  }
}
