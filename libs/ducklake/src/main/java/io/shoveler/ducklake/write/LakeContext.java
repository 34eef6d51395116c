package io.shoveler.ducklake.write;

import com.google.common.base.Ticker;
import io.shoveler.core.db.DatabaseSettings;
import io.shoveler.ducklake.catalog.DuckLakeCatalog;
import io.shoveler.ducklake.index.IndexCache;
import io.shoveler.ducklake.parquet.DuckDbSession;
import io.shoveler.ducklake.parquet.EmbeddedDuckDb;
import io.shoveler.ducklake.settings.LakeSettings;
import io.shoveler.ducklake.store.FileStore;
import java.time.InstantSource;

/**
 * The settings, catalog, storage and caches that all operations on one open lake use.
 *
 * @param clock the wall clock, for comparison with file modification times
 * @param ticker the monotonic clock, for deadlines and durations
 * @param releaseWorkspace releases the resources that are shared with other lakes
 */
public record LakeContext(
    DatabaseSettings database,
    LakeSettings settings,
    DuckLakeCatalog catalog,
    FileStore store,
    EmbeddedDuckDb duckDb,
    IndexCache indexCache,
    InlinedBatchCache inlinedBatchCache,
    InstantSource clock,
    Ticker ticker,
    Runnable releaseWorkspace)
    implements AutoCloseable {

  public DuckDbSession openSession() {
    return duckDb.openSession(store);
  }

  @Override
  public void close() {
    store.close();
    releaseWorkspace.run();
  }
}
