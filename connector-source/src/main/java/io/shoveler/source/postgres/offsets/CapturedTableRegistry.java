package io.shoveler.source.postgres.offsets;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.shoveler.core.Json;
import io.shoveler.core.TableName;
import io.shoveler.source.config.SourceConfig;
import io.shoveler.source.postgres.catalog.CatalogTable;
import io.shoveler.source.postgres.catalog.PostgresCatalog;
import io.shoveler.source.postgres.catalog.PublicationManager;
import io.shoveler.source.postgres.catalog.SchemaChangeDetector;
import io.shoveler.source.postgres.catalog.TableSchemaState;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Holds each captured table's definition as of the current stream position, and the pending table
 * snapshots. A snapshot is required whenever the WAL stream is insufficient to reconstruct a
 * table's rows.
 */
public final class CapturedTableRegistry {
  private static final Logger LOG = LoggerFactory.getLogger(CapturedTableRegistry.class);

  /** A table that is not replicated is re-snapshotted after every change, so it must be small. */
  private static final long MAX_UNREPLICATED_TABLE_BYTES = 64 << 20;

  /**
   * A captured table and its recorded definition.
   *
   * @param staleReason the reason why the table needs a re-snapshot that will not start
   *     automatically, or null
   */
  record RegisteredTable(
      @JsonProperty("name") TableName name,
      @JsonProperty("footprint") TableSchemaState schemaState,
      @JsonProperty("stale") @Nullable String staleReason) {}

  record PendingTableSnapshot(
      @JsonProperty("name") TableName name,
      @JsonProperty("progress") TableSnapshotProgress progress) {}

  private final SourceConfig config;
  private final PostgresCatalog catalog;
  private final PublicationManager publication;
  private final Map<TableName, RegisteredTable> tables = new LinkedHashMap<>();
  private final Map<TableName, TableSnapshotProgress> pendingSnapshots = new LinkedHashMap<>();
  private final Map<TableName, Long> snapshotAttempts = new HashMap<>();
  private @Nullable String serializedTables;
  private @Nullable String serializedSnapshots;
  private long version;

  public CapturedTableRegistry(
      SourceConfig config,
      PostgresCatalog catalog,
      PublicationManager publication,
      @Nullable SourceOffset storedOffset) {
    this.config = config;
    this.catalog = catalog;
    this.publication = publication;
    if (storedOffset != null) {
      Stream.of(
              Json.deserializeCompressed(storedOffset.serializedTables(), RegisteredTable[].class))
          .forEach(registeredTable -> tables.put(registeredTable.name(), registeredTable));
      Stream.of(
              Json.deserializeCompressed(
                  storedOffset.serializedSnapshots(), PendingTableSnapshot[].class))
          .forEach(pendingSnapshot ->
              pendingSnapshots.put(pendingSnapshot.name(), pendingSnapshot.progress()));
    }
  }

  public Set<TableName> getTableNames() {
    return tables.keySet();
  }

  public Optional<TableSchemaState> findSchemaState(TableName table) {
    return Optional.ofNullable(tables.get(table)).map(RegisteredTable::schemaState);
  }

  public @Nullable String getStaleReason(TableName table) {
    RegisteredTable registeredTable = tables.get(table);
    return registeredTable == null ? null : registeredTable.staleReason();
  }

  /** Returns a counter that is incremented whenever a schema state or a stale reason changes. */
  public long getVersion() {
    return version;
  }

  public TableSchemaState computeSchemaState(CatalogTable table) {
    return TableSchemaState.of(table, catalog, publication.getIdentityResolver());
  }

  public boolean isCurrent(CatalogTable table) {
    return findSchemaState(table.name()).equals(Optional.of(computeSchemaState(table)));
  }

  /** Registers the definition of {@code table} as valid from the current stream position. */
  public void registerSchema(CatalogTable table) {
    TableName name = table.name();
    TableSchemaState currentState = computeSchemaState(table);
    RegisteredTable previousEntry = tables.get(name);
    if (previousEntry != null && previousEntry.schemaState().equals(currentState)) {
      return;
    }
    Optional<String> resnapshotReason =
        previousEntry == null
            ? Optional.empty()
            : SchemaChangeDetector.findResnapshotReason(
                previousEntry.schemaState(), currentState, table, catalog::mayHaveRowsBeforeAttach);
    putTable(
        new RegisteredTable(
            name, currentState, previousEntry == null ? null : previousEntry.staleReason()));
    if (previousEntry == null && config.isAutoSnapshotEnabled(name)) {
      requestSnapshot(name, "it is newly captured");
    }
    resnapshotReason.ifPresent(reason -> invalidateTable(table, reason));
  }

  /**
   * Requests a re-snapshot of {@code table} if the configuration allows it, and marks the table as
   * stale otherwise.
   */
  public void invalidateTable(CatalogTable table, String reason) {
    long maxBytes =
        PublicationManager.isReplicated(table)
            ? config.getAutoSnapshotMaxBytes()
            : Math.min(config.getAutoSnapshotMaxBytes(), MAX_UNREPLICATED_TABLE_BYTES);
    if (pendingSnapshots.containsKey(table.name())
        || (config.isAutoSnapshotEnabled(table.name())
            && catalog.readTableSizeBytes(table) <= maxBytes)) {
      requestSnapshot(table.name(), reason);
    } else {
      markStale(table.name(), reason);
    }
  }

  /**
   * Invalidates all tables after a gap in the WAL stream. The size limit for automatic snapshots
   * does not apply.
   */
  public void invalidateAllTables(String reason) {
    for (TableName table : List.copyOf(tables.keySet())) {
      if (config.isAutoSnapshotEnabled(table) || pendingSnapshots.containsKey(table)) {
        requestSnapshot(table, reason);
      } else {
        markStale(table, reason);
      }
    }
  }

  /** Starts or restarts the snapshot of {@code table} from the beginning. */
  public void requestSnapshot(TableName table, String reason) {
    LOG.info(
        "Starting snapshot of table {} of source {}, because {}",
        table,
        config.getTopicPrefix(),
        reason);
    RegisteredTable registeredTable = requireNonNull(tables.get(table));
    if (registeredTable.staleReason() != null) {
      putTable(new RegisteredTable(table, registeredTable.schemaState(), null));
    }
    snapshotAttempts.merge(table, 1L, Long::sum);
    updateSnapshotProgress(table, TableSnapshotProgress.REQUESTED);
  }

  public void removeTable(TableName table) {
    if (tables.remove(table) != null) {
      LOG.info(
          "Table {} of source {} was dropped, renamed or is no longer captured. Its target tables keep their rows.",
          table,
          config.getTopicPrefix());
      serializedTables = null;
      version++;
    }
    finishSnapshot(table);
  }

  public Set<TableName> getPendingSnapshotTables() {
    return pendingSnapshots.keySet();
  }

  public @Nullable TableSnapshotProgress getSnapshotProgress(TableName table) {
    return pendingSnapshots.get(table);
  }

  /**
   * Returns a counter that is incremented whenever the snapshot of {@code table} restarts, which
   * invalidates the chunk in progress.
   */
  public long getSnapshotAttempt(TableName table) {
    return snapshotAttempts.getOrDefault(table, 0L);
  }

  public void updateSnapshotProgress(TableName table, TableSnapshotProgress progress) {
    pendingSnapshots.put(table, progress);
    serializedSnapshots = null;
  }

  public void finishSnapshot(TableName table) {
    pendingSnapshots.remove(table);
    serializedSnapshots = null;
  }

  public String serializeTables() {
    if (serializedTables == null) {
      serializedTables = Json.serializeCompressed(tables.values());
    }
    return serializedTables;
  }

  public String serializeSnapshots() {
    if (serializedSnapshots == null) {
      serializedSnapshots =
          Json.serializeCompressed(
              pendingSnapshots.entrySet().stream()
                  .map(entry -> new PendingTableSnapshot(entry.getKey(), entry.getValue()))
                  .toList());
    }
    return serializedSnapshots;
  }

  private void markStale(TableName table, String reason) {
    if (getStaleReason(table) == null) {
      LOG.warn(
          "Table {} of source {} needs a re-snapshot, because {}. Request it with `shoveler resync`.",
          table,
          config.getTopicPrefix(),
          reason);
      putTable(new RegisteredTable(table, findSchemaState(table).orElseThrow(), reason));
    }
  }

  private void putTable(RegisteredTable registeredTable) {
    tables.put(registeredTable.name(), registeredTable);
    serializedTables = null;
    version++;
  }
}
