package io.shoveler.cli.teardown;

import io.shoveler.core.Json;
import io.shoveler.core.Sql;
import io.shoveler.core.TableName;
import io.shoveler.core.change.SourceTableId;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.engine.state.StateSchema;
import io.shoveler.engine.state.TableProgress;
import io.shoveler.engine.state.TableStateStore;
import io.shoveler.engine.status.ConnectorScope;
import java.util.ArrayList;
import java.util.List;

/**
 * Builds the SQL that removes a connector's state from its target. Mirrored tables and their rows
 * are preserved.
 */
public record TargetTeardownPlanner(
    PostgresConnection database, String targetId, ConnectorScope scope) {
  public List<String> buildStatements() {
    if (!StateSchema.isInstalled(database)) {
      return List.of(Sql.formatComment("The database has no schema shoveler."));
    }
    List<String> otherConnectors =
        queryStrings(
            "SELECT DISTINCT connector FROM shoveler.offsets WHERE connector <> ? ORDER BY 1",
            scope.sinkSettings().connector());
    return otherConnectors.isEmpty()
        ? buildDropAllStatements()
        : buildConnectorDeleteStatements(otherConnectors);
  }

  private List<String> buildDropAllStatements() {
    List<String> statements = new ArrayList<>();
    // Dropping these schemas' functions cascades to the triggers on stream tables.
    statements.addAll(
        queryStrings(
            "SELECT format('DROP SCHEMA %I CASCADE;', nspname) FROM pg_namespace WHERE nspname ~ '^shoveler_stream' ORDER BY 1"));
    statements.add("DROP SCHEMA shoveler CASCADE;");
    // Sinks that were removed earlier may have left objects in other lakes' metadata schemas.
    queryStrings(
            "SELECT schemaname FROM pg_tables WHERE tablename = 'shoveler_retired_table' ORDER BY 1")
        .forEach(lakeSchema -> statements.addAll(buildLakeDropStatements(lakeSchema)));
    return statements;
  }

  private List<String> buildLakeDropStatements(String schema) {
    List<String> statements = new ArrayList<>();
    String retiredTableRegistry = new TableName(schema, "shoveler_retired_table").toSql();
    statements.addAll(
        queryStrings(
            "SELECT format('DROP TABLE IF EXISTS %I.%I;', ?::text, table_name) FROM "
                + retiredTableRegistry,
            schema));
    statements.addAll(
        queryStrings(
            """
            SELECT format('DROP FUNCTION IF EXISTS %I.%I(%s) CASCADE;', nspname, proname, pg_get_function_identity_arguments(p.oid))
            FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace WHERE nspname = ? AND proname ~ '^shoveler_'
            UNION ALL
            SELECT format('DROP %s IF EXISTS %I.%I CASCADE;',
                          CASE relkind WHEN 'r' THEN 'TABLE' WHEN 'S' THEN 'SEQUENCE' ELSE 'INDEX' END, nspname, relname)
            FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
            WHERE nspname = ? AND relname ~ '^shoveler_' AND relkind IN ('r', 'S', 'i')
              AND NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = c.oid)\
            """,
            schema, schema));
    return statements;
  }

  private List<String> buildConnectorDeleteStatements(List<String> otherConnectors) {
    String connector = scope.sinkSettings().connector();
    List<String> statements = new ArrayList<>();
    statements.add(
        Sql.formatComment(
            "Schema shoveler is kept for the other connectors: "
                + String.join(", ", otherConnectors)));
    queryStrings(
            "SELECT table_schema || '.' || table_name FROM shoveler.streams WHERE connector = ?",
            connector)
        .forEach(name ->
            statements.add(
                Sql.formatComment(
                    "Stream table " + name + " is kept until `shoveler stream drop`.")));
    List<String> stateTables =
        StateSchema.isCurrent(database)
            ? List.of("offsets", "stops", "watermarks")
            : List.of("offsets");
    stateTables.forEach(table ->
        statements.add(
            "DELETE FROM shoveler.%s WHERE connector = %s;"
                .formatted(table, Sql.quoteLiteral(connector))));
    database
        .newBatch()
        .addQuery(
            "SELECT id, progress, origin, wanted_name FROM shoveler.table_states JOIN shoveler.table_progress ON table_id = id WHERE target = ? ORDER BY id",
            row -> {
              List<String> topics =
                  Json.deserialize(row.getString(2), TableProgress.class).getTopics().toList();
              SourceTableId sourceTableId = Json.deserialize(row.getString(3), SourceTableId.class);
              String requestedName = row.getString(4);
              if (!topics.isEmpty()
                  && topics.stream()
                      .allMatch(topic -> scope.writesTable(topic, sourceTableId, requestedName))) {
                TableStateStore.buildUnregisterStatements(row.getInt(1))
                    .forEach(statement -> statements.add(statement + ";"));
              }
            },
            targetId)
        .execute();
    return statements;
  }

  private List<String> queryStrings(String query, Object... parameters) {
    return database.queryRows(query, row -> row.getString(1), parameters);
  }
}
