package io.shoveler.ducklake.write;

import io.shoveler.core.ShovelerException;
import io.shoveler.core.TableName;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.StatementBatch;
import io.shoveler.ducklake.catalog.LakeAdvisoryLocks;
import io.shoveler.ducklake.catalog.LakeTable;
import io.shoveler.ducklake.catalog.LakeTableRegistrar;
import io.shoveler.ducklake.catalog.SnapshotCommit;
import io.shoveler.ducklake.catalog.TableVersion;
import io.shoveler.ducklake.types.ColumnSpec;
import io.shoveler.ducklake.types.LakeTableSchema;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads and writes a set of tables within one Postgres transaction, and commits the writes as one
 * lake snapshot.
 */
public final class LakeTransaction implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LakeTransaction.class);
  private static final long MAX_PENDING_BYTES = 64 << 20;

  private final LakeContext lake;
  private final PostgresConnection database;
  private final Function<TableName, TableStateLease> leaseProvider;
  private final Runnable afterCommit;
  private final SnapshotCommit commit;
  private final Map<Long, TableVersion> versionsByNameKey = new HashMap<>();
  private final Map<TableStateLease, LakeTableWriter> writers = new LinkedHashMap<>();
  private boolean commitSent;

  /**
   * Adds the statements that lock the tables and read their versions to {@code beginBatch}.
   *
   * @param beginBatch the statement batch that begins the transaction; the caller sends it
   */
  public LakeTransaction(
      LakeContext lake,
      PostgresConnection database,
      StatementBatch beginBatch,
      long[] nameKeys,
      Function<TableName, TableStateLease> leaseProvider,
      Runnable afterCommit) {
    this.lake = lake;
    this.database = database;
    this.leaseProvider = leaseProvider;
    this.afterCommit = afterCommit;
    this.commit = new SnapshotCommit(lake.catalog(), null);
    if (nameKeys.length > 0) {
      LakeAdvisoryLocks.lockForWriting(lake.catalog(), beginBatch, nameKeys);
      TableVersion.readByNameKey(
          lake.catalog(),
          beginBatch,
          nameKeys,
          version -> versionsByNameKey.put(version.nameKey(), version));
    }
  }

  /**
   * Creates a table, or adopts an existing table that has these columns or is empty and lacks some
   * of them.
   */
  public void createOrAdoptTable(
      TableName name, List<ColumnSpec> columns, List<String> partitionBy) {
    long latestSnapshotId =
        database
            .queryFirst(
                lake.catalog().qualifySql("SELECT max(snapshot_id) FROM lake.ducklake_snapshot"),
                row -> row.getLong(1))
            .orElseThrow();
    Optional<LakeTable> existingTable = LakeTable.findByName(lake.catalog(), database, name);
    LakeTableRegistrar registrar = new LakeTableRegistrar(commit, database);
    if (existingTable.isEmpty()) {
      registrar.createTable(
          name, new SchemaUpdate(LakeTableSchema.EMPTY, 1).planSchema(name, columns, partitionBy));
      return;
    }
    LakeTable table = existingTable.get();
    LakeTableSchema schema =
        TableAdoptionValidator.resolveSchema(lake, database, table, columns, partitionBy);
    TableVersion version = versionsByNameKey.get(LakeAdvisoryLocks.computeNameKey(name));
    if (version == null
        || version.tableId() != table.id()
        || !schema.equals(table.getCurrentSchema())) {
      registrar.adoptTable(table, schema, latestSnapshotId);
    }
  }

  /**
   * Returns the writer for {@code name}, which must be one of the tables that the transaction
   * locked.
   */
  public LakeTableWriter getTableWriter(TableName name) {
    TableStateLease lease = leaseProvider.apply(name);
    LakeTableWriter writer = writers.get(lease);
    if (writer == null) {
      TableVersion version = versionsByNameKey.get(lease.getNameKey());
      if (version == null) {
        throw CachedTableState.createMissingTableException(name);
      }
      writer =
          new LakeTableWriter(
              lake,
              database,
              lease.acquireState(lake, database, name, version),
              this::enforceMemoryLimit);
      writers.put(lease, writer);
    }
    return writer;
  }

  /** Appends the writes and {@code COMMIT} to {@code commitBatch}, and sends it. */
  public void commit(StatementBatch commitBatch) {
    writers.values().forEach(writer -> writer.prepareCommit(commit));
    // From here on the outcome may be unknown, so new files are left to orphan file cleanup.
    commitSent = true;
    SnapshotCommit.AllocatedSnapshot allocatedSnapshot =
        commit.sendAndCommit(commitBatch).orElse(null);
    writers.forEach(
        (lease, writer) -> lease.releaseState(writer.finishTransaction(allocatedSnapshot)));
    writers.clear();
    afterCommit.run();
  }

  @Override
  public void close() {
    writers.forEach((lease, writer) -> lease.releaseState(writer.finishTransaction(null)));
    try {
      if (!commitSent) {
        writers.values().forEach(LakeTableWriter::discardFiles);
      }
    } catch (ShovelerException e) {
      LOG.warn(
          "Failed to delete uncommitted files of the lake in schema {}; orphan file cleanup will remove them: {}",
          lake.catalog().getMetadataSchema(),
          e.getMessage());
    }
    writers.clear();
  }

  private void enforceMemoryLimit() {
    while (writers.values().stream().mapToLong(LakeTableWriter::getPendingBytes).sum()
        > MAX_PENDING_BYTES) {
      Collections.max(writers.values(), Comparator.comparingLong(LakeTableWriter::getPendingBytes))
          .spillToFiles();
    }
  }
}
