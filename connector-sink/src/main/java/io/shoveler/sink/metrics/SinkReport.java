package io.shoveler.sink.metrics;

import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.LakeTableStatus;
import io.shoveler.engine.state.PartitionFailure;
import io.shoveler.engine.state.PartitionFailureStore;
import io.shoveler.engine.state.StateSchema;
import io.shoveler.engine.status.ConnectorScope;
import io.shoveler.engine.status.StreamReport;
import io.shoveler.engine.status.TableReport;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The status of one sink connector, as recorded in the target database. */
public record SinkReport(
    List<TableReport> tables,
    List<StreamReport> streamTables,
    List<PartitionFailure> partitionFailures) {
  /**
   * Reads the report. Returns empty until a task of this release has run against {@code database}.
   */
  public static Optional<SinkReport> readFrom(
      PostgresConnection database,
      String connectorName,
      String targetId,
      ConnectorScope scope,
      @Nullable String lakeSchema) {
    if (!StateSchema.isCurrent(database)) {
      return Optional.empty();
    }
    return Optional.of(
        new SinkReport(
            TableReport.readReports(
                database,
                targetId,
                scope,
                lakeSchema == null ? List.of() : LakeTableStatus.readAll(database, lakeSchema)),
            StreamReport.readReports(database, targetId, connectorName),
            new PartitionFailureStore(database, connectorName).listFailures()));
  }
}
