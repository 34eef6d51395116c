package io.shoveler.engine.target.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.shoveler.core.ShovelerException;
import io.shoveler.core.Sql;
import io.shoveler.core.TypeWidening;
import io.shoveler.core.db.DatabaseException;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.SqlState;
import io.shoveler.engine.schema.TargetNames;
import io.shoveler.engine.target.TableLayout;
import io.shoveler.engine.target.TargetColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Creates or alters one table to match a layout. User-defined columns, indexes, grants and views
 * are preserved.
 */
final class TableDdlExecutor {
  private static final Logger LOG = LoggerFactory.getLogger(TableDdlExecutor.class);

  private final PostgresConnection database;
  private final TableLayout layout;
  private final String quotedTableName;

  TableDdlExecutor(PostgresConnection database, TableLayout layout) {
    this.database = database;
    this.layout = layout;
    this.quotedTableName = layout.name().toSql();
  }

  void createOrAdopt() {
    ensureTypes(List.of());
    if (ExistingTable.tableExists(database, layout.name())) {
      adoptTable(ExistingTable.readFromCatalog(database, layout.name()));
      return;
    }
    database.createSchemaIfAbsent(layout.name().schema());
    // Free space in each page allows HOT updates, which do not modify the index. A keyless
    // table, such as a history table, has no such updates.
    String options = layout.keyIndexes().isEmpty() ? "" : " WITH (fillfactor = 80)";
    database.executeVerbatim(
        TableStatements.getStoredColumns(layout).stream()
            .map(TableDdlExecutor::formatColumnDefinition)
            .collect(joining(", ", "CREATE TABLE " + quotedTableName + " (", ")" + options)));
    ToastCompression.preferLz4(database, layout, layout.columns());
    addPrimaryKey();
  }

  /**
   * Alters the table. Returns false, with nothing changed, if stored values cannot be cast to their
   * new types.
   */
  boolean alterFrom(TableLayout oldLayout) {
    ensureTypes(oldLayout.columns());
    database.execute("SAVEPOINT altering");
    try {
      boolean keyChanged = !getKeyColumnIds(oldLayout).equals(getKeyColumnIds(layout));
      if (keyChanged) {
        dropPrimaryKey(oldLayout);
      }
      oldLayout.columns().stream()
          .filter(oldColumn -> layout.findColumn(oldColumn.id()).isEmpty())
          .forEach(this::dropColumn);
      renameColumns(oldLayout);
      alterColumnTypes(oldLayout);
      ExistingTable existingTable = ExistingTable.readFromCatalog(database, layout.name());
      for (TargetColumn column : layout.columns()) {
        if (oldLayout.findColumn(column.id()).isEmpty()) {
          addColumn(column, existingTable);
        } else if (!column.required()
            && !getLookupColumnNames(layout).contains(column.name())
            && requireNonNull(existingTable.columns().get(column.name())).notNull()) {
          executeAlterTable("ALTER " + Sql.quoteIdentifier(column.name()) + " DROP NOT NULL");
        }
      }
      if (keyChanged) {
        addPrimaryKey();
      }
      return true;
    } catch (DatabaseException e) {
      // Some types' input functions report invalid text as a syntax error.
      if (!e.isBadData() && !e.hasSqlState(SqlState.SYNTAX_ERROR)) {
        throw e;
      }
      database.execute("ROLLBACK TO altering");
      return false;
    }
  }

  private void ensureTypes(List<TargetColumn> oldColumns) {
    // Two tasks may be creating the same schema or type for different tables.
    database.execute("SELECT pg_advisory_xact_lock(hashtext('shoveler.ddl'))");
    layout.columns().stream()
        .map(TargetColumn::type)
        .distinct()
        .forEach(
            new UserTypeSynchronizer(database, oldColumns.stream().map(TargetColumn::type).toList())
                ::ensureType);
  }

  private void adoptTable(ExistingTable existingTable) {
    if (existingTable.published() && !existingTable.isMirror()) {
      throw new ShovelerException(
          "it is published for logical replication, so it may be a table of the source itself. Point connection.url at another database, or change table.name.format.");
    }
    List<String> keyColumnNames = getLookupColumnNames(layout);
    List<String> differences = new ArrayList<>();
    layout
        .columns()
        .forEach(column ->
            existingTable
                .findIncompatibility(column, keyColumnNames.contains(column.name()))
                .ifPresent(differences::add));
    TableStatements.ADDED_COLUMNS.stream()
        .filter(column -> existingTable.columns().containsKey(column.name()))
        .forEach(
            column -> existingTable.findIncompatibility(column, true).ifPresent(differences::add));
    existingTable
        .columns()
        .forEach((name, column) -> {
          if (column.requiresValue()
              && TableStatements.getStoredColumns(layout).stream()
                  .noneMatch(storedColumn -> storedColumn.name().equals(name))) {
            differences.add(
                "its column "
                    + Sql.quoteIdentifier(name)
                    + " is NOT NULL without a default, and the source has no such column");
          }
        });
    boolean hasKey = existingTable.uniqueKeys().contains(Set.copyOf(keyColumnNames));
    boolean byRowId = keyColumnNames.contains(TableLayout.ROW_ID);
    if (byRowId
        && !existingTable.isMirror()
        && database.hasRows("SELECT FROM " + quotedTableName + " LIMIT 1")) {
      differences.add("it contains rows, and there is no key to match them with the source's");
    } else if (!hasKey && !byRowId) {
      differences.add("it has no primary key or unique index on " + keyColumnNames);
    }
    if (!differences.isEmpty()) {
      throw new ShovelerException(
          "it exists and is incompatible: "
              + String.join("; ", differences)
              + ". Alter or rename it, or change table.name.format.");
    }
    TableStatements.ADDED_COLUMNS.stream()
        .filter(column -> !existingTable.columns().containsKey(column.name()))
        .forEach(column -> executeAlterTable("ADD " + formatColumnDefinition(column)));
    if (!hasKey) {
      executeAlterTable("ADD UNIQUE (_row_id)");
    }
    LOG.info(
        "Using the existing table {}. Its rows are kept until the source sends changes for their keys.",
        layout.name());
  }

  private void addPrimaryKey() {
    executeAlterTable("ADD PRIMARY KEY (" + formatIdentifiers(getLookupColumnNames(layout)) + ")");
  }

  private void dropPrimaryKey(TableLayout oldLayout) {
    database
        .queryFirst(
            "SELECT conname FROM pg_constraint WHERE conrelid = ?::regclass AND contype = 'p'",
            row -> row.getString(1),
            quotedTableName)
        .ifPresent(name -> executeAlterTable("DROP CONSTRAINT " + Sql.quoteIdentifier(name)));
    getLookupColumnNames(oldLayout)
        .forEach(
            name -> executeAlterTable("ALTER " + Sql.quoteIdentifier(name) + " DROP NOT NULL"));
  }

  /** Drops {@code column}. If a view depends on it, it is set to NULL and renamed instead. */
  private void dropColumn(TargetColumn column) {
    String name = Sql.quoteIdentifier(column.name());
    database.execute("SAVEPOINT dropping");
    try {
      executeAlterTable("DROP " + name);
    } catch (DatabaseException e) {
      if (!e.hasSqlState(SqlState.DEPENDENT_OBJECTS_STILL_EXIST)) {
        throw e;
      }
      database.execute("ROLLBACK TO dropping");
      String retiredName =
          TargetNames.findAvailableName(
              TargetNames.appendSuffix(column.name(), "_dropped"),
              ExistingTable.readFromCatalog(database, layout.name()).columns()::containsKey);
      executeAlterTable("ALTER " + name + " DROP NOT NULL");
      database.executeVerbatim(
          "UPDATE "
              + quotedTableName
              + " SET "
              + name
              + " = NULL WHERE num_nulls("
              + name
              + ") = 0");
      executeAlterTable("RENAME " + name + " TO " + Sql.quoteIdentifier(retiredName));
      LOG.warn(
          "Column {} of table {} was dropped in the source, but other objects depend on it. It was set to NULL and renamed to {}.",
          name,
          layout.name(),
          retiredName);
    }
  }

  /** Renames columns through temporary names, because columns may have swapped names. */
  private void renameColumns(TableLayout oldLayout) {
    List<TargetColumn> renamedColumns =
        layout.columns().stream()
            .filter(column ->
                oldLayout
                    .findColumn(column.id())
                    .filter(oldColumn -> !oldColumn.name().equals(column.name()))
                    .isPresent())
            .toList();
    renamedColumns.forEach(column ->
        executeAlterTable(
            "RENAME "
                + Sql.quoteIdentifier(oldLayout.findColumn(column.id()).orElseThrow().name())
                + " TO _shoveler_renaming_"
                + column.id()));
    renamedColumns.forEach(column ->
        executeAlterTable(
            "RENAME _shoveler_renaming_"
                + column.id()
                + " TO "
                + Sql.quoteIdentifier(column.name())));
  }

  private void alterColumnTypes(TableLayout oldLayout) {
    List<String> alterActions = new ArrayList<>();
    for (TargetColumn column : layout.columns()) {
      oldLayout
          .findColumn(column.id())
          .filter(oldColumn -> !oldColumn.type().toSql().equals(column.type().toSql()))
          .ifPresent(oldColumn -> {
            String name = Sql.quoteIdentifier(column.name());
            // Postgres widens most types without a table rewrite, but only without a USING clause.
            String usingClause =
                TypeWidening.canRepresent(column.type(), oldColumn.type())
                    ? ""
                    : " USING "
                        + TableStatements.buildTextExpression(oldColumn.withName(column.name()))
                        + "::"
                        + column.type().toSqlWithoutModifier();
            alterActions.add("ALTER " + name + " TYPE " + column.type().toSql() + usingClause);
          });
    }
    if (!alterActions.isEmpty()) {
      DependentViews.runWithViewsDropped(
          database, layout.name(), () -> executeAlterTable(String.join(", ", alterActions)));
    }
  }

  private void addColumn(TargetColumn column, ExistingTable existingTable) {
    String name = Sql.quoteIdentifier(column.name());
    String backfill = column.backfill() == null ? "NULL" : Sql.quoteLiteral(column.backfill());
    if (!existingTable.columns().containsKey(column.name())) {
      // Postgres applies the default to existing rows without rewriting them.
      executeAlterTable("ADD " + formatColumnDefinition(column) + " DEFAULT " + backfill);
      executeAlterTable("ALTER " + name + " DROP DEFAULT");
      ToastCompression.preferLz4(database, layout, List.of(column));
      return;
    }
    existingTable
        .findIncompatibility(column, false)
        .ifPresent(difference -> {
          throw new ShovelerException(
              "a column was added in the source that already exists in the table, but "
                  + difference
                  + ". Alter or rename that column.");
        });
    if (column.backfill() != null) {
      database.executeVerbatim(
          "UPDATE "
              + quotedTableName
              + " SET "
              + name
              + " = "
              + backfill
              + " WHERE num_nulls("
              + name
              + ") = 1");
    }
  }

  private void executeAlterTable(String action) {
    database.executeVerbatim("ALTER TABLE " + quotedTableName + " " + action);
  }

  private static List<Integer> getKeyColumnIds(TableLayout layout) {
    return TableStatements.getLookupKeyIndexes(layout).stream()
        .map(columnIndex -> layout.columns().get(columnIndex).id())
        .toList();
  }

  private static List<String> getLookupColumnNames(TableLayout layout) {
    List<Integer> keyIndexes = TableStatements.getLookupKeyIndexes(layout);
    return keyIndexes.isEmpty()
        ? List.of(TableLayout.ROW_ID)
        : keyIndexes.stream().map(columnIndex -> layout.columns().get(columnIndex).name()).toList();
  }

  private static String formatColumnDefinition(TargetColumn column) {
    return Sql.quoteIdentifier(column.name()) + " " + column.type().toSql();
  }

  private static String formatIdentifiers(List<String> names) {
    return names.stream().map(Sql::quoteIdentifier).collect(joining(", "));
  }
}
