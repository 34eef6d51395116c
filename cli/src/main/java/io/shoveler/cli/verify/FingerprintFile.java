package io.shoveler.cli.verify;

import io.shoveler.core.ShovelerException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Stores fingerprints in a temporary file. */
final class FingerprintFile implements AutoCloseable {
  private final Path file;
  private final DataOutputStream out;
  private long fingerprintCount;

  FingerprintFile() {
    try {
      file = Files.createTempFile("shoveler-verify-", ".bin");
      file.toFile().deleteOnExit();
      out = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file)));
    } catch (IOException e) {
      throw createSpillError(e);
    }
  }

  void add(RowFingerprint fingerprint) {
    try {
      fingerprint.writeTo(out);
      fingerprintCount++;
    } catch (IOException e) {
      throw createSpillError(e);
    }
  }

  long size() {
    return fingerprintCount;
  }

  void forEach(Consumer<RowFingerprint> consumer) {
    try (var in =
        new DataInputStream(new BufferedInputStream(Files.newInputStream(file), 1 << 16))) {
      out.flush();
      for (long i = 0; i < fingerprintCount; i++) {
        consumer.accept(RowFingerprint.readFrom(in));
      }
    } catch (IOException e) {
      throw createSpillError(e);
    }
  }

  @Override
  public void close() {
    try (out) {
      Files.delete(file);
    } catch (IOException e) {
      throw createSpillError(e);
    }
  }

  private static ShovelerException createSpillError(IOException cause) {
    return new ShovelerException(
        "Cannot spill checksums to a temporary file: "
            + cause
            + ". Free disk space in java.io.tmpdir, or set it to another directory.",
        cause);
  }
}
