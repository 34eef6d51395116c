package io.shoveler.core;

import java.io.IOException;
import java.nio.file.Path;

/**
 * A retriable failure, such as a write conflict or an unreachable object store. The caller retries
 * the transaction.
 */
public final class TransientException extends ShovelerException {
  public TransientException(String message) {
    super(message);
  }

  public TransientException(String message, Throwable cause) {
    super(message, cause);
  }

  /** Returns an exception for an I/O error on a temporary file, typically caused by a full disk. */
  public static TransientException ofTempFileError(Path path, IOException cause) {
    return new TransientException(
        "Cannot use " + path + ": " + cause + ". Free up space on its disk.", cause);
  }

  @Override
  public boolean isRetriable() {
    return true;
  }
}
