package io.shoveler.stack.oracle;

import io.shoveler.stack.oracle.OracleSummary.OracleOutcome;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestTag;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;

/**
 * Records the outcome of each test that uses the oracle, for {@link OracleSummary}. JUnit loads it
 * as a service, and calls it on the thread that runs the test.
 */
public final class OracleUsageListener implements TestExecutionListener {
  /** Inherited, so that a call from a thread that a test started is attributed to that test. */
  private static final ThreadLocal<@Nullable OracleUsage> CURRENT_USAGE =
      new InheritableThreadLocal<>();

  private static final class OracleUsage {
    final TestIdentifier test;
    volatile @Nullable OracleInstallation installation;

    OracleUsage(TestIdentifier test) {
      this.test = test;
    }
  }

  static void recordUsage(OracleInstallation installation) {
    OracleUsage usage = CURRENT_USAGE.get();
    if (usage != null) {
      usage.installation = installation;
    }
  }

  /** Throws unless the current test is annotated or has checked that the oracle is available. */
  static void requireDeclaredUsage() {
    OracleUsage usage = CURRENT_USAGE.get();
    if (usage != null
        && usage.installation == null
        && !usage.test.getTags().contains(TestTag.create(RequiresOracle.TAG))) {
      throw new IllegalStateException(
          "Test %s uses the oracle. Annotate it with @RequiresOracle, or call ReferenceDuckDb.isAvailable() first"
              .formatted(usage.test.getDisplayName()));
    }
  }

  @Override
  public void executionStarted(TestIdentifier test) {
    CURRENT_USAGE.set(test.isTest() ? new OracleUsage(test) : null);
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    OracleUsage usage = CURRENT_USAGE.get();
    CURRENT_USAGE.remove();
    OracleInstallation installation = usage == null ? null : usage.installation;
    String resultsDirectory = System.getProperty("oracle.results.directory");
    if (installation != null && resultsDirectory != null) {
      OracleSummary.appendResult(
          Path.of(resultsDirectory),
          installation.version(),
          getOutcome(installation.hasExtensions(), result.getStatus()));
    }
  }

  static OracleOutcome getOutcome(boolean hasExtensions, TestExecutionResult.Status status) {
    return switch (status) {
      case SUCCESSFUL -> hasExtensions ? OracleOutcome.PASSED : OracleOutcome.PASSED_WITHOUT_ORACLE;
      case FAILED -> hasExtensions ? OracleOutcome.FAILED : OracleOutcome.FAILED_WITHOUT_ORACLE;
      case ABORTED -> hasExtensions ? OracleOutcome.SKIPPED : OracleOutcome.SKIPPED_WITHOUT_ORACLE;
    };
  }
}
