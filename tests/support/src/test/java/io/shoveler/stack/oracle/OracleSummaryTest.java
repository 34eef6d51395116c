package io.shoveler.stack.oracle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.platform.engine.TestExecutionResult.Status.ABORTED;
import static org.junit.platform.engine.TestExecutionResult.Status.FAILED;
import static org.junit.platform.engine.TestExecutionResult.Status.SUCCESSFUL;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.platform.engine.TestExecutionResult.Status;

class OracleSummaryTest {
  @TempDir Path resultsDirectory;

  @Test
  void ignoresResultsOfEarlierBuild() throws IOException {
    appendResults(true, SUCCESSFUL);
    assertThat(new OracleSummary(resultsDirectory).formatResults()).isEmpty();
  }

  @Test
  void namesVersionOfInstalledOracle() throws IOException {
    var summary = new OracleSummary(resultsDirectory);
    appendResults(true, SUCCESSFUL, SUCCESSFUL, FAILED);
    assertThat(summary.formatResults())
        .hasLineCount(1)
        .contains("DuckDB v1.5.5", "3 (passed: 2, failed: 1, skipped: 0)");
  }

  @Test
  void countsTestsThatLackedOracle() throws IOException {
    var summary = new OracleSummary(resultsDirectory);
    appendResults(false, ABORTED, ABORTED, ABORTED, SUCCESSFUL, SUCCESSFUL, FAILED);
    assertThat(summary.formatResults())
        .startsWith("Lake oracle: ABSENT")
        .contains(
            "6 (skipped: 3, passed without their oracle check: 2, failed: 1)",
            "INSTALL ducklake; INSTALL postgres",
            "-Doracle.required");
  }

  private void appendResults(boolean hasExtensions, Status... statuses) {
    for (Status status : statuses) {
      OracleSummary.appendResult(
          resultsDirectory, "v1.5.5", OracleUsageListener.getOutcome(hasExtensions, status));
    }
  }
}
