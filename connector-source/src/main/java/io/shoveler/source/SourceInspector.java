package io.shoveler.source;

import com.google.common.base.Ticker;
import io.shoveler.core.Position;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.Sql;
import io.shoveler.core.TableName;
import io.shoveler.core.change.Watermark;
import io.shoveler.core.concurrent.RetryPolicies;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.source.config.SourceConfig;
import io.shoveler.source.config.SourceDatabase;
import io.shoveler.source.postgres.SnapshotRequestHandler;
import io.shoveler.source.postgres.WatermarkRequest;
import io.shoveler.source.postgres.catalog.CatalogTable;
import io.shoveler.source.postgres.catalog.PostgresCatalog;
import io.shoveler.source.postgres.catalog.PublicationManager;
import io.shoveler.source.postgres.catalog.SlotReport;
import io.shoveler.source.postgres.snapshot.SourceTableReader;
import io.shoveler.source.records.EnvelopeFactory;
import io.shoveler.source.records.EventMetadata;
import io.shoveler.source.records.RelationSchema;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * Inspects a source database for the CLI, whether or not its connector is running. Not thread-safe.
 */
public final class SourceInspector implements AutoCloseable {
  private static final EventMetadata EMPTY_METADATA =
      new EventMetadata(Position.ZERO, 0, 0, 0, 0, Map.of());

  /**
   * A transaction whose commit record is in the WAL becomes visible to other sessions well within
   * this timeout.
   */
  private static final Duration COMMIT_VISIBILITY_TIMEOUT = Duration.ofSeconds(1);

  /**
   * A captured table.
   *
   * @param schemaRecord a record that has the table's schema and no row
   * @param estimatedRowCount the row count according to the planner's statistics
   * @param replicable whether logical replication can stream the table's changes
   * @param hasSnapshotOverride whether table snapshots read a user-defined query instead of the
   *     table
   */
  public record InspectedTable(
      TableName name,
      SourceRecord schemaRecord,
      long estimatedRowCount,
      boolean replicable,
      boolean hasSnapshotOverride) {
    /**
     * Returns the reason why a target is not expected to equal this table at a given point in time,
     * or null if it is.
     */
    public @Nullable String getIncomparableReason() {
      return hasSnapshotOverride
          ? "snapshot.select.statement.overrides selects its rows"
          : replicable ? null : "its changes are not replicated through the WAL";
    }
  }

  private final SourceConfig config;
  private final PostgresConnection database;
  private final PostgresCatalog catalog;
  private final PublicationManager publication;
  private final EnvelopeFactory envelopeFactory;

  public SourceInspector(Map<String, String> settings) {
    SourceConfig.validateSettings(
        settings,
        (key, message) -> {
          throw new ShovelerException(settings.get("name") + ": " + key + ": " + message);
        });
    config = new SourceConfig(settings);
    SourceDatabase source = config.openConnection(Map.of());
    database = source.database();
    catalog = new PostgresCatalog(config, source);
    publication = new PublicationManager(config, catalog);
    envelopeFactory = new EnvelopeFactory(config, InstantSource.system());
  }

  /**
   * Returns the tables that are captured, or that will be captured once the connector has started.
   */
  public List<InspectedTable> listTables() {
    return publication.listPlannedTables().stream().map(this::describeTable).toList();
  }

  /** Returns the heartbeat topic, or null if heartbeats are disabled. */
  public @Nullable String getHeartbeatTopic() {
    return config.getDebeziumConfig().getHeartbeatInterval().isZero()
        ? null
        : envelopeFactory.getHeartbeatTopic();
  }

  public SlotReport readSlotReport() {
    return SlotReport.readReport(database, config.getDebeziumConfig().slotName());
  }

  /**
   * Returns a watermark created after this call began, or empty if the connector does not respond
   * within {@code timeout}.
   *
   * @param table the only table to include, or null for all tables
   */
  public Optional<Watermark> requestWatermark(@Nullable TableName table, Duration timeout) {
    return new WatermarkRequest(config.getDebeziumConfig().slotName(), UUID.randomUUID(), table)
        .sendAndAwaitResponse(database, timeout, Ticker.systemTicker());
  }

  /**
   * Requests a snapshot of {@code table}. If the connector is not running, the request remains in
   * the WAL until it starts.
   */
  public void requestSnapshot(TableName table) {
    database.execute(
        "SELECT pg_logical_emit_message(true, ?, ?::text)",
        SnapshotRequestHandler.MESSAGE_PREFIX,
        table.toString());
  }

  /**
   * Returns an LSN such that every transaction that committed before it is visible to any later
   * MVCC snapshot.
   */
  public long awaitVisibleLsn() {
    // This commit returns once all earlier commits are durable, and therefore about to become
    // visible.
    long lsn =
        database
            .queryFirst(
                "SELECT pg_logical_emit_message(true, ?, '') - '0/0'",
                row -> row.getLong(1),
                WatermarkRequest.MESSAGE_PREFIX)
            .orElseThrow();
    String xid =
        database
            .queryFirst("SELECT pg_current_xact_id()::text", row -> row.getString(1))
            .orElseThrow();
    RetryPolicies.pollUntil(
        () ->
            database.hasRows("SELECT WHERE pg_snapshot_xmin(pg_current_snapshot()) > ?::xid8", xid),
        Duration.ofMillis(5),
        COMMIT_VISIBILITY_TIMEOUT);
    return lsn;
  }

  public SourceTableReader openTableReader(TableName table) {
    return new SourceTableReader(
        config, catalog, publication.getIdentityResolver(), envelopeFactory, table, EMPTY_METADATA);
  }

  /** Returns the SQL statements that drop the objects that the connector created. */
  public List<String> buildTeardownSql() {
    String dropPublicationSql =
        "DROP PUBLICATION IF EXISTS "
            + Sql.quoteIdentifier(config.getDebeziumConfig().publicationName());
    return List.of(
        "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE database = current_database() AND slot_name = %s;"
            .formatted(Sql.quoteLiteral(config.getDebeziumConfig().slotName())),
        config.ownsPublication()
                && config.getPublicationMode() != SourceConfig.PublicationMode.DISABLED
            ? dropPublicationSql + ";"
            : Sql.formatComment(
                "The publication may have other subscribers. If it has none, run: "
                    + dropPublicationSql
                    + ";"));
  }

  @Override
  public void close() {
    try (database) {
      envelopeFactory.close();
    }
  }

  private InspectedTable describeTable(CatalogTable table) {
    return new InspectedTable(
        table.name(),
        envelopeFactory
            .getRecordFactory(
                RelationSchema.of(table, catalog, publication.getIdentityResolver(), null))
            .buildTruncateRecord(EMPTY_METADATA),
        catalog.estimateRowCount(table),
        publication.getIdentityResolver().buildRepairStatements(table).isEmpty(),
        config.findSnapshotOverride(table.name()).isPresent());
  }
}
