package io.shoveler.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@code shoveler demo} end to end. */
class DemoIT {
  @Test
  void mirrorsTheMarketplaceIntoBothTargets(@TempDir Path workingDirectory) throws Exception {
    CliResult result = CliResult.runSubprocess(workingDirectory, "demo", "--seconds", "2");

    assertThat(result.exitCode()).as(result.errors()).isZero();
    assertThat(result.output())
        .containsPattern("rentals: all [\\d,]{5,} rows are equal")
        .contains("prices: all 12 rows are equal", "Parquet files", "ATTACH 'ducklake:postgres:");
  }
}
