package io.shoveler.source.postgres.catalog;

import io.shoveler.core.ColumnType;
import io.shoveler.core.Json;
import io.shoveler.core.TableName;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.core.db.TypeCatalog;
import io.shoveler.source.config.SourceConfig;
import io.shoveler.source.config.SourceDatabase;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Reads table definitions from the source's system catalogs. It avoids table locks wherever
 * possible.
 */
public final class PostgresCatalog {
  private static final String TABLES_SQL_TEMPLATE =
      """
      SELECT json_build_object(
        'oid', c.oid::int8, 'name', json_build_object('schema', n.nspname, 'name', c.relname),
        'partitioned', c.relkind = 'p', 'partition', c.relispartition, 'columnCount', c.relnatts,
        'columns', ARRAY(
          SELECT json_build_object(
            'number', a.attnum, 'name', a.attname, 'typeOid', a.atttypid::int8, 'typeModifier', a.atttypmod,
            'dimensions', a.attndims, 'notNull', a.attnotnull, 'version', a.xmin::text::int8,
            'missing', (SELECT array_to_string(attmissingval, '') FROM pg_attribute
                        WHERE attrelid = ANY (tree.oids) AND attname = a.attname AND atthasmissing LIMIT 1),
            'generated', a.attgenerated,
            'expression', (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef
                           WHERE a.attgenerated <> '' AND adrelid = c.oid AND adnum = a.attnum),
            'castTo', concat(format_type(a.atttypid, a.atttypmod), ' COLLATE ' || nullif(a.attcollation, 0)::regcollation))
          FROM pg_attribute a
          WHERE a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped AND coalesce(a.attnum = ANY (%2$s), true)
          ORDER BY a.attnum),
        'primaryKey', coalesce((SELECT (indkey::int2[])[0:indnkeyatts - 1] FROM pg_index
                                WHERE indrelid = c.oid AND indisprimary AND indimmediate AND indisvalid), '{}'),
        'identityIndex', coalesce((SELECT (indkey::int2[])[0:indnkeyatts - 1] FROM pg_index
                                   WHERE indrelid = c.oid AND indisreplident AND c.relreplident = 'i'), '{}'),
        'parts', ARRAY(
          SELECT json_build_object(
            'oid', p.oid::int8, 'name', json_build_object('schema', pn.nspname, 'name', p.relname),
            'file', p.relfilenode::int8, 'logged', p.relpersistence = 'p' AND p.relkind <> 'f', 'fullIdentity', p.relreplident = 'f',
            'keyIdentity', EXISTS (SELECT FROM pg_index WHERE indrelid = p.oid AND indimmediate AND indisvalid
              AND CASE p.relreplident WHEN 'd' THEN indisprimary WHEN 'i' THEN indisreplident END),
            'createdIn', coalesce((SELECT i.xmin::text::int8 FROM pg_inherits i, pg_type t
                                   WHERE i.inhrelid = p.oid AND t.oid = p.reltype AND t.xmin = i.xmin LIMIT 1), 0))
          FROM pg_class p JOIN pg_namespace pn ON pn.oid = p.relnamespace WHERE p.oid = ANY (tree.oids) ORDER BY p.oid),
        'membership', coalesce(r.oid, (SELECT oid FROM pg_publication_rel WHERE prpubid = pub.oid AND prrelid = root.oid),
                               CASE WHEN pub.puballtables OR %3$s THEN pub.oid END, 0)::int8,
        'rowFilter', %1$s,
        'writes', (SELECT sum(pg_stat_get_tuples_inserted(o) + pg_stat_get_tuples_updated(o) + pg_stat_get_tuples_deleted(o))
                   FROM unnest(tree.oids) o),
        'readable', has_table_privilege(c.oid, 'SELECT') AND has_schema_privilege(n.oid, 'USAGE'),
        'owned', pg_has_role(c.relowner, 'USAGE'),
        'looksMirrored', to_regnamespace('shoveler') IS NOT NULL AND (
          n.nspname ~ '^shoveler(_|$)' OR c.relname ~ '^(ducklake|shoveler)_'
          OR EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attname = '_row_id')))::text
      FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
      LEFT JOIN pg_publication pub ON pub.pubname = ?
      LEFT JOIN pg_publication_rel r ON r.prpubid = pub.oid AND r.prrelid = c.oid
      CROSS JOIN LATERAL (SELECT CASE WHEN c.relispartition THEN pg_partition_root(c.oid)::oid END AS oid) root
      CROSS JOIN LATERAL (
        WITH RECURSIVE part(oid) AS (
          SELECT c.oid UNION ALL SELECT inhrelid FROM pg_inherits JOIN part ON inhparent = part.oid WHERE c.relkind = 'p')
        SELECT array_agg(oid) AS oids FROM part) tree
      WHERE c.oid = ANY (?::int8[]::oid[]) ORDER BY n.nspname, c.relname\
      """;

  /**
   * Returns a version that changes with any enum or composite type. Such changes produce no
   * pgoutput message.
   */
  private static final String TYPES_VERSION_SQL =
      """
      SELECT pg_current_wal_insert_lsn() - '0/0', count(*) || ':' || coalesce(sum(version), 0) FROM (
        SELECT xmin::text::int8 FROM pg_enum UNION ALL
        SELECT a.xmin::text::int8 FROM pg_attribute a JOIN pg_class c ON c.oid = attrelid WHERE relkind = 'c') t(version)\
      """;

  private final SourceConfig config;
  private final PostgresConnection database;
  private final int moneyScale;
  private final int serverVersion;
  private final String tablesSql;
  private TypeCatalog typeCatalog;
  private String typesVersion = "";
  private long typesCheckedLsn;
  private long typeChangeCount;

  public PostgresCatalog(SourceConfig config, SourceDatabase source) {
    this.config = config;
    database = source.database();
    moneyScale = source.moneyScale();
    typeCatalog = new TypeCatalog(database, moneyScale);
    serverVersion =
        database
            .queryFirst(
                "SELECT current_setting('server_version_num')::int / 10000", row -> row.getInt(1))
            .orElseThrow();
    tablesSql =
        serverVersion < 15
            ? String.format(TABLES_SQL_TEMPLATE, "NULL", "NULL::int2[]", "false")
            : String.format(
                TABLES_SQL_TEMPLATE,
                "pg_get_expr(r.prqual, r.prrelid)",
                "r.prattrs::int2[]",
                "EXISTS (SELECT FROM pg_publication_namespace WHERE pnpubid = pub.oid AND pnnspid = n.oid)");
  }

  public PostgresConnection getDatabase() {
    return database;
  }

  /** Returns the major version of the server. */
  public int getServerVersion() {
    return serverVersion;
  }

  /**
   * Returns the user tables that {@code tableFilter} accepts.
   *
   * @param viaPartitionRoot true to return partitioned tables, false to return their leaf
   *     partitions
   */
  public List<CatalogTable> listTables(boolean viaPartitionRoot, Predicate<TableName> tableFilter) {
    List<Long> oids = new ArrayList<>();
    database
        .newBatch()
        .addQuery(
            """
            SELECT c.oid::int8, nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
            WHERE c.oid >= 16384 AND relpersistence <> 't' AND relkind IN ('r', 'p')
              AND CASE WHEN ? THEN NOT relispartition ELSE relkind = 'r' END\
            """,
            row -> {
              if (tableFilter.test(new TableName(row.getString(2), row.getString(3)))) {
                oids.add(row.getLong(1));
              }
            },
            viaPartitionRoot)
        .execute();
    return readTables(oids);
  }

  public Optional<CatalogTable> findTable(long oid) {
    return readTables(List.of(oid)).stream().findFirst();
  }

  public Optional<CatalogTable> findTable(TableName name) {
    return database
        .queryFirst(
            "SELECT oid::int8 FROM pg_class WHERE oid = to_regclass(?) AND relkind IN ('r', 'p')",
            row -> row.getLong(1),
            name.toSql())
        .flatMap(this::findTable);
  }

  public ColumnType resolveType(long oid, int modifier, int dimensions) {
    return typeCatalog.resolveType(oid, modifier, dimensions);
  }

  /** Returns a counter that is incremented whenever {@link #refreshTypes} detects a change. */
  public long getTypeChangeCount() {
    return typeChangeCount;
  }

  /** Invalidates the type cache if an enum or composite type has changed. */
  public void refreshTypes() {
    String previousVersion = typesVersion;
    database
        .newBatch()
        .addQuery(
            TYPES_VERSION_SQL,
            row -> {
              typesCheckedLsn = row.getLong(1);
              typesVersion = row.getString(2);
            })
        .execute();
    if (!previousVersion.equals(typesVersion)) {
      typeCatalog = new TypeCatalog(database, moneyScale);
      typeChangeCount++;
    }
  }

  /** Returns whether the cached types are at least as recent as the commit at {@code lsn}. */
  public boolean hasTypesAsOf(long lsn) {
    return lsn < typesCheckedLsn;
  }

  /** Returns the row count according to the statistics, which may be very inaccurate. */
  public long estimateRowCount(CatalogTable table) {
    return database
        .queryFirst(
            "SELECT sum(greatest(reltuples, pg_stat_get_live_tuples(oid)))::int8 FROM pg_class WHERE oid = ANY (?::int8[]::oid[]) AND relkind = 'r'",
            row -> row.getLong(1),
            (Object)
                table.relations().stream().mapToLong(CatalogTable.PhysicalRelation::oid).toArray())
        .orElseThrow();
  }

  public long readTableSizeBytes(CatalogTable table) {
    return database
        .queryFirst(
            "SELECT coalesce(sum(pg_table_size(part)), 0) FROM unnest(?::int8[]::oid[]) part",
            row -> row.getLong(1),
            (Object)
                table.relations().stream().mapToLong(CatalogTable.PhysicalRelation::oid).toArray())
        .orElseThrow();
  }

  /**
   * Returns whether the partition {@code relation} may have had rows before it was attached. The
   * WAL stream does not contain such rows.
   */
  public boolean mayHaveRowsBeforeAttach(CatalogTable.PhysicalRelation relation) {
    return relation.fileNode() != 0
        && database.hasRows(
            "SELECT FROM ONLY "
                + relation.name().toSql()
                + " WHERE ? IN (0, xmin::text::int8) LIMIT 1",
            relation.creationXid());
  }

  /** Returns the virtual transaction ids of the transactions that are writing to {@code table}. */
  public Set<String> listWritingTransactions(TableName table) {
    return Set.copyOf(
        database.queryRows(
            """
            WITH RECURSIVE part(oid) AS (
              SELECT to_regclass(?)::oid UNION ALL SELECT inhrelid FROM pg_inherits JOIN part ON inhparent = part.oid)
            SELECT virtualtransaction FROM pg_locks JOIN part ON relation = part.oid
            WHERE mode = 'RowExclusiveLock' AND database = (SELECT oid FROM pg_database WHERE datname = current_database())\
            """,
            row -> row.getString(1),
            table.toSql()));
  }

  private List<CatalogTable> readTables(List<Long> oids) {
    return database.queryRows(
        tablesSql,
        row -> Json.deserialize(row.getString(1), CatalogTable.class),
        config.getDebeziumConfig().publicationName(),
        oids.toArray(Long[]::new));
  }
}
