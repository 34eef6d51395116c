package io.shoveler.engine.apply;

import static java.util.Objects.requireNonNull;

import io.shoveler.core.TableName;
import io.shoveler.core.change.SourceTable;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.engine.schema.MirrorSchema;
import io.shoveler.engine.schema.RowIdentity;
import io.shoveler.engine.schema.SchemaEvolutionPlanner;
import io.shoveler.engine.schema.TableSettings;
import io.shoveler.engine.state.MirroredTableState;
import io.shoveler.engine.state.StateSchema;
import io.shoveler.engine.state.TableStateStore;
import io.shoveler.engine.target.Target;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The mirror schema that a sink would derive from a source table. Computing it writes nothing.
 *
 * @param existingState null if the sink has not created the table yet
 */
public record TablePlan(
    MirrorSchema mirrorSchema, TableSettings settings, @Nullable MirroredTableState existingState) {
  public static TablePlan of(
      EngineSettings engineSettings,
      Target target,
      PostgresConnection database,
      String topic,
      SourceTable sourceTable) {
    TableName requestedName = engineSettings.tableNames().apply(sourceTable.tableId(), topic);
    TableStateStore tableStateStore = new TableStateStore(target);
    boolean stateSchemaInstalled = StateSchema.isInstalled(database);
    MirroredTableState state =
        (stateSchemaInstalled
                ? tableStateStore.findTable(database, requestedName)
                : Optional.<MirroredTableState>empty())
            .filter(registered ->
                registered.definition() != null && target.tableExists(database, registered.name()))
            .orElse(null);
    if (state != null && !state.sourceTableId().equals(sourceTable.tableId())) {
      throw TableStateStore.createSourceConflictError(state, sourceTable.tableId());
    }
    TableSettings settings =
        engineSettings.tableSettings().apply(sourceTable.tableId(), requestedName);
    MirrorSchema mirrorSchema =
        new SchemaEvolutionPlanner(
                target,
                type -> target.toStoredType(database, type),
                settings,
                sourceTable,
                state == null ? null : requireNonNull(state.definition()).mirrorSchema())
            .planSchema(
                state == null
                    ? tableStateStore.findAvailableName(requestedName, _ -> false)
                    : state.name(),
                sourceTable.keyColumns().isEmpty() ? RowIdentity.CONTENT : RowIdentity.KEY);
    return new TablePlan(mirrorSchema, settings, state);
  }
}
