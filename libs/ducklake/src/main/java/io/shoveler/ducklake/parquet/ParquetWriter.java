package io.shoveler.ducklake.parquet;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.shoveler.core.ColumnType;
import io.shoveler.core.Sql;
import io.shoveler.core.TypeKind;
import io.shoveler.ducklake.catalog.DataFile;
import io.shoveler.ducklake.catalog.LakeTable;
import io.shoveler.ducklake.catalog.PositionDeletes;
import io.shoveler.ducklake.catalog.UncommittedFile;
import io.shoveler.ducklake.types.LakeColumn;
import io.shoveler.ducklake.types.LakeTypes;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Writes the rows of a query, in order, to one durable Parquet file of a table. */
public final class ParquetWriter {
  private static final long ROW_GROUP_BYTES = 32 << 20;
  private static final int MIN_ROW_GROUP_ROWS = 2048;
  private static final int MAX_ROW_GROUP_ROWS = 122_880;

  // Attempting a larger dictionary on every column of unique values costs 20% of the write time.
  private static final int MAX_DICTIONARY_SIZE = 4096;

  private final DuckDbSession session;
  private final LakeTable table;

  public ParquetWriter(DuckDbSession session, LakeTable table) {
    this.session = session;
    this.table = table;
  }

  /**
   * Writes a data file.
   *
   * @param query selects {@code columns} by alias
   * @param rowBytes the approximate row size, which limits the row group size so that a lookup of
   *     one large row reads few others
   */
  public UncommittedFile writeDataFile(
      String partitionDirectory,
      List<LakeColumn> columns,
      String query,
      int rowCount,
      long rowBytes) {
    long rowGroupSize =
        Math.max(
            MIN_ROW_GROUP_ROWS, Math.min(MAX_ROW_GROUP_ROWS, ROW_GROUP_BYTES / (rowBytes + 1)));
    Map<Long, Boolean> hasNanByColumnId = findNanColumns(columns, query);
    // DuckDB's dictionary encoding treats -0.0 and 0.0 as equal, so disable it if -0.0 occurs.
    String options =
        "ROW_GROUP_SIZE %s, DICTIONARY_SIZE_LIMIT %s"
            .formatted(
                rowGroupSize,
                hasNegativeZero(columns, query) ? 0 : Math.min(MAX_DICTIONARY_SIZE, rowCount / 8));
    return writeFile(
        table.generateFilePath(partitionDirectory, ".parquet"),
        columns,
        query,
        options,
        hasNanByColumnId);
  }

  /** Writes the delete file of a data file, which has at most one. */
  public UncommittedFile writeDeleteFile(String dataFileLocation, PositionDeletes deletes) {
    return writeDeleteFile(dataFileLocation, deletes, stagingTable -> stagingTable);
  }

  /**
   * Writes a delete file with the entries of the existing one, if any, plus {@code
   * additionalDeletes}. The two must be disjoint.
   */
  public UncommittedFile writeMergedDeleteFile(DataFile file, PositionDeletes additionalDeletes) {
    DataFile.DeleteFile existingDeleteFile = file.deleteFile();
    if (existingDeleteFile == null) {
      return writeDeleteFile(file.location(), additionalDeletes);
    }
    // The existing file may lack the snapshot id column.
    return writeDeleteFile(
        file.location(),
        additionalDeletes,
        stagingTable ->
            """
            (SELECT pos, coalesce(%1$s, %2$s) AS %1$s
             FROM (FROM read_parquet(%3$s, hive_partitioning = false) t (path, pos)
                   UNION ALL BY NAME FROM %4$s) ORDER BY pos)\
            """
                .formatted(
                    LakeColumn.SNAPSHOT_ID.name(),
                    existingDeleteFile.beginSnapshot(),
                    session.toFileLiteral(existingDeleteFile.location()),
                    stagingTable));
  }

  private UncommittedFile writeDeleteFile(
      String dataFileLocation,
      PositionDeletes unsortedDeletes,
      UnaryOperator<String> mergeWithExisting) {
    PositionDeletes deletes = unsortedDeletes.sortAndDeduplicate();
    String stagingTable =
        session.createStagingTable(
            "pos bigint, " + LakeColumn.SNAPSHOT_ID.name() + " bigint",
            appender -> {
              for (int i = 0; i < deletes.size(); i++) {
                appender
                    .beginRow()
                    .append((long) deletes.getRowNumber(i))
                    .append(deletes.getSnapshotId(i))
                    .endRow();
              }
            });
    List<LakeColumn> columns =
        List.of(
            LakeColumn.of(2147483646, 0, "file_path", ColumnType.TEXT, null),
            LakeColumn.of(2147483645, 1, "pos", ColumnType.INT64, null),
            LakeColumn.SNAPSHOT_ID);
    UncommittedFile file =
        writeFile(
            table.generateFilePath("", "-delete.parquet"),
            columns,
            // The enum cast avoids copying and hashing the path for every row.
            "SELECT %1$s::enum(%1$s) AS %2$s, pos AS %3$s, %4$s AS %5$s FROM %6$s"
                .formatted(
                    Sql.quoteLiteral(dataFileLocation),
                    columns.get(0).getAlias(),
                    columns.get(1).getAlias(),
                    LakeColumn.SNAPSHOT_ID.name(),
                    LakeColumn.SNAPSHOT_ID.getAlias(),
                    mergeWithExisting.apply(stagingTable)),
            "DICTIONARY_SIZE_LIMIT 0",
            Map.of());
    session.executeSql("DROP TABLE " + stagingTable);
    return file;
  }

  private boolean hasNegativeZero(List<LakeColumn> columns, String query) {
    List<String> predicates = new ArrayList<>();
    for (LakeColumn column : columns) {
      if (LakeTypes.isFloat(column.type())) {
        predicates.add("(%1$s = 0 AND signbit(%1$s))".formatted(column.getAlias()));
      } else if (column.type().kind() == TypeKind.ARRAY
          && LakeTypes.isFloat(column.type().getInnerType())) {
        predicates.add(
            "len(list_filter(%s, lambda f: f = 0 AND signbit(f))) > 0"
                .formatted(column.getAlias()));
      }
    }
    AtomicBoolean hasMatch = new AtomicBoolean();
    if (!predicates.isEmpty()) {
      session.queryRows(
          "SELECT 1 FROM (%s) WHERE %s LIMIT 1".formatted(query, String.join(" OR ", predicates)),
          _ -> hasMatch.set(true));
    }
    return hasMatch.get();
  }

  /**
   * Returns whether each float column contains NaN. DuckDB's own statistic covers only the last row
   * group.
   */
  private Map<Long, Boolean> findNanColumns(List<LakeColumn> columns, String query) {
    List<LakeColumn> floatColumns =
        columns.stream().filter(column -> LakeTypes.isFloat(column.type())).toList();
    Map<Long, Boolean> hasNanByColumnId = new HashMap<>();
    if (!floatColumns.isEmpty()) {
      session.queryRows(
          floatColumns.stream()
              .map(column -> "bool_or(isnan(" + column.getAlias() + "))")
              .collect(joining(", ", "SELECT ", " FROM (" + query + ")")),
          row -> {
            for (int i = 0; i < floatColumns.size(); i++) {
              hasNanByColumnId.put(floatColumns.get(i).id(), row.getBoolean(i + 1));
            }
          });
    }
    return hasNanByColumnId;
  }

  private UncommittedFile writeFile(
      String path,
      List<LakeColumn> columns,
      String query,
      String options,
      Map<Long, Boolean> hasNanByColumnId) {
    String selectList =
        columns.stream()
            .map(column ->
                column.getAlias() + " AS " + Sql.quoteIdentifier(getParquetColumnName(column)))
            .collect(joining(", "));
    return session
        .getStore()
        .writeFile(
            table.directory() + path,
            file -> {
              List<UncommittedFile> writtenFiles = new ArrayList<>();
              session.queryRows(
                  "COPY (SELECT %s FROM (%s)) TO %s (FORMAT parquet, PARQUET_VERSION V2, FIELD_IDS {%s}, RETURN_STATS, WRITE_BLOOM_FILTER false, %s)"
                      .formatted(
                          selectList,
                          query,
                          Sql.quoteLiteral(file.toString()),
                          formatFieldIds(columns),
                          options),
                  row -> writtenFiles.add(readFileMetadata(path, columns, row, hasNanByColumnId)));
              return writtenFiles.getFirst();
            });
  }

  /**
   * Renames a column called {@code file_row_number}, which conflicts with the row number option of
   * {@code read_parquet}. Readers match columns by field id.
   */
  private static String getParquetColumnName(LakeColumn column) {
    return LakeColumn.foldCase(column.name()).equals("file_row_number")
        ? "_ducklake_renamed_" + column.name()
        : column.name();
  }

  private static String formatFieldIds(List<LakeColumn> columns) {
    return columns.stream()
        .map(column ->
            Sql.quoteLiteral(getParquetColumnName(column))
                + ": "
                + (column.children().isEmpty()
                    ? column.id()
                    : "{__duckdb_field_id: "
                        + column.id()
                        + ", "
                        + formatFieldIds(column.children())
                        + "}"))
        .collect(joining(", "));
  }

  private static UncommittedFile readFileMetadata(
      String path, List<LakeColumn> columns, ResultSet row, Map<Long, Boolean> hasNanByColumnId)
      throws SQLException {
    Map<?, ?> statsByColumnName = (Map<?, ?>) row.getObject("column_statistics");
    List<UncommittedFile.FileColumnStats> stats = new ArrayList<>();
    UncommittedFile.SnapshotIdRange snapshotRange = null;
    for (LakeColumn column : columns) {
      Map<?, ?> rawStats =
          statsByColumnName.get(Sql.quoteIdentifier(getParquetColumnName(column)))
                  instanceof Map<?, ?> map
              ? map
              : Map.of();
      if (column.equals(LakeColumn.SNAPSHOT_ID)) {
        snapshotRange =
            new UncommittedFile.SnapshotIdRange(
                requireNonNull(getLongStat(rawStats, "min")),
                requireNonNull(getLongStat(rawStats, "max")));
      } else if (!column.children().isEmpty()) {
        column
            .streamWithDescendants()
            .filter(field -> field.children().isEmpty())
            .forEach(leaf ->
                stats.add(
                    new UncommittedFile.FileColumnStats(
                        leaf.id(), null, null, null, null, null, null)));
      } else if (!column.equals(LakeColumn.LAKE_ROW_ID)) {
        Long nullCount = getLongStat(rawStats, "null_count");
        stats.add(
            new UncommittedFile.FileColumnStats(
                column.id(),
                getLongStat(rawStats, "column_size_bytes"),
                nullCount == null ? null : row.getLong("count") - nullCount,
                nullCount,
                getBoundStat(rawStats, "min"),
                getBoundStat(rawStats, "max"),
                hasNanByColumnId.get(column.id())));
      }
    }
    return new UncommittedFile(
        path,
        row.getInt("count"),
        row.getLong("file_size_bytes"),
        row.getLong("footer_size_bytes"),
        stats,
        snapshotRange);
  }

  private static @Nullable Long getLongStat(Map<?, ?> stats, String name) {
    return stats.get(name) instanceof String text ? Long.valueOf(text) : null;
  }

  private static @Nullable String getBoundStat(Map<?, ?> stats, String name) {
    return stats.get(name) instanceof String text && text.indexOf(0) < 0 ? text : null;
  }
}
