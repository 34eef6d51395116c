package io.shoveler.cli.verify;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.collect.Iterables;
import io.shoveler.cli.verify.ExpectedRows.ExpectedRow;
import io.shoveler.core.ColumnValues;
import io.shoveler.core.Position;
import io.shoveler.core.RowId;
import io.shoveler.engine.merge.MergeContext;
import io.shoveler.engine.schema.RowIdentity;
import io.shoveler.engine.target.MirrorRow;
import io.shoveler.engine.target.TableLayout;
import io.shoveler.engine.target.TargetColumn;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rechecks mismatch candidates while the target table is locked. A source row that is unchanged
 * since the MVCC snapshot has no change in transit, so a differing target row is incorrect.
 */
final class MismatchRechecker {
  private static final int MAX_REPORTED_COLUMNS = 4;

  final List<RowDifference> differences = new ArrayList<>();
  final List<MirrorRow> extraRows = new ArrayList<>();
  final List<MirrorRow> missingRows = new ArrayList<>();
  final List<MirrorRow> differingRows = new ArrayList<>();

  /** The number of candidates that had changed concurrently. */
  int changedRowCount;

  private final Set<RowId> extraIds = new HashSet<>();
  private final MergeContext context;
  private final Position startPosition;

  MismatchRechecker(MergeContext context, Position startPosition) {
    this.context = context;
    this.startPosition = startPosition;
  }

  /**
   * Rechecks target rows that were absent from the source.
   *
   * @param lookupRows the stored id and the key of each such row
   */
  void recheckExtraRows(List<MirrorRow> lookupRows) {
    Map<RowId, MirrorRow> rowsById = new LinkedHashMap<>();
    lookupRows.forEach(row -> rowsById.put(row.id(), row));
    List<MirrorRow> distinctRows = List.copyOf(rowsById.values());
    for (MirrorRow storedRow :
        distinctRows.isEmpty()
            ? List.<@Nullable MirrorRow>of()
            : context.table().readRows(distinctRows)) {
      if (storedRow == null || !startPosition.isAfter(storedRow.position())) {
        changedRowCount++;
      } else {
        extraRows.add(storedRow);
        extraIds.add(storedRow.id());
        recordDifference(RowDifference.DifferenceType.EXTRA, storedRow, "");
      }
    }
  }

  void recheckUnmatchedRows(
      List<MismatchCandidates.UnmatchedSourceRows> groups,
      Map<String, ExpectedRow> unchangedRowsByVersion) {
    List<MirrorRow> unmatchedRows = new ArrayList<>();
    for (MismatchCandidates.UnmatchedSourceRows group : groups) {
      List<ExpectedRow> unchangedRows =
          group.versions().stream()
              .map(unchangedRowsByVersion::get)
              .filter(Objects::nonNull)
              .toList();
      changedRowCount +=
          group.versions().size() - Math.max(unchangedRows.size(), group.matchedCount());
      for (ExpectedRow expectedRow : Iterables.skip(unchangedRows, group.matchedCount())) {
        if (expectedRow.incompatibility() != null) {
          recordDifference(
              RowDifference.DifferenceType.UNFIT, expectedRow.row(), expectedRow.incompatibility());
        } else {
          unmatchedRows.add(expectedRow.row());
        }
      }
    }
    boolean keyed = context.mirrorSchema().identity() == RowIdentity.KEY;
    List<@Nullable MirrorRow> storedRows =
        keyed && !unmatchedRows.isEmpty()
            ? context.table().readRows(unmatchedRows)
            : Collections.nCopies(unmatchedRows.size(), null);
    for (int i = 0; i < unmatchedRows.size(); i++) {
      compareRow(unmatchedRows.get(i), storedRows.get(i));
    }
  }

  private void compareRow(MirrorRow expectedRow, @Nullable MirrorRow storedRow) {
    if (storedRow == null || extraIds.contains(storedRow.id())) {
      missingRows.add(expectedRow);
      recordDifference(RowDifference.DifferenceType.MISSING, expectedRow, "");
      return;
    }
    String differingColumns =
        IntStream.range(0, expectedRow.values().length)
            .filter(columnIndex ->
                !ColumnValues.areIdentical(
                    normalizeValue(expectedRow, columnIndex),
                    normalizeValue(storedRow, columnIndex)))
            .mapToObj(columnIndex -> context.layout().columns().get(columnIndex).name())
            .collect(joining(", "));
    if (differingColumns.isEmpty() || !startPosition.isAfter(storedRow.position())) {
      changedRowCount++;
    } else {
      differingRows.add(expectedRow);
      recordDifference(RowDifference.DifferenceType.DIFFERS, expectedRow, differingColumns);
    }
  }

  private @Nullable Object normalizeValue(MirrorRow row, int columnIndex) {
    return RowFingerprint.normalizeValue(
        context.layout().columns().get(columnIndex).type(), row.values()[columnIndex]);
  }

  private void recordDifference(RowDifference.DifferenceType type, MirrorRow row, String detail) {
    TableLayout layout = context.layout();
    Stream<Integer> columnIndexes =
        layout.keyIndexes().isEmpty()
            ? IntStream.range(0, layout.columns().size()).limit(MAX_REPORTED_COLUMNS).boxed()
            : layout.keyIndexes().stream();
    differences.add(
        new RowDifference(
            type,
            columnIndexes
                .map(columnIndex ->
                    formatColumnValue(layout.columns().get(columnIndex), row.values()[columnIndex]))
                .collect(joining(", ")),
            detail));
  }

  private static String formatColumnValue(TargetColumn column, @Nullable Object value) {
    return column.name()
        + "="
        + (value == null
            ? "NULL"
            : Ascii.truncate(ColumnValues.formatValue(column.type(), value), 80, "..."));
  }
}
