package io.shoveler.source.postgres.catalog;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.shoveler.connect.metrics.MetricGroup;
import io.shoveler.core.db.PostgresConnection;
import java.util.Map;

/**
 * The status of the replication slot, for metrics and the CLI.
 *
 * @param usable false if the slot is missing or Postgres has removed WAL that it requires
 * @param walHeldBytes the size of the WAL that the slot prevents Postgres from recycling
 * @param unconfirmedBytes the size of the WAL after the connector's stored offset
 */
public record SlotReport(
    @JsonProperty("name") String name,
    @JsonProperty("usable") boolean usable,
    @JsonProperty("active") boolean active,
    @JsonProperty("walHeldBytes") long walHeldBytes,
    @JsonProperty("unconfirmedBytes") long unconfirmedBytes) {
  public static SlotReport readReport(PostgresConnection database, String name) {
    return database
        .queryFirst(
            """
            SELECT wal_status IS DISTINCT FROM 'lost', active, pg_current_wal_lsn() - restart_lsn,
                   greatest(0, pg_current_wal_lsn() - confirmed_flush_lsn)
            FROM pg_replication_slots WHERE slot_name = ?\
            """,
            row ->
                new SlotReport(
                    name, row.getBoolean(1), row.getBoolean(2), row.getLong(3), row.getLong(4)),
            name)
        .orElse(new SlotReport(name, false, false, 0, 0));
  }

  public MetricGroup toMetrics() {
    return new MetricGroup(
        "slot",
        null,
        Map.of(
            "usable",
            usable ? 1 : 0,
            "active",
            active ? 1 : 0,
            "wal-held-bytes",
            walHeldBytes,
            "unconfirmed-bytes",
            unconfirmedBytes));
  }
}
