package io.shoveler.source.postgres.catalog;

import io.debezium.relational.TableId;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.source.config.SourceConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Determines the key of a table, and whether its replica identity allows its changes to be
 * replicated.
 */
public record ReplicaIdentityResolver(
    SourceConfig config, ColumnMasker masks, boolean publishesGeneratedColumns, int serverVersion) {

  /**
   * Returns the column numbers of the key, or an empty list if there is no usable key. A deferrable
   * key is unusable because two rows may share it temporarily. A masked or excluded key is unusable
   * because the events and the snapshot offsets would expose it.
   */
  public List<Integer> resolveKey(CatalogTable table) {
    List<Integer> key =
        table.identityIndex().isEmpty()
                || (!table.primaryKey().isEmpty()
                    && table.identityIndex().containsAll(table.primaryKey()))
            ? table.primaryKey()
            : table.identityIndex();
    boolean usable =
        key.stream()
            .allMatch(columnNumber ->
                table
                    .findColumn(columnNumber)
                    .filter(column ->
                        isPublished(column)
                            && !masks.isMaskedOrExcluded(table.name(), column.name()))
                    .isPresent());
    return usable ? key : List.of();
  }

  /**
   * Returns the SQL statements required before {@code table} can be published without making its
   * updates fail; empty if none are.
   */
  public List<String> buildRepairStatements(CatalogTable table) {
    List<String> repairStatements = new ArrayList<>();
    boolean hasKey = !resolveKey(table).isEmpty();
    // Postgres 18 and later reject an update whose replica identity includes an unpublished column.
    boolean fullIsSafe = serverVersion < 18 || table.columns().stream().allMatch(this::isPublished);
    for (CatalogTable.PhysicalRelation relation : table.relations()) {
      String alterTableSql = "ALTER TABLE " + relation.name().toSql();
      if (!relation.logged()) {
        repairStatements.add(alterTableSql + " SET LOGGED;");
      }
      if (!(relation.fullIdentity() && fullIsSafe) && !(relation.keyIdentity() && hasKey)) {
        repairStatements.add(
            alterTableSql
                + (fullIsSafe
                    ? " REPLICA IDENTITY FULL;"
                    : hasKey
                        ? " REPLICA IDENTITY DEFAULT;"
                        : " ADD PRIMARY KEY (...), REPLICA IDENTITY DEFAULT;"));
      }
    }
    return repairStatements;
  }

  /**
   * Sets the replica identity of {@code table} according to {@code
   * replica.identity.autoset.values}.
   */
  public void applyConfiguredIdentity(PostgresConnection database, CatalogTable table) {
    findConfiguredIdentity(table)
        .ifPresent(identity ->
            table
                .relations()
                .forEach(relation -> {
                  if (!(identity.equals("FULL") && relation.fullIdentity())
                      && (relation.oid() == table.oid() || !identity.startsWith("USING"))) {
                    database.executeVerbatim(
                        "ALTER TABLE " + relation.name().toSql() + " REPLICA IDENTITY " + identity);
                  }
                }));
  }

  Optional<String> findConfiguredIdentity(CatalogTable table) {
    TableId tableId = config.toTableId(table.name());
    return config
        .getDebeziumConfig()
        .replicaIdentityMapper()
        .flatMap(mapper -> mapper.findReplicaIdentity(tableId))
        .map(Object::toString);
  }

  private boolean isPublished(CatalogColumn column) {
    return column.generated().isEmpty()
        || (publishesGeneratedColumns && column.generated().equals("s"));
  }
}
