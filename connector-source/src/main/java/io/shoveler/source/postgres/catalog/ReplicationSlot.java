package io.shoveler.source.postgres.catalog;

import io.shoveler.core.Sql;
import io.shoveler.source.config.SourceConfig;
import java.util.Optional;

/** Reads, creates and drops the connector's logical replication slot. */
public record ReplicationSlot(SourceConfig config, PostgresCatalog catalog) {

  /**
   * The slot's row in {@code pg_replication_slots}.
   *
   * @param confirmedFlushLsn the LSN before which the slot no longer streams changes
   * @param usable whether it is a pgoutput slot of this database
   */
  public record ReplicationSlotState(long confirmedFlushLsn, boolean invalidated, boolean usable) {}

  public String getName() {
    return config.getDebeziumConfig().slotName();
  }

  public Optional<ReplicationSlotState> readState() {
    return catalog
        .getDatabase()
        .queryFirst(
            """
            SELECT coalesce(confirmed_flush_lsn - '0/0', 0), wal_status = 'lost' OR to_jsonb(s)->>'invalidation_reason' IS NOT NULL,
                   plugin = 'pgoutput' AND database = current_database()
            FROM pg_replication_slots s WHERE slot_name = ?\
            """,
            row -> new ReplicationSlotState(row.getLong(1), row.getBoolean(2), row.getBoolean(3)),
            getName());
  }

  /** Creates the slot, which blocks until the running transactions have ended. */
  public ReplicationSlotState createSlot() {
    String failoverArgument =
        config.getBoolean("slot.failover") && catalog.getServerVersion() >= 17
            ? ", failover => true"
            : "";
    catalog
        .getDatabase()
        .newBatch()
        .add("SELECT set_config('lock_timeout', '90s', true)")
        .add(
            "SELECT pg_create_logical_replication_slot(?, 'pgoutput'" + failoverArgument + ")",
            getName())
        .execute();
    return readState().orElseThrow();
  }

  /** Drops the slot, unless another connection is using it. */
  public void dropIfInactive() {
    catalog
        .getDatabase()
        .execute(
            "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = ? AND NOT active",
            getName());
  }

  String buildMismatchMessage() {
    return "Slot "
        + getName()
        + " belongs to another database or plugin. Set another "
        + SourceConfig.SLOT_NAME
        + ", or, if the slot is unused, run: SELECT pg_drop_replication_slot("
        + Sql.quoteLiteral(getName())
        + ");";
  }
}
