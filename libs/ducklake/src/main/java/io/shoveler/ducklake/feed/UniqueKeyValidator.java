package io.shoveler.ducklake.feed;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import io.shoveler.core.ColumnType;
import io.shoveler.core.RowId;
import io.shoveler.core.RowIdEncoder;
import io.shoveler.core.Sql;
import io.shoveler.core.TypeKind;
import io.shoveler.core.db.PostgresConnection;
import io.shoveler.ducklake.catalog.DataFile;
import io.shoveler.ducklake.catalog.DuckLakeCatalog;
import io.shoveler.ducklake.catalog.InlinedDataTable;
import io.shoveler.ducklake.parquet.DuckDbRows;
import io.shoveler.ducklake.parquet.DuckDbSession;
import io.shoveler.ducklake.types.DuckDbValues;
import io.shoveler.ducklake.types.LakeColumn;
import io.shoveler.ducklake.types.LakeTableSchema;
import io.shoveler.ducklake.write.LakeContext;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Finds duplicate and NULL keys, because DuckLake enforces no key constraint. Given the new rows,
 * it reads only the files whose column statistics may contain their keys.
 */
final class UniqueKeyValidator {
  private static final int FILES_PER_QUERY = 16;

  private final RowKeyExtractor keyExtractor;
  private final boolean keyIsRowId;
  private final LakeColumn firstKeyColumn;
  private final @Nullable List<@Nullable Object[]> candidateKeys;

  /**
   * Creates a validator for the key columns at {@code keyIndexes}.
   *
   * @param candidateRows the rows whose keys to check, which must not contain NULL; null checks all
   *     keys
   */
  UniqueKeyValidator(
      LakeTableSchema schema,
      List<Integer> keyIndexes,
      @Nullable List<@Nullable Object[]> candidateRows) {
    this.keyExtractor = new RowKeyExtractor(schema, keyIndexes);
    this.keyIsRowId = keyIndexes.isEmpty();
    this.firstKeyColumn = keyExtractor.getColumns().getFirst();
    this.candidateKeys =
        candidateRows == null || keyIsRowId
            ? null
            : candidateRows.stream().map(keyExtractor::extractKeyValues).toList();
  }

  /** Returns the row versions of {@code inlinedTable} that may have a candidate key. */
  List<InlinedDataTable.InlinedRowVersion> readCandidateVersions(
      PostgresConnection database, InlinedDataTable inlinedTable, long snapshotId) {
    TypeKind kind = firstKeyColumn.type().kind();
    // Other types are stored as text, whose representation differs between writers.
    boolean comparable = kind.isInteger() || kind == TypeKind.TEXT || kind == TypeKind.UUID;
    return candidateKeys != null
            && comparable
            && inlinedTable.getSchema().columns().contains(firstKeyColumn)
        ? inlinedTable.findVersionsByValues(
            database, snapshotId, firstKeyColumn, Lists.transform(candidateKeys, row -> row[0]))
        : inlinedTable.readVersionsChangedBetween(database, -1, snapshotId);
  }

  /** Returns the {@code files} that may contain a candidate key. */
  List<DataFile> pruneFiles(
      DuckLakeCatalog catalog, PostgresConnection database, long tableId, List<DataFile> files) {
    TypeKind kind = firstKeyColumn.type().kind();
    if (candidateKeys == null
        || !(kind.isInteger()
            || Set.of(
                    TypeKind.TEXT,
                    TypeKind.UUID,
                    TypeKind.NUMERIC,
                    TypeKind.DATE,
                    TypeKind.TIMESTAMP,
                    TypeKind.TIMESTAMPTZ)
                .contains(kind))) {
      return files;
    }
    NavigableSet<RowId> lookupKeys =
        new TreeSet<>(Lists.transform(candidateKeys, row -> encodeOrdered(row[0])));
    Set<Long> excludedFileIds = new HashSet<>();
    database
        .newBatch()
        .addQuery(
            catalog.qualifySql(
                """
                SELECT data_file_id, min_value, max_value FROM lake.ducklake_file_column_stats
                WHERE table_id = ? AND column_id = ? AND min_value IS NOT NULL AND max_value IS NOT NULL\
                """),
            row -> {
              RowId ceilingKey =
                  lookupKeys.ceiling(
                      encodeOrdered(
                          DuckDbValues.parseValue(firstKeyColumn.type(), row.getString(2))));
              if (ceilingKey == null
                  || ceilingKey.compareTo(
                          encodeOrdered(
                              DuckDbValues.parseValue(firstKeyColumn.type(), row.getString(3))))
                      > 0) {
                excludedFileIds.add(row.getLong(1));
              }
            },
            tableId,
            firstKeyColumn.id())
        .execute();
    return files.stream().filter(file -> !excludedFileIds.contains(file.id())).toList();
  }

  /**
   * Returns whether two rows of {@code parts} have the same key, or a key contains NULL. Only the
   * keys are stored on disk.
   */
  boolean hasViolation(LakeContext lake, List<RowVersionSet> parts) {
    if (parts.isEmpty()) {
      return false;
    }
    String keyTable = "memory.main." + Sql.quoteIdentifier("keys " + UUID.randomUUID());
    try (DuckDbSession session = lake.openSession()) {
      session.executeSql(
          "CREATE TABLE "
              + keyTable
              + " AS "
              + DuckDbRows.stageRows(session, keyExtractor.getColumns(), List.of()));
      try {
        Lists.partition(parts, FILES_PER_QUERY)
            .forEach(partBatch -> insertKeys(lake, partBatch, keyTable));
        AtomicBoolean violationFound = new AtomicBoolean();
        session.queryRows(
            "SELECT 1 FROM %s GROUP BY %s HAVING count(*) > 1 OR %s LIMIT 1"
                .formatted(
                    keyTable,
                    keyExtractor.joinAliases(),
                    keyExtractor.getColumns().stream()
                        .map(column -> column.getAlias() + " IS NULL")
                        .collect(joining(" OR "))),
            _ -> violationFound.set(true));
        return violationFound.get();
      } finally {
        session.executeSql("DROP TABLE " + keyTable);
      }
    }
  }

  private void insertKeys(LakeContext lake, List<RowVersionSet> parts, String keyTable) {
    try (DuckDbSession session = lake.openSession()) {
      String filter =
          candidateKeys == null
              ? ""
              : "SEMI JOIN (%s) USING (%s)"
                  .formatted(
                      DuckDbRows.stageRows(session, keyExtractor.getColumns(), candidateKeys),
                      keyExtractor.joinAliases());
      // A file scan requires at least one column in addition to the row id.
      List<LakeColumn> scanColumns =
          keyIsRowId
              ? List.of(LakeColumn.of(0, 0, "", ColumnType.BOOLEAN, null))
              : keyExtractor.getColumns();
      session.executeSql(
          "INSERT INTO %s SELECT %s FROM (%s) %s"
              .formatted(
                  keyTable,
                  keyExtractor.joinAliases(),
                  RowVersionSet.buildSelectQueries(session, parts, scanColumns, 0)
                      .collect(joining(" UNION ALL ")),
                  filter));
    }
  }

  private RowId encodeOrdered(@Nullable Object value) {
    return RowIdEncoder.of(List.of(firstKeyColumn.type()), new Object[] {value});
  }
}
