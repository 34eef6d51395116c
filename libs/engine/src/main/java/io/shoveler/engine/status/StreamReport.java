package io.shoveler.engine.status;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.shoveler.core.db.PostgresConnection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The status of one stream table. The metrics are those of its latest refresh, and null before the
 * first.
 *
 * @param refreshAgeMs the time since the latest refresh, by the target's clock
 */
public record StreamReport(
    @JsonProperty("table") String table,
    @JsonProperty("status") String status,
    @JsonProperty("error") @Nullable String error,
    @JsonProperty("refreshAgeMs") @Nullable Long refreshAgeMs,
    @JsonProperty("refreshMs") @Nullable Double refreshMs,
    @JsonProperty("refreshRows") @Nullable Long refreshRows) {
  /**
   * Returns reports for the stream tables that {@code connector} declares, and for those in its
   * target that no connector declares.
   */
  public static List<StreamReport> readReports(
      PostgresConnection database, String targetId, String connector) {
    return database.queryRows(
        """
        SELECT table_schema || '.' || table_name, status, error,
               (extract(epoch FROM now() - refreshed_at) * 1000)::int8, duration_ms::float8, delta_rows_out
        FROM shoveler.streams s LEFT JOIN LATERAL (
          SELECT duration_ms, delta_rows_out FROM shoveler.refresh_history r
          WHERE (r.table_schema, r.table_name) = (s.table_schema, s.table_name)
          ORDER BY started_at DESC LIMIT 1) r ON true
        WHERE coalesce(connector = ?, target = ?) ORDER BY 1\
        """,
        row ->
            new StreamReport(
                row.getString(1),
                row.getString(2),
                row.getString(3),
                row.getObject(4, Long.class),
                row.getObject(5, Double.class),
                row.getObject(6, Long.class)),
        connector,
        targetId);
  }
}
