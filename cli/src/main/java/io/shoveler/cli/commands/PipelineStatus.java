package io.shoveler.cli.commands;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.google.common.collect.Lists;
import io.shoveler.engine.state.PartitionFailure;
import io.shoveler.engine.status.StreamReport;
import io.shoveler.engine.status.TableReport;
import io.shoveler.source.postgres.catalog.SlotReport;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The report that {@code shoveler status} prints, as text or as JSON.
 *
 * @param slot the replication slot, or null if the source's file was not given
 * @param waitingTables source tables that do not exist in the target yet
 */
record PipelineStatus(
    @JsonProperty("connector") String connector,
    @JsonProperty("slot") @Nullable SlotReport slot,
    @JsonProperty("tables") List<TableStatusRow> tables,
    @JsonProperty("waiting") List<String> waitingTables,
    @JsonProperty("streamTables") List<StreamReport> streamTables,
    @JsonProperty("stops") List<PartitionFailure> failures) {
  /**
   * One table's line of the report.
   *
   * @param estimatedRows the source's row estimate, or null if the source's file was not given
   */
  record TableStatusRow(
      @JsonUnwrapped TableReport report,
      @JsonProperty("changesPerSecond") double changesPerSecond,
      @JsonProperty("estimatedRows") @Nullable Long estimatedRows) {}

  List<String> formatLines() {
    List<String> lines = new ArrayList<>();
    if (slot != null) {
      lines.add(
          slot.usable()
              ? "Slot %s: %s, retaining %s of WAL"
                  .formatted(
                      slot.name(),
                      slot.active() ? "active" : "NOT BEING READ",
                      formatBytes(slot.walHeldBytes()))
              : "Slot " + slot.name() + ": MISSING OR LOST");
      lines.add("");
    }
    boolean hasLakeStorage = tables.stream().anyMatch(table -> table.report().storage() != null);
    List<String> header =
        new ArrayList<>(
            List.of(
                "table",
                "state",
                "behind",
                "lag",
                "changes/s",
                "changes",
                "stale",
                "dead",
                "commit"));
    header.addAll(hasLakeStorage ? List.of("inlined", "unflushed", "files", "size") : List.of());
    List<List<String>> rows = new ArrayList<>(List.of(header));
    tables.forEach(table -> rows.add(formatCells(table)));
    waitingTables.forEach(name -> rows.add(List.of(name, "waiting")));
    lines.addAll(RowFormat.alignColumns(rows));
    if (!streamTables.isEmpty()) {
      lines.add("");
      lines.addAll(
          RowFormat.alignColumns(
              Stream.concat(
                      Stream.of(List.of("stream table", "status", "refreshed", "took", "rows")),
                      streamTables.stream().map(PipelineStatus::formatCells))
                  .toList()));
    }
    List<String> problems = describeProblems();
    if (!problems.isEmpty()) {
      lines.add("");
      lines.addAll(problems);
    }
    return lines;
  }

  private List<String> describeProblems() {
    List<String> problems = new ArrayList<>();
    failures.forEach(failure ->
        problems.add(
            failure.table()
                + (failure.parked() ? " is parked. " : " has stopped its task. ")
                + failure.reason()));
    tables.stream()
        .map(TableStatusRow::report)
        .filter(table -> table.state().equals("needs resync"))
        .forEach(table ->
            problems.add(
                table.table() + " needs `shoveler resync`, because " + table.reason() + "."));
    streamTables.stream()
        .filter(streamTable -> streamTable.error() != null)
        .forEach(streamTable -> problems.add(streamTable.table() + ": " + streamTable.error()));
    return problems;
  }

  private static List<String> formatCells(TableStatusRow table) {
    TableReport report = table.report();
    List<String> cells =
        Lists.newArrayList(
            report.table(),
            report.state().equals("copying") ? formatSnapshotProgress(table) : report.state(),
            formatDuration(report.behindMs()),
            formatDuration(report.lagMs()),
            formatCount(Math.round(table.changesPerSecond())),
            formatCount(report.changes()),
            formatCount(report.staleChanges()),
            formatCount(report.deadLetters()),
            formatDuration(report.commitMs()));
    TableReport.LakeStorageReport storage = report.storage();
    if (storage != null) {
      Collections.addAll(
          cells,
          formatCount(storage.inlinedRows()),
          formatDuration(storage.oldestInlinedMs()),
          formatCount(storage.files()),
          formatBytes(storage.fileBytes()));
    }
    return cells;
  }

  private static List<String> formatCells(StreamReport streamTable) {
    return List.of(
        streamTable.table(),
        streamTable.status().toLowerCase(Locale.ROOT),
        streamTable.refreshAgeMs() == null
            ? "-"
            : formatDuration(streamTable.refreshAgeMs()) + " ago",
        formatDuration(streamTable.refreshMs()),
        streamTable.refreshRows() == null ? "-" : formatCount(streamTable.refreshRows()));
  }

  private static String formatSnapshotProgress(TableStatusRow table) {
    long snapshotRowCount = table.report().copiedRows();
    Long estimatedRows = table.estimatedRows();
    return "copying, %,d rows%s"
        .formatted(
            snapshotRowCount,
            estimatedRows == null || estimatedRows <= 0
                ? ""
                : " (" + Math.min(99, 100 * snapshotRowCount / estimatedRows) + "%)");
  }

  private static String formatCount(long count) {
    return "%,d".formatted(count);
  }

  private static String formatDuration(@Nullable Number millis) {
    if (millis == null) {
      return "-";
    }
    double ms = millis.doubleValue();
    return ms < 1000
        ? "%.0f ms".formatted(ms)
        : ms < 120_000
            ? "%.1f s".formatted(ms / 1000)
            : ms < 7_200_000
                ? "%.0f min".formatted(ms / 60_000)
                : "%.1f h".formatted(ms / 3_600_000);
  }

  private static String formatBytes(long bytes) {
    return bytes < 1e6
        ? "%.0f kB".formatted(bytes / 1e3)
        : bytes < 1e9 ? "%.1f MB".formatted(bytes / 1e6) : "%.1f GB".formatted(bytes / 1e9);
  }
}
