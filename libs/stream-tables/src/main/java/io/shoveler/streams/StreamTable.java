package io.shoveler.streams;

import static java.util.Objects.requireNonNull;

import io.shoveler.core.TableName;
import io.shoveler.streams.compiler.CompiledQuery;
import io.shoveler.streams.compiler.StreamInput;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row of {@code shoveler.streams}.
 *
 * @param connector the connector whose configuration declares it, or null
 * @param hasTable whether it owns the table with its name
 * @param loaded whether the initial load of this build is complete
 * @param buildSchema the schema of its functions and state tables
 * @param compiledQuery the result of the last successful compilation of this query
 */
record StreamTable(
    int id,
    StreamDefinition definition,
    String target,
    @Nullable String connector,
    StreamStatus status,
    boolean hasTable,
    boolean loaded,
    @Nullable String buildSchema,
    @Nullable CompiledQuery compiledQuery) {
  enum StreamStatus {
    /** The query must be compiled. */
    PENDING,
    /** An input table does not exist yet. */
    WAITING,
    /** Deltas are queued until the initial load has caught up with them. */
    LOADING,
    ACTIVE,
    SUSPENDED
  }

  TableName getName() {
    return definition.name();
  }

  String requireBuildSchema() {
    return requireNonNull(buildSchema);
  }

  List<StreamInput> getInputs() {
    return compiledQuery == null ? List.of() : compiledQuery.inputs();
  }

  int getDependencyDepth() {
    return compiledQuery == null ? 0 : compiledQuery.dependencyDepth();
  }

  boolean isCapturing() {
    return status == StreamStatus.LOADING || status == StreamStatus.ACTIVE;
  }

  /** Returns whether a transaction that changes its inputs must refresh it before committing. */
  boolean isImmediate() {
    return status == StreamStatus.ACTIVE && definition.schedule().isZero();
  }

  boolean readsAnyOf(Collection<StreamTable> streams) {
    return getInputs().stream()
        .filter(StreamInput::isStreamTable)
        .anyMatch(
            input -> streams.stream().anyMatch(s -> s.getName().equals(input.table().name())));
  }

  /** Returns the statement that applies its queued deltas. */
  String buildRefreshSql() {
    return "SELECT " + requireBuildSchema() + ".refresh(true)";
  }
}
