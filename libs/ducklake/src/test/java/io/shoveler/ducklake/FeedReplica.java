package io.shoveler.ducklake;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import io.shoveler.core.ColumnValues;
import io.shoveler.ducklake.feed.ChangeFeed;
import io.shoveler.ducklake.feed.FeedOffset;
import io.shoveler.ducklake.feed.RowChange;
import io.shoveler.ducklake.feed.SnapshotLog;
import io.shoveler.ducklake.feed.SnapshotRowScan;
import io.shoveler.ducklake.feed.TableDiff;
import io.shoveler.ducklake.types.DuckDbValues;
import io.shoveler.ducklake.types.LakeTableSchema;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * An in-memory replica of a table that is maintained only from the change feed, and validates each
 * change.
 */
final class FeedReplica {
  private final ChangeFeed feed;
  private final long tableId;
  private final ListMultimap<Long, List<Object>> rows = ArrayListMultimap.create();
  private LakeTableSchema schema = LakeTableSchema.EMPTY;
  private boolean tracksRowIds = true;
  FeedOffset offset;

  /** Creates a replica of a table that is empty at {@code offset}. */
  FeedReplica(ChangeFeed feed, long tableId, FeedOffset offset) {
    this.feed = feed;
    this.tableId = tableId;
    this.offset = offset;
  }

  /** Creates a replica from the current rows of {@code tableName}. */
  static FeedReplica of(ChangeFeed feed, String tableName) {
    feed.readSnapshotLog(Long.MAX_VALUE);
    long tableId =
        feed.listTables().stream()
            .filter(entry -> entry.name().name().equals(tableName))
            .findFirst()
            .orElseThrow()
            .id();
    FeedReplica replica = new FeedReplica(feed, tableId, feed.readCurrentOffset(tableId));
    SnapshotRowScan scan = feed.readRows(tableId, replica.offset, replica.offset.snapshotId());
    replica.schema = scan.getSchema();
    scan.forEachRow(
        SnapshotRowScan.RowScanCursor.START,
        (row, values, _) -> replica.rows.put(row, toComparableRow(values)));
    return replica;
  }

  long getTableId() {
    return tableId;
  }

  /** Identifies rows only by their values from now on. */
  void stopTrackingRowIds() {
    List<List<Object>> allRows = List.copyOf(rows.values());
    rows.clear();
    rows.putAll(0L, allRows);
    tracksRowIds = false;
  }

  private long toTrackedRowId(long lakeRowId) {
    return tracksRowIds ? lakeRowId : 0;
  }

  /** Advances to the newest snapshot, and returns the number of changes. */
  int catchUp() {
    SnapshotLog log = feed.readSnapshotLog(offset.snapshotId());
    return log.planStepsAroundRewrites(tableId, offset).stream()
        .mapToInt(snapshotId -> advanceTo(log, snapshotId))
        .sum();
  }

  /** Advances to {@code snapshotId}, and returns the number of changes. */
  int advanceTo(SnapshotLog log, long snapshotId) {
    TableDiff diff = feed.diffTable(tableId, log, offset, snapshotId, snapshotId);
    evolveSchema(diff.getSchema());
    List<Long> changedRowIds = new ArrayList<>();
    offset =
        diff.forEachChange(
            List.of(),
            change -> {
              changedRowIds.add(change.lakeRowId());
              List<Object> before = toComparableRow(change.before());
              if (before != null) {
                assertThat(rows.remove(toTrackedRowId(change.lakeRowId()), before))
                    .as("%s before %s", before, snapshotId)
                    .isTrue();
              }
              assertThat(toComparableRow(change.after())).isNotEqualTo(before);
              if (change.after() != null) {
                rows.put(toTrackedRowId(change.lakeRowId()), toComparableRow(change.after()));
              }
            });
    assertThat(changedRowIds)
        .filteredOn(id -> tracksRowIds && id < RowChange.FIRST_NON_UNIQUE_ROW_ID)
        .doesNotHaveDuplicates();
    return changedRowIds.size();
  }

  /**
   * Asserts that the replica contains exactly the {@code expected} rows.
   *
   * @param expected DuckDB's text representation of each row's id, followed by its values
   */
  void assertRowsEqual(List<List<String>> expected, String description) {
    Multiset<Map.Entry<Long, List<Object>>> expectedRows = HashMultiset.create();
    for (List<String> row : expected) {
      Object[] values = new Object[schema.columns().size()];
      assertThat(row).hasSize(values.length + 1);
      Arrays.setAll(
          values,
          i ->
              row.get(i + 1) == null
                  ? null
                  : DuckDbValues.parseValue(schema.columns().get(i).type(), row.get(i + 1)));
      expectedRows.add(
          Map.entry(toTrackedRowId(Long.parseLong(row.getFirst())), toComparableRow(values)));
    }
    assertThat(Multisets.difference(expectedRows, HashMultiset.create(rows.entries())))
        .as(description)
        .isEmpty();
    assertThat(rows.size()).as(description).isEqualTo(expected.size());
    assertThat(offset.rowCount()).as(description).isEqualTo(expected.size());
  }

  private void evolveSchema(LakeTableSchema newSchema) {
    if (newSchema.columns().equals(schema.columns())) {
      return;
    }
    Object[] initialDefaults = newSchema.columns().stream().map(feed::readInitialDefault).toArray();
    UnaryOperator<List<Object>> convertRow =
        oldRow -> {
          Object[] row = initialDefaults.clone();
          for (int i = 0; i < row.length; i++) {
            int oldIndex = schema.indexOfColumn(newSchema.columns().get(i).id());
            if (oldIndex >= 0) {
              Object value = oldRow.get(oldIndex);
              row[i] =
                  value == null
                      ? null
                      : ColumnValues.convertValue(
                          value,
                          schema.columns().get(oldIndex).type(),
                          newSchema.columns().get(i).type());
            }
          }
          return toComparableRow(row);
        };
    rows.keySet().forEach(id -> rows.get(id).replaceAll(convertRow));
    schema = newSchema;
  }

  private static List<Object> toComparableRow(Object[] row) {
    return row == null
        ? null
        : Stream.of(row)
            .map(value -> value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value)
            .toList();
  }
}
