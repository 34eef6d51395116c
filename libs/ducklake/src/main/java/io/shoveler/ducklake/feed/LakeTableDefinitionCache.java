package io.shoveler.ducklake.feed;

import static java.util.Objects.requireNonNull;

import io.shoveler.core.TransientException;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.StatementBatch;
import io.shoveler.ducklake.catalog.DuckLakeCatalog;
import io.shoveler.ducklake.catalog.LakeTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Caches the definitions of a lake's tables until the lake's schema changes. */
final class LakeTableDefinitionCache {
  private final DuckLakeCatalog catalog;
  private final PostgresConnection database;
  private final Map<Long, LakeTable> tablesById = new HashMap<>();
  private @Nullable List<LakeTable.LakeTableEntry> tableEntries;
  private @Nullable LakeSnapshot head;
  private long inlinedTableCount;

  LakeTableDefinitionCache(DuckLakeCatalog catalog, PostgresConnection database) {
    this.catalog = catalog;
    this.database = database;
  }

  /**
   * Adds a query for the newest lake snapshot to {@code openingBatch}, which invalidates the cache
   * if necessary. Each transaction starts with it.
   */
  StatementBatch addHeadCheck(StatementBatch openingBatch) {
    return openingBatch.addQuery(
        // DuckDB's flush drops inlined tables without incrementing the schema version.
        catalog.qualifySql(
            "SELECT *, (SELECT count(*) FROM lake.ducklake_inlined_data_tables) FROM ("
                + LakeSnapshot.SELECT_SQL
                + "ORDER BY 1 DESC LIMIT 1) head"),
        row -> {
          LakeSnapshot currentHead = LakeSnapshot.of(row);
          if (head == null
              || head.schemaVersion() != currentHead.schemaVersion()
              || head.id() > currentHead.id()
              || inlinedTableCount != row.getLong(6)) {
            tableEntries = null;
            tablesById.clear();
          }
          head = currentHead;
          inlinedTableCount = row.getLong(6);
        });
  }

  LakeSnapshot getHead() {
    if (head == null) {
      addHeadCheck(database.newBatch()).execute();
    }
    return requireNonNull(head);
  }

  List<LakeTable.LakeTableEntry> listTables() {
    if (tableEntries == null) {
      tableEntries = LakeTable.listTables(catalog, database, getHead().id());
    }
    return tableEntries;
  }

  /**
   * Returns table {@code tableId}. A definition that is loaded outside a transaction may be newer
   * than the head snapshot; the next {@link #addHeadCheck} corrects that.
   */
  LakeTable getTable(long tableId) {
    return tablesById.computeIfAbsent(
        tableId,
        _ ->
            listTables().stream()
                .filter(entry -> entry.id() == tableId)
                .findFirst()
                .orElseThrow(() ->
                    new TransientException(
                        "Lake table with id " + tableId + " was concurrently dropped."))
                .loadTable(catalog, database));
  }
}
