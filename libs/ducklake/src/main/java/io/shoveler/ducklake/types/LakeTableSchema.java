package io.shoveler.ducklake.types;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Iterables;
import com.google.common.net.PercentEscaper;
import io.shoveler.core.BadDataException;
import io.shoveler.core.ColumnValues;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.TableName;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One version of a table's columns and partition spec. A row is an array of values in column order.
 *
 * @param partitionId null if the table is unpartitioned or the partition spec is not committed yet
 */
public record LakeTableSchema(
    List<LakeColumn> columns, List<PartitionKey> partitionKeys, @Nullable Long partitionId) {
  public static final LakeTableSchema EMPTY = new LakeTableSchema(List.of(), List.of(), null);

  private static final PercentEscaper ESCAPER = new PercentEscaper("-_.~", false);
  private static final int MAX_DIRECTORY_NAME_LENGTH = 200;

  /** Returns the index of the column with {@code name}, ignoring case, or -1 if there is none. */
  public int indexOfColumn(String name) {
    String foldedName = LakeColumn.foldCase(name);
    return Iterables.indexOf(
        columns, column -> LakeColumn.foldCase(column.name()).equals(foldedName));
  }

  /** Returns the index of the column with {@code columnId}, or -1 if there is none. */
  public int indexOfColumn(long columnId) {
    return Iterables.indexOf(columns, column -> column.id() == columnId);
  }

  public LakeColumn getColumn(String name) {
    return columns.get(indexOfColumn(name));
  }

  /**
   * Returns this schema with the partition spec that the {@code partition-by} expressions define.
   */
  public LakeTableSchema withPartitioning(TableName table, List<String> expressions) {
    List<PartitionKey> keys =
        expressions.stream()
            .map(expression -> PartitionKey.parseExpression(table, expression, columns))
            .toList();
    return keys.equals(partitionKeys) ? this : new LakeTableSchema(columns, keys, null);
  }

  /** Rejects a partition spec that Shoveler cannot write. */
  public void checkPartitioning(TableName table) {
    for (PartitionKey key : partitionKeys) {
      int columnIndex = indexOfColumn(key.columnId());
      if (columnIndex < 0) {
        throw new ShovelerException(
            "Table "
                + table
                + " is partitioned by a column that is being dropped or whose type is changing."
                + " Set table.<name>.partition-by to the new partitioning.");
      }
      key.checkColumnType(table, columns.get(columnIndex));
    }
  }

  /** Rejects a row whose partition value cannot be stored in the catalog. */
  public void checkPartitionValues(@Nullable Object[] row) {
    for (PartitionKey key : partitionKeys) {
      int columnIndex = indexOfColumn(key.columnId());
      if (key.isIdentity() && row[columnIndex] instanceof String text && text.indexOf(0) >= 0) {
        throw new BadDataException(
            columns.get(columnIndex).name(),
            "a partition value cannot contain the character NUL",
            "Partition by bucket(N, column) in table.<name>.partition-by");
      }
    }
  }

  /** Groups rows by their partition values, preserving their order. */
  public Map<List<@Nullable String>, List<@Nullable Object[]>> groupByPartition(
      List<@Nullable Object[]> rows) {
    if (partitionKeys.isEmpty()) {
      return Map.of(List.of(), rows);
    }
    int[] columnIndexes =
        partitionKeys.stream().mapToInt(key -> indexOfColumn(key.columnId())).toArray();
    Map<List<@Nullable String>, List<@Nullable Object[]>> partitions = new LinkedHashMap<>();
    for (@Nullable Object[] row : rows) {
      List<@Nullable String> values = new ArrayList<>(columnIndexes.length);
      for (int i = 0; i < columnIndexes.length; i++) {
        Object value = row[columnIndexes[i]];
        values.add(
            value == null
                ? null
                : partitionKeys.get(i).applyTransform(columns.get(columnIndexes[i]).type(), value));
      }
      partitions.computeIfAbsent(values, _ -> new ArrayList<>()).add(row);
    }
    return Collections.unmodifiableMap(partitions);
  }

  /**
   * Returns a partition's Hive-style path relative to the table's directory, formatted as DuckDB
   * does.
   */
  public String buildPartitionPath(List<@Nullable String> partitionValues) {
    StringBuilder path = new StringBuilder();
    Set<String> usedLabels = new HashSet<>();
    for (int i = 0; i < partitionKeys.size(); i++) {
      LakeColumn column = columns.get(indexOfColumn(partitionKeys.get(i).columnId()));
      String label = partitionKeys.get(i).getDirectoryLabel(column);
      if (!usedLabels.add(LakeColumn.foldCase(label))) {
        label += "_" + column.name();
      }
      String directoryName =
          ESCAPER.escape(label)
              + "="
              + ESCAPER.escape(
                  requireNonNullElse(partitionValues.get(i), "__HIVE_DEFAULT_PARTITION__"));
      // File systems limit name length. Truncation is safe, because readers do not parse the path.
      path.append(directoryName, 0, Math.min(directoryName.length(), MAX_DIRECTORY_NAME_LENGTH))
          .append('/');
    }
    return path.toString();
  }

  /** Returns a function that converts rows of {@code olderSchema} to this schema. */
  public UnaryOperator<@Nullable Object[]> createRowConverter(LakeTableSchema olderSchema) {
    int[] columnIndexes =
        columns.stream().mapToInt(column -> olderSchema.indexOfColumn(column.id())).toArray();
    return oldRow -> {
      @Nullable Object[] row = new Object[columnIndexes.length];
      for (int i = 0; i < row.length; i++) {
        LakeColumn column = columns.get(i);
        Object value = columnIndexes[i] < 0 ? null : oldRow[columnIndexes[i]];
        if (value != null) {
          row[i] =
              ColumnValues.convertValue(
                  value, olderSchema.columns.get(columnIndexes[i]).type(), column.type());
        } else if (columnIndexes[i] < 0 && column.initialDefault() != null) {
          row[i] = DuckDbValues.parseValue(column.type(), column.initialDefault());
        }
      }
      return row;
    };
  }
}
