package io.shoveler.ducklake.store;

import io.shoveler.core.TransientException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Checks that a local directory is writable and has enough free space. */
public final class DiskSpaceChecker {
  private DiskSpaceChecker() {}

  /**
   * Creates {@code directory} if it is missing. Throws a retriable error that ends in {@code hint}
   * if it is not writable or has less than {@code requiredBytes} free.
   */
  public static void requireFreeSpace(Path directory, long requiredBytes, String hint) {
    try {
      Path probeFile = Files.createTempFile(Files.createDirectories(directory), "shoveler", null);
      try {
        // Write one byte, because the reported free space does not reflect disk quotas.
        Files.write(probeFile, new byte[1]);
      } finally {
        Files.delete(probeFile);
      }
      long freeBytes = Files.getFileStore(directory).getUsableSpace();
      if (freeBytes < requiredBytes) {
        throw new TransientException(
            "Directory %s has only %s MB free, but %s MB are required. %s"
                .formatted(directory, freeBytes >> 20, requiredBytes >> 20, hint));
      }
    } catch (IOException e) {
      throw new TransientException(
          "Cannot write in directory %s: %s. %s".formatted(directory, e, hint), e);
    }
  }
}
