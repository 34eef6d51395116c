package io.shoveler.engine.state;

import io.shoveler.core.Json;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.TableName;
import io.shoveler.core.change.SourceTableId;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.StatementBatch;
import io.shoveler.engine.schema.TargetNames;
import io.shoveler.engine.target.Target;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The registry of one target's mirrored tables. A table's progress row also serves as its lock. */
public final class TableStateStore {
  private static final String SELECT_STATES_SQL =
      "SELECT id, table_schema, table_name, origin, version, definition FROM shoveler.table_states WHERE history_of IS NULL AND target = ?";

  private final Target target;

  public TableStateStore(Target target) {
    this.target = target;
  }

  public List<MirroredTableState> listTables(PostgresConnection database) {
    return database.queryRows(
        SELECT_STATES_SQL + " ORDER BY id", TableStateStore::readState, target.getId());
  }

  /**
   * Returns the table that is registered for {@code requestedName}, or registers one under an
   * available name.
   */
  public MirroredTableState registerTable(
      PostgresConnection database, TableName requestedName, SourceTableId sourceTableId) {
    Optional<MirroredTableState> registeredState = findTable(database, requestedName);
    while (registeredState.isEmpty()) {
      TableName name = findUnregisteredName(database, requestedName);
      TableProgress progress =
          target.tableExists(database, name)
              ? TableProgress.ofExistingTable()
              : TableProgress.ofEmptyTable();
      database.execute(
          """
          WITH state AS (
            INSERT INTO shoveler.table_states
              (target, wanted_name, folded_name, table_schema, table_name, origin)
            VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING id)
          INSERT INTO shoveler.table_progress (table_id, progress) SELECT id, ? FROM state\
          """,
          target.getId(),
          requestedName.toSql(),
          target.normalizeName(name.toSql()),
          name.schema(),
          name.name(),
          Json.serialize(sourceTableId),
          Json.serialize(progress));
      registeredState = findTable(database, requestedName);
    }
    MirroredTableState state = registeredState.get();
    if (state.sourceTableId().equals(sourceTableId)) {
      return state;
    }
    // Dropping a table frees its name for another source.
    if (state.definition() != null && !target.tableExists(database, state.name())) {
      unregisterTable(database, state);
      return registerTable(database, requestedName, sourceTableId);
    }
    throw createSourceConflictError(state, sourceTableId);
  }

  public static ShovelerException createSourceConflictError(
      MirroredTableState state, SourceTableId sourceTableId) {
    return new ShovelerException(
        "it mirrors "
            + state.sourceTableId()
            + ", but this record is from "
            + sourceTableId
            + ". Give each source its own table with table.name.format, such as ${topic} or ${database}.${table}.");
  }

  /**
   * Reserves and returns the name of a mirror's history table, so that no mirror is assigned it.
   */
  public TableName registerHistory(PostgresConnection database, MirroredTableState mirrorState) {
    while (true) {
      Optional<TableName> registeredName =
          database.queryFirst(
              "SELECT table_schema, table_name FROM shoveler.table_states WHERE history_of = ?",
              row -> new TableName(row.getString(1), row.getString(2)),
              mirrorState.id());
      if (registeredName.isPresent()) {
        return registeredName.get();
      }
      TableName name =
          findUnregisteredName(
              database,
              new TableName(
                  mirrorState.name().schema(),
                  TargetNames.appendSuffix(mirrorState.name().name(), "_history")));
      database.execute(
          """
          INSERT INTO shoveler.table_states (target, folded_name, table_schema, table_name, origin, history_of)
          VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING\
          """,
          target.getId(),
          target.normalizeName(name.toSql()),
          name.schema(),
          name.name(),
          Json.serialize(mirrorState.sourceTableId()),
          mirrorState.id());
    }
  }

  /**
   * Returns {@code requestedName} if the target allows it and no registered table has it, otherwise
   * a variant of it.
   */
  private TableName findUnregisteredName(PostgresConnection database, TableName requestedName) {
    return findAvailableName(
        requestedName,
        name ->
            database.hasRows(
                "SELECT FROM shoveler.table_states WHERE target = ? AND folded_name = ?",
                target.getId(),
                target.normalizeName(name.toSql())));
  }

  public TableName findAvailableName(TableName requestedName, Predicate<TableName> isTaken) {
    String schema =
        TargetNames.findAvailableName(
            target.isReservedSchemaName(requestedName.schema())
                ? "_" + requestedName.schema()
                : requestedName.schema(),
            target::isReservedSchemaName);
    return new TableName(
        schema,
        TargetNames.findAvailableName(
            requestedName.name(), name -> isTaken.test(new TableName(schema, name))));
  }

  public void unregisterTable(PostgresConnection database, MirroredTableState state) {
    StatementBatch statementBatch = database.newBatch();
    buildUnregisterStatements(state.id()).forEach(statementBatch::add);
    statementBatch.execute();
  }

  /** Returns the statements that delete all stored state of the table with {@code tableId}. */
  public static Stream<String> buildUnregisterStatements(int tableId) {
    return Stream.concat(
        Stream.of("tombstones", "handovers", "waiting_changes", "history_ends")
            .map(table -> "DELETE FROM shoveler." + table + " WHERE table_id = " + tableId),
        Stream.of("DELETE FROM shoveler.table_states WHERE id = " + tableId));
  }

  /**
   * Locks {@code tables} in id order and reads their progress. A table whose definition has changed
   * is omitted from {@code progressByTableId}.
   */
  public static void lockTables(
      StatementBatch statementBatch,
      Collection<MirroredTableState> tables,
      Map<Integer, TableProgress> progressByTableId) {
    Map<Integer, Long> versions = new HashMap<>();
    tables.forEach(table -> versions.put(table.id(), table.version()));
    statementBatch.addQuery(
        "SELECT table_id, version, progress FROM shoveler.table_progress WHERE table_id = ANY (?::int[]) ORDER BY table_id FOR NO KEY UPDATE",
        row -> {
          if (Objects.equals(versions.get(row.getInt(1)), row.getLong(2))) {
            progressByTableId.put(
                row.getInt(1), Json.deserialize(row.getString(3), TableProgress.class));
          }
        },
        (Object) tables.stream().mapToInt(MirroredTableState::id).toArray());
  }

  public static void saveProgress(
      StatementBatch statementBatch, Map<Integer, TableProgress> progressByTableId) {
    statementBatch.add(
        """
        UPDATE shoveler.table_progress p SET progress = n.progress
        FROM unnest(?::int[], ?::text[]) n(table_id, progress) WHERE p.table_id = n.table_id\
        """,
        progressByTableId.keySet().stream().mapToInt(Integer::intValue).toArray(),
        progressByTableId.values().stream().map(Json::serialize).toArray(String[]::new));
  }

  public static MirroredTableState updateDefinition(
      StatementBatch statementBatch, MirroredTableState state, TableDefinition definition) {
    long version = state.version() + 1;
    statementBatch.add(
        "UPDATE shoveler.table_states SET version = ?, definition = ? WHERE id = ?",
        version,
        Json.serialize(definition),
        state.id());
    statementBatch.add(
        "UPDATE shoveler.table_progress SET version = ? WHERE table_id = ?", version, state.id());
    return new MirroredTableState(
        state.id(), state.name(), state.sourceTableId(), version, definition);
  }

  public Optional<MirroredTableState> findTable(
      PostgresConnection database, TableName requestedName) {
    return database.queryFirst(
        SELECT_STATES_SQL + " AND wanted_name = ?",
        TableStateStore::readState,
        target.getId(),
        requestedName.toSql());
  }

  private static MirroredTableState readState(ResultSet row) throws SQLException {
    String definition = row.getString(6);
    return new MirroredTableState(
        row.getInt(1),
        new TableName(row.getString(2), row.getString(3)),
        Json.deserialize(row.getString(4), SourceTableId.class),
        row.getLong(5),
        definition == null ? null : Json.deserialize(definition, TableDefinition.class));
  }
}
