package io.shoveler.ducklake.catalog;

import static java.util.stream.Collectors.joining;

import io.shoveler.core.ColumnType;
import io.shoveler.core.Sql;
import io.shoveler.core.db.ColumnArrays;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.types.LakeColumn;
import io.shoveler.ducklake.types.LakeTableSchema;
import java.nio.ByteBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A Postgres table that stores a lake table's rows of one schema version until they are flushed to
 * Parquet.
 */
public final class InlinedDataTable {
  /**
   * One version of a row.
   *
   * @param lakeRowId the DuckLake row id
   * @param endSnapshot the id of the snapshot that deleted this version, or {@link Long#MAX_VALUE}
   *     if it is live
   */
  public record InlinedRowVersion(
      long lakeRowId, long beginSnapshot, long endSnapshot, @Nullable Object[] values) {}

  /**
   * A commit that inserted rows.
   *
   * @param snapshotTimeMicros the snapshot time, as in {@link SnapshotCommit.AllocatedSnapshot}; 0
   *     if the snapshot has expired
   * @param endSnapshotsByRowId the end snapshot id of each inserted row that has since been deleted
   */
  public record InlinedInsertCommit(
      long snapshotId, long snapshotTimeMicros, Map<Long, Long> endSnapshotsByRowId) {}

  private static final String VERSION_COLUMNS =
      String.join(
          ", ",
          DuckLakeFormat.ROW_ID_COLUMN,
          DuckLakeFormat.BEGIN_SNAPSHOT_COLUMN,
          DuckLakeFormat.END_SNAPSHOT_COLUMN);

  // Both parameters are the same snapshot id.
  private static final String VISIBLE_AT_SNAPSHOT_SQL =
      "(%1$s <= ? AND (%2$s IS NULL OR %2$s > ?))"
          .formatted(DuckLakeFormat.BEGIN_SNAPSHOT_COLUMN, DuckLakeFormat.END_SNAPSHOT_COLUMN);

  private final DuckLakeCatalog catalog;
  private final String name;
  private final String qualifiedName;
  private final long beginSnapshot;
  private final LakeTableSchema schema;
  private final List<ColumnType> postgresTypes;
  private final String insertSql;

  InlinedDataTable(
      DuckLakeCatalog catalog, String name, long beginSnapshot, LakeTableSchema schema) {
    this.catalog = catalog;
    this.name = name;
    this.qualifiedName = catalog.qualifyTableName(name);
    this.beginSnapshot = beginSnapshot;
    this.schema = schema;
    this.postgresTypes =
        schema.columns().stream()
            .map(column -> InlinedValueCodec.toPostgresType(column.type()))
            .toList();
    // In the select list, unnest streams its values. In FROM, it first materializes each array.
    this.insertSql =
        postgresTypes.stream()
            .map(type ->
                ColumnArrays.buildCastSql(
                    "unnest(" + ColumnArrays.buildPlaceholderSql(type) + ")", type))
            .collect(
                joining(
                    ", ",
                    "INSERT INTO %s SELECT generate_series(?, ?), %s, NULL, "
                        .formatted(qualifiedName, SnapshotCommit.SNAPSHOT_ID_SQL),
                    ""));
  }

  static List<InlinedDataTable> loadAll(
      DuckLakeCatalog catalog,
      PostgresConnection database,
      long tableId,
      LakeSchemaHistory history) {
    return database.queryRows(
        catalog.qualifySql(
            """
            SELECT table_name, coalesce(
              (SELECT max(begin_snapshot) FROM lake.ducklake_schema_versions
                WHERE table_id = i.table_id AND schema_version <= i.schema_version),
              (SELECT min(begin_snapshot) FROM lake.ducklake_table WHERE table_id = i.table_id))
            FROM lake.ducklake_inlined_data_tables i WHERE table_id = ? ORDER BY schema_version\
            """),
        row ->
            new InlinedDataTable(
                catalog, row.getString(1), row.getLong(2), history.getSchemaAt(row.getLong(2))),
        tableId);
  }

  /**
   * Creates and registers the inlined data table for a new schema version. Does nothing if Postgres
   * cannot store these columns.
   */
  static void createTable(
      DuckLakeCatalog catalog,
      PostgresConnection database,
      SnapshotCommit.AllocatedSnapshot allocatedSnapshot,
      long tableId,
      LakeTableSchema schema) {
    if (!InlinedValueCodec.canInline(schema.columns())) {
      return;
    }
    String name = "ducklake_inlined_data_" + tableId + "_" + allocatedSnapshot.schemaVersion();
    String columnDefinitions =
        schema.columns().stream()
            .map(column ->
                Sql.quoteIdentifier(column.name())
                    + " "
                    + InlinedValueCodec.toPostgresType(column.type()).toSql())
            .collect(joining(", "));
    database
        .newBatch()
        .add(
            "CREATE TABLE %s (%s bigint, %s bigint, %s bigint, %s)"
                .formatted(
                    catalog.qualifyTableName(name),
                    DuckLakeFormat.ROW_ID_COLUMN,
                    DuckLakeFormat.BEGIN_SNAPSHOT_COLUMN,
                    DuckLakeFormat.END_SNAPSHOT_COLUMN,
                    columnDefinitions))
        .add(
            catalog.qualifySql(
                "INSERT INTO lake.ducklake_inlined_data_tables (table_id, table_name, schema_version) VALUES (?, ?, ?)"),
            tableId,
            name,
            allocatedSnapshot.schemaVersion())
        .execute();
    new InlinedDataTable(catalog, name, allocatedSnapshot.snapshotId(), schema)
        .prepareForManagement(database);
  }

  public String getName() {
    return name;
  }

  public LakeTableSchema getSchema() {
    return schema;
  }

  /** Inserts rows with consecutive DuckLake row ids, starting at {@code rowIdStart}. */
  public void insertRows(SnapshotCommit commit, long rowIdStart, List<@Nullable Object[]> rows) {
    Object[] parameters = new Object[2 + postgresTypes.size()];
    parameters[0] = rowIdStart;
    parameters[1] = rowIdStart + rows.size() - 1;
    for (int i = 0; i < postgresTypes.size(); i++) {
      int columnIndex = i;
      ColumnType type = schema.columns().get(i).type();
      parameters[2 + i] =
          ColumnArrays.of(
              postgresTypes.get(i),
              rows,
              row -> InlinedValueCodec.encodeValue(type, row[columnIndex]));
    }
    commit.addStep(batch -> batch.add(insertSql, parameters));
  }

  /** Deletes live rows by setting their {@code end_snapshot}. */
  public void endRows(SnapshotCommit commit, long[] lakeRowIds) {
    String sql =
        "UPDATE "
            + qualifiedName
            + " SET "
            + DuckLakeFormat.END_SNAPSHOT_COLUMN
            + " = "
            + SnapshotCommit.SNAPSHOT_ID_SQL
            + " WHERE "
            + DuckLakeFormat.ROW_ID_COLUMN
            + " = ANY(?) AND "
            + DuckLakeFormat.END_SNAPSHOT_COLUMN
            + " IS NULL";
    commit.addStep(batch -> batch.add(sql, (Object) lakeRowIds));
  }

  /**
   * Returns the row versions inserted at or before {@code snapshotId}, including deleted versions.
   */
  public List<InlinedRowVersion> readVersionsUpTo(PostgresConnection database, long snapshotId) {
    return selectVersions(
        database, schema.columns(), DuckLakeFormat.BEGIN_SNAPSHOT_COLUMN + " <= ?", snapshotId);
  }

  /** Returns the row versions that are visible in exactly one of the two snapshots. */
  public List<InlinedRowVersion> readVersionsChangedBetween(
      PostgresConnection database, long fromSnapshotId, long toSnapshotId) {
    return selectVersions(
        database,
        schema.columns(),
        "(%s > ? OR %s > ?) AND %3$s <> %3$s"
            .formatted(
                DuckLakeFormat.BEGIN_SNAPSHOT_COLUMN,
                DuckLakeFormat.END_SNAPSHOT_COLUMN,
                VISIBLE_AT_SNAPSHOT_SQL),
        fromSnapshotId,
        fromSnapshotId,
        fromSnapshotId,
        fromSnapshotId,
        toSnapshotId,
        toSnapshotId);
  }

  /**
   * Returns the commits at or before {@code snapshotId} that have rows in this table, newest first.
   */
  public List<InlinedInsertCommit> readInsertCommits(PostgresConnection database, long snapshotId) {
    return database.queryRows(
        """
        SELECT %2$s, (SELECT %6$s
                      FROM %5$s WHERE snapshot_id = %2$s),
               coalesce(string_agg(int8send(%1$s) || int8send(%3$s), '')
                        FILTER (WHERE %3$s IS NOT NULL), '')
        FROM %4$s WHERE %2$s <= ? GROUP BY 1 ORDER BY 1 DESC\
        """
            .formatted(
                DuckLakeFormat.ROW_ID_COLUMN,
                DuckLakeFormat.BEGIN_SNAPSHOT_COLUMN,
                DuckLakeFormat.END_SNAPSHOT_COLUMN,
                qualifiedName,
                catalog.qualifyTableName("ducklake_snapshot"),
                DuckLakeCatalog.SNAPSHOT_TIME_MICROS_SQL),
        row -> {
          Map<Long, Long> endSnapshotsByRowId = new HashMap<>();
          for (ByteBuffer buffer = ByteBuffer.wrap(row.getBytes(3)); buffer.hasRemaining(); ) {
            endSnapshotsByRowId.put(buffer.getLong(), buffer.getLong());
          }
          return new InlinedInsertCommit(row.getLong(1), row.getLong(2), endSnapshotsByRowId);
        },
        snapshotId);
  }

  /**
   * Returns the rows visible at {@code snapshotId} whose {@code column} equals one of {@code
   * values}.
   */
  public List<InlinedRowVersion> findVersionsByValues(
      PostgresConnection database,
      long snapshotId,
      LakeColumn column,
      List<@Nullable Object> values) {
    ColumnType postgresType = InlinedValueCodec.toPostgresType(column.type());
    return selectVersions(
        database,
        schema.columns(),
        "%s = ANY(%s::%s[]) AND %s"
            .formatted(
                column.getAlias(),
                ColumnArrays.buildPlaceholderSql(postgresType),
                postgresType.toSqlWithoutModifier(),
                VISIBLE_AT_SNAPSHOT_SQL),
        ColumnArrays.of(
            postgresType, values, value -> InlinedValueCodec.encodeValue(column.type(), value)),
        snapshotId,
        snapshotId);
  }

  /** Returns the live rows with these DuckLake row ids. */
  public List<InlinedRowVersion> readLiveRows(PostgresConnection database, long[] lakeRowIds) {
    return selectVersions(
        database,
        schema.columns(),
        DuckLakeFormat.ROW_ID_COLUMN
            + " = ANY(?) AND "
            + DuckLakeFormat.END_SNAPSHOT_COLUMN
            + " IS NULL",
        (Object) lakeRowIds);
  }

  /**
   * Returns {@code _row_id} and {@code _position} of the live rows inserted after {@code
   * snapshotId} and, if {@code includeDeleted}, of the rows deleted after it.
   */
  public List<InlinedRowVersion> readKeysChangedAfter(
      PostgresConnection database, long snapshotId, boolean includeDeleted) {
    if (schema.indexOfColumn(LakeColumn.ROW_ID) < 0) {
      return List.of();
    }
    return selectVersions(
        database,
        List.of(schema.getColumn(LakeColumn.ROW_ID), schema.getColumn(LakeColumn.POSITION)),
        "CASE WHEN %1$s IS NULL THEN %2$s > ? ELSE ? AND %1$s > ? END"
            .formatted(DuckLakeFormat.END_SNAPSHOT_COLUMN, DuckLakeFormat.BEGIN_SNAPSHOT_COLUMN),
        snapshotId,
        includeDeleted,
        snapshotId);
  }

  /**
   * Removes the versions that {@link #readVersionsUpTo} returns for {@code snapshotId}, and returns
   * those of them that were deleted after it.
   */
  public List<InlinedRowVersion> removeFlushedVersions(
      PostgresConnection database, long snapshotId) {
    return database.queryRows(
        "WITH deleted AS (DELETE FROM %s WHERE %s <= ? RETURNING %s) SELECT * FROM deleted WHERE %s > ?"
            .formatted(
                qualifiedName,
                DuckLakeFormat.BEGIN_SNAPSHOT_COLUMN,
                VERSION_COLUMNS,
                DuckLakeFormat.END_SNAPSHOT_COLUMN),
        row -> readVersion(row, List.of()),
        snapshotId,
        snapshotId);
  }

  /** Returns the number of row versions, including deleted versions. */
  public long countVersions(PostgresConnection database) {
    return database
        .queryFirst("SELECT count(*) FROM " + qualifiedName, row -> row.getLong(1))
        .orElseThrow();
  }

  public long countLiveRows(PostgresConnection database) {
    return database
        .queryFirst(
            "SELECT count(*) FROM "
                + qualifiedName
                + " WHERE "
                + DuckLakeFormat.END_SNAPSHOT_COLUMN
                + " IS NULL",
            row -> row.getLong(1))
        .orElseThrow();
  }

  public boolean hasLiveRows(PostgresConnection database) {
    return database.hasRows(
        "SELECT FROM "
            + qualifiedName
            + " WHERE "
            + DuckLakeFormat.END_SNAPSHOT_COLUMN
            + " IS NULL LIMIT 1");
  }

  /**
   * Unregisters this table, which must be empty and superseded. DuckDB would otherwise drop it
   * without creating a snapshot, which breaks every attached reader. Snapshot expiration drops the
   * table when no snapshot references it.
   */
  public void retireTable(SnapshotCommit commit) {
    commit.addSchemaChange(_ -> {});
    commit.addStatement("DELETE FROM lake.ducklake_inlined_data_tables WHERE table_name = ?", name);
    commit.addStatement(
        "INSERT INTO lake.shoveler_retired_table VALUES (?, ?, "
            + SnapshotCommit.SNAPSHOT_ID_SQL
            + ")",
        name,
        beginSnapshot);
  }

  /** Returns the quoted, schema-qualified table name. */
  public String getQualifiedName() {
    return qualifiedName;
  }

  /** Creates the row id index, and installs the trigger that blocks DuckDB's flush. */
  void prepareForManagement(PostgresConnection database) {
    database
        .newBatch()
        .add(
            "CREATE INDEX IF NOT EXISTS %s ON %s (%s)"
                .formatted(
                    Sql.quoteIdentifier("shoveler_" + name),
                    qualifiedName,
                    DuckLakeFormat.ROW_ID_COLUMN))
        .add(catalog.qualifySql("SELECT lake.shoveler_guard(?::regclass)"), qualifiedName)
        .execute();
  }

  private List<InlinedRowVersion> selectVersions(
      PostgresConnection database,
      List<LakeColumn> columns,
      String condition,
      Object... parameters) {
    // Columns are aliased by ordinal, because Postgres case-folds the names of those that DuckDB
    // creates.
    String aliasedTable =
        schema.columns().stream()
            .map(LakeColumn::getAlias)
            .collect(joining(", ", qualifiedName + " t (" + VERSION_COLUMNS + ", ", ")"));
    return database.queryRows(
        "SELECT %s, %s FROM %s WHERE %s"
            .formatted(
                VERSION_COLUMNS,
                columns.stream()
                    .map(InlinedValueCodec::buildSelectExpression)
                    .collect(joining(", ")),
                aliasedTable,
                condition),
        row -> readVersion(row, columns),
        parameters);
  }

  private static InlinedRowVersion readVersion(ResultSet row, List<LakeColumn> columns)
      throws SQLException {
    @Nullable Object[] values = new Object[columns.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = InlinedValueCodec.decodeValue(columns.get(i).type(), row, 4 + i);
    }
    long endSnapshot = row.getLong(3);
    return new InlinedRowVersion(
        row.getLong(1), row.getLong(2), endSnapshot == 0 ? Long.MAX_VALUE : endSnapshot, values);
  }
}
