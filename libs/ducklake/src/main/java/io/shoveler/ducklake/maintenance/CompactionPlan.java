package io.shoveler.ducklake.maintenance;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.shoveler.ducklake.catalog.DataFile;
import io.shoveler.ducklake.settings.CompactionSettings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The data files of one partition to compact together.
 *
 * @param isMerge whether the files were selected for being small and numerous, as opposed to having
 *     deleted rows or overlapping bounds
 */
record CompactionPlan(List<DataFile> files, boolean isMerge) {
  private static final int FAN_IN = 8;
  private static final double FULL_FILE_RATIO = 0.5;
  // Size tiers start at this fill ratio. Any smaller file is in the first tier.
  private static final double BASE_TIER_FILL_RATIO = 0.0007;
  private static final int MIN_DELETED_ROWS = 1000;
  private static final int MAX_INPUT_FILES = 64;
  private static final int MAX_OVERLAPPING_FILES = 16;
  private static final int LARGE_ROWS_WEIGHT = 16;

  /**
   * Returns the compaction with the highest priority, or empty if none is needed.
   *
   * @param fullCompaction whether to ignore size tiers and the minimum file and delete counts
   */
  static Optional<CompactionPlan> selectPlan(
      List<DataFile> liveFiles, CompactionSettings settings, boolean fullCompaction) {
    Collection<List<DataFile>> partitions =
        liveFiles.stream()
            .collect(
                Collectors.groupingBy(
                    file -> Arrays.asList(file.partitionId(), file.partitionValues())))
            .values();
    return Stream.<Function<List<DataFile>, CompactionPlan>>of(
            files -> new CompactionPlan(selectSmallFiles(files, settings, fullCompaction), true),
            files ->
                new CompactionPlan(
                    selectFilesWithManyDeletes(files, settings, fullCompaction), false),
            files -> new CompactionPlan(selectOverlappingFiles(files, settings), false))
        .flatMap(rule -> partitions.stream().map(rule).filter(plan -> !plan.files.isEmpty()))
        .findFirst();
  }

  /**
   * Returns whether the files should be rewritten without their deleted rows. A merge qualifies
   * only if its delete ratio reaches the threshold.
   */
  boolean shouldDropDeletedRows(CompactionSettings settings) {
    return !isMerge
        || files.stream().mapToLong(DataFile::getDeletedRowCount).sum()
            >= settings.deleteRatioThreshold()
                * files.stream().mapToLong(DataFile::recordCount).sum();
  }

  /**
   * Selects small files of one size tier. Size-tiered merging bounds write amplification,
   * regardless of the table's age.
   */
  private static List<DataFile> selectSmallFiles(
      List<DataFile> files, CompactionSettings settings, boolean fullCompaction) {
    Map<Integer, List<DataFile>> filesByTier = new TreeMap<>();
    for (DataFile file : files) {
      double fillRatio = computeFillRatio(file, settings);
      if (fillRatio < FULL_FILE_RATIO) {
        int tier =
            fullCompaction
                ? 0
                : (int)
                    (Math.log(Math.max(fillRatio, BASE_TIER_FILL_RATIO) / BASE_TIER_FILL_RATIO)
                        / Math.log(FAN_IN));
        filesByTier.computeIfAbsent(tier, _ -> new ArrayList<>()).add(file);
      }
    }
    return filesByTier.values().stream()
        .filter(tierFiles -> tierFiles.size() >= (fullCompaction ? 2 : FAN_IN))
        .findFirst()
        .map(tierFiles -> limitByFillRatio(tierFiles, settings, 1))
        .orElse(List.of());
  }

  private static List<DataFile> selectFilesWithManyDeletes(
      List<DataFile> files, CompactionSettings settings, boolean fullCompaction) {
    return limitByFillRatio(
        files.stream()
            .filter(file ->
                file.getDeletedRowCount()
                        >= Math.max(1, settings.deleteRatioThreshold() * file.recordCount())
                    && (fullCompaction
                        || file.getDeletedRowCount()
                            >= Math.min(MIN_DELETED_ROWS, file.recordCount())))
            .toList(),
        settings,
        FULL_FILE_RATIO);
  }

  /**
   * Selects the files with the most overlaps in row id bounds, because a lookup probes every file
   * whose bounds contain the id.
   */
  private static List<DataFile> selectOverlappingFiles(
      List<DataFile> files, CompactionSettings settings) {
    List<DataFile> fullFiles =
        files.stream()
            .filter(file ->
                settings.computeFillRatio(file.recordCount(), file.sizeBytes()) >= FULL_FILE_RATIO
                    && !hasLargeRows(file)
                    // Truncated bounds would still overlap after sorting.
                    && !Arrays.equals(file.rowIdBounds().min(), file.rowIdBounds().max())
                    && file.rowIdBounds().min().length < 256)
            .sorted(Comparator.comparing(file -> file.rowIdBounds().min(), Arrays::compareUnsigned))
            .toList();
    List<DataFile> overlappingFiles = new ArrayList<>();
    for (DataFile file : fullFiles) {
      overlappingFiles.removeIf(
          earlierFile -> earlierFile.rowIdBounds().endsBefore(file.rowIdBounds().min()));
      overlappingFiles.add(file);
      if (overlappingFiles.size() > MAX_OVERLAPPING_FILES) {
        Map<DataFile, Long> overlapCounts =
            Maps.toMap(
                overlappingFiles,
                candidate ->
                    fullFiles.stream()
                        .filter(other ->
                            candidate.rowIdBounds().mayContainPrefix(other.rowIdBounds().min())
                                || candidate
                                    .rowIdBounds()
                                    .mayContainPrefix(other.rowIdBounds().max()))
                        .count());
        overlappingFiles.sort(
            Comparator.comparing(
                    (DataFile candidate) -> requireNonNull(overlapCounts.get(candidate)))
                .reversed());
        return List.copyOf(overlappingFiles.subList(0, FAN_IN));
      }
    }
    return List.of();
  }

  private static double computeFillRatio(DataFile file, CompactionSettings settings) {
    return settings.computeFillRatio(
        file.recordCount(), file.sizeBytes() * (hasLargeRows(file) ? LARGE_ROWS_WEIGHT : 1));
  }

  private static boolean hasLargeRows(DataFile file) {
    return file.sizeBytes() > CompactionSettings.LARGE_ROW_BYTES * file.recordCount();
  }

  /**
   * Returns the leading files, up to the first at which their total fill ratio reaches {@code
   * maxFillRatio}.
   */
  private static List<DataFile> limitByFillRatio(
      List<DataFile> files, CompactionSettings settings, double maxFillRatio) {
    int fileCount = 0;
    for (double fillRatio = 0;
        fileCount < Math.min(files.size(), MAX_INPUT_FILES) && fillRatio < maxFillRatio;
        fileCount++) {
      fillRatio += computeFillRatio(files.get(fileCount), settings);
    }
    return files.subList(0, fileCount);
  }
}
