package io.shoveler.source.postgres;

import com.google.common.base.Ticker;
import io.shoveler.core.TableName;
import io.shoveler.core.db.DatabaseException;
import io.shoveler.core.db.SqlState;
import io.shoveler.source.postgres.catalog.CatalogTable;
import io.shoveler.source.postgres.catalog.PostgresCatalog;
import io.shoveler.source.postgres.catalog.PublicationManager;
import io.shoveler.source.postgres.offsets.CapturedTableRegistry;
import io.shoveler.source.postgres.snapshot.IncrementalSnapshotter;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Polls the catalog for changes that the WAL stream does not report: new tables and schema changes
 * to idle tables.
 */
final class SchemaChangePoller {
  private static final Duration MIN_POLL_INTERVAL = Duration.ofSeconds(1);
  private static final Duration MAX_POLL_INTERVAL = Duration.ofSeconds(10);
  private static final Duration LOCK_TIMEOUT_RETRY_DELAY = Duration.ofSeconds(5);

  /**
   * With many tables, the interval grows so that polling takes at most 1/{@code DUTY_CYCLE_DIVISOR}
   * of the time.
   */
  private static final int DUTY_CYCLE_DIVISOR = 50;

  private final PostgresCatalog catalog;
  private final PublicationManager publication;
  private final CapturedTableRegistry tableRegistry;
  private final IncrementalSnapshotter snapshotter;
  private final Set<TableName> unreplicatedTables = new HashSet<>();
  private final Ticker ticker;
  private long nextPollNanos;

  SchemaChangePoller(
      PostgresCatalog catalog,
      PublicationManager publication,
      CapturedTableRegistry tableRegistry,
      IncrementalSnapshotter snapshotter,
      Ticker ticker) {
    this.catalog = catalog;
    this.publication = publication;
    this.tableRegistry = tableRegistry;
    this.snapshotter = snapshotter;
    this.ticker = ticker;
    nextPollNanos = ticker.read();
  }

  /**
   * Polls the catalog immediately, unless the registered schema of {@code table} is current.
   *
   * @param table the only table of interest, or null for all tables
   */
  void pollNow(@Nullable TableName table) {
    if (table == null || !catalog.findTable(table).map(tableRegistry::isCurrent).orElse(false)) {
      nextPollNanos = ticker.read();
      pollIfDue();
    }
  }

  /**
   * Returns whether the emitted records of {@code table} are complete up to the current stream
   * position.
   */
  boolean isUpToDate(TableName table) {
    return !snapshotter.hasPendingSnapshot(table) && !unreplicatedTables.contains(table);
  }

  void pollIfDue() {
    long startNanos = ticker.read();
    if (startNanos - nextPollNanos < 0) {
      return;
    }
    try {
      pollCatalog();
      nextPollNanos =
          startNanos
              + Math.clamp(
                  (ticker.read() - startNanos) * DUTY_CYCLE_DIVISOR,
                  MIN_POLL_INTERVAL.toNanos(),
                  MAX_POLL_INTERVAL.toNanos());
    } catch (DatabaseException e) {
      if (!e.hasSqlState(SqlState.LOCK_NOT_AVAILABLE)) {
        throw e;
      }
      nextPollNanos = ticker.read() + LOCK_TIMEOUT_RETRY_DELAY.toNanos();
    }
  }

  private void pollCatalog() {
    catalog.refreshTypes();
    Set<TableName> missingTables = new HashSet<>(tableRegistry.getTableNames());
    for (CatalogTable table : publication.reconcileTables()) {
      if (PublicationManager.isReplicated(table)) {
        unreplicatedTables.remove(table.name());
      } else {
        unreplicatedTables.add(table.name());
      }
      if (!missingTables.remove(table.name())) {
        tableRegistry.registerSchema(table);
      } else if (!tableRegistry.isCurrent(table)) {
        // The stream may not have reached the schema change yet, so the new schema is registered at
        // a marker.
        snapshotter.requestSchemaRefresh(table.name());
      }
    }
    missingTables.forEach(snapshotter::requestSchemaRefresh);
  }
}
