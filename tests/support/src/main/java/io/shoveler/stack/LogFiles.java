package io.shoveler.stack;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Reads a server's log for inclusion in an error message, because the file is deleted when the
 * server is closed.
 */
public final class LogFiles {
  private static final int TAIL_LINE_COUNT = 60;

  private LogFiles() {}

  public static String readTail(Path logFile) {
    try {
      List<String> lines = new String(Files.readAllBytes(logFile), UTF_8).lines().toList();
      return String.join(
          "\n", lines.subList(Math.max(0, lines.size() - TAIL_LINE_COUNT), lines.size()));
    } catch (IOException e) {
      return "(" + logFile + " cannot be read: " + e + ")";
    }
  }
}
