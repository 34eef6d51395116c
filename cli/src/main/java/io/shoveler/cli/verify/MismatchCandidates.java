package io.shoveler.cli.verify;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Rows without a matching fingerprint on the other side. They are either incorrect or changed
 * concurrently.
 */
final class MismatchCandidates {
  private static final int MAX_BATCH_ROWS = 5000;
  private static final long MAX_BATCH_BYTES = 32 << 20;

  /**
   * The source rows with one key or digest.
   *
   * @param matchedCount the number of equal rows in the target
   */
  record UnmatchedSourceRows(List<String> versions, int matchedCount) {}

  final List<UnmatchedSourceRows> unmatchedSourceRows = new ArrayList<>();
  final List<RowFingerprint> extraTargetRows = new ArrayList<>();
  private final boolean keyed;
  private long sizeBytes;
  private int rowCount;

  MismatchCandidates(boolean keyed) {
    this.keyed = keyed;
  }

  /**
   * Adds the source and target rows of one key. Returns the number that could not be compared
   * because of a concurrent change.
   */
  int addKeyGroup(List<RowFingerprint> group) {
    List<RowFingerprint> sourceRows = group.stream().filter(RowFingerprint::inSource).toList();
    List<RowFingerprint> targetRows = group.stream().filter(row -> !row.inSource()).toList();
    List<RowFingerprint> unchangedTargetRows =
        targetRows.stream()
            .filter(row -> !row.changedConcurrently())
            .sorted(Comparator.comparing(row -> !matchesSource(row, sourceRows)))
            .toList();
    int matchedCount =
        (int) targetRows.stream().filter(row -> matchesSource(row, sourceRows)).count();
    if (keyed && unchangedTargetRows.size() < targetRows.size()) {
      return matchedCount > 0 ? 0 : 1;
    }
    if (matchedCount < sourceRows.size()) {
      unmatchedSourceRows.add(
          new UnmatchedSourceRows(
              sourceRows.stream().map(RowFingerprint::getSourceVersion).toList(), matchedCount));
      sourceRows.forEach(this::trackSize);
    }
    unchangedTargetRows.stream()
        .skip(sourceRows.size())
        .forEach(row -> extraTargetRows.add(trackSize(row)));
    return 0;
  }

  boolean isFull() {
    return rowCount >= MAX_BATCH_ROWS || sizeBytes >= MAX_BATCH_BYTES;
  }

  boolean isEmpty() {
    return rowCount == 0;
  }

  private RowFingerprint trackSize(RowFingerprint row) {
    rowCount++;
    sizeBytes += row.sizeBytes();
    return row;
  }

  private static boolean matchesSource(RowFingerprint row, List<RowFingerprint> sourceRows) {
    return !sourceRows.isEmpty() && sourceRows.getFirst().digest().equals(row.digest());
  }
}
