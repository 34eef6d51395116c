package io.shoveler.streams.compiler;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.Iterables;
import io.shoveler.core.ColumnType;
import io.shoveler.core.TableName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A table that stream tables can read.
 *
 * @param target the id of the target that stores the table
 * @param local whether SQL in the stream tables' database can read the table by its name
 * @param key the ids of the columns of its unique key, or empty if it has none
 * @param incarnationId changes when the table is replaced by one with different column ids
 */
public record InputTable(
    @JsonProperty("target") String target,
    @JsonProperty("name") TableName name,
    @JsonProperty("local") boolean local,
    @JsonProperty("columns") List<InputColumn> columns,
    @JsonProperty("key") List<Integer> key,
    @JsonProperty("lineage") long incarnationId) {
  /** The target id of inputs that are stream tables themselves. */
  public static final String STREAM_TARGET = "stream";

  /**
   * Precedes the lake's target id for tables that are captured from the change feed instead of by a
   * sink.
   */
  public static final String FEED_PREFIX = "feed:";

  /** Describes a table that is never replaced. */
  public InputTable(
      String target, TableName name, boolean local, List<InputColumn> columns, List<Integer> key) {
    this(target, name, local, columns, key, 0);
  }

  /** A column. Its id is stable across renames and is never reused. */
  public record InputColumn(
      @JsonProperty("id") int id,
      @JsonProperty("name") String name,
      @JsonProperty("type") ColumnType type,
      @JsonProperty("required") boolean required) {}

  /** Returns the id of the target whose stream tables can read the tables of {@code target}. */
  public static String stripFeedPrefix(String target) {
    return target.startsWith(FEED_PREFIX) ? target.substring(FEED_PREFIX.length()) : target;
  }

  /** Returns the index of the column with {@code columnId}, or -1 if there is none. */
  public int indexOfColumn(int columnId) {
    return Iterables.indexOf(columns, column -> column.id == columnId);
  }

  public boolean isSameTable(InputTable other) {
    return target.equals(other.target)
        && name.equals(other.name)
        && incarnationId == other.incarnationId;
  }

  /**
   * Returns this table with the column names of {@code original}. As in a view, a query keeps the
   * names that its columns had when it was first compiled.
   */
  public InputTable withColumnNamesOf(InputTable original) {
    Set<String> usedNames = new HashSet<>();
    for (InputColumn column : original.columns) {
      if (indexOfColumn(column.id) >= 0) {
        usedNames.add(column.name);
      }
    }
    List<InputColumn> renamedColumns = new ArrayList<>();
    for (InputColumn column : columns) {
      int originalIndex = original.indexOfColumn(column.id);
      if (originalIndex >= 0) {
        renamedColumns.add(
            new InputColumn(
                column.id, original.columns.get(originalIndex).name, column.type, column.required));
      } else if (!usedNames.contains(column.name) || key.contains(column.id)) {
        renamedColumns.add(column);
      }
    }
    return new InputTable(target, name, local, renamedColumns, key, incarnationId);
  }
}
