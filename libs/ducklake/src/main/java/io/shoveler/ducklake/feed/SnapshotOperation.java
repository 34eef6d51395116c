package io.shoveler.ducklake.feed;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An operation on a table that a lake snapshot declares in {@code changes_made}. A snapshot may
 * declare more operations than it performed, but never fewer.
 */
enum SnapshotOperation {
  INSERT("inserted_into_table|inlined_insert"),
  DELETE("deleted_from_table|inlined_delete"),
  FLUSH("inline_flush|flushed_inlined"),
  MERGE("merge_adjacent"),
  REWRITE("rewrite_delete|compacted_table"),
  ALTER("altered_table");

  private static final Pattern CHANGE_ENTRY_PATTERN =
      Pattern.compile("(?:^|,)([a-z_]+):(\\d{1,18})(?=,|$)");

  private final String changeTypeRegex;
  private final ImmutableSet<String> changeTypes;

  SnapshotOperation(String changeTypeRegex) {
    this.changeTypeRegex = changeTypeRegex;
    this.changeTypes = ImmutableSet.copyOf(Splitter.on('|').split(changeTypeRegex));
  }

  /** Returns the operations that {@code snapshot} declares, by table id. */
  static Map<Long, Set<SnapshotOperation>> parseByTable(LakeSnapshot snapshot) {
    Map<Long, Set<SnapshotOperation>> operationsByTable = new HashMap<>();
    for (Matcher matcher = CHANGE_ENTRY_PATTERN.matcher(snapshot.changesMade()); matcher.find(); ) {
      for (SnapshotOperation operation : values()) {
        if (operation.changeTypes.contains(matcher.group(1))) {
          operationsByTable
              .computeIfAbsent(
                  Long.valueOf(matcher.group(2)), _ -> EnumSet.noneOf(SnapshotOperation.class))
              .add(operation);
        }
      }
    }
    return operationsByTable;
  }

  static boolean changesRows(Set<SnapshotOperation> operations) {
    return operations.contains(INSERT) || operations.contains(DELETE);
  }

  /**
   * Returns a regular expression that matches the {@code changes_made} of snapshots that change the
   * rows of table {@code tableId}.
   */
  static String buildRowChangeRegex(long tableId) {
    return "(^|,)(%s|%s):%s(,|$)"
        .formatted(INSERT.changeTypeRegex, DELETE.changeTypeRegex, tableId);
  }
}
