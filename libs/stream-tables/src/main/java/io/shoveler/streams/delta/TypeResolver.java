package io.shoveler.streams.delta;

import io.shoveler.core.db.PostgresConnection;
import io.shoveler.streams.sql.Expr;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Allocates plan columns, and resolves the types of expressions by querying Postgres. */
public final class TypeResolver {
  private static final Pattern EXACT_TYPES =
      Pattern.compile(
          "bool|int[248]|oid|text|varchar|name|bytea|uuid|date|time|timetz|timestamp|timestamptz");

  private static final String DESCRIBE_SQL =
      """
      WITH RECURSIVE layers(place, type, modifier, sorting) AS (
        SELECT attnum, atttypid, atttypmod, attcollation FROM pg_attribute
        WHERE attrelid = ?::regclass AND attnum > 0 AND NOT attisdropped
        UNION ALL
        SELECT place, typbasetype, typtypmod, sorting
        FROM layers JOIN pg_type ON oid = type AND typtype = 'd')
      SELECT CASE t.typtype WHEN 'e' THEN 'enum' ELSE t.typname END, format_type(type, modifier),
        CASE WHEN sorting <> t.typcollation THEN ' COLLATE ' || sorting::regcollation ELSE '' END,
        modifier >= 0, coalesce(c.collisdeterministic, true)
      FROM layers JOIN pg_type t ON t.oid = type AND t.typtype <> 'd'
      LEFT JOIN pg_collation c ON c.oid = sorting
      ORDER BY place\
      """;

  private final PostgresConnection database;
  private final String temporaryViewName;
  private final Map<String, List<ValueType>> typesByQuery = new HashMap<>();
  private int lastColumnId;

  public TypeResolver(PostgresConnection database, String schema) {
    this.database = database;
    this.temporaryViewName = schema + ".scratch$";
  }

  public PlanColumn createColumn(ValueType type) {
    return new PlanColumn(++lastColumnId, type);
  }

  public PlanColumn createColumnFor(Expr value) {
    return createColumn(resolveType(value));
  }

  public ValueType resolveType(Expr value) {
    return value.stripParentheses().size() == 1
            && value.stripParentheses().getTerm(0) instanceof PlanColumn column
        ? column.type()
        : resolveResultTypes(Expr.format("SELECT ? AS value", value)).getFirst();
  }

  /** Returns the result column types of {@code query}, which may reference any plan column. */
  public List<ValueType> resolveResultTypes(Expr query) {
    String sql =
        "SELECT q.* FROM (SELECT %s1) d, LATERAL (%s) q"
            .formatted(PlanColumn.formatNulls(PlanColumn.collectFrom(query)), query.toSql());
    return typesByQuery.computeIfAbsent(sql, this::describeQuery);
  }

  /** Returns the column types of the table or view named {@code relation}. */
  public List<ValueType> describeRelation(String relation) {
    return database.queryRows(
        DESCRIBE_SQL,
        row -> {
          String name = row.getString(1);
          boolean hasFixedWidth =
              row.getBoolean(4) && (name.equals("numeric") || name.equals("bpchar"));
          boolean exact =
              row.getBoolean(5) && (hasFixedWidth || EXACT_TYPES.matcher(name).matches());
          return new ValueType(name, row.getString(2), row.getString(3), exact);
        },
        relation);
  }

  private List<ValueType> describeQuery(String sql) {
    database.executeVerbatim("CREATE VIEW " + temporaryViewName + " AS " + sql);
    List<ValueType> types = describeRelation(temporaryViewName);
    database.executeVerbatim("DROP VIEW " + temporaryViewName);
    return types;
  }
}
