package io.shoveler.ducklake.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.shoveler.core.TableName;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.StatementBatch;
import io.shoveler.ducklake.types.LakeColumn;

/**
 * Postgres advisory locks for lake writes and maintenance. They are granted in request order and
 * are transaction-scoped, as a connection pooler requires.
 */
public final class LakeAdvisoryLocks {
  private LakeAdvisoryLocks() {}

  /**
   * Returns the case-insensitive hash of a table name. The value is stored in the catalog, so it
   * must not change.
   */
  public static long computeNameKey(TableName name) {
    return computeLockKey(LakeColumn.foldCase(name.schema()), LakeColumn.foldCase(name.name()));
  }

  /** Adds a statement that blocks until no other Shoveler transaction is writing these tables. */
  public static void lockForWriting(
      DuckLakeCatalog catalog, StatementBatch batch, long... nameKeys) {
    batch.add(
        "SELECT count(pg_advisory_xact_lock(k # ?)) FROM unnest(?::int8[]) k",
        (long) catalog.getMetadataSchema().hashCode(),
        nameKeys);
  }

  /**
   * Acquires the maintenance lock of a table, or of the lake if {@code nameKey} is 0, and returns
   * whether it was acquired.
   *
   * @param waitForLock whether to block if another session holds the lock, instead of returning
   *     false
   */
  public static boolean lockForMaintenance(
      DuckLakeCatalog catalog, PostgresConnection database, long nameKey, boolean waitForLock) {
    return database.hasRows(
        waitForLock
            ? "SELECT pg_advisory_xact_lock(?)"
            : "SELECT WHERE pg_try_advisory_xact_lock(?)",
        computeLockKey("maintenance", catalog.getMetadataSchema()) ^ nameKey);
  }

  static long computeLockKey(String first, String second) {
    return Hashing.sha256().hashString(first + '\0' + second, UTF_8).asLong();
  }
}
