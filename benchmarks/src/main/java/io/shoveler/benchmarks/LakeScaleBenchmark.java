package io.shoveler.benchmarks;

import static java.util.stream.Collectors.joining;

import io.shoveler.stack.LocalPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import picocli.CommandLine.Command;

/** Measures how the upsert rate of a lake table depends on its size. */
@Command(
    name = "lake-scale",
    description = "The upsert rate at 50M rows, relative to the rate at 1M rows.")
final class LakeScaleBenchmark extends Benchmark {
  private static final int UPDATES_PER_COMMIT = 1000;
  private static final int SMALL_ROW_COUNT = 1_000_000;

  @Override
  protected double measureRatio() throws SQLException, IOException {
    int rowCount = scaleCount(50_000_000);
    try (LocalPostgres postgres = startPostgres()) {
      OrdersLake.warmUp(postgres);
      double smallTableRate;
      try (OrdersLake lake = new OrdersLake(postgres, SMALL_ROW_COUNT)) {
        smallTableRate = lake.measureUpdateRate(SMALL_ROW_COUNT, UPDATES_PER_COMMIT);
        lake.verifyRows();
      }
      printLine("%,d rows: %,.0f updates/s", SMALL_ROW_COUNT, smallTableRate);
      long startNanos = System.nanoTime();
      try (OrdersLake lake = new OrdersLake(postgres, rowCount)) {
        printLine("Loaded %,d rows in %.0f s", rowCount, getSecondsSince(startNanos));
        lake.restartTarget();
        startNanos = System.nanoTime();
        lake.commitUpdates(UPDATES_PER_COMMIT, UPDATES_PER_COMMIT);
        printLine("First commit with no cache: %.1f s", getSecondsSince(startNanos));
        // This many updates make every file reach the delete ratio that triggers a rewrite.
        double largeTableRate = lake.measureUpdateRate(rowCount / 4, UPDATES_PER_COMMIT);
        printLine(
            "%,d rows: %,.0f updates/s, in %d files at the end",
            rowCount, largeTableRate, lake.readStatus().fileCount());
        printLine(
            "Heap limit %,d MB; peak resident memory %s",
            Runtime.getRuntime().maxMemory() >> 20, readPeakMemory());
        lake.verifyRows();
        return largeTableRate / smallTableRate;
      }
    }
  }

  private static String readPeakMemory() throws IOException {
    Path statusFile = Path.of("/proc/self/status");
    return !Files.exists(statusFile)
        ? "unknown"
        : Files.readAllLines(statusFile).stream()
            .filter(line -> line.startsWith("VmHWM:"))
            .map(line -> line.substring(6).strip())
            .collect(joining());
  }
}
