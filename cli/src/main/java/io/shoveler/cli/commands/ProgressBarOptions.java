package io.shoveler.cli.commands;

import static java.util.Objects.requireNonNullElse;

import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Option;

/** The {@code --progress} option, which creates progress bars on standard error. */
final class ProgressBarOptions {
  @Option(
      names = "--progress",
      negatable = true,
      description = "Show a progress bar (default: on a terminal).")
  private @Nullable Boolean enabled;

  /** A progress bar that does nothing when progress display is disabled. */
  static final class OptionalProgressBar implements AutoCloseable {
    private final @Nullable ProgressBar bar;

    private OptionalProgressBar(@Nullable ProgressBar bar) {
      this.bar = bar;
    }

    void setProgress(long count) {
      if (bar != null) {
        bar.stepTo(count);
      }
    }

    @Override
    public void close() {
      if (bar != null) {
        bar.close();
      }
    }
  }

  OptionalProgressBar openProgressBar(String taskName, long estimatedTotal) {
    return new OptionalProgressBar(
        requireNonNullElse(enabled, Ansi.AUTO.enabled())
            ? new ProgressBarBuilder()
                .setTaskName(taskName)
                .setInitialMax(Math.max(1, estimatedTotal))
                .setStyle(ProgressBarStyle.ASCII)
                .setUpdateIntervalMillis(250)
                .clearDisplayOnFinish()
                .build()
            : null);
  }
}
