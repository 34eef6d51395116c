package io.shoveler.ducklake.feed;

import com.google.common.collect.Iterables;
import io.shoveler.core.TransientException;
import io.shoveler.core.db.DatabaseException;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.SqlState;
import io.shoveler.core.db.StatementBatch;
import io.shoveler.ducklake.catalog.DataFile;
import io.shoveler.ducklake.catalog.DuckLakeCatalog;
import io.shoveler.ducklake.catalog.LakeTable;
import io.shoveler.ducklake.catalog.ReaderLeases;
import io.shoveler.ducklake.parquet.DuckDbRows;
import io.shoveler.ducklake.parquet.DuckDbSession;
import io.shoveler.ducklake.parquet.FileScanQueries;
import io.shoveler.ducklake.settings.LakeSettings;
import io.shoveler.ducklake.types.LakeColumn;
import io.shoveler.ducklake.write.LakeContext;
import io.shoveler.ducklake.write.LakeWorkspace;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads the differences between snapshots of a lake's tables, regardless of which writer committed
 * them. It requires only read privileges. Its transactions are short and end before any file is
 * read, so it blocks no writer.
 *
 * <p>Not thread-safe. After a retriable error, open a new instance.
 */
public final class ChangeFeed implements AutoCloseable {
  private static final int MAX_SNAPSHOTS_PER_LOG = 20_000;

  private final PostgresConnection database;
  private final LakeContext lake;
  private final DuckLakeCatalog catalog;
  private final LakeTableDefinitionCache definitionCache;

  private ChangeFeed(
      PostgresConnection database, DatabaseSettings databaseSettings, LakeSettings settings) {
    this.database = database;
    this.catalog = DuckLakeCatalog.openForReading(database, settings);
    this.definitionCache = new LakeTableDefinitionCache(catalog, database);
    this.lake = LakeWorkspace.openContext(databaseSettings, settings, catalog);
  }

  public static ChangeFeed open(DatabaseSettings databaseSettings, LakeSettings settings) {
    PostgresConnection database = databaseSettings.connect();
    try {
      return new ChangeFeed(database, databaseSettings, settings);
    } catch (RuntimeException e) {
      database.close();
      throw e;
    }
  }

  /** Returns whether the Postgres schema {@code metadataSchema} contains a DuckLake catalog. */
  public static boolean hasLake(PostgresConnection database, String metadataSchema) {
    return database.hasRows(
        "SELECT FROM pg_tables WHERE schemaname = ? AND tablename = 'ducklake_metadata'",
        metadataSchema);
  }

  public DuckLakeCatalog getCatalog() {
    return catalog;
  }

  /**
   * Reads the lake snapshots from {@code firstSnapshotId} on, at most {@link
   * #MAX_SNAPSHOTS_PER_LOG} of them.
   */
  public SnapshotLog readSnapshotLog(long firstSnapshotId) {
    List<LakeSnapshot> retainedSnapshots = new ArrayList<>();
    StatementBatch batch =
        beginReadOnly()
            .addQuery(
                catalog.qualifySql(
                    LakeSnapshot.SELECT_SQL
                        + "WHERE snapshot_id >= ? ORDER BY 1 LIMIT "
                        + MAX_SNAPSHOTS_PER_LOG),
                row -> retainedSnapshots.add(LakeSnapshot.of(row)),
                firstSnapshotId);
    batch.add("COMMIT").execute();
    return new SnapshotLog(retainedSnapshots, definitionCache.getHead());
  }

  /** Returns the tables of the newest lake snapshot that this feed has observed. */
  public List<LakeTable.LakeTableEntry> listTables() {
    return definitionCache.listTables();
  }

  /** Returns one of {@link #listTables}, with its complete column history. */
  public LakeTable getTable(long tableId) {
    return definitionCache.getTable(tableId);
  }

  /**
   * Returns the offset of table {@code tableId} at the newest lake snapshot, for a reader that
   * starts now.
   */
  public FeedOffset readCurrentOffset(long tableId) {
    return runInTransaction(
        beginReadOnly(), () -> createPlanner(tableId).readOffsetAt(definitionCache.getHead()));
  }

  /**
   * Returns the rows of table {@code tableId} at {@code offset}.
   *
   * @param schemaSnapshotId the snapshot whose schema the rows are read with: that of {@code
   *     offset}, or a later one
   * @throws FeedOffsetLostException if the snapshot of {@code offset} has expired
   */
  public SnapshotRowScan readRows(long tableId, FeedOffset offset, long schemaSnapshotId) {
    return runInTransaction(
        addRetentionCheck(beginReadOnly(), offset),
        () -> createPlanner(tableId).planRows(offset, schemaSnapshotId));
  }

  /**
   * Returns the difference of table {@code tableId} between {@code fromOffset} and a later snapshot
   * in {@code log}.
   *
   * @param schemaSnapshotId the snapshot whose schema the rows are read with: {@code toSnapshotId},
   *     or a later one
   * @throws FeedOffsetLostException if the difference can no longer be computed
   */
  public TableDiff diffTable(
      long tableId,
      SnapshotLog log,
      FeedOffset fromOffset,
      long toSnapshotId,
      long schemaSnapshotId) {
    LakeSnapshot fromSnapshot = log.getSnapshotAt(fromOffset);
    LakeSnapshot toSnapshot = log.getSnapshot(toSnapshotId);
    SnapshotLog.TableChangeSummary summary =
        log.summarizeChanges(tableId, fromSnapshot.id(), toSnapshotId);
    if (fromOffset.hasRoundableValues() && summary.operations().contains(SnapshotOperation.FLUSH)) {
      throw new FeedOffsetLostException("a DuckDB flush has rounded some of its inlined values");
    }
    if (!SnapshotOperation.changesRows(summary.operations()) && !fromOffset.rowCountUnverified()) {
      return TableDiff.createEmpty(
          lake,
          getTable(tableId).schemaHistory().getSchemaAt(schemaSnapshotId),
          fromOffset.advanceTo(toSnapshot));
    }
    return runInTransaction(
        addRetentionCheck(
            addRetentionCheck(beginReadOnly(), fromOffset), fromOffset.advanceTo(toSnapshot)),
        () ->
            createPlanner(tableId)
                .planDiff(fromOffset, fromSnapshot, toSnapshot, summary, schemaSnapshotId));
  }

  /**
   * Returns whether, at {@code offset}, two rows have the same key or a key contains NULL.
   *
   * @param keyIndexes as in {@link TableDiff#forEachChange}
   * @param candidateRows the rows whose keys to check, which must not contain NULL; null checks all
   *     keys
   */
  public boolean violatesKey(
      long tableId,
      FeedOffset offset,
      List<Integer> keyIndexes,
      @Nullable List<@Nullable Object[]> candidateRows) {
    UniqueKeyValidator keyValidator =
        new UniqueKeyValidator(
            getTable(tableId).schemaHistory().getSchemaAt(offset.snapshotId()),
            keyIndexes,
            candidateRows);
    SnapshotRowScan rows =
        runInTransaction(
            addRetentionCheck(beginReadOnly(), offset),
            () -> createPlanner(tableId).planRows(offset, keyValidator));
    return keyValidator.hasViolation(lake, rows.streamParts().toList());
  }

  /**
   * Returns whether snapshot {@code snapshotId} assigned new row ids to rows of the table without
   * changing their values.
   *
   * @throws FeedOffsetLostException if the preceding snapshot has expired
   */
  public boolean reassignsRowIds(long tableId, SnapshotLog log, long snapshotId) {
    return log.isMergeByDuckDb(tableId, snapshotId)
        && runInTransaction(
                beginReadOnly(),
                () ->
                    RowIdReassignmentDetector.forMerge(
                        catalog,
                        database,
                        getTable(tableId),
                        log.getSnapshot(snapshotId - 1),
                        log.getSnapshot(snapshotId)))
            .reassignsRowIds(lake);
  }

  /** Throws if the rows of table {@code tableId} cannot be read. */
  public void checkReadable(long tableId) {
    getTable(tableId).checkReadable(LakeTable.LATEST_SNAPSHOT);
    DataFile.listAtSnapshot(catalog, database, getTable(tableId), LakeTable.LATEST_SNAPSHOT);
  }

  /** Returns the lease with which reader {@code readerName} prevents snapshots from expiring. */
  public ReaderLeases createReaderLease(String readerName) {
    return new ReaderLeases(catalog, database, readerName, lake.ticker());
  }

  /**
   * Returns a listener for this lake's commits, which the caller must close.
   *
   * @param useNotifications whether to attempt LISTEN/NOTIFY; false always polls
   */
  public CommitListener createCommitListener(boolean useNotifications, Duration pollInterval) {
    return new CommitListener(
        lake.database(), catalog, useNotifications, pollInterval, lake.ticker());
  }

  /** Returns the value of {@code column} in rows that were written before it was added. */
  public @Nullable Object readInitialDefault(LakeColumn column) {
    List<@Nullable Object> values = new ArrayList<>();
    if (column.initialDefault() != null) {
      try (DuckDbSession session = lake.openSession()) {
        DuckDbRows.readRows(
            session,
            List.of(column),
            "SELECT %s::%s AS %s, 0 AS %s"
                .formatted(
                    column.getDefaultLiteral(),
                    column.getDuckDbType(),
                    column.getAlias(),
                    FileScanQueries.SCAN_ROW_NUMBER),
            (row, _) -> values.add(row[0]));
      }
    }
    return Iterables.getFirst(values, null);
  }

  @Override
  public void close() {
    try (database) {
      lake.close();
    }
  }

  private ChangeFeedPlanner createPlanner(long tableId) {
    return new ChangeFeedPlanner(lake, database, definitionCache.getTable(tableId));
  }

  private StatementBatch beginReadOnly() {
    return definitionCache.addHeadCheck(
        database.newBatch().add("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"));
  }

  private StatementBatch addRetentionCheck(StatementBatch openingBatch, FeedOffset offset) {
    return openingBatch.addQuery(
        catalog.qualifySql("SELECT WHERE NOT EXISTS (" + DuckLakeCatalog.SNAPSHOT_EXISTS_SQL + ")"),
        _ -> {
          throw FeedOffsetLostException.forExpiredSnapshot(offset.snapshotId());
        },
        offset.snapshotId(),
        offset.snapshotTimeMicros());
  }

  private <T> T runInTransaction(StatementBatch openingBatch, Supplier<T> action) {
    try {
      openingBatch.execute();
      return action.get();
    } catch (DatabaseException e) {
      // DROP TABLE is not MVCC-safe, so the table also disappears from this transaction's MVCC
      // snapshot.
      throw e.hasSqlState(SqlState.UNDEFINED_TABLE)
          ? new TransientException(
              "An inlined table of the lake in schema "
                  + catalog.getMetadataSchema()
                  + " was concurrently flushed and dropped.",
              e)
          : e;
    } finally {
      database.execute("ROLLBACK");
    }
  }
}
