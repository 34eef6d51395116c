package io.shoveler.ducklake.write;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.primitives.Ints;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.catalog.InlinedDataTable;
import io.shoveler.ducklake.catalog.LakeTable;
import io.shoveler.ducklake.catalog.SnapshotCommit;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Caches the rows that this process recently inlined. A flush that finds them here avoids reading
 * them from Postgres, which would cost more than the rest of the flush.
 */
public final class InlinedBatchCache {
  private static final long MAX_CACHE_BYTES = 64 << 20;
  private static final int ENTRY_OVERHEAD_BYTES = 256;

  /**
   * Identifies a commit. The snapshot time distinguishes it from one that reuses its id after a
   * restore.
   */
  private record InlinedBatchKey(UUID tableUuid, long snapshotId, long snapshotTimeMicros) {}

  /** The rows that one commit inlined into a table, with consecutive DuckLake row ids. */
  record InlinedRowBatch(long rowIdStart, List<@Nullable Object[]> rows, long sizeBytes) {}

  private final Cache<InlinedBatchKey, InlinedRowBatch> batches =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumWeight(MAX_CACHE_BYTES)
          .weigher((InlinedBatchKey _, InlinedRowBatch batch) ->
              Ints.saturatedCast(ENTRY_OVERHEAD_BYTES + batch.sizeBytes))
          // Entries expire, because another worker may flush the rows.
          .expireAfterWrite(Duration.ofMinutes(10))
          .build();

  void putBatch(
      LakeTable table, SnapshotCommit.AllocatedSnapshot allocatedSnapshot, InlinedRowBatch batch) {
    batches.put(
        new InlinedBatchKey(
            table.uuid(), allocatedSnapshot.snapshotId(), allocatedSnapshot.snapshotTimeMicros()),
        batch);
  }

  /**
   * Returns the same row versions as {@link InlinedDataTable#readVersionsUpTo}, and removes them
   * from the cache.
   */
  public List<InlinedDataTable.InlinedRowVersion> takeVersions(
      PostgresConnection database,
      LakeTable table,
      InlinedDataTable inlinedTable,
      long snapshotId) {
    List<InlinedDataTable.InlinedRowVersion> versions = new ArrayList<>();
    boolean loadedFromCatalog = false;
    for (InlinedDataTable.InlinedInsertCommit insertCommit :
        inlinedTable.readInsertCommits(database, snapshotId)) {
      InlinedRowBatch batch =
          batches
              .asMap()
              .remove(
                  new InlinedBatchKey(
                      table.uuid(), insertCommit.snapshotId(), insertCommit.snapshotTimeMicros()));
      if (loadedFromCatalog) {
        continue;
      }
      if (batch == null) {
        // This query also returns the rows of all earlier commits.
        versions.addAll(inlinedTable.readVersionsUpTo(database, insertCommit.snapshotId()));
        loadedFromCatalog = true;
        continue;
      }
      long lakeRowId = batch.rowIdStart;
      for (@Nullable Object[] row : batch.rows) {
        long endSnapshot =
            insertCommit.endSnapshotsByRowId().getOrDefault(lakeRowId, Long.MAX_VALUE);
        versions.add(
            new InlinedDataTable.InlinedRowVersion(
                lakeRowId++, insertCommit.snapshotId(), endSnapshot, row));
      }
    }
    return versions;
  }
}
