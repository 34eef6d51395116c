package io.shoveler.core;

/**
 * Signals that the existing rows affected by a batch exceed the memory limit, although the changes
 * themselves are small.
 */
public final class MemoryLimitExceededException extends ShovelerException {
  public MemoryLimitExceededException() {
    super("The existing rows affected by this batch of changes exceed the memory limit.");
  }

  /** Returns true, because a retry with a smaller batch can succeed. */
  @Override
  public boolean isRetriable() {
    return true;
  }
}
