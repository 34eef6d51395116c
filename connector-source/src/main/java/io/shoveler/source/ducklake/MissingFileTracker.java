package io.shoveler.source.ducklake;

import java.util.HashSet;
import java.util.Set;

/**
 * Allows one retry for each missing file, because compaction may delete a file before it is read,
 * and the next attempt reads its replacement.
 */
final class MissingFileTracker {
  private final Set<String> missingLocations = new HashSet<>();

  /** Records that the file at {@code location} is missing, and returns whether to retry. */
  boolean tryAcquireRetry(String location) {
    return missingLocations.add(location);
  }

  /** Records that all tables were read, so that none of the missing files is still required. */
  void recordSuccess() {
    missingLocations.clear();
  }
}
