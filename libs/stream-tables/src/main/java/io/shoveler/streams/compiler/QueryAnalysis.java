package io.shoveler.streams.compiler;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.shoveler.core.RowIdEncoder;
import io.shoveler.core.Sql;
import io.shoveler.core.TableName;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.streams.sql.Expr;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/**
 * Analyzes a query by creating a view over empty placeholder tables. Postgres validates the query,
 * resolves its names, and deparses it into a normalized form that is easy to parse.
 */
public final class QueryAnalysis {
  /**
   * Functions that are STABLE rather than IMMUTABLE only because they depend on settings that
   * {@link EvaluationSettings} pins.
   */
  private static final String SETTING_DEPENDENT_FUNCTIONS =
      "to_char|to_date|to_number|to_timestamp|concat|concat_ws|format|textanycat|anytextcat|length"
          + "|quote_literal|quote_nullable|array_to_string|convert_to|convert_from|money|numeric"
          + "|to_jsonb?|(row|array)_to_json|jsonb?_build_(object|array)|jsonb?_to_record(set)?"
          + "|jsonb?_(object_)?agg(_unique)?(_strict)?";

  private static final String FUNCTIONS_SQL =
      """
      SELECT proname, prokind = 'a', provolatile = 'i' OR (
        provolatile = 's' AND pronamespace = 'pg_catalog'::regnamespace AND (proname ~ ?
          OR ('timestamptz'::regtype = ANY (proargtypes::oid[] || prorettype)
            AND pronargs > (proname = 'age')::int AND proname !~ '^pg_')))
      FROM pg_proc WHERE oid = ANY (?::int8[]::oid[]) ORDER BY proname\
      """;

  /**
   * Matches a cast of text such as {@code 'now'} to a date or time. The view's query tree names no
   * function for such a cast.
   */
  private static final Pattern RELATIVE_TIME_CAST =
      Pattern.compile(QueryText.RELATIVE_TIME_WORD + "[^']*'::text\\)::(date|time)");

  private record ReferencedFunction(String name, boolean aggregate, boolean deterministic) {}

  private final PostgresConnection database;
  private final String viewName;
  private final String queryTree;
  private final String deparsedSql;
  private final List<ReferencedFunction> functions;
  private final Map<TableName, InputTable> inputsByPlaceholder = new LinkedHashMap<>();

  /**
   * Creates the view in the build's {@code schema}. {@code tables} maps each candidate input, with
   * the column names that the query uses, to its current definition.
   */
  public QueryAnalysis(
      PostgresConnection database,
      String schema,
      QueryText query,
      Map<InputTable, InputTable> tables) {
    this.database = database;
    this.viewName = schema + ".query$";
    Map<TableName, TableName> placeholders = new HashMap<>();
    Set<TableName> names = tables.keySet().stream().map(InputTable::name).collect(toSet());
    tables.forEach((table, currentTable) -> {
      // Only the placeholders that an unqualified name may resolve to are on the search path.
      String placeholderSchema =
          QueryText.resolvesUnqualified(table.name(), names)
              ? schema
              : schema + "_" + placeholders.size();
      TableName placeholder = new TableName(placeholderSchema, table.name().name());
      database.createSchemaIfAbsent(placeholderSchema);
      createPlaceholderTable(placeholder, table, currentTable, "key$" + placeholders.size());
      placeholders.put(table.name(), placeholder);
    });
    database.execute("SET LOCAL search_path = " + schema + ", public");
    database.executeVerbatim(
        "CREATE VIEW " + viewName + " AS " + query.wrapAsSubquery(placeholders));
    Map<TableName, InputTable> candidatesByPlaceholder = new HashMap<>();
    for (InputTable table : tables.keySet()) {
      TableName placeholder = requireNonNull(placeholders.get(table.name()));
      candidatesByPlaceholder.put(
          moveToSchema(schema, placeholder, "table$" + candidatesByPlaceholder.size()), table);
    }
    EvaluationSettings.ASSIGNMENTS.forEach(setting -> database.execute("SET LOCAL " + setting));

    deparsedSql = queryViewText("SELECT pg_get_viewdef(?::regclass, false)");
    if (new QueryText(deparsedSql).countRelativeTimeWords() < query.countRelativeTimeWords()) {
      throw new InvalidQueryException(
          "a date literal such as 'now' or 'today' would be evaluated only once; use now() or current_date",
          false);
    }
    queryTree =
        queryViewText("SELECT ev_action::text FROM pg_rewrite WHERE ev_class = ?::regclass");
    functions =
        database.queryRows(
            FUNCTIONS_SQL,
            row -> new ReferencedFunction(row.getString(1), row.getBoolean(2), row.getBoolean(3)),
            "^(" + SETTING_DEPENDENT_FUNCTIONS + ")$",
            extractOids("funcid|opfuncid|aggfnoid|winfnoid"));
    for (TableName relation : findReferencedRelations()) {
      InputTable table = candidatesByPlaceholder.get(relation);
      if (table == null) {
        throw new InvalidQueryException(
            relation + " is not a mirrored table or an active stream table", true);
      }
      inputsByPlaceholder.put(relation, table);
    }
  }

  /**
   * Moves a placeholder table into {@code schema} as {@code name}, unless it is already there, and
   * returns its resulting name. The view still references it.
   */
  private TableName moveToSchema(String schema, TableName placeholder, String name) {
    if (placeholder.schema().equals(schema)) {
      return placeholder;
    }
    database.executeVerbatim(
        "ALTER TABLE %1$s RENAME TO %3$s; ALTER TABLE %2$s.%3$s SET SCHEMA %4$s; DROP SCHEMA %2$s"
            .formatted(placeholder.toSql(), placeholder.schema(), name, schema));
    return new TableName(schema, name);
  }

  private void createPlaceholderTable(
      TableName placeholder, InputTable table, InputTable currentTable, String constraintName) {
    StringJoiner columns = new StringJoiner(", ");
    for (InputTable.InputColumn column : table.columns()) {
      String value =
          table.local()
              ? Sql.quoteIdentifier(
                  currentTable.columns().get(currentTable.indexOfColumn(column.id())).name())
              : "NULL::" + column.type().getBaseType().toSql();
      columns.add(value + " AS " + Sql.quoteIdentifier(column.name()));
    }
    String fromClause = table.local() ? " FROM " + table.name().toSql() : "";
    database.executeVerbatim(
        "CREATE TABLE %s AS SELECT %s%s WITH NO DATA"
            .formatted(placeholder.toSql(), columns, fromClause));
    // With the primary key declared, a query may group by the key alone and select the functionally
    // dependent columns.
    List<InputTable.InputColumn> keyColumns =
        table.key().stream().map(id -> table.columns().get(table.indexOfColumn(id))).toList();
    if (!keyColumns.isEmpty()
        && keyColumns.stream()
            .allMatch(c -> c.required() && RowIdEncoder.matchesPostgresEquality(c.type()))) {
      String names =
          keyColumns.stream()
              .map(column -> Sql.quoteIdentifier(column.name()))
              .collect(joining(", "));
      database.executeVerbatim(
          "ALTER TABLE %s ADD CONSTRAINT %s PRIMARY KEY (%s)"
              .formatted(placeholder.toSql(), constraintName, names));
    }
  }

  private List<TableName> findReferencedRelations() {
    return database.queryRows(
        """
        SELECT nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
        WHERE c.oid = ANY (?::int8[]::oid[]) AND c.oid <> ?::regclass ORDER BY c.oid\
        """,
        row -> new TableName(row.getString(1), row.getString(2)),
        extractOids("relid"),
        viewName);
  }

  /**
   * Returns the OIDs in the query tree fields that match {@code fieldPattern}. The tree's format
   * differs between Postgres releases, but these fields do not.
   */
  private long[] extractOids(String fieldPattern) {
    return Pattern.compile(":(?:" + fieldPattern + ") (\\d+)")
        .matcher(queryTree)
        .results()
        .mapToLong(match -> Long.parseLong(match.group(1)))
        .toArray();
  }

  private String queryViewText(String query) {
    return database.queryFirst(query, row -> row.getString(1), viewName).orElseThrow();
  }

  String getViewName() {
    return viewName;
  }

  /** Returns the tables that the query reads, keyed by the names of their placeholder tables. */
  public Map<TableName, InputTable> getInputTables() {
    return inputsByPlaceholder;
  }

  /**
   * Returns the query as Postgres deparses it. It is a subquery of the view, so every column is
   * qualified.
   */
  Expr getDeparsedQuery() {
    Expr statement = Expr.parse(deparsedSql);
    return statement.getGroupContents(statement.indexOf("FROM") + 1);
  }

  Set<String> getAggregateNames() {
    return functions.stream()
        .filter(ReferencedFunction::aggregate)
        .map(ReferencedFunction::name)
        .collect(toSet());
  }

  /**
   * Describes a construct that can make the query return different results for the same input rows,
   * if there is one.
   */
  Optional<String> findNondeterministicConstruct() {
    if (queryTree.contains("{SQLVALUEFUNCTION")
        || queryTree.contains("{TABLESAMPLECLAUSE")
        || RELATIVE_TIME_CAST.matcher(deparsedSql).find()) {
      return Optional.of("the current time, a session value or TABLESAMPLE");
    }
    return functions.stream()
        .filter(function -> !function.deterministic)
        .map(function -> function.name + "(), which is not immutable")
        .findFirst();
  }

  boolean returnsSetsInSelectList() {
    return queryTree.contains(":hasTargetSRFs true");
  }

  boolean readsSystemColumns() {
    return queryTree.contains(":varattno -");
  }

  boolean readsWholeRows() {
    return queryTree.contains(":varattno 0 ");
  }

  /** Returns the names of the columns of {@code placeholder} that the query references. */
  List<String> findReferencedColumns(TableName placeholder) {
    return database.queryRows(
        """
        SELECT attname FROM pg_rewrite r JOIN pg_depend d ON classid = 'pg_rewrite'::regclass AND objid = r.oid
        JOIN pg_attribute ON attrelid = refobjid AND attnum = refobjsubid
        WHERE ev_class = ?::regclass AND refobjid = ?::regclass\
        """,
        row -> row.getString(1),
        viewName,
        placeholder.toSql());
  }
}
