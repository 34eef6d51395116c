package io.shoveler.ducklake.catalog;

import com.google.common.base.Ticker;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.shoveler.core.Sql;
import io.shoveler.core.db.DatabaseException;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.SqlState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Manages the table {@code shoveler_reader}, whose leases prevent Shoveler from expiring lake
 * snapshots that its readers still need.
 */
public final class ReaderLeases {
  private static final Logger LOG = LoggerFactory.getLogger(ReaderLeases.class);
  private static final String TABLE_NAME = "shoveler_reader";
  private static final Duration RENEWAL_INTERVAL = Duration.ofSeconds(5);
  private static final Duration WRITE_DENIED_RETRY_INTERVAL = Duration.ofMinutes(1);
  private static final Duration INACTIVITY_WARNING_THRESHOLD = Duration.ofMinutes(15);
  private static final Duration LEASE_TIMEOUT = Duration.ofDays(1);
  private static final Cache<String, Boolean> RECENTLY_WARNED_READERS =
      CacheBuilder.newBuilder().expireAfterWrite(INACTIVITY_WARNING_THRESHOLD).build();

  private final DuckLakeCatalog catalog;
  private final PostgresConnection database;
  private final String readerName;
  private final Ticker ticker;
  private long nextRenewalNanos;
  private boolean writeDenied;

  public ReaderLeases(
      DuckLakeCatalog catalog, PostgresConnection database, String readerName, Ticker ticker) {
    this.database = database;
    this.catalog = catalog;
    this.readerName = readerName;
    this.ticker = ticker;
    this.nextRenewalNanos = ticker.read();
  }

  /**
   * Retains the snapshots from {@code snapshotId} on. It may be called often, because it writes at
   * most once per renewal interval.
   */
  public void retainSnapshotsFrom(long snapshotId) {
    if (ticker.read() - nextRenewalNanos < 0 || snapshotId == Long.MAX_VALUE) {
      return;
    }
    try {
      createTableIfMissing();
      database.execute(
          catalog.qualifySql(
              """
              INSERT INTO lake.shoveler_reader VALUES (?, ?, now())
              ON CONFLICT (name) DO UPDATE SET snapshot_id = excluded.snapshot_id, seen_at = now()\
              """),
          readerName,
          snapshotId);
      writeDenied = false;
    } catch (DatabaseException e) {
      if (!e.hasSqlState(SqlState.INSUFFICIENT_PRIVILEGE, SqlState.READ_ONLY_SQL_TRANSACTION)) {
        throw e;
      }
      if (!writeDenied) {
        LOG.warn(
            "Lake reader {} cannot write table {}, so snapshot expiration will not wait for it. It will re-snapshot its tables if its offset expires: {}",
            readerName,
            catalog.qualifyTableName(TABLE_NAME),
            e.getMessage());
      }
      writeDenied = true;
    }
    nextRenewalNanos =
        ticker.read() + (writeDenied ? WRITE_DENIED_RETRY_INTERVAL : RENEWAL_INTERVAL).toNanos();
  }

  /** Deletes this reader's lease. */
  public void releaseLease() {
    nextRenewalNanos = ticker.read();
    if (isWritable(catalog, database)) {
      database.execute(
          catalog.qualifySql("DELETE FROM lake.shoveler_reader WHERE name = ?"), readerName);
    }
  }

  /**
   * Returns the id of the oldest snapshot that a reader needs, or {@link Long#MAX_VALUE} if there
   * is none. Logs inactive readers, and deletes their leases after {@link #LEASE_TIMEOUT}.
   */
  public static long findOldestRetainedSnapshotId(
      DuckLakeCatalog catalog, PostgresConnection database) {
    if (!isWritable(catalog, database)) {
      return Long.MAX_VALUE;
    }
    List<Long> retainedSnapshotIds = new ArrayList<>(List.of(Long.MAX_VALUE));
    database
        .newBatch()
        .addQuery(
            catalog.qualifySql(
                "DELETE FROM lake.shoveler_reader WHERE seen_at < now() - ? * interval '1 ms' RETURNING name"),
            row ->
                LOG.warn(
                    "Deleted the lease of lake reader {}, which has been inactive for one day. Snapshot expiration no longer waits for it. If it restarts, it will re-snapshot its tables.",
                    row.getString(1)),
            LEASE_TIMEOUT.toMillis())
        .addQuery(
            catalog.qualifySql(
                "SELECT name, snapshot_id, seen_at < now() - ? * interval '1 ms' FROM lake.shoveler_reader"),
            row -> {
              retainedSnapshotIds.add(row.getLong(2));
              if (row.getBoolean(3)
                  && RECENTLY_WARNED_READERS.asMap().putIfAbsent(row.getString(1), true) == null) {
                LOG.warn(
                    "Snapshot expiration is blocked at lake snapshot {} by inactive reader {} for up to one day. If the reader was removed permanently, run: DELETE FROM {} WHERE name = {}",
                    row.getLong(2),
                    row.getString(1),
                    catalog.qualifyTableName(TABLE_NAME),
                    Sql.quoteLiteral(row.getString(1)));
              }
            },
            INACTIVITY_WARNING_THRESHOLD.toMillis())
        .execute();
    return Collections.min(retainedSnapshotIds);
  }

  private static boolean isWritable(DuckLakeCatalog catalog, PostgresConnection database) {
    return database.hasRows(
        "SELECT WHERE has_table_privilege(to_regclass(?), 'DELETE') AND NOT pg_is_in_recovery()",
        catalog.qualifyTableName(TABLE_NAME));
  }

  /**
   * Creates the lease table and grants access to the lake's owner, who runs snapshot expiration and
   * may not be the first reader.
   */
  private void createTableIfMissing() {
    Optional<String> owner =
        database.queryFirst(
            "SELECT relowner::regrole::text FROM pg_class WHERE oid = ?::regclass AND to_regclass(?) IS NULL",
            row -> row.getString(1),
            catalog.qualifyTableName("ducklake_snapshot"),
            catalog.qualifyTableName(TABLE_NAME));
    owner.ifPresent(role ->
        database
            .newBatch()
            .add("SELECT pg_advisory_xact_lock(hashtext('shoveler_reader'))")
            .add(
                catalog.qualifySql(
                    "CREATE TABLE IF NOT EXISTS lake.shoveler_reader (name text PRIMARY KEY, snapshot_id bigint NOT NULL, seen_at timestamptz NOT NULL)"))
            .add(
                catalog.qualifySql(
                        "GRANT SELECT, INSERT, UPDATE, DELETE ON lake.shoveler_reader TO ")
                    + role)
            .execute());
  }
}
