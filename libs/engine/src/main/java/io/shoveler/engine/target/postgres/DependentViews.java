package io.shoveler.engine.target.postgres;

import io.shoveler.core.ShovelerException;
import io.shoveler.core.TableName;
import io.shoveler.core.db.DatabaseException;
import io.shoveler.core.db.PostgresConnection;
import java.util.List;

/**
 * Drops and recreates a table's dependent views, because Postgres cannot change the type of a
 * column that a view uses.
 */
final class DependentViews {
  /**
   * Selects each view that depends on the table, directly or not, with its DDL, in order of
   * dependency depth.
   */
  private static final String DEPENDENT_VIEWS_SQL =
      """
      WITH RECURSIVE reader(oid, depth) AS (
        SELECT ?::regclass::oid, 0
        UNION
        SELECT r.ev_class, depth + 1 FROM reader
        JOIN pg_depend d ON d.refobjid = reader.oid AND d.classid = 'pg_rewrite'::regclass AND d.refclassid = 'pg_class'::regclass
        JOIN pg_rewrite r ON r.oid = d.objid AND r.rulename = '_RETURN' AND r.ev_class <> reader.oid
        WHERE depth < 100),
      view AS (
        SELECT c.*, c.oid::regclass AS name, depth,
               CASE relkind WHEN 'm' THEN 'MATERIALIZED VIEW' ELSE 'VIEW' END AS kind
        FROM (SELECT oid, max(depth) AS depth FROM reader WHERE depth > 0 GROUP BY oid) r JOIN pg_class c USING (oid))
      SELECT name::text, format('DROP %s %s', kind, name),
        ARRAY[format('CREATE %s %s %s AS %s %s', kind, name,
                     'WITH (' || array_to_string(reloptions, ', ') || ')',
                     rtrim(pg_get_viewdef(oid), ';'), CASE WHEN NOT relispopulated THEN 'WITH NO DATA' END),
              format('COMMENT ON %s %s IS %L', kind, name, obj_description(oid, 'pg_class'))]
        || ARRAY(SELECT format('COMMENT ON COLUMN %s.%I IS %L', name, attname, col_description(view.oid, attnum))
                 FROM pg_attribute WHERE attrelid = view.oid AND col_description(view.oid, attnum) IS NOT NULL)
        || ARRAY(SELECT pg_get_indexdef(indexrelid) FROM pg_index WHERE indrelid = view.oid)
        || ARRAY(SELECT pg_get_triggerdef(t.oid) FROM pg_trigger t WHERE tgrelid = view.oid)
        || ARRAY(SELECT pg_get_ruledef(r.oid) FROM pg_rewrite r WHERE ev_class = view.oid AND rulename <> '_RETURN')
        || ARRAY(SELECT format('GRANT %s %s ON %s TO %s %s', privilege_type, '(' || quote_ident(attname) || ')', name,
                               CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
                               CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END)
                 FROM (SELECT NULL::name, relacl UNION ALL SELECT attname, attacl FROM pg_attribute WHERE attrelid = view.oid) a(attname, acl),
                      aclexplode(acl))
        || format('ALTER %s %s OWNER TO %s', kind, name, relowner::regrole)
      FROM view ORDER BY depth\
      """;

  private record ViewDefinition(String name, String dropStatement, List<String> createStatements) {}

  private DependentViews() {}

  static void runWithViewsDropped(
      PostgresConnection database, TableName table, Runnable alterTable) {
    List<ViewDefinition> views =
        database.queryRows(
            DEPENDENT_VIEWS_SQL,
            row ->
                new ViewDefinition(
                    row.getString(1),
                    row.getString(2),
                    List.of((String[]) row.getArray(3).getArray())),
            table.toSql());
    views.reversed().forEach(view -> executeViewDdl(database, view, List.of(view.dropStatement())));
    alterTable.run();
    views.forEach(view -> executeViewDdl(database, view, view.createStatements()));
  }

  private static void executeViewDdl(
      PostgresConnection database, ViewDefinition view, List<String> statements) {
    try {
      statements.forEach(database::executeVerbatim);
    } catch (DatabaseException e) {
      if (e.isRetriable()) {
        throw e;
      }
      throw new ShovelerException(
          "a column's type must change, and view "
              + view.name()
              + " cannot be recreated: "
              + e.getMessage()
              + ". Make the sink's role the view's owner, or drop the view until the task has altered the table.",
          e);
    }
  }
}
