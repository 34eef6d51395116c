package io.shoveler.benchmarks;

import com.google.common.collect.Lists;
import io.shoveler.stack.LocalConnect;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Records a JFR profile of a Connect worker with the JDK's {@code jcmd}. */
final class WorkerProfiler {
  private WorkerProfiler() {}

  /**
   * Runs {@code action}, and profiles {@code worker} during it unless {@code recordingFile} is
   * null.
   */
  static <T> T runWithRecording(
      LocalConnect worker, @Nullable Path recordingFile, Supplier<T> action) {
    if (recordingFile == null) {
      return action.get();
    }
    runJcmd(worker, "JFR.start", "name=benchmark", "settings=profile");
    T result = action.get();
    runJcmd(
        worker,
        "JFR.stop",
        "name=benchmark",
        "filename=\"" + recordingFile.toAbsolutePath() + "\"");
    return result;
  }

  private static void runJcmd(LocalConnect worker, String... arguments) {
    String jcmdPath = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    List<String> command = Lists.asList(jcmdPath, String.valueOf(worker.getPid()), arguments);
    try {
      Process process =
          new ProcessBuilder(command).redirectOutput(ProcessBuilder.Redirect.DISCARD).start();
      Benchmark.requireEqual("jcmd's exit code", 0, process.onExit().join().exitValue());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
