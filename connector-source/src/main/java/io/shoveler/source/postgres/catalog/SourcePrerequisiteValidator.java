package io.shoveler.source.postgres.catalog;

import io.shoveler.core.Sql;
import io.shoveler.source.config.SourceConfig;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * Validates that the source can be captured, and reports the fix for each error. It modifies
 * nothing.
 */
public final class SourcePrerequisiteValidator {
  private static final int MIN_SERVER_VERSION = 14;

  private final SourceConfig config;
  private final PostgresCatalog catalog;
  private final BiConsumer<String, String> reportError;
  private final String quotedRole;

  /**
   * @param reportError receives the configuration key and the message of each error
   */
  public SourcePrerequisiteValidator(
      SourceConfig config, PostgresCatalog catalog, BiConsumer<String, String> reportError) {
    this.config = config;
    this.catalog = catalog;
    this.reportError = reportError;
    quotedRole =
        catalog
            .getDatabase()
            .queryFirst("SELECT quote_ident(current_user)", row -> row.getString(1))
            .orElseThrow();
  }

  public void checkAll() {
    if (checkServer()) {
      PublicationManager publication = new PublicationManager(config, catalog);
      checkPublication(publication);
      checkTables(publication);
    }
  }

  /**
   * Checks the server, the role and the slot. Returns whether the server version supports the
   * remaining checks.
   */
  public boolean checkServer() {
    if (catalog.getServerVersion() < MIN_SERVER_VERSION) {
      reportError.accept(
          "database.hostname",
          "The server is Postgres "
              + catalog.getServerVersion()
              + ". Upgrade it to "
              + MIN_SERVER_VERSION
              + " or later.");
      return false;
    }
    reportErrorIf(
        "database.hostname",
        "current_setting('wal_level') <> 'logical'",
        "wal_level is not logical. Run: ALTER SYSTEM SET wal_level = logical; and restart Postgres.");
    reportErrorIf(
        "database.hostname",
        "pg_is_in_recovery()",
        "The server is a standby, but the connector must write snapshot markers to the WAL. Connect to the primary.");
    reportErrorIf(
        "database.user",
        "NOT EXISTS (SELECT FROM pg_roles WHERE pg_has_role(oid, 'USAGE') AND (rolname = current_user AND (rolreplication OR rolsuper) OR rolname IN ('rds_replication', 'rds_superuser')))",
        "The role lacks the REPLICATION attribute. Run: ALTER ROLE "
            + quotedRole
            + " REPLICATION;");
    ReplicationSlot slot = new ReplicationSlot(config, catalog);
    slot.readState()
        .ifPresentOrElse(
            state -> {
              if (!state.usable()) {
                reportError.accept(SourceConfig.SLOT_NAME, slot.buildMismatchMessage());
              }
            },
            () ->
                catalog
                    .getDatabase()
                    .queryFirst(
                        "SELECT count(*) + 4 FROM pg_replication_slots HAVING count(*) >= current_setting('max_replication_slots')::int",
                        row -> row.getInt(1))
                    .ifPresent(suggestedSlotCount ->
                        reportError.accept(
                            SourceConfig.SLOT_NAME,
                            "All replication slots are in use. Drop an unused slot, or run: ALTER SYSTEM SET max_replication_slots = "
                                + suggestedSlotCount
                                + "; and restart Postgres.")));
    return true;
  }

  private void checkPublication(PublicationManager publication) {
    PublicationManager.PublicationOptions options = publication.getOptions();
    if (!options.allOperations()) {
      reportError.accept(
          SourceConfig.PUBLICATION_NAME,
          "The publication does not publish all operations. Run: "
              + publication.buildAlterSql("SET (publish = 'insert, update, delete, truncate');"));
    }
    if (options.exists()) {
      return;
    }
    publication.checkCreatable(reportError);
    if (config.getPublicationMode() == SourceConfig.PublicationMode.DISABLED) {
      return;
    }
    reportErrorIf(
        "database.user",
        "NOT has_database_privilege(current_database(), 'CREATE')",
        "The role cannot create the publication. Run: GRANT CREATE ON DATABASE "
            + Sql.quoteIdentifier(config.getDebeziumConfig().databaseName())
            + " TO "
            + quotedRole
            + ";");
  }

  private void checkTables(PublicationManager publication) {
    String key = "table.include.list";
    for (CatalogTable table : publication.listCandidateTables()) {
      boolean published = table.membershipOid() != 0;
      if (!published && !publication.isManaged() && !publication.getOptions().allTables()) {
        if (config.isExplicitlySet(key)) {
          reportError.accept(
              key,
              "Table "
                  + table.name()
                  + " is not in the publication. Exclude the table, or run: "
                  + publication.buildAlterSql("ADD TABLE " + table.toRelationSql() + ";"));
        }
        continue;
      }
      List<String> repairStatements =
          publication.getIdentityResolver().buildRepairStatements(table);
      if (!repairStatements.isEmpty()
          && publication.getIdentityResolver().findConfiguredIdentity(table).isEmpty()) {
        reportError.accept(
            key,
            "Table "
                + table.name()
                + " is unlogged or has no usable replica identity, and publishing it may make its updates fail. Exclude the table, or run: "
                + String.join(" ", repairStatements));
      }
      if (!table.readable()) {
        reportError.accept(
            "database.user",
            "The role cannot read "
                + table.name()
                + ". Run: GRANT USAGE ON SCHEMA "
                + Sql.quoteIdentifier(table.name().schema())
                + " TO "
                + quotedRole
                + "; GRANT SELECT ON "
                + table.name().toSql()
                + " TO "
                + quotedRole
                + ";");
      } else if (catalog
          .getDatabase()
          .hasRows("SELECT WHERE row_security_active(?::int8::oid)", table.oid())) {
        reportError.accept(
            "database.user",
            "Row-level security would hide rows of "
                + table.name()
                + " from the snapshot. Run: ALTER ROLE "
                + quotedRole
                + " BYPASSRLS;");
      }
      if (!published
          && publication.isManaged()
          && !(table.owned() && publication.getOptions().owned())) {
        reportError.accept(
            "database.user",
            "The role cannot publish "
                + table.name()
                + ". Run as its owner: "
                + (publication.getOptions().exists() ? "" : publication.buildCreateSql() + "; ")
                + publication.buildAlterSql("ADD TABLE " + table.toRelationSql() + ";"));
      }
    }
  }

  private void reportErrorIf(String key, String conditionSql, String message) {
    if (catalog.getDatabase().hasRows("SELECT WHERE " + conditionSql)) {
      reportError.accept(key, message);
    }
  }
}
