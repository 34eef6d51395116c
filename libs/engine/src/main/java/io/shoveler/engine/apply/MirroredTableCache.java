package io.shoveler.engine.apply;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.TableName;
import io.shoveler.core.change.ChangeEvent;
import io.shoveler.core.change.SourceTableId;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.engine.state.KafkaPartition;
import io.shoveler.engine.state.MirroredTableState;
import io.shoveler.engine.state.OffsetStore;
import io.shoveler.engine.state.TableStateStore;
import io.shoveler.engine.target.Target;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** Resolves and caches the target table of each change event. */
final class MirroredTableCache {
  private record TableRoute(SourceTableId sourceTableId, String topic) {}

  private final EngineSettings settings;
  private final TransactionRunner transactionRunner;
  private final Target target;
  private final TableStateStore tableStateStore;
  private final OffsetStore offsetStore;
  private final Map<TableRoute, MirroredTable> tablesByRoute = new HashMap<>();
  private final Map<Integer, MirroredTable> tablesById = new LinkedHashMap<>();

  MirroredTableCache(
      EngineSettings settings,
      TransactionRunner transactionRunner,
      Target target,
      TableStateStore tableStateStore,
      OffsetStore offsetStore) {
    this.settings = settings;
    this.transactionRunner = transactionRunner;
    this.target = target;
    this.tableStateStore = tableStateStore;
    this.offsetStore = offsetStore;
  }

  MirroredTable resolveTable(KafkaPartition partition, ChangeEvent change) {
    return tablesByRoute.computeIfAbsent(
        new TableRoute(change.table().tableId(), partition.topic()),
        route -> loadTable(route, partition));
  }

  Collection<MirroredTable> getCachedTables() {
    return tablesById.values();
  }

  /** Returns whether {@link #resolveTable} can return the table without a database query. */
  boolean isCached(KafkaPartition partition, ChangeEvent change) {
    return tablesByRoute.containsKey(new TableRoute(change.table().tableId(), partition.topic()));
  }

  /** Causes each table to be loaded again before its next write. */
  void invalidateRoutes() {
    tablesByRoute.clear();
  }

  /**
   * Reloads the definitions of the cached tables, and evicts tables that are no longer registered.
   */
  void reloadDefinitions() {
    Map<Integer, MirroredTableState> currentStates =
        Maps.uniqueIndex(
            tableStateStore.listTables(transactionRunner.getConnection()), MirroredTableState::id);
    tablesById.keySet().retainAll(currentStates.keySet());
    tablesByRoute.values().retainAll(Set.copyOf(tablesById.values()));
    tablesById.forEach((id, table) -> {
      MirroredTableState state = requireNonNull(currentStates.get(id));
      if (state.version() != table.getState().version()) {
        table.updateState(state);
      }
    });
  }

  private MirroredTable loadTable(TableRoute route, KafkaPartition partition) {
    PostgresConnection database = transactionRunner.getConnection();
    TableName requestedName = settings.tableNames().apply(route.sourceTableId(), route.topic());
    MirroredTableState state =
        tableStateStore.registerTable(database, requestedName, route.sourceTableId());
    if (state.definition() != null && !target.tableExists(database, state.name())) {
      if (!offsetStore.readsFromStart(partition)) {
        throw new ShovelerException(
            "it has been dropped or renamed. Restore its name, or stop the connector and reset its offsets to rebuild it.");
      }
      tableStateStore.unregisterTable(database, state);
      return loadTable(route, partition);
    }
    MirroredTable table = tablesById.get(state.id());
    if (table == null || !tablesByRoute.containsValue(table)) {
      table =
          new MirroredTable(
              state, settings.tableSettings().apply(route.sourceTableId(), requestedName));
      tablesById.put(state.id(), table);
    }
    return table;
  }
}
