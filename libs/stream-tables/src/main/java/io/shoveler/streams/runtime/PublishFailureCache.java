package io.shoveler.streams.runtime;

import io.shoveler.core.TableName;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Holds the reason why a stream table's build cannot be published, from the transaction that hit
 * the error and rolled back to the one that suspends the stream table. It keeps at most one failure
 * per stream table. Thread-safe.
 */
final class PublishFailureCache {
  private record PublishFailure(String buildSchema, String reason) {}

  private final Map<TableName, PublishFailure> failuresByStream = new ConcurrentHashMap<>();

  void recordFailure(TableName stream, String buildSchema, String reason) {
    failuresByStream.put(stream, new PublishFailure(buildSchema, reason));
  }

  /**
   * Returns why build {@code buildSchema} failed, and discards the failure of any other build of
   * {@code stream}. A failure that is returned stays, because the suspending transaction may also
   * roll back.
   */
  Optional<String> findReason(TableName stream, String buildSchema) {
    return Optional.ofNullable(
            failuresByStream.computeIfPresent(
                stream, (_, failure) -> failure.buildSchema().equals(buildSchema) ? failure : null))
        .map(PublishFailure::reason);
  }
}
