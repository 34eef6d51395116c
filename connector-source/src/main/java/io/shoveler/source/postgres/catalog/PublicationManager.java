package io.shoveler.source.postgres.catalog;

import static java.util.stream.Collectors.joining;

import io.shoveler.core.ShovelerException;
import io.shoveler.core.Sql;
import io.shoveler.core.change.Operation;
import io.shoveler.core.db.DatabaseException;
import io.shoveler.core.db.SqlState;
import io.shoveler.source.config.SourceConfig;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Manages the publication, so that it contains only the captured tables that can be published
 * without making their updates fail.
 */
public final class PublicationManager {
  private static final Logger LOG = LoggerFactory.getLogger(PublicationManager.class);

  /** The options of the existing publication, or those that it will be created with. */
  record PublicationOptions(
      boolean exists,
      boolean allTables,
      boolean viaPartitionRoot,
      boolean publishesGeneratedColumns,
      boolean owned,
      boolean allOperations) {}

  private final SourceConfig config;
  private final PostgresCatalog catalog;
  private final ColumnMasker masks;
  private final String publicationName;
  private final Set<Long> identityConfiguredOids = new HashSet<>();
  private final Set<String> loggedWarnings = new HashSet<>();
  private PublicationOptions options;

  public PublicationManager(SourceConfig config, PostgresCatalog catalog) {
    this.config = config;
    this.catalog = catalog;
    masks = new ColumnMasker(config);
    publicationName = config.getDebeziumConfig().publicationName();
    options = readOptions();
  }

  public ReplicaIdentityResolver getIdentityResolver() {
    return new ReplicaIdentityResolver(
        config, masks, options.publishesGeneratedColumns(), catalog.getServerVersion());
  }

  /**
   * Creates the publication if necessary, adds and drops tables, and returns the captured tables.
   */
  public List<CatalogTable> reconcileTables() {
    options = readOptions();
    if (!options.exists()) {
      createPublication();
    }
    List<CatalogTable> tables = listCandidateTables();
    boolean changed = false;
    for (CatalogTable table : tables) {
      try {
        changed |= reconcileTable(table);
      } catch (DatabaseException e) {
        // A table that is locked or was just dropped is handled by the next call.
        if (!e.hasSqlState(SqlState.LOCK_NOT_AVAILABLE, SqlState.UNDEFINED_TABLE)) {
          throw e;
        }
      }
    }
    if (config.ownsPublication() && isManaged()) {
      dropUncapturedTables(tables);
    }
    return (changed ? listCandidateTables() : tables).stream().filter(this::isCaptured).toList();
  }

  /** Returns the tables that {@link #reconcileTables} would return, without modifying anything. */
  public List<CatalogTable> listPlannedTables() {
    return listCandidateTables().stream()
        .filter(table -> config.isTableIncluded(table.name()))
        .filter(table -> table.membershipOid() != 0 || isManaged() || options.allTables())
        .toList();
  }

  /**
   * Returns whether {@code table} is published, or is included but can only be captured by
   * snapshots.
   */
  public boolean isCaptured(CatalogTable table) {
    return config.isTableIncluded(table.name())
        && isCandidate(table)
        && (table.membershipOid() != 0
            || (isManaged() && !getIdentityResolver().buildRepairStatements(table).isEmpty()));
  }

  /** Returns whether the WAL stream contains the changes of {@code table}. */
  public static boolean isReplicated(CatalogTable table) {
    return table.membershipOid() != 0 && !isUnlogged(table);
  }

  /** Returns the epoch stored in the publication's comment, or 0 if there is none. */
  public long readEpoch() {
    return catalog
        .getDatabase()
        .queryFirst(
            "SELECT coalesce(substring(obj_description(oid, 'pg_publication') FROM '^Shoveler epoch (\\d{1,18})$')::int8, 0) FROM pg_publication WHERE pubname = ?",
            row -> row.getLong(1),
            publicationName)
        .orElse(0L);
  }

  /**
   * Stores {@code epoch} in the publication's comment. The source is the only location where it
   * survives an offset reset.
   */
  public void writeEpoch(long epoch) {
    if (options.owned()) {
      catalog
          .getDatabase()
          .executeVerbatim(
              "COMMENT ON PUBLICATION "
                  + Sql.quoteIdentifier(publicationName)
                  + " IS 'Shoveler epoch "
                  + epoch
                  + "'");
    }
  }

  PublicationOptions getOptions() {
    return options;
  }

  /** Returns whether the connector controls which tables the publication contains. */
  boolean isManaged() {
    return config.getPublicationMode() == SourceConfig.PublicationMode.FILTERED
        && !options.allTables();
  }

  /** Returns the tables that the configuration selects. */
  List<CatalogTable> listCandidateTables() {

    return catalog
        .listTables(
            options.viaPartitionRoot(),
            table -> config.isTableIncluded(table) || config.isSignalTable(table))
        .stream()
        .filter(this::isCandidate)
        .toList();
  }

  /**
   * Returns whether {@code table} is eligible for capture. A sink's tables are eligible only if
   * {@code table.include.list} is set.
   */
  private boolean isCandidate(CatalogTable table) {
    return (config.isExplicitlySet("table.include.list") || !table.likelySinkTable())
        && (options.viaPartitionRoot() ? !table.partition() : !table.partitioned());
  }

  String buildCreateSql() {
    return "CREATE PUBLICATION "
        + Sql.quoteIdentifier(publicationName)
        + (options.allTables() ? " FOR ALL TABLES" : "")
        + " WITH (publish_via_partition_root = "
        + options.viaPartitionRoot()
        + (options.publishesGeneratedColumns() ? ", publish_generated_columns = stored)" : ")");
  }

  String buildAlterSql(String action) {
    return "ALTER PUBLICATION " + Sql.quoteIdentifier(publicationName) + " " + action;
  }

  private static boolean isUnlogged(CatalogTable table) {
    return !table.relations().stream().allMatch(CatalogTable.PhysicalRelation::logged);
  }

  /**
   * Passes a configuration key and a message to {@code reportError} if the connector must not
   * create the publication.
   */
  void checkCreatable(BiConsumer<String, String> reportError) {
    if (config.getPublicationMode() == SourceConfig.PublicationMode.DISABLED) {
      reportError.accept(
          SourceConfig.PUBLICATION_NAME,
          "Publication %s does not exist, and %s is disabled. Run: %s; and add the tables to it."
              .formatted(publicationName, SourceConfig.PUBLICATION_MODE, buildCreateSql()));
    } else if (options.allTables()) {
      String repairSql =
          catalog.listTables(true, _ -> true).stream()
              .flatMap(table -> getIdentityResolver().buildRepairStatements(table).stream())
              .filter(statement -> !statement.endsWith("SET LOGGED;"))
              .collect(joining(" "));
      if (!repairSql.isEmpty()) {
        reportError.accept(
            SourceConfig.PUBLICATION_MODE,
            "A FOR ALL TABLES publication would make updates fail on tables without a replica identity. Remove %s, or run: %s"
                .formatted(SourceConfig.PUBLICATION_MODE, repairSql));
      }
    }
  }

  private void createPublication() {
    checkCreatable((_, message) -> {
      throw new ShovelerException(message);
    });
    catalog.getDatabase().executeVerbatim(buildCreateSql());
    options = readOptions();
  }

  private boolean reconcileTable(CatalogTable table) {
    if (!identityConfiguredOids.contains(table.oid())
        && getIdentityResolver().findConfiguredIdentity(table).isPresent()) {
      getIdentityResolver().applyConfiguredIdentity(catalog.getDatabase(), table);
      identityConfiguredOids.add(table.oid());
      catalog.findTable(table.oid()).ifPresent(this::reconcileTable);
      return true;
    }
    List<String> repairStatements = getIdentityResolver().buildRepairStatements(table);
    if (!repairStatements.isEmpty()
        && (isManaged() || table.membershipOid() != 0)
        && loggedWarnings.add(table.name().toSql() + repairStatements)) {
      LOG.warn(
          "Changes to table {} of source {} cannot be replicated, so it is captured only by full snapshots. Run: {}",
          table.name(),
          config.getTopicPrefix(),
          String.join(" ", repairStatements));
    }
    if (!isManaged() || repairStatements.isEmpty() == (table.membershipOid() != 0)) {
      return false;
    }
    String sql =
        buildAlterSql(
            (repairStatements.isEmpty() ? "ADD TABLE " : "DROP TABLE ") + table.toRelationSql());
    if (repairStatements.isEmpty() && !(options.owned() && table.owned())) {
      throw new ShovelerException(
          "Table "
              + table.name()
              + " is included for capture, but the role cannot publish it. Exclude it, or run as its owner: "
              + sql
              + ";");
    }
    if (options.owned()) {
      catalog.getDatabase().executeVerbatim(sql);
    }
    return options.owned();
  }

  private void dropUncapturedTables(List<CatalogTable> capturedTables) {
    catalog
        .getDatabase()
        .queryRows(
            "SELECT prrelid::regclass::text FROM pg_publication_rel JOIN pg_publication p ON p.oid = prpubid WHERE pubname = ? AND prrelid <> ALL (?::int8[]::oid[]) AND ?",
            row -> row.getString(1),
            publicationName,
            capturedTables.stream().mapToLong(CatalogTable::oid).toArray(),
            options.owned())
        .forEach(table ->
            catalog.getDatabase().executeVerbatim(buildAlterSql("DROP TABLE ONLY " + table)));
  }

  private PublicationOptions readOptions() {
    return catalog
        .getDatabase()
        .queryFirst(
            """
            SELECT puballtables, pubviaroot, coalesce(to_jsonb(p)->>'pubgencols' = 's', false), pg_has_role(pubowner, 'USAGE'),
                   (pubinsert OR ?) AND (pubupdate OR ?) AND (pubdelete OR ?) AND (pubtruncate OR ?)
            FROM pg_publication p WHERE pubname = ?\
            """,
            row ->
                new PublicationOptions(
                    true,
                    row.getBoolean(1),
                    row.getBoolean(2),
                    row.getBoolean(3),
                    row.getBoolean(4),
                    row.getBoolean(5)),
            config.isSkipped(Operation.INSERT),
            config.isSkipped(Operation.UPDATE),
            config.isSkipped(Operation.DELETE),
            config.isSkipped(Operation.TRUNCATE),
            publicationName)
        .orElseGet(() ->
            new PublicationOptions(
                false,
                config.getPublicationMode() == SourceConfig.PublicationMode.ALL_TABLES,
                config.getDebeziumConfig().isPublishViaPartitionRoot(),
                catalog.getServerVersion() >= 18,
                true,
                true));
  }
}
