package io.shoveler.stack;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** A temporary directory that is deleted on close. */
public record TempDirectory(Path path) implements AutoCloseable {
  public static TempDirectory create(String name) {
    try {
      return new TempDirectory(Files.createTempDirectory("shoveler-" + name + "-"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    try (Stream<Path> files = Files.walk(path)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.deleteIfExists(file);
      }
    } catch (NoSuchFileException _) {
      // close() is idempotent, because both the owner and the shutdown hook may call it.
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
