package io.shoveler.ducklake.write;

import com.google.common.util.concurrent.Uninterruptibles;
import io.shoveler.core.TableName;
import io.shoveler.core.TransientException;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.catalog.TableVersion;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Holds a table's cached state for all writers in a process, and grants one writer at a time
 * exclusive access.
 */
public final class TableStateLease {
  // Writers acquire the Postgres lock first, so this wait covers only the previous writer's
  // post-commit work.
  private static final long ACQUIRE_TIMEOUT_SECONDS = 10;

  private final long nameKey;
  private final Semaphore permit = new Semaphore(1);
  private @Nullable CachedTableState state;
  private volatile @Nullable TableVersion lastSeenVersion;

  public TableStateLease(long nameKey) {
    this.nameKey = nameKey;
  }

  public long getNameKey() {
    return nameKey;
  }

  /** Returns the table's version at the end of the last transaction. */
  public @Nullable TableVersion getLastSeenVersion() {
    return lastSeenVersion;
  }

  /**
   * Acquires the state and refreshes it to {@code version}. If this returns normally, the caller
   * must call {@link #releaseState}.
   */
  CachedTableState acquireState(
      LakeContext lake, PostgresConnection database, TableName name, TableVersion version) {
    if (!Uninterruptibles.tryAcquireUninterruptibly(
        permit, ACQUIRE_TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
      throw new TransientException(
          "Timed out after "
              + ACQUIRE_TIMEOUT_SECONDS
              + " s waiting for another task of this worker to release table "
              + name
              + ".");
    }
    try {
      return state != null && state.refreshIncrementally(database, version)
          ? state
          : new CachedTableState(lake, database, name, version);
    } catch (RuntimeException | Error e) {
      releaseState(null);
      throw e;
    }
  }

  /**
   * Releases the lease.
   *
   * @param validState the state to cache, or null if it contains uncommitted changes and must be
   *     reloaded
   */
  void releaseState(@Nullable CachedTableState validState) {
    state = validState;
    lastSeenVersion = validState == null ? lastSeenVersion : validState.getVersion();
    permit.release();
  }
}
