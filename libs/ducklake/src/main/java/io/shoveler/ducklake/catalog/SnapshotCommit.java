package io.shoveler.ducklake.catalog;

import static java.util.Objects.requireNonNullElse;

import io.shoveler.core.db.StatementBatch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Builds and commits one lake snapshot. Its statements are sent in the same round trip that
 * allocates the snapshot id, so the lake-wide commit lock is not held across round trips, except
 * for schema changes and commits to very many tables.
 */
public final class SnapshotCommit {
  /** SQL expression for the id of the snapshot being committed. */
  static final String SNAPSHOT_ID_SQL = "(SELECT current_setting('shoveler.snapshot')::int8)";

  /** SQL expression for the base id to which {@link #reserveFileId} offsets are added. */
  static final String FIRST_FILE_ID_SQL =
      "(SELECT current_setting('shoveler.first_file_id')::int8)";

  // The JDBC driver allows 65,535 parameters per batch, and an inlined insert has one per column.
  private static final int MAX_STEPS_PER_BATCH = 200;

  /**
   * The ids that the catalog allocated to a commit.
   *
   * @param snapshotTimeMicros the snapshot time, which distinguishes it from a snapshot that reuses
   *     its id after a restore
   */
  public record AllocatedSnapshot(
      long snapshotId,
      long snapshotTimeMicros,
      long schemaVersion,
      long firstCatalogId,
      long firstFileId) {}

  private final DuckLakeCatalog catalog;
  private final @Nullable String message;
  private final Set<String> changesMade = new LinkedHashSet<>();
  private final Map<Long, Long> expectedForeignSnapshotIds = new HashMap<>();
  private final List<Consumer<AllocatedSnapshot>> schemaChanges = new ArrayList<>();
  private final List<Consumer<StatementBatch>> steps = new ArrayList<>();
  private int reservedCatalogIdCount;
  private int reservedFileIdCount;

  /**
   * Creates an empty commit.
   *
   * @param message the commit message that {@code snapshots()} shows; maintenance passes its job
   *     name
   */
  public SnapshotCommit(DuckLakeCatalog catalog, @Nullable String message) {
    this.catalog = catalog;
    this.message = message;
  }

  /** Adds an item to {@code changes_made}. */
  public void declareChange(String changeType, Object subject) {
    changesMade.add(changeType + ":" + subject);
  }

  /**
   * Declares that stored rows were deleted or moved. It declares more change types than occurred:
   * DuckDB's conflict detection has gaps, and all three are required to abort any concurrent DuckDB
   * transaction on the table.
   */
  public void declareMovedRows(long tableId) {
    declareChange("deleted_from_table", tableId);
    declareChange("inlined_delete", tableId);
    declareChange("inlined_insert", tableId);
  }

  /**
   * Makes the commit fail with a retriable error unless the table's latest foreign commit is still
   * {@code foreignSnapshotId}.
   */
  public void expectForeignSnapshot(long tableId, long foreignSnapshotId) {
    expectedForeignSnapshotIds.put(tableId, foreignSnapshotId);
  }

  /** Returns whether no change is declared, in which case no snapshot is created. */
  public boolean isEmpty() {
    return changesMade.isEmpty();
  }

  /**
   * Appends all statements and {@code COMMIT} to {@code commitBatch}, and sends it.
   *
   * @return the allocated snapshot, or empty if no change was declared
   */
  public Optional<AllocatedSnapshot> sendAndCommit(StatementBatch commitBatch) {
    List<AllocatedSnapshot> allocatedSnapshots = new ArrayList<>(1);
    if (!isEmpty()) {
      commitBatch.addQuery(
          catalog.qualifySql("SELECT * FROM lake.shoveler_claim(?, ?, ?, ?, ?, ?, ?, ?)"),
          row ->
              allocatedSnapshots.add(
                  new AllocatedSnapshot(
                      row.getLong(1),
                      row.getLong(2),
                      row.getLong(3),
                      row.getLong(4),
                      row.getLong(5))),
          DuckLakeFormat.VERSION,
          String.join(",", changesMade),
          requireNonNullElse(message, ""),
          schemaChanges.isEmpty() ? 0 : 1,
          reservedCatalogIdCount,
          reservedFileIdCount,
          expectedForeignSnapshotIds.keySet().toArray(Long[]::new),
          expectedForeignSnapshotIds.values().toArray(Long[]::new));
      if (!schemaChanges.isEmpty()) {
        commitBatch.execute();
        schemaChanges.forEach(schemaChange -> schemaChange.accept(allocatedSnapshots.getFirst()));
      }
      for (int stepCount = 0; stepCount < steps.size(); ) {
        steps.get(stepCount++).accept(commitBatch);
        if (stepCount % MAX_STEPS_PER_BATCH == 0) {
          commitBatch.execute();
        }
      }
    }
    commitBatch.add("COMMIT").execute();
    return allocatedSnapshots.stream().findFirst();
  }

  DuckLakeCatalog getCatalog() {
    return catalog;
  }

  /** Reserves a file id, and returns its offset from {@link #FIRST_FILE_ID_SQL}. */
  int reserveFileId() {
    return reservedFileIdCount++;
  }

  /**
   * Reserves a catalog id, and returns its offset from {@link AllocatedSnapshot#firstCatalogId}.
   */
  int reserveCatalogId() {
    return reservedCatalogIdCount++;
  }

  /**
   * Adds a schema change, which runs after the snapshot id is allocated and before all other steps.
   */
  void addSchemaChange(Consumer<AllocatedSnapshot> schemaChange) {
    schemaChanges.add(schemaChange);
  }

  /** Adds a statement from a constant template; see {@link DuckLakeCatalog#qualifySql}. */
  void addStatement(String template, @Nullable Object... parameters) {
    addStep(batch -> batch.add(catalog.qualifySql(template), parameters));
  }

  void addStep(Consumer<StatementBatch> step) {
    steps.add(step);
  }
}
