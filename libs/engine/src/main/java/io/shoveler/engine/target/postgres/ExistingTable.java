package io.shoveler.engine.target.postgres;

import io.shoveler.core.ColumnType;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.Sql;
import io.shoveler.core.TableName;
import io.shoveler.core.TypeWidening;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.TypeCatalog;
import io.shoveler.engine.target.TableLayout;
import io.shoveler.engine.target.TargetColumn;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A table's definition in the target's catalog, for comparison with a {@link TableLayout}. */
record ExistingTable(
    Map<String, ExistingColumn> columns, List<Set<String>> uniqueKeys, boolean published) {

  /**
   * A column's definition in the target's catalog.
   *
   * @param requiresValue whether an insert that omits the column would fail
   */
  record ExistingColumn(
      ColumnType type,
      String formattedType,
      boolean notNull,
      boolean requiresValue,
      boolean generated) {}

  static boolean tableExists(PostgresConnection database, TableName table) {
    return database.hasRows(
        "SELECT FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = ? AND relname = ?",
        table.schema(),
        table.name());
  }

  static ExistingTable readFromCatalog(PostgresConnection database, TableName table) {
    if (!database.hasRows(
        "SELECT FROM pg_class WHERE oid = ?::regclass AND relkind IN ('r', 'p')", table.toSql())) {
      throw new ShovelerException(
          "its name is taken by a view or another object that is not a table. Rename that object, or change table.name.format.");
    }
    TypeCatalog typeCatalog = new TypeCatalog(database);
    Map<String, ExistingColumn> columns = new LinkedHashMap<>();
    database
        .newBatch()
        .addQuery(
            """
            SELECT attname, atttypid::int8, atttypmod, format_type(atttypid, atttypmod), attnotnull,
                   attnotnull AND NOT atthasdef AND attidentity = '', attgenerated <> '' OR attidentity = 'a'
            FROM pg_attribute WHERE attrelid = ?::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum\
            """,
            row ->
                columns.put(
                    row.getString(1),
                    new ExistingColumn(
                        typeCatalog.resolveType(row.getLong(2), row.getInt(3), 1),
                        row.getString(4),
                        row.getBoolean(5),
                        row.getBoolean(6),
                        row.getBoolean(7))),
            table.toSql())
        .execute();
    List<Set<String>> uniqueKeys =
        database.queryRows(
            """
            SELECT ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = indrelid AND attnum = ANY (indkey[0:indnkeyatts - 1]))
            FROM pg_index WHERE indrelid = ?::regclass AND indisunique AND indisvalid AND indpred IS NULL AND indexprs IS NULL\
            """,
            row -> Set.of((String[]) row.getArray(1).getArray()),
            table.toSql());
    boolean published =
        database.hasRows(
            "SELECT FROM pg_publication_tables WHERE schemaname = ? AND tablename = ?",
            table.schema(),
            table.name());
    return new ExistingTable(columns, uniqueKeys, published);
  }

  /** Returns whether a sink has written to the table before. */
  boolean isMirror() {
    return columns.keySet().containsAll(TableLayout.ADDED_COLUMNS);
  }

  /**
   * Returns why the table cannot store the values of {@code expectedColumn}, or empty if it can.
   */
  Optional<String> findIncompatibility(TargetColumn expectedColumn, boolean isKeyColumn) {
    ExistingColumn column = columns.get(expectedColumn.name());
    String name = Sql.quoteIdentifier(expectedColumn.name());
    if (column == null) {
      return Optional.of("it lacks column " + name + " " + expectedColumn.type());
    }
    // Only integers are read back unchanged from a column of a wider type kind.
    boolean preservesValues =
        column.type().getBaseType().kind() == expectedColumn.type().getBaseType().kind()
            || column.type().getBaseType().kind().isInteger();
    if (!preservesValues || !TypeWidening.canRepresent(column.type(), expectedColumn.type())) {
      return Optional.of(
          "column " + name + " is " + column.formattedType() + ", not " + expectedColumn.type());
    }
    if (column.generated()) {
      return Optional.of("column " + name + " is generated");
    }
    return column.notNull() && !expectedColumn.required() && !isKeyColumn
        ? Optional.of("column " + name + " is NOT NULL, and the source's is not")
        : Optional.empty();
  }
}
