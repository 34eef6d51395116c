package io.shoveler.streams.runtime;

import io.shoveler.core.Sql;
import io.shoveler.core.TableName;
import io.shoveler.core.TransientException;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.catalog.DuckLakeCatalog;
import io.shoveler.ducklake.catalog.LakeTable;
import io.shoveler.ducklake.feed.ChangeFeed;
import io.shoveler.ducklake.feed.CommitListener;
import io.shoveler.ducklake.feed.FeedOffsetLostException;
import io.shoveler.ducklake.feed.PostgresRowConverter;
import io.shoveler.ducklake.feed.SnapshotRowScan;
import io.shoveler.ducklake.settings.LakeSettings;
import io.shoveler.ducklake.types.LakeTableSchema;
import io.shoveler.engine.schema.ColumnNameAllocator;
import io.shoveler.engine.target.Target;
import io.shoveler.engine.target.ducklake.LakeTarget;
import io.shoveler.engine.target.postgres.PostgresTarget;
import io.shoveler.streams.compiler.InputTable;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Provides the lake tables that no sink mirrors, which stream tables read through the change feed.
 */
final class LakeInputProvider {
  private final DatabaseSettings catalogSettings;
  private final LakeSettings settings;
  private final String target;
  private final LakeResultPublisher publisher;

  LakeInputProvider(DatabaseSettings catalogSettings, LakeSettings settings) {
    this.catalogSettings = catalogSettings;
    this.settings = settings;
    this.target = LakeTarget.toTargetId(settings);
    this.publisher = new LakeResultPublisher(target, this::openTarget, InstantSource.system());
  }

  String getTargetId() {
    return target;
  }

  LakeResultPublisher getPublisher() {
    return publisher;
  }

  ChangeFeed openFeed() {
    return ChangeFeed.open(catalogSettings, settings);
  }

  /** Returns the unmirrored lake tables, in any schema, whose name is in {@code names}. */
  List<InputTable> findTables(PostgresConnection database, Set<String> names) {
    if (!lakeExists(database)) {
      return List.of();
    }
    DuckLakeCatalog lakeCatalog = DuckLakeCatalog.openForReading(database, settings);
    Set<TableName> directlyCaptured = listDirectlyCapturedTables(database);
    return LakeTable.listTables(lakeCatalog, database, LakeTable.LATEST_SNAPSHOT).stream()
        .filter(entry ->
            names.contains(entry.name().name()) && !directlyCaptured.contains(entry.name()))
        .map(entry -> entry.loadTable(lakeCatalog, database))
        .map(table -> toInputTable(table, table.getCurrentSchema()))
        .toList();
  }

  /**
   * Returns the names of mirrors and stream tables, whose deltas are captured without the change
   * feed.
   */
  Set<TableName> listDirectlyCapturedTables(PostgresConnection database) {
    return Set.copyOf(
        database.queryRows(
            """
            SELECT table_schema, table_name FROM shoveler.table_states WHERE target = ? AND definition IS NOT NULL
            UNION SELECT table_schema, table_name FROM shoveler.streams WHERE has_table\
            """,
            row -> new TableName(row.getString(1), row.getString(2)),
            target));
  }

  /**
   * Describes a lake table as an input. Columns get the names that a Postgres sink would give them.
   * The input has no key, because a lake enforces none.
   */
  InputTable toInputTable(LakeTable table, LakeTableSchema tableSchema) {
    ColumnNameAllocator names = new ColumnNameAllocator(new PostgresTarget(), List.of());
    List<InputTable.InputColumn> columns =
        tableSchema.columns().stream()
            .map(column ->
                new InputTable.InputColumn(
                    (int) column.id(),
                    names.allocateName(column.name()),
                    PostgresRowConverter.toPostgresType(column),
                    false))
            .toList();
    return new InputTable(
        InputTable.FEED_PREFIX + target,
        table.name(),
        false,
        columns,
        List.of(),
        table.uuid().getLeastSignificantBits());
  }

  /**
   * Passes the rows of {@code table} to {@code rowConsumer} in its current schema, as of the feed
   * offset that is visible in the transaction's MVCC snapshot.
   */
  void scanTable(
      PostgresConnection database, InputTable table, Consumer<@Nullable Object[]> rowConsumer) {
    DuckLakeCatalog lakeCatalog = DuckLakeCatalog.openForReading(database, settings);
    long headSnapshotId =
        database
            .queryFirst(
                lakeCatalog.qualifySql("SELECT max(snapshot_id) FROM lake.ducklake_snapshot"),
                row -> row.getLong(1))
            .orElseThrow();
    FollowedTableOffset storedOffset =
        FollowedTableOffset.readAll(database, target).get(table.name());
    if (storedOffset == null
        || storedOffset.tableUuid().getLeastSignificantBits() != table.incarnationId()) {
      throw new TransientException(
          "Lake table "
              + table.name()
              + " was replaced during the initial load of a stream table.");
    }
    try (ChangeFeed feed = openFeed()) {
      SnapshotRowScan rows =
          feed.readRows(storedOffset.tableId(), storedOffset.feedOffset(), headSnapshotId);
      PostgresRowConverter rowConverter = new PostgresRowConverter(rows.getSchema());
      rows.forEachRow(
          SnapshotRowScan.RowScanCursor.START,
          (_, values, _) -> rowConsumer.accept(rowConverter.convertRow(values)));
    } catch (FeedOffsetLostException e) {
      throw new TransientException(
          "The scan of lake table "
              + table.name()
              + " must be restarted, because "
              + e.getMessage()
              + ".");
    }
  }

  /** Captures all committed lake changes. */
  void captureExternalChanges(PostgresConnection database) {
    if (lakeExists(database)) {
      invalidateOnForeignWrites(database);
      try (ChangeFeedFollower follower = new ChangeFeedFollower(this, database)) {
        follower.captureCommittedChanges(null);
      }
    }
  }

  /** Returns whether a stream table reads an unmirrored lake table, or may be waiting for one. */
  boolean needsFollowing(PostgresConnection database) {
    return database.hasRows(
            """
            SELECT FROM shoveler.followed_tables WHERE target = ?
            UNION ALL SELECT FROM shoveler.streams WHERE target = ? AND status IN ('WAITING', 'SUSPENDED')\
            """,
            target,
            target)
        && lakeExists(database);
  }

  /**
   * Captures each lake commit as it occurs, until no stream table needs the feed or the thread is
   * interrupted.
   */
  void followChangeFeed(PostgresConnection database) {
    // The target stays open, so that each publishing transaction finds its table's state cached in
    // memory.
    Target sharedTarget = openTarget();
    try (sharedTarget;
        ChangeFeedFollower follower = new ChangeFeedFollower(this, database);
        CommitListener commitListener = follower.createCommitListener()) {
      while (!Thread.currentThread().isInterrupted()) {
        if (follower.captureCommittedChanges(commitListener.isListening() ? "notify" : "polling")) {
          commitListener.awaitCommit(Duration.ofSeconds(1));
        } else if (needsFollowing(database)) {
          // No notification trigger is installed for a table that may never be created, so this
          // polls.
          Thread.sleep(CommitListener.DEFAULT_POLL_INTERVAL.toMillis());
        } else {
          return;
        }
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  /**
   * Marks for rebuild the stream tables that read a mirror that another lake writer has modified,
   * since the sink did not capture those changes.
   */
  void invalidateOnForeignWrites(PostgresConnection database) {
    String schemaPrefix = Sql.quoteIdentifier(settings.metadataSchema()) + ".";
    if (!database.hasRows(
        "SELECT WHERE to_regclass(?) IS NOT NULL", schemaPrefix + "shoveler_foreign_commit")) {
      return;
    }
    database.execute(
        """
        WITH new_writes AS (
          INSERT INTO shoveler.foreign_writes
          SELECT ?, table_id, f.snapshot_id FROM lake.shoveler_foreign_commit f JOIN lake.shoveler_table USING (table_id)
          EXCEPT TABLE shoveler.foreign_writes
          ON CONFLICT (target, table_id) DO UPDATE SET snapshot_id = excluded.snapshot_id
          RETURNING target, table_id)
        UPDATE shoveler.streams SET status = 'PENDING' WHERE EXISTS (TABLE new_writes) AND (table_schema, table_name) IN (
          SELECT d.table_schema, d.table_name
          FROM new_writes JOIN lake.ducklake_table t USING (table_id) JOIN lake.ducklake_schema s USING (schema_id)
          JOIN shoveler.dependencies d ON (source_target, source_schema, source_table, captured_by)
            = (new_writes.target, s.schema_name, t.table_name, 'sink'))\
        """
            .replace("lake.", schemaPrefix),
        target);
  }

  private boolean lakeExists(PostgresConnection database) {
    return ChangeFeed.hasLake(database, settings.metadataSchema());
  }

  private Target openTarget() {
    return new LakeTarget(catalogSettings, settings);
  }
}
