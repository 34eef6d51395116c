package io.shoveler.ducklake.write;

import io.shoveler.core.ColumnValues;
import io.shoveler.ducklake.catalog.LakeTable;
import io.shoveler.ducklake.catalog.UncommittedFile;
import io.shoveler.ducklake.index.FileIndex;
import io.shoveler.ducklake.index.RowIdSorter;
import io.shoveler.ducklake.parquet.DuckDbRows;
import io.shoveler.ducklake.parquet.DuckDbSession;
import io.shoveler.ducklake.parquet.ParquetWriter;
import io.shoveler.ducklake.settings.CompactionSettings;
import io.shoveler.ducklake.types.LakeColumn;
import io.shoveler.ducklake.types.LakeTableSchema;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes in-memory rows to sorted, indexed data files: one per partition, or more if the rows are
 * large.
 */
public final class SortedFileWriter {
  /** A written data file, and its rows in file order. */
  public record WrittenDataFile(
      UncommittedFile file,
      List<@Nullable String> partitionValues,
      List<@Nullable Object[]> rows) {}

  private static final long MAX_LARGE_ROW_BYTES_PER_FILE = 16 << 20;

  private SortedFileWriter() {}

  /**
   * Sorts {@code rows} by row id, writes them, and caches the index of each file.
   *
   * @param columns the schema's columns, followed by any internal DuckLake columns that the rows
   *     contain
   * @param sizeBytes the total {@link #estimateSizeBytes} of the rows
   */
  public static List<WrittenDataFile> writeFiles(
      LakeContext lake,
      LakeTable table,
      LakeTableSchema schema,
      List<LakeColumn> columns,
      List<@Nullable Object[]> rows,
      long sizeBytes) {
    int rowIdIndex = schema.indexOfColumn(LakeColumn.ROW_ID);
    int positionIndex = schema.indexOfColumn(LakeColumn.POSITION);
    List<@Nullable Object[]> sortedRows =
        rowIdIndex < 0
            ? rows
            : RowIdSorter.sortByRowId(rows, row -> FileIndex.toRowIdBytes(row[rowIdIndex]));
    List<WrittenDataFile> writtenFiles = new ArrayList<>();
    schema
        .groupByPartition(sortedRows)
        .forEach((partitionValues, partitionRows) -> {
          for (List<@Nullable Object[]> fileRows : splitLargeRows(partitionRows, sizeBytes)) {
            UncommittedFile file;
            try (DuckDbSession session = lake.openSession()) {
              file =
                  new ParquetWriter(session, table)
                      .writeDataFile(
                          schema.buildPartitionPath(partitionValues),
                          columns,
                          DuckDbRows.stageRows(session, columns, fileRows),
                          fileRows.size(),
                          sizeBytes / rows.size());
            }
            if (rowIdIndex >= 0) {
              lake.indexCache()
                  .buildIndex(
                      table.directory() + file.path(),
                      file.recordCount(),
                      indexBuilder -> {
                        for (int rowNumber = 0; rowNumber < fileRows.size(); rowNumber++) {
                          indexBuilder.addRow(
                              fileRows.get(rowNumber)[rowIdIndex],
                              fileRows.get(rowNumber)[positionIndex],
                              rowNumber);
                        }
                      });
            }
            writtenFiles.add(new WrittenDataFile(file, partitionValues, fileRows));
          }
        });
    return writtenFiles;
  }

  /**
   * Splits large rows across files to limit memory. DuckDB needs five times a row group's size to
   * write it, and its minimum row group is 2,048 rows.
   */
  private static List<List<@Nullable Object[]>> splitLargeRows(
      List<@Nullable Object[]> rows, long sizeBytes) {
    List<List<@Nullable Object[]>> chunks = new ArrayList<>();
    int startIndex = 0;
    long largeRowBytes = 0;
    for (int i = 0; sizeBytes > MAX_LARGE_ROW_BYTES_PER_FILE && i < rows.size(); i++) {
      if (largeRowBytes > MAX_LARGE_ROW_BYTES_PER_FILE) {
        chunks.add(rows.subList(startIndex, i));
        startIndex = i;
        largeRowBytes = 0;
      }
      long rowBytes = estimateSizeBytes(rows.get(i));
      largeRowBytes += rowBytes > CompactionSettings.LARGE_ROW_BYTES ? rowBytes : 0;
    }
    chunks.add(rows.subList(startIndex, rows.size()));
    return chunks;
  }

  /** Returns the approximate heap size of a row. */
  public static long estimateSizeBytes(@Nullable Object[] row) {
    long sizeBytes = 0;
    for (Object value : row) {
      sizeBytes += ColumnValues.estimateSizeBytes(value);
    }
    return sizeBytes;
  }
}
